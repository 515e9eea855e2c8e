//! The bounds on the net that follow from the evidence.

use crate::facts::Facts;
use kauri_prover::NetBounds;
use kauri_rules::{Outcome, Position};

/// What is sure of any position: the mover gets between none and all of the seeds.
pub fn widest(position: &Position) -> NetBounds {
    let seeds = position.seeds_on_board() as i8;
    NetBounds { low: -seeds, high: seeds }
}

/// `bounds`, narrowed by the table's value or by the outcome.
pub fn narrowed(bounds: NetBounds, facts: &Facts) -> NetBounds {
    if let Some(probe) = facts.known.table() {
        return NetBounds { low: probe.value.net, high: probe.value.net };
    }
    let lead = facts.position.lead();
    // The net that ties the game fits either outcome. With an odd number of seeds in all there is no such net.
    let odd = (lead + facts.position.seeds_on_board() as i8) & 1;
    match facts.outcome() {
        Some(Outcome::Win) => NetBounds { low: bounds.low.max(odd - lead), ..bounds },
        Some(Outcome::Loss) => NetBounds { high: bounds.high.min(-odd - lead), ..bounds },
        None => bounds,
    }
}
