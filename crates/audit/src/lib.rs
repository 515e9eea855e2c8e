#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod case;
mod games;
mod judge;
mod mistakes;
mod paired;
mod positions;
mod share;

pub use case::{Case, Group};
pub use games::Match;
pub use judge::{AuditError, Judge, Player};
pub use mistakes::Mistake;
pub use paired::Paired;
pub use positions::{Counts, Row, Tally, Trial};
pub use share::Share;
