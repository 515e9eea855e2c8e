//! The lookahead for two replies at once.
//!
//! Each 64-bit lane sows one reply, with a byte for each pit of one side. Lane 6 is the pass, and lane 7 is idle.

use crate::network::lookahead::Replies;
use bytemuck::must_cast;
use kauri_rules::Board;
use wide::{i8x16, u8x16, u64x2};

/// The bytes of all eight lanes, from a rule for each lane and pit.
macro_rules! lane_bytes {
    (|$lane:ident, $pit:ident| $byte:expr) => {{
        let mut bytes = [0u8; 64];
        let mut at = 0;
        while at < 64 {
            #[allow(unused_variables, reason = "a byte may depend on just one of them")]
            let ($lane, $pit) = (at as u8 / 8, at as u8 % 8);
            bytes[at] = $byte;
            at += 1;
        }
        bytes
    }};
}
#[cfg(target_arch = "x86_64")]
pub(crate) use lane_bytes;

/// A vector for each pair of lanes.
macro_rules! lanes {
    ($($rule:tt)*) => {
        const { must_cast::<_, [u8x16; 4]>(lane_bytes!($($rule)*)) }
    };
}

/// Signed figures are kept as bytes around this.
const BIAS: u8 = 64;

/// Compares the bytes as signed numbers. A true byte is -1.
#[inline(always)]
fn greater(left: u8x16, right: u8x16) -> u8x16 {
    must_cast(must_cast::<_, i8x16>(left).simd_gt(must_cast::<_, i8x16>(right)))
}

#[inline(always)]
fn to_later_pits(bytes: u8x16, pits: u32) -> u8x16 {
    must_cast(must_cast::<_, u64x2>(bytes) << (8 * pits))
}

/// In each byte, the sum of its lane's bytes up to it.
#[inline(always)]
fn running_sums(bytes: u8x16) -> u8x16 {
    [1, 2, 4].into_iter().fold(bytes, |sums, pits| sums + to_later_pits(sums, pits))
}

/// The last byte of each lane, in all of its bytes.
#[inline(always)]
fn spread_last(bytes: u8x16) -> u8x16 {
    bytes.shuffle(lanes!(|lane, pit| lane % 2 * 8 + 7)[0])
}

#[inline(always)]
fn in_both_lanes(word: u64) -> u8x16 {
    must_cast(u64x2::splat(word))
}

/// Seeds, as whole laps of the board and the rest.
struct Laps {
    whole: u8x16,
    rest: u8x16,
}

impl Laps {
    #[inline(always)]
    fn of(seeds: u8x16) -> Laps {
        let fours = must_cast::<_, u8x16>(must_cast::<_, u64x2>(seeds) >> 2u32) & u8x16::splat(15);
        let whole = lanes!(|lane, pit| (lane % 2 * 8 + pit) / 3)[0].shuffle(fours);
        let sown = lanes!(|lane, pit| (lane % 2 * 8 + pit) / 3 * 12)[0].shuffle(fours);
        Laps { whole, rest: seeds - sown }
    }
}

/// The follow-up of each lane, in all of its bytes.
#[inline(always)]
fn follow_up(seeds: u8x16, cowries: u8x16, unguarded: u8x16) -> u8x16 {
    let sums = running_sums(unguarded);
    // The unguarded seeds up to a pit of the other side; none before its first.
    let up_to = |pit: u8x16| {
        let pit: u8x16 = must_cast(must_cast::<_, i8x16>(pit).min(i8x16::splat(5)));
        sums.shuffle(pit | lanes!(|lane, pit| lane % 2 * 8)[0])
    };
    let last_seed = Laps::of(seeds).rest + lanes!(|lane, pit| pit.wrapping_sub(6))[0];
    let last_cowrie = last_seed + cowries;
    let reached = up_to(last_cowrie) - up_to(last_seed) + up_to(last_cowrie - u8x16::splat(12));
    spread_last([1, 2, 4].into_iter().fold(reached, |most, pits| most.max(to_later_pits(most, pits))))
}

/// What the pits of one side receive.
struct Drops {
    seeds: u8x16,
    /// -1 where a cowrie falls.
    cowries: u8x16,
}

/// What each lane's reply does, in all of the lane's bytes.
struct Exchange {
    won: u8x16,
    given: u8x16,
    /// The seeds given, and the follow-up.
    lost: u8x16,
}

#[inline(always)]
fn exchange(board: &Board, pair: usize) -> Exchange {
    let [own_seeds, other_seeds] = board.seed_words().map(in_both_lanes);
    let [own_cowries, other_cowries] = board.cowrie_words().map(in_both_lanes);
    let source = lanes!(|lane, pit| if pit < 6 { lane } else { 0x80 })[pair];
    let laps = Laps::of(own_seeds.shuffle(source));
    let cowries = own_cowries.shuffle(source);
    let drops = |pits_between: u8x16| {
        let after_seeds = pits_between - laps.rest;
        let after_seeds = after_seeds.min(after_seeds + u8x16::splat(12));
        Drops { seeds: laps.whole - greater(laps.rest, pits_between), cowries: greater(cowries, after_seeds) }
    };

    let stays = lanes!(|lane, pit| if pit == lane { 0 } else { 0xff })[pair];
    let own = drops(lanes!(|lane, pit| (pit + 11 - lane) % 12)[pair]);
    let bare = (stays & own_cowries).simd_eq(own.cowries);
    let unguarded = bare & ((stays & own_seeds) + own.seeds);

    let other = drops(lanes!(|lane, pit| (pit + 17 - lane) % 12)[pair]);
    let guarded = greater(other_cowries, u8x16::ZERO);
    let handing = guarded & other_seeds.simd_eq(u8x16::ZERO);
    let theirs = other_seeds + (!handing & other.seeds);
    let taken = !guarded & other.cowries;
    let given = spread_last(running_sums(handing & other.seeds));
    Exchange {
        won: spread_last(running_sums(taken & theirs)),
        given,
        lost: given + follow_up(!taken & theirs, other_cowries - other.cowries, unguarded),
    }
}

/// The replies of the player to move on `board`, whose opponent needs `need` more seeds.
#[inline]
pub fn replies(board: &Board, need: i8) -> Replies {
    let own_cowries = board.cowrie_words()[0];
    let must_pass = own_cowries == 0;
    let playable = in_both_lanes(own_cowries | u64::from(must_pass) << 48);
    // Bytes 0–3 of a lane: the seeds won, the gain, the lasting gain, and the seeds lost, negated.
    let mut most = u8x16::ZERO;
    let mut open = 0;
    for pair in if must_pass { 3..4 } else { 0..3 } {
        let Exchange { won, given, lost } = exchange(board, pair);
        let plus = won & lanes!(|lane, pit| if pit < 3 { 0xff } else { 0 })[0];
        let less_given = given & lanes!(|lane, pit| if pit == 1 { 0xff } else { 0 })[0];
        let less_lost = lost & lanes!(|lane, pit| if pit / 2 == 1 { 0xff } else { 0 })[0];
        let figures = lanes!(|lane, pit| if pit == 0 { 0 } else { BIAS })[0] + plus - less_given - less_lost;
        let legal = greater(playable.shuffle(lanes!(|lane, pit| lane)[pair]), u8x16::ZERO);
        most = most.max(legal & figures);
        let holds = legal & greater(u8x16::splat(need as u8), lost);
        open += holds.to_bitmask().count_ones() / 8;
    }
    let most = most.max(most.shuffle(lanes!(|lane, pit| 8 + pit)[0]));
    let [most_won, gain, lasting_gain, kept, ..] = most.to_array();
    Replies {
        most_won,
        gain: gain as i8 - BIAS as i8,
        lasting_gain: lasting_gain as i8 - BIAS as i8,
        least_lost: BIAS - kept,
        open: open as u8,
    }
}
