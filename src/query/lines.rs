//! Lines of a batch, in whatever encoding and with whatever line ends they were saved.

use std::io::{self, BufRead, Bytes};

/// The most bytes (or UTF-16 units) kept of one line.
pub const MAX_LINE: usize = 4096;

const CR: u16 = b'\r' as u16;
const LF: u16 = b'\n' as u16;

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    /// UTF-8, or Windows-1252 for a line that is not.
    Bytes,
    Utf16 {
        big_endian: bool,
    },
}

/// One line that is not blank.
#[derive(Debug, PartialEq)]
pub struct Line {
    /// Counted from 1, blank lines included.
    pub number: u64,
    /// `None` if it is longer than [`MAX_LINE`].
    pub text: Option<String>,
}

/// Yields each line as soon as it ends, so that a program can ask and wait for the answer.
pub struct Lines<R> {
    input: Bytes<R>,
    /// Bytes read to find the encoding, last first.
    unread: Vec<u8>,
    encoding: Option<Encoding>,
    number: u64,
    after_cr: bool,
    /// The rest of an over-long line is still to be skipped.
    skipping: bool,
    ended: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(input: R) -> Lines<R> {
        let input = input.bytes();
        Lines { input, unread: Vec::new(), encoding: None, number: 0, after_cr: false, skipping: false, ended: false }
    }

    fn byte(&mut self) -> io::Result<Option<u8>> {
        if self.unread.is_empty() && !self.ended {
            let byte = self.input.next().transpose()?;
            self.ended = byte.is_none();
            return Ok(byte);
        }
        Ok(self.unread.pop())
    }

    fn detect(&mut self) -> io::Result<Encoding> {
        let start = [self.byte()?, self.byte()?];
        self.unread = start.into_iter().rev().flatten().collect();
        Ok(match start {
            [Some(0xff), Some(0xfe)] | [Some(1..), Some(0)] => Encoding::Utf16 { big_endian: false },
            [Some(0xfe), Some(0xff)] | [Some(0), Some(1..)] => Encoding::Utf16 { big_endian: true },
            _ => Encoding::Bytes,
        })
    }

    fn unit(&mut self, encoding: Encoding) -> io::Result<Option<u16>> {
        let Some(first) = self.byte()? else { return Ok(None) };
        let Encoding::Utf16 { big_endian } = encoding else { return Ok(Some(first.into())) };
        Ok(Some(
            self.byte()?.map_or(0xfffd, |second| {
                u16::from_be_bytes(if big_endian { [first, second] } else { [second, first] })
            }),
        ))
    }

    /// The next line that is not blank, or `None` at the end.
    pub fn read(&mut self) -> io::Result<Option<Line>> {
        let encoding = self.encoding.map_or_else(|| self.detect(), Ok)?;
        self.encoding = Some(encoding);
        let mut units = Vec::new();
        loop {
            let unit = self.unit(encoding)?;
            match (unit, std::mem::replace(&mut self.after_cr, unit == Some(CR))) {
                (Some(LF), true) => {}
                (Some(CR | LF) | None, _) => {
                    self.number += 1;
                    self.skipping = false;
                    let text = decode(&std::mem::take(&mut units), encoding);
                    let text = text.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{200b}\u{1a}".contains(c));
                    // A spreadsheet's empty row has its separators still.
                    if text.contains(|c| c != ',' && c != ';') {
                        return Ok(Some(Line { number: self.number, text: Some(text.to_owned()) }));
                    } else if unit.is_none() {
                        return Ok(None);
                    }
                }
                _ if self.skipping => {}
                _ if units.len() == MAX_LINE => {
                    self.skipping = true;
                    return Ok(Some(Line { number: self.number + 1, text: None }));
                }
                (Some(unit), _) => units.push(unit),
            }
        }
    }
}

fn decode(units: &[u16], encoding: Encoding) -> String {
    if encoding != Encoding::Bytes {
        return String::from_utf16_lossy(units);
    }
    String::from_utf8(units.iter().map(|&unit| unit as u8).collect()).unwrap_or_else(|error| {
        // Of the characters where Windows-1252 departs from Latin-1, only quotes and dashes can be in a position.
        let character = |&byte| match byte {
            0x91..=0x94 => '"',
            0x96 | 0x97 => '-',
            _ => char::from(byte),
        };
        error.as_bytes().iter().map(character).collect()
    })
}
