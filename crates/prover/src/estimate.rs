//! Alpha-beta search on the network's margin. It gives the estimate and the suggested move.

use crate::net::Tactic;
use crate::node::{Edge, Node};
use crate::search::Search;
use crate::store::{Hint, ProofStore};
use crate::tactics::obvious;
use crate::worker::Worker;
use kauri_rules::Outcome;

/// The score of a won position. Others are hundredths of a seed, and far smaller.
const WON: i32 = 30_000;
/// The deepest iteration.
pub const DEEPEST: u32 = 100;

const AT_LEAST: u64 = 1;
const AT_MOST: u64 = 2;

fn certain(outcome: Outcome) -> i32 {
    if outcome == Outcome::Win { WON } else { -WON }
}

/// The state of iterative deepening at the root.
#[derive(Clone, Debug)]
pub struct Deepening {
    /// The moves not proved lost, most promising first, each with its static score.
    pub moves: Vec<(i32, Edge)>,
    pub depth: u32,
    score: i32,
    /// The last score that was a margin, not a win or a loss.
    pub margin: i32,
}

impl Deepening {
    pub fn new(worker: &Worker<impl ProofStore>, root: &Node) -> Deepening {
        let mut moves: Vec<_> = root.edges().map(|edge| (worker.static_score(&edge), edge)).collect();
        moves.sort_by_key(|&(score, _)| -score);
        let score = moves.first().map_or(0, |best| best.0);
        Deepening { moves, depth: 1, score, margin: score }
    }

    /// Searches deeper for about `effort`, up to `deepest`.
    pub fn advance(&mut self, worker: &mut Worker<impl ProofStore>, effort: u64, deepest: u32) {
        worker.allow(effort);
        while self.depth < deepest.min(DEEPEST)
            && self.score.abs() < WON
            && let Some((index, score)) = worker.best_of(&self.moves, self.depth + 1, -WON, WON)
        {
            self.moves[..=index].rotate_right(1);
            self.depth += 1;
            self.score = score;
            self.margin = if score.abs() < WON { score } else { score.signum() * self.margin.abs().max(100) };
        }
    }

    /// Drops the other moves, and starts again if the best was among them.
    pub fn retain(&mut self, open: impl Fn(&Edge) -> bool) {
        let refuted = self.moves.first().is_some_and(|(_, edge)| !open(edge));
        self.moves.retain(|(_, edge)| open(edge));
        if let Some(&(score, _)) = self.moves.first().filter(|_| refuted) {
            (self.depth, self.score, self.margin) = (1, score, score);
        }
    }
}

impl<S: ProofStore> Search<'_, S> {
    /// The result that alpha-beta alone finds, on one thread: a yardstick for the prover's benchmark.
    pub fn alpha_beta(&mut self) -> Option<Outcome> {
        let mut worker = self.worker();
        let mut deepening = Deepening::new(&worker, &self.root);
        deepening.advance(&mut worker, u64::MAX, DEEPEST);
        (deepening.score.abs() == WON).then(|| Outcome::win_if(deepening.score > 0))
    }
}

impl<S: ProofStore> Worker<'_, S> {
    /// The score of a move without search, for the player who makes it.
    pub fn static_score(&self, edge: &Edge) -> i32 {
        let guessed = || match self.shared.guess(&edge.node) {
            Ok(guess) => (100.0 * guess.margin).clamp(-6000.0, 6000.0) as i32,
            Err(tactic) => certain(Outcome::win_if(tactic != Tactic::Loses)),
        };
        let score = obvious(&edge.node).map_or_else(guessed, |proof| certain(proof.outcome()));
        if edge.again { score } else { -score }
    }

    /// The index and score of the best of `moves`, which come most promising first; `None` if the worker paused.
    fn best_of(&mut self, moves: &[(i32, Edge)], depth: u32, mut alpha: i32, beta: i32) -> Option<(usize, i32)> {
        let mut best = (0, -WON);
        for (index, &(unsearched, ref edge)) in moves.iter().enumerate() {
            let mut score = unsearched;
            if depth > 1 && unsearched.abs() < WON {
                // Moves that look worse than what is in hand are searched less deep, unless they surprise.
                let behind = ((alpha.min(moves[0].0) - unsearched).max(0) / 150) as u32;
                let cut = if index == 0 { 0 } else { (u32::from(depth > 3) + behind).min(depth / 2) };
                if index > 0 {
                    score = self.score_move(edge, unsearched, depth - 1 - cut, alpha, alpha + 1)?;
                }
                if index == 0 || (score > alpha && (cut > 0 || score < beta)) {
                    score = self.score_move(edge, unsearched, depth - 1, alpha, beta)?;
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

    fn score_move(&mut self, edge: &Edge, unsearched: i32, depth: u32, alpha: i32, beta: i32) -> Option<i32> {
        match (depth, edge.again) {
            (0, _) => Some(unsearched),
            (_, true) => self.score(&edge.node, depth, alpha, beta),
            (_, false) => self.score(&edge.node, depth, -beta, -alpha).map(|score| -score),
        }
    }

    /// The score of an undecided node: exact between `alpha` and `beta`, else a bound.
    fn score(&mut self, node: &Node, depth: u32, alpha: i32, beta: i32) -> Option<i32> {
        if self.paused {
            return None;
        }
        let store = self.store;
        let start = self.effort;
        let key = store.key(node);
        let is_worth_a_probe = depth > self.shared.probe_effort.ilog2() / 2;
        let probed =
            |worker: &mut Self| (is_worth_a_probe && worker.shared.covers(node)).then(|| worker.probe(node))?;
        if let Some(proof) = store.proof(&key).or_else(|| probed(self)) {
            return Some(certain(proof.outcome()));
        }
        let mut first = None;
        if let Some(bits) = store.hint(&key, Hint::Score) {
            let score = i32::from(bits as i16);
            let at_least = bits >> 16 & AT_LEAST != 0;
            let at_most = bits >> 16 & AT_MOST != 0;
            let deep_enough = (bits >> 24) as u32 >= depth || score == if at_least { WON } else { -WON };
            if deep_enough && (at_least || score <= alpha) && (at_most || score >= beta) {
                return Some(score);
            }
            first = at_least.then_some((bits >> 18 & 7) as u8);
        }
        let (mut moves, mut count) = ([(0, Edge { node: *node, pit: 0, again: false }); 6], 0);
        for edge in node.edges() {
            moves[count] = (self.static_score(&edge), edge);
            count += 1;
        }
        self.visit(count as u64);
        let moves = &mut moves[..count];
        moves.sort_unstable_by_key(|&(unsearched, edge)| (Some(edge.pit) != first, -unsearched, edge.pit));
        // A forced move costs no depth, as long as the line is not too long for the stack.
        let forced = u32::from(count == 1 && self.path.len() < 2 * DEEPEST as usize);
        self.path.push(*node);
        let best = self.best_of(moves, depth + forced, alpha, beta);
        self.path.pop();
        let (index, score) = best?;
        let bounds = if score > alpha { AT_LEAST } else { 0 } | if score < beta { AT_MOST } else { 0 };
        let bits =
            u64::from(depth) << 24 | u64::from(moves[index].1.pit) << 18 | bounds << 16 | u64::from(score as u16);
        store.set_hint(&key, Hint::Score, bits, self.effort - start);
        Some(score)
    }
}
