//! Reading one position a line.

use crate::lines::{LineFault, Lines, NOT_TEXT};
use crate::tags::Start;
use crate::tokens::find_position;
use kauri_rules::{ParseError, Position, printable};
use serde_json::{Map, Value};
use std::collections::VecDeque;
use std::io::{self, Read};

/// The longest line. A position has under 80 bytes, and its JSON answer a few thousand.
const MAX_LINE: usize = 65_536;
const DELIMITERS: [u8; 3] = *b",;\t";
/// The most lines above the heading of a table.
const MAX_TITLE_LINES: usize = 10;
/// The most lines of one row.
const MAX_ROW_LINES: usize = 50;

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
    #[error("{NOT_TEXT}")]
    Binary,
    /// A row or a JSON object lacks it.
    #[error("there is nothing under the name \"position\"")]
    NoPosition,
    /// The line begins as JSON, for this reason in vain.
    #[error("the line is not one JSON object: {0}")]
    Json(String),
    /// A quoted cell does not end.
    #[error("a quote is not closed within {MAX_ROW_LINES} lines, which are not answered")]
    OpenQuote,
}

/// A line of a [`PositionList`] that is not blank.
#[derive(Debug)]
#[non_exhaustive]
pub struct Listed {
    /// The line, from 1.
    pub line: usize,
    /// What [`Position::read`] makes of it.
    pub read: Result<(Position, bool), ListError>,
    /// Its `id`: any JSON value from an object, and text from a table or from EPD.
    pub id: Option<Value>,
}

/// The columns that the heading of a table names.
#[derive(Clone, Copy)]
struct Heading {
    delimiter: u8,
    columns: usize,
    position: usize,
    id: Option<usize>,
}

/// The cells of a row; `None` if a quote is left open.
fn cells(row: &str, delimiter: u8) -> Option<csv::StringRecord> {
    // The further row is one only where the first has ended.
    let text = format!("{row}\n.");
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(delimiter).trim(csv::Trim::All);
    let mut rows = reader.from_reader(text.as_bytes()).into_records().flatten();
    rows.next().filter(|_| rows.next().is_some())
}

impl Heading {
    fn read(line: &str) -> Option<Heading> {
        let with = |delimiter: u8| {
            let names = cells(line, delimiter)?;
            let column = |wanted: &str| names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
            let position = column("position").or_else(|| column("fen"))?;
            Some(Heading { delimiter, columns: names.len(), position, id: column("id") })
        };
        find_position(line).is_none().then(|| DELIMITERS.into_iter().find_map(with))?
    }
}

/// A position, which may be followed by FEN's counters, EPD's fields or further cells.
fn read_position(text: &str, reduced: bool) -> Result<(Position, bool), ListError> {
    let is_cell_end = |c: char| c == '"' || DELIMITERS.map(char::from).contains(&c);
    let framed = find_position(text).filter(|&found| {
        let (before, after) = text.split_once(found).unwrap_or_default();
        let starts_cell = before.trim().is_empty() || before.trim_end_matches(' ').ends_with(is_cell_end);
        let ends_cell = after.trim().is_empty() || after.starts_with(is_cell_end) || after.contains(';');
        starts_cell && ends_cell && find_position(after).is_none()
    });
    let whole = Position::read(text, reduced);
    match framed {
        Some(found) if whole.is_err() => Ok(Start::read(found, reduced).map(|start| (start.position, start.passed))?),
        _ => Ok(whole?),
    }
}

/// The operand of EPD's field `id`.
fn epd_id(line: &str) -> Option<Value> {
    let (_, fields) = line.split_once(find_position(line)?)?;
    let operand = fields.split(';').find_map(|field| field.trim_start_matches([' ', '-']).strip_prefix("id "))?;
    Some(operand.trim().trim_matches('"').into())
}

/// Positions, one a line: bare, as in EPD, as the `position` of a JSON object, or in the `position` column of a table.
/// `#` starts a comment.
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
    heading: Option<Heading>,
    /// Lines that are read and not yet given. At the top, they are the title of a table if a heading follows.
    waiting: VecDeque<Listed>,
    is_at_top: bool,
}

impl<R: Read> PositionList<R> {
    /// Reads the encodings that [`Records`](crate::Records) does. `reduced` allows smaller games.
    pub fn new(source: R, reduced: bool) -> PositionList<R> {
        PositionList {
            lines: Lines::new(source, MAX_LINE),
            reduced,
            heading: None,
            waiting: VecDeque::new(),
            is_at_top: true,
        }
    }

    /// A row of the table. A quoted cell may run on over further lines.
    fn read_row(&mut self, mut row: String, line: usize) -> io::Result<Listed> {
        let Heading { delimiter, columns, position, id } = self.heading.expect("a row has a heading");
        let row_cells = loop {
            if let Some(found) = cells(&row, delimiter) {
                break found;
            }
            match (self.lines.number < line + MAX_ROW_LINES).then(|| self.lines.next()).flatten() {
                Some(Ok(next)) => row.extend(["\n", &next]),
                Some(Err(LineFault::Io(error))) => return Err(error),
                _ => return Ok(Listed { line, read: Err(ListError::OpenQuote), id: None }),
            }
        };
        // R writes no heading for its first column, the names of the rows.
        let has_name =
            row_cells.len() == columns + 1 && row_cells.get(position + 1).is_some_and(|cell| cell.contains('/'));
        let row_cells: csv::StringRecord = row_cells.iter().skip(has_name.into()).collect();
        // A position without quotes falls apart into several cells, and shifts those after it.
        let is_split = row_cells.len() > columns && row_cells.get(position).is_some_and(|cell| !cell.contains('/'));
        let shift = if is_split && id > Some(position) { row_cells.len() - columns } else { 0 };
        let text = if is_split { Some(&*row) } else { row_cells.get(position).filter(|cell| !cell.is_empty()) };
        let read = text.map_or(Err(ListError::NoPosition), |text| read_position(text, self.reduced));
        Ok(Listed { line, read, id: id.and_then(|id| row_cells.get(id + shift)).map(Value::from) })
    }

    fn read_object(&self, text: &str, line: usize) -> Listed {
        let mut object: Map<String, Value> = match serde_json::from_str(text) {
            Ok(object) => object,
            Err(error) => {
                let read = Err(ListError::Json(printable(&error.to_string().replace("line 1 ", ""), 200)));
                return Listed { line, read, id: None };
            }
        };
        let id = object.remove("id");
        let is_rounded = id.as_ref().is_some_and(|id| id.is_f64() && id.as_f64().is_some_and(|id| id.abs() > 1e15));
        if is_rounded {
            return Listed {
                line,
                read: Err(ListError::Json("its id is too large a number; give it as text".into())),
                id: None,
            };
        }
        let position = object.get("position").and_then(Value::as_str).ok_or(ListError::NoPosition);
        Listed { line, read: position.and_then(|text| read_position(text, self.reduced)), id }
    }

    /// What a line gives, unless it is blank, a comment or a heading.
    fn read_line(&mut self, text: String) -> io::Result<Option<Listed>> {
        let line = self.lines.number;
        if text.trim_start_matches(['[', ' ', '\t']).starts_with('{') {
            return Ok(Some(self.read_object(&text, line)));
        } else if let Some(heading) = Heading::read(&text) {
            self.heading = Some(heading);
            self.waiting.clear();
            self.is_at_top = false;
            return Ok(None);
        }
        let is_numbered_row =
            self.heading.is_some_and(|heading| heading.position > 0) && find_position(&text).is_some();
        let uncommented = if is_numbered_row { &text } else { text.split('#').next().unwrap_or_default() };
        // A spreadsheet's empty row has its separators still. Excel's hint and Markdown's fences are no rows either.
        let is_blank = uncommented.chars().all(|c| c.is_whitespace() || ",;\"".contains(c));
        if is_blank || text.starts_with("sep=") || text.starts_with("```") {
            return Ok(None);
        } else if self.heading.is_some() {
            return self.read_row(text, line).map(Some);
        }
        let read =
            read_position(uncommented, self.reduced).or_else(|error| read_position(&text, self.reduced).or(Err(error)));
        Ok(Some(Listed { line, read, id: epd_id(&text) }))
    }

    fn take(&mut self, line: Result<String, LineFault>) -> io::Result<()> {
        let may_be_title = line.as_ref().is_ok_and(|text| find_position(text).is_none() && !text.contains('{'));
        let fault = |error| Some(Listed { line: self.lines.number, read: Err(error), id: None });
        let listed = match line {
            Ok(text) => self.read_line(text)?,
            Err(LineFault::TooLong) => fault(ListError::TooLong),
            Err(LineFault::Binary) => fault(ListError::Binary),
            Err(LineFault::Io(error)) => return Err(error),
        };
        if let Some(listed) = listed {
            self.is_at_top &= may_be_title && listed.read.is_err() && listed.line < MAX_TITLE_LINES;
            self.waiting.push_back(listed);
        }
        Ok(())
    }
}

impl<R: Read> Iterator for PositionList<R> {
    type Item = io::Result<Listed>;

    fn next(&mut self) -> Option<io::Result<Listed>> {
        // A program that waits for the answer to a bad line must get it, so only what has arrived is looked at.
        while self.waiting.is_empty() || (self.is_at_top && self.lines.has_more_ready()) {
            let Some(line) = self.lines.next() else { break };
            if let Err(error) = self.take(line) {
                return Some(Err(error));
            }
        }
        self.waiting.pop_front().map(Ok)
    }
}
