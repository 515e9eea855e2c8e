//! The tiles of format version 1, of up to 64 rows by 64 columns, and decoding one.

use super::rans::{Decoder, Model};
use crate::index::{Order, layouts};

/// The rows and columns of a full tile.
pub const SIDE: usize = 64;
pub const DISTANCE_CONTEXTS: usize = 64 * 8;
const VALUE_LANES: usize = 4;
const DISTANCE_LANES: usize = 2;

/// Row 0 and column 0 stand for a parent outside the tile, and hold zeros. The tile's own follow.
pub type Tile = [[u8; SIDE + 1]; SIDE + 1];
pub const BLANK: Tile = [[0; SIDE + 1]; SIDE + 1];

/// The rows or the columns of a tile, with the two parents of each.
pub struct Run {
    pub number: usize,
    pub len: usize,
    parents: [[u8; 2]; SIDE],
}

impl Run {
    pub fn new(order: Order, pieces: u8, number: usize) -> Run {
        let len = (layouts(pieces) - number * SIDE).min(SIDE);
        let mut parents = [[0; 2]; SIDE];
        for (at, layout) in order.layouts_from(pieces, number * SIDE).take(len).enumerate().skip(1) {
            let mut found = layout.neighbours(at).map(|near| (at + 1 - near.back) as u8);
            let first = found.next().unwrap_or(at as u8);
            let second = found.next().unwrap_or(parents[usize::from(first) - 1][0]);
            parents[at] = [first, second];
        }
        Run { number, len, parents }
    }

    #[inline(always)]
    fn parents(&self, at: usize) -> [usize; 2] {
        self.parents[at].map(usize::from)
    }
}

/// The values in `block`, which has `symbols` of them, unless it is malformed.
pub fn decode_values(model: &Model, symbols: usize, block: &[u8], rows: &Run, columns: &Run) -> Option<Tile> {
    let mut decoder = Decoder::<VALUE_LANES>::new(model, block)?;
    let mut tile = BLANK;
    for top in (0..rows.len).step_by(VALUE_LANES) {
        for x in 0..columns.len {
            let [beside, _] = columns.parents(x);
            for (lane, y) in (top..top + VALUE_LANES).enumerate() {
                let [first, second] = rows.parents(y);
                let around = [tile[first][x + 1], tile[second][x + 1], tile[first][beside], tile[y + 1][beside]];
                let context = around.into_iter().fold(0, |context, value| context * symbols + usize::from(value));
                tile[y + 1][x + 1] = decoder.symbol(lane, context);
            }
        }
    }
    decoder.is_whole().then_some(tile)
}

/// The context of a distance, by the distances of its two parent rows.
fn distance_context(first: u8, second: u8) -> usize {
    let first = usize::from(first.min(63));
    let second = usize::from(second.min(63));
    if first == 0 {
        return 8 * second;
    }
    let relation = match second as isize - first as isize {
        _ if second == 0 => 1,
        0 => 2,
        -2..=-1 => 3,
        ..=-3 => 4,
        1..=2 => 5,
        3..=8 => 6,
        9.. => 7,
    };
    8 * first + relation
}

/// The distances of the boards that `values` says are worth `value`, unless the block is malformed.
pub fn decode_distances(model: &Model, block: &[u8], rows: &Run, values: &Tile, value: u8) -> Option<Tile> {
    let places = (1..=rows.len).flat_map(|y| (1..=SIDE).map(move |x| (y, x)));
    let mut places = places.filter(|&(y, x)| values[y][x] == value).peekable();
    let mut tile = BLANK;
    if places.peek().is_none() {
        return block.is_empty().then_some(tile);
    }
    let mut decoder = Decoder::<DISTANCE_LANES>::new(model, block)?;
    for (count, (y, x)) in places.enumerate() {
        let [first, second] = rows.parents(y - 1);
        tile[y][x] = decoder.symbol(count % DISTANCE_LANES, distance_context(tile[first][x], tile[second][x]));
        if tile[y][x] == 0 {
            return None;
        }
    }
    decoder.is_whole().then_some(tile)
}
