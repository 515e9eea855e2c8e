#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// Reading runs bytes → `lines` → `tokens` → `parts` (moves or prose) → `reader` (games) → `draft` → `movetext`.
mod braces;
mod draft;
mod game;
mod lines;
mod link;
mod movetext;
mod numbering;
mod parts;
mod position_list;
mod reader;
mod tags;
mod tokens;
mod transcript;
mod write;

pub use game::{Game, Note, NoteKind, Ply, RecordError, Variation, Warning};
pub use lines::{LineFault, Lines};
pub use position_list::{ListError, Listed, PositionList};
pub use reader::Records;
pub use tokens::{is_glyph, is_tag_name};
