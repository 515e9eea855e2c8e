//! Bringing a directory of tables up to date.

mod checkpoint;
mod distances;
mod files;
mod forecast;
mod lock;
mod lower;
mod nibbles;
mod output;
mod pieces;
mod scratch;
mod spool;
mod spooled;
mod store;
mod table;
mod watch;

pub use forecast::Forecast;

use crate::cluster::Cluster;
use crate::error::BuildError;
use crate::retro::{Executor, Kernel};
use crate::verify::Files;
use kauri_system::free_memory;
use kauri_tablebase::{Kind, TableError, TableFile, TableId};
use lock::BuildLock;
use std::path::{Path, PathBuf};
use std::sync::{Arc, atomic::AtomicBool};
use std::time::Duration;

/// What to build, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The directory of the tables.
    pub dir: PathBuf,
    /// The largest table; those with its cowries and fewer seeds are built first.
    pub top: TableId,
    /// The most memory that each rank may use; by default its share of what is free.
    pub memory: Option<u64>,
    /// A table expected to take at least this long gets checkpoints.
    pub checkpoint_after: Duration,
    /// Use no vector instructions in the retrograde analysis.
    pub portable: bool,
    /// Keep three bits a board in memory and the rest in scratch files, even if there is room for a byte.
    pub spooled: bool,
    /// Set this to stop the build.
    pub stop: Arc<AtomicBool>,
}

impl BuildOptions {
    /// The defaults.
    pub fn new(dir: impl Into<PathBuf>, top: TableId) -> BuildOptions {
        let checkpoint_after = Duration::from_secs(90);
        BuildOptions {
            dir: dir.into(),
            top,
            memory: None,
            checkpoint_after,
            portable: false,
            spooled: false,
            stop: Arc::default(),
        }
    }

    fn tables(&self) -> impl Iterator<Item = TableId> + use<> {
        self.top.lower().chain([self.top])
    }
}

/// What a build tells its first rank as it goes.
#[derive(Debug)]
pub enum BuildEvent<'a> {
    /// Another build holds the directory; this one goes on after it.
    Waiting,
    /// A table is there and sound.
    Skipped(TableId),
    /// A table is faulty and will be replaced.
    Replacing(&'a TableError),
    /// A table is sound but of an older format, and will be replaced.
    Upgrading(TableId),
    /// These tables will be built.
    Planned(&'a Plan),
    /// A table goes on from a checkpoint, with this share of its work done.
    Resumed(TableId, f64),
    /// A table's checkpoint is damaged or from another version, so the table starts afresh.
    Restarted(TableId),
    /// A checkpoint of a table has been written, with this share of its work done.
    Checkpoint(TableId, f64),
    /// This share of a table's work is done.
    Progress(TableId, f64),
    /// A table has been published.
    Finished {
        /// The table.
        id: TableId,
        /// The time it took.
        elapsed: Duration,
        /// The sizes of its value and distance files.
        bytes: [u64; 2],
        /// The most memory that any rank has held, where the system says.
        peak_memory: Option<u64>,
        /// The most scratch space that all ranks have taken, besides checkpoints.
        scratch: u64,
        /// The bytes sent between ranks.
        traffic: u64,
    },
}

/// What a build has to do, and what there is to do it with.
#[derive(Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The tables to build, in order.
    pub tables: Vec<Forecast>,
    /// The memory that each rank may use, if known.
    pub memory_available: Option<u64>,
    /// The free disk space, if known.
    pub disk_available: Option<u64>,
    dir: PathBuf,
}

impl Plan {
    fn new(options: &BuildOptions, ids: &[TableId], threads: usize, ranks: usize, neighbours: usize) -> Plan {
        let free = free_memory().map(|free| free / neighbours as u64);
        let memory_available = options.memory.into_iter().chain(free).min();
        let mut plan = Plan {
            tables: ids.iter().map(|&id| Forecast::new(id, options, threads, ranks, memory_available)).collect(),
            memory_available,
            disk_available: scratch::free_disk(&options.dir).map(|free| free + scratch::bytes_in(&options.dir)),
            dir: options.dir.clone(),
        };
        let room = plan.disk_available.map_or(u64::MAX, |free| free.saturating_sub(plan.disk()));
        plan.tables.iter_mut().filter(|table| table.further_disk() > room).for_each(Forecast::forgo_checkpoints);
        plan
    }

    /// The most memory that a rank needs at any time.
    pub fn memory(&self) -> u64 {
        self.tables.iter().map(|table| table.memory).max().unwrap_or(0)
    }

    /// The disk space of the finished tables.
    pub fn disk(&self) -> u64 {
        self.tables.iter().map(|table| table.disk).sum()
    }

    /// The most that scratch files and checkpoints take at any time.
    pub fn scratch(&self) -> u64 {
        self.tables.iter().map(|table| table.scratch).max().unwrap_or(0)
    }

    /// Says why the build would be refused, if it would.
    pub fn check(&self) -> Result<(), BuildError> {
        let largest = self.tables.iter().max_by_key(|table| table.memory);
        if let Some((table, available)) =
            largest.zip(self.memory_available).filter(|(table, free)| table.memory > *free)
        {
            return Err(BuildError::Memory { id: table.id, needed: table.memory, available });
        }
        let needed = self.disk() + self.tables.iter().map(Forecast::further_disk).max().unwrap_or(0);
        match self.disk_available.filter(|&available| needed > available) {
            Some(available) => Err(BuildError::Disk { dir: self.dir.clone(), needed, available }),
            None => Ok(()),
        }
    }
}

/// Forecasts a build on `ranks` ranks of this many threads, with `neighbours` of them on each machine like this one.
/// It reads headers only, and writes nothing.
pub fn plan(options: &BuildOptions, threads: usize, ranks: usize, neighbours: usize) -> Plan {
    let is_done = |id: &TableId| Files::open(&options.dir, *id).is_ok_and(|files| files.are_current());
    let missing: Vec<TableId> = options.tables().filter(|id| !is_done(id)).collect();
    Plan::new(options, &missing, threads, ranks, neighbours)
}

/// How a table is found.
enum Condition {
    Sound,
    /// Sound, but of an older format.
    Outdated,
    Missing,
    Faulty(TableError),
}

fn condition(dir: &Path, id: TableId) -> Result<Condition, TableError> {
    for kind in Kind::BOTH {
        // What cannot be read, is something else, or comes from a later program may well be sound.
        if let Err(error @ (TableError::Io { .. } | TableError::Foreign { .. } | TableError::Newer { .. })) =
            TableFile::open(dir, id, kind)
        {
            return Err(error);
        }
    }
    Ok(match Files::open(dir, id).and_then(|files| files.check_checksums().map(|()| files)) {
        Ok(files) if files.are_current() => Condition::Sound,
        Ok(_) => Condition::Outdated,
        Err(TableError::Missing { .. }) if !Kind::Values.path(dir, id).exists() => Condition::Missing,
        Err(fault) => Condition::Faulty(fault),
    })
}

/// Takes the directory if there is work to do in it, and says what that is.
fn prepare(
    options: &BuildOptions,
    pool: &rayon::ThreadPool,
    report: &mut dyn FnMut(BuildEvent),
) -> Result<(Option<BuildLock>, Vec<TableId>), BuildError> {
    let survey = || -> Result<Vec<Condition>, TableError> {
        pool.install(|| options.tables().map(|id| condition(&options.dir, id)).collect())
    };
    let is_usable = |condition: &Condition| matches!(condition, Condition::Sound | Condition::Outdated);
    let lock = match BuildLock::acquire(&options.dir, &options.stop, &mut || report(BuildEvent::Waiting)) {
        Ok(lock) => lock,
        // A read-only directory is fine if it has everything.
        Err(BuildError::Write { .. } | BuildError::Lock { .. })
            if survey().is_ok_and(|all| all.iter().all(is_usable)) =>
        {
            options.tables().for_each(|id| report(BuildEvent::Skipped(id)));
            return Ok((None, Vec::new()));
        }
        Err(error) => return Err(error),
    };
    let mut wanted = Vec::new();
    for (id, condition) in options.tables().zip(survey()?) {
        match condition {
            Condition::Sound => {
                // A build that was killed just after it published the table has left its checkpoint.
                scratch::Scratch::new(&options.dir, id).clear();
                report(BuildEvent::Skipped(id));
                continue;
            }
            Condition::Outdated => report(BuildEvent::Upgrading(id)),
            Condition::Missing => {}
            Condition::Faulty(fault) => report(BuildEvent::Replacing(&fault)),
        }
        wanted.push(id);
    }
    Ok((Some(lock), wanted))
}

/// Builds every table up to `options.top` that is missing, faulty or of an older format. All ranks call it together.
///
/// After an error on a cluster the caller must end the whole job: other ranks may be waiting.
pub fn build(
    options: &BuildOptions,
    pool: &rayon::ThreadPool,
    cluster: &dyn Cluster,
    report: &mut dyn FnMut(BuildEvent),
) -> Result<(), BuildError> {
    let report: &mut dyn FnMut(BuildEvent) = if cluster.is_first() { report } else { &mut |_| {} };
    let prepared = if cluster.is_first() { prepare(options, pool, report) } else { Ok((None, Vec::new())) };
    let (_lock, wanted) = cluster.agree(prepared)?;
    let mask = cluster.total(wanted.iter().map(|id| 1 << id.seeds()).sum());
    let wanted: Vec<TableId> = options.tables().filter(|id| mask >> id.seeds() & 1 == 1).collect();

    let mut plan =
        Plan::new(options, &wanted, pool.current_num_threads(), cluster.ranks(), cluster.ranks_on_this_machine());
    // Ranks may see different amounts free, but must work alike.
    for table in &mut plan.tables {
        if cluster.total(table.spooled.into()) > 0 && !table.spooled {
            *table = Forecast::of(
                table.id,
                options,
                (pool.current_num_threads(), cluster.ranks()),
                plan.memory_available,
                true,
            );
        }
        if cluster.total((!table.has_room_for_checkpoints).into()) > 0 {
            table.forgo_checkpoints();
        }
    }
    cluster.agree(plan.check())?;
    report(BuildEvent::Planned(&plan));
    let executor = Executor { cluster, pool, kernel: if options.portable { Kernel::Portable } else { Kernel::best() } };
    plan.tables.iter().try_for_each(|table| table::build(options, table, plan.memory_available, executor, report))
}
