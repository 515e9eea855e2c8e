//! Checking one board against its successors, by the plain forward rules and nothing of the generator's.
//!
//! If every board of a table and of the tables below passes, all are right. Each favourable value
//! then has a move to a smaller distance, and every defence that keeps the value lowers it too, so
//! no value can rest on a cycle.

use super::{Files, missing};
use kauri_rules::{Board, Outcome, Value};
use kauri_tablebase::{Entry, Kind, Lookup, TableError, TableId, Tablebase, even_position};

#[derive(Clone, Copy)]
struct Worth {
    value: Value,
    distance: u16,
}

/// A board's value, read as any program reads it.
fn value(tables: &Tablebase, board: &Board) -> Result<Value, TableError> {
    let id = TableId::of(board).expect("moves keep the cowries and add no seeds");
    tables.require_values(id.cowries(), id.seeds())?;
    tables.board_value(board)?.ok_or_else(|| missing(tables.dir(), id, Kind::Values))
}

/// The same with its distance.
fn worth(tables: &Tablebase, board: &Board) -> Result<Worth, TableError> {
    if let Some(Entry { value, distance: Some(distance) }) = tables.board_entry(board)? {
        return Ok(Worth { value, distance });
    }
    value(tables, board)?;
    Err(missing(tables.dir(), TableId::of(board).expect("it has a value"), Kind::Distances))
}

/// What a board's successors give it.
fn derive(tables: &Tablebase, board: &Board) -> Result<Worth, TableError> {
    if board.must_pass() {
        let next = worth(tables, &board.flipped())?;
        return Ok(Worth { value: next.value.reversed(), ..next });
    }
    let mut moves = Vec::new();
    for sown in board.playable().map(|pit| board.sow_plain(pit)) {
        let next = match sown.won + sown.given {
            0 => worth(tables, &sown.board)?,
            _ => Worth { value: value(tables, &sown.board)?, distance: 0 },
        };
        let value = next.value.reversed();
        let net = value.net + sown.won as i8 - sown.given as i8;
        moves.push(Worth { value: Value { net, ..value }, distance: next.distance + 1 });
    }
    let value = moves.iter().map(|worth| worth.value).max().unwrap_or(Value { net: 0, tiebreak: Outcome::Loss });
    let distances = moves.iter().filter(|worth| worth.value == value).map(|worth| worth.distance);
    let distance = if value.is_favourable() { distances.min() } else { distances.max() };
    Ok(Worth { value, distance: distance.unwrap_or(0) })
}

/// Checks a board of the table in `files`, and returns its distance.
pub fn check_board(tables: &Tablebase, files: &Files, board: &Board) -> Result<u16, TableError> {
    let derived = derive(tables, board)?;
    let found = worth(tables, board)?;
    let show = |value: Value| format!("net {} and a tie-break {}", value.net, value.tiebreak.name());
    let fault =
        |found: String, derived: String| format!("{} has {found}, but its successors give {derived}", name(board));
    if found.value != derived.value {
        return Err(files.values.damaged(fault(show(found.value), show(derived.value))));
    }
    if found.distance != derived.distance {
        return Err(files
            .distances
            .damaged(fault(format!("distance {}", found.distance), derived.distance.to_string())));
    }
    Ok(found.distance)
}

fn name(board: &Board) -> String {
    let passed = if board.must_pass() { "South's pass into " } else { "" };
    format!("{passed}position {}", even_position(*board))
}
