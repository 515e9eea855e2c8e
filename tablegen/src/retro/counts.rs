//! The three bits that each board has while its table is solved in little memory.
//!
//! ```text
//! 0      settled
//! 1-6    the moves not yet known to lose in this pass. The best capture is one of them until its own pass begins
//! 7      the best capture is favourable, so the board cannot be lost
//! ```
//!
//! Board `n` has bits `3n..3n + 3`, counted from the lowest of the first byte.

use super::state::{NEXT_LOST, NEXT_WON, Rules, SETTLED, States};

const NEVER_LOST: u8 = 7;

/// The bytes of so many boards. Two bytes are read at a time, and shards start on a cache line.
pub fn bytes(boards: usize) -> usize {
    (3 * boards.div_ceil(8) + 1).next_multiple_of(64)
}

/// Replaces a board's count by the low bits of what `change` makes of it, and returns that.
#[inline(always)]
pub fn update(counts: &mut [u8], board: usize, change: impl FnOnce(u8) -> u16) -> u16 {
    let pair = counts[3 * board / 8..].first_chunk_mut().expect("there is a spare byte");
    let shift = 3 * board % 8;
    let word = u16::from_le_bytes(*pair);
    let old = word >> shift & 7;
    let new = change(old as u8);
    *pair = (word ^ ((old ^ new) & 7) << shift).to_le_bytes();
    new
}

/// Packs eight counts into every three bytes.
pub fn pack(each: &[u8], counts: &mut [u8]) {
    for (eight, three) in each.chunks(8).zip(counts.chunks_mut(3)) {
        let word = eight.iter().rfold(0, |word, &count| word << 3 | u32::from(count));
        three.copy_from_slice(&word.to_le_bytes()[..3]);
    }
}

/// The reverse of [`pack`].
pub fn unpack(counts: &[u8], each: &mut [u8]) {
    for (eight, &[low, middle, high]) in each.chunks_mut(8).zip(counts.as_chunks().0) {
        let word = u32::from_le_bytes([low, middle, high, 0]);
        eight.iter_mut().zip(0..).for_each(|(count, at)| *count = (word >> (3 * at) & 7) as u8);
    }
}

/// The first board that is not settled.
pub fn first_open(counts: &[u8]) -> Option<usize> {
    let at = counts.iter().position(|&byte| byte != 0)?;
    Some((8 * at + counts[at].trailing_zeros() as usize) / 3)
}

/// For updates from any frontier. A twin is flagged as settled too, since nothing else would record it.
pub fn rules() -> Box<Rules> {
    Box::new(std::array::from_fn(|kind| {
        std::array::from_fn(|count| match (kind as u32, count as u8) {
            (_, 0) | (NEXT_WON, NEVER_LOST) => count as u16,
            (NEXT_WON, 2..) => count as u16 - 1,
            (NEXT_LOST.., _) => SETTLED,
        })
    }))
}

impl States {
    /// A state at the start of `pass` as a count, and the value whose set the board is in: its own if it is settled,
    /// and else that of its best capture.
    pub fn split(self, pass: u8, state: u8) -> (u8, Option<u8>) {
        match self.parts(state) {
            Some((value, 0)) if value < pass || value >= self.values() - pass => (0, Some(value)),
            Some((best, 0)) if best >= self.passes => (NEVER_LOST, Some(best)),
            Some((best, moves)) if moves == 0 || best >= pass.max(1) => (moves + 1, Some(best)),
            Some((_, moves)) => (moves, None),
            None => (0, None),
        }
    }

    /// A state that [`split`](Self::split) turns into this count, with the board in the set of `value`.
    pub fn joined(self, count: u8, value: u8) -> u8 {
        self.open(value, count.saturating_sub(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packed_counts_change_as_plain_ones_do() {
        let mut rng = fastrand::Rng::with_seed(1);
        for boards in [1, 7, 8, 9, 168, 1001] {
            let (mut plain, mut counts, mut back) = (vec![0; boards], vec![0; bytes(boards)], vec![0; boards]);
            for _ in 0..3 * boards {
                let board = rng.usize(..boards);
                let count = rng.u8(..8);
                update(&mut counts, board, |old| {
                    assert_eq!(old, std::mem::replace(&mut plain[board], count));
                    SETTLED | u16::from(count)
                });
                assert_eq!(first_open(&counts), plain.iter().position(|&count| count > 0));
            }
            let mut packed = vec![0; counts.len()];
            pack(&plain, &mut packed);
            unpack(&counts, &mut back);
            assert_eq!((packed, back), (counts, plain));
        }
    }
}
