//! The worst of the wins thrown away.

use kauri_grading::alternatives;
use kauri_rules::{Move, Position};
use std::cmp::Reverse;
use std::fmt;

const KEPT: usize = 10;

/// A win thrown away. `Display` gives the moves: `played b; a or c wins`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mistake {
    /// The won position.
    pub position: Position,
    /// The move that loses it.
    pub played: Move,
    /// The moves known to win.
    pub better: Vec<Move>,
    /// The table value lost, in seeds of margin.
    pub cost: Option<u8>,
}

impl Mistake {
    /// The worst are those that were easiest to avoid, then those that cost most.
    pub(crate) fn add_to(mut self, worst: &mut Vec<Mistake>) {
        self.better.sort();
        worst.push(self);
        worst.sort_by_key(|m| Reverse((60 * m.better.len() / m.position.moves().count(), m.cost, m.position.lead())));
        worst.truncate(KEPT);
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "played {}", self.played)?;
        if self.better.is_empty() { Ok(()) } else { write!(f, "; {} wins", alternatives(&self.better)) }
    }
}
