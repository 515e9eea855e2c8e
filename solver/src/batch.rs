//! Boards by the million, as plain arrays. The work is shared among the threads of the current rayon pool.
//!
//! ```
//! use kauri_solver::{Tables, batch::Boards};
//!
//! let mut pits = [[0; 2]; 12];
//! (pits[5], pits[6], pits[7]) = ([0, 1], [2, 0], [0, 1]);
//! let boards = Boards::new(std::slice::from_ref(&pits))?;
//! assert_eq!(boards.values(&Tables::open("../data/format-v2")?)?[0].map(|value| value.net), Some(2));
//! assert_eq!(boards.successors()[0][5].map(|next| next.won), Some(2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::tables::Tables;
use kauri_rules::{Board, ImpossibleBoard, Move, Position, Side, Value};
use kauri_tablebase::{Lookup, TableError};
use rayon::prelude::*;

/// The seeds and the cowries of each pit, the mover's six first.
pub type Pits = [[u8; 2]; 12];

/// It stands for no board, such as the one after an illegal move. It has no value and no moves.
pub const EMPTY: Pits = [[0; 2]; 12];

/// A board that no game has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("board {index} has {}", ImpossibleBoard { seeds: *seeds, cowries: *cowries })]
#[non_exhaustive]
pub struct BadBoard {
    /// Its place in the batch, from 0.
    pub index: usize,
    /// Its seeds.
    pub seeds: u32,
    /// Its cowries.
    pub cowries: u32,
}

/// What a move leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Successor {
    /// The board afterwards, for the player who is then to move.
    pub pits: Pits,
    /// Seeds the mover won.
    pub won: u8,
    /// Seeds handed to the opponent.
    pub given: u8,
    /// Whether the opponent passes, so that the mover is the same.
    pub again: bool,
}

/// The pits of a position, as `side` sees them.
pub fn pits(position: &Position, side: Side) -> Pits {
    let board = if side == position.to_move() { position.board() } else { position.board().flipped() };
    let seeds = board.seeds();
    let cowries = board.cowries();
    std::array::from_fn(|pit| [seeds[pit], cowries[pit]])
}

#[inline]
fn board(pits: &Pits) -> Board {
    Board::new(std::array::from_fn(|pit| pits[pit][0]), std::array::from_fn(|pit| pits[pit][1]))
}

/// Boards that are known to be possible, or [`EMPTY`]. The mover of one may have to pass.
#[derive(Clone, Copy, Debug)]
pub struct Boards<'a>(&'a [Pits]);

impl<'a> Boards<'a> {
    /// The boards, or the first that no game has.
    pub fn new(boards: &'a [Pits]) -> Result<Boards<'a>, BadBoard> {
        let fault = |(index, pits): (usize, &Pits)| {
            let checked = Board::checked(pits.map(|[seeds, _]| seeds), pits.map(|[_, cowries]| cowries));
            checked.err().filter(|_| *pits != EMPTY).map(|ImpossibleBoard { seeds, cowries }| BadBoard {
                index,
                seeds,
                cowries,
            })
        };
        boards.par_iter().enumerate().find_map_first(fault).map_or(Ok(Boards(boards)), Err)
    }

    /// The boards in parts of at most `size`, which must not be 0.
    pub fn chunks(self, size: usize) -> impl Iterator<Item = Boards<'a>> {
        self.0.chunks(size).map(Boards)
    }

    fn look_up<T: Clone + Send>(
        self,
        look_up: impl Fn(Board) -> Result<Option<T>, TableError> + Sync,
    ) -> Result<Vec<Option<T>>, TableError> {
        let mut found = vec![None; self.0.len()];
        found.par_iter_mut().zip(self.0).try_for_each(|(found, pits)| look_up(board(pits)).map(|own| *found = own))?;
        Ok(found)
    }

    /// The value of each for its mover, or `None` where no table covers it.
    pub fn values(self, tables: &Tables) -> Result<Vec<Option<Value>>, TableError> {
        self.look_up(|board| tables.files.board_value(&board))
    }

    /// The distance of each, or `None` where the tables have none.
    pub fn distances(self, tables: &Tables) -> Result<Vec<Option<u16>>, TableError> {
        self.look_up(|board| Ok(tables.files.board_entry(&board)?.and_then(|entry| entry.distance)))
    }

    /// For each, the pit of [`Tables::best_move`] from 0 to 5, or `None` if the mover has no move or the tables name none.
    pub fn best_pits(self, tables: &Tables) -> Result<Vec<Option<usize>>, TableError> {
        self.look_up(|board| match board.can_move() {
            true => Ok(tables.best_move(&Position::from_board(board, [0, 0], Side::South))?.map(Move::pit)),
            false => Ok(None),
        })
    }

    /// For each, which of the mover's pits may be played.
    pub fn legal_moves(self) -> Vec<[bool; 6]> {
        self.0.par_iter().map(|pits| std::array::from_fn(|pit| pits[pit][1] > 0)).collect()
    }

    /// For each, what each of the mover's pits leads to; `None` for a pit that may not be played.
    pub fn successors(self) -> Vec<[Option<Successor>; 6]> {
        let successors = |before: &Pits| {
            let (board, mut successors) = (board(before), [None; 6]);
            for pit in board.playable() {
                let sown = board.sow(pit);
                let next = Position::from_board(sown.board, [0, 0], Side::North);
                let pits = pits(&next, next.to_move());
                let again = next.to_move() == Side::South;
                successors[pit] = Some(Successor { pits, won: sown.won, given: sown.given, again });
            }
            successors
        };
        self.0.par_iter().map(successors).collect()
    }
}
