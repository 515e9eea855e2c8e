//! Evidence from positions that were proved before: those of the book, or of a tree of subproblems.

use crate::analysis::Source;
use kauri_prover::{NetBounds, Node, Proved, Tree};
use kauri_rules::{Move, Outcome, Position};

/// A proved position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The result for the player to move.
    pub outcome: Outcome,
    /// The pit that wins, if it is known.
    pub pit: Option<usize>,
    /// Whether its proof is a search of its own, and does not rest on other entries.
    pub is_leaf: bool,
    /// Grows with the nodes that its proof took. It is 0 for a position that takes no search.
    pub effort: u16,
}

/// The result of a board at one lead, which may be made up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AtLead {
    /// The board and the lead.
    pub node: Node,
    /// The result for the player to move.
    pub outcome: Outcome,
    /// The pit that wins, if it is known.
    pub pit: Option<usize>,
}

/// Positions that were proved before.
pub trait Store {
    /// What an answer from it is credited to.
    fn source(&self) -> Source;

    /// What it has of a board at exactly this lead.
    fn entry(&self, node: &Node) -> Option<Entry>;

    /// What it has of a node's board, at any lead.
    fn at_all_leads(&self, node: &Node) -> Vec<AtLead>;

    /// The entry of the node, or else the strongest that implies its outcome: a win with less lead, or a loss with more.
    fn deciding_entry(&self, node: &Node) -> Option<Entry> {
        let all = self.at_all_leads(node);
        let own = all.iter().find(|other| other.node == *node);
        let implies = |other: &&AtLead| (other.node.lead() < node.lead()) == (other.outcome == Outcome::Win);
        let strongest = all.iter().filter(implies).max_by_key(|other| other.node.lead().abs_diff(node.lead()));
        self.entry(&own.or(strongest)?.node)
    }

    /// The bounds on the net that follow from its entries.
    fn net_bounds(&self, node: &Node) -> NetBounds {
        let mut bounds = NetBounds::widest(node);
        for proved in self.at_all_leads(node) {
            bounds.narrow(NetBounds::of_outcome(&proved.node, proved.outcome));
        }
        bounds
    }
}

/// A tree of subproblems as a [`Store`].
pub struct ProofTree<'a> {
    /// The tree.
    pub tree: &'a Tree,
    /// Whether it comes from a work directory or from this run's search.
    pub source: Source,
}

impl Store for ProofTree<'_> {
    fn source(&self) -> Source {
        self.source
    }

    fn entry(&self, node: &Node) -> Option<Entry> {
        let proved = self.tree.proved(node)?;
        Some(Entry {
            outcome: proved.proof.outcome(),
            pit: proved.pit.map(usize::from),
            is_leaf: proved.leaf.is_some(),
            effort: effort(self.tree.nodes_of_proof(node)),
        })
    }

    fn at_all_leads(&self, node: &Node) -> Vec<AtLead> {
        let seeds = node.seeds() as i8;
        let all = (-seeds..=seeds).filter_map(|lead| self.tree.proved(&node.with_lead(lead)));
        let at_lead = |proved: &Proved| AtLead {
            node: *proved.proof.node(),
            outcome: proved.proof.outcome(),
            pit: proved.pit.map(usize::from),
        };
        all.map(at_lead).collect()
    }
}

/// About 64 times the binary logarithm of a number of nodes. Whole numbers make it the same on every machine.
pub fn effort(nodes: u64) -> u16 {
    let Some(bits) = nodes.checked_ilog2() else { return 0 };
    let next_six_bits = (u128::from(nodes) << 6 >> bits) & 63;
    64 * bits as u16 + next_six_bits as u16
}

/// The fewest nodes that have this [`effort`].
pub fn nodes_of_effort(effort: u16) -> u64 {
    let first_seven_bits = u128::from(64 + effort % 64);
    (first_seven_bits << (effort / 64) >> 6) as u64
}

#[derive(Clone, Copy, Debug)]
pub struct Stored {
    source: Source,
    outcome: Outcome,
    effort: u16,
    is_named: bool,
}

impl Stored {
    pub fn of_position(store: &dyn Store, position: &Position) -> Option<Stored> {
        let Entry { outcome, effort, .. } = store.deciding_entry(&Node::new(position))?;
        Some(Stored { source: store.source(), outcome, effort, is_named: false })
    }

    /// From `own`, the entry of the position before the move, and from that of `next`.
    pub fn of_move(store: &dyn Store, own: Option<Entry>, played: Move, next: &Position) -> Option<Stored> {
        let is_named = own.is_some_and(|own| own.pit == Some(played.pit()));
        let implied = own.map(|own| own.outcome).filter(|&outcome| is_named || outcome == Outcome::Loss);
        let after = store.deciding_entry(&Node::new(next));
        let of_next = after.map(|after| Outcome::win_if(after.outcome.winner(next.to_move()) == played.side()));
        let effort = after.map_or(0, |after| after.effort);
        Some(Stored { source: store.source(), outcome: implied.or(of_next)?, effort, is_named })
    }

    pub fn source(self) -> Source {
        self.source
    }

    pub fn outcome(self) -> Outcome {
        self.outcome
    }

    /// See [`Entry::effort`].
    pub fn effort(self) -> u16 {
        self.effort
    }

    /// Whether this is the winning move that the store's proof follows.
    pub fn is_named(self) -> bool {
        self.is_named
    }
}
