//! Bytes to lines of text, whatever the encoding and the line ends.

use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};

/// The longest line read, in bytes. A whole game of 170 plies with notes takes about 1,000.
pub(super) const MAX_LINE: usize = 1 << 20;

/// Windows-1252 for the bytes 0x80–0x9f; above them it agrees with Unicode.
const WINDOWS_1252: &str = "€\u{fffd}‚ƒ„…†‡ˆ‰Š‹Œ\u{fffd}Ž\u{fffd}\u{fffd}‘’“”•–—˜™š›œ\u{fffd}žŸ";

/// The width and byte order of a code unit.
#[derive(Clone, Copy)]
struct Unit {
    bytes: usize,
    big_endian: bool,
}

impl Unit {
    /// From the byte order mark or, without one, from where the zero bytes of plain letters fall.
    fn detect(head: &[u8]) -> Unit {
        let zeros = |offset: usize| head.iter().skip(offset).step_by(2).filter(|&&byte| byte == 0).count();
        let (bytes, big_endian) = match head {
            [0xff, 0xfe, 0, 0, ..] | [1..=255, 0, 0, 0, 1..=255, 0, 0, 0, ..] => (4, false),
            [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=255, 0, 0, 0, 1..=255, ..] => (4, true),
            [0xff, 0xfe, ..] => (2, false),
            [0xfe, 0xff, ..] => (2, true),
            _ if zeros(1) * 4 > head.len() && zeros(1) > 2 * zeros(0) => (2, false),
            _ if zeros(0) * 4 > head.len() && zeros(0) > 2 * zeros(1) => (2, true),
            _ => (1, false),
        };
        Unit { bytes, big_endian }
    }

    fn decode(self, units: &[u32]) -> String {
        match self.bytes {
            1 => utf8_or_windows(&units.iter().map(|&unit| unit as u8).collect::<Vec<_>>()),
            2 => String::from_utf16_lossy(&units.iter().map(|&unit| unit as u16).collect::<Vec<_>>()),
            _ => units.iter().map(|&unit| char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER)).collect(),
        }
    }
}

/// Each stretch is judged alone, since files pasted together mix the two.
fn utf8_or_windows(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(
            chunk.invalid().iter().map(|&byte| {
                WINDOWS_1252.chars().nth(usize::from(byte.wrapping_sub(0x80))).unwrap_or(char::from(byte))
            }),
        );
    }
    text
}

/// Why reading stopped before the end.
#[derive(Debug)]
pub(super) enum Unreadable {
    Io(io::Error),
    TooLong,
    Binary,
}

pub(super) struct Lines<R> {
    /// The bytes that told the encoding, then the rest.
    source: BufReader<Chain<Cursor<Vec<u8>>, R>>,
    unit: Option<Unit>,
    after_return: bool,
    /// The number of the line last read or refused.
    pub(super) number: usize,
}

impl<R: Read> Lines<R> {
    pub(super) fn new(source: R) -> Lines<R> {
        Lines {
            source: BufReader::new(Cursor::new(Vec::new()).chain(source)),
            unit: None,
            after_return: false,
            number: 0,
        }
    }

    fn unit(&mut self) -> io::Result<Unit> {
        if let Some(unit) = self.unit {
            return Ok(unit);
        }
        let (head, rest) = self.source.get_mut().get_mut();
        rest.take(64).read_to_end(head.get_mut())?;
        Ok(*self.unit.insert(Unit::detect(head.get_ref())))
    }

    fn next_unit(&mut self, unit: Unit) -> io::Result<Option<u32>> {
        let mut value = 0;
        for place in 0..unit.bytes {
            let Some(&byte) = self.source.fill_buf()?.first() else { return Ok(None) };
            self.source.consume(1);
            value |= u32::from(byte) << (8 * if unit.big_endian { unit.bytes - 1 - place } else { place });
        }
        Ok(Some(value))
    }

    /// The next line without its end, and without invisible formatting characters.
    pub(super) fn next(&mut self) -> Result<Option<String>, Unreadable> {
        self.number += 1;
        let unit = self.unit().map_err(Unreadable::Io)?;
        let mut units = Vec::new();
        loop {
            let next = self.next_unit(unit).map_err(Unreadable::Io)?;
            let after_return = std::mem::replace(&mut self.after_return, next == Some(13));
            match next {
                None if units.is_empty() => return Ok(None),
                Some(10) if after_return => {}
                None | Some(10 | 13) => break,
                Some(_) if units.len() * unit.bytes >= MAX_LINE => return Err(Unreadable::TooLong),
                Some(other) => units.push(other),
            }
        }
        let mut text = unit.decode(&units);
        // Zeros at the end are padding; anywhere else they mean that this is not text.
        if text.trim_end_matches('\0').contains('\0') {
            return Err(Unreadable::Binary);
        }
        text.retain(|c| !matches!(c, '\0' | '\u{1a}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}'));
        Ok(Some(text))
    }
}
