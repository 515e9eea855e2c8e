//! Shuffles of eight words. The library's go by bytes, which AVX2 cannot move between the halves of a vector.

use super::lookup::LANES;
use fearless_simd::prelude::*;
use fearless_simd::u32x8;

/// A word's place times the first, plus the second, gives the places of its bytes.
const BYTES_A_WORD: u32 = 0x0404_0404;
const FIRST_WORD: u32 = 0x0302_0100;

/// `PACKING[mask]` has the bytes of the words whose bits are set in `mask`. On ARM that takes far fewer instructions
/// than the library's `compress`.
static PACKING: [[u32; LANES]; 256] = {
    let mut table = [[0; LANES]; 256];
    let mut mask = 0;
    while mask < table.len() {
        let mut rest = mask;
        let mut count = 0;
        while rest != 0 {
            table[mask][count] = BYTES_A_WORD * rest.trailing_zeros() + FIRST_WORD;
            rest &= rest - 1;
            count += 1;
        }
        mask += 1;
    }
    table
};

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// Only the lowest three bits of a place count.
    #[inline(always)]
    fn permuted(_avx2: Avx2, words: [u32; LANES], places: [u32; LANES]) -> [u32; LANES] {
        use bytemuck::must_cast;
        must_cast(std::arch::x86_64::_mm256_permutevar8x32_epi32(must_cast(words), must_cast(places)))
    }
);

/// The words whose bits are set in `mask`, followed by any.
#[inline(always)]
pub fn packed<S: Simd>(simd: S, words: &[u32; LANES], mask: u8) -> u32x8<S> {
    let bytes = u32x8::load_array_ref(simd, &PACKING[usize::from(mask)]);
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return u32x8::load_array(simd, permuted(avx2, *words, *(bytes >> 2)));
    }
    u32x8::load_array_ref(simd, words).swizzle_dyn(bytes.to_bytes())
}

/// The words at the lowest four bits of each place.
#[inline(always)]
pub fn picked<S: Simd>(simd: S, words: &[u32; 2 * LANES], places: u32x8<S>) -> u32x8<S> {
    let low = u32x8::from_slice(simd, &words[..LANES]);
    let high = u32x8::from_slice(simd, &words[LANES..]);
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let from_low = u32x8::load_array(simd, permuted(avx2, *low, *places));
        let from_high = u32x8::load_array(simd, permuted(avx2, *high, *places));
        return (places & 8).simd_eq(0).select(from_low, from_high);
    }
    low.concat_swizzle_dyn(high, ((places & 15) * BYTES_A_WORD + FIRST_WORD).to_bytes())
}
