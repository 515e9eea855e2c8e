//! The worst of the wins thrown away.

use kauri_analysis::Bounded;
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
    /// The seeds of margin that it gave up, if that is proved.
    pub cost: Option<u8>,
    /// The bounds on that, and a guess where they do not meet.
    pub cost_bounds: Bounded,
}

impl Mistake {
    pub(crate) fn new(position: Position, played: Move, better: Vec<Move>, cost_bounds: Bounded) -> Mistake {
        Mistake { position, played, better, cost: cost_bounds.exact().map(i8::unsigned_abs), cost_bounds }
    }

    /// The worst are those that were easiest to avoid, then those that cost most.
    pub(crate) fn add_to(mut self, worst: &mut Vec<Mistake>) {
        self.better.sort();
        worst.push(self);
        let ease = |m: &Mistake| 60 * m.better.len() / m.position.moves().count();
        worst.sort_by_key(|m| Reverse((ease(m), m.cost_bounds.centiseeds(), m.position.lead())));
        worst.truncate(KEPT);
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "played {}", self.played)?;
        if self.better.is_empty() { Ok(()) } else { write!(f, "; {} wins", alternatives(&self.better)) }
    }
}
