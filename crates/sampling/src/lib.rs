#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod puzzle;
mod quick_game;
mod sample;
mod won;

pub use puzzle::{Difficulty, puzzle};
pub use sample::{Order, Origin, Sample, SampleError};
pub use won::{BANDS, SampleKind, WonPositions};
