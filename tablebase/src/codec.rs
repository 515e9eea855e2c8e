//! Compressing one tile of a table: up to 64 rows by 64 columns.
//!
//! An entry is predicted from boards in its tile that differ from it by one piece moved one pit.
//! A *band* is the tiles of the same 64 rows, and a *strip* those of the same 64 columns.

use crate::index::{COLUMNS, ROWS, TableId};
use crate::rans::{Decoder, Model};
use kauri_rules::set_bits;
use std::ops::Range;

/// The rows and columns of a full tile.
pub const SIDE: usize = 64;

/// Row 0 stands for a parent outside the tile, and holds zeros. The tile's rows follow.
pub type Tile = [[u8; SIDE]; SIDE + 1];
/// A tile of zeros.
pub const BLANK: Tile = [[0; SIDE]; SIDE + 1];

const VALUE_LANES: usize = 4;
const DISTANCE_LANES: usize = 2;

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
static DISTANCE_CONTEXT: [[u16; 64]; 64] = {
    let mut table = [[0; 64]; 64];
    let mut cell = 0;
    while cell < 64 * 64 {
        let (first, second) = (cell / 64, cell % 64);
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
fn distance_context(tile: &Tile, [first, second]: [usize; 2], x: usize) -> usize {
    DISTANCE_CONTEXT[usize::from(tile[first][x].min(63))][usize::from(tile[second][x].min(63))].into()
}

/// The columns of a row that `wanted` accepts, in order.
#[inline(always)]
fn members(row: &[u8; SIDE], wanted: impl Fn(u8) -> bool) -> impl Iterator<Item = usize> {
    let mut flags = [0; SIDE];
    flags.iter_mut().zip(row).for_each(|(flag, &entry)| *flag = u8::from(wanted(entry)));
    // The product gathers the low bit of each byte in the top one.
    let bits = |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    let mask = flags.as_chunks().0.iter().rev().fold(0, |mask, flags| mask << 8 | bits(flags));
    set_bits(mask).map(|x| x % SIDE)
}

/// Turns the tiles of one plane into model slots, and those into blocks.
pub struct Encoder {
    plane: Plane,
    symbols: usize,
    tile: Box<Tile>,
    /// The entry of each board's parent column.
    beside: Box<Tile>,
    slots: Vec<u32>,
    words: Vec<u16>,
}

impl Encoder {
    /// For a plane whose entries are all below `symbols`.
    pub fn new(plane: Plane, symbols: usize) -> Encoder {
        let (tile, beside) = (Box::new(BLANK), Box::new(BLANK));
        Encoder { plane, symbols, tile, beside, slots: vec![0; SIDE * SIDE], words: Vec::new() }
    }

    /// The model slot of each coded entry of a tile. `entries` are the band's rows, whole.
    pub fn slots(&mut self, entries: &[u8], band: &Run, strip: &Run) -> &[u32] {
        let count = self.fill_slots(entries, band, strip);
        &self.slots[..count]
    }

    /// Appends a tile's block.
    pub fn encode(&mut self, model: &Model, entries: &[u8], band: &Run, strip: &Run, out: &mut Vec<u8>) {
        let count = self.fill_slots(entries, band, strip);
        match self.plane {
            Plane::Values => model.encode::<VALUE_LANES>(&mut self.slots[..count], &mut self.words, out),
            Plane::Distances(_) => model.encode::<DISTANCE_LANES>(&mut self.slots[..count], &mut self.words, out),
        }
    }

    fn fill_slots(&mut self, entries: &[u8], band: &Run, strip: &Run) -> usize {
        if band.len < SIDE || strip.len < SIDE {
            *self.tile = BLANK;
        }
        for (row, entries) in self.tile[1..].iter_mut().zip(entries.chunks(entries.len() / band.len)) {
            match entries[strip.number * SIDE..].first_chunk() {
                Some(full) => *row = *full,
                None => row[..strip.len].copy_from_slice(&entries[strip.range()]),
            }
        }
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            #[target_feature(enable = "avx2")]
            fn with_avx2(encoder: &mut Encoder, band: &Run, strip: &Run) -> usize {
                encoder.tile_slots(band, strip)
            }
            // SAFETY: the feature was just found.
            return unsafe { with_avx2(self, band, strip) };
        }
        self.tile_slots(band, strip)
    }

    #[inline(always)]
    fn tile_slots(&mut self, band: &Run, strip: &Run) -> usize {
        match self.plane {
            Plane::Values => self.value_slots(band, strip),
            Plane::Distances(_) => self.distance_slots(band),
        }
    }

    /// Four rows are coded together, column by column; a short band is filled up with rows of zeros.
    #[inline(always)]
    fn value_slots(&mut self, band: &Run, strip: &Run) -> usize {
        let (n, stride) = (self.symbols as u16, Model::stride(self.symbols) as u32);
        let rows = band.len.next_multiple_of(VALUE_LANES);
        let (tile, beside) = (&*self.tile, &mut *self.beside);
        for x in 0..strip.len {
            match strip.parents(x)[0].checked_sub(1) {
                Some(parent) => {
                    beside.iter_mut().zip(tile).for_each(|(beside, row)| beside[x % SIDE] = row[parent % SIDE])
                }
                None => beside.iter_mut().for_each(|beside| beside[x % SIDE] = 0),
            }
        }
        let mut group = [[0; SIDE]; VALUE_LANES];
        for (top, out) in (0..rows).step_by(VALUE_LANES).zip(self.slots.chunks_mut(VALUE_LANES * strip.len)) {
            for (y, slots) in (top..).zip(&mut group) {
                let [first, second] = band.parents(y);
                for (x, slot) in slots.iter_mut().enumerate() {
                    let pair = |high: u8, low: u8| u16::from(high).wrapping_mul(n).wrapping_add(low.into());
                    let above = u32::from(pair(tile[first][x], tile[second][x])).wrapping_mul(u32::from(n * n));
                    let context = above.wrapping_add(pair(beside[first][x], beside[y + 1][x]).into());
                    *slot = (context << stride.ilog2()) | u32::from(tile[y + 1][x]);
                }
            }
            for (x, out) in out.as_chunks_mut::<VALUE_LANES>().0.iter_mut().enumerate().take(SIDE) {
                *out = std::array::from_fn(|lane| group[lane][x]);
            }
        }
        rows * strip.len
    }

    #[inline(always)]
    fn distance_slots(&mut self, band: &Run) -> usize {
        let (stride, tile, mut count) = (Model::stride(self.symbols), &*self.tile, 0);
        for (y, row) in tile[1..=band.len].iter().enumerate() {
            let parents = band.parents(y);
            for (x, slot) in members(row, |distance| distance > 0).zip(&mut self.slots[count..]) {
                *slot = (distance_context(tile, parents, x) * stride + usize::from(row[x])) as u32;
                count += 1;
            }
        }
        count
    }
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
            let (beside, column) = (&earlier[strip.parents(x)[0]], &mut later[0]);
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

#[cfg(test)]
mod tests {
    use super::*;

    /// The slots of a tile as `docs/format.md` words them, one entry at a time.
    fn plain_slots(
        plane: Plane,
        symbols: usize,
        entry: impl Fn(usize, usize) -> u8,
        band: &Run,
        strip: &Run,
    ) -> Vec<u32> {
        let at =
            |y: usize, x: usize| if y == 0 || x == 0 || y > band.len { 0 } else { usize::from(entry(y - 1, x - 1)) };
        let mut slots = Vec::new();
        for (y, x) in (0..band.len.next_multiple_of(4)).flat_map(|y| (0..strip.len).map(move |x| (y, x))) {
            let ([first, second], [beside, _], symbol) = (band.parents(y), strip.parents(x), at(y + 1, x + 1));
            let (order, context) = match plane {
                Plane::Values => {
                    let around = [at(first, x + 1), at(second, x + 1), at(first, beside), at(y + 1, beside)];
                    ((y / 4, x, y), around.into_iter().fold(0, |context, value| context * symbols + value))
                }
                Plane::Distances(_) if symbol == 0 => continue,
                Plane::Distances(_) => {
                    ((y, x, 0), DISTANCE_CONTEXT[at(first, x + 1).min(63)][at(second, x + 1).min(63)].into())
                }
            };
            slots.push((order, (context * Model::stride(symbols) + symbol) as u32));
        }
        slots.sort_unstable();
        slots.into_iter().map(|(_, slot)| slot).collect()
    }

    #[test]
    fn tiles_of_every_shape_match_the_plain_coder_and_come_back_whole() {
        let mut rng = fastrand::Rng::with_seed(3);
        for (cowries, seeds, number) in [(1, 0, 0), (2, 2, 1), (12, 3, 21_126), (12, 4, 777), (1, 7, 0)] {
            let id = TableId::new(cowries, seeds).unwrap();
            let (band, best) = (Run::band(id, number), id.values() - 1);
            let values: Vec<u8> = (0..band.len * id.columns()).map(|_| rng.u8(..=best)).collect();
            let distances: Vec<u8> =
                values.iter().map(|&value| if value == best { rng.u8(1..90) } else { 0 }).collect();
            for strip in Run::strips(id).iter().rev().take(2) {
                let mut decoded = [BLANK; 2];
                for (plane, symbols, entries) in
                    [(Plane::Values, id.values().into(), &values), (Plane::Distances(0), 90, &distances)]
                {
                    let entry = |y: usize, x: usize| entries[y * id.columns() + strip.range().start + x];
                    let (mut encoder, mut block) = (Encoder::new(plane, symbols), Vec::new());
                    let expected = plain_slots(plane, symbols, entry, &band, strip);
                    assert_eq!(encoder.slots(entries, &band, strip), expected);
                    let count = encoder.tile_slots(&band, strip);
                    assert_eq!(encoder.slots[..count], expected);

                    let model = Model::from_counts(symbols, &vec![1; plane.contexts(id) * Model::stride(symbols)]);
                    encoder.encode(&model, entries, &band, strip, &mut block);
                    let [value_tile, distance_tile] = &mut decoded;
                    assert!(match plane {
                        Plane::Values => decode_values(id, &model, &block, &band, strip, value_tile),
                        Plane::Distances(_) => decode_distances(&model, &block, &band, value_tile, best, distance_tile),
                    });
                    let tile = &decoded[usize::from(plane.number())];
                    assert!((0..band.len).all(|y| (0..strip.len).all(|x| tile[y + 1][x] == entry(y, x))));
                }
            }
        }
    }
}
