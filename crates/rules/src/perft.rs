//! Counting move paths, to compare implementations of the rules.

use crate::board::Board;
use crate::position::Position;

/// The number of paths of `depth` sowings. Play does not stop at 31, and passes are not counted.
///
/// ```
/// use kauri_rules::{Position, perft};
///
/// assert_eq!(perft(&Position::START, 1), 6);
/// ```
pub fn perft(position: &Position, depth: u32) -> u64 {
    paths(position.board(), depth)
}

fn paths(board: Board, depth: u32) -> u64 {
    let board = if board.must_pass() { board.flipped() } else { board };
    match depth {
        0 => 1,
        1 => board.playable().count() as u64,
        _ => board.playable().map(|pit| paths(board.sow(pit).board, depth - 1)).sum(),
    }
}
