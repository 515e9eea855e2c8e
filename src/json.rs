//! Writing JSON, and the objects that only the program has.

use kauri_solver::{RecordError, printable};
use kauri_tablegen::TableStats;
use serde::Serialize;
use serde_json::json;
use std::io::{self, Write};

/// Writes one object and ends the line.
pub fn write_line(out: &mut impl Write, object: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, object)?;
    writeln!(out)
}

/// An object and its line end. JSON allows some control codes in strings; a terminal must not get them from a file.
pub fn printable_line(object: &impl Serialize) -> String {
    let plain = serde_json::to_string(object).expect("these objects have only string keys");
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

/// What stands in the place of a game that cannot be read.
pub fn unread_game(error: &RecordError) -> serde_json::Value {
    match error {
        RecordError::Invalid { line, ply, .. } => json!({"error": error.to_string(), "input_line": line, "ply": ply}),
        _ => json!({"error": error.to_string()}),
    }
}

/// One table of `kauri stats --json` and of `GET /api/stats`.
pub fn table_stats(table: &TableStats) -> serde_json::Value {
    let values = table
        .values
        .iter()
        .map(|(value, count)| json!({"net": value.net, "tiebreak": value.tiebreak.name(), "count": count}));
    json!({"cowries": table.id.cowries(), "seeds": table.id.seeds(), "positions": table.id.boards(),
        "values": values.collect::<Vec<_>>(), "distances": table.distances,
        "longest": {"distance": table.distances.len() - 1, "position": table.longest.to_string()},
        "value_bytes": table.value_bytes, "distance_bytes": table.distance_bytes, "hash": table.hash})
}
