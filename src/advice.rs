//! The libraries' errors, with advice on the flags and commands that help.

use kauri_solver::{ListError, ParseError, RecordError, TableError};
use kauri_tablegen::BuildError;

/// A library's message without its remedy, which is the second line.
pub fn cause(error: &impl ToString) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}

fn reduced_hint(error: &ParseError) -> &'static str {
    if error.is_smaller_game() { " (--reduced allows a smaller game)" } else { "" }
}

pub fn position(error: &ParseError) -> String {
    format!("{error}{}", reduced_hint(error))
}

pub fn listed(error: &ListError) -> String {
    if let ListError::Position(error) = error { position(error) } else { error.to_string() }
}

pub fn record(error: &RecordError) -> String {
    match error {
        RecordError::Invalid { position: Some(position), .. } => format!("{error}{}", reduced_hint(position)),
        _ => error.to_string(),
    }
}

pub fn table(error: &TableError) -> String {
    let remedy = match error {
        TableError::Damaged { rebuild, .. } => format!("delete it and rebuild it with: {rebuild}"),
        TableError::Foreign { rebuild, .. } => format!("move it away and build the table with: {rebuild}"),
        TableError::Newer { rebuild, .. } => {
            format!("upgrade kauri, or delete the file and rebuild it with: {rebuild}")
        }
        TableError::Missing { rebuild, .. } => format!("build it with: {rebuild}"),
        _ => return error.to_string(),
    };
    format!("{}\n  {remedy}", cause(error))
}

pub fn build(error: &BuildError) -> String {
    match error {
        BuildError::Table(error) => table(error),
        BuildError::Memory { .. } => {
            format!("{error}\n  --memory sets the limit, and --dry-run shows what each table needs")
        }
        BuildError::Write { .. } | BuildError::Lock { .. } | BuildError::Disk { .. } => {
            format!("{error}\n  --tables chooses the directory")
        }
        _ => error.to_string(),
    }
}
