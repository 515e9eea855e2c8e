//! Measuring any move chooser against tables and proofs.
//!
//! ```
//! use kauri_solver::audit::{Judge, SampleKind, Sampler, Tally};
//! use kauri_solver::{Limits, Position, Solver, SolverOptions, Tables};
//! use std::sync::Arc;
//!
//! let tables = Arc::new(Tables::none());
//! let solver = Solver::new(tables.clone(), &SolverOptions::default());
//! let mut judge = Judge::new(solver, Limits::default().with_nodes(100_000));
//! let (mut first_pit, mut tally) = (|position: &Position| position.moves().next().unwrap(), Tally::default());
//! for won in Sampler::new(SampleKind::Midgame, 1, tables).take(10) {
//!     tally.test(&mut judge, &mut first_pit, &won?)?;
//! }
//! assert_eq!(tally.all.kept + tally.all.thrown + tally.all.unknown, 10);
//! assert!(tally.all.thrown > 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod games;
mod judge;
mod mistakes;
mod positions;
mod sample;
mod share;

pub use games::Match;
pub use judge::{AuditError, Judge, Player};
pub use mistakes::Mistake;
pub use positions::{Counts, Group, Tally};
pub use sample::{SampleKind, Sampler};
pub use share::Share;
