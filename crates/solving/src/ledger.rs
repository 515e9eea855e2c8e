//! Which line of a work file each result comes from, so that a false one can be named.

use crate::error::SolveError;
use crate::journal::Root;
use kauri_prover::{Endgames, Node, Proved, Tree};
use kauri_rules::{Outcome, Position, Side};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

struct Place {
    file: usize,
    line: u64,
    position: Position,
}

#[derive(Default)]
pub struct Ledger {
    files: Vec<PathBuf>,
    places: HashMap<Node, Place>,
}

/// A position that has this node, in the game of `root`, with South to move.
pub fn position_of(node: &Node, root: &Position) -> Position {
    let all = root.seeds_on_board() + root.store(Side::South) + root.store(Side::North);
    let stored = all.saturating_sub(node.seeds());
    let own = (stored.saturating_add_signed(node.lead()) / 2).min(stored);
    Position::from_board(*node.board(), [own, stored.saturating_sub(own)], Side::South)
}

impl Ledger {
    /// Notes the line that proves a position, unless an earlier one does.
    pub fn note(&mut self, path: &Path, line: u64, proved: Root) {
        if self.files.last().is_none_or(|last| last != path) {
            self.files.push(path.to_owned());
        }
        let place = Place { file: self.files.len() - 1, line, position: proved.position };
        self.places.entry(proved.node()).or_insert(place);
    }

    fn places_below(&self, tree: &Tree, node: &Node) -> Vec<&Place> {
        tree.leaves_below(node).iter().filter_map(|leaf| self.places.get(leaf.proof.node())).collect()
    }

    /// Whether the proof of a position rests on any line.
    pub fn supports(&self, tree: &Tree, node: &Node) -> bool {
        !self.places_below(tree, node).is_empty()
    }

    /// The error for results of the tree that cannot all be true. The first of `nodes` is the position to show.
    pub fn blame(&self, tree: &Tree, nodes: &[Node], root: &Position, against: &'static str) -> SolveError {
        let own = self.places.get(&nodes[0]).map(|place| place.position);
        let position = own.unwrap_or(if nodes[0] == Node::new(root) { *root } else { position_of(&nodes[0], root) });
        let places: Vec<&Place> = nodes.iter().flat_map(|node| self.places_below(tree, node)).collect();
        let Some(file) = places.first().map(|place| place.file) else { return SolveError::Refuted(position) };
        let mut lines: Vec<u64> = places.iter().filter(|place| place.file == file).map(|place| place.line).collect();
        lines.sort_unstable();
        lines.dedup();
        SolveError::Contradicted { path: self.files[file].clone(), lines, position, against }
    }

    /// Holds the tree's results against each other, and against the tables and the book.
    pub fn check(&self, tree: &Tree, references: &dyn Endgames, root: &Position) -> Result<(), SolveError> {
        if self.places.is_empty() {
            return Ok(());
        }
        // The lowest false result has the fewest lines to blame.
        let mut all: Vec<&Proved> = tree.all_proved().collect();
        all.sort_by_cached_key(|proved| (proved.proof.within(), proved.proof.node().number()));
        for proved in &all {
            let node = *proved.proof.node();
            let differs = |outcome: Option<Outcome>| outcome.is_some_and(|outcome| outcome != proved.proof.outcome());
            if differs(references.outcome(&node)) {
                return Err(self.blame(tree, &[node], root, "the tables or the book"));
            }
            for edge in proved.needed_moves().filter(|_| proved.leaf.is_some() && node.decided().is_none()) {
                let by_reference = edge.node.decided().or_else(|| references.outcome(&edge.node));
                if differs(by_reference.map(|next| edge.turn(next))) {
                    return Err(self.blame(tree, &[node], root, "what is known of its moves"));
                } else if differs(tree.proved(&edge.node).map(|next| edge.turn(next.proof.outcome()))) {
                    return Err(self.blame(tree, &[node, edge.node], root, "what the file has of its moves"));
                }
            }
        }
        self.check_leads(tree, all, root)
    }

    /// A board that is won at one lead cannot be lost at a greater.
    fn check_leads(&self, tree: &Tree, mut all: Vec<&Proved>, root: &Position) -> Result<(), SolveError> {
        all.sort_by_cached_key(|proved| (proved.proof.node().with_lead(0).number(), proved.proof.node().lead()));
        for pair in all.windows(2) {
            let [lesser, greater] = [pair[0].proof, pair[1].proof];
            if lesser.node().board() == greater.node().board() && lesser.outcome() > greater.outcome() {
                let nodes = [*lesser.node(), *greater.node()];
                return Err(self.blame(tree, &nodes, root, "what is proved at another lead"));
            }
        }
        Ok(())
    }
}
