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
    /// By position, and by whether the line was wanted.
    kept: Cache<(Position, bool), Arc<Analysis>>,
}

impl Answers {
    pub fn new(tables: Arc<Tables>, options: SolverOptions) -> Answers {
        Answers { tables, options, kept: Cache::new(KEPT) }
    }

    /// An earlier answer, without touching the tables.
    pub fn recall(&self, position: &Position, line: bool) -> Option<Arc<Analysis>> {
        self.kept.get(&(*position, line))
    }

    pub fn analyse(&self, position: &Position, line: bool) -> Result<Arc<Analysis>, TableError> {
        let analysis = Arc::new(
            Solver::new(self.tables.clone(), &self.options)
                .analyse(position, &Limits::time(Duration::ZERO).with_line(line))?,
        );
        // An answer that lacks anything may grow when a table is built, so it is not kept.
        let has_distances = analysis.distance.is_some() && analysis.moves.iter().all(|m| m.distance.is_some());
        if has_distances && (!line || !analysis.line.is_empty()) {
            self.kept.insert((*position, line), analysis.clone());
        }
        Ok(analysis)
    }
}
