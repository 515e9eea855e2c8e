#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod bits;
mod board;
mod error;
mod notation;
mod perft;
mod pit;
mod position;
mod text;
mod value;

pub use bits::set_bits;
pub use board::{Board, ImpossibleBoard, MAX_COWRIES, MAX_SEEDS, Sown};
pub use error::{Field, IllegalMove, LineError, ParseError};
pub use perft::perft;
pub use pit::{Move, Side};
pub use position::{Position, Sowing, capture_note};
pub use text::{printable, shown};
pub use value::{Outcome, Value};
