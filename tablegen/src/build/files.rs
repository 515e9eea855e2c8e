//! Handing the rows of a solved table to the writer of one of its files.

use super::distances::KeptDistances;
use super::output::{Output, Sink};
use super::store::{ShardStates, Store};
use crate::error::BuildError;
use crate::retro::{Executor, Grid, Shard, Sharding};
use kauri_tablebase::{ContentHash, Header, Kind, Packed, Summary, Tally, Writer};
use rayon::prelude::*;
use std::sync::Mutex;

/// The model is trained on at least this many boards, from shards spread evenly over the table.
const TRAINING_BOARDS: u64 = 48 << 20;
/// And on at least one shard in this many.
const SPARSEST_TRAINING: u64 = 23;

/// One file of a table, and where its entries are.
pub struct Content<'a> {
    pub kind: Kind,
    pub store: &'a dyn Store,
    pub grid: &'a Grid,
    pub kept: &'a KeptDistances<'a>,
    pub longest_distance: usize,
}

/// A file that lacks only its header.
pub struct Written {
    pub kind: Kind,
    /// What its entries add to the table's content hash. The distances have added theirs pass by pass.
    pub table_hash: ContentHash,
    stored_hash: ContentHash,
    writer: Writer,
    bytes: u64,
}

impl Written {
    pub fn header(&self, summary: &Summary) -> Header {
        self.writer.header(summary, self.stored_hash, self.bytes)
    }
}

impl Content<'_> {
    fn entries<'s>(&self, shard: &'s Shard) -> ShardStates<'s> {
        let values = self.store.states(self.grid, shard, self.grid.states.passes)?;
        match self.kind {
            Kind::Values => Ok(values),
            Kind::Distances => Ok(self.kept.of(self.grid.id, shard, &values)?.into()),
        }
    }

    fn train(&self, shards: &[Shard], executor: Executor) -> Result<Writer, BuildError> {
        let id = self.grid.id;
        let every = ((id.boards() / TRAINING_BOARDS).min(SPARSEST_TRAINING) | 1) as usize;
        let sample = Mutex::new(shards.iter().filter(|shard| shard.number % every == every / 2));
        let empty = || Tally::new(id, self.kind, self.longest_distance);
        let count = |_| {
            let mut tally = empty();
            while let Some(shard) = sample.lock().ok().and_then(|mut sample| sample.next()) {
                tally.add(shard.first_row, &self.entries(shard)?);
            }
            Ok::<_, BuildError>(tally)
        };
        let threads = executor.pool.current_num_threads();
        let tallies: Vec<Tally> =
            executor.pool.install(|| (0..threads).into_par_iter().map(count).collect::<Result<_, _>>())?;
        let mut all = empty();
        for tally in tallies {
            all.counts.iter_mut().zip(tally.counts).for_each(|(all, more)| *all += more);
        }
        executor.cluster.sum(&mut all.counts);
        Ok(Writer::new(all))
    }

    /// Writes all of the file but its header.
    pub fn write(
        &self,
        shards: &mut [Shard],
        output: &mut Output,
        progress: impl FnMut(f64) -> Result<(), BuildError>,
    ) -> Result<Written, BuildError> {
        let writer = self.train(shards, output.executor)?;
        let preface = writer.preface();
        output.write_common(preface.offset, &preface.bytes)?;
        output.end = writer.runs_start();
        let id = self.grid.id;
        let pack = |shard: &mut Shard| {
            let entries = self.entries(shard)?;
            let mut own_hash = ContentHash::default();
            if self.kind == Kind::Values {
                let rows = (shard.first_row..).zip(entries.chunks(id.columns()));
                rows.for_each(|(row, values)| own_hash += ContentHash::of_values(row, values));
            }
            let mut bytes = Vec::new();
            let packed = writer.pack(shard.first_row, &entries, &mut bytes);
            Ok((bytes, (packed, own_hash)))
        };
        let mut table_hash = ContentHash::default();
        let mut stored_hash = ContentHash::default();
        let placed = |sink: &Sink, _: &Shard, offset: u64, (packed, own_hash): (Packed, ContentHash)| {
            table_hash += own_hash;
            stored_hash += packed.hash;
            let index = packed.index(offset);
            sink.write_at(index.offset, &index.bytes)
        };
        output.append(Sharding::new(id), shards, pack, placed, progress)?;
        output.executor.cluster.sum(&mut table_hash.0);
        output.executor.cluster.sum(&mut stored_hash.0);
        Ok(Written { kind: self.kind, table_hash, stored_hash, writer, bytes: output.end })
    }
}
