//! What a search needs from the program around it.

use crate::node::Node;
use kauri_rules::Outcome;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Results that were proved before, above all those of boards with few seeds. The prover takes them on trust.
pub trait Endgames: Sync {
    /// Whether all boards with this many pieces have results.
    fn covers(&self, cowries: u8, seeds: u8) -> bool;

    /// The result for the player to move; `None` if it is missing or cannot be read.
    fn outcome(&self, node: &Node) -> Option<Outcome>;

    /// For a board whose value favours the mover, a pit that keeps the value and brings the next capture nearer.
    fn hurrying_pit(&self, _: &Node) -> Option<u8> {
        None
    }
}

/// No endgame is covered.
#[derive(Clone, Copy, Debug)]
pub struct NoTables;

impl Endgames for NoTables {
    fn covers(&self, _: u8, _: u8) -> bool {
        false
    }

    fn outcome(&self, _: &Node) -> Option<Outcome> {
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

/// The clock of one job among several: its own node limit, and the time of the whole.
pub(crate) struct Within<'a>(pub u64, pub &'a dyn Clock);

impl Clock for Within<'_> {
    fn is_up(&self, nodes: u64) -> bool {
        nodes >= self.0 || self.1.is_up(0)
    }
}

/// A clock that is also up once its flag is set.
pub struct OrFlag<'a>(pub &'a dyn Clock, pub AtomicBool);

impl Clock for OrFlag<'_> {
    fn is_up(&self, nodes: u64) -> bool {
        self.1.load(Relaxed) || self.0.is_up(nodes)
    }
}
