//! Proved bounds on the net.
//!
//! The mover wins with a lead of *d* just when *d* + net is above 0, so a proof at a made-up lead bounds the net. Only
//! leads that make a tie impossible are tried, which spares the search the tie-break.

use crate::search::{Search, rounds};
use crate::store::ProofStore;
use kauri_rules::Outcome;

impl<S: ProofStore> Search<'_, S> {
    /// Narrows the least and greatest net of the position until they meet or the clock is up.
    ///
    /// Both must be true bounds that differ from the seeds on the board by an even number.
    pub fn narrow_net(&mut self, (mut low, mut high): (i8, i8)) -> (i8, i8) {
        let root = self.root;
        for effort in rounds() {
            // Claims far from the truth are the cheapest to settle, so the bounds close in from both ends.
            for from_below in [true, false] {
                while low < high && !self.shared.over() {
                    let between = if from_below { low + 1 } else { high - 1 };
                    match self.next_round().prove(&root.with_lead(-between), effort).map(|proof| proof.outcome()) {
                        Some(Outcome::Win) => low = between + 1,
                        Some(Outcome::Loss) => high = between - 1,
                        None => break,
                    }
                }
            }
            if low >= high || self.shared.over() {
                break;
            }
        }
        (low, high)
    }
}
