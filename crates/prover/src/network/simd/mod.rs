//! The network's layers in 128-bit vectors: NEON, WebAssembly SIMD or SSE2. Their plain twin is `Network::evaluate`.

pub mod lookahead;

use super::features::{Features, Input, Tactic};
use super::weights::{NARROW, Network, Outputs, Quad, WIDE, clip};
use bytemuck::{must_cast, pod_read_unaligned};
use wide::{i8x16, i16x8, i16x16, i32x4};

/// The sums of the first layer that the registers can hold.
const PART: usize = 64;

pub fn features(input: Input) -> Result<Features, Tactic> {
    Features::new(input, lookahead::replies)
}

#[inline(always)]
fn first_layer(network: &Network, features: &Features) -> [u8; WIDE] {
    let mut units = [0; WIDE];
    for (part, units) in units.as_chunks_mut::<PART>().0.iter_mut().enumerate() {
        let mut sums = [0i16; PART];
        for &row in features.rows() {
            let weights = &network.rows[usize::from(row)].as_chunks::<PART>().0[part];
            sums.iter_mut().zip(weights).for_each(|(sum, &weight)| *sum += i16::from(weight));
        }
        let sums: [i16x16; PART / 16] = must_cast(sums);
        *units = must_cast(sums.map(|sums| i8x16::from_i16x16_saturate(sums).max(i8x16::ZERO)));
    }
    units
}

/// Adds 256 times what the even or the odd inputs give. Most inputs are zero, and are passed over in pairs.
#[inline(always)]
fn add_pairs<const IS_ODD: bool>(sums: &mut [i32x4; NARROW / 4], inputs: &[u8], weights: &[Quad]) {
    let shift: u32 = if IS_ODD { 8 } else { 0 };
    let mut live = 0u64;
    for (at, quads) in inputs.as_chunks::<16>().0.iter().enumerate() {
        let pairs = (pod_read_unaligned::<i32x4>(quads) >> shift) & i32x4::splat(0x00ff_00ff);
        live |= u64::from(pairs.simd_gt(i32x4::ZERO).to_bitmask()) << (4 * at);
    }
    while live != 0 {
        let quad = live.trailing_zeros() as usize;
        live &= live - 1;
        let pair = (i32::from_le_bytes(inputs.as_chunks().0[quad]) >> shift) & 0x00ff_00ff;
        let pair: i16x8 = must_cast(i32x4::splat(pair));
        for (sum, both) in sums.iter_mut().zip(must_cast::<_, [i16x8; NARROW / 4]>(weights[quad])) {
            // A weight keeps its sign in the high byte.
            let scaled = if IS_ODD { both & i16x8::splat(!0xff) } else { both << 8 };
            *sum += scaled.dot(pair);
        }
    }
}

#[inline(always)]
fn narrow_layer(inputs: &[u8], weights: &[Quad], biases: [i32; NARROW]) -> [u8; NARROW] {
    // At most 256 products of 127 × 128, times 256, cannot overflow.
    let mut sums = [i32x4::ZERO; NARROW / 4];
    add_pairs::<false>(&mut sums, inputs, weights);
    add_pairs::<true>(&mut sums, inputs, weights);
    let sums: [i32; NARROW] = must_cast(sums);
    clip(std::array::from_fn(|unit| biases[unit] + (sums[unit] >> 8)))
}

pub fn outputs(network: &Network, input: Input) -> Result<Outputs, Tactic> {
    let first = first_layer(network, &features(input)?);
    let second = narrow_layer(&first, &network.second, network.biases[0]);
    Ok(network.heads(&narrow_layer(&second, &network.third, network.biases[1])))
}
