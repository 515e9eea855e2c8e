//! The twelve pits, seen from the player to move, and sowing on them.
//!
//! Each side's six pits are the low six bytes of a word, so a move is a few word operations:
//!
//! ```text
//! byte   7   6   5   4   3   2   1   0
//! [0]    -   -   f   e   d   c   b   a     the mover's pits
//! [1]    -   -   F   E   D   C   B   A     the opponent's
//! ```

use crate::bits::set_bits;

/// The most seeds a game has.
pub const MAX_SEEDS: u8 = 60;
/// The most cowries a game has.
pub const MAX_COWRIES: u8 = 12;

const ONES: u64 = 0x0101_0101_0101;

/// `DROPS[pit][n]`: how many pieces each pit receives when `n` are sown after `pit`.
static DROPS: [[[u64; 2]; 64]; 12] = {
    let mut table = [[[0; 2]; 64]; 12];
    let mut pit = 0;
    while pit < 12 {
        let mut n = 1;
        while n < 64 {
            let target = (pit + n) % 12;
            table[pit][n] = table[pit][n - 1];
            table[pit][n][target / 6] += 1 << (8 * (target % 6));
            n += 1;
        }
        pit += 1;
    }
    table
};

/// 0xff in every byte that is not zero. Bytes must be below 128.
#[inline]
fn occupied(pits: u64) -> u64 {
    (((pits + 0x7f * ONES) >> 7) & ONES) * 0xff
}

/// The sum of the six bytes, which must be below 256.
#[inline]
fn total(pits: u64) -> u8 {
    (pits.wrapping_mul(ONES) >> 40) as u8
}

/// Seeds and cowries in the pits. Pits 0–5 are the mover's, 6–11 the opponent's.
///
/// ```
/// let sown = kauri_rules::Board::new([5; 12], [1; 12]).sow(0);
/// assert_eq!(sown.board.flipped().seeds()[..7], [0, 6, 6, 6, 6, 6, 5]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    seeds: [u64; 2],
    cowries: [u64; 2],
}

/// The pieces of a board that no game has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{seeds} seeds and {cowries} cowries; expected at most 60 seeds, and 1 to 12 cowries")]
pub struct ImpossibleBoard {
    /// Its seeds.
    pub seeds: u32,
    /// Its cowries.
    pub cowries: u32,
}

/// What one move did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sown {
    /// The board afterwards, seen from the opponent, who may have to pass.
    pub board: Board,
    /// Seeds for the mover's store.
    pub won: u8,
    /// Seeds for the opponent's store.
    pub given: u8,
}

const fn pack(pits: [u8; 12]) -> [u64; 2] {
    let p = pits;
    [
        u64::from_le_bytes([p[0], p[1], p[2], p[3], p[4], p[5], 0, 0]),
        u64::from_le_bytes([p[6], p[7], p[8], p[9], p[10], p[11], 0, 0]),
    ]
}

#[inline]
fn unpack(words: [u64; 2]) -> [u8; 12] {
    std::array::from_fn(|pit| (words[pit / 6] >> (8 * (pit % 6))) as u8)
}

impl Board {
    /// A board of at most 60 seeds and 12 cowries.
    #[inline]
    pub const fn new(seeds: [u8; 12], cowries: [u8; 12]) -> Board {
        Board { seeds: pack(seeds), cowries: pack(cowries) }
    }

    /// A board from counts that may be anything.
    #[inline]
    pub fn checked(seeds: [u8; 12], cowries: [u8; 12]) -> Result<Board, ImpossibleBoard> {
        let count = |pits: [u8; 12]| pits.into_iter().map(u32::from).sum();
        let counts = ImpossibleBoard { seeds: count(seeds), cowries: count(cowries) };
        let is_possible = counts.seeds <= MAX_SEEDS.into() && (1..=MAX_COWRIES.into()).contains(&counts.cowries);
        if is_possible { Ok(Board::new(seeds, cowries)) } else { Err(counts) }
    }

    /// The seeds in each pit.
    #[inline]
    pub fn seeds(&self) -> [u8; 12] {
        unpack(self.seeds)
    }

    /// The cowries in each pit.
    #[inline]
    pub fn cowries(&self) -> [u8; 12] {
        unpack(self.cowries)
    }

    /// The seeds of the mover's pits and of the opponent's, a byte a pit from the lowest.
    #[inline]
    pub fn seed_words(&self) -> [u64; 2] {
        self.seeds
    }

    /// The cowries, in the same form.
    #[inline]
    pub fn cowrie_words(&self) -> [u64; 2] {
        self.cowries
    }

    /// No move wins more seeds than this: short of a lap, only those that lie unguarded now.
    #[inline]
    pub fn capture_bound(&self) -> u8 {
        let laps = (self.seeds[0] + self.cowries[0] + (128 - 13) * ONES) & (128 * ONES) != 0;
        if laps { MAX_SEEDS } else { total(self.seeds[1] & !occupied(self.cowries[1])) }
    }

    /// All seeds in the pits.
    #[inline]
    pub fn seed_count(&self) -> u8 {
        total(self.seeds[0] + self.seeds[1])
    }

    /// All cowries.
    #[inline]
    pub fn cowrie_count(&self) -> u8 {
        total(self.cowries[0] + self.cowries[1])
    }

    /// The same board seen from the other side.
    #[inline]
    pub fn flipped(&self) -> Board {
        Board { seeds: [self.seeds[1], self.seeds[0]], cowries: [self.cowries[1], self.cowries[0]] }
    }

    /// Whether the mover has a cowrie.
    #[inline]
    pub fn can_move(&self) -> bool {
        self.cowries[0] != 0
    }

    /// Whether the turn goes straight to the opponent. With no seed left nobody passes.
    #[inline]
    pub fn must_pass(&self) -> bool {
        !self.can_move() && (self.seeds[0] | self.seeds[1]) != 0
    }

    /// The mover's pits that hold a cowrie, in order.
    #[inline]
    pub fn playable(&self) -> impl Iterator<Item = usize> + use<> {
        set_bits(occupied(self.cowries[0]) & ONES).map(|bit| bit / 8)
    }

    /// Plays one of the [`playable`](Self::playable) pits.
    #[inline]
    pub fn sow(&self, pit: usize) -> Sown {
        let shift = 8 * pit;
        let seeds = (self.seeds[0] >> shift) as usize & 63;
        let cowries = (self.cowries[0] >> shift) as usize & 15;
        let kept = !(0xff << shift);
        let seed_drops = DROPS[pit][seeds];
        let cowrie_drops = DROPS[(pit + seeds) % 12][cowries];

        // A pit that hands a seed over stays empty, so it hands over those of later laps too.
        let guarded = occupied(self.cowries[1]);
        let handing = guarded & !occupied(self.seeds[1]);
        let theirs = self.seeds[1] + (seed_drops[1] & !handing);
        // Twelve cowries reach no pit twice, so each capture is judged on the cowries before the move.
        let taken = (cowrie_drops[1] * 0xff) & !guarded;
        Sown {
            board: Board {
                seeds: [theirs & !taken, (self.seeds[0] & kept) + seed_drops[0]],
                cowries: [self.cowries[1] + cowrie_drops[1], (self.cowries[0] & kept) + cowrie_drops[0]],
            },
            won: total(theirs & taken),
            given: total(seed_drops[1] & handing),
        }
    }

    /// [`sow`](Self::sow) one piece at a time, as the rules are written.
    pub fn sow_plain(&self, pit: usize) -> Sown {
        let mut seeds = self.seeds();
        let mut cowries = self.cowries();
        let hand = (std::mem::take(&mut seeds[pit]), std::mem::take(&mut cowries[pit]));
        let mut at = pit;
        let mut won = 0;
        let mut given = 0;
        for _ in 0..hand.0 {
            at = (at + 1) % 12;
            if at >= 6 && cowries[at] > 0 && seeds[at] == 0 {
                given += 1;
            } else {
                seeds[at] += 1;
            }
        }
        for _ in 0..hand.1 {
            at = (at + 1) % 12;
            if at >= 6 && cowries[at] == 0 {
                won += std::mem::take(&mut seeds[at]);
            }
            cowries[at] += 1;
        }
        Sown { board: Board::new(seeds, cowries).flipped(), won, given }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn word_sowing_equals_sowing_piece_by_piece() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut scatter = |most: u8| {
            // Few distinct pits make tall piles, and so laps.
            let targets: Vec<usize> = (0..rng.usize(1..=16)).map(|_| rng.usize(..12)).collect();
            let mut pits = [0; 12];
            for _ in 0..rng.u8(..=most) {
                pits[targets[rng.usize(..targets.len())]] += 1;
            }
            pits
        };
        let mut laps = 0;
        for _ in 0..200_000 {
            let board = Board::new(scatter(MAX_SEEDS), scatter(MAX_COWRIES));
            for pit in board.playable() {
                assert_eq!(board.sow(pit), board.sow_plain(pit), "{board:?} pit {pit}");
                assert!(board.sow(pit).won <= board.capture_bound(), "{board:?} pit {pit}");
                laps += usize::from(board.seeds()[pit] >= 12);
            }
        }
        assert!(laps > 1000);
    }
}
