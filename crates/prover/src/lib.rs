#![doc = include_str!("../README.md")]

mod certificate;
mod estimate;
mod findings;
mod handicap;
mod host;
mod line;
mod margin;
pub mod network;
mod node;
mod progress;
mod proof;
mod proof_map;
mod proof_number_search;
mod quick;
mod schedule;
mod search;
mod solve;
mod store;
mod tactics;
#[cfg(test)]
mod tests;
mod worker;

pub use certificate::{CertificateError, CertificateProgress};
pub use findings::Findings;
pub use handicap::Handicap;
pub use host::{Clock, Endgames, NoTables, NodeLimit, Stoppable};
pub use line::Line;
pub use margin::{Bounded, MarginGoal, Margins, NetBounds, Subject};
pub use node::{Edge, Node};
pub use proof::hash::HashTable;
pub use proof::{MoveProof, Proof};
pub use schedule::Goal;
pub use search::Search;
pub use solve::{Contradiction, CutShort, Event, Finding, Proved, Resources, Size, Status, Tree, forecast};
pub use store::{Hint, ProofStore, Recalled};
