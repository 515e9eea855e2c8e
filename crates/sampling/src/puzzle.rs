//! Puzzles: positions from games in which one of several moves wins.

use crate::sample::{Order, Origin, Sample, SampleError};
use kauri_analysis::{Analysis, Host};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// A puzzle with fewer moves can be solved by guessing.
const FEWEST_MOVES: usize = 3;
/// An easy puzzle has at least this many seeds, so that it is about captures and not the tie-break.
const EASY_SEEDS: u8 = 6;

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

/// The puzzle that `seed` gives. It looks until it finds one, or `stop` is set.
pub fn puzzle(
    host: Arc<dyn Host>,
    difficulty: Difficulty,
    seed: u64,
    stop: Arc<AtomicBool>,
) -> Result<Analysis, SampleError> {
    let plies = match difficulty {
        Difficulty::Easy => 2..=3,
        Difficulty::Medium => 4..=9,
        Difficulty::Hard => 10..=10,
    };
    let seeds = (difficulty == Difficulty::Easy).then_some(EASY_SEEDS..=60);
    let order = Order { origin: Some(Origin::Games), seeds, only_move: true, plies: Some(plies), ..Order::default() };
    let mut sample = Sample::new(order, seed, host)?.with_stop(stop);
    loop {
        match sample.next_position() {
            Ok(found) if found.moves.len() >= FEWEST_MOVES => return Ok(found),
            // Puzzles are rare enough for a sample to lose patience, and it can go on.
            Ok(_) | Err(SampleError::Exhausted(_)) => {}
            Err(error) => return Err(error),
        }
    }
}
