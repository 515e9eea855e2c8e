//! Giving the book's proofs to a tree of subproblems.

use super::Book;
use crate::sources::stored::{Entry, Store, nodes_of_effort};
use kauri_prover::{Event, Finding, Node, Tree};
use std::collections::HashSet;

/// A walk from a root along the proofs.
struct Copying<'a> {
    book: Book,
    root: Node,
    /// The moves from the root.
    pits: Vec<u8>,
    tree: &'a mut Tree,
    seen: HashSet<Node>,
}

impl Copying<'_> {
    fn visit(&mut self, node: &Node) {
        if node.decided().is_some() || self.tree.proved(node).is_some() || !self.seen.insert(*node) {
            return;
        }
        match self.book.deciding_entry(node) {
            Some(entry) if entry.is_leaf => self.add_leaf(entry),
            Some(entry) => self.visit_moves(node, Some(entry)),
            None if self.pits.is_empty() => self.visit_moves(node, None),
            None => {}
        }
    }

    fn add_leaf(&mut self, entry: Entry) {
        let pit = entry.pit.map(|pit| pit as u8);
        let finding = Finding::Proved { outcome: entry.outcome, pit, nodes: nodes_of_effort(entry.effort) };
        let event = Event { pits: self.pits.clone(), finding };
        self.tree.import(&self.root, &event).expect("the position was not proved");
    }

    /// Visits the winning move of the node's entry, or all if there is none.
    fn visit_moves(&mut self, node: &Node, entry: Option<Entry>) {
        let winning_pit = entry.and_then(|entry| entry.pit);
        let mut has_proved_move = false;
        for edge in node.edges().filter(|edge| winning_pit.is_none_or(|pit| pit == usize::from(edge.pit))) {
            self.pits.push(edge.pit);
            self.visit(&edge.node);
            self.pits.pop();
            has_proved_move |= self.tree.proved(&edge.node).is_some();
        }
        // All that it rests on may have come by other ways, so its moves have to be looked at.
        if has_proved_move || entry.is_some() {
            self.tree.split(node);
        }
    }
}

impl Book {
    /// Gives `tree` the book's proofs of `root` and of the positions below it. A proof at another lead serves too, if
    /// that lead is worse for its winner.
    pub fn add_to_tree(self, root: &Node, tree: &mut Tree) {
        Copying { book: self, root: *root, pits: Vec::new(), tree, seen: HashSet::new() }.visit(root);
    }
}
