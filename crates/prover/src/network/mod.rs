//! A small neural network that guesses the size of a proof, and the net. It only steers the search.
//!
//! ```text
//! about 28 of ROWS rows, summed -> 256 -> 32 -> 32 -> ln(size of a proof of a win), ln(... of a loss), net
//! ```
//!
//! Units are clipped to 0.0–1.0. All arithmetic is in integers, so node counts are the same on every processor.

mod features;
mod lookahead;
mod simd;
mod weights;

pub use features::{Features, Input, ROWS, Tactic};
pub use weights::{HEAD_UNIT, NARROW, Network, OUTPUT_SCALE, OUTPUTS, UNIT, WEIGHT_UNIT, WIDE};

use crate::node::Node;
use fearless_simd::{Level, dispatch};
use weights::Outputs;

/// The logarithm of the size that stands for "cannot be proved".
pub const HOPELESS: f32 = 32.0;

/// The network's guess at the size of a proof, for the player to move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guess {
    /// The logarithm of the nodes in a proof that the mover wins.
    pub win: f32,
    /// The same for a loss.
    pub loss: f32,
}

impl Features {
    /// The rows of an input, unless it ends in a tactic.
    pub fn of(input: Input) -> Result<Features, Tactic> {
        dispatch!(Level::new(), simd => simd::features(simd, input))
    }
}

impl Network {
    /// The weights built into the program, made by the `train` example.
    pub fn built_in() -> &'static Network {
        static NETWORK: Network = bytemuck::must_cast(*include_bytes!("weights.bin"));
        &NETWORK
    }

    /// The guess for an undecided node, unless it ends in a tactic. Tables cover every count of seeds below `uncovered`.
    #[inline]
    pub fn guess(&self, node: &Node, uncovered: u8) -> Result<Guess, Tactic> {
        let [win, loss, _] = self.outputs(Input::Proof { node, uncovered })?;
        let size = |output: f32| (output + HOPELESS / 2.0).clamp(0.0, HOPELESS);
        Ok(Guess { win: size(win), loss: size(loss) })
    }

    /// The guessed net of a node, whatever its lead.
    #[inline]
    pub fn net(&self, node: &Node) -> f32 {
        if node.seeds == 0 {
            return 0.0;
        }
        let [.., net] = self.outputs(Input::Net(node)).expect("no tactic ends a game to the last seed");
        net.clamp(-f32::from(node.seeds), node.seeds.into())
    }

    /// Inlined, all its forms would be compiled again in each crate that searches, and in tests without optimising.
    #[inline(never)]
    fn outputs(&self, input: Input) -> Result<Outputs, Tactic> {
        dispatch!(Level::new(), simd => simd::outputs(simd, self, input))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::node::tests::random_position;

    #[test]
    fn the_vector_paths_equal_the_plain_ones() {
        let network = Network::built_in();
        let levels = [Some(Level::baseline()), Some(Level::new())].into_iter();
        #[cfg(target_arch = "x86_64")]
        let levels =
            levels.chain([Level::new().as_sse4_2().map(Level::Sse4_2), Level::new().as_avx2().map(Level::Avx2)]);
        let levels: Vec<Level> = levels.flatten().collect();
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..50_000 {
            let node = &Node::new(&random_position(&mut rng, 60, 12));
            let input = if rng.u8(..4) == 0 { Input::Net(node) } else { Input::Proof { node, uncovered: rng.u8(..8) } };
            let board = node.board.flipped();
            let need = rng.i8(-9..64);
            if node.decided().is_some() {
                continue;
            }
            let outputs = Features::new(input, lookahead::replies).map(|features| network.evaluate(&features));
            let replies = lookahead::replies(&board, need);
            assert_eq!(network.outputs(input), outputs, "{node:?}");
            for &level in &levels {
                assert_eq!(dispatch!(level, simd => simd::outputs(simd, network, input)), outputs, "{node:?}");
                assert_eq!(dispatch!(level, simd => simd::lookahead::replies(simd, &board, need)), replies, "{node:?}");
            }
        }
    }
}
