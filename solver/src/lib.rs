#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

pub mod audit;
pub mod batch;
mod machine;
pub mod sample;
mod solver;
mod tables;
mod work;

pub use kauri_analysis::{
    Analysis, Bounded, Centiseeds, Estimate, Horizon, Level, Limits, MoveAnalysis, Opponent, Replies, SearchStats,
    SolverOptions, Source,
};
pub use kauri_grading::{Costs, Grade, Grading, HiddenBlunder, MoveCost, Verdict};
pub use kauri_records::{
    Game, ListError, Listed, Note, NoteKind, Ply, PositionList, RecordError, Records, Variation, Warning,
};
pub use kauri_rules::{
    Field, IllegalMove, LineError, Move, Outcome, ParseError, Position, Side, Sowing, Value, perft, printable,
};
pub use kauri_solving::{MarginStep, SolveError, SolveProgress, Stall, WritingProgress};
pub use kauri_tablebase::{Probe, TableError};
#[doc(hidden)]
pub use machine::Machine;
pub use solver::Solver;
pub use tables::Tables;
pub use work::Work;

/// The JSON forms of answers, as the `kauri` program prints them. Serialize them with `serde`.
///
/// The manual lists the fields. Later releases may add some, and keep those that exist.
pub mod json {
    pub use kauri_api::json::{Audit, Check, Query, Record};
}
