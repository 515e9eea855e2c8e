//! Trains the network that steers the prover, from nothing, by self-play.
//!
//! ```text
//! cargo run --release --example train -- WEIGHTS TABLES MILLIONS SEED
//! ```
//!
//! TABLES must hold the tables to 4 seeds. The same MILLIONS of positions and the same SEED give the same WEIGHTS, byte
//! for byte, on any number of threads: every sum has a fixed order, and no function comes from the system's library.

mod model;
mod net_games;
mod play;
mod proof_games;

use fastrand::Rng;
use kauri_prover::Node;
use kauri_prover::network::Network;
use kauri_rules::Position;
use kauri_tablebase::{Lookup, Tablebase};
use model::{BATCH, Model};
use rayon::prelude::*;
use std::error::Error;

/// A round plays this many batches with one version of the network, while the model learns from the round before.
const ROUND: usize = 16;
/// The learning rate falls from this to nothing.
const RATE: f32 = 0.003;

fn train(path: &str, tables: &Tablebase, millions: usize, seed: u64) -> Result<(), Box<dyn Error + Send + Sync>> {
    let rounds = (millions * 1_000_000).div_ceil(ROUND * BATCH);
    let mut rng = Rng::with_seed(seed);
    let mut model = Model::new(&mut rng);
    let mut network = bytemuck::zeroed_box::<Network>();
    let mut samples = Vec::new();
    for round in 0..=rounds {
        model.quantize(&mut network);
        let rate = RATE * (1.0 - round as f32 / (rounds + 1) as f32);
        let seeds: Vec<u64> = (0..if round < rounds { ROUND } else { 0 }).map(|_| rng.u64(..)).collect();
        let (error, played) = rayon::join(
            || samples.chunks_exact(BATCH).map(|batch| model.learn(batch, rate)).sum::<f32>() / ROUND as f32,
            || {
                seeds
                    .par_iter()
                    .with_max_len(1)
                    .map(|&seed| play::samples(&network, tables, seed, BATCH))
                    .collect::<Result<Vec<_>, _>>()
            },
        );
        samples.clear();
        played?.iter().for_each(|batch| samples.extend_from_slice(batch));
        rng.shuffle(&mut samples);
        if round > 0 && (round % 200 == 0 || round == rounds) {
            model.quantize(&mut network);
            std::fs::write(path, bytemuck::bytes_of(&*network))?;
            let start = Node::new(&Position::START);
            println!(
                "{} million positions: error {:.3}; at the start, {:?} and a net of {:.1}",
                round * ROUND * BATCH / 1_000_000,
                error.sqrt(),
                network.guess(&start, 0),
                network.net(&start)
            );
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [path, tables, millions, seed] = &args[..] else {
        return Err("usage: train WEIGHTS TABLES MILLIONS SEED".into());
    };
    let tables = Tablebase::open(tables)?;
    let millions = millions.parse()?;
    let seed = seed.parse()?;
    tables.require_values(12, play::TABLE_SEEDS)?;
    rayon::ThreadPoolBuilder::new().stack_size(64 << 20).build()?.install(|| train(path, &tables, millions, seed))
}
