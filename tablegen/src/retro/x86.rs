//! The AVX2 and AVX-512 forms of the hot loops. Their plain twins are in `kernel`.
//!
//! AVX-512 is used for its masks and its compressing move, on 256 bits. Wider vectors lower the clock of some
//! processors by a quarter, for the scalar loops too.

use super::lookup::{BATCH, Batch, Edges, LANES, Lookup, Matches};
use super::unmove::{Column, FEATURES, REACH};
use super::updates::KIND_SHIFT;
use bytemuck::{must_cast, must_cast_slice, pod_read_unaligned};
use std::arch::x86_64::*;

/// `GATHERED[mask]` lists the set bits of `mask`.
static GATHERED: [[u32; LANES]; 256] = {
    let mut table = [[0; LANES]; 256];
    let mut mask = 0;
    while mask < 256 {
        let mut rest = mask as u8;
        let mut count = 0;
        while rest != 0 {
            table[mask][count] = rest.trailing_zeros();
            rest &= rest - 1;
            count += 1;
        }
        mask += 1;
    }
    table
};

/// Proof that the processor has AVX2, BMI2 and POPCNT.
#[derive(Clone, Copy)]
pub struct Vector {
    /// And AVX-512 F and VL.
    has_masks: bool,
}

impl Vector {
    /// The forms that this processor can run, the fastest last.
    pub fn all() -> Vec<Vector> {
        let avx2 =
            is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("popcnt");
        let avx512 = avx2 && is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vl");
        [(avx2, false), (avx512, true)]
            .into_iter()
            .filter(|form| form.0)
            .map(|form| Vector { has_masks: form.1 })
            .collect()
    }

    /// Runs plain code that the compiler may give these instructions. It must be inlined for that.
    #[inline(always)]
    pub fn compiled(self, work: impl FnOnce()) {
        #[target_feature(enable = "avx2,bmi2,popcnt")]
        fn compiled(work: impl FnOnce()) {
            work();
        }
        // SAFETY: `self` proves the features.
        unsafe { compiled(work) }
    }

    pub fn quiet_moves(self, lookup: Lookup, batch: &Batch, matches: &mut Matches) -> usize {
        #[target_feature(enable = "avx2,bmi2,popcnt")]
        fn avx2(lookup: Lookup, batch: &Batch, open: &mut Open, matches: &mut Matches) -> usize {
            // SAFETY: this function has the features.
            unsafe { quiet_moves::<false>(lookup, batch, open, matches) }
        }
        // The compiler would give 512 bits to any loop or array in here that it can vectorise itself.
        #[target_feature(enable = "avx2,bmi2,popcnt,avx512f,avx512vl")]
        fn avx512(lookup: Lookup, batch: &Batch, open: &mut Open, matches: &mut Matches) -> usize {
            // SAFETY: this function has the features.
            unsafe { quiet_moves::<true>(lookup, batch, open, matches) }
        }
        let form = if self.has_masks { avx512 } else { avx2 };
        // SAFETY: `self` proves the features.
        let found = unsafe { form(lookup, batch, &mut [0; _], matches) };
        self.compiled(
            #[inline(always)]
            || {
                let width = lookup.columns.len() as u32;
                let shift = lookup.shift;
                let whole = found.next_multiple_of(32);
                for (target, update) in matches.shards[..whole].iter_mut().zip(&mut matches.updates[..whole]) {
                    *update = update.wrapping_add((*target >> 4 & ((1 << shift) - 1)).wrapping_mul(width));
                    *target >>= 4 + shift;
                }
            },
        );
        found
    }

    /// Returns how many updates it dealt with.
    pub fn keep_flagged(self, updates: &[u32], flags: &[u8], kept: &mut Vec<u32>) -> usize {
        // SAFETY: `self` proves the features.
        unsafe { keep_flagged(updates, flags, kept) }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn load(words: &[u32]) -> __m256i {
    pod_read_unaligned(must_cast_slice(&words[..LANES]))
}

/// The targets of a group's quiet moves into a column, the columns before them, and their number.
///
/// This and [`quiet_moves`] must be inlined to be fast, which a function with target features cannot demand.
///
/// # Safety
///
/// The processor must have AVX2 and POPCNT, and with `MASKS` AVX-512 F and VL.
#[inline(always)]
unsafe fn quiet_edges<const MASKS: bool>(group: &Edges, Column(column): &Column) -> (__m256i, __m256i, usize) {
    let [low, high] = must_cast(*column);
    let forbidden = must_cast(group.forbidden);
    let targets = must_cast(group.targets);
    // SAFETY: the caller vouches for the features.
    unsafe {
        let features = _mm256_set1_epi32(column[FEATURES] as i32);
        if MASKS {
            let quiet = _mm256_testn_epi32_mask(forbidden, features);
            let targets = _mm256_maskz_compress_epi32(quiet, targets);
            return (targets, _mm256_permutex2var_epi32(low, targets, high), quiet.count_ones() as usize);
        }
        let clear = _mm256_cmpeq_epi32(_mm256_and_si256(forbidden, features), _mm256_setzero_si256());
        let quiet = _mm256_movemask_ps(_mm256_castsi256_ps(clear)) as u8;
        let targets = _mm256_permutevar8x32_epi32(targets, must_cast(GATHERED[usize::from(quiet)]));
        let before = _mm256_blendv_ps(
            _mm256_castsi256_ps(_mm256_permutevar8x32_epi32(low, targets)),
            _mm256_castsi256_ps(_mm256_permutevar8x32_epi32(high, targets)),
            _mm256_castsi256_ps(_mm256_slli_epi32::<28>(targets)),
        );
        (targets, _mm256_castps_si256(before), quiet.count_ones() as usize)
    }
}

/// The places in a batch of the boards that have further groups.
type Open = [u8; 256];

/// Writes each quiet move's target and column in place of its shard and update. It takes every board's first group,
/// then the second of those that have one, and so on, which needs no branch that could not be predicted.
///
/// # Safety
///
/// As for [`quiet_edges`].
#[inline(always)]
unsafe fn quiet_moves<const MASKS: bool>(
    lookup: Lookup,
    batch: &Batch,
    open: &mut Open,
    matches: &mut Matches,
) -> usize {
    let shards = matches.shards.as_mut_ptr();
    let updates = matches.updates.as_mut_ptr();
    let mut found = 0;
    let mut count = 0u8;
    macro_rules! post {
        ($at:expr, $nth:expr) => {
            let list = &lookup.lists[batch.lists[$at] as usize];
            let column = &lookup.columns[batch.columns[$at] as usize];
            // SAFETY: the caller vouches for the features. A group adds at most `LANES` to `found`, and both arrays
            // have that room for all groups of a batch.
            unsafe {
                let (targets, before, moves) =
                    quiet_edges::<MASKS>(&lookup.edges[usize::from(list.start) + usize::from($nth)], column);
                _mm256_storeu_si256(shards.add(found).cast(), targets);
                let kind = _mm256_set1_epi32(batch.kinds[$at] as i32);
                _mm256_storeu_si256(updates.add(found).cast(), _mm256_or_si256(before, kind));
                found += moves;
            }
            open[usize::from(count)] = $at as u8;
            count += u8::from(list.groups[column.0[REACH] as usize % 4] > $nth + 1);
        };
    }
    for at in 0..batch.len.min(BATCH) {
        post!(at, 0u8);
    }
    let mut nth = 0;
    while count > 0 {
        nth += 1;
        for next in 0..usize::from(std::mem::take(&mut count)) {
            let at = usize::from(open[next]) % BATCH;
            post!(at, nth);
        }
    }
    found
}

#[target_feature(enable = "avx2,popcnt")]
fn keep_flagged(updates: &[u32], flags: &[u8], kept: &mut Vec<u32>) -> usize {
    let (groups, _) = updates.as_chunks::<32>();
    kept.reserve(32 * groups.len());
    let mut len = kept.len();
    for (group, flags) in groups.iter().zip(flags.as_chunks::<32>().0) {
        let masks = _mm256_movemask_epi8(must_cast(*flags)).to_le_bytes();
        for (eight, mask) in group.as_chunks::<LANES>().0.iter().zip(masks) {
            let flagged = _mm256_permutevar8x32_epi32(load(eight), load(&GATHERED[usize::from(mask)]));
            let turned = _mm256_xor_si256(flagged, _mm256_set1_epi32(1 << KIND_SHIFT));
            // SAFETY: room was reserved for every update, and `len` has grown by no more than those before.
            unsafe { _mm256_storeu_si256(kept.as_mut_ptr().add(len).cast(), turned) };
            len += mask.count_ones() as usize;
        }
    }
    // SAFETY: the words up to `len` were just written.
    unsafe { kept.set_len(len) };
    32 * groups.len()
}
