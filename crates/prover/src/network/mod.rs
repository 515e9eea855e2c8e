//! A small neural network that guesses the size of a proof, and the net. It only steers the search.
//!
//! ```text
//! about 28 of ROWS rows, summed -> 256 -> 32 -> 32 -> ln(size of a proof of a win), ln(... of a loss), net
//! ```
//!
//! Units are clipped to 0.0–1.0. All arithmetic is in integers, so node counts are the same on every processor.

mod features;
mod lookahead;
#[cfg(target_arch = "x86_64")]
mod lookahead_avx2;
#[cfg(target_arch = "x86_64")]
mod vector;
mod weights;

pub use features::{Features, Input, ROWS, Tactic};
pub use weights::{HEAD_UNIT, NARROW, Network, OUTPUT_SCALE, OUTPUTS, UNIT, WEIGHT_UNIT, WIDE};

use crate::node::Node;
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
        #[cfg(target_arch = "x86_64")]
        if vector::has_avx2() {
            // SAFETY: the processor has the features.
            return unsafe { vector::features(input) };
        }
        Features::new(input, lookahead::replies)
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

    #[inline]
    fn outputs(&self, input: Input) -> Result<Outputs, Tactic> {
        #[cfg(target_arch = "x86_64")]
        if vector::has_avx512() {
            // SAFETY: the processor has the features.
            return unsafe { vector::outputs_avx512(self, input) };
        } else if vector::has_avx2() {
            // SAFETY: as above.
            return unsafe { vector::outputs_avx2(self, input) };
        }
        self.outputs_plain(input)
    }

    fn outputs_plain(&self, input: Input) -> Result<Outputs, Tactic> {
        Ok(self.evaluate(&Features::new(input, lookahead::replies)?))
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;
    use crate::node::tests::random_position;

    #[test]
    fn the_vector_paths_equal_the_plain_ones() {
        if !vector::has_avx2() {
            // The test runner hides what `eprintln!` writes.
            let skipped = b"SKIPPED, for want of AVX2: the comparison of the network's vector paths\n";
            return std::io::Write::write_all(&mut std::io::stderr(), skipped).unwrap();
        }
        let network = Network::built_in();
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..100_000 {
            let node = &Node::new(&random_position(&mut rng, 60, 12));
            let input = if rng.u8(..4) == 0 { Input::Net(node) } else { Input::Proof { node, uncovered: rng.u8(..8) } };
            let board = node.board.flipped();
            let need = rng.i8(-9..64);
            if node.decided().is_some() {
                continue;
            }
            let plain = network.outputs_plain(input);
            assert_eq!(network.outputs(input), plain);
            // SAFETY: the processor has the features.
            let found = unsafe { (vector::outputs_avx2(network, input), lookahead_avx2::replies(&board, need)) };
            assert_eq!(found, (plain, lookahead::replies(&board, need)), "{node:?}");
        }
    }
}
