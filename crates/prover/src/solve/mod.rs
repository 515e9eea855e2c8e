//! Proving a position however long it takes, as many small jobs at the leaves of a tree.
//!
//! Each thread takes its own job. They share one hash table, since neighbouring jobs meet many of the same positions, but
//! nothing in it has to outlive the run: the tree keeps the results.

mod forecast;
mod tree;

pub use tree::{Contradiction, Event, Finding, Proved, Tree};

use crate::host::{Clock, Endgames, OrFlag, Within};
use crate::node::Node;
use crate::proof::hash::HashTable;
use crate::search::Search;
use crate::store::ProofStore;
use forecast::forecast;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, RwLock};
use tree::{Item, Pick};

/// The nodes after which a job is given up, and its position split.
const JOB_NODES: u64 = 2_500_000;
/// A search takes about this many nodes for each one of the forecast, which counts a position once for each way to it.
const NODES_A_FORECAST_ONE: f32 = 0.2;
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

impl Job {
    fn run(&self, resources: &Resources, uncovered: u8, hash: &SharedHash) -> Vec<Event> {
        let Item { size, tried, .. } = self.item;
        if self.may_split && (tried > 0 || size.least() > LARGEST_JOB) {
            let nodes = (FORECAST_SHARE * size.least()).clamp(FORECAST_NODES.0, FORECAST_NODES.1);
            let events = self.node.edges().take_while(|_| !resources.clock.is_up(0)).map(|edge| {
                let size = forecast(&edge.node, uncovered, nodes);
                Event { pits: [&self.pits[..], &[edge.pit]].concat(), finding: Finding::Forecast(size.win, size.loss) }
            });
            return events.collect();
        }
        let clock = Within(JOB_NODES.max(tried.saturating_mul(4)), resources.clock);
        hash.make_room(clock.0, resources.clock);
        let table = hash.table.read().expect(LOCK);
        let mut store = &*table;
        let mut search = Search::new(
            &self.node,
            &mut store,
            resources.tables,
            &clock,
            if tried > 0 { resources.threads } else { 1 },
        );
        let (proof, nodes) = (search.prove(), search.nodes());
        hash.uncounted.fetch_add(nodes, Relaxed);
        let finding = match proof {
            Some(proof) => Finding::Proved { outcome: proof.outcome(), pit: proof.winning_pit(), nodes: nodes.max(1) },
            None if nodes >= clock.0 => Finding::Tried(nodes),
            None => return Vec::new(),
        };
        vec![Event { pits: self.pits.clone(), finding }]
    }
}

impl Tree {
    /// How far `root` is from being solved.
    pub fn status(&mut self, root: &Node) -> Status {
        let Item { proved, size, .. } = *self.item(root);
        let left = if proved.is_some() { 0.0 } else { NODES_A_FORECAST_ONE * size.least() };
        Status {
            nodes: self.nodes.get(root).copied().unwrap_or(0),
            estimated_nodes_left: left.into(),
            leans_to_mover: size.win < size.loss,
        }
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
    ///
    /// # Panics
    ///
    /// If a job contradicts a finding that was given to [`apply`](Self::apply).
    pub fn solve(&mut self, root: &Node, resources: &Resources, report: &mut (dyn FnMut(&[Event], Status) + Send)) {
        let cowries = root.board.cowrie_count();
        let uncovered = (0..=root.seeds).take_while(|&seeds| resources.tables.covers(cowries, seeds)).count() as u8;
        self.uncovered = uncovered;
        self.settle(root);
        let clock = OrFlag(resources.clock, self.proved(root).is_some().into());
        let resources = &Resources { clock: &clock, ..*resources };
        let (shared, finished) = (Mutex::new((self, report, 0)), Condvar::new());
        let hash = SharedHash { table: (resources.new_hash)().into(), uncounted: 0.into() };
        let work = || {
            let mut guard = shared.lock().expect(LOCK);
            while !clock.is_up(0) {
                let (tree, _, running) = &mut *guard;
                if let Some(job) = tree.next_job(root, *running) {
                    *running += 1;
                    drop(guard);
                    let events = job.run(resources, uncovered, &hash);
                    guard = shared.lock().expect(LOCK);
                    let (tree, report, running) = &mut *guard;
                    (tree.item(&job.node).busy, *running) = (false, *running - 1);
                    events.iter().for_each(|event| tree.apply(root, event).expect("proofs agree"));
                    report(&events, tree.status(root));
                    finished.notify_all();
                } else if tree.proved(root).is_none() {
                    guard = finished.wait(guard).expect(LOCK);
                }
                clock.1.store(guard.0.proved(root).is_some(), Relaxed);
            }
        };
        resources.on_threads(work, work);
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
