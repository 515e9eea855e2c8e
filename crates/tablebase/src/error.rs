//! What can be wrong with a table.

use crate::format::{FileFault, VERSION};
use crate::index::{MAX_TABLE_SEEDS, TableId};
use kauri_rules::printable;
use std::path::{Path, PathBuf};

/// Why a table cannot be used. The first line of the message names the file and the fault, and the second a remedy.
///
/// ```
/// use kauri_tablebase::{TableError, Tablebase};
///
/// let error = Tablebase::open("../../data/format-v1")?.require_values(12, 4).unwrap_err();
/// assert!(matches!(error, TableError::Missing { path, .. } if path.ends_with("c12-s00.values")));
/// # Ok::<(), TableError>(())
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// The system refuses to read a file or directory.
    #[error("cannot read {}: {source}\n  {}", shown(path), remedy(source))]
    #[non_exhaustive]
    Io {
        /// The file or directory.
        path: PathBuf,
        /// The cause.
        source: std::io::Error,
    },
    /// A file is empty, cut short or corrupt.
    #[error("{} is damaged: {reason}\n  delete it and rebuild it with kauri build", shown(path))]
    #[non_exhaustive]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
        /// The command that builds it.
        rebuild: String,
    },
    /// A file is not the table that its name promises.
    #[error("{} is the wrong file: {reason}\n  move it away and build the table with kauri build", shown(path))]
    #[non_exhaustive]
    Foreign {
        /// The file.
        path: PathBuf,
        /// What it is instead.
        reason: String,
        /// The command that builds the right one.
        rebuild: String,
    },
    /// A file has a format version that this program does not know.
    #[error(
        "{} has format version {version}, newer than this program's {VERSION}\n  upgrade kauri, or delete the file and rebuild it with kauri build",
        shown(path)
    )]
    #[non_exhaustive]
    Newer {
        /// The file.
        path: PathBuf,
        /// Its version.
        version: u32,
        /// The command that builds it in this program's version.
        rebuild: String,
    },
    /// A file that the job needs is not there.
    #[error("{} is missing\n  build it with kauri build", shown(path))]
    #[non_exhaustive]
    Missing {
        /// The file.
        path: PathBuf,
        /// The command that builds it.
        rebuild: String,
    },
    /// The format has no table of the size asked for.
    #[error(
        "there is no table of {cowries} cowries and {seeds} seeds\n  tables have 1 to 12 cowries, and up to {MAX_TABLE_SEEDS} seeds"
    )]
    #[non_exhaustive]
    OutOfRange {
        /// The cowries asked for.
        cowries: u8,
        /// The seeds asked for.
        seeds: u8,
    },
    /// There is not enough memory to unpack a table, or to check it.
    #[error(
        "cannot get {bytes} bytes of memory for {}\n  free some memory, or unpack or check fewer seeds",
        shown(path)
    )]
    #[non_exhaustive]
    OutOfMemory {
        /// The file.
        path: PathBuf,
        /// The memory it needs.
        bytes: usize,
    },
}

fn remedy(error: &std::io::Error) -> &'static str {
    match error.kind() {
        std::io::ErrorKind::OutOfMemory => {
            "mapping it takes as much virtual memory as its size; raise the limit (ulimit -v)"
        }
        _ => "check the path and its permissions",
    }
}

/// A path made safe to show.
pub fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy(), usize::MAX)
}

/// A path as one word of a suggested shell command.
pub fn shell_path(path: &Path) -> String {
    shlex::try_quote(&shown(path)).expect("a shown path holds no zero byte").into_owned()
}

impl FileFault {
    /// The error for the file at `path`, which should hold part of table `id`.
    pub fn at(self, path: &Path, id: TableId) -> TableError {
        let cowries = if id.cowries() == 12 { String::new() } else { format!(" --cowries {}", id.cowries()) };
        let dir = shell_path(path.parent().unwrap_or(path));
        let (path, rebuild) = (path.to_owned(), format!("kauri build --seeds {}{cowries} --tables {dir}", id.seeds()));
        match self {
            FileFault::Damaged(reason) => TableError::Damaged { path, reason, rebuild },
            FileFault::Foreign(reason) => TableError::Foreign { path, reason, rebuild },
            FileFault::Newer(version) => TableError::Newer { path, version, rebuild },
            FileFault::Missing => TableError::Missing { path, rebuild },
        }
    }
}
