//! Alpha-beta search on the network's margin. It gives the estimate and the suggested move.

use super::hash::Kind;
use super::node::{Edge, Node};
use super::worker::{Worker, proof_among};
use crate::Outcome;

/// The score of a won position. Others are hundredths of a seed, and far smaller.
pub const WON: i32 = 30_000;
/// The deepest iteration.
pub const DEEPEST: u32 = 100;

const AT_LEAST: u64 = 1;
const AT_MOST: u64 = 2;

fn certain(outcome: Outcome) -> i32 {
    if outcome == Outcome::Win { WON } else { -WON }
}

impl Worker<'_> {
    /// The score of a move at a glance, for the player who makes it.
    pub fn glance(&self, edge: &Edge) -> i32 {
        let score = edge.node.obvious().map_or_else(
            || (100.0 * self.shared.guess(&edge.node).margin).clamp(-6000.0, 6000.0) as i32,
            |proof| certain(proof.outcome),
        );
        if edge.again { score } else { -score }
    }

    /// The index and score of the best of `moves`, which come most promising first; `None` if the worker paused.
    pub fn best_of(&mut self, moves: &[(i32, Edge)], depth: u32, mut alpha: i32, beta: i32) -> Option<(usize, i32)> {
        let mut best = (0, -WON);
        for (index, &(glance, ref edge)) in moves.iter().enumerate() {
            let mut score = glance;
            if depth > 1 && glance.abs() < WON {
                // Moves that look worse than what is in hand are searched less deep, unless they surprise.
                let behind = ((alpha.min(moves[0].0) - glance).max(0) / 150) as u32;
                let cut = if index == 0 { 0 } else { (u32::from(depth > 3) + behind).min(depth / 2) };
                if index > 0 {
                    score = self.score_move(edge, glance, depth - 1 - cut, alpha, alpha + 1)?;
                }
                if index == 0 || (score > alpha && (cut > 0 || score < beta)) {
                    score = self.score_move(edge, glance, depth - 1, alpha, beta)?;
                }
            }
            if score > best.1 {
                best = (index, score);
                alpha = alpha.max(score);
                if alpha >= beta {
                    break;
                }
            }
        }
        Some(best)
    }

    fn score_move(&mut self, edge: &Edge, glance: i32, depth: u32, alpha: i32, beta: i32) -> Option<i32> {
        match (depth, edge.again) {
            (0, _) => Some(glance),
            (_, true) => self.score(&edge.node, depth, alpha, beta),
            (_, false) => self.score(&edge.node, depth, -beta, -alpha).map(|score| -score),
        }
    }

    /// The score of an undecided node: exact between `alpha` and `beta`, else a bound.
    fn score(&mut self, node: &Node, depth: u32, alpha: i32, beta: i32) -> Option<i32> {
        if self.paused {
            return None;
        }
        let (hash, start) = (self.shared.hash, self.effort);
        let key = hash.key(&node.board);
        let probed = |worker: &mut Self| (depth > 3 && worker.shared.covers(node)).then(|| worker.probe(&key, node))?;
        if let Some(proof) = proof_among(&hash.entries(&key), node).or_else(|| probed(self)) {
            return Some(certain(proof.outcome));
        }
        let mut first = None;
        if let Some(bits) = hash.get(&key, node, Kind::Score) {
            let score = i32::from(bits as i16);
            let (at_least, at_most) = (bits >> 16 & AT_LEAST != 0, bits >> 16 & AT_MOST != 0);
            let deep_enough = (bits >> 24) as u32 >= depth || score == if at_least { WON } else { -WON };
            if deep_enough && (at_least || score <= alpha) && (at_most || score >= beta) {
                return Some(score);
            }
            first = at_least.then_some((bits >> 18 & 7) as u8);
        }
        let (mut moves, mut count) = ([(0, Edge { node: *node, pit: 0, again: false }); 6], 0);
        for edge in node.edges() {
            moves[count] = (self.glance(&edge), edge);
            count += 1;
        }
        self.visit(count as u64);
        let moves = &mut moves[..count];
        moves.sort_unstable_by_key(|&(glance, edge)| (Some(edge.pit) != first, -glance, edge.pit));
        // A forced move costs no depth, up to the end of the stack's patience.
        let forced = u32::from(count == 1 && self.path.len() < 2 * DEEPEST as usize);
        self.path.push(*node);
        let best = self.best_of(moves, depth + forced, alpha, beta);
        self.path.pop();
        let (index, score) = best?;
        let bounds = if score > alpha { AT_LEAST } else { 0 } | if score < beta { AT_MOST } else { 0 };
        let bits =
            u64::from(depth) << 24 | u64::from(moves[index].1.pit) << 18 | bounds << 16 | u64::from(score as u16);
        hash.put(&key, node, Kind::Score, bits, self.effort - start, |_| false);
        Some(score)
    }
}
