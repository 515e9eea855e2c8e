#![doc = include_str!("../README.md")]

mod certificate;
mod estimate;
mod findings;
mod host;
mod line;
mod margin;
pub mod net;
mod node;
mod numbers;
mod progress;
mod proof;
mod proof_map;
mod quick;
mod search;
mod session;
mod solve;
mod store;
mod tactics;
#[cfg(test)]
mod tests;
mod worker;

pub use certificate::{CertificateError, CertificateProgress};
pub use findings::Findings;
pub use host::{Clock, Endgames, NoTables, NodeLimit, OrFlag};
pub use line::Line;
pub use node::{Edge, Node};
pub use proof::hash::HashTable;
pub use proof::{MoveProof, Proof};
pub use search::Search;
pub use session::Goal;
pub use solve::{Contradiction, Event, Finding, Proved, Resources, Status, Tree};
pub use store::{Hint, ProofStore, Recalled};
