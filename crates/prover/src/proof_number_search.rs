//! Depth-first proof-number search, with the network's guesses as the numbers of new nodes.
//!
//! The numbers only choose where to look. A [`Proof`] is made from the rules, the tables and other proofs alone.

use crate::node::Node;
use crate::proof::{MoveProof, Proof};
use crate::store::{Hint, ProofStore, Recalled};
use crate::tactics::{self, obvious};
use crate::worker::Worker;
use kauri_rules::Outcome;
use std::sync::atomic::Ordering::Relaxed;

/// The logarithm of a proof number is the network's guess times this slope up to the knee, and times the second beyond.
/// Small proofs are guessed well. Large ones are not, and share many positions, so their differences count for less.
const SLOPES: [f32; 2] = [0.88, 0.23];
const KNEE: f32 = 7.0;
/// How many times dearer than the next best a move may get before the search leaves it. Where the mover seems lost
/// every move must be proved anyway, so changing gains little.
const PATIENCE: f32 = 1.2;
const LOSING_PATIENCE: f32 = 4.0;
/// A covered node is probed if the logarithm of its guessed work is at most this far below that of a probe's, and
/// searched otherwise.
const PROBE_ALLOWANCE: f32 = 1.35;
/// Cheaper nodes are not marked for other threads.
const WORTH_A_MARK: f32 = 16.0;
/// No cost is greater.
const MOST: f32 = 1e30;
/// A line this long is treated like a repetition.
const DEEPEST: usize = 300;
/// Effort after which a node looks again at what other lines and threads found of its moves.
const STALE: u64 = 100;
/// Effort between two looks whether another thread has proved a node above.
const OVERTAKEN: u64 = 2048;

/// The guessed work left to prove that the mover wins, and that the mover loses.
#[derive(Clone, Copy, Debug)]
struct Cost {
    win: f32,
    loss: f32,
}

impl Cost {
    /// Turns a cost for the next mover into one for the player who made the move, and back.
    fn turn(self, again: bool) -> Cost {
        if again { self } else { Cost { win: self.loss, loss: self.win } }
    }

    /// The top 21 bits of each positive number.
    fn pack(self) -> u64 {
        u64::from(self.win.to_bits() >> 10) << 21 | u64::from(self.loss.to_bits() >> 10)
    }

    fn unpack(bits: u64) -> Cost {
        Cost { win: f32::from_bits(((bits >> 21) as u32) << 10), loss: f32::from_bits((bits as u32 & 0x1f_ffff) << 10) }
    }
}

#[derive(Clone, Copy)]
enum State {
    Proved(Proof),
    Open(Cost),
}

/// A move that is not proved yet.
#[derive(Clone, Copy)]
struct Child<K> {
    key: K,
    pit: u8,
    /// Whether the opponent passes.
    again: bool,
    /// For the player who makes the move.
    cost: Cost,
    /// It goes back to a node above, so the stored cost does not apply.
    repeats: bool,
    /// Its cost is the network's, and is not in the store.
    guessed: bool,
}

/// The moves of a node: the open ones, and the proofs of the others.
struct Moves<'a, K> {
    node: &'a Node,
    open: [Child<K>; 6],
    count: usize,
    won: Option<MoveProof>,
    /// By pit.
    lost: [Option<MoveProof>; 6],
}

impl<K: Copy> Moves<'_, K> {
    /// Takes in what is found of an open move. A proved one leaves the list, and the last takes its place.
    #[inline]
    fn learn(&mut self, index: usize, state: &State) {
        let child = &mut self.open[index];
        match state {
            State::Open(cost) => child.cost = cost.turn(child.again),
            State::Proved(next) => {
                let proof = MoveProof::new(self.node, child.pit, next).expect("the proof is of the move's position");
                if proof.outcome() == Outcome::Loss {
                    self.lost[usize::from(child.pit)] = Some(proof);
                } else if self.won.is_none_or(|won| proof.length() < won.length()) {
                    self.won = Some(proof);
                }
                self.count -= 1;
                self.open[index] = self.open[self.count];
            }
        }
    }

    #[inline]
    fn state(&self) -> State {
        if self.won.is_some() || self.count == 0 {
            let proof = match &self.won {
                Some(won) => Proof::by_winning_move(won),
                None => Proof::by_every_move(self.node, self.lost.iter().flatten()),
            };
            return State::Proved(proof.expect("one move is won, or all are lost"));
        }
        let costs = self.open[..self.count].iter().map(|child| child.cost);
        let (win, loss) = costs.fold((MOST, 0.0), |(win, loss), cost| (cost.win.min(win), loss + cost.loss));
        State::Open(Cost { win, loss: MOST.min(loss) })
    }
}

/// About e^x for x from 0 to 64, with the same result on every processor.
#[inline]
fn exp(x: f32) -> f32 {
    f32::from_bits(((x * std::f32::consts::LOG2_E + 127.0) * (1 << 23) as f32) as u32)
}

#[inline]
fn proof_number(guess: f32) -> f32 {
    exp(SLOPES[1] * guess + (SLOPES[0] - SLOPES[1]) * guess.min(KNEE))
}

impl<S: ProofStore> Worker<'_, S> {
    /// Searches on this thread until `root` is proved or the worker must pause.
    pub fn prove_alone(&mut self, root: &Node) -> Option<Proof> {
        let key = self.store.key(root);
        loop {
            self.poll();
            if let Some(proof) = self.known(root) {
                return Some(proof);
            } else if self.paused {
                return None;
            }
            let mut look_at = self.effort + OVERTAKEN;
            let unlimited = Cost { win: f32::INFINITY, loss: f32::INFINITY };
            if let State::Proved(proof) = self.expand(&key, unlimited, &mut look_at) {
                self.poll();
                return Some(proof);
            }
        }
    }

    #[inline]
    fn stored(&self, child: &Child<S::Key>) -> Option<State> {
        match self.store.recall(&child.key) {
            Recalled::Proof(proof) => Some(State::Proved(proof)),
            Recalled::Cost(bits) => Some(State::Open(Cost::unpack(bits))),
            Recalled::Nothing => None,
        }
    }

    #[inline]
    fn first_state(&self, node: &Node) -> State {
        match self.shared.guess(node) {
            Ok(guess) => State::Open(Cost { win: proof_number(guess.win), loss: proof_number(guess.loss) }),
            Err(tactic) => {
                tactics::prove(node, tactic).map_or(State::Open(Cost { win: 1.0, loss: 1.0 }), State::Proved)
            }
        }
    }

    #[inline]
    fn list_moves(&mut self, moves: &mut Moves<S::Key>) {
        for edge in moves.node.edges() {
            let child = &mut moves.open[moves.count];
            child.key = self.store.key(&edge.node);
            child.pit = edge.pit;
            child.again = edge.again;
            moves.count += 1;
        }
        self.visit(moves.count as u64);
        for index in (0..moves.count).rev() {
            if let Some(proof) = obvious(moves.open[index].key.as_ref()) {
                moves.learn(index, &State::Proved(proof));
            }
        }
        for index in (0..moves.count).rev() {
            let child = &mut moves.open[index];
            let stored = self.stored(child);
            child.guessed = stored.is_none();
            let state = stored.unwrap_or_else(|| self.first_state(child.key.as_ref()));
            moves.learn(index, &state);
            if moves.won.is_some() {
                break;
            }
        }
    }

    /// The move to search next and its limit, both for the player who makes it.
    #[inline]
    fn choose(&self, open: &[Child<S::Key>], cost: Cost, limit: Cost) -> (usize, Cost) {
        // Every move of a lost position has to be proved, so there the threads spread out.
        let losing = cost.loss < cost.win;
        let mut best = 0;
        let mut least = f32::INFINITY;
        let mut second = f32::INFINITY;
        for (index, child) in open.iter().enumerate() {
            let taken = losing && self.shared.mark(child.key.as_ref()).is_some_and(|mark| mark.load(Relaxed) > 0);
            let price = if taken { 1e6 * child.cost.win } else { child.cost.win };
            second = second.min(price.max(least));
            if price < least {
                best = index;
                least = price;
            }
        }
        let own = open[best].cost;
        let others: f32 =
            open.iter().enumerate().filter(|&(index, _)| index != best).map(|(_, child)| child.cost.loss).sum();
        // Each limit is above the present cost, so the search below always gets somewhere.
        let patience = if losing { LOSING_PATIENCE } else { PATIENCE };
        let win = limit.win.min(second * patience).max(own.win * if own.win > cost.win { patience } else { 1.01 });
        (best, Cost { win, loss: (limit.loss - others).max(own.loss * 1.01) })
    }

    /// Searches an undecided node until it is proved, one of its costs reaches `limit`, or the worker pauses.
    fn expand(&mut self, key: &S::Key, limit: Cost, look_at: &mut u64) -> State {
        let shared = self.shared;
        let store = self.store;
        let node = key.as_ref();
        if shared.covers(node) {
            let guess = shared.guess(node);
            let worth_a_probe = (shared.probe_effort as f32).ln() - PROBE_ALLOWANCE;
            if (self.path.is_empty() || guess.is_ok_and(|guess| guess.win.min(guess.loss) > worth_a_probe))
                && let Some(proof) = self.probe(node)
            {
                return State::Proved(proof);
            }
        }
        if shared.threads > 1 && self.effort >= *look_at {
            *look_at = self.effort + OVERTAKEN;
            self.paused |= self.path.iter().any(|above| store.proof(&store.key(above)).is_some());
        }
        let start = self.effort;
        let blank = Child {
            key: *key,
            pit: 0,
            again: false,
            cost: Cost { win: 1.0, loss: 1.0 },
            repeats: false,
            guessed: false,
        };
        let mut moves = Moves { node, open: [blank; 6], count: 0, won: None, lost: [None; 6] };
        self.list_moves(&mut moves);
        self.path.push(*node);
        let state = loop {
            let state = moves.state();
            let State::Open(cost) = state else { break state };
            if self.paused || cost.win >= limit.win || cost.loss >= limit.loss {
                break state;
            }
            let (index, child_limit) = self.choose(&moves.open[..moves.count], cost, limit);
            let child = &mut moves.open[index];
            child.guessed = false;
            let next = child.key.as_ref();
            let mut quiet_run = self.path.iter().rev().take_while(|above| above.seeds == next.seeds);
            if self.path.len() >= DEEPEST || quiet_run.any(|above| above == next) {
                // A repetition proves nothing for either side. It only makes the move look dear.
                let dearer = |cost: f32| MOST.min(4.0 * cost);
                child.cost = Cost { win: dearer(child.cost.win), loss: dearer(child.cost.loss) };
                child.repeats = true;
                self.visit(1);
                continue;
            }
            let before = self.effort;
            let mark = shared.mark(child.key.as_ref()).filter(|_| child.cost.win.min(child.cost.loss) > WORTH_A_MARK);
            mark.inspect(|mark| _ = mark.fetch_add(1, Relaxed));
            let found = self.expand(&child.key, child_limit.turn(child.again), look_at);
            mark.inspect(|mark| _ = mark.fetch_sub(1, Relaxed));
            let searched = child.pit;
            moves.learn(index, &found);
            if self.effort - before > STALE {
                for index in (0..moves.count).rev() {
                    let child = &moves.open[index];
                    if !child.repeats
                        && child.pit != searched
                        && let Some(state) = self.stored(child)
                    {
                        moves.learn(index, &state);
                    }
                }
            }
        };
        self.path.pop();
        match &state {
            State::Proved(proof) => store.keep(proof, self.effort - start),
            State::Open(cost) => {
                store.set_hint(key, Hint::Cost, cost.pack(), self.effort - start);
                // The search is likely to come back, and the store is quicker to ask than the network.
                for child in moves.open[..moves.count].iter().filter(|child| child.guessed) {
                    store.set_hint(&child.key, Hint::Cost, child.cost.turn(child.again).pack(), 0);
                }
            }
        }
        state
    }
}
