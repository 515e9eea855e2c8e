#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// Reading runs bytes → `lines` → `tokens` → `loose` (moves or prose) → `reader` (games) → `draft` → `movetext`.
mod draft;
mod game;
mod lines;
mod link;
mod loose;
mod movetext;
mod numbering;
mod reader;
mod tokens;
mod write;

pub use game::{Game, Gradable, Note, NoteKind, Ply, RecordError, Variation, Warning};
pub use lines::{LineFault, Lines};
pub use reader::Records;
