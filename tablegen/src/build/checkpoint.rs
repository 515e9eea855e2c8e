//! Saving a table's unfinished state, and going on from it with any number of threads and ranks.
//!
//! ```text
//! for each shard: its packed states, then its frontier (4 bytes a board)
//! the manifest (bincode), its CRC-32 (4 bytes), its length (8 bytes)
//! ```
//!
//! A checkpoint that fails any check is dropped, and the table starts afresh.

use super::distances::KeptDistances;
use super::nibbles;
use super::output::Output;
use super::pieces::Piece;
use super::scratch::Scratch;
use super::store::Store;
use crate::error::{BuildError, writing};
use crate::retro::{Executor, Retro, Shard, Sharding};
use kauri_tablebase::{ContentHash, Summary, VERSION};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::time::SystemTime;

/// Raise this whenever the meaning or the packing of states or frontiers changes.
const LAYOUT: u32 = 3;
const LONGEST_MANIFEST: u64 = 64 << 20;

/// How far a table has come.
#[derive(Clone, Serialize, Deserialize)]
pub struct Stage {
    pub pass: u8,
    /// The distance of the frontier.
    pub distance: usize,
    /// What has been found so far.
    #[serde(with = "summary_as_numbers")]
    pub summary: Summary,
    /// Where the distances of each earlier pass are kept, by shard.
    pub kept: Vec<Vec<Piece>>,
    /// The length of that file.
    pub kept_bytes: u64,
}

mod summary_as_numbers {
    use super::*;
    use serde::de::Error;

    pub fn serialize<S: serde::Serializer>(summary: &Summary, serializer: S) -> Result<S::Ok, S::Error> {
        (summary.hash.0, summary.longest, summary.values, &summary.distances[..]).serialize(serializer)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Summary, D::Error> {
        let (hash, longest, values, distances): (_, _, _, Vec<u64>) = Deserialize::deserialize(deserializer)?;
        let distances = distances.try_into().map_err(|_| D::Error::custom("another number of distances"))?;
        Ok(Summary { hash: ContentHash(hash), longest, values, distances })
    }
}

/// What must be the same in the build that reads a checkpoint.
#[derive(PartialEq, Serialize, Deserialize)]
struct Origin {
    layout: u32,
    format_version: u32,
    table: usize,
    shard_shift: u32,
}

impl Origin {
    fn of(sharding: Sharding) -> Origin {
        Origin { layout: LAYOUT, format_version: VERSION, table: sharding.id.number(), shard_shift: sharding.shift }
    }
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    origin: Origin,
    stage: Stage,
    shards: Vec<Piece>,
}

/// Replaces the checkpoint in one step. The kept distances must have been synced.
pub fn save(
    scratch: &Scratch,
    stage: &Stage,
    store: &dyn Store,
    Retro { grid, shards, .. }: &mut Retro,
    executor: Executor,
    progress: impl FnMut(f64) -> Result<(), BuildError>,
) -> Result<(), BuildError> {
    let cluster = executor.cluster;
    let sharding = Sharding::new(grid.id);
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64;
    let stamp =
        cluster.total(if cluster.is_first() { now.max(scratch.latest().map_or(1, |last| last + 1)) } else { 0 });
    let path = scratch.next_checkpoint(stamp);
    let mut output = Output::open(path.clone(), 0, executor)?;
    output.avoids_cache = true;
    let pack = |shard: &mut Shard| {
        let states = store.states(grid, shard, stage.pass)?;
        let mut bytes = Vec::with_capacity(states.len());
        nibbles::pack(&states, &mut bytes);
        bytes.extend(shard.frontier.iter().flat_map(|update| update.to_le_bytes()));
        Ok(bytes)
    };
    let pieces = output.append_pieces(sharding, shards, pack, progress)?;
    let manifest = Manifest { origin: Origin::of(sharding), stage: stage.clone(), shards: pieces };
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

fn manifest(file: &File, sharding: Sharding) -> Option<Manifest> {
    let length = u64::from_le_bytes(read(file, SeekFrom::End(-8), 8)?.try_into().ok()?).min(LONGEST_MANIFEST);
    let bytes = read(file, SeekFrom::End(-12 - length as i64), length + 4)?;
    let (bytes, _) =
        bytes.split_last_chunk().filter(|(bytes, checksum)| crc32fast::hash(bytes).to_le_bytes() == **checksum)?;
    let config = bincode::config::standard().with_limit::<{ LONGEST_MANIFEST as usize }>();
    let (manifest, _): (Manifest, _) = bincode::serde::decode_from_slice(bytes, config).ok()?;
    (manifest.origin == Origin::of(sharding)).then_some(manifest)
}

/// Fills those of this rank's shards that have memory from the checkpoint. On `None` they may hold anything.
pub fn load(scratch: &Scratch, stamp: u64, retro: &mut Retro, executor: Executor) -> Option<Stage> {
    let file = File::open(scratch.checkpoint(stamp)).ok()?;
    let Manifest { stage, shards: pieces, .. } = manifest(&file, Sharding::new(retro.grid.id))?;
    let kept = KeptDistances::open(scratch.distances(), &stage.kept).ok()?;
    let unpack = |shard: &mut Shard| {
        let bytes = pieces[shard.number].read(&file)?;
        let frontier = nibbles::unpack(&bytes, shard.states)?;
        shard.frontier = frontier.as_chunks().0.iter().map(|&update| u32::from_le_bytes(update)).collect();
        kept.are_intact(shard).then_some(())
    };
    let with_memory = retro.shards.par_iter_mut().filter(|shard| !shard.states.is_empty());
    executor.pool.install(|| with_memory.try_for_each(unpack))?;
    Some(stage)
}
