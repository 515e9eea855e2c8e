//! Proved bounds on the net.
//!
//! The mover wins with a lead of *d* just when *d* + net is above 0, so a proof at a made-up lead bounds the net. Only
//! leads that make a tie impossible are tried, which spares the search the tie-break.

use crate::search::{Search, rounds};
use crate::store::ProofStore;
use kauri_rules::Outcome;

/// The least and the greatest net that is possible. Each differs from the seeds on the board by an even number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NetBounds {
    /// The least.
    pub low: i8,
    /// The greatest.
    pub high: i8,
}

impl NetBounds {
    /// Whether they meet.
    pub fn is_exact(self) -> bool {
        self.low >= self.high
    }
}

impl<S: ProofStore> Search<'_, S> {
    /// Narrows true bounds on the position's net until they meet or the clock is up.
    pub fn narrow_net(&mut self, mut bounds: NetBounds) -> NetBounds {
        let root = self.root;
        for effort in rounds() {
            // Claims far from the truth are the cheapest to settle, so the bounds close in from both ends.
            for from_below in [true, false] {
                while !bounds.is_exact() && !self.shared.over() {
                    let between = if from_below { bounds.low + 1 } else { bounds.high - 1 };
                    match self.next_round().prove(&root.with_lead(-between), effort).map(|proof| proof.outcome()) {
                        Some(Outcome::Win) => bounds.low = between + 1,
                        Some(Outcome::Loss) => bounds.high = between - 1,
                        None => break,
                    }
                }
            }
            if bounds.is_exact() || self.shared.over() {
                break;
            }
        }
        bounds
    }
}
