//! Keeping each pass's distances on disk, until the values say which board has which.
//!
//! A piece has the distances of the boards that one pass settled in the stored rows of one shard, in their order.

use super::output::Output;
use super::pieces::Piece;
use super::spool::huffman_coded;
use super::store::{Settled, Store};
use crate::error::{BuildError, writing};
use crate::retro::{Grid, Shard, Sharding};
use kauri_rules::set_bits;
use kauri_tablebase::{BAND, ContentHash, RowSet, TableId};
use std::borrow::Cow;
use std::fs::File;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

fn is_stored(id: TableId, row: usize) -> bool {
    RowSet::stored(id, row / BAND).contains(row % BAND)
}

/// The distances of a shard's piece, and what the pass adds to the content hash there.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1"))]
fn extract(grid: &Grid, pass: u8, first_row: usize, settled: &mut Settled) -> (Vec<u8>, ContentHash) {
    let width = grid.id.columns();
    let states = grid.states;
    settled.far.sort_unstable_by_key(|far| far.offset);
    let mut far = settled.far.iter().peekable();
    let mut hash = ContentHash::default();
    let mut piece = Vec::with_capacity(settled.states.len());
    let mut distances = vec![0; width.next_multiple_of(64)];
    let mut picked = vec![0; width];
    for (at, row_states) in settled.states.chunks(width).enumerate() {
        distances.iter_mut().zip(row_states).for_each(|(distance, &state)| *distance = states.distance(state));
        while let Some(far) = far.next_if(|far| (far.offset as usize) < (at + 1) * width) {
            distances[far.offset as usize - at * width] = far.distance;
        }
        for (win, (&distance, &state)) in picked.iter_mut().zip(distances.iter().zip(row_states)) {
            *win = if states.is_won(state) { distance } else { 0 };
        }
        hash += ContentHash::of_wins(grid.id, states.won_value(pass), first_row + at, &picked);
        if is_stored(grid.id, first_row + at) {
            let mut count = 0;
            for distances in distances.as_chunks::<64>().0 {
                for at in set_bits(!grid.kernel.find(distances, [0; 2])) {
                    picked[count] = distances[at % 64];
                    count += 1;
                }
            }
            piece.extend_from_slice(&picked[..count]);
        }
    }
    (piece, hash)
}

/// What ending a pass gives.
pub struct Kept {
    pub pieces: Vec<Piece>,
    pub hash: ContentHash,
}

/// Appends the distances that a pass has found, and gives its boards their values.
pub fn keep(
    store: &dyn Store,
    grid: &Grid,
    pass: u8,
    shards: &mut [Shard],
    output: &mut Output,
    progress: impl FnMut(f64) -> Result<(), BuildError>,
) -> Result<Kept, BuildError> {
    let hash = Mutex::new(ContentHash::default());
    let pack = |shard: &mut Shard| {
        let mut settled = store.settled(grid, shard)?;
        let (piece, own_hash) = extract(grid, pass, shard.first_row, &mut settled);
        *hash.lock().unwrap_or_else(PoisonError::into_inner) += own_hash;
        let made = if let Cow::Owned(made) = settled.states { made } else { Vec::new() };
        store.close(grid, shard, pass, made)?;
        huffman_coded(&piece).map_err(|_| BuildError::Allocation { id: grid.id, bytes: piece.len() as u64 })
    };
    let pieces = output.append_pieces(Sharding::new(grid.id), shards, pack, progress)?;
    let mut hash = hash.into_inner().unwrap_or_else(PoisonError::into_inner);
    output.executor.cluster.sum(&mut hash.0);
    Ok(Kept { pieces, hash })
}

/// The distances of all passes.
pub struct KeptDistances<'a> {
    path: PathBuf,
    file: File,
    /// By pass, and then by shard.
    pieces: &'a [Vec<Piece>],
}

impl<'a> KeptDistances<'a> {
    pub fn open(path: PathBuf, pieces: &'a [Vec<Piece>]) -> Result<KeptDistances<'a>, BuildError> {
        Ok(KeptDistances { file: File::open(&path).map_err(writing(&path))?, path, pieces })
    }

    /// Whether those of a shard are as they were written.
    pub fn are_intact(&self, shard: &Shard) -> bool {
        self.pieces.iter().all(|pieces| pieces[shard.number].read(&self.file).is_some())
    }

    /// The distances of a shard that has these values. Rows that are not stored get zeros.
    pub fn of(&self, id: TableId, shard: &Shard, values: &[u8]) -> Result<Vec<u8>, BuildError> {
        let damaged = || BuildError::Scratch { path: self.path.clone() };
        let mut decompressor = zstd::bulk::Decompressor::default();
        let mut kept = vec![0; values.len()];
        let mut length = 0;
        // For each pass, where its next distance is.
        let mut next = [0; 256];
        for (pass, pieces) in self.pieces.iter().enumerate() {
            next[pass] = length;
            let packed = pieces[shard.number].read(&self.file).ok_or_else(damaged)?;
            length += decompressor.decompress_to_buffer(&packed, &mut kept[length..]).map_err(|_| damaged())?;
        }
        let best = id.values() - 1;
        let mut distances = vec![0; values.len()];
        let rows = values.chunks(id.columns()).zip(distances.chunks_mut(id.columns()));
        for (_, (values, distances)) in (shard.first_row..).zip(rows).filter(|&(row, _)| is_stored(id, row)) {
            for (&value, distance) in values.iter().zip(distances) {
                let next = &mut next[usize::from(value.min(best - value))];
                *distance = *kept.get(*next).ok_or_else(damaged)?;
                *next += 1;
            }
        }
        Ok(distances)
    }
}
