//! Bands of rows: which of their rows are stored, and which earlier rows each is predicted from.
//!
//! A move never takes a cowrie from the opponent's pits. So if the mover holds less than half of the cowries, every
//! move leads to a board whose mover holds more than half. Only rows whose mover holds at least half are stored.

use crate::index::{Layout, Neighbour, ROWS, TableId};
use kauri_rules::MAX_COWRIES;
use std::ops::Range;
use std::sync::OnceLock;

/// Rows are read and written in bands of this many.
pub const BAND: usize = 128;

/// The ways in which a row can differ from its two parents.
pub const RELATIONS: usize = 17 * 5;

/// The number of bands.
pub fn bands(id: TableId) -> usize {
    id.rows().div_ceil(BAND)
}

/// The rows of a band.
pub fn band_rows(id: TableId, band: usize) -> Range<usize> {
    band * BAND..id.rows().min((band + 1) * BAND)
}

/// Whether a row is stored, by the cowries of its mover and of both sides.
#[inline]
pub fn is_stored(movers_cowries: u8, cowries: u8) -> bool {
    2 * movers_cowries >= cowries
}

/// Some rows of a band, counted from its first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RowSet(u128);

impl RowSet {
    /// The rows of a band that a file stores.
    pub fn stored(id: TableId, band: usize) -> RowSet {
        Band::of(id, band).stored
    }

    /// All rows of a band.
    pub fn all(id: TableId, band: usize) -> RowSet {
        RowSet(u128::MAX >> (BAND - band_rows(id, band).len()))
    }

    /// Whether it has this row.
    #[inline]
    pub fn contains(self, row: usize) -> bool {
        self.0 >> row & 1 == 1
    }

    /// How many of its rows come before this one, if it has that.
    #[inline]
    pub fn position(self, row: usize) -> Option<usize> {
        self.contains(row).then(|| (self.0 & ((1 << row) - 1)).count_ones() as usize)
    }

    /// How many rows it has.
    pub fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Its rows, in order.
    pub fn rows(self) -> impl Iterator<Item = usize> {
        (0..BAND).filter(move |&row| self.contains(row))
    }
}

/// The two earlier rows that a stored row is predicted from. They count the band's stored rows from 1; 0 is none.
#[derive(Clone, Copy, Default)]
pub struct Parents {
    pub first: u8,
    pub second: u8,
    /// How the row differs from them; below [`RELATIONS`].
    pub relation: u8,
}

/// The stored rows of a band. They are the same in all tables with as many cowries.
pub struct Band {
    pub stored: RowSet,
    parents: [Parents; BAND],
}

/// A neighbour that is stored in the same band.
struct Parent {
    /// As in [`Parents`].
    number: u8,
    /// How far from the end of the order its cowrie has moved, up to 3.
    place: u8,
    /// Whether that empties a pit (1), and whether it fills an empty one (2). Those decide what can be captured.
    change: u8,
}

impl Parent {
    fn new(layout: &Layout, neighbour: Neighbour, position: usize) -> Parent {
        let empties = layout.0[neighbour.place] == 1;
        let fills = layout.0[neighbour.place + 1] == 0;
        Parent {
            number: position as u8 + 1,
            place: (10 - neighbour.place).min(3) as u8,
            change: u8::from(empties) + 2 * u8::from(fills),
        }
    }
}

impl Band {
    /// A band is worked out when it is first needed, and then kept. All those of 12 cowries take 4 MB.
    #[inline]
    pub fn of(id: TableId, band: usize) -> &'static Band {
        type Bands = Box<[OnceLock<Box<Band>>]>;
        static BY_COWRIES: [OnceLock<Bands>; MAX_COWRIES as usize] = [const { OnceLock::new() }; _];
        let all = &BY_COWRIES[usize::from(id.cowries() - 1)];
        let all = all.get_or_init(|| (0..bands(id)).map(|_| OnceLock::new()).collect());
        all[band].get_or_init(|| Box::new(Band::new(id.cowries(), band)))
    }

    fn new(cowries: u8, band: usize) -> Band {
        let mut stored = RowSet::default();
        let mut parents = [Parents::default(); BAND];
        let layouts = ROWS.layouts_from(cowries, band * BAND).take(BAND).enumerate();
        let layouts = layouts.filter(|(_, layout)| is_stored(ROWS.movers_pieces(layout), cowries));
        for (position, (row, layout)) in layouts.enumerate() {
            stored.0 |= 1 << row;
            let as_parent = |near: Neighbour| Some(Parent::new(&layout, near, stored.position(row - near.back)?));
            let mut found = layout.neighbours(row).filter_map(as_parent);
            let mut own = Parents { first: position as u8, second: 0, relation: 0 };
            if let Some(parent) = found.next() {
                own.first = parent.number;
                own.relation = 5 * (1 + 4 * parent.place + parent.change);
            }
            if let Some(parent) = found.next() {
                own.second = parent.number;
                own.relation += 1 + parent.change;
            } else if own.first > 0 {
                own.second = parents[usize::from(own.first) - 1].first;
            }
            parents[position] = own;
        }
        Band { stored, parents }
    }

    /// Reads a little of each cache line.
    #[inline]
    pub fn touch(&self) -> u8 {
        self.parents.iter().step_by(21).fold(self.stored.0 as u8, |any, parents| any | parents.first)
    }

    /// Those of each stored row, in order.
    #[inline]
    pub fn parents(&self) -> &[Parents] {
        &self.parents[..self.stored.count()]
    }
}
