//! Checking one entry against its successors, by the plain forward rules and nothing of the generator's.
//!
//! If every entry of a table and of the tables below passes, all are right. Each favourable value
//! then has a move to a smaller distance, and every defence that keeps the value lowers it too, so
//! no value can rest on a cycle.

use super::missing;
use kauri_rules::{Board, Outcome, Value};
use kauri_tablebase::{Kind, Lookup, TableError, TableFile, TableId, Tablebase, even_position};

/// Entries read as any program reads them.
pub struct Probes<'a>(pub &'a Tablebase);

impl Probes<'_> {
    fn missing(&self, board: &Board, kind: Kind) -> TableError {
        let id = TableId::of(board).expect("moves keep the cowries and add no seeds");
        missing(self.0.dir(), id, kind)
    }

    fn value(&self, board: &Board) -> Result<Value, TableError> {
        self.0.board_value(board)?.ok_or_else(|| self.missing(board, Kind::Values))
    }

    /// The stored distance, or 0 where the value is not favourable.
    fn distance(&self, board: &Board) -> Result<u16, TableError> {
        Ok(self.0.stored_distance(board)?.unwrap_or(0).into())
    }
}

/// The distance of a board with an unfavourable value, from those stored for its successors.
fn delay(entries: &Probes, board: &Board, value: Value) -> Result<u16, TableError> {
    if board.must_pass() {
        return entries.distance(&board.flipped());
    }
    let mut longest = u16::from(board.can_move());
    for sown in board.playable().map(|pit| board.sow_plain(pit)).filter(|sown| sown.won + sown.given == 0) {
        if entries.value(&sown.board)? == value.reversed() {
            longest = longest.max(1 + entries.distance(&sown.board)?);
        }
    }
    Ok(longest)
}

/// The value and distance that a board's successors give it.
fn derive(entries: &Probes, board: &Board) -> Result<(Value, u16), TableError> {
    if board.must_pass() {
        let next = board.flipped();
        let value = entries.value(&board.flipped())?;
        let distance = if value.is_favourable() { entries.distance(&next)? } else { delay(entries, &next, value)? };
        return Ok((value.reversed(), distance));
    }
    let mut moves = [None; 6];
    for pit in board.playable() {
        let sown = board.sow_plain(pit);
        let next = entries.value(&sown.board)?.reversed();
        moves[pit] = Some((Value { net: next.net + sown.won as i8 - sown.given as i8, ..next }, sown));
    }
    let Some(best) = moves.iter().flatten().map(|(value, _)| *value).max() else {
        return Ok((Value { net: 0, tiebreak: Outcome::Loss }, 0));
    };
    let hurry = best.is_favourable();
    let mut chosen = if hurry { u16::MAX } else { 0 };
    for (_, sown) in moves.iter().flatten().filter(|(value, _)| *value == best) {
        let after = match sown.won + sown.given {
            0 if hurry => delay(entries, &sown.board, best.reversed())?,
            0 => entries.distance(&sown.board)?,
            _ => 0,
        };
        chosen = if hurry { chosen.min(after + 1) } else { chosen.max(after + 1) };
    }
    Ok((best, chosen))
}

/// Checks a board of the table in `files`, and returns its distance.
pub fn check_board(entries: &Probes, files: &[TableFile; 2], board: &Board) -> Result<u16, TableError> {
    let (value, distance) = derive(entries, board)?;
    let stored = entries.value(board)?;
    if stored != value {
        let show = |value: Value| format!("net {} and a tie-break {}", value.net, value.tiebreak.name());
        return Err(files[0].damaged(format!(
            "{} has {}, but its successors give {}",
            name(board),
            show(stored),
            show(value)
        )));
    }
    if value.is_favourable() {
        let stored = entries.distance(board)?;
        if stored != distance {
            return Err(
                files[1].damaged(format!("{} has distance {stored}, but its successors give {distance}", name(board)))
            );
        }
    }
    Ok(distance)
}

fn name(board: &Board) -> String {
    let passed = if board.must_pass() { "South's pass into " } else { "" };
    format!("{passed}position {}", even_position(*board))
}
