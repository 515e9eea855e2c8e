//! What the tables, the book and the rules say, with the latest answers kept.

use kauri_solver::{Analysis, Limits, Position, Solver, SolverOptions, TableError, Tables};
use quick_cache::sync::Cache;
use std::sync::Arc;
use std::time::Duration;

/// How many answers are kept. Each takes under 1 KiB.
const KEPT: usize = 16_384;

/// A best line reads a few hundred blocks of the tables, which costs a hundred times more than the rest of a request.
pub struct Answers {
    tables: Arc<Tables>,
    options: SolverOptions,
    kept: Cache<Position, Arc<Analysis>>,
}

impl Answers {
    pub fn new(tables: Arc<Tables>, options: SolverOptions) -> Answers {
        Answers { tables, options, kept: Cache::new(KEPT) }
    }

    /// An earlier answer, without touching the tables.
    pub fn recall(&self, position: &Position) -> Option<Arc<Analysis>> {
        self.kept.get(position)
    }

    pub fn analyse(&self, position: &Position) -> Result<Arc<Analysis>, TableError> {
        let analysis =
            Arc::new(Solver::new(self.tables.clone(), &self.options).analyse(position, &Limits::time(Duration::ZERO))?);
        // An answer that lacks anything may grow when a table is built, so it is not kept.
        let has_distances = analysis.distance.is_some() && analysis.moves.iter().all(|m| m.distance.is_some());
        if has_distances && !analysis.line.is_empty() {
            self.kept.insert(*position, analysis.clone());
        }
        Ok(analysis)
    }
}
