//! Alpha-beta search on the network's net. It gives the estimates and the suggested move.
//!
//! The net does not depend on the stores, so every node here has the lead 0. Scores are nets in hundredths of a seed.

use crate::network::Network;
use crate::node::{Edge, Node};
use crate::store::{Hint, ProofStore};
use crate::worker::Worker;
use std::cmp::Reverse;

/// The deepest iteration.
pub const DEEPEST: u32 = 100;
/// Above every score.
const INFINITE: i32 = 20_000;
/// A move that looks this much worse than the best is searched a ply less deep.
const BEHIND_A_PLY: i32 = 150;

/// A move, and its score for the player who makes it.
#[derive(Clone, Copy, Debug)]
pub struct Scored {
    pub edge: Edge,
    pub score: i32,
}

impl Scored {
    /// The score without search. It includes any lead that the mover had before.
    pub fn new(edge: Edge) -> Scored {
        let next = (100.0 * Network::built_in().net(&edge.node)) as i32;
        Scored { edge, score: 100 * i32::from(edge.lead()) + if edge.again { next } else { -next } }
    }
}

/// The scores that a search has to tell apart. Beyond them it gives a bound.
#[derive(Clone, Copy)]
struct Window {
    alpha: i32,
    beta: i32,
}

const WHOLE: Window = Window { alpha: -INFINITE, beta: INFINITE };

/// The best of a list of moves.
struct Best {
    index: usize,
    score: i32,
}

/// What the store keeps of a search.
struct Note {
    score: i32,
    is_lower_bound: bool,
    is_upper_bound: bool,
    pit: u8,
    depth: u32,
}

impl Note {
    fn pack(&self) -> u64 {
        let [low, high] = (self.score as i16).to_le_bytes();
        let bounds = u8::from(self.is_lower_bound) | u8::from(self.is_upper_bound) << 1;
        u64::from_le_bytes([low, high, bounds, self.pit, self.depth as u8, 0, 0, 0])
    }

    fn unpack(bits: u64) -> Note {
        let [low, high, bounds, pit, depth, ..] = bits.to_le_bytes();
        Note {
            score: i16::from_le_bytes([low, high]).into(),
            is_lower_bound: bounds & 1 != 0,
            is_upper_bound: bounds & 2 != 0,
            pit,
            depth: depth.into(),
        }
    }

    fn answers(&self, depth: u32, window: Window) -> bool {
        self.depth >= depth
            && (self.is_lower_bound || self.score <= window.alpha)
            && (self.is_upper_bound || self.score >= window.beta)
    }
}

/// The state of iterative deepening at the root.
#[derive(Clone, Debug)]
pub struct Deepening {
    /// The moves that are still of interest, most promising first.
    pub moves: Vec<Scored>,
    pub depth: u32,
    /// Of the first move.
    pub score: i32,
}

impl Deepening {
    pub fn new(root: &Node) -> Deepening {
        let mut moves: Vec<Scored> = root.with_lead(0).edges().map(Scored::new).collect();
        moves.sort_by_key(|scored| Reverse(scored.score));
        Deepening { score: moves.first().map_or(0, |best| best.score), moves, depth: 1 }
    }

    /// Searches deeper for the best move, for about `effort` and up to `deepest`.
    pub fn advance(&mut self, worker: &mut Worker<impl ProofStore>, effort: u64, deepest: u32) {
        worker.allow(effort);
        while self.depth < deepest.min(DEEPEST)
            && let Some(best) = worker.best_of(&self.moves, self.depth + 1, WHOLE)
        {
            self.moves[..=best.index].rotate_right(1);
            self.depth += 1;
            self.score = best.score;
        }
    }

    /// Searches deeper for the score of every move, for about `effort`.
    pub fn advance_all(&mut self, worker: &mut Worker<impl ProofStore>, effort: u64) {
        worker.allow(effort);
        while self.depth < DEEPEST {
            let deeper = self.moves.iter().map(|scored| worker.score_move(scored, self.depth, WHOLE));
            let Some(scores) = deeper.collect::<Option<Vec<i32>>>() else { break };
            for (scored, score) in self.moves.iter_mut().zip(scores) {
                // Odd and even depths err in turn, and their mean less than either.
                scored.score = (scored.score + 2 * score) / 3;
            }
            self.depth += 1;
        }
    }

    /// Drops the other moves, and starts again if the best was among them.
    pub fn retain(&mut self, is_open: impl Fn(u8) -> bool) {
        let is_refuted = self.moves.first().is_some_and(|best| !is_open(best.edge.pit));
        self.moves.retain(|scored| is_open(scored.edge.pit));
        if let Some(best) = self.moves.first().filter(|_| is_refuted) {
            self.depth = 1;
            self.score = best.score;
        }
    }
}

impl<S: ProofStore> Worker<'_, S> {
    /// The best of `moves`, which come most promising first; `None` if there is none, or the worker paused.
    fn best_of(&mut self, moves: &[Scored], depth: u32, mut window: Window) -> Option<Best> {
        let (first, others) = moves.split_first()?;
        let mut best = Best { index: 0, score: self.score_move(first, depth - 1, window)? };
        for (index, scored) in (1..).zip(others) {
            window.alpha = window.alpha.max(best.score);
            if window.alpha >= window.beta {
                break;
            }
            // Moves that look worse than what is in hand are searched less deep, unless they surprise.
            let behind = ((window.alpha.min(first.score) - scored.score).max(0) / BEHIND_A_PLY) as u32;
            let cut = (u32::from(depth > 3) + behind).min(depth / 2);
            let mut score = self.score_move(scored, depth - 1 - cut, Window { beta: window.alpha + 1, ..window })?;
            if score > window.alpha && (cut > 0 || score < window.beta) {
                score = self.score_move(scored, depth - 1, window)?;
            }
            if score > best.score {
                best = Best { index, score };
            }
        }
        Some(best)
    }

    fn score_move(&mut self, scored: &Scored, depth: u32, window: Window) -> Option<i32> {
        let edge = &scored.edge;
        if depth == 0 || edge.node.seeds == 0 {
            return Some(scored.score);
        }
        let gain = 100 * i32::from(edge.lead());
        let next = edge.node.with_lead(0);
        Some(match edge.again {
            true => gain + self.score(&next, depth, Window { alpha: window.alpha - gain, beta: window.beta - gain })?,
            false => {
                gain - self.score(&next, depth, Window { alpha: gain - window.beta, beta: gain - window.alpha })?
            }
        })
    }

    /// The score of a node with seeds.
    fn score(&mut self, node: &Node, depth: u32, window: Window) -> Option<i32> {
        if self.paused {
            return None;
        }
        let shared = self.shared;
        if shared.covers(node) && depth >= shared.probe_effort.ilog2() / 2 {
            self.effort += shared.probe_effort;
            if let Some(value) = shared.tables.value(node) {
                return Some(100 * i32::from(value.net));
            }
        }
        let store = self.store;
        let start = self.effort;
        let key = store.key(node);
        let note = store.hint(&key, Hint::Score).map(Note::unpack);
        if let Some(note) = note.as_ref().filter(|note| note.answers(depth, window)) {
            return Some(note.score);
        }
        let first = note.filter(|note| note.is_lower_bound).map(|note| note.pit);
        let mut moves = [Scored { edge: Edge { node: *node, pit: 0, again: false }, score: 0 }; 6];
        let count = moves.iter_mut().zip(node.edges()).map(|(slot, edge)| *slot = Scored::new(edge)).count();
        self.visit(count as u64);
        let moves = &mut moves[..count];
        moves.sort_unstable_by_key(|scored| (Some(scored.edge.pit) != first, -scored.score, scored.edge.pit));
        // A forced move costs no depth, as long as the line is not too long for the stack.
        let extension = u32::from(count == 1 && self.path.len() < 2 * DEEPEST as usize);
        self.path.push(*node);
        let best = self.best_of(moves, depth + extension, window);
        self.path.pop();
        let Best { index, score } = best?;
        let note = Note {
            score,
            is_lower_bound: score > window.alpha,
            is_upper_bound: score < window.beta,
            pit: moves[index].edge.pit,
            depth,
        };
        store.set_hint(&key, Hint::Score, note.pack(), self.effort - start);
        Some(score)
    }
}
