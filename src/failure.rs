//! Why a command stops, and the exit code that says so.

use std::io::{self, Write};
use std::process::ExitCode;

/// A check found something.
pub const FOUND: u8 = 1;
/// Bad input or usage.
pub const BAD_INPUT: u8 = 2;
/// A damaged or missing table, an I/O failure, or too little memory or disk.
pub const RESOURCE: u8 = 3;

/// What is said when the system refuses memory that there is no doing without.
pub const NO_MEMORY: &str =
    "error: the system refused more memory\n  free some, raise the limit (ulimit -v), or lower --threads and --hash\n";

/// The failure to start a thread, for which the system gives one code whatever it lacks.
pub fn no_thread(error: impl std::fmt::Display) -> Failure {
    Failure::Resource(format!(
        "cannot start a thread, for want of memory or through a limit on threads: {error}\n  raise the limits (ulimit -v, -u), or lower --threads"
    ))
}

/// What every command returns.
pub type Exit = Result<ExitCode, Failure>;

/// Why a command stopped early.
#[derive(Debug)]
pub enum Failure {
    /// The message names the place and the cause.
    Input(String),
    /// The message names the remedy.
    Resource(String),
    /// Nobody reads our output any more, and nothing has failed.
    ClosedPipe,
}

impl Failure {
    pub fn code(&self) -> u8 {
        match self {
            Failure::Input(_) => BAD_INPUT,
            Failure::Resource(_) => RESOURCE,
            Failure::ClosedPipe => 0,
        }
    }

    pub fn message(&self) -> Option<&str> {
        match self {
            Failure::Input(message) | Failure::Resource(message) => Some(message),
            Failure::ClosedPipe => None,
        }
    }

    /// Tells the user, and gives the exit code.
    pub fn report(&self) -> ExitCode {
        if let Some(message) = self.message() {
            note(&format!("error: {message}"));
        }
        ExitCode::from(self.code())
    }
}

/// Writes a line to stderr. Unlike `eprintln!`, it does not panic when that is closed.
pub fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// The result of writing to stdout, for a command whose exit code is a verdict: that goes on when its reader has gone.
pub fn even_if_unread(written: io::Result<()>) -> Result<(), Failure> {
    match written.map_err(Failure::from) {
        Err(Failure::ClosedPipe) => Ok(()),
        other => other,
    }
}

/// The failure to read a file that the user named.
pub fn unreadable(name: &str, error: &io::Error) -> Failure {
    use io::ErrorKind::{IsADirectory, NotADirectory, NotFound};
    let message = format!("cannot read {name}: {error}");
    match error.kind() {
        NotFound | IsADirectory | NotADirectory => Failure::Input(message),
        _ => Failure::Resource(message),
    }
}

/// For writing to stdout; an error on a named file needs a message that names it.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
            _ => Failure::Resource(format!("cannot write the output: {error}")),
        }
    }
}

impl From<kauri_solver::TableError> for Failure {
    fn from(error: kauri_solver::TableError) -> Failure {
        Failure::Resource(crate::advice::table(&error))
    }
}
