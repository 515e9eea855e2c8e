//! Compressing one plane of a solved table into its file.

use super::output::{Output, Sink};
use super::store::{ShardStates, Store};
use crate::error::BuildError;
use crate::retro::{Executor, Grid, Shard, Sharding};
use kauri_tablebase::{Encoder, Model, Plane, Run, SIDE, Section, add_hashes, bands, index_entry, record_bytes};
use rayon::prelude::*;
use std::borrow::Cow;
use std::sync::Mutex;

/// The model is trained on at least this many boards, from bands spread evenly over the table.
const TRAINING_BOARDS: u64 = 12 << 20;
/// And on at least one band in this many.
const SPARSEST_TRAINING: u64 = 47;

/// A shard's index records, with offsets counted from its first block, and its part of the content hash.
type Index = (Vec<u8>, [u64; 2]);

/// A plane, and how to get it from the states.
pub struct Source<'a> {
    pub sharding: Sharding,
    pub plane: Plane,
    /// Every entry is below this.
    pub symbols: usize,
    pub store: &'a dyn Store,
    pub grid: &'a Grid,
}

impl Source<'_> {
    fn states<'s>(&self, shard: &'s Shard) -> ShardStates<'s> {
        match self.plane {
            Plane::Values => self.store.states(self.grid, shard, self.grid.states.passes),
            Plane::Distances(_) => self.store.settled(self.grid, shard),
        }
    }

    fn entries<'b>(&self, states: &'b [u8], buffer: &'b mut Vec<u8>) -> &'b [u8] {
        if self.plane == Plane::Values {
            return states;
        }
        let lost = self.grid.states.lost();
        buffer.clear();
        buffer.extend(states.iter().map(|state| state.saturating_sub(lost)));
        buffer
    }

    fn train(&self, shards: &[Shard], strips: &[Run], executor: Executor) -> Result<Model, BuildError> {
        let id = self.sharding.id;
        let every = ((id.boards() / TRAINING_BOARDS).min(SPARSEST_TRAINING) | 1) as usize;
        let sampled = |shard: &Shard| shard.bands().filter(|band| band % every == 0);
        let sample = Mutex::new(shards.iter().filter(|shard| sampled(shard).next().is_some()));
        let slots = self.plane.contexts(id) * Model::stride(self.symbols);
        let count = |_| {
            let (mut counts, mut encoder, mut buffer) =
                (vec![0u64; slots], Encoder::new(self.plane, self.symbols), Vec::new());
            while let Some(shard) = sample.lock().ok().and_then(|mut sample| sample.next()) {
                let states = self.states(shard)?;
                for band in sampled(shard).map(|band| Run::band(id, band)) {
                    let states =
                        &states[(band.range().start - shard.first_row) * id.columns()..][..band.len * id.columns()];
                    let entries = self.entries(states, &mut buffer);
                    for strip in strips {
                        encoder.slots(entries, &band, strip).iter().for_each(|&slot| counts[slot as usize] += 1);
                    }
                }
            }
            Ok::<_, BuildError>(counts)
        };
        let add = |mut all: Vec<u64>, more: Vec<u64>| {
            all.iter_mut().zip(more).for_each(|(all, more)| *all += more);
            Ok(all)
        };
        let threads = executor.pool.current_num_threads();
        let mut counts =
            executor.pool.install(|| (0..threads).into_par_iter().map(count).try_reduce(|| vec![0; slots], add))?;
        executor.cluster.sum(&mut counts);
        Ok(Model::from_counts(self.symbols, &counts))
    }

    /// A shard's blocks. Packing a pass's distances closes it.
    fn pack(&self, shard: &mut Shard, strips: &[Run], model: &Model) -> Result<(Vec<u8>, Index), BuildError> {
        let id = self.sharding.id;
        let mut encoder = Encoder::new(self.plane, self.symbols);
        let mut buffer = Vec::new();
        let (mut blocks, mut index, mut hash) = (Vec::new(), Vec::new(), [0; 2]);
        let states = self.states(shard)?;
        for (states, band) in states.chunks(SIDE * id.columns()).zip(shard.first_row / SIDE..) {
            let entries = self.entries(states, &mut buffer);
            let band = Run::band(id, band);
            let first = blocks.len();
            for (row, entries) in band.range().zip(entries.chunks(id.columns())) {
                hash = add_hashes(hash, self.plane.hash(row, entries));
            }
            index.extend((first as u64).to_le_bytes());
            encoder.encode_band(model, entries, &band, strips, |strip, block| {
                blocks.extend_from_slice(block);
                index.extend(index_entry(id, self.plane, band.number, strip.number, blocks.len() - first, block));
            });
        }
        if let Plane::Distances(pass) = self.plane {
            let made = if let Cow::Owned(made) = states { made } else { Vec::new() };
            self.store.close(self.grid, shard, pass, made)?;
        }
        Ok((blocks, (index, hash)))
    }

    /// Appends the plane to `output`. Returns where it lies and its part of the content hash.
    pub fn write(
        &self,
        shards: &mut [Shard],
        output: &mut Output,
        executor: Executor,
        progress: impl FnMut(f64) -> Result<(), BuildError>,
    ) -> Result<(Section, [u64; 2]), BuildError> {
        let id = self.sharding.id;
        let strips = Run::strips(id);
        let model = self.train(shards, &strips, executor)?;
        let (section, packed) = Section::new(output.end, self.symbols, &model)
            .map_err(|_| BuildError::Allocation { id, bytes: 1 << 20 })?;
        output.write_common(section.start, &packed)?;
        output.end = section.record(id, bands(id));
        let mut hash = [0; 2];
        let placed = |sink: &Sink, shard: &Shard, offset: u64, (mut index, part): Index| {
            for first in index.chunks_mut(record_bytes(id)).filter_map(|record| record.first_chunk_mut()) {
                *first = (offset + u64::from_le_bytes(*first)).to_le_bytes();
            }
            hash = add_hashes(hash, part);
            sink.write_at(section.record(id, shard.first_row / SIDE), &index)
        };
        output.append(self.sharding, shards, |shard| self.pack(shard, &strips, &model), placed, progress)?;
        executor.cluster.sum(&mut hash);
        Ok((section, hash))
    }
}
