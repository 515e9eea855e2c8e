//! Finding a winning move that makes progress.
//!
//! Keeping a win is not enough: two searches may prove it in different ways and lead each other in circles. So the
//! advice lowers a measure that depends on the position alone: the fewest plies in which the winner can force a capture,
//! by either side, that leaves the game won.

use crate::estimate::Scored;
use crate::node::{Edge, Node};
use crate::proof::{MoveProof, Proof};
use crate::store::{Hint, ProofStore};
use crate::worker::Worker;
use kauri_rules::Outcome;

const FURTHEST: u8 = 250;

/// Whether the winner can force a won capture within so many plies.
#[derive(Clone, Copy, PartialEq)]
enum Forced {
    Yes(Proof),
    No,
    /// It hangs on captures that are not proved either way.
    Maybe,
}

/// A winning move that makes progress.
#[derive(Clone, Copy, Debug)]
pub struct Advice {
    pub proof: Proof,
    /// Every winning capture does as well.
    pub any_capture: bool,
}

impl Advice {
    /// Whether a move that is proved to win makes progress too.
    pub fn allows(&self, pit: u8) -> bool {
        let root = self.proof.node();
        self.proof.winning_pit() == Some(pit) || (self.any_capture && root.play(pit.into()).node.seeds < root.seeds)
    }
}

/// The search for [`Advice`], which goes on where it paused.
#[derive(Default)]
pub struct ProgressSearch {
    /// No won capture can be forced in fewer plies.
    plies: u8,
    /// The effort given to each capture.
    effort: u64,
    /// Numbers the passes, since a `Maybe` holds for one pass only.
    pass: u16,
    pause_at: u64,
}

impl ProgressSearch {
    /// Works on a won `root` for about `effort`.
    pub fn advance(&mut self, worker: &mut Worker<impl ProofStore>, root: &Node, effort: u64) -> Option<Advice> {
        self.pause_at = worker.effort + effort;
        self.plies = self.plies.max(1);
        loop {
            match self.try_moves(worker, root, Outcome::Win, self.plies)? {
                Forced::Yes(proof) => return Some(Advice { proof, any_capture: self.plies == 1 }),
                Forced::No => (self.plies, self.effort) = (FURTHEST.min(self.plies + 1), 0),
                Forced::Maybe => self.effort = (4 * self.effort).clamp(64, 1 << 18),
            }
            self.pass = self.pass.wrapping_add(1);
        }
    }

    /// Whether the mover gets `goal` by a capture within `plies`; `None` if it is time to pause.
    fn try_moves(&self, worker: &mut Worker<impl ProofStore>, node: &Node, goal: Outcome, plies: u8) -> Option<Forced> {
        worker.visit(1);
        if worker.effort >= self.pause_at || worker.shared.over() {
            return None;
        }
        let mut edges: Vec<Edge> = node.edges().collect();
        // The winner looks first at captures, and the loser at the quiet moves that may put them off.
        let late = |edge: &Edge| (edge.node.seeds < node.seeds) == (goal == Outcome::Loss);
        edges.sort_by_cached_key(|edge| {
            (late(edge), if plies > 2 || self.effort > 0 { -Scored::new(*edge).score } else { 0 })
        });
        worker.visit(edges.len() as u64);
        let mut lost = Vec::new();
        let mut doubt = false;
        for edge in &edges {
            let next = &edge.node;
            let next_goal = edge.turn(goal);
            let forced = if next.seeds < node.seeds || next.decided().is_some() {
                let effort = if worker.shared.covers(next) { self.effort.min(1) } else { self.effort };
                match worker.prove(next, effort) {
                    Some(proof) if proof.outcome() == next_goal => Forced::Yes(proof),
                    Some(_) => Forced::No,
                    None => Forced::Maybe,
                }
            } else {
                self.try_node(worker, next, next_goal, plies - 1)?
            };
            match (goal, forced) {
                (_, Forced::Yes(next)) => {
                    let proof = MoveProof::new(node, edge.pit, &next).expect("the proof is of the move's position");
                    if let Some(won) = Proof::by_winning_move(&proof) {
                        return Some(Forced::Yes(won));
                    }
                    lost.push(proof);
                }
                (Outcome::Loss, Forced::No) => return Some(Forced::No),
                (Outcome::Win, Forced::No) => {}
                (_, Forced::Maybe) => doubt = true,
            }
        }
        Some(if doubt { Forced::Maybe } else { Proof::by_every_move(node, &lost).map_or(Forced::No, Forced::Yes) })
    }

    /// [`try_moves`](Self::try_moves) with the store. An entry holds, from its lowest byte: the most plies known
    /// to be too few, the fewest known to be enough, the plies of a `Maybe`, and that one's pass.
    fn try_node(&self, worker: &mut Worker<impl ProofStore>, node: &Node, goal: Outcome, plies: u8) -> Option<Forced> {
        let store = worker.store;
        let known = if plies == 0 { None } else { worker.known(node) };
        if plies == 0 || known.is_some_and(|proof| proof.outcome() != goal) {
            return Some(Forced::No);
        }
        let key = store.key(node);
        let start = worker.effort;
        let kind = if goal == Outcome::Win { Hint::MoverCapture } else { Hint::OpponentCapture };
        let mut bytes = store.hint(&key, kind).unwrap_or(0xff00).to_le_bytes();
        let [pass_low, pass_high] = self.pass.to_le_bytes();
        if plies <= bytes[0] {
            return Some(Forced::No);
        } else if let Some(proof) = known.filter(|_| plies >= bytes[1]) {
            return Some(Forced::Yes(proof));
        } else if bytes[2..5] == [plies, pass_low, pass_high] {
            return Some(Forced::Maybe);
        }
        let forced = self.try_moves(worker, node, goal, plies)?;
        match forced {
            Forced::No => bytes[0] = plies,
            Forced::Yes(proof) => {
                bytes[1] = plies;
                store.keep(&proof, 1);
            }
            Forced::Maybe => bytes[2..5].copy_from_slice(&[plies, pass_low, pass_high]),
        }
        store.set_hint(&key, kind, u64::from_le_bytes(bytes), worker.effort - start);
        Some(forced)
    }
}
