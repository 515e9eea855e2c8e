#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod error;
mod journal;
mod ledger;
mod solving;

pub use error::SolveError;
pub use journal::{Contents, Journal};
pub use solving::{Journals, SolveProgress, Solving, Stall, WritingProgress};
