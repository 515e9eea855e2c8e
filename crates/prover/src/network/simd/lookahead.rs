//! The lookahead for two, four or all replies at once.
//!
//! Each 64-bit lane sows one reply, with a byte for each pit of one side. Lane 6 is the pass, and lane 7 is idle.

use crate::network::lookahead::Replies;
use fearless_simd::prelude::*;
use kauri_rules::Board;

const LANE_BYTES: usize = 8;
const PASS: usize = 6;
/// Signed figures are kept as bytes around this.
const BIAS: i8 = 64;

/// The lanes that one vector holds.
#[derive(Clone, Copy)]
struct Lanes<S> {
    simd: S,
    first_byte: usize,
}

/// A vector of these lanes, from a rule for each lane and pit. A shuffle picks among the bytes of two lanes, so it
/// finds a lane's own from `lane % 2 * 8` on.
macro_rules! bytes {
    ($lanes:expr, |$lane:ident, $pit:ident| $byte:expr) => {{
        const BYTES: &[i8; 64] = &{
            let mut bytes = [0; 64];
            let mut at = 0;
            while at < 64 {
                #[allow(unused_variables, reason = "a byte may depend on just one of them")]
                let ($lane, $pit) = (at as i8 / 8, at as i8 % 8);
                bytes[at] = $byte;
                at += 1;
            }
            bytes
        };
        S::i8s::from_slice($lanes.simd, &BYTES[$lanes.first_byte..][..S::i8s::LEN])
    }};
}

/// Seeds, as whole laps of the board and the rest.
struct Laps<S: Simd> {
    whole: S::i8s,
    rest: S::i8s,
}

/// What the pits of one side receive.
struct Drops<S: Simd> {
    seeds: S::i8s,
    cowries: S::mask8s,
}

/// What each lane's reply does, in all of the lane's bytes.
struct Exchange<S: Simd> {
    won: S::i8s,
    given: S::i8s,
    /// The seeds given, and the follow-up.
    lost: S::i8s,
}

impl<S: Simd> Lanes<S> {
    /// The same lanes' places, for bytes that repeat every two lanes. Their vectors are constants.
    #[inline(always)]
    fn any(self) -> Lanes<S> {
        Lanes { first_byte: 0, ..self }
    }

    #[inline(always)]
    fn all_of(self, word: u64) -> S::i8s {
        S::u64s::splat(self.simd, word).bitcast()
    }

    #[inline(always)]
    fn only_where(self, mask: S::mask8s, bytes: S::i8s) -> S::i8s {
        mask.to_vector() & bytes
    }

    #[inline(always)]
    fn shuffled(self, bytes: S::i8s, places: S::i8s) -> S::i8s {
        bytes.swizzle_dyn_within_blocks(places.to_bytes())
    }

    #[inline(always)]
    fn to_later_pits(self, bytes: S::i8s, pits: u32) -> S::i8s {
        (bytes.bitcast::<S::u64s>() << (8 * pits)).bitcast()
    }

    /// In each byte, the sum of its lane's bytes up to it.
    #[inline(always)]
    fn running_sums(self, mut bytes: S::i8s) -> S::i8s {
        for pits in [1, 2, 4] {
            bytes += self.to_later_pits(bytes, pits);
        }
        bytes
    }

    /// The last byte of each lane, in all of its bytes.
    #[inline(always)]
    fn spread_last(self, bytes: S::i8s) -> S::i8s {
        self.shuffled(bytes, bytes!(self.any(), |lane, pit| lane % 2 * 8 + 7))
    }

    #[inline(always)]
    fn laps(self, seeds: S::i8s) -> Laps<S> {
        let fours = (seeds.bitcast::<S::u64s>() >> 2).bitcast::<S::i8s>() & 15;
        let whole = self.shuffled(bytes!(self.any(), |lane, pit| (lane % 2 * 8 + pit) / 3), fours);
        let sown = self.shuffled(bytes!(self.any(), |lane, pit| (lane % 2 * 8 + pit) / 3 * 12), fours);
        Laps { whole, rest: seeds - sown }
    }

    /// From the running sums of a side, the sum of its first `pits`, which may be any number.
    #[inline(always)]
    fn sum_of_first(self, sums: S::i8s, pits: S::i8s) -> S::i8s {
        self.shuffled(self.to_later_pits(sums, 1), pits.max(0).min(6) | bytes!(self.any(), |lane, pit| lane % 2 * 8))
    }

    /// The follow-up of each lane, in all of its bytes.
    #[inline(always)]
    fn follow_up(self, seeds: S::i8s, cowries: S::i8s, unguarded: S::i8s) -> S::i8s {
        let sums = self.running_sums(unguarded);
        // Both count the pits of the other side.
        let seeds_reach = self.laps(seeds).rest + bytes!(self.any(), |lane, pit| pit - 5);
        let cowries_reach = seeds_reach + cowries;
        let first_lap = self.sum_of_first(sums, cowries_reach) - self.sum_of_first(sums, seeds_reach);
        let mut most = first_lap + self.sum_of_first(sums, cowries_reach - 12);
        for pits in [1, 2, 4] {
            most = most.max(self.to_later_pits(most, pits));
        }
        self.spread_last(most)
    }

    #[inline(always)]
    fn drops(self, seeds: &Laps<S>, cowries: S::i8s, pits_between: S::i8s) -> Drops<S> {
        let gets_one_more = seeds.rest.simd_gt(pits_between);
        let after_seeds = pits_between - seeds.rest;
        let after_seeds = after_seeds.cast_unsigned().min((after_seeds + 12).cast_unsigned()).cast_signed();
        Drops { seeds: seeds.whole - gets_one_more.to_vector(), cowries: cowries.simd_gt(after_seeds) }
    }

    #[inline(always)]
    fn exchange(self, board: &Board) -> Exchange<S> {
        let [own_seeds, other_seeds] = board.seed_words();
        let [own_cowries, other_cowries] = board.cowrie_words();
        let own_seeds = self.all_of(own_seeds);
        let own_cowries = self.all_of(own_cowries);
        let other_seeds = self.all_of(other_seeds);
        let other_cowries = self.all_of(other_cowries);
        let source = bytes!(self, |lane, pit| if pit < 6 { lane } else { 7 });
        let laps = self.laps(self.shuffled(own_seeds, source));
        let cowries = self.shuffled(own_cowries, source);

        let stays = bytes!(self, |lane, pit| if pit == lane { 0 } else { -1 });
        let own = self.drops(&laps, cowries, bytes!(self, |lane, pit| (pit + 11 - lane) % 12));
        let bare = (stays & own_cowries).simd_eq(0) & !own.cowries;
        let unguarded = self.only_where(bare, (stays & own_seeds) + own.seeds);

        let other = self.drops(&laps, cowries, bytes!(self, |lane, pit| (pit + 17 - lane) % 12));
        let guarded = other_cowries.simd_gt(0);
        let handing = guarded & other_seeds.simd_eq(0);
        let theirs = other_seeds + self.only_where(!handing, other.seeds);
        let taken = !guarded & other.cowries;
        let won = self.spread_last(self.running_sums(self.only_where(taken, theirs)));
        let given = self.spread_last(self.running_sums(self.only_where(handing, other.seeds)));
        let seeds_left = self.only_where(!taken, theirs);
        let follow_up = self.follow_up(seeds_left, other_cowries - other.cowries.to_vector(), unguarded);
        Exchange { won, given, lost: given + follow_up }
    }
}

/// The replies of the player to move on `board`, whose opponent needs `need` more seeds.
#[inline(always)]
pub fn replies<S: Simd>(simd: S, board: &Board, need: i8) -> Replies {
    let length = S::i8s::LEN;
    let own_cowries = board.cowrie_words()[0];
    let must_pass = own_cowries == 0;
    let playable = own_cowries | u64::from(must_pass) << (8 * PASS);
    // Bytes 0–3 of a lane: the seeds won, the gain, the lasting gain, and the seeds lost, negated.
    let mut most = S::i8s::splat(simd, 0);
    let mut open = 0;
    for vector in 0..64 / length {
        let lanes = Lanes { simd, first_byte: vector * length };
        if lanes.first_byte == PASS * LANE_BYTES && !must_pass {
            break;
        }
        let Exchange { won, given, lost } = lanes.exchange(board);
        let plus = won & bytes!(lanes.any(), |lane, pit| if pit < 3 { -1 } else { 0 });
        let less_given = given & bytes!(lanes.any(), |lane, pit| if pit == 1 { -1 } else { 0 });
        let less_lost = lost & bytes!(lanes.any(), |lane, pit| if pit / 2 == 1 { -1 } else { 0 });
        let figures = bytes!(lanes.any(), |lane, pit| if pit == 0 { 0 } else { BIAS }) + plus - less_given - less_lost;
        let legal = lanes.shuffled(lanes.all_of(playable), bytes!(lanes, |lane, pit| lane)).simd_gt(0);
        most = most.max(lanes.only_where(legal, figures));
        open += (legal & lost.simd_lt(need)).to_bitmask().count_ones() as usize / LANE_BYTES;
    }
    most = most.max(most.rotate_elements_left::<32>());
    most = most.max(most.rotate_elements_left::<16>());
    most = most.max(most.rotate_elements_left::<8>());
    Replies {
        most_won: most[0] as u8,
        gain: most[1] - BIAS,
        lasting_gain: most[2] - BIAS,
        least_lost: (BIAS - most[3]) as u8,
        open: open as u8,
    }
}
