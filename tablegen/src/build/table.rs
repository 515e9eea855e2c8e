//! Building one table, from the lower tables to the published files.

use super::checkpoint::{self, Stage};
use super::distances::{self, KeptDistances};
use super::files::Content;
use super::lower::LowerValues;
use super::output::Output;
use super::scratch::Scratch;
use super::spool::Spools;
use super::spooled::Spooled;
use super::store::{Bytes, Store};
use super::watch::{Watch, is_long};
use super::{BuildEvent, BuildOptions, Forecast};
use crate::error::BuildError;
use crate::published;
use crate::retro::{self, Executor, Retro, Shard, Sharding};
use kauri_system::peak_memory;
use kauri_tablebase::{DISTANCES, Kind, Summary, even_position};
use rayon::prelude::*;
use std::time::Instant;

/// Measured shares of a table's work: the captures, the passes over quiet moves, their ends, and each file.
const CAPTURES: f64 = 0.12;
const PASSES: f64 = 0.72;
const PASS_ENDS: f64 = 0.06;
const FILE: f64 = 0.05;
/// A checkpoint is due after this share. The rest of a quarter is for ending the step and writing.
const BETWEEN_CHECKPOINTS: f64 = 0.195;
/// The share of a table's memory in which the lower tables are read.
const LOWER_MEMORY: f64 = 0.75;

struct Job<'a> {
    sharding: Sharding,
    forecast: &'a Forecast,
    scratch: Scratch,
    spools: Spools,
    executor: Executor<'a>,
    watch: Watch<'a>,
    store: Box<dyn Store>,
}

/// A table whose states have been given to the store.
struct Begun<'a> {
    retro: Retro<'a, 'static>,
    memory: Vec<u8>,
    stage: Stage,
}

/// What a table has come to.
struct Built {
    /// The sizes of its value and distance files.
    bytes: [u64; 2],
    /// The bytes sent between ranks.
    traffic: u64,
    scratch: u64,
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
    let scratch = Scratch::new(&options.dir, id);
    let mut job = Job {
        sharding: Sharding::new(id),
        forecast,
        spools: Spools::new(scratch.clone(), executor.cluster.rank()),
        scratch,
        executor,
        watch: Watch { id, options, cap, report, done: 0.0 },
        store: Box::new(Bytes),
    };
    let Built { bytes, traffic, scratch } = job.run().inspect_err(|error| match error {
        BuildError::Elsewhere => {}
        // Going on from the checkpoint would end the same way.
        BuildError::WrongHash { .. } => job.scratch.clear(),
        _ => job.scratch.sweep(),
    })?;
    let peak_memory = executor.cluster.gather(peak_memory().unwrap_or(0)).into_iter().max().filter(|&peak| peak > 0);
    drop(job);
    report(BuildEvent::Finished { id, elapsed: started.elapsed(), bytes, peak_memory, scratch, traffic });
    Ok(())
}

impl<'a> Job<'a> {
    fn run(&mut self) -> Result<Built, BuildError> {
        let sharding = self.sharding;
        let cluster = self.executor.cluster;
        let Begun { retro, mut memory, mut stage } = match self.resume()? {
            Some(resumed) => resumed,
            None => self.start()?,
        };
        let mut retro = retro.bind(&mut memory, |shard| self.store.bytes(sharding.boards(shard)));
        self.store.begin(&mut retro)?;
        self.run_passes(&mut retro, &mut stage)?;
        self.check_resolved(&retro)?;
        Ok(Built {
            bytes: self.publish(&mut retro, &stage)?,
            traffic: cluster.total(retro.traffic()),
            scratch: cluster.total(self.spools.peak_bytes()),
        })
    }

    fn slice_of(&self) -> impl Fn(usize) -> usize + Sync + use<> {
        let ranks = self.executor.cluster.ranks();
        let slices = self.store.slices();
        move |shard| shard / ranks % slices
    }

    /// Claims the table's memory. Has `make` give each slice of the shards its states, and a new store take them in.
    /// Ends if it gives no stage.
    fn fill(
        &mut self,
        make: impl Fn(&mut Self, &mut Retro, usize) -> Result<Option<Stage>, BuildError>,
    ) -> Result<Option<Begun<'a>>, BuildError> {
        let sharding = self.sharding;
        let Executor { cluster, pool, .. } = self.executor;
        let mut retro = Retro::new(sharding, self.forecast.round, self.executor)?;
        if self.forecast.spooled {
            self.store = Box::new(Spooled::new(self.spools.clone(), &retro, cluster.ranks())?);
        }
        let own = || sharding.of_rank(cluster.rank(), cluster.ranks()).map(|shard| sharding.boards(shard));
        let first_slice = own().step_by(self.store.slices()).sum::<usize>();
        let bytes = own().map(|boards| self.store.bytes(boards)).sum::<usize>().max(first_slice);
        let mut memory = retro::reserve(sharding.id, bytes)?;
        pool.install(|| memory.par_extend(rayon::iter::repeat_n(0, bytes)));

        let slice_of = self.slice_of();
        let mut last_stage = None;
        for slice in 0..self.store.slices() {
            let bytes = |shard: usize| if slice_of(shard) == slice { sharding.boards(shard) } else { 0 };
            let mut bound = retro.bind(&mut memory, bytes);
            let Some(stage) = make(self, &mut bound, slice)? else { return Ok(None) };
            self.store.absorb(&mut bound, stage.pass, stage.distance)?;
            retro = bound.bind(&mut [], |_| 0);
            last_stage = Some(stage);
        }
        Ok(last_stage.map(|stage| Begun { retro, memory, stage }))
    }

    /// Goes on from a checkpoint, if there is one and every rank finds it sound.
    fn resume(&mut self) -> Result<Option<Begun<'a>>, BuildError> {
        let id = self.sharding.id;
        let cluster = self.executor.cluster;
        let stamp = cluster.total(self.scratch.latest().filter(|_| cluster.is_first()).unwrap_or(0));
        if stamp == 0 {
            return Ok(None);
        }
        let resumed = self.fill(|job, retro, _| {
            let stage = checkpoint::load(&job.scratch, stamp, retro, job.executor);
            Ok(if cluster.total(stage.is_none().into()) == 0 { stage } else { None })
        })?;
        if let Some(Begun { stage, .. }) = &resumed {
            let settled = stage.summary.values.iter().sum::<u64>() as f64 / id.boards() as f64;
            let ended = f64::from(stage.pass) / f64::from(id.seeds() + 1);
            self.watch.done = CAPTURES + PASSES * settled + PASS_ENDS * ended;
            (self.watch.report)(BuildEvent::Resumed(id, self.watch.done));
        } else {
            self.store = Box::new(Bytes);
            (self.watch.report)(BuildEvent::Restarted(id));
            if cluster.is_first() {
                self.scratch.clear();
            }
        }
        Ok(resumed)
    }

    /// Gives every board its best capture.
    fn start(&mut self) -> Result<Begun<'a>, BuildError> {
        let options = self.watch.options;
        let memory = (LOWER_MEMORY * self.forecast.memory as f64) as u64;
        let go_on = || self.watch.reach(0.0);
        let lower = LowerValues::read(&options.dir, self.sharding, memory, &self.spools, self.executor, go_on)?;
        let begun = self.fill(|job, retro, slice| job.add_captures(retro, slice, &lower).map(Some))?;
        Ok(begun.expect("every slice has a stage"))
    }

    fn add_captures(&mut self, retro: &mut Retro, slice: usize, lower: &LowerValues) -> Result<Stage, BuildError> {
        let id = self.sharding.id;
        let slice_of = self.slice_of();
        retro.each_shard(|grid, shard| {
            shard.reopen(grid);
            Ok(())
        })?;
        let mut count = self.watch.boards(CAPTURES / self.store.slices() as f64);
        retro.add_captures(|shard| slice_of(shard) == slice, |shard| lower.of(shard), &mut count)?;

        // The boards lost so far are those where the tie-break is over.
        let lost = retro.grid.states.lost(0);
        let ended = retro.shards.iter().filter(|_| id.seeds() == 0).flat_map(|shard| shard.states.iter());
        let ended = self.executor.cluster.total(ended.filter(|&&state| state == lost).count() as u64);
        let mut summary = Summary::default();
        summary.values[0] = ended;
        summary.distances[0] = ended;
        Ok(Stage { pass: 0, distance: 1, summary, kept: Vec::new(), kept_bytes: 0 })
    }

    fn run_passes(&mut self, retro: &mut Retro, stage: &mut Stage) -> Result<(), BuildError> {
        let id = self.sharding.id;
        let mut kept = Output::open(self.scratch.distances(), stage.kept_bytes, self.executor)?;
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
                kept.sync()?;
                checkpoint::save(&self.scratch, stage, &*self.store, retro, self.executor, self.watch.job(0.0))?;
                (self.watch.report)(BuildEvent::Checkpoint(id, done));
                saved = done;
            }
            let level = self.store.step(retro, stage.pass, stage.distance, &mut self.watch.boards(PASSES))?;
            let Some(level) = level else {
                self.end_pass(retro, stage, &mut kept)?;
                continue;
            };
            if stage.distance >= DISTANCES {
                return self.executor.cluster.agree(Err(BuildError::TooLong { id, most: DISTANCES - 1 }));
            }
            let summary = &mut stage.summary;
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
    fn end_pass(&mut self, retro: &mut Retro, stage: &mut Stage, output: &mut Output) -> Result<(), BuildError> {
        let progress = self.watch.job(PASS_ENDS / f64::from(retro.grid.states.passes));
        let kept = distances::keep(&*self.store, &retro.grid, stage.pass, &mut retro.shards, output, progress)?;
        stage.summary.hash += kept.hash;
        stage.kept.push(kept.pieces);
        self.spools.count((output.end - stage.kept_bytes) / self.executor.cluster.ranks() as u64);
        stage.kept_bytes = output.end;
        stage.pass += 1;
        stage.distance = 1;
        Ok(())
    }

    fn check_resolved(&self, retro: &Retro) -> Result<(), BuildError> {
        let id = self.sharding.id;
        let store = &*self.store;
        let grid = &retro.grid;
        let shards = &retro.shards;
        let open = |shard: &Shard| Some((shard.first_row * id.columns() + store.first_open(grid, shard)?) as u64);
        self.executor.cluster.agree(match self.executor.pool.install(|| shards.par_iter().find_map_first(open)) {
            Some(board) => Err(BuildError::Unresolved { id, position: even_position(id.board_at(board)) }),
            None => Ok(()),
        })
    }

    /// Writes both files, reads them back, and then makes them visible.
    fn publish(&mut self, retro: &mut Retro, stage: &Stage) -> Result<[u64; 2], BuildError> {
        let id = self.sharding.id;
        let cluster = self.executor.cluster;
        let store = &*self.store;
        let Retro { grid, shards, .. } = retro;
        let kept = KeptDistances::open(self.scratch.distances(), &stage.kept)?;
        let mut summary = stage.summary.clone();
        let mut written = Vec::new();
        // Readers look for the values first, so a table appears whole if they come last.
        for kind in [Kind::Distances, Kind::Values] {
            let mut output = Output::open(self.scratch.table_file(kind), 0, self.executor)?;
            let content = Content { kind, store, grid, kept: &kept, longest_distance: summary.longest_distance() };
            let file = content.write(shards, &mut output, self.watch.job(FILE))?;
            summary.hash += file.table_hash;
            written.push((output, file));
        }
        for (output, file) in &written {
            let header = file.header(&summary);
            if let Some(wrong) = published::mismatch(&header) {
                let error = BuildError::WrongHash { id, found: wrong.found.to_string(), expected: wrong.expected };
                return cluster.agree(Err(error));
            }
            output.finish(&header)?;
        }
        let mut bytes = [0; 2];
        for (output, file) in written {
            bytes[file.kind as usize] = output.end;
            output.publish(&file.kind.path(&self.watch.options.dir, id))?;
        }
        drop(kept);
        if cluster.is_first() {
            self.scratch.clear();
        }
        Ok(bytes)
    }
}
