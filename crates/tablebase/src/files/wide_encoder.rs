//! Encoding several rANS streams side by side, in the lanes of two AVX2 vectors.
//!
//! [`Model::encode`] is the plain twin.

use crate::files::rans::{FLOOR, Model, PRECISION, TOTAL};
use bytemuck::must_cast;
use kauri_rules::set_bits;
use std::arch::x86_64::*;

/// The lanes of all streams together.
pub const WIDTH: usize = 16;
/// The bounds of a certain symbol, which leaves a state as it is. Short streams are filled up with it.
const IDLE: u32 = (TOTAL as u32) << 16;

/// A stream's slots, and where its bytes go.
type Stream<'a> = (&'a [u32], &'a mut Vec<u8>);

/// Room to work in.
pub struct WideEncoder {
    /// The bounds of each lane's symbol; once it is coded, the state that it met.
    steps: Vec<[u32; WIDTH]>,
    /// For each step, the lanes that gave off the low word of that state.
    full: Vec<u16>,
}

impl WideEncoder {
    /// `None` if the processor cannot encode so.
    pub fn new() -> Option<WideEncoder> {
        is_x86_feature_detected!("avx2").then(|| WideEncoder { steps: Vec::new(), full: Vec::new() })
    }

    /// Appends the bytes of each stream.
    pub fn encode<const LANES: usize>(&mut self, model: &Model, streams: &mut [Stream]) {
        streams.sort_unstable_by_key(|(slots, _)| std::cmp::Reverse(slots.len()));
        let filled = streams.partition_point(|(slots, _)| !slots.is_empty());
        for streams in streams[..filled].chunks_mut(WIDTH / LANES) {
            self.steps.clear();
            self.steps.resize(streams[0].0.len().div_ceil(LANES).next_multiple_of(4), [IDLE; WIDTH]);
            self.full.resize(self.steps.len(), 0);
            for ((slots, _), place) in streams.iter().zip(0..WIDTH / LANES) {
                let (rounds, last) = slots.as_chunks::<LANES>();
                let steps = &mut self.steps[..];
                let fill = |step: &mut [u32; WIDTH], slots: &[u32]| {
                    step[place * LANES..].iter_mut().zip(slots).for_each(|(lane, &slot)| *lane = model.bounds_of(slot));
                };
                steps.iter_mut().zip(rounds).for_each(|(step, slots)| fill(step, slots));
                steps.get_mut(rounds.len()).into_iter().for_each(|step| fill(step, last));
            }
            // SAFETY: `new` found the feature.
            let states = unsafe { self.run() };
            for ((_, out), states) in streams.iter_mut().zip(states.chunks(LANES)) {
                states.iter().for_each(|state| out.extend(state.to_le_bytes()));
            }
            for (full, states) in self.full.as_chunks::<4>().0.iter().zip(self.steps.as_flattened().chunks(64)) {
                for at in set_bits(must_cast(*full)) {
                    streams[at % WIDTH / LANES].1.extend_from_slice(&(states[at] as u16).to_le_bytes());
                }
            }
        }
    }

    /// Codes the steps from the last to the first, and returns the states.
    #[target_feature(enable = "avx2")]
    fn run(&mut self) -> [u32; WIDTH] {
        let (low_word, mut states) = (_mm256_set1_epi32(0xffff), [_mm256_set1_epi32(FLOOR as i32); 2]);
        for (step, full) in self.steps.iter_mut().zip(&mut self.full).rev() {
            let (bounds, mut room): ([__m256i; 2], _) = (must_cast(std::mem::replace(step, must_cast(states))), [0; 2]);
            for ((state, bounds), room) in states.iter_mut().zip(bounds).zip(&mut room) {
                let start = _mm256_and_si256(bounds, low_word);
                let width = _mm256_sub_epi32(_mm256_srli_epi32(bounds, 16), start);
                let fits = _mm256_cmpgt_epi32(width, _mm256_srli_epi32(*state, 32 - PRECISION as i32));
                *room = _mm256_movemask_ps(_mm256_castsi256_ps(fits)) as u8;
                let kept = _mm256_srlv_epi32(*state, _mm256_andnot_si256(fits, _mm256_set1_epi32(16)));
                let high = _mm256_mul_ps(_mm256_cvtepi32_ps(_mm256_srli_epi32(kept, 16)), _mm256_set1_ps(65536.0));
                let float = _mm256_add_ps(high, _mm256_cvtepi32_ps(_mm256_and_si256(kept, low_word)));
                // The quotient has 18 bits and a float 24, so when rounded it is right or one too large.
                let quotient = _mm256_cvtps_epi32(_mm256_div_ps(float, _mm256_cvtepi32_ps(width)));
                let rest = _mm256_sub_epi32(kept, _mm256_mullo_epi32(quotient, width));
                let step_back = _mm256_sub_epi32(width, _mm256_set1_epi32(TOTAL.into()));
                let mended = _mm256_add_epi32(rest, _mm256_and_si256(_mm256_srai_epi32(rest, 31), step_back));
                *state =
                    _mm256_add_epi32(_mm256_add_epi32(_mm256_slli_epi32(quotient, PRECISION as i32), start), mended);
            }
            *full = !u16::from_le_bytes(room);
        }
        must_cast(states)
    }
}
