//! What can be wrong with a table.

use super::format::VERSION;
use super::index::TableId;
use crate::text::{printable, shell_word};
use std::path::{Path, PathBuf};

/// Why a table cannot be used. The message names the file and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// The system refuses to read a file or directory.
    #[error("cannot read {}: {source}\n  check the path and its permissions", shown(path))]
    #[non_exhaustive]
    Io {
        /// The file or directory.
        path: PathBuf,
        /// The cause.
        source: std::io::Error,
    },
    /// A file is empty, cut short or corrupt.
    #[error("{} is damaged: {reason}\n  delete it and rebuild it with: {rebuild}", shown(path))]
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
    #[error("{} is the wrong file: {reason}\n  move it away and build the table with: {rebuild}", shown(path))]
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
        "{} has format version {version}, newer than this program's {VERSION}\n  upgrade kauri, or delete the file and rebuild it with: {rebuild}",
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
    #[error("{} is missing\n  build it with: {rebuild}", shown(path))]
    #[non_exhaustive]
    Missing {
        /// The file.
        path: PathBuf,
        /// The command that builds it.
        rebuild: String,
    },
    /// There is not enough memory to unpack a table.
    #[error("cannot get {bytes} bytes of memory to unpack {}\n  unpack fewer seeds", shown(path))]
    #[non_exhaustive]
    OutOfMemory {
        /// The file.
        path: PathBuf,
        /// The memory it needs.
        bytes: usize,
    },
}

/// A path made safe to show.
pub fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy(), usize::MAX)
}

/// A [`TableError`] that has yet to be given its file.
#[derive(Debug)]
pub enum Flaw {
    /// Empty, cut short or corrupt.
    Damaged(String),
    /// Some other file.
    Foreign(String),
    /// Of this later format version.
    Newer(u32),
    /// Not there.
    Missing,
}

impl Flaw {
    /// The error for the file at `path`, which should hold part of table `id`.
    pub fn at(self, path: &Path, id: TableId) -> TableError {
        let cowries = if id.cowries() == 12 { String::new() } else { format!(" --cowries {}", id.cowries()) };
        let dir = shell_word(&path.parent().unwrap_or(path).to_string_lossy());
        let (path, rebuild) = (path.to_owned(), format!("kauri build --seeds {}{cowries} --tables {dir}", id.seeds()));
        match self {
            Flaw::Damaged(reason) => TableError::Damaged { path, reason, rebuild },
            Flaw::Foreign(reason) => TableError::Foreign { path, reason, rebuild },
            Flaw::Newer(version) => TableError::Newer { path, version, rebuild },
            Flaw::Missing => TableError::Missing { path, rebuild },
        }
    }
}
