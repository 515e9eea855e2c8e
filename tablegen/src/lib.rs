#![doc = include_str!("../README.md")]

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
pub use kauri_tablebase::{MAX_TABLE_SEEDS, TableId, shell_path, shown};
#[cfg(feature = "mpi")]
pub use mpi::Mpi;
pub use stats::{TableStats, longest, stats, table_stats};
pub use verify::{Depth, Verdict, Verifier};
