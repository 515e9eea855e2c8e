//! Writing JSON.

use kauri_solver::printable;
use serde::Serialize;
use std::io::{self, Write};

/// Writes one object and ends the line.
pub fn write_line(out: &mut impl Write, object: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, object)?;
    writeln!(out)
}

/// An object and its line end. JSON allows some control codes in strings; a terminal must not get them from a file.
pub fn printable_line(object: &impl Serialize) -> String {
    let plain = serde_json::to_string(object).expect("these objects have only string keys");
    if plain.bytes().all(|byte| byte < 0x7f) {
        return plain + "\n";
    }
    let mut line = String::with_capacity(plain.len() + 1);
    for c in plain.chars() {
        if c >= '\u{7f}' && printable(c.encode_utf8(&mut [0; 4]), 1).starts_with('\\') {
            line += &format!("\\u{:04x}", u32::from(c));
        } else {
            line.push(c);
        }
    }
    line + "\n"
}
