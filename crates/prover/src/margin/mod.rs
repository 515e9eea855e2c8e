//! Proved bounds on the net of a position and of its moves, and guesses between them.
//!
//! The mover wins with a lead of *d* just when *d* + net is above 0, so a proof at a made-up lead bounds the net. Only
//! leads that make a tie impossible are made up, which spares the search the tie-break.

mod bounds;
mod narrowing;

pub use bounds::{Bounded, NetBounds};
pub use narrowing::MarginGoal;

use crate::estimate::Deepening;
use crate::node::Node;
use crate::proof::MoveProof;
use kauri_rules::Outcome;

/// The position or one of its moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The position.
    Position,
    /// The move from this pit, which must be legal.
    Move(u8),
}

#[derive(Clone, Copy, Debug)]
struct Proved {
    bounds: NetBounds,
    /// Whether it is known who wins at the real lead. The bounds may allow a tie all the same.
    has_outcome: bool,
}

/// What is known of the nets of a position and its moves. A move's net includes its own captures.
///
/// ```
/// use kauri_prover::{HashTable, MarginGoal, Margins, NoTables, Node, NodeLimit, Search, Subject};
///
/// let root = Node::new(&"0:1,0:1,0:0,0:0,0:2,1:1/0:1,2:0,0:0,1:1,0:3,0:2 29-27 s".parse()?);
/// let mut margins = Margins::new(&root);
/// let mut store = HashTable::new(16 << 20);
/// Search::new(&root, &mut store, &NoTables, &NodeLimit(10_000), 1).narrow(&mut margins, MarginGoal::Position, &mut |_, _| {});
/// assert!(margins.net(Subject::Position).low >= 0);
/// # Ok::<(), kauri_rules::ParseError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Margins {
    root: Node,
    position: Proved,
    /// By pit. Only the legal ones count.
    moves: [Proved; 6],
    /// By pit: proofs at leads that are no better for their winner than the real one.
    proofs: [Option<MoveProof>; 6],
    deepening: Deepening,
}

impl Margins {
    /// What the seeds on the board allow, and the network's guesses.
    pub fn new(root: &Node) -> Margins {
        let nothing = Proved { bounds: NetBounds::widest(root), has_outcome: false };
        let mut margins = Margins {
            root: *root,
            position: nothing,
            moves: [nothing; 6],
            proofs: [None; 6],
            deepening: Deepening::new(root),
        };
        for edge in root.edges() {
            margins.add_after_move(edge.pit, NetBounds::widest(&edge.node));
        }
        margins
    }

    fn pits(&self) -> impl Iterator<Item = u8> + use<> {
        self.root.board.playable().map(|pit| pit as u8)
    }

    fn proved(&mut self, subject: Subject) -> &mut Proved {
        match subject {
            Subject::Position => &mut self.position,
            Subject::Move(pit) => &mut self.moves[usize::from(pit)],
        }
    }

    /// The proved bounds.
    pub fn bounds(&self, subject: Subject) -> NetBounds {
        match subject {
            Subject::Position => self.position.bounds,
            Subject::Move(pit) => self.moves[usize::from(pit)].bounds,
        }
    }

    /// Takes in true bounds, and all that follows from them: the position's net is that of its best move.
    pub fn add(&mut self, subject: Subject, bounds: NetBounds) {
        self.proved(subject).bounds.narrow(bounds);
        let of_moves = self.pits().map(|pit| self.bounds(Subject::Move(pit)));
        let best = of_moves.reduce(|a, b| NetBounds { low: a.low.max(b.low), high: a.high.max(b.high) });
        self.position.bounds.narrow(best.unwrap_or(NetBounds::exactly(0)));
        let position = self.position.bounds;
        for proved in &mut self.moves {
            proved.bounds.high = proved.bounds.high.min(position.high);
        }
        let candidates: Vec<u8> =
            self.pits().filter(|&pit| self.bounds(Subject::Move(pit)).high >= position.low).collect();
        if let [only] = candidates[..] {
            self.moves[usize::from(only)].bounds.narrow(position);
        }
    }

    /// Takes in true bounds of the position that the legal move from `pit` leads to.
    pub fn add_after_move(&mut self, pit: u8, next: NetBounds) {
        self.add(Subject::Move(pit), next.before_move(&self.root, &self.root.play(pit.into())));
    }

    /// Takes in the mover's outcome at the real lead.
    pub fn add_outcome(&mut self, subject: Subject, outcome: Outcome) {
        self.proved(subject).has_outcome = true;
        self.add(subject, NetBounds::of_outcome(&self.root, outcome));
    }

    /// The net.
    pub fn net(&self, subject: Subject) -> Bounded {
        let guess = match subject {
            Subject::Position => self.pits().map(|pit| self.net(Subject::Move(pit)).centiseeds()).max(),
            Subject::Move(pit) => self.deepening.moves.iter().find(|m| m.edge.pit == pit).map(|m| m.score),
        };
        let NetBounds { low, high } = self.bounds(subject);
        Bounded::new(low, high, guess.unwrap_or(0))
    }

    /// The cost of a legal move: the best move's net less its own.
    pub fn cost(&self, pit: u8) -> Bounded {
        let own = self.net(Subject::Move(pit));
        let others = || self.pits().filter(move |&other| other != pit).map(|other| self.net(Subject::Move(other)));
        let low = (self.position.bounds.low - own.high).max(0);
        let high = others().map(|other| other.high - own.low).fold(low, i8::max);
        let guess = others().map(|other| other.centiseeds() - own.centiseeds()).max();
        Bounded::new(low, high, guess.unwrap_or(0))
    }

    /// A proof from the search for bounds that also holds at the real lead, in no more plies.
    pub fn move_proof(&self, pit: usize) -> Option<&MoveProof> {
        self.proofs.get(pit)?.as_ref()
    }

    /// The position.
    pub fn root(&self) -> &Node {
        &self.root
    }

    /// The depth that the guesses come from, in plies.
    pub fn depth(&self) -> u32 {
        self.deepening.depth
    }
}
