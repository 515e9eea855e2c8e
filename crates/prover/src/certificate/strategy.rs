//! Spelling out a win: a move for every position that the loser can steer to, down to the end of the game.

use crate::host::{Endgames, NoTables, Within};
use crate::node::Node;
use crate::proof::Proof;
use crate::proof::hash::HashTable;
use crate::proof_map::ProofMap;
use crate::search::Search;
use crate::solve::{Resources, Tree};
use crate::store::ProofStore;
use crate::tactics;
use foldhash::{HashMap, HashSet};
use kauri_rules::Outcome;

/// The search for a way round a table, whose own strategies are long.
const SHORTCUT_NODES: u64 = 50_000;

/// The winner's pit, by [`Node::number`]. Positions won within three plies are left out, as [`tactics::short`] has them.
///
/// A position is added only after all that can follow it, and never changed. So no play can come back to it.
pub type Strategy = HashMap<u128, u8>;

/// Why there is no strategy.
#[derive(Clone, Copy, Debug)]
pub enum Failure {
    Stopped,
    /// A search proves that the side which should win loses.
    Refuted,
}

/// Where the winner's moves come from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Guide {
    /// The tree, down to its leaves.
    Tree,
    /// Proofs, which may end in the tables or not. A hash table's can lead in a circle, after it has dropped some and
    /// they were found again; `exact` ones cannot.
    Search { tables: bool, exact: bool },
    /// The tables' distances. It holds the seeds at which a search last failed to do without them.
    Tables(u8),
}

pub struct Extractor<'a> {
    tree: &'a Tree,
    resources: &'a Resources<'a>,
    /// Without tables, and with them.
    hashes: [Option<HashTable>; 2],
    exact: [ProofMap; 2],
    strategy: Strategy,
    path: HashSet<(u128, Guide)>,
}

fn search(store: &mut impl ProofStore, tables: &dyn Endgames, clock: &Within, node: &Node) -> Option<Proof> {
    store.proof(&store.key(node)).or_else(|| Search::new(node, store, tables, clock, 1).prove())
}

impl<'a> Extractor<'a> {
    pub fn new(tree: &'a Tree, resources: &'a Resources<'a>) -> Extractor<'a> {
        let (hashes, exact, strategy, path) = Default::default();
        Extractor { tree, resources, hashes, exact, strategy, path }
    }

    /// The strategy from `node`, where the mover has `outcome`. It depends on nothing that was asked before.
    pub fn strategy(&mut self, node: &Node, outcome: Outcome) -> Result<Strategy, Failure> {
        self.hashes.iter_mut().flatten().for_each(HashTable::clear);
        (self.exact, self.strategy, self.path) = Default::default();
        self.walk(node, outcome, Guide::Tree)?;
        Ok(std::mem::take(&mut self.strategy))
    }

    /// `None` if `nodes` are too few.
    fn prove(
        &mut self,
        node: &Node,
        outcome: Outcome,
        (tables, exact): (bool, bool),
        nodes: u64,
    ) -> Result<Option<Proof>, Failure> {
        let (which, clock) = (usize::from(tables), Within(nodes, self.resources.clock));
        let tables = if tables { self.resources.tables } else { &NoTables };
        let proof = match exact {
            true => search(&mut self.exact[which], tables, &clock, node),
            false => search(self.hashes[which].get_or_insert_with(self.resources.new_hash), tables, &clock, node),
        };
        match proof {
            Some(proof) if proof.outcome() != outcome => Err(Failure::Refuted),
            None if self.resources.clock.is_up(0) => Err(Failure::Stopped),
            proof => Ok(proof),
        }
    }

    /// The winning pit, and the guide for what follows it.
    fn choose(&mut self, node: &Node, guide: Guide) -> Result<(u8, Guide), Failure> {
        let without_tables = Guide::Search { tables: false, exact: false };
        match guide {
            Guide::Tree => Ok((self.tree.proved(node).and_then(|proved| proved.pit).ok_or(Failure::Refuted)?, guide)),
            Guide::Search { tables, exact } => {
                match self.prove(node, Outcome::Win, (tables, exact), u64::MAX)?.and_then(|proof| proof.winning_pit()) {
                    Some(pit) => Ok((pit, guide)),
                    None if tables => self.choose(node, Guide::Tables(u8::MAX)),
                    None => Err(Failure::Refuted),
                }
            }
            Guide::Tables(tried_at) => {
                let shortcut =
                    tried_at != node.seeds && self.prove(node, Outcome::Win, (false, false), SHORTCUT_NODES)?.is_some();
                // A winner whom the net does not favour has no distance to lower, and has to search.
                match (!shortcut).then(|| self.resources.tables.hurrying_pit(node)).flatten() {
                    Some(pit) => Ok((pit, Guide::Tables(node.seeds))),
                    None => self.choose(node, without_tables),
                }
            }
        }
    }

    fn walk(&mut self, node: &Node, outcome: Outcome, mut guide: Guide) -> Result<(), Failure> {
        if guide == Guide::Tree && self.tree.proved(node).is_none_or(|proved| proved.leaf.is_some()) {
            guide = Guide::Search { tables: self.resources.tables.covers(node.board.cowrie_count(), 0), exact: false };
        }
        let number = node.number();
        if let Some(proof) = tactics::short(node) {
            return if proof.outcome() == outcome { Ok(()) } else { Err(Failure::Refuted) };
        } else if outcome == Outcome::Loss {
            return node.edges().try_for_each(|edge| self.walk(&edge.node, edge.turn(outcome), guide));
        } else if self.strategy.contains_key(&number) {
            return Ok(());
        } else if self.strategy.len().is_multiple_of(64) && self.resources.clock.is_up(0) {
            return Err(Failure::Stopped);
        }
        let (pit, guide) = self.choose(node, guide)?;
        if !self.path.insert((number, guide)) {
            let Guide::Search { tables, exact: false } = guide else { return Err(Failure::Refuted) };
            return self.walk(node, outcome, Guide::Search { tables, exact: true });
        }
        let edge = node.play(pit.into());
        self.walk(&edge.node, edge.turn(outcome), guide)?;
        self.path.remove(&(number, guide));
        self.strategy.entry(number).or_insert(pit);
        Ok(())
    }
}
