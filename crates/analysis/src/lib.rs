#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// An answer is made in this order: `sources` give `evidence`, `gather` collects it as `facts`, `rank` orders the
// moves, `line` plays the best one out, and `answer` builds the `analysis`. `analyser` shares out the time.
mod analyser;
mod analysis;
mod answer;
mod book;
mod budget;
mod evidence;
mod facts;
mod gather;
mod host;
mod limits;
mod line;
mod margin;
mod rank;
mod sources;

pub use analyser::{Analyser, look_up};
pub use analysis::{Analysis, Estimate, Horizon, MoveAnalysis, SearchStats, Source};
pub use book::Book;
pub use budget::Budget;
pub use host::Host;
pub use limits::{Limits, SolverOptions};
pub use sources::forced::{is_best_by_length, loses_sooner};
pub use sources::stored::{Entry, ProofTree, Store};
