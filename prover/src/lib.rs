#![doc = include_str!("../README.md")]

mod estimate;
mod findings;
mod host;
mod line;
pub mod net;
mod node;
mod numbers;
mod progress;
mod proof;
mod search;
mod session;
mod store;
mod tactics;
#[cfg(test)]
mod tests;
mod worker;

pub use findings::Findings;
pub use host::{Clock, Endgames, NoTables, NodeLimit};
pub use line::Line;
pub use node::{Edge, Node};
pub use proof::hash::HashTable;
pub use proof::{MoveProof, Proof};
pub use search::Search;
pub use session::Goal;
pub use store::{Hint, ProofStore, Recalled};
