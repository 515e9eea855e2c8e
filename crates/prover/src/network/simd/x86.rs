//! The narrow layers with x86's products of unsigned and signed bytes, which no portable instruction gives.

use crate::network::weights::{NARROW, Quad};
use bytemuck::must_cast;
use fearless_simd::kernel;
use std::arch::x86_64::*;
use std::hint::black_box;

kernel!(
    #[inline(always)]
    pub fn products_avx2(_avx2: Avx2, inputs: &[u8], weights: &[Quad]) -> [i32; NARROW] {
        let mut sums = [_mm256_setzero_si256(); 4];
        // Broadcasting from memory is cheaper than shuffling out of a register.
        for (&quad, &weights) in black_box(inputs.as_chunks::<4>().0).iter().zip(weights) {
            let quad = _mm256_set1_epi32(i32::from_le_bytes(quad));
            for (sum, weights) in sums.iter_mut().zip(must_cast::<_, [__m256i; 4]>(weights)) {
                // Two products of at most 127 × 128 cannot saturate.
                let pairs = _mm256_maddubs_epi16(quad, weights);
                *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
            }
        }
        must_cast(sums)
    }
);

kernel!(
    #[inline(always)]
    pub fn products_avx512(_avx512: Avx512, inputs: &[u8], weights: &[Quad]) -> [i32; NARROW] {
        // Four sets of sums, so that no instruction waits for the one before.
        let mut sets = [[_mm512_setzero_si512(); 2]; 4];
        let inputs = black_box(inputs.as_chunks::<4>().0).as_chunks::<4>().0;
        let weights = weights.as_chunks::<4>().0;
        for (inputs, weights) in inputs[..weights.len()].iter().zip(weights) {
            for ((sums, &quad), &weights) in sets.iter_mut().zip(inputs).zip(weights) {
                let quad = _mm512_set1_epi32(i32::from_le_bytes(quad));
                for (sum, weights) in sums.iter_mut().zip(must_cast::<_, [__m512i; 2]>(weights)) {
                    *sum = _mm512_dpbusd_epi32(*sum, quad, weights);
                }
            }
        }
        let [mut total, others @ ..] = sets;
        for sums in others {
            total = [_mm512_add_epi32(total[0], sums[0]), _mm512_add_epi32(total[1], sums[1])];
        }
        must_cast(total)
    }
);
