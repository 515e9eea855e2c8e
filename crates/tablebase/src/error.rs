//! What can be wrong with a table.

use crate::index::{MAX_TABLE_SEEDS, TableId};
use kauri_rules::shown;
use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// Why a table cannot be used. The first line of the message is its [`summary`](Self::summary), and the second a remedy.
///
/// ```
/// use kauri_tablebase::{Lookup, TableError, Tablebase};
///
/// let error = Tablebase::open("../../data/format-v2")?.require_values(12, 4).unwrap_err();
/// assert!(matches!(error, TableError::Missing { cowries: 12, seeds: 0, .. }));
/// # Ok::<(), TableError>(())
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// The system refuses to read a file or directory.
    #[non_exhaustive]
    Io {
        /// The file or directory.
        path: PathBuf,
        /// The cause.
        source: std::io::Error,
    },
    /// A file is empty, cut short or corrupt.
    #[non_exhaustive]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
        /// The cowries of its table.
        cowries: u8,
        /// The seeds of its table.
        seeds: u8,
    },
    /// A file is not the table that its name promises.
    #[non_exhaustive]
    Foreign {
        /// The file.
        path: PathBuf,
        /// What it is instead.
        reason: String,
        /// The cowries that its name promises.
        cowries: u8,
        /// The seeds that its name promises.
        seeds: u8,
    },
    /// A file has a format version that this program does not know.
    #[non_exhaustive]
    Newer {
        /// The file.
        path: PathBuf,
        /// Its version.
        version: u32,
        /// The cowries of its table.
        cowries: u8,
        /// The seeds of its table.
        seeds: u8,
    },
    /// A file that the job needs is not there.
    #[non_exhaustive]
    Missing {
        /// The file.
        path: PathBuf,
        /// The cowries of its table.
        cowries: u8,
        /// The seeds of its table.
        seeds: u8,
    },
    /// The format has no table of the size asked for.
    #[non_exhaustive]
    OutOfRange {
        /// The cowries asked for.
        cowries: u8,
        /// The seeds asked for.
        seeds: u8,
    },
    /// There is not enough memory to unpack a table, or to check it.
    #[non_exhaustive]
    OutOfMemory {
        /// The file.
        path: PathBuf,
        /// The memory it needs.
        bytes: usize,
    },
}

impl TableError {
    /// Whether the cause is too little memory, and no fault of the table.
    pub fn is_want_of_memory(&self) -> bool {
        match self {
            Self::Io { source, .. } => source.kind() == ErrorKind::OutOfMemory,
            _ => matches!(self, Self::OutOfMemory { .. }),
        }
    }

    /// The file and its fault, in one line and without a remedy.
    pub fn summary(&self) -> String {
        match self {
            Self::Io { path, source } => format!("cannot read {}: {source}", shown(path)),
            Self::Damaged { path, reason, .. } => format!("{} is damaged: {reason}", shown(path)),
            Self::Foreign { path, reason, .. } => format!("{} is the wrong file: {reason}", shown(path)),
            Self::Newer { path, version, .. } => {
                format!("{} has format version {version}, newer than this program knows", shown(path))
            }
            Self::Missing { path, .. } => format!("{} is missing", shown(path)),
            Self::OutOfRange { cowries, seeds } => format!("there is no table of {cowries} cowries and {seeds} seeds"),
            Self::OutOfMemory { path, bytes } => format!("cannot get {bytes} bytes of memory for {}", shown(path)),
        }
    }
}

impl fmt::Display for TableError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let remedy = match self {
            Self::Io { source, .. } => match source.kind() {
                ErrorKind::OutOfMemory => {
                    "mapping it takes as much virtual memory as its size; raise the limit (ulimit -v)"
                }
                ErrorKind::NotFound => "check the path, or build the tables there with kauri build",
                _ => "check the path and its permissions",
            },
            Self::Damaged { .. } => "delete it and rebuild it with kauri build",
            Self::Foreign { .. } => "move it away and build the table with kauri build",
            Self::Newer { .. } => "upgrade kauri, or delete the file and rebuild it with kauri build",
            Self::Missing { .. } => "build it with kauri build",
            Self::OutOfRange { .. } => &format!("tables have 1 to 12 cowries, and up to {MAX_TABLE_SEEDS} seeds"),
            Self::OutOfMemory { .. } => "free some memory, or unpack or check fewer seeds",
        };
        write!(f, "{}\n  {remedy}", self.summary())
    }
}

/// What is wrong with a file, before it is known which.
#[derive(Debug)]
pub enum FileFault {
    /// Empty, cut short or corrupt.
    Damaged(String),
    /// Some other file.
    Foreign(String),
    /// Of this later format version.
    Newer(u32),
    /// Not there.
    Missing,
    /// The job on it needs this many bytes of memory, which there are not.
    NoMemory(usize),
}

impl FileFault {
    pub(crate) fn contradictory_header() -> FileFault {
        FileFault::Damaged("the fields of its header contradict each other".into())
    }

    /// The error for the file at `path`, which should hold part of table `id`.
    pub fn at(self, path: &Path, id: TableId) -> TableError {
        let path = path.to_owned();
        let cowries = id.cowries();
        let seeds = id.seeds();
        match self {
            FileFault::Damaged(reason) => TableError::Damaged { path, reason, cowries, seeds },
            FileFault::Foreign(reason) => TableError::Foreign { path, reason, cowries, seeds },
            FileFault::Newer(version) => TableError::Newer { path, version, cowries, seeds },
            FileFault::NoMemory(bytes) => TableError::OutOfMemory { path, bytes },
            FileFault::Missing => TableError::Missing { path, cowries, seeds },
        }
    }
}
