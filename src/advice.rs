//! The libraries' errors, with advice on the flags and commands that help.

use kauri_rules::shown;
use kauri_solver::{ListError, ParseError, Position, RecordError, TableError};
use kauri_system::quoted;
use kauri_tablegen::BuildError;
use std::path::Path;

/// `--tables` for a suggested command, with a space before it.
pub fn tables_flag(dir: &Path) -> String {
    format!(" --tables {}", quoted(&shown(dir)))
}

/// The command that builds the tables up to this one. `flags` is added to it.
pub fn build_command(cowries: u8, seeds: u8, flags: &str) -> String {
    let reduced = if cowries == 12 { String::new() } else { format!(" --cowries {cowries}") };
    format!("kauri build --seeds {seeds}{reduced}{flags}")
}

/// The command that asks about a position. `flags` is added to it.
pub fn query_command(position: &Position, flags: &str) -> String {
    let reduced = if position.is_full_game() { "" } else { " --reduced" };
    format!("kauri query {}{reduced}{flags}", quoted(&position.to_string()))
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
    let rebuild = |file: &Path, &cowries, &seeds| {
        build_command(cowries, seeds, &file.parent().map(tables_flag).unwrap_or_default())
    };
    let remedy = match error {
        TableError::Damaged { path, cowries, seeds, .. } => {
            format!("delete it and rebuild it with: {}", rebuild(path, cowries, seeds))
        }
        TableError::Foreign { path, cowries, seeds, .. } => {
            format!("move it away and build the table with: {}", rebuild(path, cowries, seeds))
        }
        TableError::Newer { path, cowries, seeds, .. } => {
            format!("upgrade kauri, or delete the file and rebuild it with: {}", rebuild(path, cowries, seeds))
        }
        TableError::Missing { path, cowries, seeds, .. } => format!("build it with: {}", rebuild(path, cowries, seeds)),
        _ => return error.to_string(),
    };
    format!("{}\n  {remedy}", error.summary())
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
