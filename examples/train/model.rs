//! The network in floating point, and its gradient descent (Adam).

use bytemuck::{Pod, Zeroable, zeroed_box};
use fastrand::Rng;
use kauri_prover::network::{
    Features, Guess, HEAD_UNIT, HOPELESS, NARROW, Network, OUTPUT_SCALE, OUTPUTS, ROWS, UNIT, WEIGHT_UNIT, WIDE,
};
use std::array::from_fn;

/// Samples in one step of the optimiser.
pub const BATCH: usize = 8192;
/// Samples that pass through the layers together.
const BLOCK: usize = 64;
/// No weight is larger, so that each fits its integer.
const LARGEST_IN_ROW: f32 = 1.0;
const LARGEST: f32 = 1.98;
/// An error counts no more than this.
const WORST_ERROR: f32 = 0.75;
const WARM_UP_STEPS: f32 = 500.0;

const NET_HEAD: usize = 2;

/// What the network should answer.
#[derive(Clone, Copy)]
pub enum Target {
    Size(Guess),
    Net(f32),
}

#[derive(Clone, Copy)]
pub struct Sample {
    pub features: Features,
    pub target: Target,
}

impl Target {
    /// The target of each output that has one.
    #[inline(always)]
    fn outputs(self) -> [Option<f32>; OUTPUTS] {
        let size = |size: f32| Some((size - HOPELESS / 2.0) / OUTPUT_SCALE);
        match self {
            Target::Size(guess) => [size(guess.win), size(guess.loss), None],
            Target::Net(net) => [None, None, Some(net / OUTPUT_SCALE)],
        }
    }
}

/// Dense layers are by input, then by output.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Weights {
    rows: [[f32; WIDE]; ROWS],
    second: [[f32; NARROW]; WIDE],
    third: [[f32; NARROW]; NARROW],
    heads: [[f32; NARROW]; OUTPUTS],
    /// Of the second layer, the third and the outputs.
    biases: [[f32; NARROW]; 3],
}

impl Weights {
    fn all(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(std::slice::from_mut(self))
    }
}

#[repr(align(64))]
struct Aligned<T>(T);

#[inline(always)]
fn add<const N: usize>(sums: &mut [f32; N], factor: f32, terms: &[f32; N]) {
    for at in 0..N {
        sums[at] = factor.mul_add(terms[at], sums[at]);
    }
}

/// Adds the product of two matrices to `out`, eight rows by 32 columns at a time.
#[inline(always)]
fn add_product<const N: usize>(out: &mut [[f32; N]], left: impl Fn(usize, usize) -> f32, right: &[[f32; N]]) {
    for (block, out) in out.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        for part in 0..N / 32 {
            let mut sums = [[0.0; 32]; 8];
            (0..8).for_each(|row| sums[row] = out[row].as_chunks().0[part]);
            for (inner, right) in right.iter().enumerate() {
                let terms = &right.as_chunks().0[part];
                // Written out, since the compiler would otherwise vectorise across the rows.
                macro_rules! rows {
                    ($($row:literal)*) => { $(add(&mut sums[$row], left(8 * block + $row, inner), terms);)* };
                }
                rows!(0 1 2 3 4 5 6 7);
            }
            (0..8).for_each(|row| out[row].as_chunks_mut().0[part] = sums[row]);
        }
    }
}

#[inline(always)]
fn clip<const N: usize>(units: &mut [[f32; N]]) {
    units.as_flattened_mut().iter_mut().for_each(|unit| *unit = unit.clamp(0.0, 1.0));
}

/// No error passes back through a unit that is clipped.
#[inline(always)]
fn gate<const N: usize>(errors: &mut [[f32; N]], units: &[[f32; N]]) {
    for (error, &unit) in errors.as_flattened_mut().iter_mut().zip(units.as_flattened()) {
        *error = if (unit > 0.0) & (unit < 1.0) { *error } else { 0.0 };
    }
}

/// A dense layer of `N` inputs, and its transpose.
type BothWays<const N: usize> = ([[f32; NARROW]; N], [[f32; N]; NARROW]);

/// A dense layer as the integers will have it.
#[inline(always)]
fn rounded<const N: usize>(layer: &[[f32; NARROW]; N]) -> Aligned<BothWays<N>> {
    let layer = layer.map(|weights| weights.map(|weight| (weight * WEIGHT_UNIT).round() / WEIGHT_UNIT));
    Aligned((layer, from_fn(|output| from_fn(|input| layer[input][output]))))
}

pub struct Model {
    weights: Box<Weights>,
    /// The way down, summed over the batch so far; its running mean; and that of its square.
    descent: Box<Weights>,
    mean: Box<Weights>,
    mean_square: Box<Weights>,
    steps: u32,
}

impl Model {
    pub fn new(rng: &mut Rng) -> Model {
        let mut weights = zeroed_box::<Weights>();
        let mut fill = |weights: &mut [f32], size: f32| weights.fill_with(|| (2.0 * rng.f32() - 1.0) * size);
        fill(weights.rows.as_flattened_mut(), 0.05);
        fill(weights.second.as_flattened_mut(), 0.1);
        fill(weights.third.as_flattened_mut(), 0.3);
        fill(weights.heads.as_flattened_mut(), 0.3);
        weights.biases[..2].fill([0.3; NARROW]);
        Model { weights, descent: zeroed_box(), mean: zeroed_box(), mean_square: zeroed_box(), steps: 0 }
    }

    pub fn quantize(&self, network: &mut Network) {
        let weights = &self.weights;
        let round = |number: f32| (number + 0.5f32.copysign(number)) as i32;
        for (whole, weight) in network.rows.as_flattened_mut().iter_mut().zip(weights.rows.as_flattened()) {
            *whole = round(weight * UNIT) as i8;
        }
        for (quads, layer) in [(&mut network.second[..], &weights.second[..]), (&mut network.third, &weights.third)] {
            for (quad, inputs) in quads.iter_mut().zip(layer.chunks(4)) {
                *quad = from_fn(|output| from_fn(|input| round(inputs[input][output] * WEIGHT_UNIT) as i8));
            }
        }
        // The half makes the shift that follows round to the nearest.
        network.biases = from_fn(|layer| weights.biases[layer].map(|bias| round((bias * UNIT + 0.5) * WEIGHT_UNIT)));
        network.heads = weights.heads.map(|head| head.map(|weight| round(weight * HEAD_UNIT) as i16));
        network.head_biases = from_fn(|output| round(weights.biases[2][output] * UNIT * HEAD_UNIT));
    }

    /// One step. Returns the mean squared error of the two costs before it. Every path gives the same bits.
    pub fn learn(&mut self, batch: &[Sample], rate: f32) -> f32 {
        #[cfg(target_arch = "x86_64")]
        {
            #[target_feature(enable = "avx512f")]
            fn with_avx512(model: &mut Model, batch: &[Sample], rate: f32) -> f32 {
                model.step(batch, rate)
            }
            #[target_feature(enable = "avx2,fma")]
            fn with_avx2(model: &mut Model, batch: &[Sample], rate: f32) -> f32 {
                model.step(batch, rate)
            }
            if is_x86_feature_detected!("avx512f") {
                // SAFETY: the feature was just found.
                return unsafe { with_avx512(self, batch, rate) };
            } else if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
                // SAFETY: as above.
                return unsafe { with_avx2(self, batch, rate) };
            }
        }
        self.step(batch, rate)
    }

    /// Passes one sample's errors back to the third layer, and returns the squared error of its costs.
    #[inline(always)]
    fn heads(&mut self, units: &[f32; NARROW], target: Target, errors: &mut [f32; NARROW]) -> f32 {
        let mut squared = 0.0;
        for (head, target) in target.outputs().into_iter().enumerate() {
            let Some(target) = target else { continue };
            let is_size = head != NET_HEAD;
            let weights = &self.weights.heads[head];
            let mut lanes = [0.0; 8];
            (0..NARROW).for_each(|unit| lanes[unit % 8] += units[unit] * weights[unit]);
            let output = lanes.iter().sum::<f32>() + self.weights.biases[2][head];
            // A cost that is hopeless cannot be too high.
            let error = if is_size && target > 1.99 && output > target { 0.0 } else { target - output };
            // Cheap proofs are the ones the search follows, so errors there count for more.
            let weight = if is_size { (1.0 - 0.3 * output).clamp(0.1, 2.0) } else { 1.5 };
            squared += if is_size { error * error } else { 0.0 };
            let step = weight * error.clamp(-WORST_ERROR, WORST_ERROR);
            add(errors, step, weights);
            add(&mut self.descent.heads[head], step, units);
            self.descent.biases[2][head] += step;
        }
        squared
    }

    #[inline(always)]
    fn step(&mut self, batch: &[Sample], rate: f32) -> f32 {
        let Aligned((second, second_back)) = &rounded(&self.weights.second);
        let Aligned((third, third_back)) = &rounded(&self.weights.third);
        let mut squared = 0.0;
        for block in batch.as_chunks::<BLOCK>().0 {
            let Aligned(units_1) = &mut Aligned([[0.0; WIDE]; BLOCK]);
            for (units, sample) in units_1.iter_mut().zip(block) {
                for &row in sample.features.rows() {
                    add(units, 1.0, &self.weights.rows[usize::from(row)]);
                }
            }
            clip(units_1);
            let (mut units_2, mut units_3) = ([self.weights.biases[0]; BLOCK], [self.weights.biases[1]; BLOCK]);
            add_product(&mut units_2, |sample, unit| units_1[sample][unit], second);
            clip(&mut units_2);
            add_product(&mut units_3, |sample, unit| units_2[sample][unit], third);
            clip(&mut units_3);

            let (mut errors_2, mut errors_3) = ([[0.0; NARROW]; BLOCK], [[0.0; NARROW]; BLOCK]);
            for ((units, sample), errors) in units_3.iter().zip(block).zip(&mut errors_3) {
                squared += self.heads(units, sample.target, errors);
            }
            gate(&mut errors_3, &units_3);
            add_product(&mut errors_2, |sample, unit| errors_3[sample][unit], third_back);
            gate(&mut errors_2, &units_2);
            let Aligned(errors_1) = &mut Aligned([[0.0; WIDE]; BLOCK]);
            add_product(errors_1, |sample, unit| errors_2[sample][unit], second_back);
            gate(errors_1, units_1);

            let descent = &mut *self.descent;
            add_product(&mut descent.third, |unit, sample| units_2[sample][unit], &errors_3);
            add_product(&mut descent.second, |unit, sample| units_1[sample][unit], &errors_2);
            for (at, sample) in block.iter().enumerate() {
                add(&mut descent.biases[0], 1.0, &errors_2[at]);
                add(&mut descent.biases[1], 1.0, &errors_3[at]);
                for &row in sample.features.rows() {
                    add(&mut descent.rows[usize::from(row)], 1.0, &errors_1[at]);
                }
            }
        }
        self.descend(rate);
        squared * OUTPUT_SCALE * OUTPUT_SCALE / (2 * batch.len()) as f32
    }

    #[inline(always)]
    fn descend(&mut self, rate: f32) {
        self.steps += 1;
        let rate = rate * (self.steps as f32 / WARM_UP_STEPS).min(1.0);
        let means = self.mean.all().iter_mut().zip(self.mean_square.all());
        let weights = self.weights.all().iter_mut().zip(self.descent.all());
        for (at, ((weight, descent), (mean, mean_square))) in weights.zip(means).enumerate() {
            // The tiny term keeps the means of unused rows from becoming subnormal, which is slow.
            let descent = std::mem::take(descent) + 1e-12;
            *mean += 0.1 * (descent - *mean);
            *mean_square += 0.004 * (descent * descent - *mean_square);
            let decayed = (1.0 - 0.01 * rate) * *weight;
            let largest = if at < ROWS * WIDE { LARGEST_IN_ROW } else { LARGEST };
            *weight = (decayed + rate * *mean / (mean_square.sqrt() + 0.01)).max(-largest).min(largest);
        }
    }
}
