//! The rules of Kauri, its notation, and perfect play from endgame tables and proof search.
//!
//! ```
//! use kauri_solver::{Position, Side};
//!
//! let position = Position::START.play_line("f D e")?;
//! assert_eq!(position.to_move(), Side::North);
//! assert_eq!(position.moves().count(), 5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
mod bits;
mod board;
mod grade;
mod machine;
mod memory;
mod notation;
mod perft;
mod position;
mod record;
mod search;
mod tables;
mod text;
mod value;

pub use analysis::{Analysis, Estimate, Limits, MoveAnalysis, SearchStats, Solver, SolverOptions, Source};
pub use grade::{Grade, Grading, Verdict};
pub use notation::{LineError, ParseError};
pub use perft::perft;
pub use position::{IllegalMove, Move, Position, Side, Sowing};
pub use record::{Game, Note, NoteKind, Ply, RecordError, Records, Warning};
pub use tables::{Probe, TableError, Tables};
pub use value::{Outcome, Value};

/// What the other crates of this workspace share with this one. Not a stable interface.
#[doc(hidden)]
pub mod internal {
    pub use crate::analysis::alpha_beta_alone;
    pub use crate::bits::set_bits;
    pub use crate::board::{Board, Sown};
    pub use crate::machine::{free_memory, peak_memory, used_memory};
    pub use crate::memory::huge_vec;
    pub use crate::record::capture_note;
    pub use crate::search::net;
    pub use crate::search::node::{Edge, Node};
    pub use crate::tables::error::{Flaw, shown};
    pub use crate::tables::index::{COLUMNS, MAX_TABLE_SEEDS, ROWS, TableId, layouts, locate};
    pub use crate::tables::{codec::*, file::TableFile, format::*, rans::Model};
    pub use crate::text::{printable, shell_word};
}
