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
/// A sideline's leaves grow to this share of its proof, so that a few long proofs do not fill the book.
const LEAVES_OF_A_SIDELINE: u64 = 1_000;

fn least_leaf_nodes(node: &Node) -> u64 {
    if node.can_tie() { LEAF_NODES } else { MARGIN_LEAF_NODES }
}

/// A proved position, and the most nodes of a leaf below it.
#[derive(Clone, Copy)]
struct Top {
    node: Node,
    leaf_nodes: u64,
}

impl Top {
    fn new(tree: &Tree, node: Node) -> Top {
        let is_solution = node == Node::new(&Position::START);
        let share = if is_solution { 0 } else { tree.nodes_of_proof(&node) / LEAVES_OF_A_SIDELINE };
        Top { node, leaf_nodes: share.max(least_leaf_nodes(&node)) }
    }
}

/// Whether a node has a board of the first two plies, whose margins the book gives however small their proofs.
fn is_opening(node: &Node) -> bool {
    let start = Node::new(&Position::START);
    let mut first_moves = start.edges().map(|edge| edge.node);
    let is_same = |other: Node| other.board() == node.board();
    is_same(start) || first_moves.any(|first| is_same(first) || first.edges().any(|reply| is_same(reply.node)))
}

/// The proved positions that were asked for, or that no other proof rests on. Those with the smallest leaves come first.
fn tops(tree: &Tree) -> Vec<Top> {
    let inner = tree.all_proved().filter(|proved| proved.leaf.is_none());
    let needed: HashSet<Node> = inner.flat_map(Proved::needed_moves).map(|edge| edge.node).collect();
    let is_top = |node: &Node| tree.nodes_for(node) > 0 || !needed.contains(node);
    let is_wanted = |node: &Node| node.can_tie() || is_opening(node) || tree.nodes_of_proof(node) > MARGIN_LEAF_NODES;
    let nodes = tree.all_proved().map(|proved| *proved.proof.node()).filter(is_top).filter(is_wanted);
    let mut tops: Vec<Top> = nodes.map(|node| Top::new(tree, node)).collect();
    tops.sort_by_key(|top| top.leaf_nodes);
    tops
}

impl Book {
    /// The file that holds the proved positions of a tree, apart from those that take little or no search.
    pub fn encode(tree: &Tree) -> Vec<u8> {
        let mut entries = Vec::new();
        let mut seen = HashSet::new();
        for top in tops(tree) {
            let mut waiting = vec![top.node];
            while let Some(node) = waiting.pop() {
                let Some(proved) = tree.proved(&node).filter(|proved| proved.leaf != Some(0)) else { continue };
                let lacks_move = proved.pit.is_none() && proved.proof.outcome() == Outcome::Win;
                if lacks_move || !seen.insert(node) {
                    continue;
                }
                let nodes = tree.nodes_of_proof(&node);
                let is_leaf = proved.leaf.is_some() || nodes <= top.leaf_nodes;
                if !is_leaf {
                    waiting.extend(proved.needed_moves().map(|edge| edge.node));
                }
                let leaf = if is_leaf { LEAF } else { 0 };
                let bits = effort(nodes) << EFFORT_SHIFT | leaf | proved.pit.map_or(LOST, u16::from);
                entries.push([&node.number().to_be_bytes()[..], &bits.to_be_bytes()].concat());
            }
        }
        entries.sort_unstable();
        entries.concat()
    }
}
