#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod analysis;
mod annotate;
pub mod audit;
pub mod batch;
mod book;
mod grade;
mod host;
pub mod json;
mod known;
mod limits;
mod position_list;
mod quick;
pub mod sample;
mod search;
mod solve;
mod solver;
mod tables;

pub use analysis::{Analysis, Estimate, MoveAnalysis, SearchStats, Source};
pub use grade::{Grade, Grading, HiddenBlunder, Verdict};
pub use kauri_records::{Game, Note, NoteKind, Ply, RecordError, Records, Variation, Warning};
pub use kauri_rules::{
    Field, IllegalMove, LineError, Move, Outcome, ParseError, Position, Side, Sowing, Value, perft, printable,
};
pub use kauri_tablebase::{Probe, TableError};
pub use limits::{Limits, SolverOptions};
pub use position_list::{ListError, Listed, PositionList};
pub use solve::{SolveError, SolveProgress, Work};
pub use solver::Solver;
pub use tables::Tables;
