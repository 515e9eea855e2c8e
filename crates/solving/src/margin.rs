//! Choosing the made-up leads at which a position is proved, so that its net becomes known.

use crate::journal::Root;
use kauri_prover::{NetBounds, Node, Tree, forecast};
use kauri_rules::Position;
use std::collections::HashSet;

/// A step on the way may take this many times the nodes of all before it, and at least this many.
const GROWTH: f32 = 2.0;
const FIRST_STEP_NODES: f32 = 3e6;
/// The lead beside the guess is proved at once if it takes at most this many such steps.
const STEPS_TO_THE_GUESS: f32 = 4.0;
/// The nodes of the forecast for a lead.
const FORECAST_NODES: f32 = 3_000.0;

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

/// The nodes that have gone into the position at made-up leads.
pub fn nodes_spent(tree: &Tree, node: &Node) -> u64 {
    open_leads(NetBounds::widest(node)).map(|lead| tree.nodes_for(&node.with_lead(lead))).fold(0, u64::saturating_add)
}

/// The lead to prove next. Work that has begun goes on. Two proofs beside the true net settle it, but where those
/// take long, cheaper ones come first, so that a run which is stopped has something to show.
pub fn next_lead(tree: &Tree, begun: &HashSet<Node>, node: &Node, bounds: NetBounds, centiseeds: i32) -> i8 {
    let nearest = bounds.test_near(centiseeds);
    let begun = open_leads(bounds).filter(|&lead| begun.contains(&node.with_lead(lead)));
    if let Some(lead) = begun.max_by_key(|lead| lead.abs_diff(nearest)) {
        return lead;
    }
    let nodes = |lead: i8| forecast(&node.with_lead(lead), 0, FORECAST_NODES).nodes();
    let step = (GROWTH * nodes_spent(tree, node) as f32).max(FIRST_STEP_NODES);
    if nodes(nearest) <= STEPS_TO_THE_GUESS * step {
        return nearest;
    }
    let ends = [bounds.lowest_test(), bounds.highest_test()];
    let end = if nodes(ends[0]) < nodes(ends[1]) { ends[0] } else { ends[1] };
    let mut lead = end;
    let inwards = 2 * (nearest - end).signum();
    while lead != nearest && nodes(lead + inwards) <= step {
        lead += inwards;
    }
    lead
}
