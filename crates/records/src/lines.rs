//! Bytes to lines of text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use std::io::{self, BufReader, Read};

/// Where a short line could be in several encodings, that of this country's web is taken: Windows-1252.
const WESTERN_DOMAIN: &[u8] = b"de";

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

/// What to say of [`LineFault::Binary`].
pub const NOT_TEXT: &str = "this is not text, or is UTF-32 or UTF-16 without a byte order mark; save it as plain UTF-8";

/// The lines of a text, with any line ends and without invisible formatting.
///
/// Each is given as soon as it ends, so a program at the other end of a pipe can wait for an answer to it.
///
/// ```
/// let mut lines = kauri_records::Lines::new(&b"S\xfcd\r\nNord"[..], 100).map(Result::unwrap);
/// assert_eq!([lines.next(), lines.next(), lines.next()], [Some("Süd".into()), Some("Nord".into()), None]);
/// ```
pub struct Lines<R> {
    source: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    max_bytes: usize,
    is_after_return: bool,
    is_skipping: bool,
    /// The number of the line last read or refused, from 1.
    pub number: usize,
}

impl<R: Read> Lines<R> {
    /// Reads lines of up to `max_bytes` from `source`, which need not be buffered.
    pub fn new(source: R, max_bytes: usize) -> Lines<R> {
        let source = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        Lines { source: BufReader::new(source), max_bytes, is_after_return: false, is_skipping: false, number: 0 }
    }

    /// Whether another line has begun to arrive.
    pub(crate) fn has_more_ready(&self) -> bool {
        self.source.buffer().iter().any(|byte| !byte.is_ascii_whitespace())
    }

    fn read(&mut self) -> Result<Option<String>, LineFault> {
        let mut bytes = Vec::new();
        loop {
            let byte = match self.source.by_ref().bytes().next() {
                Some(byte) => byte.map_err(LineFault::Io)?,
                None if bytes.is_empty() => return Ok(None),
                None => break,
            };
            let is_after_return = std::mem::replace(&mut self.is_after_return, byte == b'\r');
            match byte {
                b'\n' if is_after_return => {}
                b'\n' | b'\r' if self.is_skipping => self.is_skipping = false,
                b'\n' | b'\r' => break,
                _ if self.is_skipping => {}
                _ if bytes.len() == self.max_bytes => {
                    self.is_skipping = true;
                    return Err(LineFault::TooLong);
                }
                _ => bytes.push(byte),
            }
        }
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&bytes, true);
        let mut text = detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow).decode(&bytes).0.into_owned();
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
