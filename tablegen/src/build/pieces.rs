//! Files that have a checksummed piece for each shard. Any rank can read any piece.

use super::output::{Output, Sink};
use crate::error::BuildError;
use crate::retro::{Shard, Sharding};
use serde::{Deserialize, Serialize};
use std::fs::File;

/// Where a shard's bytes are.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Piece {
    offset: u64,
    length: u64,
    checksum: u32,
}

impl Piece {
    /// The bytes, unless they cannot be read or have changed.
    pub fn read(&self, file: &File) -> Option<Vec<u8>> {
        let mut bytes = vec![0; usize::try_from(self.length).ok()?];
        kauri_system::read_at(file, self.offset, &mut bytes).ok()?;
        (crc32fast::hash(&bytes) == self.checksum).then_some(bytes)
    }
}

impl Output<'_> {
    /// Appends what `pack` makes of each shard. Returns the pieces of all ranks, by shard.
    pub fn append_pieces(
        &mut self,
        sharding: Sharding,
        shards: &mut [Shard],
        pack: impl Fn(&mut Shard) -> Result<Vec<u8>, BuildError> + Sync,
        progress: impl FnMut(f64) -> Result<(), BuildError>,
    ) -> Result<Vec<Piece>, BuildError> {
        let pack = |shard: &mut Shard| {
            let bytes = pack(shard)?;
            let piece = Piece { offset: 0, length: bytes.len() as u64, checksum: crc32fast::hash(&bytes) };
            Ok((bytes, piece))
        };
        let mut numbers = vec![[0; 3]; sharding.shards()];
        let placed = |_: &Sink, shard: &Shard, offset: u64, piece: Piece| {
            numbers[shard.number] = [offset, piece.length, piece.checksum.into()];
            Ok(())
        };
        self.append(sharding, shards, pack, placed, progress)?;
        self.executor.cluster.sum(numbers.as_flattened_mut());
        Ok(numbers
            .iter()
            .map(|&[offset, length, checksum]| Piece { offset, length, checksum: checksum as u32 })
            .collect())
    }
}
