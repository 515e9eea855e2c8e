//! The entropy coding of format version 1: range asymmetric numeral systems (rANS) with a fixed model.
//!
//! A stream is the starting states of its lanes (32 bits each) and then 16-bit words, all little-endian.
//! Symbols go to the lanes in turn.

const PRECISION: u32 = 14;
const TOTAL: u16 = 1 << PRECISION;
/// Between symbols a state is at least this, and a whole stream ends on it.
const FLOOR: u32 = 1 << 16;
/// Rows of the model are padded to a multiple of this.
const GROUP: usize = 16;

/// How likely each symbol is in each context.
///
/// A context has a row of rising bounds: symbol `s` owns `row[s]..row[s + 1]` of `0..TOTAL`.
pub struct Model {
    stride: usize,
    bounds: Vec<u16>,
}

impl Model {
    /// The model in a zstd frame, unless that is malformed.
    pub fn unpack(contexts: usize, symbols: usize, packed: &[u8]) -> Option<Model> {
        let stride = (symbols + 1).next_multiple_of(GROUP);
        let length = 2 * contexts * stride;
        let bytes = zstd::bulk::decompress(packed, length).ok().filter(|bytes| bytes.len() == length)?;
        let bounds: Vec<u16> = bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
        let is_sound = |row: &[u16]| {
            let rises = row[..=symbols].is_sorted_by(|low, high| low < high);
            rises && row[0] == 0 && row[symbols..].iter().all(|&bound| bound == TOTAL)
        };
        bounds.chunks_exact(stride).all(is_sound).then_some(Model { stride, bounds })
    }
}

/// Reads one stream. Any bytes give some symbols; [`is_whole`](Self::is_whole) tells whether they were a stream.
pub struct Decoder<'a, const LANES: usize> {
    model: &'a Model,
    states: [u32; LANES],
    words: &'a [[u8; 2]],
    read: usize,
}

impl<'a, const LANES: usize> Decoder<'a, LANES> {
    pub fn new(model: &'a Model, stream: &'a [u8]) -> Option<Self> {
        let (states, words) = stream.split_at_checked(4 * LANES)?;
        let (words, []) = words.as_chunks() else { return None };
        let states = std::array::from_fn(|lane| u32::from_le_bytes(states.as_chunks().0[lane]));
        Some(Decoder { model, states, words, read: 0 })
    }

    #[inline(always)]
    pub fn symbol(&mut self, lane: usize, context: usize) -> u8 {
        let state = self.states[lane];
        let point = state as u16 % TOTAL;
        let row = &self.model.bounds[context * self.model.stride..][..self.model.stride];
        let symbol = row[1..].iter().take_while(|&&bound| bound <= point).count();
        let mut state =
            u32::from(row[symbol + 1] - row[symbol]) * (state >> PRECISION) + u32::from(point - row[symbol]);
        if state < FLOOR {
            let word = self.words.get(self.read).map_or(0, |&word| u16::from_le_bytes(word));
            state = state << 16 | u32::from(word);
            self.read += 1;
        }
        self.states[lane] = state;
        symbol as u8
    }

    pub fn is_whole(&self) -> bool {
        self.read == self.words.len() && self.states == [FLOOR; LANES]
    }
}
