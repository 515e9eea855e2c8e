//! Builds and verifies Kauri endgame tables.
//!
//! This crate is the inside of `kauri build` and `kauri verify`, and its interface changes with them.
//! Programs that use tables need only `kauri_solver`.

mod build;
mod cluster;
mod error;
#[cfg(feature = "mpi")]
mod mpi;
mod published;
mod retro;
mod stats;
mod verify;

pub use build::{BuildEvent, BuildOptions, Forecast, Plan, build, plan};
pub use cluster::{Alone, Cluster};
pub use error::BuildError;
#[cfg(feature = "mpi")]
pub use mpi::Mpi;
pub use stats::{TableStats, longest, stats};
pub use verify::{Depth, Verdict, Verifier};
