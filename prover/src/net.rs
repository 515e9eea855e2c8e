//! A small neural network that guesses the margin and the work a proof will take. It only steers the search.
//!
//! ```text
//! about 27 rows of ROWS, summed -> 64 ReLU -> 32 ReLU -> ln(work to prove a win), ln(... a loss), net
//! ```
//!
//! All arithmetic is in integers, so node counts are the same on every processor.

use crate::node::Node;
use kauri_rules::Board;
use std::sync::OnceLock;

/// The width of the first layer.
pub const WIDE: usize = 64;
/// The width of the second layer.
pub const NARROW: usize = 32;
/// What 1.0 is in the rows, the biases and both layers.
pub const UNIT: f32 = 512.0;
/// What 1.0 is in the weights between layers.
pub const WEIGHT_UNIT: f32 = (1 << SHIFT) as f32;
/// What an output of 1.0 means.
pub const OUTPUT_SCALE: f32 = 8.0;
/// The logarithm of the work that stands for "cannot be proved".
pub const HOPELESS: f32 = 32.0;
const SHIFT: u32 = 11;

const PITS: usize = 0;
const GAINS: usize = PITS + 12 * 24 * 6;
const NEEDS: usize = GAINS + 12 * 32;
const CLOSE: usize = NEEDS + 4 * 32;
const LEAD: usize = CLOSE + 12 * 12;
const HORIZON: usize = LEAD + 49;
/// The number of input rows.
pub const ROWS: usize = HORIZON + 16;

/// Calls `row` with each input row of an undecided node. Tables cover every count of seeds below `uncovered`.
#[inline(always)]
pub fn features(node: &Node, uncovered: u8, mut row: impl FnMut(usize)) {
    let (seeds, lead) = (i32::from(node.seeds), i32::from(node.lead));
    let needs = [(seeds - lead) / 2 + 1, (seeds + lead) / 2 + 1].map(|need| need.clamp(0, 31) as usize);
    for (side, board) in [node.board, Board::flipped(&node.board)].into_iter().enumerate() {
        for pit in 0..6 {
            let (seeds, cowries) =
                ((board.seed_words()[0] >> (8 * pit)) as u8, (board.cowrie_words()[0] >> (8 * pit)) as u8);
            row(PITS + ((6 * side + pit) * 24 + usize::from(seeds.min(23))) * 6 + usize::from(cowries.min(5)));
        }
        let mut most = 0;
        for pit in board.playable() {
            let sown = board.sow(pit);
            row(GAINS + (6 * side + pit) * 32 + 2 * usize::from(sown.won.min(15)) + usize::from(sown.given > 0));
            most = most.max(usize::from(sown.won));
        }
        row(NEEDS + 64 * side + needs[side]);
        row(NEEDS + 64 * side + 32 + needs[side].saturating_sub(most));
    }
    row(CLOSE + 12 * needs[0].min(11) + needs[1].min(11));
    row(LEAD + (lead.clamp(-24, 24) + 24) as usize);
    row(HORIZON + usize::from((node.seeds + 1).saturating_sub(uncovered).min(15)));
}

/// The network's guess, for the player to move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guess {
    /// The logarithm of the work that proving a win takes.
    pub win: f32,
    /// The same for a loss.
    pub loss: f32,
    /// The lead at the end of the game.
    pub margin: f32,
}

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Row([i16; WIDE]);

/// The weights. A file holds the fields in this order, as little-endian 16-bit numbers.
#[derive(Debug)]
pub struct Net {
    rows: Vec<Row>,
    /// `middle[i][2 * j + k]` joins unit `2 * i + k` of the first layer to unit `j` of the second.
    middle: [Row; WIDE / 2],
    bias: [i16; NARROW],
    heads: [[i16; NARROW]; 3],
}

impl Net {
    /// The weights built into the program, made by the `train` example.
    pub fn built_in() -> &'static Net {
        static NET: OnceLock<Net> = OnceLock::new();
        NET.get_or_init(|| Net::from_bytes(include_bytes!("net.bin")))
    }

    /// Reads a weights file. Weights past its end are zero.
    pub fn from_bytes(bytes: &[u8]) -> Net {
        let mut numbers = bytes.chunks_exact(2).map(|pair| i16::from_le_bytes([pair[0], pair[1]]));
        let mut next = || numbers.next().unwrap_or(0);
        Net {
            rows: (0..ROWS).map(|_| Row(std::array::from_fn(|_| next()))).collect(),
            middle: std::array::from_fn(|_| Row(std::array::from_fn(|_| next()))),
            bias: std::array::from_fn(|_| next()),
            heads: std::array::from_fn(|_| std::array::from_fn(|_| next())),
        }
    }

    /// Judges an undecided node. Tables cover every count of seeds below `uncovered`.
    #[inline]
    pub fn guess(&self, node: &Node, uncovered: u8) -> Guess {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has AVX2.
            return unsafe { self.guess_avx2(node, uncovered) };
        }
        self.guess_plain(node, uncovered)
    }

    fn guess_plain(&self, node: &Node, uncovered: u8) -> Guess {
        let mut first = [0i16; WIDE];
        features(node, uncovered, |row| {
            first.iter_mut().zip(&self.rows[row].0).for_each(|(sum, &weight)| *sum = sum.wrapping_add(weight));
        });
        let mut second = [0i32; NARROW];
        for (inputs, weights) in first.chunks_exact(2).zip(&self.middle) {
            for (sum, weights) in second.iter_mut().zip(weights.0.chunks_exact(2)) {
                let product = |k: usize| i32::from(inputs[k].max(0)) * i32::from(weights[k]);
                *sum = sum.wrapping_add(product(0)).wrapping_add(product(1));
            }
        }
        self.finish(node, &second)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn guess_avx2(&self, node: &Node, uncovered: u8) -> Guess {
        use bytemuck::must_cast;
        use std::arch::x86_64::*;
        let vectors = |row: &Row| must_cast::<[i16; WIDE], [__m256i; 4]>(row.0);
        let zero = _mm256_setzero_si256();
        let mut first = [zero; 4];
        features(node, uncovered, |row| {
            first.iter_mut().zip(vectors(&self.rows[row])).for_each(|(sum, row)| *sum = _mm256_add_epi16(*sum, row));
        });
        first.iter_mut().for_each(|sum| *sum = _mm256_max_epi16(*sum, zero));
        let pairs = must_cast::<[__m256i; 4], [i32; WIDE / 2]>(first);
        let mut second = [zero; 4];
        // Broadcasting a pair from memory is cheaper than shuffling it out of a register.
        for (&pair, weights) in std::hint::black_box(&pairs).iter().zip(&self.middle) {
            for (sum, weights) in second.iter_mut().zip(vectors(weights)) {
                *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(_mm256_set1_epi32(pair), weights));
            }
        }
        self.finish(node, &must_cast::<[__m256i; 4], [i32; NARROW]>(second))
    }

    #[inline(always)]
    fn finish(&self, node: &Node, sums: &[i32; NARROW]) -> Guess {
        let mut second = [0i16; NARROW];
        for ((unit, sum), &bias) in second.iter_mut().zip(sums).zip(&self.bias) {
            *unit = ((sum >> SHIFT) + i32::from(bias)).clamp(0, i16::MAX.into()) as i16;
        }
        let mut outputs = [0.0; 3];
        for (output, head) in outputs.iter_mut().zip(&self.heads) {
            let products = second.iter().zip(head).map(|(&unit, &weight)| i32::from(unit) * i32::from(weight));
            *output = products.fold(0, i32::wrapping_add) as f32 * (OUTPUT_SCALE / UNIT / WEIGHT_UNIT);
        }
        let work = |output: f32| (output + HOPELESS / 2.0).clamp(0.0, HOPELESS);
        Guess { win: work(outputs[0]), loss: work(outputs[1]), margin: f32::from(node.lead) + outputs[2] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::node::tests::random_position;

    #[test]
    fn the_vector_path_equals_the_plain_one() {
        assert_eq!(include_bytes!("net.bin").len(), 2 * (ROWS * WIDE + WIDE * NARROW + 4 * NARROW));
        let (net, mut rng) = (Net::built_in(), fastrand::Rng::with_seed(3));
        for _ in 0..20_000 {
            let (node, uncovered) = (Node::new(&random_position(&mut rng, 60, 12)), rng.u8(..8));
            assert_eq!(net.guess(&node, uncovered), net.guess_plain(&node, uncovered));
        }
    }
}
