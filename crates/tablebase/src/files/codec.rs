//! The tiles of a table, of up to 64 rows by 64 columns, and decoding one.
//!
//! An entry is predicted from boards in its tile that differ from it by one piece moved one pit.
//! A *band* is the tiles of the same 64 rows, and a *strip* those of the same 64 columns.

use crate::files::rans::{Decoder, Model};
use crate::index::{COLUMNS, ROWS, TableId};
use kauri_rules::set_bits;
use std::ops::Range;

/// The rows and columns of a full tile.
pub const SIDE: usize = 64;

/// Row 0 stands for a parent outside the tile, and holds zeros. The tile's rows follow.
pub type Tile = [[u8; SIDE]; SIDE + 1];
/// A tile of zeros.
pub const BLANK: Tile = [[0; SIDE]; SIDE + 1];

pub(crate) const VALUE_LANES: usize = 4;
pub(crate) const DISTANCE_LANES: usize = 2;

/// One of the things a table holds for its boards. Each is a section of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Plane {
    /// The number of each board's value.
    Values,
    /// The distance of each board that has the `n`th best value, a favourable one; 0 for the rest.
    Distances(u8),
}

impl Plane {
    /// The plane that holds the distances of boards with this value, if it is favourable.
    pub fn of_distances(id: TableId, value: u8) -> Option<Plane> {
        (value > id.seeds()).then(|| Plane::Distances(id.values() - 1 - value))
    }

    pub(crate) fn number(self) -> u8 {
        match self {
            Plane::Values => 0,
            Plane::Distances(nth) => nth + 1,
        }
    }

    /// The number of contexts in the plane's model.
    pub fn contexts(self, id: TableId) -> usize {
        match self {
            Plane::Values => usize::from(id.values()).pow(4),
            Plane::Distances(_) => 64 * 8,
        }
    }

    /// What one row adds to the table's content hash, whose halves are sums modulo 2⁶⁴.
    pub fn hash(self, row: usize, entries: &[u8]) -> [u64; 2] {
        let hash = xxhash_rust::xxh3::xxh3_128_with_seed(entries, u64::from(self.number()) << 32 | row as u64);
        [(hash >> 64) as u64, hash as u64]
    }
}

/// The rows of a band or the columns of a strip, with the parents of each.
#[derive(Clone)]
pub struct Run {
    /// The band's or strip's number.
    pub number: usize,
    /// How many rows or columns it has.
    pub len: usize,
    parents: [[u8; 2]; SIDE],
}

impl Run {
    /// The rows of a band.
    pub fn band(id: TableId, number: usize) -> Run {
        let len = (id.rows() - number * SIDE).min(SIDE);
        Run { number, len, parents: ROWS.parents(id.cowries(), number * SIDE, len) }
    }

    /// The columns of every strip.
    pub fn strips(id: TableId) -> Vec<Run> {
        let strip = |number: usize| {
            let len = (id.columns() - number * SIDE).min(SIDE);
            Run { number, len, parents: COLUMNS.parents(id.seeds(), number * SIDE, len) }
        };
        (0..id.columns().div_ceil(SIDE)).map(strip).collect()
    }

    /// The rows or columns.
    pub fn range(&self) -> Range<usize> {
        self.number * SIDE..self.number * SIDE + self.len
    }

    #[inline(always)]
    pub(crate) fn parents(&self, at: usize) -> [usize; 2] {
        self.parents[at % SIDE].map(|parent| usize::from(parent) % SIDE)
    }
}

/// The context of a distance, by the distances of its two parent rows, each cut off at 63.
pub(crate) static DISTANCE_CONTEXT: [[u16; 64]; 64] = {
    let mut table = [[0; 64]; 64];
    let mut cell = 0;
    while cell < 64 * 64 {
        let first = cell / 64;
        let second = cell % 64;
        table[first][second] = match (first, second as isize - first as isize) {
            (0, _) => 8 * second,
            _ if second == 0 => 8 * first + 1,
            (_, 0) => 8 * first + 2,
            (_, -2..=-1) => 8 * first + 3,
            (_, ..=-3) => 8 * first + 4,
            (_, 1..=2) => 8 * first + 5,
            (_, 3..=8) => 8 * first + 6,
            _ => 8 * first + 7,
        } as u16;
        cell += 1;
    }
    table
};

#[inline(always)]
pub(crate) fn distance_context(tile: &Tile, [first, second]: [usize; 2], x: usize) -> usize {
    DISTANCE_CONTEXT[usize::from(tile[first][x].min(63))][usize::from(tile[second][x].min(63))].into()
}

/// The columns of a row that `wanted` accepts, in order.
#[inline(always)]
pub(crate) fn members(row: &[u8; SIDE], wanted: impl Fn(u8) -> bool) -> impl Iterator<Item = usize> {
    let mut flags = [0; SIDE];
    flags.iter_mut().zip(row).for_each(|(flag, &entry)| *flag = if wanted(entry) { u8::MAX } else { 0 });
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE2.
    let bits = |flags: &[u8; 16]| unsafe { std::arch::x86_64::_mm_movemask_epi8(bytemuck::must_cast(*flags)) as u64 };
    #[cfg(not(target_arch = "x86_64"))]
    let bits = |flags: &[u8; 16]| flags.iter().rfold(0, |bits, &flag| bits << 1 | u64::from(flag & 1));
    set_bits(flags.as_chunks().0.iter().rfold(0, |mask, flags| mask << 16 | bits(flags))).map(|x| x % SIDE)
}

/// Fills `tile` with the values in `block`. False if the block is malformed.
pub(crate) fn decode_values(
    id: TableId,
    model: &Model,
    block: &[u8],
    band: &Run,
    strip: &Run,
    tile: &mut Tile,
) -> bool {
    let Some((mut decoder, mut states)) = Decoder::new::<VALUE_LANES>(model, block) else { return false };
    let n = usize::from(id.values());
    *tile = BLANK;
    // Stored by columns, with column 0 for a parent outside the tile, like row 0.
    let mut columns = [[0u8; SIDE + 1]; SIDE + 1];
    for top in (0..band.len).step_by(VALUE_LANES) {
        let parents: [[usize; 2]; VALUE_LANES] = std::array::from_fn(|lane| band.parents(top + lane));
        let top = top % SIDE / VALUE_LANES * VALUE_LANES + 1;
        for x in 0..strip.len.min(SIDE) {
            let (earlier, later) = columns.split_at_mut(x + 1);
            let beside = &earlier[strip.parents(x)[0]];
            let column = &mut later[0];
            for (lane, [first, second]) in parents.into_iter().enumerate() {
                let pair = |high: u8, low: u8| usize::from(high) * n + usize::from(low);
                let context = pair(column[first], column[second]) * (n * n) + pair(beside[first], beside[top + lane]);
                column[top + lane] = decoder.symbol(&mut states[lane], context);
                tile[top + lane][x] = column[top + lane];
            }
        }
    }
    decoder.is_whole(&states)
}

/// Fills `tile` with the distances of the boards that `values` says are worth `value`.
/// False if the block is malformed.
pub(crate) fn decode_distances(
    model: &Model,
    block: &[u8],
    band: &Run,
    values: &Tile,
    value: u8,
    tile: &mut Tile,
) -> bool {
    *tile = BLANK;
    let Some((mut decoder, mut states)) = Decoder::new::<DISTANCE_LANES>(model, block) else {
        return block.is_empty() && !values[1..=band.len].as_flattened().contains(&value);
    };
    let mut positive = true;
    for y in 0..band.len {
        let parents = band.parents(y);
        for x in members(&values[y + 1], |held| held == value) {
            let distance = decoder.symbol(&mut states[0], distance_context(tile, parents, x));
            states = [states[1], states[0]];
            positive &= distance > 0;
            tile[y + 1][x] = distance;
        }
    }
    positive && decoder.is_whole(&states)
}

/// Joins two parts of a content hash.
pub fn add_hashes(first: [u64; 2], second: [u64; 2]) -> [u64; 2] {
    [first[0].wrapping_add(second[0]), first[1].wrapping_add(second[1])]
}
