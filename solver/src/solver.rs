//! Perfect play in one position, from the rules, the tables and search.

use crate::analysis::{Analysis, Source};
use crate::limits::{Limits, SolverOptions};
use crate::search;
use crate::tables::Tables;
use kauri_prover::HashTable;
use kauri_rules::Position;
use kauri_tablebase::{TableError, advise_huge_pages, free_memory};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Answers positions. What one search proves is kept for the next.
///
/// ```
/// use kauri_solver::{Limits, Position, Side, Solver, SolverOptions, Tables};
///
/// let mut solver = Solver::new(Tables::none().into(), &SolverOptions::default());
/// let position = Position::START.play_line("f D e F b")?;
/// let analysis = solver.analyse(&position, &Limits::default().with_position_only(true))?;
/// assert_eq!(analysis.winner(), Some(Side::North));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Solver {
    pub(crate) tables: Arc<Tables>,
    options: SolverOptions,
    /// Made by the first search, so that table answers cost no memory.
    hash: Option<HashTable>,
}

/// A hash table of `bytes`, or a smaller one if memory is short.
fn hash_table(bytes: usize) -> HashTable {
    let spare = free_memory().and_then(|free| usize::try_from(free / 4 * 3).ok());
    let hash = HashTable::new(bytes.min(spare.unwrap_or(bytes)));
    advise_huge_pages(hash.memory());
    hash
}

impl Solver {
    /// A solver that consults `tables`.
    pub fn new(tables: Arc<Tables>, options: &SolverOptions) -> Solver {
        Solver { tables, options: options.clone(), hash: None }
    }

    /// The size of the hash table, once a search has needed it. Less than asked for if memory was short.
    pub fn hash_bytes(&self) -> Option<usize> {
        self.hash.as_ref().map(HashTable::bytes)
    }

    /// Finds out what it can of a position within `limits`.
    pub fn analyse(&mut self, position: &Position, limits: &Limits) -> Result<Analysis, TableError> {
        self.analyse_with_progress(position, limits, &mut |_| {})
    }

    /// [`analyse`](Self::analyse), reporting what is known so far several times a second.
    pub fn analyse_with_progress(
        &mut self,
        position: &Position,
        limits: &Limits,
        progress: &mut dyn FnMut(&Analysis),
    ) -> Result<Analysis, TableError> {
        let started = Instant::now();
        let base = self.tables.analyse(position)?;
        let complete =
            base.outcome.is_some() && (limits.position_only || base.moves.iter().all(|m| m.outcome.is_some()));
        if (complete && base.source != Source::Search) || limits.time == Some(Duration::ZERO) {
            return Ok(base);
        }
        let hash = self.hash.get_or_insert_with(|| hash_table(self.options.hash_bytes));
        hash.grow_older();
        search::Host::new(&self.tables, limits, started).search(hash, self.options.threads, &base, progress)
    }
}
