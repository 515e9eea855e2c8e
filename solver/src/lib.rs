#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod analysis;
mod annotate;
pub mod audit;
mod grade;
pub mod json;
mod limits;
mod position_list;
mod search;
mod solver;
mod tables;

pub use analysis::{Analysis, Estimate, MoveAnalysis, SearchStats, Source};
pub use grade::{Grade, Grading, Verdict};
pub use kauri_records::{Game, Note, NoteKind, Ply, RecordError, Records, Warning};
pub use kauri_rules::{
    Field, IllegalMove, LineError, Move, Outcome, ParseError, Position, Side, Sowing, Value, perft, printable,
};
pub use kauri_tablebase::{Probe, TableError};
pub use limits::{Limits, SolverOptions};
pub use position_list::{ListError, Listed, PositionList};
pub use solver::Solver;
pub use tables::Tables;
