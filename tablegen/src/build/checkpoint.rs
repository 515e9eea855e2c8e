//! Saving a table's unfinished state, and going on from it with any number of threads and ranks.
//!
//! ```text
//! for each shard: its packed states, then its frontier (4 bytes a board)
//! the manifest (bincode), its CRC-32 (4 bytes), its length (8 bytes)
//! ```
//!
//! A checkpoint that fails any check is dropped, and the table starts afresh.

use super::nibbles;
use super::output::{Output, Sink};
use super::scratch::Scratch;
use super::store::Store;
use crate::error::{BuildError, writing};
use crate::retro::{Executor, Retro, Shard, Sharding};
use kauri_tablebase::{Header, Kind, VERSION};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::SystemTime;

/// Raise this whenever the meaning or the packing of states or frontiers changes.
const LAYOUT: u32 = 2;
const LONGEST_MANIFEST: u64 = 64 << 20;

/// How far a table has come.
#[derive(Clone)]
pub struct Stage {
    pub pass: u8,
    /// The distance of the frontier.
    pub distance: usize,
    /// The greatest distance of a won board in this pass.
    pub longest_win: usize,
    /// The distance file so far: its length, its sections and the table's summary.
    pub header: Header,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    /// Layout, format version and shard size.
    made_with: [u32; 3],
    pass: u8,
    distance: usize,
    longest_win: usize,
    header: Vec<u8>,
    /// For each shard: its offset, its length and its CRC-32.
    shards: Vec<u64>,
}

/// A shard's bytes, with their length and checksum.
fn pack(shard: &Shard, states: &[u8]) -> (Vec<u8>, [u64; 2]) {
    let mut bytes = Vec::with_capacity(states.len());
    nibbles::pack(states, &mut bytes);
    bytes.extend(shard.frontier.iter().flat_map(|update| update.to_le_bytes()));
    let record = [bytes.len() as u64, crc32fast::hash(&bytes).into()];
    (bytes, record)
}

/// Replaces the checkpoint in one step. The distance file must have been synced.
pub fn save(
    scratch: &Scratch,
    sharding: Sharding,
    stage: &Stage,
    (store, Retro { grid, shards, .. }): (&dyn Store, &mut Retro),
    executor: Executor,
    progress: impl FnMut(f64) -> Result<(), BuildError>,
) -> Result<(), BuildError> {
    let cluster = executor.cluster;
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64;
    let stamp =
        cluster.total(if cluster.is_first() { now.max(scratch.latest().map_or(1, |last| last + 1)) } else { 0 });
    let path = scratch.next_checkpoint(stamp);
    let mut output = Output::open(path.clone(), 0, executor)?;
    let (mut places, ranks) = (vec![0; 3 * sharding.shards()], executor.cluster.ranks());
    let placed = |sink: &Sink, shard: &Shard, offset, [length, checksum]: [u64; 2]| {
        places[3 * shard.number..][..3].copy_from_slice(&[offset, length, checksum]);
        // A checkpoint is seldom read, and filling the system's cache with it is slower than the disk.
        if (shard.number / ranks).is_multiple_of(16) {
            sink.drain();
        }
        Ok(())
    };
    output.append(
        sharding,
        shards,
        |shard| Ok(pack(shard, &store.states(grid, shard, stage.pass)?)),
        placed,
        progress,
    )?;
    executor.cluster.sum(&mut places);
    let Stage { pass, distance, longest_win, ref header } = *stage;
    let made_with = [LAYOUT, VERSION, sharding.shift];
    let manifest = Manifest { made_with, pass, distance, longest_win, header: header.to_bytes(), shards: places };
    let mut bytes = bincode::serde::encode_to_vec(&manifest, bincode::config::standard())
        .map_err(|error| writing(&path)(io::Error::other(error)))?;
    let checksum = crc32fast::hash(&bytes);
    let length = bytes.len() as u64;
    bytes.extend(checksum.to_le_bytes().into_iter().chain(length.to_le_bytes()));
    output.write_common(output.end, &bytes)?;
    output.sync()?;
    output.publish(&scratch.checkpoint(stamp))?;
    if cluster.is_first() {
        scratch.keep_only(Some(stamp));
    }
    Ok(())
}

fn read(mut file: &File, from: SeekFrom, length: u64) -> Option<Vec<u8>> {
    let mut bytes = vec![0; usize::try_from(length).ok()?];
    file.seek(from).and_then(|_| file.read_exact(&mut bytes)).ok()?;
    Some(bytes)
}

fn manifest(path: &Path, sharding: Sharding) -> Option<Manifest> {
    let file = File::open(path).ok()?;
    let length = u64::from_le_bytes(read(&file, SeekFrom::End(-8), 8)?.try_into().ok()?).min(LONGEST_MANIFEST);
    let bytes = read(&file, SeekFrom::End(-12 - length as i64), length + 4)?;
    let (bytes, _) =
        bytes.split_last_chunk().filter(|(bytes, checksum)| crc32fast::hash(bytes).to_le_bytes() == **checksum)?;
    let (manifest, _): (Manifest, _) = bincode::serde::decode_from_slice(bytes, bincode::config::standard()).ok()?;
    (manifest.made_with == [LAYOUT, VERSION, sharding.shift] && manifest.shards.len() == 3 * sharding.shards())
        .then_some(manifest)
}

fn unpack(path: &Path, place: &[u64], shard: &mut Shard) -> Option<()> {
    let &[offset, length, checksum] = place else { return None };
    let bytes = read(&File::open(path).ok()?, SeekFrom::Start(offset), length)
        .filter(|bytes| u64::from(crc32fast::hash(bytes)) == checksum)?;
    let frontier = nibbles::unpack(&bytes, shard.states)?;
    shard.frontier = frontier.as_chunks().0.iter().map(|&update| u32::from_le_bytes(update)).collect();
    Some(())
}

/// Fills those of this rank's shards that have memory from the checkpoint. On `None` they may hold anything.
pub fn load(
    scratch: &Scratch,
    stamp: u64,
    sharding: Sharding,
    shards: &mut [Shard],
    executor: Executor,
) -> Option<Stage> {
    let path = &scratch.checkpoint(stamp);
    let Manifest { pass, distance, longest_win, header, shards: places, .. } = manifest(path, sharding)?;
    let mut header = Header::from_bytes(&header).ok().filter(|header| header.id == sharding.id)?;
    header.sections.truncate(pass.into());
    scratch.table_file(Kind::Distances).metadata().ok().filter(|file| file.len() >= header.file_bytes)?;
    executor.pool.install(|| {
        shards
            .par_iter_mut()
            .filter(|shard| !shard.states.is_empty())
            .try_for_each(|shard| unpack(path, &places[3 * shard.number..][..3], shard))
    })?;
    Some(Stage { pass, distance, longest_win, header })
}
