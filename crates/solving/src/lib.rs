#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod error;
mod journal;
mod ledger;
mod margin;
mod progress;
mod solving;

pub use error::SolveError;
pub use journal::{Contents, Journal, Journals, Topic};
pub use progress::{MarginStep, SolveProgress, Stall, WritingProgress};
pub use solving::{Solving, estimated_certificate_bytes};
