//! Retrograde analysis of one table.
//!
//! Rows are assigned in shards to the ranks, and a shard is touched by one thread at a time. All work
//! is done in rounds: shards post updates, the updates travel, and their owners apply them. The
//! result does not depend on the order of a round's updates, so it does not depend on the threads.

pub mod counts;
mod kernel;
pub mod log;
mod lookup;
mod memory;
mod shard;
mod shuffles;
mod simd;
mod state;
#[cfg(test)]
mod tests;
mod unmove;
mod updates;

pub use kernel::Kernel;
pub use shard::{Grid, Shard};
pub use state::{Far, HELD_DISTANCE, NEXT_LOST, NEXT_WON, States, distance_in_frontier, is_twin};
pub use updates::{KIND_SHIFT, OFFSET};

use crate::cluster::Cluster;
use crate::error::BuildError;
use kauri_system::huge_vec;
use kauri_tablebase::{BAND, TableId};
use rayon::prelude::*;
use shard::Worker;
use state::Rules;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use updates::Exchange;

/// The boards of a shard, before its rows are rounded down to a power of two.
/// Smaller shards fit the cache better, and fewer are quicker to post to.
const SHARD_BOARDS: [usize; 2] = [1 << 21, 1 << 22];
/// Its rows within that range, so that their edges stay in the cache while it posts.
const SHARD_ROWS: usize = 1 << 10;

/// How a table's rows are cut into shards and assigned to the ranks.
#[derive(Clone, Copy)]
pub struct Sharding {
    pub id: TableId,
    /// A shard has `1 << shift` rows, and so whole bands.
    pub shift: u32,
}

impl Sharding {
    pub fn new(id: TableId) -> Sharding {
        let [fewest, most] = SHARD_BOARDS.map(|boards| boards / id.columns());
        let rows = SHARD_ROWS.clamp(fewest, most).clamp(BAND, 4096);
        Sharding { id, shift: rows.ilog2() }
    }

    /// The updates that may be added to a round that is already full: those of a shard.
    pub fn overshoot(self) -> usize {
        self.boards(0) + 256 * self.shards().min(512)
    }

    pub fn shards(self) -> usize {
        self.id.rows().div_ceil(1 << self.shift)
    }

    /// The shards of one rank.
    pub fn of_rank(self, rank: usize, ranks: usize) -> impl Iterator<Item = usize> {
        (rank..self.shards()).step_by(ranks)
    }

    pub fn rows(self, shard: usize) -> Range<usize> {
        shard << self.shift..self.id.rows().min((shard + 1) << self.shift)
    }

    pub fn boards(self, shard: usize) -> usize {
        self.rows(shard).len() * self.id.columns()
    }
}

/// Called after each round with the work that all ranks did in it. An error stops the build.
pub type Tick<'a> = &'a mut dyn FnMut(u64) -> Result<(), BuildError>;

/// Who does the work.
#[derive(Clone, Copy)]
pub struct Executor<'a> {
    pub cluster: &'a dyn Cluster,
    pub pool: &'a rayon::ThreadPool,
    pub kernel: Kernel,
}

/// An empty vector with room for `items`, for building table `id`.
pub fn reserve<T>(id: TableId, items: usize) -> Result<Vec<T>, BuildError> {
    huge_vec(items).map_err(|_| BuildError::Allocation { id, bytes: (items * size_of::<T>()) as u64 })
}

/// The boards that one pass settles at one distance, over all ranks.
pub struct Level {
    pub lost: u64,
    pub won: u64,
    /// The first of them whose mover has a move, as row × columns + column.
    pub first: u64,
}

/// One rank's part of a table being solved.
pub struct Retro<'a, 'm> {
    pub grid: Grid,
    pub shards: Vec<Shard<'m>>,
    cluster: &'a dyn Cluster,
    pool: &'a rayon::ThreadPool,
    workers: Vec<Worker>,
    remote: Exchange,
    round: usize,
}

impl<'a> Retro<'a, 'static> {
    /// Its shards have no memory yet. A thread posts `round` updates a round.
    pub fn new(sharding: Sharding, round: usize, executor: Executor<'a>) -> Result<Self, BuildError> {
        let Executor { cluster, pool, kernel } = executor;
        let columns = unmove::columns(sharding.id.seeds());
        let grid = Grid {
            id: sharding.id,
            states: States::new(sharding.id.seeds()),
            shift: sharding.shift,
            columns,
            kernel,
            packed: false,
        };
        let numbers: Vec<usize> = sharding.of_rank(cluster.rank(), cluster.ranks()).collect();
        let shards = pool.install(|| numbers.into_par_iter().map(|number| Shard::new(&grid, number)).collect());
        let worker = |_| Ok(Worker::new(sharding.shards(), reserve(sharding.id, round + sharding.overshoot())?));
        let workers = (0..pool.current_num_threads()).map(worker).collect::<Result<_, BuildError>>()?;
        Ok(Retro {
            grid,
            shards,
            cluster,
            pool,
            workers,
            remote: Exchange::new(sharding.shards(), cluster.ranks()),
            round,
        })
    }
}

impl<'a> Retro<'a, '_> {
    /// Gives each shard as much of `memory` as `bytes` says of its number.
    pub fn bind<'n>(self, mut memory: &'n mut [u8], bytes: impl Fn(usize) -> usize) -> Retro<'a, 'n> {
        let Retro { grid, shards, cluster, pool, workers, remote, round } = self;
        let bind = |shard: Shard| {
            let states = memory.split_off_mut(..bytes(shard.number)).expect("the memory holds every shard");
            shard.bind(states)
        };
        Retro { grid, shards: shards.into_iter().map(bind).collect(), cluster, pool, workers, remote, round }
    }

    /// Does `work` on every shard that has memory, roughly in order.
    pub fn each_shard(
        &mut self,
        work: impl Fn(&Grid, &mut Shard) -> Result<(), BuildError> + Sync,
    ) -> Result<(), BuildError> {
        let grid = &self.grid;
        let shards = self.shards.iter_mut().filter(|shard| !shard.states.is_empty());
        self.pool.install(|| shards.par_bridge().try_for_each(|shard| work(grid, shard)))
    }

    /// Bytes sent to other ranks so far.
    pub fn traffic(&self) -> u64 {
        self.remote.sent
    }

    /// Has each shard `post` once, and applies all updates by `rules`. `post` returns the work it did.
    fn rounds(
        &mut self,
        rules: &Rules,
        post: impl Fn(&Grid, &mut Shard, &mut Worker) -> Result<u64, BuildError> + Sync,
        tick: Tick,
    ) -> Result<(), BuildError> {
        let Retro { grid, shards, cluster, pool, workers, remote, round } = self;
        let mut posted = 0;
        loop {
            let queue = Mutex::new(shards[posted..].iter_mut());
            let next = || queue.lock().ok()?.next();
            let fill = |worker: &mut Worker| {
                let mut work = 0;
                worker.outbox.clear();
                while let Some(shard) = (worker.outbox.used() < *round).then(next).flatten() {
                    work += post(grid, shard, worker)?;
                }
                Ok(work)
            };
            let work = pool.install(|| workers.par_iter_mut().map(fill).sum::<Result<u64, BuildError>>())?;
            let waiting = queue.lock().map_or(0, |queue| queue.len());
            posted = shards.len() - waiting;

            let outboxes: Vec<_> = workers.iter().map(|worker| &worker.outbox).collect();
            remote.exchange(*cluster, &outboxes);
            let remote = &*remote;
            pool.install(|| {
                shards.par_chunks_mut(16).with_max_len(1).for_each(|run| {
                    let incoming = |number| {
                        outboxes.iter().flat_map(move |outbox| outbox.for_shard(number)).chain(remote.for_shard(number))
                    };
                    shard::receive(grid, run, incoming, rules);
                });
            });

            let mut totals = [work, waiting as u64];
            cluster.sum(&mut totals);
            tick(totals[0])?;
            if totals[1] == 0 {
                return Ok(());
            }
        }
    }

    /// Gives every board of the `wanted` shards its best capture. `lower` returns the values of a shard's
    /// rows in all lower tables, side by side. The work is counted in boards.
    pub fn add_captures(
        &mut self,
        wanted: impl Fn(usize) -> bool + Sync,
        lower: impl Fn(&Shard) -> Result<Vec<u8>, BuildError> + Sync,
        tick: Tick,
    ) -> Result<(), BuildError> {
        let captures = unmove::captures(self.grid.id);
        let post = |grid: &Grid, shard: &mut Shard, worker: &mut Worker| {
            if grid.id.seeds() == 0 {
                shard.post_last_moves(grid, worker);
            } else {
                shard.post_captures(grid, &lower(shard)?, &captures, &wanted, worker);
            }
            Ok(shard.boards(grid) as u64)
        };
        self.rounds(&self.grid.states.capture_rules(), post, tick)
    }

    /// Spreads updates from the frontier, which settles the boards one ply further. `fetch` may first add to a shard's
    /// part of it. Returns the frontier's boards, unless there are none.
    pub fn step(
        &mut self,
        rules: &Rules,
        fetch: impl Fn(&Grid, &mut Shard) -> Result<(), BuildError> + Sync,
        tick: Tick,
    ) -> Result<Option<Level>, BuildError> {
        let counts = [AtomicU64::new(0), AtomicU64::new(0)];
        let first = AtomicU64::new(u64::MAX);
        let post = |grid: &Grid, shard: &mut Shard, worker: &mut Worker| {
            fetch(grid, shard)?;
            let start = shard.first_row as u64 * grid.columns.len() as u64;
            if shard.frontier.is_empty() {
                return Ok(0);
            } else if start < first.load(Relaxed) {
                let offsets = shard.frontier.iter().map(|update| u64::from(update & updates::OFFSET));
                first.fetch_min(start + offsets.min().unwrap_or(0), Relaxed);
            }
            let tally = shard.post_frontier(grid, worker);
            counts.iter().zip(tally).for_each(|(count, boards)| _ = count.fetch_add(boards, Relaxed));
            Ok(tally.iter().sum())
        };
        self.rounds(rules, post, tick)?;
        self.shards.iter_mut().for_each(|shard| shard.frontier = std::mem::take(&mut shard.next));
        let mut boards = counts.map(AtomicU64::into_inner);
        self.cluster.sum(&mut boards);
        let first = self.cluster.gather(first.into_inner()).into_iter().min().filter(|&first| first != u64::MAX);
        Ok(first.map(|first| Level { lost: boards[0], won: boards[1], first }))
    }
}
