#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// Reading runs bytes → `lines` → `lex` (tokens) → `classify` (moves or prose) → `reader` (games) → `draft` (the rules).
mod classify;
mod draft;
mod game;
mod lex;
mod lines;
mod reader;
mod relabel;
mod write;

pub use game::{Game, Gradable, Note, NoteKind, Ply, RecordError, Warning};
pub use lines::{LineFault, Lines};
pub use reader::Records;
