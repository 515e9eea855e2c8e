//! Finding a winning move that makes progress.
//!
//! Keeping a win is not enough: two searches may prove it in different ways and lead each other in circles. So the
//! advice lowers a measure that depends on the position alone. It is the fewest plies in which the winner can force
//!
//! 1. the decision, if that is at most [`SHORT`], or else
//! 2. a capture, by either side, that leaves the game won.

use super::hash::Kind;
use super::node::{Edge, Node, Proof};
use super::team::Team;
use crate::Outcome;

/// A win this short is played out in the fewest plies.
const SHORT: u16 = 9;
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
#[derive(Clone, Copy)]
pub struct Advice {
    pub proof: Proof,
    /// Every winning capture does as well.
    pub any_capture: bool,
}

/// The search for [`Advice`], which goes on where it paused.
#[derive(Default)]
pub struct Haste {
    /// No won capture can be forced in fewer plies. 0 before the search for a short win.
    plies: u8,
    /// The effort given to each capture.
    effort: u64,
    /// Numbers the passes, since a `Maybe` holds for one pass only.
    pass: u16,
    pause_at: u64,
}

/// The proof that the mover gets `goal` within `plies`, if so.
fn short_win(team: &mut Team, node: &Node, goal: Outcome, plies: u16) -> Option<Proof> {
    team.main.visit(1);
    if let Some(proof) = node.obvious() {
        return (proof.outcome == goal && proof.within <= plies).then_some(proof);
    } else if plies == 0 || (plies == 1 && goal == Outcome::Win) {
        return None;
    }
    let mut proofs = node.edges().map(|edge| Some(edge.back(short_win(team, &edge.node, edge.turn(goal), plies - 1)?)));
    let proof = match goal {
        Outcome::Win => proofs.find_map(|proof| proof)?,
        Outcome::Loss => proofs.try_fold(Proof::leaf(goal, false), |all, proof| Some(all.and(proof?)))?,
    };
    team.record(node, proof);
    Some(proof)
}

impl Haste {
    /// Works on a won `root` for about `effort`.
    pub fn advance(&mut self, team: &mut Team, root: &Node, effort: u64) -> Option<Advice> {
        self.pause_at = team.main.effort + effort;
        if self.plies == 0 {
            self.plies = 1;
            if let Some(proof) = (1..=SHORT).find_map(|plies| short_win(team, root, Outcome::Win, plies)) {
                return Some(Advice { proof, any_capture: false });
            }
        }
        loop {
            match self.try_moves(team, root, Outcome::Win, self.plies)? {
                Forced::Yes(proof) => return Some(Advice { proof, any_capture: self.plies == 1 }),
                Forced::No => (self.plies, self.effort) = (FURTHEST.min(self.plies + 1), 0),
                Forced::Maybe => self.effort = (4 * self.effort).clamp(64, 1 << 18),
            }
            self.pass = self.pass.wrapping_add(1);
        }
    }

    /// Whether the mover gets `goal` by a capture within `plies`; `None` if it is time to pause.
    fn try_moves(&self, team: &mut Team, node: &Node, goal: Outcome, plies: u8) -> Option<Forced> {
        team.main.visit(1);
        if team.main.effort >= self.pause_at || team.main.shared.over() {
            return None;
        }
        let mut edges: Vec<Edge> = node.edges().collect();
        // The winner looks first at captures, and the loser at the quiet moves that may put them off.
        let late = |edge: &Edge| (edge.node.seeds < node.seeds) == (goal == Outcome::Loss);
        edges.sort_by_cached_key(|edge| {
            (late(edge), if plies > 2 || self.effort > 0 { -team.main.glance(edge) } else { 0 })
        });
        team.main.visit(edges.len() as u64);
        let mut result = if goal == Outcome::Win { Forced::No } else { Forced::Yes(Proof::leaf(goal, false)) };
        for edge in &edges {
            let (next, next_goal) = (&edge.node, edge.turn(goal));
            let forced = if next.seeds < node.seeds || next.decided().is_some() {
                let effort = if team.main.shared.covers(next) { self.effort.min(1) } else { self.effort };
                match team.prove(next, effort) {
                    Some(proof) if proof.outcome == next_goal => Forced::Yes(proof),
                    Some(_) => Forced::No,
                    None => Forced::Maybe,
                }
            } else {
                self.try_node(team, next, next_goal, plies - 1)?
            };
            match (goal, forced, result) {
                (Outcome::Win, Forced::Yes(proof), _) => return Some(Forced::Yes(edge.back(proof))),
                (Outcome::Loss, Forced::No, _) => return Some(Forced::No),
                (Outcome::Loss, Forced::Yes(proof), Forced::Yes(all)) => {
                    result = Forced::Yes(all.and(edge.back(proof)))
                }
                (_, Forced::Maybe, _) => result = Forced::Maybe,
                _ => {}
            }
        }
        Some(result)
    }

    /// [`try_moves`](Self::try_moves) with the hash table. An entry holds, from its lowest byte: the most plies known
    /// to be too few, the fewest known to be enough, the plies of a `Maybe`, and that one's pass.
    fn try_node(&self, team: &mut Team, node: &Node, goal: Outcome, plies: u8) -> Option<Forced> {
        let shared = team.main.shared;
        let known = if plies == 0 { None } else { shared.known(node) };
        if plies == 0 || known.is_some_and(|proof| proof.outcome != goal) {
            return Some(Forced::No);
        }
        let (key, start) = (shared.hash.key(&node.board), team.main.effort);
        let kind = if goal == Outcome::Win { Kind::MoverHaste } else { Kind::OpponentHaste };
        let mut bytes = shared.hash.get(&key, node, kind).unwrap_or(0xff00).to_le_bytes();
        let [pass_low, pass_high] = self.pass.to_le_bytes();
        if plies <= bytes[0] {
            return Some(Forced::No);
        } else if let Some(proof) = known.filter(|_| plies >= bytes[1]) {
            return Some(Forced::Yes(proof));
        } else if bytes[2..5] == [plies, pass_low, pass_high] {
            return Some(Forced::Maybe);
        }
        let forced = self.try_moves(team, node, goal, plies)?;
        match forced {
            Forced::No => bytes[0] = plies,
            Forced::Yes(proof) => {
                bytes[1] = plies;
                team.record(node, proof);
            }
            Forced::Maybe => bytes[2..5].copy_from_slice(&[plies, pass_low, pass_high]),
        }
        shared.hash.put(&key, node, kind, u64::from_le_bytes(bytes), team.main.effort - start, |_| false);
        Some(forced)
    }
}
