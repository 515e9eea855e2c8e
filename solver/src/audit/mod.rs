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

mod case;
mod games;
mod judge;
mod mistakes;
mod paired;
mod positions;
mod sample;
mod share;

pub use case::{Case, Group};
pub use games::Match;
pub use judge::{AuditError, Judge, Player};
pub use mistakes::Mistake;
pub use paired::Paired;
pub use positions::{Counts, Row, Tally, Trial};
pub use sample::{SampleKind, Sampler};
pub use share::Share;
