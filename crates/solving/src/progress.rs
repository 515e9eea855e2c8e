//! What long work reports of itself.

use kauri_rules::Side;
use std::time::Duration;

/// How far solving has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SolveProgress {
    /// The nodes searched, those of earlier runs included.
    pub nodes: u64,
    /// A guess at the nodes still needed.
    pub estimated_nodes_left: f64,
    /// A guess at the winner.
    pub leans_to: Side,
    /// While a margin is being proved, the step that the fields above are about.
    pub margin: Option<MarginStep>,
}

/// One proof on the way to a margin. The nets are those of the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MarginStep {
    /// The least net that is still possible.
    pub low: i8,
    /// The greatest.
    pub high: i8,
    /// The proof in hand settles whether the net is at least this. The mover counts as its winner if so.
    pub at_least: i8,
}

impl SolveProgress {
    /// A guess at the share of the work that is done, from 0 to 1.
    pub fn estimated_share(&self) -> f64 {
        self.nodes as f64 / (self.nodes as f64 + self.estimated_nodes_left).max(1.0)
    }
}

/// A search that the time limit ended. Its work is lost, so a run with too little time makes no progress.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stall {
    /// The most nodes that the search takes.
    pub nodes: u64,
    /// A guess at the time for them, from its pace.
    pub estimated_time: Duration,
}

/// How far the writing of a certificate has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WritingProgress {
    /// The share of its parts that is written, from 0 to 1. An endgame is one part.
    pub share: f64,
    /// The positions that are spelled out so far.
    pub positions: u64,
    /// A guess at the positions in all. Each takes about two thirds of a byte.
    pub estimated_positions: f64,
}
