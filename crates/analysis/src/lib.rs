#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// An answer is made in this order: `sources` give `evidence`, `gather` collects it as `facts`, `rank` orders the
// moves, `line` plays the best one out, and `answer` builds the `analysis`. `question` shares out the time.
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
mod opponent;
mod question;
mod rank;
mod sources;

pub use analyser::{Analyser, look_up};
pub use analysis::{Analysis, Centiseeds, Estimate, Horizon, MoveAnalysis, Replies, SearchStats, Source};
pub use book::Book;
pub use budget::Budget;
pub use host::Host;
pub use kauri_prover::{Bounded, MarginGoal, Margins, NetBounds, Subject};
pub use limits::{Limits, SolverOptions};
pub use opponent::{Level, Opponent, best_pits};
pub use sources::forced::{is_best_by_length, loses_sooner};
pub use sources::stored::{AtLead, Entry, ProofTree, Store};
