//! Bytes to lines of text.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};

/// Why a line cannot be read.
#[derive(Debug)]
pub enum LineFault {
    /// The source failed.
    Io(io::Error),
    /// The line is over the limit. Reading on skips the rest of it.
    TooLong,
    /// The line holds a zero, which text does not.
    Binary,
}

/// The lines of a text in UTF-8, UTF-16, UTF-32 or Windows-1252, with any line ends and without invisible formatting.
///
/// Each is given as soon as it ends, so a program at the other end of a pipe can wait for an answer to it.
///
/// ```
/// let mut lines = kauri_records::Lines::new(&b"S\xfcd\r\nNord"[..], 100).map(Result::unwrap);
/// assert_eq!([lines.next(), lines.next(), lines.next()], [Some("Süd".into()), Some("Nord".into()), None]);
/// ```
pub struct Lines<R> {
    /// The bytes that showed the encoding, then the rest.
    source: Chain<Cursor<Vec<u8>>, BufReader<R>>,
    /// A line feed as the text writes it, which gives the width and the byte order; empty until the first read.
    line_feed: &'static [u8],
    max_units: usize,
    after_return: bool,
    skipping: bool,
    number: usize,
}

impl<R: Read> Lines<R> {
    /// Reads lines of up to `max_units` code units from `source`, which need not be buffered.
    pub fn new(source: R, max_units: usize) -> Lines<R> {
        let source = Cursor::new(Vec::new()).chain(BufReader::new(source));
        Lines { source, line_feed: &[], max_units, after_return: false, skipping: false, number: 0 }
    }

    /// The number of the line last read or refused, from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// Wide text shows itself by its byte order mark, or by the zero bytes of its first letters.
    fn find_line_feed(&mut self) -> io::Result<&'static [u8]> {
        let (head, rest) = self.source.get_mut();
        rest.take(4).read_until(b'\n', head.get_mut())?;
        Ok(match [head.get_ref(), rest.buffer()].concat()[..] {
            [0xff, 0xfe, 0, 0, ..] | [1..=255, 0, 0, 0, ..] => b"\n\0\0\0",
            [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=255, ..] => b"\0\0\0\n",
            [0xff, 0xfe, ..] | [1..=255, 0, ..] | [1..=255, _, 1..=255, 0, ..] => b"\n\0",
            [0xfe, 0xff, ..] | [0, 1..=255, ..] | [_, 1..=255, 0, 1..=255, ..] => b"\0\n",
            _ => b"\n",
        })
    }

    fn code(&self, unit: &[u8]) -> u32 {
        let shift = |code: u32, &byte: &u8| code << 8 | u32::from(byte);
        if self.line_feed[0] == 0 { unit.iter().fold(0, shift) } else { unit.iter().rfold(0, shift) }
    }

    fn decode(&self, bytes: &[u8]) -> String {
        let encoding = match self.line_feed {
            // `encoding_rs` has no UTF-32.
            [_, _, _, _] => {
                return bytes.chunks(4).map(|unit| char::from_u32(self.code(unit)).unwrap_or('\u{fffd}')).collect();
            }
            [_, 0] => UTF_16LE,
            [0, _] => UTF_16BE,
            _ if str::from_utf8(bytes).is_ok() => UTF_8,
            _ => WINDOWS_1252,
        };
        encoding.decode_with_bom_removal(bytes).0.into_owned()
    }

    fn read(&mut self) -> Result<Option<String>, LineFault> {
        if self.line_feed.is_empty() {
            self.line_feed = self.find_line_feed().map_err(LineFault::Io)?;
        }
        let (mut bytes, unit) = (Vec::new(), &mut [0; 4][..self.line_feed.len()]);
        loop {
            let code = match self.source.read_exact(unit) {
                Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => return Err(LineFault::Io(error)),
                Err(_) if bytes.is_empty() => return Ok(None),
                Err(_) => break,
                Ok(()) => self.code(unit),
            };
            match (code, std::mem::replace(&mut self.after_return, code == 13)) {
                (10, true) => {}
                (10 | 13, _) if !std::mem::take(&mut self.skipping) => break,
                (10 | 13, _) => {}
                _ if self.skipping => {}
                _ if bytes.len() >= self.max_units * unit.len() => {
                    self.skipping = true;
                    return Err(LineFault::TooLong);
                }
                _ => bytes.extend_from_slice(unit),
            }
        }
        let mut text = self.decode(&bytes);
        // Zeros at the end are padding.
        if text.trim_end_matches('\0').contains('\0') {
            return Err(LineFault::Binary);
        }
        text.retain(|c| !matches!(c, '\0' | '\u{1a}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}'));
        Ok(Some(text))
    }
}

impl<R: Read> Iterator for Lines<R> {
    type Item = Result<String, LineFault>;

    fn next(&mut self) -> Option<Self::Item> {
        self.number += 1;
        self.read().transpose()
    }
}
