//! A file that all ranks write to, each at its own offsets.

use crate::error::{BuildError, writing};
use crate::retro::{Executor, Shard, Sharding};
use crate::verify;
use kauri_tablebase::{Header, TableError};
use rayon::prelude::*;
use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

/// Shards that each thread packs before the results are written.
const WAVE: usize = 8;

/// A shard's bytes, and whatever else came of making them.
type Packed<T> = (Vec<u8>, T);

/// The part of an [`Output`] that any thread may use, one at a time.
pub struct Sink {
    file: File,
    path: PathBuf,
}

impl Sink {
    pub fn write_at(&self, offset: u64, bytes: &[u8]) -> Result<(), BuildError> {
        let mut file = &self.file;
        file.seek(SeekFrom::Start(offset)).and_then(|_| file.write_all(bytes)).map_err(writing(&self.path))
    }

    /// Sends what is written on its way to the disk, and frees the system's copy of what has arrived.
    fn drain(&self) {
        kauri_system::drop_cache(&self.file);
    }
}

pub struct Output<'a> {
    sink: Sink,
    pub executor: Executor<'a>,
    /// Set for a file that is seldom read. Filling the system's cache with that is slower than the disk.
    pub avoids_cache: bool,
    /// Where the next part goes. All ranks agree on it.
    pub end: u64,
}

impl<'a> Output<'a> {
    /// Opens or creates the file on every rank, cut or stretched to `length`.
    pub fn open(path: PathBuf, length: u64, executor: Executor<'a>) -> Result<Output<'a>, BuildError> {
        if executor.cluster.is_first() {
            let file = File::options().write(true).create(true).truncate(false).open(&path);
            file.and_then(|file| file.set_len(length)).map_err(writing(&path))?;
        }
        executor.cluster.barrier();
        let file = File::options().write(true).open(&path).map_err(writing(&path))?;
        Ok(Output { sink: Sink { file, path }, executor, avoids_cache: false, end: length })
    }

    /// Writes bytes that all ranks have, once.
    pub fn write_common(&self, offset: u64, bytes: &[u8]) -> Result<(), BuildError> {
        if self.executor.cluster.is_first() { self.sink.write_at(offset, bytes) } else { Ok(()) }
    }

    /// Appends what `pack` makes of each shard, in the order of the table whoever owns them.
    ///
    /// `placed` is then told the offset, and is given whatever else `pack` returned. `wave_done` is
    /// told the share of the shards that has been written.
    pub fn append<T: Send>(
        &mut self,
        sharding: Sharding,
        shards: &mut [Shard],
        pack: impl Fn(&mut Shard) -> Result<Packed<T>, BuildError> + Sync,
        mut placed: impl FnMut(&Sink, &Shard, u64, T) -> Result<(), BuildError> + Send,
        mut wave_done: impl FnMut(f64) -> Result<(), BuildError>,
    ) -> Result<(), BuildError> {
        let Executor { cluster, pool, .. } = self.executor;
        let threads = cluster.total(pool.current_num_threads() as u64) as usize / cluster.ranks();
        let each = WAVE * threads;
        let all = WAVE * threads * cluster.ranks();
        let mut waves = shards.chunks_mut(each);
        let mut write = |wave: Vec<(&Shard, u64, Packed<T>)>| {
            if self.avoids_cache {
                self.sink.drain();
            }
            wave.into_iter().try_for_each(|(shard, offset, (bytes, rest))| {
                self.sink.write_at(offset, &bytes)?;
                placed(&self.sink, shard, offset, rest)
            })
        };
        let mut unwritten = Vec::new();
        for first in (0..sharding.shards()).step_by(all) {
            let wave = waves.next().unwrap_or_default();
            // One thread writes the wave before, and then joins the packing.
            let (written, packed) = pool.join(
                || write(unwritten),
                || wave.par_iter_mut().with_max_len(1).map(&pack).collect::<Result<Vec<_>, _>>(),
            );
            let packed = written.and(packed)?;
            let mut offsets = vec![0; all];
            wave.iter().zip(&packed).for_each(|(shard, (bytes, _))| offsets[shard.number - first] = bytes.len() as u64);
            cluster.sum(&mut offsets);
            self.end = offsets.iter_mut().fold(self.end, |start, length| start + std::mem::replace(length, start));
            unwritten =
                wave.iter().zip(packed).map(|(shard, part)| (shard, offsets[shard.number - first], part)).collect();
            wave_done(((first + all) as f64 / sharding.shards() as f64).min(1.0))?;
        }
        write(unwritten)
    }

    /// Returns once every rank's writes are on the disk.
    pub fn sync(&self) -> Result<(), BuildError> {
        self.sink.file.sync_all().map_err(writing(&self.sink.path))?;
        self.executor.cluster.barrier();
        Ok(())
    }

    /// Writes the header of a table file, and reads the whole file back from the disk. It must pass every checksum.
    pub fn finish(&self, header: &Header) -> Result<(), BuildError> {
        let Executor { cluster, pool, .. } = self.executor;
        self.write_common(0, &header.to_bytes())?;
        self.sync()?;
        self.sink.drain();
        let path = &self.sink.path;
        let read_back = if cluster.is_first() { pool.install(|| verify::check_written(path, header)) } else { Ok(()) };
        cluster.agree(read_back.map_err(|error| match error {
            TableError::Io { .. } => error.into(),
            _ => BuildError::Scratch { path: path.clone() },
        }))
    }

    /// Gives the file, which must have been synced, its final name in one step.
    pub fn publish(self, path: &Path) -> Result<(), BuildError> {
        if self.executor.cluster.is_first() {
            std::fs::rename(&self.sink.path, path).map_err(writing(path))?;
            // Makes the new name survive a power cut, where directories can be synced.
            let _ = path.parent().map(|dir| File::open(dir).and_then(|dir| dir.sync_all()));
        }
        self.executor.cluster.barrier();
        Ok(())
    }
}
