//! The values of the lower tables in one rank's rows, which the captures lead into.
//!
//! The files leave rows out, and working those out takes memory. So it is done before the new table's is claimed.

use super::spool::{Spool, Spools, huffman_coded};
use crate::error::BuildError;
use crate::retro::{self, Executor, Shard, Sharding};
use crate::rows::{self, LowerTables, Moves};
use kauri_tablebase::BAND;
use rayon::prelude::*;
use std::path::Path;

/// For each row, the values of all lower tables side by side.
pub struct LowerValues {
    spool: Spool,
    width: usize,
}

impl LowerValues {
    /// Reads the rows of this rank into a scratch file, as many at a time as fit in `memory`.
    pub fn read(
        dir: &Path,
        sharding: Sharding,
        memory: u64,
        spools: &Spools,
        executor: Executor,
        mut go_on: impl FnMut() -> Result<(), BuildError>,
    ) -> Result<LowerValues, BuildError> {
        let id = sharding.id;
        let width = rows::lower_width(id);
        let spool = spools.create()?;
        let own: Vec<usize> = sharding.of_rank(executor.cluster.rank(), executor.cluster.ranks()).collect();
        if width == 0 || own.is_empty() {
            return Ok(LowerValues { spool, width });
        }
        let tables = executor.pool.install(|| LowerTables::open(dir, id))?;
        let spare = (memory as usize).saturating_sub(id.lower().map(Moves::most_bytes).sum());
        let fitting = spare / ((width + rows::bytes_a_row(id)) << sharding.shift);
        let batch = own.len().div_ceil(own.len().div_ceil(fitting.max(1)));
        let shard_bytes = width << sharding.shift;
        let mut values = retro::reserve(id, batch * shard_bytes)?;
        values.resize(batch * shard_bytes, 0);
        for shards in own.chunks(batch) {
            go_on()?;
            let bands: Vec<usize> =
                shards.iter().flat_map(|&shard| sharding.rows(shard).step_by(BAND)).map(|row| row / BAND).collect();
            let write = |(&shard, values): (&usize, &[u8])| {
                let coded = huffman_coded(&values[..sharding.rows(shard).len() * width]);
                spool.write(shard, &coded.map_err(|_| BuildError::Allocation { id, bytes: shard_bytes as u64 })?)
            };
            executor.pool.install(|| {
                tables.read(&bands, &mut values)?;
                shards.par_iter().zip(values.par_chunks(shard_bytes)).try_for_each(write)
            })?;
        }
        Ok(LowerValues { spool, width })
    }

    pub fn of(&self, shard: &Shard) -> Result<Vec<u8>, BuildError> {
        self.spool.read_packed(shard.number, shard.rows() * self.width)
    }
}
