//! Measuring any move chooser against tables and proofs.
//!
//! ```
//! use kauri_solver::audit::{Judge, SampleKind, Sampler, Trial};
//! use kauri_solver::{Limits, Position, Solver, SolverOptions, Tables};
//! use std::{convert::Infallible, sync::Arc};
//!
//! let tables = Arc::new(Tables::none());
//! let solver = Solver::new(tables.clone(), &SolverOptions::default());
//! let mut judge = Judge::new(solver, Limits::default().with_nodes(100_000));
//! let (mut first_pit, mut trial) = (|position: &Position| position.moves().next().unwrap(), Trial::new(1));
//! for won in Sampler::new(SampleKind::Midgame, 1, tables).take(10) {
//!     let case = judge.case::<Infallible>(won?)?.ok_or("it is won")?;
//!     let played = case.ask(&mut first_pit)?;
//!     trial.add::<Infallible>(&mut judge, case, &[played])?;
//! }
//! let counts = trial.tallies[0].all;
//! assert!(counts.kept + counts.thrown + counts.unknown == 10 && counts.thrown > 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::machine::Machine;
use crate::tables::Tables;
use kauri_analysis::Analysis;
use kauri_sampling::WonPositions;
use kauri_tablebase::TableError;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use kauri_audit::{
    AuditError, Case, Counts, Group, Judge, Match, Mistake, Paired, Player, Row, Share, Tally, Trial,
};
pub use kauri_sampling::SampleKind;

/// Distinct positions that are proved won and have a move proved to lose. It ends when no further one is found.
#[derive(Debug)]
pub struct Sampler(WonPositions);

impl Sampler {
    /// The same kind, seed, tables and version give the same sample on every machine.
    pub fn new(kind: SampleKind, seed: u64, tables: Arc<Tables>) -> Sampler {
        Sampler(WonPositions::new(kind, seed, Machine::with(tables)))
    }

    /// Also ends once this flag is set.
    #[must_use]
    pub fn with_stop(self, stop: Arc<AtomicBool>) -> Sampler {
        Sampler(self.0.with_stop(stop))
    }
}

impl Iterator for Sampler {
    type Item = Result<Analysis, TableError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }
}
