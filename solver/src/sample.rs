//! Positions to order: seeded, distinct and proved.

use crate::machine::Machine;
use crate::tables::Tables;
use kauri_analysis::Analysis;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use kauri_sampling::{Order, Origin, SampleError};

/// Distinct positions of the full game that are proved and not yet decided, each with what is known of its moves.
///
/// The same order, seed, tables and version give the same positions, on any number of threads of the current rayon pool.
///
/// ```
/// use kauri_solver::sample::{Order, Sample};
/// use kauri_solver::{Outcome, Tables};
///
/// let mut puzzles = Order::default();
/// puzzles.only_move = true;
/// let puzzle = Sample::new(puzzles, 1, Tables::none().into())?.next_position()?;
/// assert_eq!([puzzle.moves[0].outcome, puzzle.moves[1].outcome], [Some(Outcome::Win), Some(Outcome::Loss)]);
/// # Ok::<(), kauri_solver::sample::SampleError>(())
/// ```
#[derive(Debug)]
pub struct Sample(kauri_sampling::Sample);

impl Sample {
    /// Refuses an order that nothing can meet, or that needs a table which is missing.
    pub fn new(order: Order, seed: u64, tables: Arc<Tables>) -> Result<Sample, SampleError> {
        kauri_sampling::Sample::new(order, seed, Machine::with(tables)).map(Sample)
    }

    /// Also ends once this flag is set.
    #[must_use]
    pub fn with_stop(self, stop: Arc<AtomicBool>) -> Sample {
        Sample(self.0.with_stop(stop))
    }

    /// The next position.
    pub fn next_position(&mut self) -> Result<Analysis, SampleError> {
        self.0.next_position()
    }
}
