//! The network's layers in AVX2 and AVX-512. Their plain twin is `Network::evaluate`.

pub mod lookahead;

use super::features::{Features, Input, Tactic};
use super::weights::{NARROW, Network, Outputs, Quad, WIDE, clip};
use bytemuck::must_cast;
use lookahead::replies;
use std::arch::x86_64::*;
use std::hint::black_box;

#[inline]
pub fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt") && is_x86_feature_detected!("bmi2")
}

#[inline]
pub fn has_avx512() -> bool {
    has_avx2()
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512vnni")
}

#[target_feature(enable = "avx2,popcnt,bmi2")]
pub fn features(input: Input) -> Result<Features, Tactic> {
    Features::new(input, |board, need| replies(board, need))
}

#[inline]
#[target_feature(enable = "avx2")]
fn narrow_layer_avx2(inputs: &[u8], weights: &[Quad], biases: [i32; NARROW]) -> [u8; NARROW] {
    let mut sums: [__m256i; 4] = must_cast(biases);
    // Broadcasting from memory is cheaper than shuffling out of a register.
    for (&quad, &weights) in black_box(inputs.as_chunks::<4>().0).iter().zip(weights) {
        let quad = _mm256_set1_epi32(i32::from_le_bytes(quad));
        for (sum, weights) in sums.iter_mut().zip(must_cast::<_, [__m256i; 4]>(weights)) {
            // Two products of at most 127 × 128 cannot saturate.
            *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(_mm256_maddubs_epi16(quad, weights), _mm256_set1_epi16(1)));
        }
    }
    clip(must_cast(sums))
}

#[target_feature(enable = "avx2,popcnt,bmi2")]
pub fn outputs_avx2(network: &Network, input: Input) -> Result<Outputs, Tactic> {
    let features = features(input)?;
    let mut first = [0; WIDE];
    // The registers hold half of the sums.
    for (half, units) in first.as_chunks_mut::<128>().0.iter_mut().enumerate() {
        let mut sums = [_mm256_setzero_si256(); 8];
        for &row in features.rows() {
            let row: [__m128i; 8] = must_cast(network.rows[usize::from(row)].as_chunks::<128>().0[half]);
            sums.iter_mut().zip(row).for_each(|(sum, row)| *sum = _mm256_add_epi16(*sum, _mm256_cvtepi8_epi16(row)));
        }
        for (units, &[low, high]) in units.as_chunks_mut::<32>().0.iter_mut().zip(sums.as_chunks().0) {
            let packed = _mm256_packs_epi16(low, high);
            *units =
                must_cast(_mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_max_epi8(packed, _mm256_setzero_si256())));
        }
    }
    let second = narrow_layer_avx2(&first, &network.second, network.biases[0]);
    Ok(network.heads(&narrow_layer_avx2(&second, &network.third, network.biases[1])))
}

#[inline]
#[target_feature(enable = "avx512bw,avx512vnni")]
fn narrow_layer_avx512(inputs: &[u8], weights: &[Quad], biases: [i32; NARROW]) -> [u8; NARROW] {
    // Four sets of sums, so that no instruction waits for the one before.
    let mut sums = [[_mm512_setzero_si512(); 2]; 4];
    sums[0] = must_cast(biases);
    let inputs = black_box(inputs.as_chunks::<4>().0).as_chunks::<4>().0;
    let weights = weights.as_chunks::<4>().0;
    for (inputs, weights) in inputs[..weights.len()].iter().zip(weights) {
        for ((sums, &quad), &weights) in sums.iter_mut().zip(inputs).zip(weights) {
            let (quad, weights) = (_mm512_set1_epi32(i32::from_le_bytes(quad)), must_cast::<_, [__m512i; 2]>(weights));
            *sums = [_mm512_dpbusd_epi32(sums[0], quad, weights[0]), _mm512_dpbusd_epi32(sums[1], quad, weights[1])];
        }
    }
    let total = |half: usize| {
        _mm512_add_epi32(_mm512_add_epi32(sums[0][half], sums[1][half]), _mm512_add_epi32(sums[2][half], sums[3][half]))
    };
    clip(must_cast([total(0), total(1)]))
}

#[target_feature(enable = "avx2,popcnt,bmi2,avx512bw,avx512vl,avx512vnni")]
pub fn outputs_avx512(network: &Network, input: Input) -> Result<Outputs, Tactic> {
    let features = Features::new(input, |board, need| replies(board, need))?;
    let mut sums = [_mm512_setzero_si512(); WIDE / 32];
    for &row in features.rows() {
        let row: [__m256i; WIDE / 32] = must_cast(network.rows[usize::from(row)]);
        sums.iter_mut().zip(row).for_each(|(sum, row)| *sum = _mm512_add_epi16(*sum, _mm512_cvtepi8_epi16(row)));
    }
    let mut first = [0; WIDE];
    for (units, sum) in first.as_chunks_mut::<32>().0.iter_mut().zip(sums) {
        *units = must_cast(_mm512_cvtsepi16_epi8(_mm512_max_epi16(sum, _mm512_setzero_si512())));
    }
    let second = narrow_layer_avx512(&first, &network.second, network.biases[0]);
    Ok(network.heads(&narrow_layer_avx512(&second, &network.third, network.biases[1])))
}
