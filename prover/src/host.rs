//! What a search needs from the program around it.

use kauri_rules::{Board, Value};

/// Exact values of boards with few seeds. The prover takes them on trust.
pub trait Endgames: Sync {
    /// Whether boards with this many pieces have values.
    fn covers(&self, cowries: u8, seeds: u8) -> bool;

    /// The value for the player to move; `None` if it is missing or cannot be read.
    fn value(&self, board: &Board) -> Option<Value>;
}

/// No endgame is covered.
#[derive(Clone, Copy, Debug)]
pub struct NoTables;

impl Endgames for NoTables {
    fn covers(&self, _: u8, _: u8) -> bool {
        false
    }

    fn value(&self, _: &Board) -> Option<Value> {
        None
    }
}

/// Says when a search must stop. Each thread asks every few hundred nodes.
pub trait Clock: Sync {
    /// Whether to stop, after this many nodes on all threads together.
    fn is_up(&self, nodes: u64) -> bool;
}

/// A clock that counts nodes alone, so that a search on one thread repeats exactly.
#[derive(Clone, Copy, Debug)]
pub struct NodeLimit(pub u64);

impl Clock for NodeLimit {
    fn is_up(&self, nodes: u64) -> bool {
        nodes >= self.0
    }
}
