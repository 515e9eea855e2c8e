//! Choosing the positions of a tree that go into the book, and writing them.

use super::{Book, EFFORT_SHIFT, LEAF, LOST};
use crate::sources::stored::effort;
use kauri_prover::{Node, Proved, Tree};
use kauri_rules::{Outcome, Position};
use std::collections::HashSet;

/// A proof of at most this many nodes is one leaf, since a player's own search soon finds it again.
const LEAF_NODES: u64 = 400_000;
/// The same for the proof of a margin, which no game depends on.
const MARGIN_LEAF_NODES: u64 = 20_000_000;

fn is_small(node: &Node, nodes: u64) -> bool {
    nodes <= if node.can_tie() { LEAF_NODES } else { MARGIN_LEAF_NODES }
}

/// Whether a node has a board of the first two plies, whose margins the book gives however small their proofs.
fn is_opening(node: &Node) -> bool {
    let start = Node::new(&Position::START);
    let mut first_moves = start.edges().map(|edge| edge.node);
    let is_same = |other: Node| other.board() == node.board();
    is_same(start) || first_moves.any(|first| is_same(first) || first.edges().any(|reply| is_same(reply.node)))
}

/// The proved positions that no other proof rests on.
fn tops(tree: &Tree) -> Vec<Node> {
    let inner = tree.all_proved().filter(|proved| proved.leaf.is_none());
    let needed: HashSet<Node> = inner.flat_map(Proved::needed_moves).map(|edge| edge.node).collect();
    let nodes = tree.all_proved().map(|proved| *proved.proof.node()).filter(|node| !needed.contains(node));
    nodes.filter(|node| node.can_tie() || is_opening(node) || !is_small(node, tree.nodes_of_proof(node))).collect()
}

impl Book {
    /// The file that holds the proved positions of a tree, apart from those that take little or no search.
    pub fn encode(tree: &Tree) -> Vec<u8> {
        let mut entries = Vec::new();
        let mut seen = HashSet::new();
        let mut waiting = tops(tree);
        while let Some(node) = waiting.pop() {
            let Some(proved) = tree.proved(&node).filter(|proved| proved.leaf != Some(0)) else { continue };
            let lacks_move = proved.pit.is_none() && proved.proof.outcome() == Outcome::Win;
            if lacks_move || !seen.insert(node) {
                continue;
            }
            let nodes = tree.nodes_of_proof(&node);
            let is_leaf = proved.leaf.is_some() || is_small(&node, nodes);
            if !is_leaf {
                waiting.extend(proved.needed_moves().map(|edge| edge.node));
            }
            let leaf = if is_leaf { LEAF } else { 0 };
            let bits = effort(nodes) << EFFORT_SHIFT | leaf | proved.pit.map_or(LOST, u16::from);
            entries.push([&node.number().to_be_bytes()[..], &bits.to_be_bytes()].concat());
        }
        entries.sort_unstable();
        entries.concat()
    }
}
