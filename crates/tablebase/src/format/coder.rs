//! Range coding. A stream is a binary fraction, which each symbol narrows down to its share of what is left.
//!
//! Streams are some ten bytes long, so their ends count: a range coder wastes half a byte, and rANS two or three.

use super::block::COLUMNS;
use kauri_rules::set_bits;

/// The shares of all symbols add up to this.
pub const TOTAL: u32 = 1 << PRECISION;
const PRECISION: u32 = 15;
/// A range below this takes in a further word.
const LEAST_RANGE: u64 = 1 << 32;

/// A symbol's part of `0..TOTAL`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Share(u32);

impl Share {
    #[inline(always)]
    pub fn new(start: u16, width: u16) -> Share {
        Share(u32::from(width) << 16 | u32::from(start))
    }

    #[inline(always)]
    pub fn start(self) -> u64 {
        u64::from(self.0 & 0xffff)
    }

    #[inline(always)]
    pub fn width(self) -> u64 {
        u64::from(self.0 >> 16)
    }
}

/// Writes a stream for each column of a block, side by side so that the compiler can use vectors.
pub struct Encoders {
    /// The low end of each range, in the two words that follow the written ones.
    low: [u64; COLUMNS],
    /// What it has carried out of those.
    carried: [u64; COLUMNS],
    range: [u64; COLUMNS],
    /// Words of 32 bits, each with what it carries into the one before above them. 128 symbols fill at most 60.
    words: [[u64; 64]; COLUMNS],
    written: [usize; COLUMNS],
}

impl Encoders {
    pub fn new() -> Box<Encoders> {
        Box::new(Encoders { low: [0; _], carried: [0; _], range: [u64::MAX; _], words: [[0; _]; _], written: [0; _] })
    }

    /// Begins new streams.
    pub fn clear(&mut self) {
        self.low.fill(0);
        self.carried.fill(0);
        self.range.fill(u64::MAX);
        self.written.fill(0);
    }

    /// Adds a symbol to each stream.
    #[inline(always)]
    pub fn put(&mut self, shares: &[Share; COLUMNS]) {
        let mut tops = [0; COLUMNS];
        let mut full_columns = 0;
        for column in 0..COLUMNS {
            let unit = self.range[column] >> PRECISION;
            let low = self.low[column].wrapping_add(unit.wrapping_mul(shares[column].start()));
            let carried = self.carried[column].wrapping_add((low < self.low[column]).into());
            let range = unit.wrapping_mul(shares[column].width());
            let is_full = range < LEAST_RANGE;
            tops[column] = carried << 32 | low >> 32;
            full_columns |= u64::from(is_full) << column;
            self.low[column] = if is_full { low << 32 } else { low };
            self.carried[column] = if is_full { 0 } else { carried };
            self.range[column] = if is_full { range << 32 } else { range };
        }
        for column in set_bits(full_columns) {
            self.words[column][self.written[column]] = tops[column];
            self.written[column] += 1;
        }
    }

    /// Appends a column's stream, and returns its length.
    #[inline(always)]
    pub fn finish(&mut self, column: usize, out: &mut Vec<u8>) -> usize {
        // The decoder reads zeros past the end, so the stream ends on the roundest number in the range.
        let range = self.range[column];
        let to_round_up = |kept_bytes: usize| self.low[column].wrapping_neg() & (u64::MAX >> (8 * kept_bytes));
        let kept_bytes = (0..4).filter(|&kept_bytes| to_round_up(kept_bytes) >= range).count();
        let (end, carries) = self.low[column].overflowing_add(to_round_up(kept_bytes));
        let words = &mut self.words[column][..=self.written[column]];
        words[self.written[column]] = (self.carried[column] + u64::from(carries)) << 32 | end >> 32;
        let mut bytes = [[0; 4]; 64];
        let mut carry = 0;
        for (bytes, word) in bytes.iter_mut().zip(&*words).rev() {
            *bytes = ((word + carry) as u32).to_be_bytes();
            carry = (word + carry) >> 32;
        }
        let bytes = &bytes.as_flattened()[..4 * self.written[column] + kept_bytes];
        let length = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        out.extend_from_slice(&bytes[..length]);
        length
    }
}

/// Reads one stream. Any bytes give some symbols.
pub struct Decoder<'a> {
    unread: &'a [u8],
    /// How far the stream lies above the low end of the range.
    code: u64,
    /// The range, divided by [`TOTAL`].
    unit: u64,
}

impl<'a> Decoder<'a> {
    #[inline(always)]
    pub fn new(stream: &'a [u8]) -> Decoder<'a> {
        let mut decoder = Decoder { unread: stream, code: 0, unit: u64::MAX >> PRECISION };
        decoder.take_word();
        decoder.take_word();
        decoder
    }

    #[inline(always)]
    fn take_word(&mut self) {
        let (word, unread) = match self.unread.split_first_chunk() {
            Some((&word, unread)) => (word, unread),
            None => (std::array::from_fn(|at| self.unread.get(at).copied().unwrap_or(0)), &[][..]),
        };
        self.unread = unread;
        self.code = self.code << 32 | u64::from(u32::from_be_bytes(word));
    }

    /// Whether the next symbol's share lies below `bound`. This is quicker than [`point`](Self::point).
    #[inline(always)]
    pub fn is_below(&self, bound: u16) -> bool {
        self.code < self.unit * u64::from(bound)
    }

    /// A number in the next symbol's share.
    #[inline(always)]
    pub fn point(&self) -> u64 {
        self.code / self.unit
    }

    /// About [`point`](Self::point), in 256ths of [`TOTAL`]. It is quicker.
    #[inline(always)]
    pub fn rough_point(&self) -> u8 {
        // Signed numbers convert in one step.
        ((self.code >> (PRECISION - 8)).cast_signed() as f32 / self.unit.cast_signed() as f32) as u8
    }

    /// Goes on after the symbol that has this share, if that is the next one.
    #[inline(always)]
    pub fn pass_if_next(&mut self, share: Share) -> bool {
        let is_next = self.code.wrapping_sub(self.unit * share.start()) < self.unit * share.width();
        if is_next {
            self.pass(share);
        }
        is_next
    }

    /// Goes on after the symbol that has this share.
    #[inline(always)]
    pub fn pass(&mut self, share: Share) {
        self.code -= self.unit * share.start();
        let mut range = self.unit * share.width();
        if range < LEAST_RANGE {
            self.take_word();
            range <<= 32;
        }
        self.unit = range >> PRECISION;
    }
}
