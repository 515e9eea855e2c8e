//! Why solving stops.

use kauri_rules::Position;
use kauri_tablebase::{TableError, shown};
use std::io;
use std::path::PathBuf;

/// Why solving, or writing a certificate, stops. The progress so far is kept.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what each field is")]
pub enum SolveError {
    /// A table cannot be read.
    #[error(transparent)]
    Table(#[from] TableError),
    /// A work file cannot be read or written.
    #[error("cannot use {}: {source}\n  check the path, its permissions and the free space", shown(path))]
    #[non_exhaustive]
    Io { path: PathBuf, source: io::Error },
    /// A work file has a line that cannot be trusted.
    #[error(
        "{} is damaged: line {line}: {reason}\n  restore the file, or delete that line and its work is done again",
        shown(path)
    )]
    #[non_exhaustive]
    Damaged { path: PathBuf, line: u64, reason: &'static str },
    /// Another process is using the work files.
    #[error("{} is in use by another process\n  wait for it to end, or choose another directory", shown(path))]
    #[non_exhaustive]
    Locked { path: PathBuf },
    /// Proving a position again gave another result than the work files have.
    #[error("the work files have the wrong result for {0}\n  start again in an empty directory")]
    Refuted(Position),
    /// Certificates are for the full game only.
    #[error("a certificate needs a position with 12 cowries and 60 seeds")]
    Reduced,
    /// The position is not proved, or the limits were reached before the certificate was whole.
    #[error("the certificate is not finished")]
    Unfinished,
    /// The certificate cannot be written.
    #[error("cannot write the certificate: {0}")]
    Output(io::Error),
}
