//! Building one table, from the lower tables to the published files.

use super::checkpoint::{self, Stage};
use super::output::Output;
use super::scratch::Scratch;
use super::section::Source;
use super::spooled::Spooled;
use super::store::{Bytes, Store};
use super::{BuildEvent, BuildOptions, Forecast};
use crate::error::BuildError;
use crate::retro::{self, Executor, Retro, Sharding};
use crate::{published, verify};
use kauri_system::{peak_memory, used_memory};
use kauri_tablebase::{
    DISTANCES, HEADER_BYTES, Header, Kind, Plane, SIDE, Summary, TableError, TableFile, TableId, add_hashes,
    even_position,
};
use rayon::prelude::*;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// Measured shares of a table's work: the captures, the passes over quiet moves, and the two files.
const CAPTURES: f64 = 0.10;
const PASSES: f64 = 0.72;
const DISTANCE_FILE: f64 = 0.10;
const VALUE_FILE: f64 = 0.08;
/// A checkpoint is due after this share. The rest of a quarter is for ending the step and writing.
const BETWEEN_CHECKPOINTS: f64 = 0.195;

/// Whether a table takes `limit` or longer, by its forecast or because a `share` of it took `elapsed`.
/// The pace alone would be late to show it, since the first steps are the quickest.
fn is_long(limit: Duration, forecast: Duration, share: f64, elapsed: Duration) -> bool {
    forecast >= limit || elapsed >= limit.mul_f64(share)
}

/// Follows a table's progress, and stops it when asked to or when it outgrows its memory.
struct Watch<'a> {
    id: TableId,
    options: &'a BuildOptions,
    cap: Option<u64>,
    report: &'a mut dyn FnMut(BuildEvent),
    done: f64,
}

impl Watch<'_> {
    fn reach(&mut self, done: f64) -> Result<(), BuildError> {
        self.done = done;
        (self.report)(BuildEvent::Progress(self.id, done.min(1.0)));
        if self.options.stop.load(Relaxed) {
            return Err(BuildError::Interrupted);
        }
        match self.cap.zip(used_memory()).filter(|(cap, used)| used > cap) {
            Some((available, needed)) => Err(BuildError::Memory { id: self.id, needed, available }),
            None => Ok(()),
        }
    }

    /// Counts boards, of which the whole table is worth `share`.
    fn boards(&mut self, share: f64) -> impl FnMut(u64) -> Result<(), BuildError> {
        move |boards| self.reach(self.done + share * boards as f64 / self.id.boards() as f64)
    }

    /// Follows a job that is worth `share` and says what part of it is done.
    fn job(&mut self, share: f64) -> impl FnMut(f64) -> Result<(), BuildError> {
        let start = self.done;
        move |part| self.reach(start + share * part)
    }
}

struct Job<'a> {
    sharding: Sharding,
    forecast: &'a Forecast,
    scratch: Scratch,
    executor: Executor<'a>,
    watch: Watch<'a>,
    store: Box<dyn Store>,
}

/// Builds and publishes one table whose lower tables are all there.
pub fn build(
    options: &BuildOptions,
    forecast: &Forecast,
    cap: Option<u64>,
    executor: Executor,
    report: &mut dyn FnMut(BuildEvent),
) -> Result<(), BuildError> {
    let id = forecast.id;
    let started = Instant::now();
    let watch = Watch { id, options, cap, report, done: 0.0 };
    let mut job = Job {
        sharding: Sharding::new(id),
        forecast,
        scratch: Scratch::new(&options.dir, id),
        executor,
        watch,
        store: Box::new(Bytes),
    };
    let (bytes, traffic) = job.run().inspect_err(|error| match error {
        BuildError::Elsewhere => {}
        // Going on from the checkpoint would end the same way.
        BuildError::WrongHash { .. } => job.scratch.clear(),
        _ => job.scratch.sweep(),
    })?;
    let peak_memory = executor.cluster.gather(peak_memory().unwrap_or(0)).into_iter().max().filter(|&peak| peak > 0);
    let scratch = executor.cluster.total(job.store.peak_scratch());
    drop(job);
    report(BuildEvent::Finished { id, elapsed: started.elapsed(), bytes, peak_memory, scratch, traffic });
    Ok(())
}

impl<'a> Job<'a> {
    /// Returns the sizes of the two files, and the bytes sent between ranks.
    fn run(&mut self) -> Result<([u64; 2], u64), BuildError> {
        let sharding = self.sharding;
        let executor = self.executor;
        let rank = executor.cluster.rank();
        let ranks = executor.cluster.ranks();
        let retro = Retro::new(sharding, self.forecast.round, executor)?;
        if self.forecast.spooled {
            self.store = Box::new(Spooled::new(self.scratch.clone(), &retro, rank, ranks)?);
        }
        let own = || sharding.of_rank(rank, ranks).map(|shard| sharding.boards(shard));
        let first_slice = own().step_by(self.store.slices()).sum::<usize>();
        let bytes = own().map(|boards| self.store.bytes(boards)).sum::<usize>().max(first_slice);
        let mut memory = retro::reserve(sharding.id, bytes)?;
        executor.pool.install(|| memory.par_extend(rayon::iter::repeat_n(0, bytes)));

        let (retro, stage) = match self.fill(retro, &mut memory, Job::resume)? {
            (retro, None) => self.fill(retro, &mut memory, Job::start)?,
            resumed => resumed,
        };
        let mut stage = stage.expect("a table can always be started");
        let mut retro = retro.bind(&mut memory, |shard| self.store.bytes(sharding.boards(shard)));
        self.store.begin(&mut retro)?;
        let mut distances = Output::open(self.scratch.table_file(Kind::Distances), stage.header.file_bytes, executor)?;
        self.run_passes(&mut retro, &mut stage, &mut distances)?;
        self.check_resolved(&retro)?;
        let traffic = executor.cluster.total(retro.traffic());
        Ok((self.publish(&mut retro, stage.header, distances)?, traffic))
    }

    fn slice_of(&self) -> impl Fn(usize) -> usize + Sync + use<> {
        let ranks = self.executor.cluster.ranks();
        let slices = self.store.slices();
        move |shard| shard / ranks % slices
    }

    /// Has `make` give each slice of the shards its states, and the store take them in. Ends if it gives no stage.
    fn fill(
        &mut self,
        mut retro: Retro<'a, 'static>,
        memory: &mut [u8],
        make: fn(&mut Self, &mut Retro, usize) -> Result<Option<Stage>, BuildError>,
    ) -> Result<(Retro<'a, 'static>, Option<Stage>), BuildError> {
        let sharding = self.sharding;
        let slice_of = self.slice_of();
        let mut stage = None;
        for slice in 0..self.store.slices() {
            let mut bound =
                retro.bind(memory, |shard| if slice_of(shard) == slice { sharding.boards(shard) } else { 0 });
            stage = make(self, &mut bound, slice)?;
            stage.iter().try_for_each(|stage| self.store.absorb(&mut bound, stage.pass, stage.distance))?;
            retro = bound.bind(&mut [], |_| 0);
            if stage.is_none() {
                break;
            }
        }
        Ok((retro, stage))
    }

    /// Goes on from a checkpoint, if every rank finds it sound.
    fn resume(&mut self, retro: &mut Retro, slice: usize) -> Result<Option<Stage>, BuildError> {
        let Executor { cluster, pool, .. } = self.executor;
        let stamp = cluster.total(self.scratch.latest().filter(|_| cluster.is_first()).unwrap_or(0));
        if stamp == 0 {
            return Ok(None);
        }
        let stage =
            checkpoint::load(&self.scratch, stamp, self.sharding, &mut retro.shards, self.executor).filter(|stage| {
                let check = || verify::check_unfinished(&self.scratch.table_file(Kind::Distances), &stage.header);
                !cluster.is_first() || slice > 0 || pool.install(check).is_ok()
            });
        let stage = if cluster.total(stage.is_none().into()) == 0 { stage } else { None };
        if let Some(stage) = stage.as_ref().filter(|_| slice + 1 == self.store.slices()) {
            let settled = stage.header.summary.values.iter().sum::<u64>() as f64 / self.sharding.id.boards() as f64;
            let written = f64::from(stage.pass) / f64::from(retro.grid.states.passes);
            self.watch.done = CAPTURES + PASSES * settled + DISTANCE_FILE * written;
            (self.watch.report)(BuildEvent::Resumed(self.sharding.id, self.watch.done));
        } else if stage.is_none() && cluster.is_first() {
            (self.watch.report)(BuildEvent::Restarted(self.sharding.id));
            self.scratch.clear();
        }
        if stage.is_none() && slice > 0 {
            // The slices taken in so far are of no use.
            self.store = Box::new(Bytes);
            self.store = Box::new(Spooled::new(self.scratch.clone(), retro, cluster.rank(), cluster.ranks())?);
        }
        Ok(stage)
    }

    /// Gives every board of a slice its best capture, reading only this rank's rows of the lower tables.
    fn start(&mut self, retro: &mut Retro, slice: usize) -> Result<Option<Stage>, BuildError> {
        let id = self.sharding.id;
        let slice_of = self.slice_of();
        retro.each_shard(|grid, shard| {
            shard.reopen(grid);
            Ok(())
        })?;
        let open = |lower| TableFile::require(&self.watch.options.dir, lower, Kind::Values);
        let files = id.lower().map(open).collect::<Result<Vec<_>, TableError>>()?;
        let width: usize = id.lower().map(TableId::columns).sum();
        let lower = |bands: &[usize]| {
            let mut values = vec![0; bands.len() * SIDE * width];
            TableFile::read_side_by_side(&files, bands, &mut values)?;
            Ok(values)
        };
        let mut count = self.watch.boards(CAPTURES / self.store.slices() as f64);
        retro.add_captures(|shard| slice_of(shard) == slice, lower, &mut |boards| {
            files.iter().for_each(TableFile::release_pages);
            count(boards)
        })?;

        // The boards lost so far are those where the tie-break is over.
        let lost = retro.grid.states.lost();
        let ended = retro.shards.iter().filter(|_| id.seeds() == 0).flat_map(|shard| shard.states.iter());
        let ended = self.executor.cluster.total(ended.filter(|&&state| state == lost).count() as u64);
        let mut summary = Summary::default();
        summary.values[0] = ended;
        summary.distances[0] = ended;
        let header =
            Header { kind: Kind::Distances, id, file_bytes: HEADER_BYTES as u64, summary, sections: Vec::new() };
        Ok(Some(Stage { pass: 0, distance: 1, longest_win: 0, header }))
    }

    fn run_passes(&mut self, retro: &mut Retro, stage: &mut Stage, distances: &mut Output) -> Result<(), BuildError> {
        let id = self.sharding.id;
        let states = retro.grid.states;
        let started = Instant::now();
        let at_start = self.watch.done;
        let mut saved = if stage.pass == 0 && stage.distance == 1 { 0.0 } else { at_start };
        while stage.pass < states.passes {
            let done = self.watch.done;
            let long =
                is_long(self.watch.options.checkpoint_after, self.forecast.time, done - at_start, started.elapsed());
            let is_due = done - saved >= BETWEEN_CHECKPOINTS && self.store.can_pause(stage.distance);
            if is_due && self.forecast.has_room_for_checkpoints && self.executor.cluster.total(long.into()) > 0 {
                distances.sync()?;
                checkpoint::save(
                    &self.scratch,
                    self.sharding,
                    stage,
                    (&*self.store, retro),
                    self.executor,
                    self.watch.job(0.0),
                )?;
                (self.watch.report)(BuildEvent::Checkpoint(id, done));
                saved = done;
            }
            let level = self.store.step(retro, stage.pass, stage.distance, &mut self.watch.boards(PASSES))?;
            let Some(level) = level else {
                self.end_pass(retro, stage, distances)?;
                continue;
            };
            if level.won > 0 {
                stage.longest_win = stage.distance;
            }
            if stage.longest_win > states.longest() || stage.distance >= DISTANCES {
                return self.executor.cluster.agree(Err(BuildError::TooLong { id, most: states.longest() }));
            }
            let summary = &mut stage.header.summary;
            summary.longest = match stage.distance.cmp(&summary.longest_distance()) {
                std::cmp::Ordering::Greater => level.first,
                std::cmp::Ordering::Equal => level.first.min(summary.longest),
                std::cmp::Ordering::Less => summary.longest,
            };
            summary.values[usize::from(stage.pass)] += level.lost;
            summary.values[usize::from(states.won_value(stage.pass))] += level.won;
            summary.distances[stage.distance] += level.lost + level.won;
            stage.distance += 1;
        }
        Ok(())
    }

    /// Writes out the distances that the pass found, which frees the states to hold its two values.
    fn end_pass(&mut self, retro: &mut Retro, stage: &mut Stage, distances: &mut Output) -> Result<(), BuildError> {
        let states = retro.grid.states;
        let pass = stage.pass;
        let plane = Plane::Distances(pass);
        let symbols = stage.longest_win + 1;
        let source = Source { sharding: self.sharding, plane, symbols, store: &*self.store, grid: &retro.grid };
        let progress = self.watch.job(DISTANCE_FILE / f64::from(states.passes));
        let (section, hash) = source.write(&mut retro.shards, distances, self.executor, progress)?;
        let header = &mut stage.header;
        header.sections.push(section);
        header.file_bytes = distances.end;
        header.summary.hash = add_hashes(header.summary.hash, hash);
        stage.pass = pass + 1;
        stage.distance = 1;
        stage.longest_win = 0;
        Ok(())
    }

    fn check_resolved(&self, retro: &Retro) -> Result<(), BuildError> {
        let id = self.sharding.id;
        let store = &*self.store;
        let grid = &retro.grid;
        let shards = &retro.shards;
        let open =
            |shard: &retro::Shard| Some((shard.first_row * id.columns() + store.first_open(grid, shard)?) as u64);
        self.executor.cluster.agree(match self.executor.pool.install(|| shards.par_iter().find_map_first(open)) {
            Some(board) => Err(BuildError::Unresolved { id, position: even_position(id.board_at(board)) }),
            None => Ok(()),
        })
    }

    /// Writes the values and both headers, reads both files back, and then makes them visible.
    fn publish(&mut self, retro: &mut Retro, mut header: Header, distances: Output) -> Result<[u64; 2], BuildError> {
        let id = self.sharding.id;
        let executor = self.executor;
        let mut values = Output::open(self.scratch.table_file(Kind::Values), HEADER_BYTES as u64, executor)?;
        let plane = Plane::Values;
        let symbols = id.values().into();
        let source = Source { sharding: self.sharding, plane, symbols, store: &*self.store, grid: &retro.grid };
        let (section, hash) = source.write(&mut retro.shards, &mut values, executor, self.watch.job(VALUE_FILE))?;
        header.summary.hash = add_hashes(header.summary.hash, hash);
        let found = header.summary.hash_text();
        if let Some(expected) = published::hash(id).filter(|&expected| expected != found) {
            return executor.cluster.agree(Err(BuildError::WrongHash { id, found, expected }));
        }
        let value_header =
            Header { kind: Kind::Values, file_bytes: values.end, sections: vec![section], ..header.clone() };
        distances.finish(&header)?;
        values.finish(&value_header)?;

        // Readers look for the values first, so a table appears whole.
        let dir = &self.watch.options.dir;
        let bytes = [values.end, distances.end];
        distances.publish(&Kind::Distances.path(dir, id))?;
        values.publish(&Kind::Values.path(dir, id))?;
        if executor.cluster.is_first() {
            self.scratch.clear();
        }
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_long_by_its_forecast_or_by_its_pace() {
        let long = |forecast, share, elapsed| {
            is_long(Duration::from_secs(90), Duration::from_secs(forecast), share, Duration::from_secs(elapsed))
        };
        assert!(long(160, 0.1, 8), "a quick start");
        assert!(long(50, 0.1, 10), "a slow machine");
        assert!(!long(50, 0.1, 8));
    }
}
