//! Numbering the boards of a table.
//!
//! A table is a grid: a row for each layout of the cowries, a column for each layout of the seeds.
//! Layouts are numbered in lexicographic order of their pit counts, read in a fixed order of pits.

use crate::error::TableError;
use kauri_rules::{Board, MAX_COWRIES, Outcome, Position, Side, Value};

/// The most seeds a table can have.
pub const MAX_TABLE_SEEDS: u8 = 10;

/// `WAYS[pits][n]`: the layouts of `n` pieces in `pits` pits.
static WAYS: [[u32; 16]; 13] = {
    let mut ways = [[0; 16]; 13];
    ways[0][0] = 1;
    let mut cell = 16;
    while cell < 13 * 16 {
        let pits = cell / 16;
        let n = cell % 16;
        ways[pits][n] = ways[pits - 1][n] + if n > 0 { ways[pits][n - 1] } else { 0 };
        cell += 1;
    }
    ways
};

/// An order of the pits, most significant first.
#[derive(Clone, Copy, Debug)]
pub struct Order([usize; 12]);

/// Numbers cowrie layouts: A B C D a b c d E F e f. Of the orders measured, these two compress best.
pub const ROWS: Order = Order([6, 7, 8, 9, 0, 1, 2, 3, 10, 11, 4, 5]);
/// Numbers seed layouts: f e d c b a F E D C B A.
pub const COLUMNS: Order = Order([5, 4, 3, 2, 1, 0, 11, 10, 9, 8, 7, 6]);

/// The layouts of `pieces` pieces, at most 12, in the twelve pits.
pub fn layouts(pieces: u8) -> usize {
    WAYS[12][usize::from(pieces)] as usize
}

impl Order {
    /// The number of a layout of at most 12 pieces.
    #[inline(always)]
    pub fn rank(&self, pits: &[u8; 12]) -> usize {
        // The layouts that come later are those that, at some place, leave fewer pieces for the rest.
        let mut rest = 0;
        let mut later = 0;
        for place in (1..12).rev() {
            rest += usize::from(pits[self.0[place]]);
            later += WAYS[13 - place][rest & 15] - WAYS[12 - place][rest & 15];
        }
        let all = WAYS[12][(rest + usize::from(pits[self.0[0]])) & 15];
        (all - 1 - later) as usize
    }

    /// The layout of `pieces` pieces that has this number.
    pub fn unrank(&self, pieces: u8, rank: usize) -> [u8; 12] {
        let (mut pits, mut rest, mut rank) = ([0; 12], usize::from(pieces), rank as u32);
        for (place, &pit) in self.0[..11].iter().enumerate() {
            while rank >= WAYS[11 - place][rest] {
                rank -= WAYS[11 - place][rest];
                rest -= 1;
                pits[pit] += 1;
            }
        }
        pits[self.0[11]] = rest as u8;
        pits
    }

    /// The layouts of `pieces` pieces from the one with this number on.
    pub(crate) fn layouts_from(&self, pieces: u8, first: usize) -> impl Iterator<Item = Layout> {
        let pits = self.unrank(pieces, first);
        std::iter::successors(Some(Layout(self.0.map(|pit| pits[pit]))), Layout::next)
    }

    /// The pieces of a layout that lie in the mover's pits.
    pub(crate) fn movers_pieces(&self, layout: &Layout) -> u8 {
        self.0.iter().zip(layout.0).filter(|&(&pit, _)| pit < 6).map(|(_, pieces)| pieces).sum()
    }
}

/// The pieces at each place of an [`Order`].
pub(crate) struct Layout(pub [u8; 12]);

/// An earlier layout that differs from another by one piece, which has moved one place on.
#[derive(Clone, Copy)]
pub(crate) struct Neighbour {
    /// The place that the piece has left.
    pub place: usize,
    /// By how much its number is lower.
    pub back: usize,
}

impl Layout {
    fn next(&self) -> Option<Layout> {
        let mut places = self.0;
        let last = places.iter().rposition(|&held| held > 0).filter(|&last| last > 0)?;
        places[last - 1] += 1;
        places[11] = std::mem::take(&mut places[last]) - 1;
        Some(Layout(places))
    }

    /// The neighbours that are at most `reach` back, nearest first.
    pub fn neighbours(&self, reach: usize) -> impl Iterator<Item = Neighbour> {
        let mut later_pieces = 0;
        let of_place = move |place: usize| {
            later_pieces += usize::from(self.0[place + 1]);
            Neighbour { place, back: WAYS[11 - place][later_pieces] as usize }
        };
        (0..11).rev().map(of_place).take_while(move |near| near.back <= reach).filter(|near| self.0[near.place] > 0)
    }
}

/// Names a table: every board with these numbers of cowries and seeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TableId {
    cowries: u8,
    seeds: u8,
}

impl TableId {
    /// The table, if the format allows one of that size.
    #[inline]
    pub fn new(cowries: u8, seeds: u8) -> Option<TableId> {
        ((1..=MAX_COWRIES).contains(&cowries) && seeds <= MAX_TABLE_SEEDS).then_some(TableId { cowries, seeds })
    }

    /// Every table the format allows, by cowries and then seeds.
    pub fn all() -> impl Iterator<Item = TableId> {
        (1..=MAX_COWRIES).flat_map(|cowries| (0..=MAX_TABLE_SEEDS).map(move |seeds| TableId { cowries, seeds }))
    }

    /// The tables that captures lead into, fewest seeds first.
    pub fn lower(self) -> impl Iterator<Item = TableId> {
        (0..self.seeds).map(move |seeds| TableId { seeds, ..self })
    }

    /// The tables with these cowries, from 0 seeds up to `seeds`.
    pub(crate) fn up_to(cowries: u8, seeds: u8) -> Result<impl Iterator<Item = TableId>, TableError> {
        let top = TableId::new(cowries, seeds).ok_or(TableError::OutOfRange { cowries, seeds })?;
        Ok(top.lower().chain([top]))
    }

    /// The place of this table in [`all`](Self::all).
    #[inline]
    pub fn number(self) -> usize {
        usize::from(self.cowries - 1) * usize::from(MAX_TABLE_SEEDS + 1) + usize::from(self.seeds)
    }

    /// Cowries on each board.
    pub fn cowries(self) -> u8 {
        self.cowries
    }

    /// Seeds on each board.
    pub fn seeds(self) -> u8 {
        self.seeds
    }

    /// The number of cowrie layouts.
    pub fn rows(self) -> usize {
        layouts(self.cowries)
    }

    /// The number of seed layouts.
    pub fn columns(self) -> usize {
        layouts(self.seeds)
    }

    /// The number of boards.
    pub fn boards(self) -> u64 {
        self.rows() as u64 * self.columns() as u64
    }

    /// The table of a board, if the format allows one.
    #[inline]
    pub fn of(board: &Board) -> Option<TableId> {
        TableId::new(board.cowrie_count(), board.seed_count())
    }

    /// The number of values a board can have.
    pub fn values(self) -> u8 {
        2 * self.seeds + 2
    }

    /// The value with this number; they are numbered from the worst.
    #[inline]
    pub fn value(self, number: u8) -> Value {
        Value { net: (number & !1) as i8 - self.seeds as i8, tiebreak: Outcome::win_if(number & 1 == 1) }
    }

    /// Whether the value with this number favours the mover.
    #[inline]
    pub fn is_favourable(self, number: u8) -> bool {
        number > self.seeds
    }

    /// The board at a row and column.
    pub fn board(self, row: usize, column: usize) -> Board {
        Board::new(COLUMNS.unrank(self.seeds, column), ROWS.unrank(self.cowries, row))
    }

    /// The board at row × columns + column.
    pub fn board_at(self, index: u64) -> Board {
        let columns = self.columns() as u64;
        self.board((index / columns) as usize, (index % columns) as usize)
    }
}

impl std::fmt::Display for TableId {
    /// The stem of the table's file names, such as `c12-s04`.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "c{:02}-s{:02}", self.cowries, self.seeds)
    }
}

/// The row and column of a board that has a table.
#[inline]
pub fn locate(board: &Board) -> (usize, usize) {
    (ROWS.rank(&board.cowries()), COLUMNS.rank(&board.seeds()))
}

/// A board as a position with South to move and the other seeds shared out evenly.
pub fn even_position(board: Board) -> Position {
    let stored = 60 - board.seed_count();
    Position::from_board(board, [stored.div_ceil(2), stored / 2], Side::South)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layouts_are_numbered_in_lexicographic_order() {
        for order in [ROWS, COLUMNS] {
            for pieces in [0, 1, 5, 12] {
                let mut last = None;
                for rank in 0..layouts(pieces) {
                    let pits = order.unrank(pieces, rank);
                    assert_eq!((order.rank(&pits), pits.iter().sum::<u8>()), (rank, pieces));
                    let key = Some(order.0.map(|pit| pits[pit]));
                    assert!(last < key);
                    last = key;
                }
            }
        }
        assert_eq!([0, 1, 4, 12].map(layouts), [1, 12, 1365, 1_352_078]);
    }

    #[test]
    fn neighbours_equal_those_found_by_moving_pieces() {
        for (order, pieces, first) in [(ROWS, 12, 700_000), (ROWS, 3, 0), (COLUMNS, 4, 0), (COLUMNS, 0, 0)] {
            let walked: Vec<Layout> = order.layouts_from(pieces, first).take(5000).collect();
            assert_eq!(walked.len(), (layouts(pieces) - first).min(5000));
            for (layout, rank) in walked.iter().zip(first..) {
                let pits = order.unrank(pieces, rank);
                assert_eq!(order.movers_pieces(layout), pits[..6].iter().sum::<u8>());
                let moved = (0..11).rev().filter(|&place| pits[order.0[place]] > 0).map(|place| {
                    let mut pits = pits;
                    pits[order.0[place]] -= 1;
                    pits[order.0[place + 1]] += 1;
                    (place, rank - order.rank(&pits))
                });
                let found = layout.neighbours(100).map(|near| (near.place, near.back));
                assert!(found.eq(moved.filter(|&(_, back)| back <= 100)), "{rank}");
            }
        }
    }
}
