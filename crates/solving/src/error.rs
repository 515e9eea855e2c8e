//! Why solving stops.

use kauri_rules::{Position, shown};
use kauri_tablebase::TableError;
use std::io;
use std::path::{Path, PathBuf};

/// The most lines that a message names.
const LINES_NAMED: usize = 20;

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
    /// A result that rests on these lines of a work file is false.
    #[error(
        "{} is damaged: {} gives the wrong winner for {position}, against {against}\n  delete {} and that work is done again",
        shown(path), named(lines), if lines.len() == 1 { "that line" } else { "those lines" }
    )]
    #[non_exhaustive]
    Contradicted { path: PathBuf, lines: Vec<u64>, position: Position, against: &'static str },
    /// Another process is using the work files.
    #[error("{} is in use by another process\n  wait for it to end, or choose another directory", shown(path))]
    #[non_exhaustive]
    Locked { path: PathBuf },
    /// Proving a position again gave another result, and no line of a work file is to blame.
    #[error(
        "two proofs disagree on {0}\n  check the tables with kauri verify, and if they are sound please report this"
    )]
    Refuted(Position),
    /// Certificates are for the full game only.
    #[error("a certificate needs a position with 12 cowries and 60 seeds")]
    Reduced,
    /// The position is not proved, or the limits were reached before the certificate was whole.
    #[error("the certificate is not finished")]
    Unfinished,
    /// The tables give a position of the proof as won, but no way was found to force the game's end from it.
    #[error(
        "there is no certificate: a long search finds no way to force the end from {0}\n  that win may rest on endless play, in which the stores stand, and a certificate needs a game that ends"
    )]
    Endless(Position),
    /// The certificate cannot be written.
    #[error("cannot write the certificate: {0}")]
    Output(io::Error),
}

fn named(lines: &[u64]) -> String {
    let numbers: Vec<String> = lines.iter().take(LINES_NAMED).map(u64::to_string).collect();
    match lines.len() {
        1 => format!("line {}", numbers[0]),
        ..=LINES_NAMED => format!("one of lines {}", numbers.join(", ")),
        all => format!("one of lines {} and {} more", numbers.join(", "), all - LINES_NAMED),
    }
}

impl SolveError {
    /// The failure to lock `path`.
    #[doc(hidden)]
    pub fn locked(path: &Path) -> SolveError {
        SolveError::Locked { path: path.to_owned() }
    }

    /// Turns an I/O error into the failure to use `path`.
    #[doc(hidden)]
    pub fn using(path: &Path) -> impl Fn(io::Error) -> SolveError {
        move |source| SolveError::Io { path: path.to_owned(), source }
    }
}
