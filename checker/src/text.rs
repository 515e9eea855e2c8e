//! The syntax of a certificate. It is read a byte at a time, so no line is ever held whole.

use crate::rules::{Goal, Position, SIDES, Side};
use std::fmt;
use std::io::{self, BufRead, Bytes};

/// A line has at most 85 bytes before its moves.
const LONGEST_START: usize = 100;

/// Why a certificate is not accepted.
#[derive(Debug)]
pub enum Error {
    /// It proves nothing.
    Invalid {
        /// The line at fault, from 1.
        line: u64,
        /// The cause, in ASCII with no control codes.
        reason: String,
    },
    /// It is no ASCII text, or is of a later version, so there is no verdict.
    Foreign,
    /// It could not be read, so there is no verdict.
    Io(io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Invalid { line, reason } => write!(f, "line {line}: {reason}"),
            Error::Foreign => write!(f, "this is not the ASCII text of a certificate of version 1 or 2"),
            Error::Io(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (pit, after) in ",,,,,/,,,,, ".chars().enumerate() {
            write!(f, "{}:{}{after}", self.seeds[pit], self.cowries[pit])?;
        }
        write!(f, "{}-{} {}", self.stores[0], self.stores[1], &SIDES[self.mover][..1])
    }
}

/// The position that is written exactly like this.
fn position(text: &str) -> Option<Position> {
    let numbers = text.split([':', ',', '/', ' ', '-']).take(26).map(|number| number.parse().ok());
    let numbers: [u8; 26] = numbers.collect::<Option<Vec<u8>>>()?.try_into().ok()?;
    let seeds = std::array::from_fn(|pit| numbers[2 * pit]);
    let cowries = std::array::from_fn(|pit| numbers[2 * pit + 1]);
    let position = Position { seeds, cowries, stores: [numbers[24], numbers[25]], mover: text.ends_with('n').into() };
    (position.to_string() == text).then_some(position)
}

/// The start of a line: `side` can force `goal` from `position`.
#[derive(Clone, Copy)]
pub struct Claim {
    pub position: Position,
    pub side: Side,
    pub goal: Goal,
}

pub struct Reader<R> {
    pub bytes: Bytes<R>,
    pub line: u64,
    /// Whether the claims are of margins, as in version 2.
    pub has_margins: bool,
}

impl<R: BufRead> Reader<R> {
    pub fn invalid<T>(&self, reason: impl Into<String>) -> Result<T, Error> {
        Err(Error::Invalid { line: self.line, reason: reason.into() })
    }

    /// Reads the first line.
    pub fn header(&mut self) -> Result<(), Error> {
        let line = self.fields(2)?;
        match line.strip_prefix(crate::MAGIC).and_then(|rest| rest.strip_suffix('\n')) {
            Some(version @ ("1" | "2")) => {
                self.has_margins = version == "2";
                Ok(())
            }
            Some(version) if version.parse::<u32>().is_ok_and(|version| version > 2) => Err(Error::Foreign),
            _ => self.invalid("the first line must be \"kauri-certificate 1\", or 2"),
        }
    }

    pub fn byte(&mut self) -> Result<u8, Error> {
        match self.bytes.next().transpose().map_err(Error::Io)? {
            None => self.invalid("the certificate is cut short: its last line must be \"end\", with a line feed"),
            Some(b'\r') => self.invalid("lines must end in a line feed alone, with no carriage return"),
            Some(byte @ (b' '..=b'~' | b'\n')) => Ok(byte),
            Some(_) if self.line == 1 => Err(Error::Foreign),
            Some(byte) => self.invalid(format!("the byte {byte:#04x} is not ASCII text")),
        }
    }

    /// The text up to a line end or the `spaces`th space, with that last character.
    fn fields(&mut self, mut spaces: usize) -> Result<String, Error> {
        let mut text = String::new();
        while spaces > 0 && !text.ends_with('\n') && text.len() < LONGEST_START {
            text.push(self.byte()?.into());
            spaces -= usize::from(text.ends_with(' '));
        }
        Ok(text)
    }

    fn margin(&mut self) -> Result<Goal, Error> {
        let text = self.fields(1)?;
        match (-60..=60).step_by(2).find(|margin| text == format!("{margin:+} ")) {
            Some(margin) => Ok(Goal::Margin(margin)),
            None => self.invalid(format!("expected an even margin from -60 to +60, with its sign; found {text:?}")),
        }
    }

    /// The next claim, whose moves follow; `None` at the line `end`.
    pub fn claim(&mut self) -> Result<Option<Claim>, Error> {
        self.line += 1;
        let text = self.fields(4)?;
        if text == "end\n" {
            return Ok(None);
        }
        let fields = text.strip_suffix(' ').and_then(|text| text.rsplit_once(' '));
        let read = fields.and_then(|(text, winner)| position(text).zip(SIDES.iter().position(|&side| side == winner)));
        let Some((position, side)) = read else {
            return self.invalid(format!("expected a position, south or north, and moves; found {text:?}"));
        };
        let sum = |counts: &[u8]| counts.iter().map(|&count| u32::from(count)).sum::<u32>();
        let seeds = sum(&position.seeds) + sum(&position.stores);
        let cowries = sum(&position.cowries);
        if (seeds, cowries) != (60, 12) {
            return self.invalid(format!("the position has {seeds} seeds and {cowries} cowries, not 60 and 12"));
        } else if position.must_pass() {
            return self.invalid("the player to move has to pass; write the position after the pass");
        }
        let goal = if self.has_margins { self.margin()? } else { Goal::Win };
        Ok(Some(Claim { position, side, goal }))
    }
}
