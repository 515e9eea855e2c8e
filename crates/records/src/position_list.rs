//! Reading one position a line.

use crate::lines::{LineFault, Lines};
use kauri_rules::{ParseError, Position};
use std::io::{self, Read};

/// The longest line. A position has under 80 bytes, and its JSON answer a few thousand.
const MAX_LINE: usize = 4096;

/// Why a line of a [`PositionList`] gives no position.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ListError {
    /// The text is not a position.
    #[error(transparent)]
    Position(#[from] ParseError),
    /// The line is over the limit.
    #[error("the line is longer than {MAX_LINE} bytes")]
    TooLong,
    /// The line holds zero bytes.
    #[error("this is not text; save the positions as plain text")]
    Binary,
}

/// A line of a [`PositionList`] that is not blank.
#[derive(Debug)]
#[non_exhaustive]
pub struct Listed {
    /// The line, from 1.
    pub line: usize,
    /// What [`Position::read`] makes of it.
    pub read: Result<(Position, bool), ListError>,
}

/// Positions, one a line: bare, as the `position` field of a JSON object, or as the quoted first cell of a CSV row under
/// the heading `position`. `#` starts a comment.
///
/// Each is given as soon as its line ends. The lines after a bad one still follow.
///
/// ```
/// use kauri_records::PositionList;
/// use kauri_rules::Position;
///
/// let mut list = PositionList::new("# openings\nstart\nstop".as_bytes(), false);
/// assert_eq!(list.next().unwrap()?.read?, (Position::START, false));
/// assert!(list.next().unwrap().is_ok_and(|bad| bad.line == 3 && bad.read.is_err()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct PositionList<R> {
    lines: Lines<R>,
    reduced: bool,
}

impl<R: Read> PositionList<R> {
    /// Reads the encodings that [`Records`](crate::Records) does. `reduced` allows smaller games.
    pub fn new(source: R, reduced: bool) -> PositionList<R> {
        PositionList { lines: Lines::new(source, MAX_LINE), reduced }
    }

    fn read(&self, line: &str) -> Option<Result<(Position, bool), ListError>> {
        let object = serde_json::from_str::<serde_json::Value>(line).unwrap_or_default();
        let first_cell =
            line.strip_prefix('"').and_then(|rest| rest.split('"').next()).filter(|cell| cell.contains('/'));
        let text = object["position"].as_str().or(first_cell).unwrap_or(line.split('#').next().unwrap_or_default());
        let is_header = line.split([',', ';', '\t']).next().is_some_and(|cell| cell.trim_matches('"') == "position");
        // A spreadsheet's empty row has its separators still.
        let blank = !object.is_object() && text.chars().all(|c| c.is_whitespace() || c == ',' || c == ';');
        (!blank && !is_header).then(|| Ok(Position::read(text, self.reduced)?))
    }
}

impl<R: Read> Iterator for PositionList<R> {
    type Item = io::Result<Listed>;

    fn next(&mut self) -> Option<io::Result<Listed>> {
        loop {
            let read = match self.lines.next()? {
                Ok(line) => self.read(&line),
                Err(LineFault::TooLong) => Some(Err(ListError::TooLong)),
                Err(LineFault::Binary) => Some(Err(ListError::Binary)),
                Err(LineFault::Io(error)) => return Some(Err(error)),
            };
            if let Some(read) = read {
                return Some(Ok(Listed { line: self.lines.number(), read }));
            }
        }
    }
}
