//! What a search needs from the program around it.

use crate::node::Node;
use kauri_rules::{Outcome, Value};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Results that were proved before, above all those of boards with few seeds. The prover takes them on trust.
pub trait Endgames: Sync {
    /// Whether all boards with this many pieces have results.
    fn covers(&self, cowries: u8, seeds: u8) -> bool;

    /// The result for the player to move; `None` if it is missing or cannot be read.
    fn outcome(&self, node: &Node) -> Option<Outcome>;

    /// About what looking up a board with this many cowries costs, in nodes.
    fn probe_effort(&self, _cowries: u8) -> u64 {
        1
    }

    /// The value of a covered board.
    fn value(&self, _: &Node) -> Option<Value> {
        None
    }

    /// For a board whose value favours the mover: whether a pit keeps the value and brings the next capture nearer.
    fn hurries(&self, _: &Node, _pit: u8) -> bool {
        false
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
pub(crate) struct JobClock<'a> {
    pub nodes: u64,
    pub whole: &'a dyn Clock,
}

impl Clock for JobClock<'_> {
    fn is_up(&self, nodes: u64) -> bool {
        nodes >= self.nodes || self.whole.is_up(0)
    }
}

/// A clock that can also be stopped, from any thread.
pub struct Stoppable<'a> {
    clock: &'a dyn Clock,
    is_stopped: AtomicBool,
}

impl<'a> Stoppable<'a> {
    /// A clock that runs as long as `clock` does.
    pub fn new(clock: &'a dyn Clock) -> Stoppable<'a> {
        Stoppable { clock, is_stopped: false.into() }
    }

    /// Makes it be up from now on.
    pub fn stop(&self) {
        self.is_stopped.store(true, Relaxed);
    }

    /// Whether [`stop`](Self::stop) has been called.
    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Relaxed)
    }
}

impl Clock for Stoppable<'_> {
    fn is_up(&self, nodes: u64) -> bool {
        self.is_stopped() || self.clock.is_up(nodes)
    }
}
