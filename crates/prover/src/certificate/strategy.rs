//! Spelling out a win: a move for every position that the loser can steer to, down to the end of the game.

use crate::host::{Endgames, JobClock, NoTables};
use crate::network::Network;
use crate::node::{Edge, Node};
use crate::proof::Proof;
use crate::proof::hash::HashTable;
use crate::proof_map::ProofMap;
use crate::search::Search;
use crate::solve::{Resources, Tree};
use crate::store::ProofStore;
use crate::tactics;
use foldhash::{HashMap, HashSet};
use kauri_rules::Outcome;

/// In the tables, a search for a way to the end is tried where the logarithm of its guessed size is below this, and
/// gets [`SHORT_NODES`]. Both were fitted to the time for random positions of up to 4 seeds.
const SHORT_SIZE: f32 = 15.0;
const SHORT_NODES: u64 = 100_000;

/// A win in the tables may rest on endless play. So a search for a way to its end gives up after this many nodes, and
/// [`NODES_A_LEAF_NODE`] more for each that the leaf took to solve.
pub const MOST_NODES: u64 = 20_000_000;
const NODES_A_LEAF_NODE: u64 = 20;
/// Less than this says only that the first lines are long.
const LEAST_COVERED: f64 = 1e-4;

/// The winner's pit, by [`Node::number`]. Positions won within three plies are left out, as [`tactics::short`] has them.
///
/// A position is added only after all that can follow it, and never changed. So no play can come back to it.
pub type Strategy = HashMap<u128, u8>;

/// How far a strategy has come.
#[derive(Clone, Copy, Debug)]
pub struct Growth {
    pub moves: usize,
    /// The chance that a loser who moves at random stays within what is spelled out.
    covered: f64,
}

impl Growth {
    /// A guess at the moves in the end. Later branches meet earlier ones, so the size grows about as the root of
    /// the part that is covered.
    pub fn estimated_moves(self) -> f64 {
        self.moves as f64 / self.covered.max(LEAST_COVERED).sqrt()
    }
}

/// Why there is no strategy.
#[derive(Clone, Copy, Debug)]
pub enum Failure {
    Stopped,
    /// A search proves that the side which should win loses. This is the leaf of the tree above it.
    Refuted(Node),
    /// No way was found to force the end from this position, which the tables give as won.
    Endless(Node),
}

/// Where a search's proofs may end.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reach {
    /// At the end of the game.
    End,
    /// Also where the tables' distances take over.
    Tables,
}

/// Where a search keeps its proofs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Keeping {
    /// In a hash table. They can lead in a circle, after it has dropped some and they were found again.
    Hashed,
    /// In a map that forgets none, so they cannot.
    Exact,
}

/// Where the winner's moves come from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Guide {
    /// The tree, down to its leaves.
    Tree,
    /// The proofs of a search.
    Search(Reach, Keeping),
    /// The tables' distances.
    Distances,
}

/// A winning move, and the guide for what follows it.
struct Choice {
    pit: u8,
    guide: Guide,
}

/// The tables' wins for the side that the net favours. Only that side has distances to lead it to the next capture.
struct FavouredWins<'a>(&'a dyn Endgames);

impl Endgames for FavouredWins<'_> {
    fn covers(&self, cowries: u8, seeds: u8) -> bool {
        self.0.covers(cowries, seeds)
    }

    fn probe_effort(&self, cowries: u8) -> u64 {
        self.0.probe_effort(cowries)
    }

    fn outcome(&self, node: &Node) -> Option<Outcome> {
        let value = self.0.value(node)?;
        Some(value.outcome(node.lead)).filter(|&outcome| outcome == value.outcome(0))
    }
}

#[derive(Default)]
struct Stores {
    hashed: Option<HashTable>,
    exact: ProofMap,
}

pub struct Extractor<'a> {
    tree: &'a Tree,
    resources: &'a Resources<'a>,
    search_nodes: u64,
    /// Is told the size of the strategy now and then.
    on_growth: &'a dyn Fn(Growth),
    /// By [`Reach`].
    stores: [Stores; 2],
    strategy: Strategy,
    path: HashSet<(u128, Guide)>,
    /// The leaf of the tree that the walk is below.
    leaf: Option<Node>,
    /// As in [`Growth`].
    covered: f64,
}

fn search(store: &mut impl ProofStore, tables: &dyn Endgames, clock: &JobClock, node: &Node) -> Option<Proof> {
    store.proof(&store.key(node)).or_else(|| Search::new(node, store, tables, clock, 1).prove())
}

/// The logarithm of the size that the network expects of a proof that the mover gets `outcome`.
fn guessed_size(node: &Node, outcome: Outcome) -> f32 {
    let guess = node.decided().is_none().then(|| Network::built_in().guess(node, 0).ok()).flatten();
    guess.map_or(0.0, |guess| if outcome == Outcome::Win { guess.win } else { guess.loss })
}

impl<'a> Extractor<'a> {
    pub fn new(
        tree: &'a Tree,
        resources: &'a Resources<'a>,
        search_nodes: u64,
        on_growth: &'a dyn Fn(Growth),
    ) -> Extractor<'a> {
        Extractor {
            tree,
            resources,
            search_nodes,
            on_growth,
            stores: Default::default(),
            strategy: Strategy::default(),
            path: HashSet::default(),
            leaf: None,
            covered: 0.0,
        }
    }

    /// The strategy from `node`, where the mover has `outcome`. It depends on nothing that was asked before.
    pub fn strategy(&mut self, node: &Node, outcome: Outcome) -> Result<Strategy, Failure> {
        for stores in &mut self.stores {
            stores.hashed.iter_mut().for_each(HashTable::clear);
            stores.exact = ProofMap::default();
        }
        self.strategy.clear();
        self.path.clear();
        self.leaf = None;
        self.covered = 0.0;
        self.walk(node, outcome, Guide::Tree, 1.0)?;
        Ok(std::mem::take(&mut self.strategy))
    }

    fn refuted(&self, node: &Node) -> Failure {
        Failure::Refuted(self.leaf.unwrap_or(*node))
    }

    /// The proof that the mover wins; `None` if `nodes` are too few.
    fn prove(&mut self, node: &Node, reach: Reach, keeping: Keeping, nodes: u64) -> Result<Option<Proof>, Failure> {
        let clock = JobClock { nodes, whole: self.resources.clock };
        let tables: &dyn Endgames = match reach {
            Reach::End => &NoTables,
            Reach::Tables => &FavouredWins(self.resources.tables),
        };
        let stores = &mut self.stores[reach as usize];
        let proof = match keeping {
            Keeping::Hashed => search(stores.hashed.get_or_insert_with(self.resources.new_hash), tables, &clock, node),
            Keeping::Exact => search(&mut stores.exact, tables, &clock, node),
        };
        match proof {
            Some(proof) if proof.outcome() == Outcome::Loss => Err(self.refuted(node)),
            None if self.resources.clock.is_up(0) => Err(Failure::Stopped),
            proof => Ok(proof),
        }
    }

    fn choose_by_search(&mut self, node: &Node, reach: Reach, keeping: Keeping) -> Result<Choice, Failure> {
        let leaf_nodes = self.leaf.and_then(|leaf| self.tree.proved(&leaf)?.leaf).unwrap_or(0);
        let nodes = match reach {
            Reach::End => u64::MAX,
            Reach::Tables => leaf_nodes.saturating_mul(NODES_A_LEAF_NODE).saturating_add(self.search_nodes),
        };
        let proof = self.prove(node, reach, keeping, nodes)?.ok_or(Failure::Endless(*node))?;
        match proof.winning_pit() {
            Some(pit) => Ok(Choice { pit, guide: Guide::Search(reach, keeping) }),
            None => self.choose_by_distance(node),
        }
    }

    /// Whether the strategy so far covers all that can follow a move.
    fn is_spelled_out(&self, edge: &Edge) -> bool {
        let is_won = |node: &Node| {
            self.strategy.contains_key(&node.number())
                || tactics::short(node).is_some_and(|proof| proof.outcome() == Outcome::Win)
        };
        let loses = |reply: Edge| !reply.again && is_won(&reply.node);
        if edge.again { is_won(&edge.node) } else { edge.node.edges().all(loses) }
    }

    fn choose_by_distance(&mut self, node: &Node) -> Result<Choice, Failure> {
        if let Some(edge) = node.edges().find(|edge| self.is_spelled_out(edge)) {
            return Ok(Choice { pit: edge.pit, guide: Guide::Distances });
        }
        // The tables play for the last seed, so a search finds smaller proofs wherever it finds any.
        if guessed_size(node, Outcome::Win) < SHORT_SIZE
            && self.prove(node, Reach::End, Keeping::Hashed, SHORT_NODES)?.is_some()
        {
            return self.choose_by_search(node, Reach::End, Keeping::Hashed);
        }
        let tables = self.resources.tables;
        if tables.value(node).is_some_and(|value| !value.is_favourable()) {
            return self.choose_by_search(node, Reach::Tables, Keeping::Hashed);
        }
        let mut edges: Vec<Edge> = node.edges().collect();
        edges.sort_by_cached_key(|edge| guessed_size(&edge.node, edge.turn(Outcome::Win)).to_bits());
        match edges.iter().find(|edge| tables.hurries(node, edge.pit)) {
            Some(edge) => Ok(Choice { pit: edge.pit, guide: Guide::Distances }),
            // The distances are missing, or a smaller table is.
            None => self.choose_by_search(node, Reach::End, Keeping::Hashed),
        }
    }

    fn choose(&mut self, node: &Node, guide: Guide) -> Result<Choice, Failure> {
        match guide {
            Guide::Tree => {
                let pit = self.tree.proved(node).and_then(|proved| proved.pit).ok_or(Failure::Refuted(*node))?;
                Ok(Choice { pit, guide })
            }
            Guide::Search(reach, keeping) => self.choose_by_search(node, reach, keeping),
            Guide::Distances => self.choose_by_distance(node),
        }
    }

    fn walk_defences(&mut self, node: &Node, guide: Guide, chance: f64) -> Result<(), Failure> {
        let each = chance / node.edges().count() as f64;
        let mut covered = self.covered;
        for edge in node.edges() {
            self.walk(&edge.node, edge.turn(Outcome::Loss), guide, each)?;
            covered += each;
            self.covered = covered;
        }
        Ok(())
    }

    /// `chance` is that with which a loser who moves at random comes this way.
    fn walk(&mut self, node: &Node, outcome: Outcome, mut guide: Guide, chance: f64) -> Result<(), Failure> {
        if guide == Guide::Tree && self.tree.proved(node).is_none_or(|proved| proved.leaf.is_some()) {
            let has_tables = self.resources.tables.covers(node.board.cowrie_count(), 0);
            guide = Guide::Search(if has_tables { Reach::Tables } else { Reach::End }, Keeping::Hashed);
            self.leaf = Some(*node);
        }
        let number = node.number();
        if let Some(proof) = tactics::short(node) {
            return if proof.outcome() == outcome { Ok(()) } else { Err(self.refuted(node)) };
        } else if outcome == Outcome::Loss {
            return self.walk_defences(node, guide, chance);
        } else if self.strategy.contains_key(&number) {
            return Ok(());
        } else if self.strategy.len().is_multiple_of(64) {
            (self.on_growth)(Growth { moves: self.strategy.len(), covered: self.covered });
            if self.resources.clock.is_up(0) {
                return Err(Failure::Stopped);
            }
        }
        let Choice { pit, guide } = self.choose(node, guide)?;
        if !self.path.insert((number, guide)) {
            let Guide::Search(reach, Keeping::Hashed) = guide else { return Err(Failure::Endless(*node)) };
            return self.walk(node, outcome, Guide::Search(reach, Keeping::Exact), chance);
        }
        let edge = node.play(pit.into());
        self.walk(&edge.node, edge.turn(outcome), guide, chance)?;
        self.path.remove(&(number, guide));
        self.strategy.entry(number).or_insert(pit);
        Ok(())
    }
}
