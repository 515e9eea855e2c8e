//! Reading a line of play out of a proof.

use crate::node::Node;
use crate::proof::hash::HashTable;
use crate::proof::{MoveProof, Proof};
use crate::store::ProofStore;
use crate::worker::{Shared, Worker};

/// The effort allowed past the limits to prove again what the store has dropped.
const OVERTIME: u64 = 50_000;
const SPARE_HASH_BYTES: usize = 2 << 20;

/// Play in which the winner follows a proof, and the loser holds out longest.
///
/// It ends where the game is decided or a table takes over, or earlier if the clock is up.
#[derive(Clone, Debug)]
pub struct Line {
    /// The pit of each ply.
    pub pits: Vec<u8>,
    /// The plies within which the winner can force the decision: the proof's bound, widened to hold for this line too.
    pub within: u16,
    /// Whether the proof or this line ends in a table.
    pub via_tables: bool,
}

/// A line being played out.
struct Walk {
    node: Node,
    /// Each move with the position before it.
    steps: Vec<(Node, u8)>,
    overtime: u64,
}

impl Walk {
    fn prove(&mut self, worker: &mut Worker<impl ProofStore>) -> Option<Proof> {
        let node = self.node;
        worker.prove(&node, 1 << 12).or_else(|| worker.prove(&node, 1 << 22)).or_else(|| {
            let start = worker.effort;
            worker.overtime = true;
            worker.allow(self.overtime);
            let proof = worker.prove_alone(&node);
            worker.overtime = false;
            self.overtime = self.overtime.saturating_sub(worker.effort - start);
            proof
        })
    }

    /// Plays `first`, if given, and then follows the proofs. If they lead in a circle, goes back to where it began
    /// and returns false.
    fn advance(&mut self, worker: &mut Worker<impl ProofStore>, mut first: Option<u8>) -> bool {
        loop {
            let pit = first.take().or_else(|| {
                let proof = self.prove(worker).filter(|proof| proof.within() > 0)?;
                let longest =
                    || self.node.edges().max_by_key(|edge| worker.known(&edge.node).map(|next| next.length()));
                proof.winning_pit().or_else(|| longest().map(|edge| edge.pit))
            });
            let Some(pit) = pit else { return true };
            self.steps.push((self.node, pit));
            self.node = self.node.play(pit.into()).node;
            if let Some(earlier) = self.steps.iter().skip(1).position(|&(before, _)| before == self.node) {
                self.steps.truncate(earlier + 1);
                return false;
            }
        }
    }
}

/// The line of a proof that starts with the move `first`.
pub fn follow(worker: &mut Worker<impl ProofStore>, proof: &Proof, first: &MoveProof) -> Line {
    let mut walk = Walk { node: *proof.node(), steps: Vec::new(), overtime: OVERTIME };
    if !walk.advance(worker, Some(first.pit())) {
        // A position that was dropped from the store can be proved again from one that leads to it. Both proofs are
        // true, but they no longer show the way out; an empty store does.
        let store = HashTable::new(SPARE_HASH_BYTES);
        let shared = Shared::new(proof.node(), worker.shared.tables, worker.shared.clock, 1);
        // The new proofs may lead through the line so far. Each such loop is cut out, and the walk is nearer its end.
        let mut fresh = Worker::new(&shared, &store);
        let _ = (0..=walk.steps.len()).any(|_| walk.advance(&mut fresh, None));
        drop(fresh);
        worker.visit(shared.nodes());
    }
    Line {
        pits: walk.steps.iter().map(|&(_, pit)| pit).collect(),
        within: proof.within().max(walk.steps.len() as u16),
        via_tables: proof.via_tables() || (walk.node.decided().is_none() && worker.shared.covers(&walk.node)),
    }
}
