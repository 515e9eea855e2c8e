//! The files of an audit: positions to read, and games to save.

use super::args::MAX_POSITIONS;
use crate::failure::Failure;
use kauri_solver::{Game, Listed, Position, PositionList, printable};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

/// Every position of a file; `-` is stdin.
pub fn read_positions(path: &Path, reduced: bool) -> Result<Vec<Position>, Failure> {
    let name = printable(&path.to_string_lossy(), 400);
    let unreadable = |error: io::Error| Failure::Input(format!("cannot read {name}: {error}"));
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin().lock())
    } else {
        Box::new(File::open(path).map_err(unreadable)?)
    };
    let mut positions = Vec::new();
    for listed in PositionList::new(source, reduced) {
        let Listed { line, read, .. } = listed.map_err(unreadable)?;
        let wrong = |reason: String| Failure::Input(format!("{name}: line {line}: {reason}"));
        positions.push(read.map_err(|error| wrong(crate::advice::listed(&error)))?.0);
        if positions.len() > MAX_POSITIONS as usize {
            return Err(wrong(format!("an audit takes at most {MAX_POSITIONS} positions")));
        }
    }
    if positions.is_empty() { Err(Failure::Input(format!("{name} holds no position"))) } else { Ok(positions) }
}

/// The file that games are added to.
pub struct Archive {
    file: File,
    pub name: String,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Archive, Failure> {
        let name = printable(&path.to_string_lossy(), 400);
        let file = File::options().append(true).create(true).open(path);
        Ok(Archive { file: file.map_err(|error| Archive::failure(&name, &error))?, name })
    }

    fn failure(name: &str, error: &io::Error) -> Failure {
        Failure::Resource(format!("cannot write {name}: {error}; choose another file with --records"))
    }

    pub fn save(&mut self, game: &Game) -> Result<(), Failure> {
        self.file.write_all(format!("\n{game}").as_bytes()).map_err(|error| Archive::failure(&self.name, &error))
    }
}
