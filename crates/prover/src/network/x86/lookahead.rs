//! [The vector lookahead](crate::network::simd::lookahead) in AVX2, with four replies to a vector.

use crate::network::lookahead::Replies;
use crate::network::simd::lookahead::lane_bytes;
use bytemuck::must_cast;
use kauri_rules::Board;
use std::arch::x86_64::*;

/// A vector for lanes 0–3 and one for lanes 4–7.
macro_rules! lanes {
    ($($rule:tt)*) => {
        const { must_cast::<_, [__m256i; 2]>(lane_bytes!($($rule)*)) }
    };
}

/// The whole laps in each byte, and the rest.
#[inline]
#[target_feature(enable = "avx2")]
fn laps(seeds: __m256i) -> (__m256i, __m256i) {
    let fours = _mm256_and_si256(_mm256_srli_epi16::<2>(seeds), _mm256_set1_epi8(15));
    let laps = _mm256_shuffle_epi8(lanes!(|lane, pit| (lane % 2 * 8 + pit) / 3)[0], fours);
    let sown = _mm256_shuffle_epi8(lanes!(|lane, pit| (lane % 2 * 8 + pit) / 3 * 12)[0], fours);
    (laps, _mm256_sub_epi8(seeds, sown))
}

/// The follow-up of each lane, in its lowest byte.
#[inline]
#[target_feature(enable = "avx2")]
fn follow_up(seeds: __m256i, cowries: __m256i, unguarded: __m256i) -> __m256i {
    let sums = _mm256_add_epi8(unguarded, _mm256_slli_epi64::<8>(unguarded));
    let sums = _mm256_add_epi8(sums, _mm256_slli_epi64::<16>(sums));
    let sums = _mm256_add_epi8(sums, _mm256_slli_epi64::<32>(sums));
    // The unguarded seeds up to a pit of the other side; none before its first.
    let up_to = |pit| {
        let pit = _mm256_min_epi8(pit, _mm256_set1_epi8(5));
        _mm256_shuffle_epi8(sums, _mm256_or_si256(pit, lanes!(|lane, pit| lane % 2 * 8)[0]))
    };
    let last_seed = _mm256_add_epi8(laps(seeds).1, lanes!(|lane, pit| pit.wrapping_sub(6))[0]);
    let last_cowrie = _mm256_add_epi8(last_seed, cowries);
    let next_lap = up_to(_mm256_sub_epi8(last_cowrie, _mm256_set1_epi8(12)));
    let most = _mm256_add_epi8(_mm256_sub_epi8(up_to(last_cowrie), up_to(last_seed)), next_lap);
    let most = _mm256_max_epu8(most, _mm256_srli_epi64::<32>(most));
    let most = _mm256_max_epu8(most, _mm256_srli_epi64::<16>(most));
    let most = _mm256_max_epu8(most, _mm256_srli_epi64::<8>(most));
    _mm256_and_si256(most, _mm256_set1_epi64x(0xff))
}

/// The replies of the player to move on `board`, whose opponent needs `need` more seeds.
#[inline]
#[target_feature(enable = "avx2,popcnt")]
pub fn replies(board: &Board, need: i8) -> Replies {
    let zero = _mm256_setzero_si256();
    let ([own_seeds, other_seeds], [own_cowries, other_cowries]) = (board.seed_words(), board.cowrie_words());
    let playable = _mm256_set1_epi64x((own_cowries | u64::from(own_cowries == 0) << 48) as i64);
    let (own_seeds, own_cowries) = (_mm256_set1_epi64x(own_seeds as i64), _mm256_set1_epi64x(own_cowries as i64));
    let (other_seeds, other_cowries) =
        (_mm256_set1_epi64x(other_seeds as i64), _mm256_set1_epi64x(other_cowries as i64));
    let guarded = _mm256_cmpgt_epi8(other_cowries, zero);
    let handing = _mm256_and_si256(guarded, _mm256_cmpeq_epi8(other_seeds, zero));
    let (mut most, mut open) = (zero, 0);
    for half in 0..2 {
        let source = lanes!(|lane, pit| if pit < 6 { lane } else { 0x80 })[half];
        let (laps, rest) = laps(_mm256_shuffle_epi8(own_seeds, source));
        let cowries = _mm256_shuffle_epi8(own_cowries, source);
        // The seeds that each pit receives, and -1 where it receives a cowrie.
        let drops = |pits_between| {
            let after_seeds = _mm256_sub_epi8(pits_between, rest);
            let after_seeds = _mm256_min_epu8(after_seeds, _mm256_add_epi8(after_seeds, _mm256_set1_epi8(12)));
            (_mm256_sub_epi8(laps, _mm256_cmpgt_epi8(rest, pits_between)), _mm256_cmpgt_epi8(cowries, after_seeds))
        };
        let lifted = lanes!(|lane, pit| if pit == lane { 0xff } else { 0 })[half];
        let (seed_drops, cowrie_drops) = drops(lanes!(|lane, pit| (pit + 11 - lane) % 12)[half]);
        let seeds = _mm256_add_epi8(_mm256_andnot_si256(lifted, own_seeds), seed_drops);
        let bare = _mm256_cmpeq_epi8(_mm256_andnot_si256(lifted, own_cowries), cowrie_drops);
        let (seed_drops, cowrie_drops) = drops(lanes!(|lane, pit| (pit + 17 - lane) % 12)[half]);
        let theirs = _mm256_add_epi8(other_seeds, _mm256_andnot_si256(handing, seed_drops));
        let taken = _mm256_andnot_si256(guarded, cowrie_drops);
        let won = _mm256_sad_epu8(_mm256_and_si256(taken, theirs), zero);
        let given = _mm256_sad_epu8(_mm256_and_si256(handing, seed_drops), zero);
        let next = (_mm256_andnot_si256(taken, theirs), _mm256_sub_epi8(other_cowries, cowrie_drops));
        let lost = _mm256_add_epi64(given, follow_up(next.0, next.1, _mm256_and_si256(bare, seeds)));

        // Bytes 0–3 of a lane: won, and from 64 up or down: the gain, the lasting gain and the seeds lost.
        let plus = _mm256_shuffle_epi8(won, lanes!(|lane, pit| if pit < 3 { lane % 2 * 8 } else { 0x80 })[0]);
        let minus = _mm256_shuffle_epi8(lost, lanes!(|lane, pit| if pit / 2 == 1 { lane % 2 * 8 } else { 0x80 })[0]);
        let minus = _mm256_or_si256(minus, _mm256_slli_epi64::<8>(given));
        let figures = _mm256_sub_epi8(_mm256_add_epi8(plus, _mm256_set1_epi64x(0x4040_4000)), minus);
        let legal = _mm256_cmpgt_epi8(_mm256_shuffle_epi8(playable, lanes!(|lane, pit| lane)[half]), zero);
        most = _mm256_max_epu8(most, _mm256_and_si256(legal, figures));
        let holds = _mm256_and_si256(legal, _mm256_cmpgt_epi64(_mm256_set1_epi64x(need.into()), lost));
        open += _mm256_movemask_pd(_mm256_castsi256_pd(holds)).count_ones();
    }
    let most = _mm_max_epu8(_mm256_castsi256_si128(most), _mm256_extracti128_si256::<1>(most));
    let [most_won, gain, lasting, lost] =
        _mm_cvtsi128_si32(_mm_max_epu8(most, _mm_srli_si128::<8>(most))).to_le_bytes();
    Replies {
        most_won,
        gain: gain as i8 - 64,
        lasting_gain: lasting as i8 - 64,
        least_lost: 64 - lost,
        open: open as u8,
    }
}
