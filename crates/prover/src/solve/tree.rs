//! The subproblems near the root, and the choice of the next one.

use super::RETRY_GROWTH;
use super::forecast::{Size, forecast};
use crate::host::Endgames;
use crate::node::{Edge, Node};
use crate::proof::{MoveProof, Proof};
use crate::tactics;
use foldhash::{HashMap, HashSet};
use kauri_rules::Outcome;

/// What a job has found out about one position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finding {
    /// A search proved it.
    Proved {
        /// The result for the player to move.
        outcome: Outcome,
        /// The pit that wins, unless the position is lost or in a table.
        pit: Option<u8>,
        /// The nodes searched.
        nodes: u64,
    },
    /// A search of this many nodes did not prove it.
    Tried(u64),
    /// The guessed sizes of a proof that the mover wins, and that the mover loses.
    Forecast(f32, f32),
}

/// A finding, and the moves that lead to its position.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The pit of each ply from the root. All are legal.
    pub pits: Vec<u8>,
    /// What was found there.
    pub finding: Finding,
}

/// A finding gives a position another result than earlier ones do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contradiction;

/// A proved position of the tree.
#[derive(Clone, Copy, Debug)]
pub struct Proved {
    /// Its proof, in which the leaves of the tree count as a table.
    pub proof: Proof,
    /// The pit that wins, unless the position is lost, decided or in a table.
    pub pit: Option<u8>,
    /// For a leaf, the nodes that its search took; `None` if it follows from other positions of the tree.
    pub leaf: Option<u64>,
}

impl Proved {
    /// The moves that have the position's result: the one that wins, or all from a lost position.
    pub fn needed_moves(&self) -> impl Iterator<Item = Edge> + use<> {
        let is_lost = self.proof.outcome() == Outcome::Loss;
        let pit = self.pit;
        self.proof.node().edges().filter(move |edge| is_lost || pit == Some(edge.pit))
    }
}

/// The result of one job, which later runs take on trust.
struct Reported(Outcome);

impl Endgames for Reported {
    fn covers(&self, _: u8, _: u8) -> bool {
        false
    }

    fn outcome(&self, _: &Node) -> Option<Outcome> {
        Some(self.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub proved: Option<Proved>,
    /// Its moves are in the tree.
    pub split: bool,
    /// The way to a proved leaf leads through it, so a tree that is given only those leaves has its moves too.
    pub is_on_a_way: bool,
    /// What is left to do.
    pub size: Size,
    /// The nodes of the longest search that failed.
    pub tried: u64,
    pub busy: bool,
}

/// What looking for a job gave.
pub(super) enum Pick {
    Job(Node),
    /// A position turned out to be proved by another way to it, so the search must begin again.
    Changed,
    Nothing,
}

/// Positions near the root. A position reached in several ways is there once.
///
/// ```
/// use kauri_prover::{HashTable, NoTables, Node, NodeLimit, Resources, Tree};
/// use kauri_rules::{Outcome, Position};
///
/// let (mut tree, root) = (Tree::default(), Node::new(&Position::START.play_line("f").unwrap()));
/// let resources = Resources { tables: &NoTables, clock: &NodeLimit(u64::MAX), threads: 2, new_hash: &|| HashTable::new(32 << 20) };
/// tree.solve(&root, &resources, &mut |_, _| {});
/// assert_eq!(tree.proved(&root).map(|proved| proved.proof.outcome()), Some(Outcome::Win));
/// ```
#[derive(Debug, Default)]
pub struct Tree {
    pub(super) items: HashMap<Node, Item>,
    /// The nodes of all searches, by the root that they were made for.
    pub(super) nodes: HashMap<Node, u64>,
    /// Tables cover every count of seeds below this.
    pub(super) uncovered: u8,
}

impl Tree {
    /// What is proved of a position.
    pub fn proved(&self, node: &Node) -> Option<&Proved> {
        self.items.get(node)?.proved.as_ref()
    }

    /// The nodes of all jobs that were made for this root.
    pub fn nodes_for(&self, root: &Node) -> u64 {
        self.nodes.get(root).copied().unwrap_or(0)
    }

    /// Every proved position, in no order.
    pub fn all_proved(&self) -> impl Iterator<Item = &Proved> {
        self.items.values().filter_map(|item| item.proved.as_ref())
    }

    /// The leaves that the proof of a position rests on, each once.
    pub fn leaves_below(&self, node: &Node) -> Vec<&Proved> {
        let mut leaves = Vec::new();
        let mut seen = HashSet::default();
        let mut waiting = vec![*node];
        while let Some(node) = waiting.pop() {
            match self.proved(&node).filter(|_| seen.insert(node)) {
                Some(proved) if proved.leaf.is_some() => leaves.push(proved),
                Some(proved) => waiting.extend(proved.needed_moves().map(|edge| edge.node)),
                None => {}
            }
        }
        leaves
    }

    /// The nodes that those leaves took.
    pub fn nodes_of_proof(&self, node: &Node) -> u64 {
        self.leaves_below(node).iter().filter_map(|leaf| leaf.leaf).fold(0, u64::saturating_add)
    }

    pub(super) fn item(&mut self, node: &Node) -> &mut Item {
        self.items.entry(*node).or_insert_with(|| Item {
            proved: tactics::short(node).map(|proof| Proved { proof, pit: proof.winning_pit(), leaf: Some(0) }),
            split: false,
            is_on_a_way: false,
            size: forecast(node, self.uncovered, 0.0),
            tried: 0,
            busy: false,
        })
    }

    /// Takes in a finding, of this run or an earlier one, and counts its nodes as work on `root`.
    pub fn apply(&mut self, root: &Node, event: &Event) -> Result<(), Contradiction> {
        let node = event.pits.iter().fold(*root, |node, &pit| node.play(pit.into()).node);
        let is_repeated = self.proved(&node).is_some_and(|proved| proved.leaf.is_some_and(|nodes| nodes > 0));
        self.import(root, event)?;
        if let Finding::Proved { nodes, .. } | Finding::Tried(nodes) = event.finding
            && !is_repeated
        {
            let all = self.nodes.entry(*root).or_default();
            *all = all.saturating_add(nodes);
        }
        Ok(())
    }

    /// Takes in a finding without counting its nodes, such as one from a book.
    pub fn import(&mut self, root: &Node, event: &Event) -> Result<(), Contradiction> {
        let mut node = *root;
        let mut above = Vec::new();
        for &pit in &event.pits {
            let item = self.item(&node);
            item.split = true;
            item.is_on_a_way |= matches!(event.finding, Finding::Proved { .. });
            above.push(node);
            node = node.play(pit.into()).node;
        }
        let item = self.item(&node);
        match event.finding {
            Finding::Proved { outcome, pit, nodes } => {
                let proof = Proof::by_table(&node, &Reported(outcome)).expect("the result is given");
                if item.proved.get_or_insert(Proved { proof, pit, leaf: Some(nodes) }).proof.outcome() != outcome {
                    return Err(Contradiction);
                }
            }
            // Only a position that is not split fails twice. Its result may rest on endless play, so a way around it is
            // better if that costs less than its next search.
            Finding::Tried(nodes) if item.tried > 0 => {
                item.tried = item.tried.max(nodes);
                item.size = item.size.plus_search(RETRY_GROWTH as f32 * nodes as f32);
            }
            Finding::Tried(nodes) => {
                item.tried = nodes;
                item.size = Size { win: item.size.win + nodes as f32, loss: item.size.loss + nodes as f32 };
            }
            Finding::Forecast(win, loss) if !item.split && item.tried == 0 => item.size = Size { win, loss },
            Finding::Forecast(..) => {}
        }
        above.iter().rev().for_each(|node| self.back_up(node));
        Ok(())
    }

    /// Puts the moves of a position into the tree, which proves it if they are proved.
    pub fn split(&mut self, node: &Node) {
        let item = self.item(node);
        item.split = true;
        item.is_on_a_way = true;
        self.back_up(node);
    }

    /// Works out an open position from its moves, if they are in the tree.
    fn back_up(&mut self, node: &Node) {
        let Item { proved: None, split: true, tried, .. } = *self.item(node) else { return };
        let mut proofs = Vec::new();
        let mut sizes = Vec::new();
        for edge in node.edges() {
            match *self.item(&edge.node) {
                Item { proved: Some(next), .. } => proofs.extend(MoveProof::new(node, edge.pit, &next.proof)),
                Item { size, .. } => sizes.push(size.turn(edge.again)),
            }
        }
        let won = proofs.iter().filter_map(Proof::by_winning_move).min_by_key(Proof::length);
        let item = self.item(node);
        let proof = won.or_else(|| Proof::by_every_move(node, &proofs));
        item.proved = proof.map(|proof| Proved { proof, pit: proof.winning_pit(), leaf: None });
        // A failed search shows that the guesses below are too low.
        let surprise = |size: f32| if tried > 0 { 2.0 * size + tried as f32 / 2.0 } else { size };
        let size = Size::of_moves(sizes.into_iter());
        item.size = Size { win: surprise(size.win), loss: surprise(size.loss) };
    }

    /// Works out everything below `root` again, so that each proof has reached all positions that lead to it.
    pub fn settle(&mut self, root: &Node) {
        fn below(tree: &mut Tree, node: &Node, seen: &mut HashSet<Node>) {
            if matches!(tree.item(node), Item { proved: None, split: true, .. }) && seen.insert(*node) {
                node.edges().for_each(|edge| below(tree, &edge.node, seen));
                tree.back_up(node);
            }
        }
        below(self, root, &mut HashSet::default());
    }

    /// Finds the free leaf that promises the cheapest proof, and leaves the way to it in `path`.
    pub(super) fn pick(&mut self, node: &Node, path: &mut Vec<(Node, u8)>) -> Pick {
        self.back_up(node);
        let size = match *self.item(node) {
            Item { proved: Some(_), .. } => return Pick::Changed,
            Item { busy: true, .. } => return Pick::Nothing,
            Item { split: false, .. } => return Pick::Job(*node),
            Item { size, .. } => size,
        };
        let is_open =
            |edge: &Edge| self.proved(&edge.node).is_none() && path.iter().all(|(above, _)| *above != edge.node);
        let price = |edge: &Edge| self.items[&edge.node].size.turn(edge.again).win;
        let mut open: Vec<Edge> = node.edges().filter(is_open).collect();
        open.sort_by(|a, b| price(a).total_cmp(&price(b)));
        // A win needs one move. A loss needs all, so there the threads spread out, the likeliest way out first.
        open.truncate(if size.loss < size.win { 6 } else { 1 });
        for edge in open {
            path.push((*node, edge.pit));
            match self.pick(&edge.node, path) {
                Pick::Nothing => drop(path.pop()),
                found => return found,
            }
        }
        Pick::Nothing
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use kauri_rules::Position;

    #[test]
    fn a_search_that_fails_again_gives_way_to_a_move_that_costs_less_than_the_next() {
        let root = Node::new(&Position::START);
        let mut tree = Tree::default();
        let mut next_pit = |pit: u8, finding: Finding| {
            tree.apply(&root, &Event { pits: vec![pit], finding }).unwrap();
            let mut path = Vec::new();
            tree.pick(&root, &mut path);
            path[0].1
        };
        let other = Size { win: 1e12, loss: 1e8 };
        assert!(other.nodes() < 4e7);
        for pit in 1..6 {
            next_pit(pit, Finding::Forecast(other.win, other.loss));
        }
        assert_eq!(next_pit(0, Finding::Forecast(1e12, 1e5)), 0);
        assert_eq!(next_pit(0, Finding::Tried(2_500_000)), 0);
        assert_eq!(next_pit(0, Finding::Tried(10_000_000)), 1);
    }
}
