//! Puzzles: positions from games in which one of several moves wins.

use crate::quick_game;
use crate::sample::{Order, Origin, Sample, SampleError};
use fastrand::Rng;
use kauri_analysis::{Analyser, Analysis, Book, Host, Limits, MoveAnalysis, best_pits};
use kauri_prover::Node;
use kauri_prover::network::Network;
use kauri_rules::{Move, Outcome, Position};
use kauri_tablebase::TableError;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// A puzzle with fewer moves can be solved by guessing.
const FEWEST_MOVES: usize = 3;
/// An easy puzzle has at least this many seeds, so that it is about captures and not the tie-break.
const EASY_SEEDS: u8 = 6;
/// The most plies of the line that refutes a wrong move of an easy puzzle.
const EASY_REFUTATION: usize = 20;
/// A candidate whose moves take more to prove is passed over.
const EASY_NODES: u64 = 20_000;

/// How long the quickest win of a puzzle is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difficulty {
    /// 2 or 3 plies.
    Easy,
    /// 4 to 9.
    Medium,
    /// 10 or more.
    Hard,
}

/// Whether the win takes 2 or 3 plies, and the network guesses that only one move wins.
fn seems_easy(position: &Position) -> bool {
    let quickest_win = Node::new(position).forced_within(Outcome::Win, 3);
    if !matches!(quickest_win, Some(2..=3)) || position.moves().count() < FEWEST_MOVES {
        return false;
    }
    let seems_lost = |next: &Position| {
        let node = Node::new(next);
        if node.decided().is_some() {
            return true;
        }
        let margin = f32::from(next.lead()) + Network::built_in().net(&node);
        if next.to_move() == position.to_move() { margin < 0.0 } else { margin > 0.0 }
    };
    position.sowings().filter(|(_, sowing)| !seems_lost(&sowing.position)).count() <= 1
}

/// The first candidate for an easy puzzle in a game between two players who look one or two plies ahead. Most games have none.
fn easy_position(random: &mut Rng) -> Option<Position> {
    let mut position = Position::START;
    for _ in 0..quick_game::LONGEST {
        if position.winner().is_some() || position.seeds_on_board() < EASY_SEEDS {
            break;
        } else if seems_easy(&position) {
            return Some(position);
        }
        let pits = best_pits(&Node::new(&position), random.u8(1..=2));
        let chosen = Move::new(position.to_move(), random.choice(pits)?.into())?;
        position = position.try_play(chosen).ok()?.position;
    }
    None
}

fn are_refuted_soon(analyser: &mut Analyser, moves: &[MoveAnalysis], limits: &Limits) -> Result<bool, TableError> {
    if moves.iter().any(|each| each.outcome != Some(Outcome::Loss)) {
        return Ok(false);
    }
    let limits = limits.clone().with_position_only(true);
    for wrong in moves {
        let refutation = analyser.analyse(&wrong.sowing.position, &limits)?;
        if !refutation.complete || refutation.line.len() > EASY_REFUTATION {
            return Ok(false);
        }
    }
    Ok(true)
}

fn easy_puzzle(host: Arc<dyn Host>, seed: u64, stop: Arc<AtomicBool>) -> Result<Analysis, SampleError> {
    let limits = quick_game::nodes(EASY_NODES).with_position_only(false).with_line(true).with_stop(stop);
    let mut analyser = quick_game::analyser(host.clone());
    let random = &mut Rng::with_seed(seed);
    while !limits.is_stopped(&*host) {
        let Some(position) = easy_position(random) else { continue };
        let mut analysis = analyser.analyse(&position, &limits)?;
        if are_refuted_soon(&mut analyser, &analysis.moves[1..], &limits)? {
            // The time that a search took would make two runs differ.
            analysis.search = None;
            return Ok(analysis);
        }
    }
    Err(SampleError::Stopped)
}

/// Whether the book has the position or one of its successors. Such a win may take billions of nodes to find.
fn leans_on_the_book(position: &Position) -> bool {
    let book = Book::built_in();
    book.contains(position) || position.sowings().any(|(_, sowing)| book.contains(&sowing.position))
}

/// The puzzle that `seed` gives. It looks until it finds one, or `stop` is set.
pub fn puzzle(
    host: Arc<dyn Host>,
    difficulty: Difficulty,
    seed: u64,
    stop: Arc<AtomicBool>,
) -> Result<Analysis, SampleError> {
    let plies = match difficulty {
        Difficulty::Easy => return easy_puzzle(host, seed, stop),
        Difficulty::Medium => 4..=9,
        Difficulty::Hard => 10..=10,
    };
    let order = Order { origin: Some(Origin::Games), only_move: true, plies: Some(plies), ..Order::default() };
    let mut sample = Sample::new(order, seed, host)?.with_stop(stop);
    loop {
        match sample.next_position() {
            Ok(found) if found.moves.len() >= FEWEST_MOVES && !leans_on_the_book(&found.position) => return Ok(found),
            // Puzzles are rare enough for a sample to lose patience, and it can go on.
            Ok(_) | Err(SampleError::Exhausted(_)) => {}
            Err(error) => return Err(error),
        }
    }
}
