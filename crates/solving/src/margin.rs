//! Choosing the made-up leads at which a position is proved, so that its net becomes known.

use crate::journal::Root;
use kauri_prover::{NetBounds, Node, Tree};
use kauri_rules::Position;

/// A bound that is this near the guess goes there in one step. The work grows about tenfold with nine seeds, so a step
/// on the way would take a good part of the last one's.
const NEAR: i8 = 8;

/// The bounds that the tree proves at leads which rule out a tie. Each has a proof that a certificate can spell out.
pub fn proved_bounds(tree: &Tree, node: &Node) -> NetBounds {
    let mut bounds = NetBounds::widest(node);
    for lead in open_leads(bounds) {
        if let Some(proved) = tree.proved(&node.with_lead(lead)) {
            bounds.narrow(NetBounds::of_outcome(proved.proof.node(), proved.proof.outcome()));
        }
    }
    bounds
}

/// The leads at which a proof would narrow these bounds.
pub fn open_leads(bounds: NetBounds) -> impl Iterator<Item = i8> {
    (bounds.highest_test()..=bounds.lowest_test()).step_by(2)
}

/// The two proofs that these bounds rest on.
pub fn roots_of(position: &Position, bounds: NetBounds) -> [Root; 2] {
    [1 - bounds.low, -1 - bounds.high].map(|lead| Root::at_lead(position, lead))
}

/// The lead to prove next. Work that has begun goes on. Else the bound that is further from the guess goes half the way
/// there, so that a run which is stopped has something to show.
pub fn next_lead(tree: &Tree, node: &Node, bounds: NetBounds, centiseeds: i32) -> i8 {
    let nearest = bounds.test_near(centiseeds);
    let begun = open_leads(bounds).filter(|&lead| tree.is_begun(&node.with_lead(lead)));
    if let Some(lead) = begun.max_by_key(|lead| lead.abs_diff(nearest)) {
        return lead;
    }
    let ends = [bounds.lowest_test(), bounds.highest_test()];
    let distance = ends.map(|end| end - nearest).into_iter().max_by_key(|distance| distance.abs()).unwrap_or(0);
    if distance.abs() <= NEAR { nearest } else { nearest + distance / 4 * 2 }
}
