//! Why a build stops.

use bytesize::ByteSize;
use kauri_rules::{Position, shown};
use kauri_tablebase::{TableError, TableId};
use std::path::{Path, PathBuf};

/// Why a build stopped. Tables finished before that are unharmed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what each case and field is")]
pub enum BuildError {
    #[error(transparent)]
    Table(#[from] TableError),
    #[error("cannot write {}: {source}\n  {}", shown(path), remedy(source))]
    Write { path: PathBuf, source: std::io::Error },
    #[error(
        "cannot lock {}: {source}\n  its file system has no locks: mount Lustre with the option flock, run NFS's lock service, or choose another directory",
        shown(path)
    )]
    Lock { path: PathBuf, source: std::io::Error },
    #[error(
        "too little memory for {id}: {} needed, {} available\n  build fewer seeds, allow more memory, or spread the build over more machines with MPI",
        ByteSize(*needed), ByteSize(*available)
    )]
    Memory { id: TableId, needed: u64, available: u64 },
    #[error("the system refused {} of memory for {id}\n  free some memory or raise the process's limits, and build again", ByteSize(*bytes))]
    Allocation { id: TableId, bytes: u64 },
    #[error(
        "too little disk space in {}: {} needed, {} available\n  free some space, build fewer seeds, or choose another directory",
        shown(dir), ByteSize(*needed), ByteSize(*available)
    )]
    Disk { dir: PathBuf, needed: u64, available: u64 },
    #[error(
        "{id} was not written: best play never ends in {position}\n  the table format has no value for endless play; please report this position"
    )]
    Unresolved { id: TableId, position: Position },
    #[error(
        "{id} was not written: it has distances above {most}, the most this program can hold\n  please report this"
    )]
    TooLong { id: TableId, most: usize },
    #[error(
        "{id} was not written: its content hash {found} is not the published {expected}\n  check the smaller tables with kauri verify, test this machine's memory, and build again"
    )]
    WrongHash { id: TableId, found: String, expected: &'static str },
    #[error("the scratch file {} is damaged\n  check the disk, and build again; finished tables are kept", shown(path))]
    Scratch { path: PathBuf },
    #[error("interrupted; build again to go on")]
    Interrupted,
    #[error("another rank failed")]
    Elsewhere,
}

fn remedy(error: &std::io::Error) -> &'static str {
    use std::io::ErrorKind::{FileTooLarge, OutOfMemory, QuotaExceeded, StorageFull, WouldBlock};
    match error.kind() {
        StorageFull | QuotaExceeded | FileTooLarge => "free some disk space and build again; finished tables are kept",
        OutOfMemory | WouldBlock => "free some memory or raise the process's limits, and build again",
        _ => "check the permissions, or choose another directory",
    }
}

/// Turns an I/O error into the failure to write `path`.
pub(crate) fn writing(path: &Path) -> impl Fn(std::io::Error) -> BuildError {
    move |source| BuildError::Write { path: path.to_owned(), source }
}
