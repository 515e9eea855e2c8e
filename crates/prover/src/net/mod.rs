//! A small neural network that guesses the work a proof will take, and the margin. It only steers the search.
//!
//! ```text
//! about 28 of ROWS rows, summed -> 256 -> 32 -> 32 -> ln(work to prove a win), ln(... a loss), net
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

pub use features::{Features, ROWS, Tactic};
pub use weights::{Guess, HEAD_UNIT, HOPELESS, NARROW, Net, OUTPUT_SCALE, OUTPUTS, ROW_UNIT, UNIT, WEIGHT_UNIT, WIDE};

use crate::node::Node;

impl Features {
    /// The rows of an undecided node, unless it ends in a tactic. Tables cover every count of seeds below `uncovered`.
    pub fn of(node: &Node, uncovered: u8) -> Result<Features, Tactic> {
        #[cfg(target_arch = "x86_64")]
        if vector::has_avx2() {
            // SAFETY: the processor has the features.
            return unsafe { vector::features(node, uncovered) };
        }
        Features::new(node, uncovered, lookahead::replies)
    }
}

impl Net {
    /// The weights built into the program, made by the `train` example.
    pub fn built_in() -> &'static Net {
        static NET: Net = bytemuck::must_cast(*include_bytes!("weights.bin"));
        &NET
    }

    /// The guess for an undecided node, unless it ends in a tactic. Tables cover every count of seeds below `uncovered`.
    #[inline]
    pub fn guess(&self, node: &Node, uncovered: u8) -> Result<Guess, Tactic> {
        #[cfg(target_arch = "x86_64")]
        if vector::has_avx512() {
            // SAFETY: the processor has the features.
            return unsafe { vector::guess_avx512(self, node, uncovered) };
        } else if vector::has_avx2() {
            // SAFETY: as above.
            return unsafe { vector::guess_avx2(self, node, uncovered) };
        }
        self.guess_plain(node, uncovered)
    }

    fn guess_plain(&self, node: &Node, uncovered: u8) -> Result<Guess, Tactic> {
        Ok(self.evaluate(node, &Features::new(node, uncovered, lookahead::replies)?))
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
        let net = Net::built_in();
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..100_000 {
            let node = Node::new(&random_position(&mut rng, 60, 12));
            let uncovered = rng.u8(..8);
            let board = node.board.flipped();
            let need = rng.i8(-9..32);
            if node.decided().is_some() {
                continue;
            }
            let plain = net.guess_plain(&node, uncovered);
            assert_eq!(net.guess(&node, uncovered), plain);
            // SAFETY: the processor has the features.
            let found = unsafe { (vector::guess_avx2(net, &node, uncovered), lookahead_avx2::replies(&board, need)) };
            assert_eq!(found, (plain, lookahead::replies(&board, need)), "{node:?}");
        }
    }
}
