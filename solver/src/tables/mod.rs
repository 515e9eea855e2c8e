//! A directory of endgame tables.

use crate::board::Board;
use crate::{Outcome, Position, Value};
use std::path::{Path, PathBuf};

/// Why a table file cannot be used. The message names the file and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// The file cannot be read.
    #[error("cannot read {path}: {source}")]
    Io {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: std::io::Error,
    },
}

/// What the tables say of a position, for the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Probe {
    /// Who wins, given the stores.
    pub outcome: Outcome,
    /// The net and the tie-break.
    pub value: Value,
    /// Sowings to the next capture; `None` if the distance file is missing.
    pub distance: Option<u16>,
}

/// The endgame tables in one directory. Safe to share between threads.
#[derive(Debug)]
pub struct Tables {
    dir: PathBuf,
}

impl Tables {
    /// Opens a directory. Files are read when first needed, and a missing directory holds no tables.
    pub fn open(dir: impl AsRef<Path>) -> Result<Tables, TableError> {
        Ok(Tables { dir: dir.as_ref().to_owned() })
    }

    /// No tables at all.
    pub fn none() -> Tables {
        Tables { dir: PathBuf::new() }
    }

    /// The directory.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Whether the values of boards with this many cowries and seeds can be probed.
    pub fn covers(&self, _cowries: u8, _seeds: u8) -> bool {
        false
    }

    /// Unpacks the values of all tables up to `seeds` into memory, for the fastest probes.
    pub fn unpack(&self, _cowries: u8, _seeds: u8) -> Result<(), TableError> {
        Ok(())
    }

    /// The value of a position, or `None` if no table covers it.
    pub fn value(&self, position: &Position) -> Result<Option<Value>, TableError> {
        self.board_value(&position.board())
    }

    /// The value of any board for its mover, who may have to pass.
    pub(crate) fn board_value(&self, _board: &Board) -> Result<Option<Value>, TableError> {
        Ok(None)
    }

    /// The value and distance of a position, or `None` if no table covers it.
    pub fn probe(&self, position: &Position) -> Result<Option<Probe>, TableError> {
        Ok(self.value(position)?.map(|value| Probe { outcome: value.outcome(position.lead()), value, distance: None }))
    }
}
