//! Decoding 16 value tiles of one strip side by side, one in each lane of an AVX2 vector.
//!
//! One tile is a chain of dependent steps, but the tiles of a strip take the same steps with other numbers.
//! [`decode_values`](crate::files::codec::decode_values) is the plain twin.

use crate::files::codec::{Run, SIDE};
use crate::files::rans::{FLOOR, GROUP, Model, PRECISION, TOTAL};
use bytemuck::must_cast;
use std::arch::x86_64::*;
use std::array::from_fn;

/// The tiles decoded together.
pub const TILES: usize = 16;
/// Fewer tiles than this are quicker one by one.
pub const FEWEST_TILES: usize = 4;
/// The rows that are coded together, column by column.
const ROWS: usize = 4;
/// A stream has its states, and at most a word for each entry. Eight words are read at a time.
const WORDS: usize = 2 * ROWS + SIDE * SIDE + 8;

/// One row of every tile. Column 0 stands for a parent outside the tile.
type Row = [__m128i; SIDE + 1];

/// The decoded tiles, and room to work in.
pub struct WideDecoder {
    /// Row 0 stands for a parent outside the tile.
    cells: Box<[Row; SIDE + 1]>,
    words: Box<[[u16; WORDS]; TILES]>,
}

/// Eight numbers of each tile, as eight vectors with a lane for each tile. A tile's begin at
/// `STRIDE * tile + SCALE * place`.
///
/// This and [`symbol`] must be inlined to be fast, which a function with target features cannot demand.
///
/// # Safety
///
/// The processor must have AVX2.
#[inline(always)]
unsafe fn transposed<const SCALE: usize, const STRIDE: usize>(numbers: &[u16], places: __m256i) -> [__m256i; 8] {
    let last_place =
        (numbers.len().checked_sub(STRIDE * (TILES - 1) + 8).expect("every tile has numbers") / SCALE).min(0xffff);
    // SAFETY: the caller vouches for the feature, and no place is past the last whose numbers lie in the slice.
    unsafe {
        let places = _mm256_min_epu16(places, _mm256_set1_epi16(last_place as i16));
        // Reading the lanes back from memory is quicker than extracting each.
        let places = std::hint::black_box(must_cast::<_, [u16; TILES]>(places));
        let [mut a, mut b] = [[_mm256_setzero_si256(); 8]; 2];
        for (tile, a) in a.iter_mut().enumerate() {
            let low = numbers.as_ptr().add(STRIDE * tile + SCALE * usize::from(places[tile]));
            let high = numbers.as_ptr().add(STRIDE * (tile + 8) + SCALE * usize::from(places[tile + 8]));
            *a = _mm256_loadu2_m128i(high.cast(), low.cast());
        }
        for i in [0, 2, 4, 6] {
            b[i] = _mm256_unpacklo_epi16(a[i], a[i + 1]);
            b[i + 1] = _mm256_unpackhi_epi16(a[i], a[i + 1]);
        }
        for (i, from) in [(0, 0), (2, 1), (4, 4), (6, 5)] {
            a[i] = _mm256_unpacklo_epi32(b[from], b[from + 2]);
            a[i + 1] = _mm256_unpackhi_epi32(b[from], b[from + 2]);
        }
        for i in 0..4 {
            b[2 * i] = _mm256_unpacklo_epi64(a[i], a[i + 4]);
            b[2 * i + 1] = _mm256_unpackhi_epi64(a[i], a[i + 4]);
        }
        b
    }
}

/// Decodes a symbol of each tile, and says which states took `word`. A state's halves are as unpacking orders them.
///
/// # Safety
///
/// The processor must have AVX2.
#[inline(always)]
unsafe fn symbol<const WIDE: bool>(
    rows: &[[u16; GROUP]],
    context: __m256i,
    state: &mut [__m256i; 2],
    word: __m256i,
) -> (__m256i, __m256i) {
    // SAFETY: the caller vouches for the feature.
    unsafe {
        let zero = _mm256_setzero_si256();
        let ones = _mm256_set1_epi16(-1);
        let low_bits = _mm256_set1_epi32(i32::from(TOTAL) - 1);
        let point = _mm256_packus_epi32(_mm256_and_si256(state[0], low_bits), _mm256_and_si256(state[1], low_bits));
        // Counted from just past the point, the bounds above it are small, and the others are just short of wrapping.
        let past = _mm256_sub_epi16(point, ones);
        let mut symbol = zero;
        let mut above = ones;
        let mut below = _mm256_xor_si256(point, ones);
        for &(from, seen) in &[(1, 0), (8, 1)][..1 + usize::from(WIDE)] {
            for &bound in &transposed::<GROUP, 0>(&rows.as_flattened()[from..], context)[seen..] {
                let offset = _mm256_sub_epi16(bound, past);
                symbol = _mm256_add_epi16(symbol, _mm256_srli_epi16(offset, 15));
                above = _mm256_min_epu16(above, offset);
                below = _mm256_max_epu16(below, offset);
            }
        }
        let (width, within, mut took) = (_mm256_sub_epi16(above, below), _mm256_xor_si256(below, ones), [zero; 2]);
        let halves = [
            [
                _mm256_unpacklo_epi16(width, zero),
                _mm256_unpacklo_epi16(within, zero),
                _mm256_unpacklo_epi16(word, zero),
            ],
            [
                _mm256_unpackhi_epi16(width, zero),
                _mm256_unpackhi_epi16(within, zero),
                _mm256_unpackhi_epi16(word, zero),
            ],
        ];
        for (half, &[width, within, word]) in halves.iter().enumerate() {
            let left =
                _mm256_add_epi32(_mm256_mullo_epi32(width, _mm256_srli_epi32(state[half], PRECISION as i32)), within);
            took[half] = _mm256_cmpeq_epi32(_mm256_srli_epi32(left, 16), zero);
            state[half] = _mm256_blendv_epi8(left, _mm256_or_si256(_mm256_slli_epi32(left, 16), word), took[half]);
        }
        (symbol, _mm256_packs_epi32(took[0], took[1]))
    }
}

impl WideDecoder {
    /// `None` if the processor cannot decode so, or the model has too many symbols.
    pub fn new(symbols: u8) -> Option<WideDecoder> {
        let fits = is_x86_feature_detected!("avx2") && Model::stride(symbols.into()) == GROUP;
        fits.then(|| WideDecoder { cells: bytemuck::zeroed_box(), words: bytemuck::zeroed_box() })
    }

    /// An entry of one of the tiles.
    pub fn get(&self, tile: usize, row: usize, column: usize) -> u8 {
        must_cast::<_, [u8; TILES]>(self.cells[row + 1][column + 1])[tile]
    }

    /// One row of each tile.
    pub fn rows(&self, row: usize) -> [[u8; SIDE]; TILES] {
        let mut rows = [[must_cast::<_, __m128i>(0u128); SIDE / TILES]; TILES];
        for (part, cells) in self.cells[row + 1][1..].as_chunks::<TILES>().0.iter().enumerate() {
            // Interleaving the two halves four times over transposes 16 by 16.
            let interleave = |old: [__m128i; TILES], _| {
                // SAFETY: every x86-64 processor has SSE2.
                from_fn(|at| unsafe {
                    if at % 2 == 0 {
                        _mm_unpacklo_epi8(old[at / 2], old[at / 2 + 8])
                    } else {
                        _mm_unpackhi_epi8(old[at / 2], old[at / 2 + 8])
                    }
                })
            };
            rows.iter_mut().zip((0..4).fold(*cells, interleave)).for_each(|(row, sixteen)| row[part] = sixteen);
        }
        must_cast(rows)
    }

    /// Decodes blocks of full bands. False if any is malformed.
    pub fn decode(&mut self, symbols: u8, model: &Model, blocks: [(&[u8], &Run); TILES], strip: &Run) -> bool {
        for (words, (block, _)) in self.words.iter_mut().zip(blocks) {
            if block.len() % 2 == 1 || !(4 * ROWS..=2 * (WORDS - 8)).contains(&block.len()) {
                return false;
            }
            bytemuck::cast_slice_mut(words)[..block.len()].copy_from_slice(block);
        }
        let rows = model.rows();
        let bands = blocks.map(|(_, band)| band);
        // SAFETY: `new` found the feature.
        let read = unsafe {
            if symbols > 8 {
                self.run::<true>(symbols, rows, bands, strip)
            } else {
                self.run::<false>(symbols, rows, bands, strip)
            }
        };
        read.is_some_and(|read| read.iter().zip(blocks).all(|(&read, (block, _))| 2 * usize::from(read) == block.len()))
    }

    /// For each tile, its parent row if that lies above `top`; and for each row from `top`, the tiles whose parent it is.
    #[target_feature(enable = "avx2")]
    fn parent_row(&self, parents: [u8; TILES], top: usize, out: &mut Row) -> [__m256i; ROWS - 1] {
        let tiles_of = |row: usize| _mm_cmpeq_epi8(must_cast(parents), _mm_set1_epi8(row as i8));
        out.fill(_mm_setzero_si128());
        let wanted = parents.iter().fold(0u64, |rows, &row| rows | 1 << row);
        for row in kauri_rules::set_bits(wanted & !1).take_while(|&row| row < top) {
            let tiles = tiles_of(row);
            out.iter_mut()
                .zip(&self.cells[row])
                .for_each(|(out, &cell)| *out = _mm_or_si128(*out, _mm_and_si128(cell, tiles)));
        }
        from_fn(|earlier| _mm256_cvtepi8_epi16(tiles_of(top + earlier)))
    }

    /// The words read of each stream, if all end as they should.
    #[target_feature(enable = "avx2")]
    fn run<const WIDE: bool>(
        &mut self,
        n: u8,
        rows: &[[u16; GROUP]],
        bands: [&Run; TILES],
        strip: &Run,
    ) -> Option<[u16; TILES]> {
        // SAFETY: this function has the feature.
        let head = unsafe { transposed::<1, WORDS>(self.words.as_flattened(), _mm256_setzero_si256()) };
        let mut states: [_; ROWS] = from_fn(|lane| {
            [
                _mm256_unpacklo_epi16(head[2 * lane], head[2 * lane + 1]),
                _mm256_unpackhi_epi16(head[2 * lane], head[2 * lane + 1]),
            ]
        });
        let mut read = _mm256_set1_epi16(2 * ROWS as i16);
        let n = _mm256_set1_epi16(n.into());
        let pair = |high: __m256i, low: __m256i, scale: __m256i| _mm256_add_epi16(_mm256_mullo_epi16(high, scale), low);
        let narrow = |wide: __m256i| _mm_packus_epi16(_mm256_castsi256_si128(wide), _mm256_extracti128_si256(wide, 1));
        let mut above = [[[_mm_setzero_si128(); SIDE + 1]; 2]; ROWS];
        for top in (1..=SIDE).step_by(ROWS) {
            let in_group: [[_; 2]; ROWS] = from_fn(|lane| {
                from_fn(|nth| {
                    self.parent_row(
                        bands.map(|band| band.parents(top - 1 + lane)[nth] as u8),
                        top,
                        &mut above[lane][nth],
                    )
                })
            });
            for x in 1..=strip.len.min(SIDE) {
                let beside = strip.parents(x - 1)[0];
                // SAFETY: this function has the feature.
                let mut next = unsafe { transposed::<1, WORDS>(self.words.as_flattened(), read) };
                let mut column = [_mm256_setzero_si256(); ROWS];
                macro_rules! each_row {
                    ($($lane:literal)*) => {$(
                        let mut parents = [_mm256_cvtepu8_epi16(above[$lane][0][x]), _mm256_cvtepu8_epi16(above[$lane][1][x])];
                        for (parent, masks) in parents.iter_mut().zip(&in_group[$lane]) {
                            for (&earlier, &tiles) in column[..$lane].iter().zip(masks) {
                                *parent = _mm256_or_si256(*parent, _mm256_and_si256(earlier, tiles));
                            }
                        }
                        above[$lane][0][x] = narrow(parents[0]);
                        let left = pair(_mm256_cvtepu8_epi16(above[$lane][0][beside]), _mm256_cvtepu8_epi16(self.cells[top + $lane][beside]), n);
                        let context = pair(pair(parents[0], parents[1], n), left, _mm256_mullo_epi16(n, n));
                        // SAFETY: this function has the feature.
                        let (decoded, took) = unsafe { symbol::<WIDE>(rows, context, &mut states[$lane], next[0]) };
                        column[$lane] = decoded;
                        read = _mm256_sub_epi16(read, took);
                        self.cells[top + $lane][x] = narrow(column[$lane]);
                        for at in 0..ROWS - 1 {
                            next[at] = _mm256_blendv_epi8(next[at], next[at + 1], took);
                        }
                    )*};
                }
                each_row!(0 1 2 3);
            }
        }
        must_cast::<_, [u32; ROWS * TILES]>(states).iter().all(|&state| state == FLOOR).then(|| must_cast(read))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::codec::{BLANK, Plane, decode_values};
    use crate::files::encoder::Encoder;
    use crate::index::TableId;

    #[test]
    fn tiles_side_by_side_equal_those_decoded_alone() {
        let mut rng = fastrand::Rng::with_seed(4);
        for seeds in [0, 2, 3, 4, 6] {
            let id = TableId::new(12, seeds).unwrap();
            let Some(mut decoder) = WideDecoder::new(id.values()) else {
                // The test runner hides what `eprintln!` writes.
                let skipped = b"SKIPPED, for want of AVX2: the comparison of the wide decoder\n";
                return std::io::Write::write_all(&mut std::io::stderr(), skipped).unwrap();
            };
            let symbols = usize::from(id.values());
            let strips = Run::strips(id);
            let counts: Vec<u64> = (0..Plane::Values.contexts(id) * GROUP).map(|_| rng.u64(..3).pow(12)).collect();
            let model = Model::from_counts(symbols, &counts);
            for strip in [&strips[0], strips.last().unwrap()] {
                let bands: [Run; TILES] = from_fn(|_| Run::band(id, rng.usize(..21_126)));
                let mut blocks = bands.each_ref().map(|band| {
                    let (mut values, mut block) = (vec![0; SIDE * id.columns()], Vec::new());
                    values
                        .chunks_mut(id.columns())
                        .for_each(|row| row[strip.range()].fill_with(|| rng.u8(..id.values())));
                    Encoder::new(Plane::Values, symbols).encode(&model, &values, band, strip, &mut block);
                    block
                });
                assert!(decoder.decode(id.values(), &model, from_fn(|tile| (&blocks[tile][..], &bands[tile])), strip));
                for (tile, (block, band)) in blocks.iter().zip(&bands).enumerate() {
                    let mut alone = BLANK;
                    assert!(decode_values(id, &model, block, band, strip, &mut alone));
                    assert!((0..SIDE).all(|y| (0..strip.len).all(|x| decoder.get(tile, y, x) == alone[y + 1][x])));
                    assert!((0..SIDE).all(|y| decoder.rows(y)[tile][..strip.len] == alone[y + 1][..strip.len]));
                }
                blocks[9][3] ^= 0x55;
                assert!(!decoder.decode(id.values(), &model, from_fn(|tile| (&blocks[tile][..], &bands[tile])), strip));
            }
        }
    }
}
