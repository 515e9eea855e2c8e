#![doc = include_str!("../README.md")]

mod build;
mod cluster;
mod error;
#[cfg(feature = "mpi")]
mod mpi;
mod published;
mod retro;
mod rows;
mod verify;

pub use build::{BuildEvent, BuildOptions, Forecast, Plan, build, plan};
pub use cluster::{Alone, Cluster};
pub use error::BuildError;
#[cfg(feature = "mpi")]
pub use mpi::Mpi;
pub use verify::{Depth, Verdict, Verifier};
