//! Proving a position however long it takes, as many small jobs at the leaves of a tree.
//!
//! Each thread takes its own job. They share one hash table, since neighbouring jobs meet many of the same positions, but
//! nothing in it has to outlive the run: the tree keeps the results.

mod forecast;
mod transpositions;
mod tree;

pub use forecast::{Size, forecast};
pub use tree::{Contradiction, Event, Finding, Proved, Tree};

use crate::host::{Clock, Endgames, JobClock, Stoppable};
use crate::node::Node;
use crate::proof::hash::HashTable;
use crate::search::Search;
use crate::store::ProofStore;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, RwLock};
use tree::{Item, Pick};

/// The nodes after which a job is given up, and its position split.
const JOB_NODES: u64 = 2_500_000;
/// A position that is not split is searched again for this many times as long.
const RETRY_GROWTH: u64 = 4;
/// A position is split without a search if the forecast is above this.
const LARGEST_JOB: f32 = 1_500_000.0;
/// A forecast for a move takes this share of the work at stake, within these bounds.
const FORECAST_SHARE: f32 = 0.0003;
const FORECAST_NODES: (f32, f32) = (2_000.0, 500_000.0);
/// Endgames and long quiet play reach the same positions in so many ways that separate jobs would repeat each other.
/// Such a position is not split, but searched again for longer.
const FEWEST_SEEDS_TO_SPLIT: u8 = 11;
const MOST_QUIET_PLIES_TO_SPLIT: usize = 40;
pub(crate) const LOCK: &str = "no thread panics with the lock";

/// What solving, or writing a certificate, may use.
#[derive(Clone, Copy)]
pub struct Resources<'a> {
    /// The tables.
    pub tables: &'a dyn Endgames,
    /// When to stop. It is not told of the nodes.
    pub clock: &'a dyn Clock,
    /// Jobs at once.
    pub threads: usize,
    /// Makes a hash table. Solving takes one in all, and a certificate one or two a thread.
    pub new_hash: &'a (dyn Fn() -> HashTable + Sync),
}

/// How far a position is from being solved.
#[derive(Clone, Copy, Debug)]
pub struct Status {
    /// The nodes of its jobs so far, those of earlier runs included.
    pub nodes: u64,
    /// A guess at the nodes still needed.
    pub estimated_nodes_left: f64,
    /// A guess: whether the proof that looks cheaper is that the mover wins.
    pub leans_to_mover: bool,
}

/// The hash table of all jobs. It grows while none is running.
struct SharedHash {
    table: RwLock<HashTable>,
    /// The nodes that it has not been told of.
    uncounted: AtomicU64,
}

impl SharedHash {
    fn make_room(&self, coming: u64, clock: &dyn Clock) {
        if self.table.read().expect(LOCK).would_grow(self.uncounted.load(Relaxed).saturating_add(coming)) {
            let nodes = self.uncounted.swap(0, Relaxed).saturating_add(coming);
            self.table.write().expect(LOCK).make_room(nodes, &|| clock.is_up(0));
        }
    }
}

struct Job {
    node: Node,
    pits: Vec<u8>,
    item: Item,
    may_split: bool,
}

/// A job that the clock ended. Its work is lost.
#[derive(Clone, Copy, Debug)]
pub struct CutShort {
    /// The nodes that it searched.
    pub nodes: u64,
    /// The nodes that it needs to be sure of a finding.
    pub budget: u64,
}

impl Job {
    fn run(&self, resources: &Resources, uncovered: u8, hash: &SharedHash) -> Result<Vec<Event>, CutShort> {
        let Item { size, tried, .. } = self.item;
        if self.may_split && (tried > 0 || size.least() > LARGEST_JOB) {
            let nodes = (FORECAST_SHARE * size.least()).clamp(FORECAST_NODES.0, FORECAST_NODES.1);
            let events = self.node.edges().take_while(|_| !resources.clock.is_up(0)).map(|edge| {
                let size = forecast(&edge.node, uncovered, nodes);
                Event { pits: [&self.pits[..], &[edge.pit]].concat(), finding: Finding::Forecast(size.win, size.loss) }
            });
            return Ok(events.collect());
        }
        let budget = JOB_NODES.max(tried.saturating_mul(RETRY_GROWTH));
        let clock = JobClock { nodes: budget, whole: resources.clock };
        hash.make_room(budget, resources.clock);
        let table = hash.table.read().expect(LOCK);
        let mut store = &*table;
        let threads = if tried > 0 { resources.threads } else { 1 };
        let mut search = Search::new(&self.node, &mut store, resources.tables, &clock, threads);
        let proof = search.prove();
        let nodes = search.nodes();
        hash.uncounted.fetch_add(nodes, Relaxed);
        let finding = match proof {
            Some(proof) => Finding::Proved { outcome: proof.outcome(), pit: proof.winning_pit(), nodes: nodes.max(1) },
            None if nodes >= budget => Finding::Tried(nodes),
            None => return Err(CutShort { nodes, budget }),
        };
        Ok(vec![Event { pits: self.pits.clone(), finding }])
    }
}

/// What the threads of [`Tree::solve`] share, under one lock.
struct Progress<'a> {
    tree: &'a mut Tree,
    report: &'a mut (dyn FnMut(&[Event], Status) + Send),
    running: usize,
    cut_short: Vec<CutShort>,
}

impl Progress<'_> {
    fn finish(&mut self, root: &Node, job: &Job, result: Result<Vec<Event>, CutShort>) {
        self.tree.item(&job.node).busy = false;
        self.running -= 1;
        match result {
            Ok(events) => {
                for event in &events {
                    self.tree.apply(root, event).expect("a job's position is open until the job ends");
                }
                (self.report)(&events, self.tree.status(root));
            }
            Err(cut_short) => self.cut_short.push(cut_short),
        }
    }
}

impl Tree {
    /// How far `root` is from being solved.
    pub fn status(&mut self, root: &Node) -> Status {
        let Item { proved, size, .. } = *self.item(root);
        let left = if proved.is_some() { 0.0 } else { size.nodes() };
        Status { nodes: self.nodes_for(root), estimated_nodes_left: left.into(), leans_to_mover: size.win < size.loss }
    }

    /// The next job; `None` if the root is proved, or has to wait for jobs that are `running`.
    fn next_job(&mut self, root: &Node, running: usize) -> Option<Job> {
        let mut path = Vec::new();
        let (node, may_split) = loop {
            match self.pick(root, &mut path) {
                Pick::Job(node) => {
                    let quiet_plies = path.iter().filter(|(above, _)| above.seeds == node.seeds).count();
                    break (node, node.seeds >= FEWEST_SEEDS_TO_SPLIT && quiet_plies <= MOST_QUIET_PLIES_TO_SPLIT);
                }
                Pick::Changed if self.proved(root).is_none() => path.clear(),
                // Every way leads in a circle, which only a search can see its way through.
                Pick::Nothing if running == 0 => break (*root, false),
                Pick::Changed | Pick::Nothing => return None,
            }
        };
        let item = self.item(&node);
        item.busy = true;
        Some(Job { node, pits: path.into_iter().map(|(_, pit)| pit).collect(), item: *item, may_split })
    }

    /// Works until `root` is proved or the clock is up. `report` gets the findings of each job, one job at a time.
    /// Returns the jobs that were in hand at the end.
    pub fn solve(
        &mut self,
        root: &Node,
        resources: &Resources,
        report: &mut (dyn FnMut(&[Event], Status) + Send),
    ) -> Vec<CutShort> {
        let cowries = root.board.cowrie_count();
        let uncovered = (0..=root.seeds).take_while(|&seeds| resources.tables.covers(cowries, seeds)).count() as u8;
        self.uncovered = uncovered;
        self.settle(root);
        if self.proved(root).is_some() {
            return Vec::new();
        }
        let clock = Stoppable::new(resources.clock);
        let resources = &Resources { clock: &clock, ..*resources };
        let shared = Mutex::new(Progress { tree: self, report, running: 0, cut_short: Vec::new() });
        let finished = Condvar::new();
        let hash = SharedHash { table: (resources.new_hash)().into(), uncounted: 0.into() };
        let work = || {
            let mut progress = shared.lock().expect(LOCK);
            while !clock.is_up(0) {
                let running = progress.running;
                if let Some(job) = progress.tree.next_job(root, running) {
                    progress.running += 1;
                    drop(progress);
                    let result = job.run(resources, uncovered, &hash);
                    progress = shared.lock().expect(LOCK);
                    progress.finish(root, &job, result);
                    finished.notify_all();
                } else if progress.tree.proved(root).is_none() {
                    progress = finished.wait(progress).expect(LOCK);
                }
                if progress.tree.proved(root).is_some() {
                    clock.stop();
                }
            }
        };
        resources.on_threads(work, work);
        shared.into_inner().expect(LOCK).cut_short
    }
}

impl Resources<'_> {
    /// Runs `first` on one thread, and `others` on as many more as are allowed and can be started.
    pub(crate) fn on_threads<T>(&self, first: impl FnOnce() -> T, others: impl Fn() + Sync) -> T {
        std::thread::scope(|scope| {
            for _ in 1..self.threads {
                let _ = std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, &others);
            }
            first()
        })
    }
}
