//! The position that a command line names.

use crate::advice;
use crate::failure::Failure;
use kauri_solver::{Move, Position};

/// The position after `--moves`, and whether its turn was handed over by a pass.
pub fn play_moves((position, passed): (Position, bool), moves: Option<&str>) -> Result<(Position, bool), String> {
    let moves = moves.unwrap_or_default();
    let position = position.play_line(moves).map_err(|error| format!("--moves: {error}"))?;
    let last = moves.chars().rev().find_map(Move::from_letter);
    Ok((position, last.map_or(passed, |last| last.side() == position.to_move())))
}

/// [`play_moves`] from a position that is given as several words.
pub fn position(words: &[String], moves: Option<&str>, reduced: bool) -> Result<(Position, bool), Failure> {
    let given = Position::read(&words.join(" "), reduced).map_err(|error| advice::position(&error));
    given.and_then(|given| play_moves(given, moves)).map_err(Failure::Input)
}
