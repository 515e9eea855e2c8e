//! The network's layers in the processor's own vectors. Their plain twin is `Network::evaluate`.
//!
//! All is inlined into the caller, which has chosen the instructions.

pub mod lookahead;
#[cfg(target_arch = "x86_64")]
mod x86;

use super::features::{Features, Input, Tactic};
use super::weights::{NARROW, Network, Outputs, Quad, WIDE, clip};
use bytemuck::{must_cast, must_cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::{i16x8, i32x4, u8x16};

/// The first layer is summed this many vectors of a row at a time, which the registers can hold.
const ROW_VECTORS: usize = 4;

#[inline(always)]
pub fn features(simd: impl Simd, input: Input) -> Result<Features, Tactic> {
    Features::new(
        input,
        #[inline(always)]
        |board, need| lookahead::replies(simd, board, need),
    )
}

#[inline(always)]
fn first_layer<S: Simd>(simd: S, network: &Network, features: &Features) -> [u8; WIDE] {
    let length = S::i8s::LEN;
    let zero = S::i16s::splat(simd, 0);
    let mut units = [0; WIDE];
    for start in (0..WIDE).step_by(ROW_VECTORS * length) {
        let mut sums = [[zero; 2]; ROW_VECTORS];
        for &row in features.rows() {
            let weights = network.rows[usize::from(row)][start..].chunks_exact(length);
            for ([low_sums, high_sums], weights) in sums.iter_mut().zip(weights) {
                let (low, high) = S::i8s::from_slice(simd, weights).widen();
                *low_sums += low;
                *high_sums += high;
            }
        }
        for ([low, high], units) in sums.into_iter().zip(units[start..].chunks_exact_mut(length)) {
            low.saturating_narrow(high).max(0).store_slice(must_cast_slice_mut(units));
        }
    }
    units
}

/// Adds 256 times what the even or the odd inputs give. Most inputs are zero, and are passed over in pairs.
#[inline(always)]
fn add_pairs<S: Simd, const IS_ODD: bool>(simd: S, sums: &mut [i32x4<S>], inputs: &[u8], weights: &[Quad]) {
    let shift: u32 = if IS_ODD { 8 } else { 0 };
    let mut live = 0u64;
    for (at, quads) in inputs.as_chunks::<16>().0.iter().enumerate() {
        let quads: i32x4<S> = u8x16::load_array_ref(simd, quads).bitcast();
        live |= ((quads >> shift) & 0x00ff_00ff).simd_gt(0).to_bitmask() << (4 * at);
    }
    while live != 0 {
        let quad = live.trailing_zeros() as usize;
        live &= live - 1;
        let pair = (i32::from_le_bytes(inputs.as_chunks().0[quad]) >> shift) & 0x00ff_00ff;
        let pair: i16x8<S> = i32x4::splat(simd, pair).bitcast();
        for (sum, both) in sums.iter_mut().zip(must_cast::<_, [[i16; 8]; NARROW / 4]>(weights[quad])) {
            let both = i16x8::load_array(simd, both);
            // A weight keeps its sign in the high byte.
            let scaled = if IS_ODD { both & !0xff } else { both << 8 };
            *sum += scaled.pairwise_dot_product(pair);
        }
    }
}

/// For each unit of a narrow layer, the sum of its inputs times their weights.
#[inline(always)]
fn products<S: Simd>(simd: S, inputs: &[u8], weights: &[Quad]) -> [i32; NARROW] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512() {
        return x86::products_avx512(avx512, inputs, weights);
    } else if let Some(avx2) = simd.level().as_avx2() {
        return x86::products_avx2(avx2, inputs, weights);
    }
    // At most 256 products of 127 × 128, times 256, cannot overflow.
    let mut sums = [i32x4::splat(simd, 0); NARROW / 4];
    add_pairs::<S, false>(simd, &mut sums, inputs, weights);
    add_pairs::<S, true>(simd, &mut sums, inputs, weights);
    let mut products = [0; NARROW];
    for (sums, products) in sums.into_iter().zip(products.as_chunks_mut().0) {
        (sums >> 8).store_array(products);
    }
    products
}

#[inline(always)]
fn narrow_layer(simd: impl Simd, inputs: &[u8], weights: &[Quad], mut sums: [i32; NARROW]) -> [u8; NARROW] {
    for (sum, product) in sums.iter_mut().zip(products(simd, inputs, weights)) {
        *sum += product;
    }
    clip(sums)
}

#[inline(always)]
pub fn outputs(simd: impl Simd, network: &Network, input: Input) -> Result<Outputs, Tactic> {
    let first = first_layer(simd, network, &features(simd, input)?);
    let second = narrow_layer(simd, &first, &network.second, network.biases[0]);
    Ok(network.heads(&narrow_layer(simd, &second, &network.third, network.biases[1])))
}
