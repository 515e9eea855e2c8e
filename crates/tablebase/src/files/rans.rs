//! Entropy coding: range asymmetric numeral systems (rANS) with a fixed model.
//!
//! A stream is the starting states of its lanes (32 bits each) and then 16-bit words, all little-endian.
//! Symbols go to the lanes in turn, which lets the processor work on several at once.

pub const PRECISION: u32 = 14;
pub const TOTAL: u16 = 1 << PRECISION;
/// Between symbols a state is at least this, and a whole stream ends on it.
pub const FLOOR: u32 = 1 << 16;
/// Bounds compared at once.
pub const GROUP: usize = 16;

/// How likely each symbol is in each context.
///
/// A context has a row of rising bounds: symbol `s` owns `row[s]..row[s + 1]` of `0..TOTAL`.
/// Rows are padded with `TOTAL` to a multiple of 16. A *slot* is the index of a symbol's lower bound.
pub struct Model {
    stride: usize,
    bounds: Vec<u16>,
}

impl Model {
    /// The length of a row.
    pub fn stride(symbols: usize) -> usize {
        (symbols + 1).next_multiple_of(GROUP)
    }

    /// A model from the number of times each slot was seen. Every symbol stays possible.
    pub fn from_counts(symbols: usize, counts: &[u64]) -> Model {
        let stride = Model::stride(symbols);
        let mut bounds = vec![TOTAL; counts.len()];
        for (counts, row) in counts.chunks(stride).zip(bounds.chunks_mut(stride)) {
            let weight = |symbol: usize| 8 * counts[symbol] + 1;
            let all = (0..symbols).map(weight).sum::<u64>();
            let shared = u64::from(TOTAL) - symbols as u64;
            let mut below = 0;
            for (symbol, bound) in row[..symbols].iter_mut().enumerate() {
                *bound = (below * shared / all) as u16 + symbol as u16;
                below += weight(symbol);
            }
        }
        Model { stride, bounds }
    }

    /// The row of each context, for a model whose stride is 16.
    #[cfg(target_arch = "x86_64")]
    pub(crate) fn rows(&self) -> &[[u16; GROUP]] {
        self.bounds.as_chunks().0
    }

    /// The bounds, little-endian.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.bounds.iter().flat_map(|bound| bound.to_le_bytes()).collect()
    }

    /// The model in `bytes`, unless a row is malformed.
    pub(crate) fn from_bytes(symbols: usize, bytes: &[u8]) -> Option<Model> {
        let stride = Model::stride(symbols);
        let bounds: Vec<u16> = bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
        let sound = |row: &[u16]| {
            let rising = row[..symbols].iter().zip(&row[1..]).fold(true, |rising, (low, high)| rising & (low < high));
            rising && row[0] == 0 && row[symbols..].iter().all(|&bound| bound == TOTAL)
        };
        bounds.chunks_exact(stride).all(sound).then_some(Model { stride, bounds })
    }

    /// A slot's high bound above its low one.
    #[inline(always)]
    pub(crate) fn bounds_of(&self, slot: u32) -> u32 {
        let pair = self.bounds[slot as usize..slot as usize + 2].try_into();
        pair.map_or(0, |[low, high]: [u16; 2]| u32::from(high) << 16 | u32::from(low))
    }

    /// Appends the stream for `slots`, which are used up. An empty list makes an empty stream.
    pub(crate) fn encode<const LANES: usize>(&self, slots: &mut [u32], words: &mut Vec<u16>, out: &mut Vec<u8>) {
        if slots.is_empty() {
            return;
        }
        for slot in slots.iter_mut() {
            // The subtraction makes the high bound a width.
            let pair = self.bounds_of(*slot);
            *slot = pair - (pair << 16);
        }
        if words.len() <= slots.len() {
            words.resize(slots.len() + 1, 0);
        }
        let words = &mut words[..=slots.len()];
        let mut at = slots.len();
        let mut states = [FLOOR; LANES];
        let mut put = |state: &mut u32, range: u32| {
            let start = range & 0xffff;
            let width = range >> 16;
            let full = *state >> (32 - PRECISION) >= width;
            words[at] = *state as u16;
            at -= usize::from(full);
            let kept = std::hint::select_unpredictable(full, *state >> 16, *state);
            *state = kept + start + kept / width.max(1) * (u32::from(TOTAL) - width);
        };
        let (rounds, last) = slots.as_chunks::<LANES>();
        last.iter().enumerate().rev().for_each(|(lane, &range)| put(&mut states[lane], range));
        for &round in rounds.iter().rev() {
            (0..LANES).rev().for_each(|lane| put(&mut states[lane], round[lane]));
        }
        out.extend(states.iter().flat_map(|state| state.to_le_bytes()));
        out.extend(words[at + 1..].iter().flat_map(|word| word.to_le_bytes()));
    }
}

/// How many of `bounds` are at most `point`.
#[inline(always)]
fn reached(bounds: &[u16; GROUP], point: u16) -> usize {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE2.
    unsafe {
        use std::arch::x86_64::*;
        let halves: [__m128i; 2] = bytemuck::must_cast(*bounds);
        let above = |half: usize| _mm_cmpgt_epi16(halves[half], _mm_set1_epi16(point as i16));
        (_mm_movemask_epi8(_mm_packs_epi16(above(0), above(1))) | 1 << GROUP).trailing_zeros() as usize
    }
    #[cfg(not(target_arch = "x86_64"))]
    reached_plain(bounds, point)
}

#[cfg(any(test, not(target_arch = "x86_64")))]
fn reached_plain(bounds: &[u16; GROUP], point: u16) -> usize {
    bounds.iter().filter(|&&bound| bound <= point).count()
}

/// Reads one stream. Any bytes give some symbols; [`is_whole`](Self::is_whole) tells whether they were a stream.
pub(crate) struct Decoder<'a> {
    bounds: &'a [u16],
    stride: usize,
    words: &'a [[u8; 2]],
    read: usize,
}

impl<'a> Decoder<'a> {
    /// The decoder and the state of each lane.
    pub fn new<const LANES: usize>(model: &'a Model, stream: &'a [u8]) -> Option<(Decoder<'a>, [u32; LANES])> {
        let (states, words) = stream.split_at_checked(4 * LANES)?;
        let (words, []) = words.as_chunks() else { return None };
        let states = std::array::from_fn(|lane| u32::from_le_bytes(states.as_chunks().0[lane]));
        Some((Decoder { bounds: &model.bounds, stride: model.stride, words, read: 0 }, states))
    }

    #[inline(always)]
    pub fn symbol(&mut self, state: &mut u32, context: usize) -> u8 {
        let point = *state as u16 % TOTAL;
        let (symbol, low, high) = if self.stride == GROUP {
            let row = &self.bounds.as_chunks().0[context];
            let above = reached(row, point);
            (above.wrapping_sub(1), row[above.wrapping_sub(1) % GROUP], row[above % GROUP])
        } else {
            let row = &self.bounds[context * self.stride..][..self.stride];
            let groups = row.as_chunks().0;
            // Most symbols are in the first two groups, but not predictably in either.
            let mut above = reached(&groups[0], point) + reached(&groups[1], point);
            if above == 2 * GROUP {
                above += groups[2..].iter().map(|group| reached(group, point)).sum::<usize>();
            }
            (above - 1, row[above - 1], row[above])
        };
        let left = u32::from(high - low) * (*state >> PRECISION) + u32::from(point - low);
        let word = self.words.get(self.read).map_or(0, |&word| u16::from_le_bytes(word));
        *state = std::hint::select_unpredictable(left < FLOOR, left << 16 | u32::from(word), left);
        self.read += usize::from(left < FLOOR);
        symbol as u8
    }

    pub fn is_whole(&self, states: &[u32]) -> bool {
        self.read == self.words.len() && states.iter().all(|&state| state == FLOOR)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streams_decode_to_what_was_encoded_even_against_the_odds() {
        let mut rng = fastrand::Rng::with_seed(2);
        for symbols in [1, 2, 15, 16, 17, 200] {
            let stride = Model::stride(symbols);
            let counts: Vec<u64> = (0..3 * stride).map(|_| rng.u64(..1 << 30) >> rng.u32(..40)).collect();
            let model = Model::from_bytes(symbols, &Model::from_counts(symbols, &counts).to_bytes()).unwrap();
            for group in model.bounds.as_chunks().0 {
                let point = rng.u16(..TOTAL);
                assert_eq!(reached(group, point), reached_plain(group, point));
            }
            for length in [1, 4, 7, 1000] {
                let text: Vec<(usize, usize)> = (0..length).map(|_| (rng.usize(..3), rng.usize(..symbols))).collect();
                let mut slots: Vec<u32> =
                    text.iter().map(|(context, symbol)| (context * stride + symbol) as u32).collect();
                let mut stream = Vec::new();
                model.encode::<4>(&mut slots, &mut Vec::new(), &mut stream);
                let (mut decoder, mut states) = Decoder::new::<4>(&model, &stream).unwrap();
                for (at, &(context, symbol)) in text.iter().enumerate() {
                    assert_eq!(usize::from(decoder.symbol(&mut states[at % 4], context)), symbol);
                }
                assert!(decoder.is_whole(&states));
            }
        }
    }
}
