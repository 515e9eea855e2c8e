//! The network's numbers, and its layers in plain arithmetic.

use super::features::ROWS;
use bytemuck::{Pod, Zeroable};

/// The width of the first layer.
pub const WIDE: usize = 256;
/// The width of the second and third.
pub const NARROW: usize = 32;
/// The number of outputs.
pub const OUTPUTS: usize = 3;
const WEIGHT_SHIFT: i32 = 6;
/// What 1.0 is in a unit, and in a row.
pub const UNIT: f32 = 127.0;
/// What 1.0 is in a weight between layers.
pub const WEIGHT_UNIT: f32 = (1 << WEIGHT_SHIFT) as f32;
/// What 1.0 is in a weight of an output.
pub const HEAD_UNIT: f32 = 4096.0;
/// What an output of 1.0 means.
pub const OUTPUT_SCALE: f32 = 8.0;

/// The logarithms of the two sizes, less the middle of their range; and the net.
pub(super) type Outputs = [f32; OUTPUTS];

/// The weights from four units of a layer to each unit of the next.
pub(super) type Quad = [[i8; 4]; NARROW];

/// The weights. A file holds these bytes as a little-endian machine has them.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Network {
    /// What each feature adds to the first layer.
    pub rows: [[i8; WIDE]; ROWS],
    /// `second[i / 4][j][i % 4]` joins unit `i` of the first layer to unit `j` of the second.
    pub second: [Quad; WIDE / 4],
    /// The same from the second layer to the third.
    pub third: [Quad; NARROW / 4],
    /// Of the second layer and the third, in units times weights.
    pub biases: [[i32; NARROW]; 2],
    /// From the third layer to each output.
    pub heads: [[i16; NARROW]; OUTPUTS],
    /// Of each output; the rest fill a cache line.
    pub head_biases: [i32; 16],
}

/// The units that a narrow layer's sums give.
#[inline(always)]
pub(super) fn clip(sums: [i32; NARROW]) -> [u8; NARROW] {
    let mut units = [0; NARROW];
    for (unit, sum) in units.iter_mut().zip(sums) {
        *unit = (sum >> WEIGHT_SHIFT).clamp(0, 127) as u8;
    }
    units
}

#[cfg(test)]
fn narrow_layer(inputs: &[u8], weights: &[Quad], mut sums: [i32; NARROW]) -> [u8; NARROW] {
    for (inputs, weights) in inputs.as_chunks::<4>().0.iter().zip(weights) {
        for (sum, weights) in sums.iter_mut().zip(weights) {
            *sum +=
                inputs.iter().zip(weights).map(|(&input, &weight)| i32::from(input) * i32::from(weight)).sum::<i32>();
        }
    }
    clip(sums)
}

impl Network {
    #[cfg(test)]
    pub(super) fn evaluate(&self, features: &super::Features) -> Outputs {
        let mut sums = [0i16; WIDE];
        for &row in features.rows() {
            sums.iter_mut().zip(&self.rows[usize::from(row)]).for_each(|(sum, &weight)| *sum += i16::from(weight));
        }
        let first = sums.map(|sum| sum.clamp(0, 127) as u8);
        let second = narrow_layer(&first, &self.second, self.biases[0]);
        self.heads(&narrow_layer(&second, &self.third, self.biases[1]))
    }

    #[inline(always)]
    pub(super) fn heads(&self, units: &[u8; NARROW]) -> Outputs {
        let mut outputs = [0.0; OUTPUTS];
        for ((output, head), &bias) in outputs.iter_mut().zip(&self.heads).zip(&self.head_biases) {
            let products = units.iter().zip(head).map(|(&unit, &weight)| i32::from(unit) * i32::from(weight));
            *output = products.fold(bias, i32::wrapping_add) as f32 * (OUTPUT_SCALE / UNIT / HEAD_UNIT);
        }
        outputs
    }
}
