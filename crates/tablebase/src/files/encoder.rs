//! Compressing the tiles of a table.

use crate::files::codec::{BLANK, DISTANCE_LANES, Plane, Run, SIDE, Tile, VALUE_LANES, distance_context, members};
use crate::files::rans::Model;
#[cfg(target_arch = "x86_64")]
use crate::files::wide_encoder::{self, WideEncoder};

/// The tiles among which those of like length are found, to be coded side by side.
const BATCH: usize = 24;

/// Turns the tiles of one plane into model slots, and those into blocks.
pub struct Encoder {
    plane: Plane,
    symbols: usize,
    tile: Box<Tile>,
    /// The entry of each board's parent column.
    beside: Box<Tile>,
    /// Room for the slots of a batch of tiles.
    slots: Vec<u32>,
    words: Vec<u16>,
    #[cfg(target_arch = "x86_64")]
    wide: Option<WideEncoder>,
}

impl Encoder {
    /// For a plane whose entries are all below `symbols`.
    pub fn new(plane: Plane, symbols: usize) -> Encoder {
        Encoder {
            plane,
            symbols,
            tile: Box::new(BLANK),
            beside: Box::new(BLANK),
            slots: vec![0; SIDE * SIDE],
            words: Vec::new(),
            #[cfg(target_arch = "x86_64")]
            wide: WideEncoder::new(),
        }
    }

    /// The model slot of each coded entry of a tile. `entries` are the band's rows, whole.
    pub fn slots(&mut self, entries: &[u8], band: &Run, strip: &Run) -> &[u32] {
        let count = self.fill_slots(entries, band, strip, 0);
        &self.slots[..count]
    }

    /// Appends a tile's block.
    pub fn encode(&mut self, model: &Model, entries: &[u8], band: &Run, strip: &Run, out: &mut Vec<u8>) {
        let count = self.fill_slots(entries, band, strip, 0);
        match self.plane {
            Plane::Values => model.encode::<VALUE_LANES>(&mut self.slots[..count], &mut self.words, out),
            Plane::Distances(_) => model.encode::<DISTANCE_LANES>(&mut self.slots[..count], &mut self.words, out),
        }
    }

    /// Calls `each` with every strip and its block, in order. This is quicker than [`encode`](Self::encode).
    pub fn encode_band(
        &mut self,
        model: &Model,
        entries: &[u8],
        band: &Run,
        strips: &[Run],
        mut each: impl FnMut(&Run, &[u8]),
    ) {
        let mut blocks = [const { Vec::new() }; BATCH];
        for strips in strips.chunks(BATCH) {
            blocks.iter_mut().for_each(Vec::clear);
            self.encode_batch(model, entries, band, strips, &mut blocks);
            strips.iter().zip(&blocks).for_each(|(strip, block)| each(strip, block));
        }
    }

    fn encode_batch(&mut self, model: &Model, entries: &[u8], band: &Run, strips: &[Run], blocks: &mut [Vec<u8>]) {
        #[cfg(target_arch = "x86_64")]
        if let Some(mut wide) = self.wide.take_if(|_| strips.len() > 1) {
            // Tiles of values are all as long, so fewer are taken, which stay in the cache.
            let together = if self.plane == Plane::Values { wide_encoder::WIDTH / VALUE_LANES } else { BATCH };
            for (strips, blocks) in strips.chunks(together).zip(blocks.chunks_mut(together)) {
                let mut ends = vec![0];
                strips.iter().for_each(|strip| ends.push(self.fill_slots(entries, band, strip, ends[ends.len() - 1])));
                let mut tiles: Vec<_> = ends.windows(2).map(|ends| &self.slots[ends[0]..ends[1]]).zip(blocks).collect();
                match self.plane {
                    Plane::Values => wide.encode::<VALUE_LANES>(model, &mut tiles),
                    Plane::Distances(_) => wide.encode::<DISTANCE_LANES>(model, &mut tiles),
                }
            }
            self.wide = Some(wide);
            return;
        }
        strips.iter().zip(blocks).for_each(|(strip, block)| self.encode(model, entries, band, strip, block));
    }

    /// Writes a tile's slots from `start` on, and returns where they end.
    fn fill_slots(&mut self, entries: &[u8], band: &Run, strip: &Run, start: usize) -> usize {
        self.slots.resize(self.slots.len().max(start + SIDE * SIDE), 0);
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
            fn with_avx2(encoder: &mut Encoder, band: &Run, strip: &Run, start: usize) -> usize {
                encoder.tile_slots(band, strip, start, |tile, strip, out| shuffle_beside(tile, strip, out))
            }
            // SAFETY: the feature was just found.
            return unsafe { with_avx2(self, band, strip, start) };
        }
        self.tile_slots(band, strip, start, copy_beside)
    }

    #[inline(always)]
    fn tile_slots(&mut self, band: &Run, strip: &Run, start: usize, beside: impl Fn(&Tile, &Run, &mut Tile)) -> usize {
        if self.plane != Plane::Values {
            return self.distance_slots(band, start);
        }
        beside(&self.tile, strip, &mut self.beside);
        self.value_slots(band, strip, start)
    }

    /// Four rows are coded together, column by column; a short band is filled up with rows of zeros.
    #[inline(always)]
    fn value_slots(&mut self, band: &Run, strip: &Run, start: usize) -> usize {
        let n = self.symbols as u16;
        let stride = Model::stride(self.symbols) as u32;
        let rows = band.len.next_multiple_of(VALUE_LANES);
        let tile = &*self.tile;
        let beside = &*self.beside;
        let mut group = [[0; SIDE]; VALUE_LANES];
        for (top, out) in (0..rows).step_by(VALUE_LANES).zip(self.slots[start..].chunks_mut(VALUE_LANES * strip.len)) {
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
        start + rows * strip.len
    }

    #[inline(always)]
    fn distance_slots(&mut self, band: &Run, start: usize) -> usize {
        let stride = Model::stride(self.symbols);
        let tile = &*self.tile;
        let mut count = start;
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

/// Gives each place of `beside` the entry of its parent column.
fn copy_beside(tile: &Tile, strip: &Run, beside: &mut Tile) {
    for x in 0..strip.len {
        let parent = strip.parents(x)[0].checked_sub(1);
        beside.iter_mut().zip(tile).for_each(|(beside, row)| beside[x] = parent.map_or(0, |parent| row[parent]));
    }
}

/// [`copy_beside`], a half row at a time.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn shuffle_beside(tile: &Tile, strip: &Run, beside: &mut Tile) {
    use bytemuck::must_cast;
    use std::arch::x86_64::*;
    let parents: [__m256i; 2] = must_cast::<[u8; SIDE], _>(std::array::from_fn(|x| strip.parents(x)[0] as u8));
    // A shuffle reaches one quarter of a row, and gives 0 where its index has the top bit.
    let mut indexes = [parents; 4];
    for (quarter, halves) in (0..).zip(&mut indexes) {
        for half in halves {
            *half =
                _mm256_adds_epu8(_mm256_sub_epi8(*half, _mm256_set1_epi8(1 + 16 * quarter)), _mm256_set1_epi8(0x70));
        }
    }
    for (beside, &row) in beside.iter_mut().zip(tile) {
        let mut halves = [_mm256_setzero_si256(); 2];
        for (quarter, indexes) in must_cast::<_, [__m128i; 4]>(row).into_iter().zip(indexes) {
            for (half, indexes) in halves.iter_mut().zip(indexes) {
                *half = _mm256_or_si256(*half, _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(quarter), indexes));
            }
        }
        *beside = must_cast(halves);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::codec::{DISTANCE_CONTEXT, decode_distances, decode_values};
    use crate::index::TableId;

    /// The slots of a tile as `docs/formats.md` words them, one entry at a time.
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
            let [first, second] = band.parents(y);
            let [beside, _] = strip.parents(x);
            let symbol = at(y + 1, x + 1);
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
            let band = Run::band(id, number);
            let best = id.values() - 1;
            let values: Vec<u8> = (0..band.len * id.columns()).map(|_| rng.u8(..=best)).collect();
            let distances: Vec<u8> =
                values.iter().map(|&value| if value == best { rng.u8(1..90) } else { 0 }).collect();
            for strip in Run::strips(id).iter().rev().take(2) {
                let mut decoded = [BLANK; 2];
                for (plane, symbols, entries) in
                    [(Plane::Values, id.values().into(), &values), (Plane::Distances(0), 90, &distances)]
                {
                    let entry = |y: usize, x: usize| entries[y * id.columns() + strip.range().start + x];
                    let mut encoder = Encoder::new(plane, symbols);
                    let mut block = Vec::new();
                    let expected = plain_slots(plane, symbols, entry, &band, strip);
                    assert_eq!(encoder.slots(entries, &band, strip), expected);
                    let count = encoder.tile_slots(&band, strip, 0, copy_beside);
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

    #[test]
    #[cfg(target_arch = "x86_64")]
    fn a_band_is_coded_as_its_tiles_are_alone() {
        if WideEncoder::new().is_none() {
            // The test runner hides what `eprintln!` writes.
            let skipped = b"SKIPPED, for want of AVX2: the comparison of the wide encoder\n";
            return std::io::Write::write_all(&mut std::io::stderr(), skipped).unwrap();
        }
        let mut rng = fastrand::Rng::with_seed(6);
        for (seeds, number) in [(0, 0), (2, 21_126), (3, 5), (5, 777)] {
            let id = TableId::new(12, seeds).unwrap();
            let band = Run::band(id, number);
            let strips = Run::strips(id);
            for (plane, symbols) in [(Plane::Values, id.values()), (Plane::Distances(0), 90)] {
                // Tiles from empty to full, under a model that gives some symbols the least width and some nearly all.
                let shares: Vec<u8> = strips.iter().map(|_| rng.u8(..5)).collect();
                let entry = |at: usize| u8::from(rng.u8(..4) < shares[at % id.columns() / SIDE]) * rng.u8(..symbols);
                let entries: Vec<u8> = (0..band.len * id.columns()).map(entry).collect();
                let slots = plane.contexts(id) * Model::stride(symbols.into());
                let counts: Vec<u64> = (0..slots).map(|_| rng.u64(..1 << 30) >> rng.u32(..40)).collect();
                let model = Model::from_counts(symbols.into(), &counts);
                let mut blocks = Vec::new();
                let mut encoder = Encoder::new(plane, symbols.into());
                encoder.encode_band(&model, &entries, &band, &strips, |_, block| blocks.push(block.to_vec()));
                assert_eq!(blocks.len(), strips.len());
                for (strip, block) in strips.iter().zip(blocks) {
                    let mut alone = Vec::new();
                    encoder.encode(&model, &entries, &band, strip, &mut alone);
                    assert_eq!(block, alone);
                }
            }
        }
    }
}
