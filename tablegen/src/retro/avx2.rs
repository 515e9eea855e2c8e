//! The AVX2 forms of the hot loops. Their plain twins are in `kernel`.

use super::task::{BATCH, LANES, Lookup, Matches, Task};
use super::unmove::FEATURES;
use super::updates::{KIND_SHIFT, OFFSET};
use bytemuck::{must_cast, must_cast_slice, pod_read_unaligned};
use std::arch::x86_64::*;

/// `GATHERED[mask]` lists the set bits of `mask`.
static GATHERED: [[u32; LANES]; 256] = {
    let mut table = [[0; LANES]; 256];
    let mut mask = 0;
    while mask < 256 {
        let (mut rest, mut count) = (mask as u8, 0);
        while rest != 0 {
            table[mask][count] = rest.trailing_zeros();
            rest &= rest - 1;
            count += 1;
        }
        mask += 1;
    }
    table
};

/// Proof that the processor has AVX2 and POPCNT.
#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Avx2> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt")).then_some(Avx2(()))
    }

    pub fn quiet_moves(self, lookup: Lookup, tasks: &[Task], matches: &mut Matches) -> usize {
        // SAFETY: `self` proves the features.
        unsafe { quiet_moves(lookup, tasks, matches) }
    }

    /// Returns how many updates it dealt with.
    pub fn keep_flagged(self, updates: &[u32], flags: &[u8], kept: &mut Vec<u32>) -> usize {
        // SAFETY: `self` proves the features.
        unsafe { keep_flagged(updates, flags, kept) }
    }

    #[inline]
    pub fn find(self, states: &[u8; 64], wanted: [u8; 2]) -> u64 {
        let parts: [__m128i; 4] = must_cast(*states);
        parts.into_iter().zip(0..).fold(0, |found, (states, part)| {
            // SAFETY: this needs only SSE2.
            let bits = unsafe {
                let [first, second] = wanted.map(|state| _mm_cmpeq_epi8(states, _mm_set1_epi8(state as i8)));
                _mm_movemask_epi8(_mm_or_si128(first, second))
            };
            found | (bits as u64) << (16 * part)
        })
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn load(words: &[u32]) -> __m256i {
    pod_read_unaligned(must_cast_slice(&words[..LANES]))
}

#[target_feature(enable = "avx2,popcnt")]
fn quiet_moves(lookup: Lookup, tasks: &[Task], matches: &mut Matches) -> usize {
    assert!(tasks.len() <= BATCH);
    let width = _mm256_set1_epi32(lookup.columns.len() as i32);
    let row_mask = _mm256_set1_epi32((1 << lookup.shift) - 1);
    let shift = _mm256_set1_epi32(lookup.shift as i32);
    let mut found = 0;
    for task in tasks {
        let (group, column) = (&lookup.edges[task.group()], &lookup.columns[(task.key() & OFFSET) as usize].0);
        let clash = _mm256_and_si256(load(&group.forbidden), _mm256_set1_epi32(column[FEATURES] as i32));
        let quiet = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(clash, _mm256_setzero_si256()))) as u8;
        let targets = _mm256_permutevar8x32_epi32(load(&group.targets), load(&GATHERED[usize::from(quiet)]));
        let half = |from: usize| _mm256_castsi256_ps(_mm256_permutevar8x32_epi32(load(&column[from..]), targets));
        let upper = _mm256_castsi256_ps(_mm256_slli_epi32::<28>(targets));
        let before = _mm256_castps_si256(_mm256_blendv_ps(half(0), half(8), upper));
        let rows = _mm256_srli_epi32::<4>(targets);
        let offsets = _mm256_add_epi32(_mm256_mullo_epi32(_mm256_and_si256(rows, row_mask), width), before);
        let updates = _mm256_or_si256(offsets, _mm256_set1_epi32((task.key() & !OFFSET) as i32));
        // SAFETY: each task adds at most `LANES` to `found`, and both arrays have that room for `BATCH` tasks.
        unsafe {
            _mm256_storeu_si256(matches.shards.as_mut_ptr().add(found).cast(), _mm256_srlv_epi32(rows, shift));
            _mm256_storeu_si256(matches.updates.as_mut_ptr().add(found).cast(), updates);
        }
        found += quiet.count_ones() as usize;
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
