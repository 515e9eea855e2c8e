//! Games that teach the size of a proof.
//!
//! The targets follow the recurrences of a proof's size: a win costs the cheapest winning move, and a loss costs all
//! moves together. Games go where a proof goes: the winner plays cheap wins, and the loser anything, the dear more often.

use crate::model::Target;
use crate::play::{LAMBDA, LONGEST_GAME, Player};
use kauri_prover::network::{Guess, HOPELESS, Input, Tactic};
use kauri_prover::{Edge, Node};
use kauri_rules::Outcome;
use kauri_tablebase::{Lookup, TableError};
use libm::{expf, logf};
use std::ops::Range;

/// The share of moves that are chosen at random.
const EXPLORE: f32 = 0.05;
/// The logarithm of what a table probe costs, in nodes.
const PROBE: f32 = 2.1;

#[derive(Clone, Copy)]
struct Judgement {
    guess: Guess,
    /// The guess is known to be right, so the game ends there.
    is_exact: bool,
}

/// A move, and what follows from it for the player who makes it.
#[derive(Clone, Copy)]
struct Choice {
    edge: Edge,
    guess: Guess,
    is_exact: bool,
}

/// A ply of a game. Its moves are places in the game's list of choices.
struct Ply {
    node: Node,
    moves: Range<usize>,
    chosen: usize,
}

impl Choice {
    fn merit(&self) -> f32 {
        self.guess.loss - self.guess.win
    }
}

fn certain(outcome: Outcome, size: f32) -> Judgement {
    let guess = match outcome {
        Outcome::Win => Guess { win: size, loss: HOPELESS },
        Outcome::Loss => Guess { win: HOPELESS, loss: size },
    };
    Judgement { guess, is_exact: true }
}

/// Turns a guess about the next position into one for the player who makes the move, and back.
fn turned(edge: &Edge, next: Guess) -> Guess {
    if edge.again { next } else { Guess { win: next.loss, loss: next.win } }
}

/// The guess for a position that follows from the guesses for its moves.
fn backed_up(moves: &[Choice]) -> Guess {
    let guesses = || moves.iter().map(|choice| choice.guess);
    let size = |rest: f32| logf(rest + moves.len() as f32).min(HOPELESS);
    Guess {
        win: size(expf(guesses().map(|guess| guess.win).fold(HOPELESS, f32::min))),
        loss: size(guesses().map(|guess| expf(guess.loss)).sum()),
    }
}

impl Player<'_> {
    fn judge(&self, node: &Node) -> Result<Judgement, TableError> {
        if let Some(outcome) = node.decided() {
            return Ok(certain(outcome, 0.0));
        }
        let guess = match self.network.guess(node, self.uncovered) {
            Err(tactic) => return Ok(certain(Outcome::win_if(tactic != Tactic::Loses), 0.0)),
            Ok(guess) => guess,
        };
        let value = if node.seeds() < self.uncovered { self.tables.board_value(node.board())? } else { None };
        Ok(value.map_or(Judgement { guess, is_exact: false }, |value| certain(value.outcome(node.lead()), PROBE)))
    }

    fn record_size(&mut self, node: &Node, size: Guess) {
        self.record(Input::Proof { node, uncovered: self.uncovered }, Target::Size(size));
    }

    /// Draws a move. The greater the sharpness, the likelier the best; the side that is ahead has 1.
    fn choose(&mut self, moves: &[Choice], loser_sharpness: f32) -> usize {
        let best = moves.iter().map(Choice::merit).fold(f32::MIN, f32::max);
        let sharpness = if best < 0.0 { loser_sharpness } else { 1.0 };
        let sharpness = if self.rng.f32() < EXPLORE { 0.0 } else { sharpness };
        self.draw(moves.iter().map(|choice| {
            let odds = expf(sharpness * (choice.merit() - best));
            // Giving up at once would teach nothing.
            if choice.is_exact && best < 0.0 { 1e-3 * odds } else { odds }
        }))
    }

    /// Plays one game and records its positions.
    pub fn play_for_proof(&mut self, mut node: Node) -> Result<(), TableError> {
        let loser_sharpness = [0.075, 0.15, 0.3, 0.6][self.rng.usize(..4)];
        let mut choices = Vec::with_capacity(400);
        let mut game = Vec::with_capacity(100);
        let mut last = self.judge(&node)?;
        while game.len() < LONGEST_GAME && !last.is_exact {
            let start = choices.len();
            for edge in node.edges() {
                let next = self.judge(&edge.node)?;
                choices.push(Choice { edge, guess: turned(&edge, next.guess), is_exact: next.is_exact });
            }
            let chosen = start + self.choose(&choices[start..], loser_sharpness);
            game.push(Ply { node, moves: start..choices.len(), chosen });
            let choice = &choices[chosen];
            node = choice.edge.node;
            last = Judgement { guess: turned(&choice.edge, choice.guess), is_exact: choice.is_exact };
        }
        if last.is_exact && node.decided().is_none() {
            self.record_size(&node, last.guess);
        }
        let mut later = None;
        for ply in game.into_iter().rev() {
            if let Some(later) = later {
                let choice = &mut choices[ply.chosen];
                let later = turned(&choice.edge, later);
                choice.guess.win += LAMBDA * (later.win - choice.guess.win);
                choice.guess.loss += LAMBDA * (later.loss - choice.guess.loss);
            }
            let target = backed_up(&choices[ply.moves]);
            self.record_size(&ply.node, target);
            later = Some(target);
        }
        Ok(())
    }
}
