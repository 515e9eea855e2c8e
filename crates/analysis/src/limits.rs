//! What a search may spend.

use crate::host::Host;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// A depth limit means nothing to the search for bounds, which gets this many nodes, doubled for every two plies.
const NODES_AT_NO_DEPTH: u64 = 4096;

/// When a search stops. The default is no limit.
///
/// ```
/// use kauri_solver::Limits;
/// use std::time::Duration;
///
/// let limits = Limits::default().with_time(Duration::from_secs(2)).with_nodes(1_000_000).with_position_only(true);
/// assert_eq!((limits.nodes, limits.depth), (Some(1_000_000), None));
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Limits {
    /// The time allowed; zero means tables, book and rules only.
    pub time: Option<Duration>,
    /// The deepest iteration, in plies.
    pub depth: Option<u32>,
    /// The most positions to visit.
    pub nodes: Option<u64>,
    /// Set this from any thread to stop with what is known so far.
    pub stop: Option<Arc<AtomicBool>>,
    /// Stop once the position itself is proved, without going on to the other moves.
    pub position_only: bool,
    /// Also prove bounds on the nets of the position and of its moves, until they meet.
    pub margin: bool,
    /// Leave the line empty. In a table it takes most of the time.
    pub without_line: bool,
}

impl Limits {
    /// Also stops after this time.
    #[must_use]
    pub fn with_time(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Also stops at this depth.
    #[must_use]
    pub fn with_depth(self, depth: u32) -> Self {
        Self { depth: Some(depth), ..self }
    }

    /// Also stops after this many positions.
    #[must_use]
    pub fn with_nodes(self, nodes: u64) -> Self {
        Self { nodes: Some(nodes), ..self }
    }

    /// Also stops once this flag is set.
    #[must_use]
    pub fn with_stop(self, stop: Arc<AtomicBool>) -> Self {
        Self { stop: Some(stop), ..self }
    }

    /// Stops once the position itself is proved, or not.
    #[must_use]
    pub fn with_position_only(self, position_only: bool) -> Self {
        Self { position_only, ..self }
    }

    /// Also proves bounds on the net, or not.
    #[must_use]
    pub fn with_margin(self, margin: bool) -> Self {
        Self { margin, ..self }
    }

    /// Gives the line of best play, as by default, or not.
    #[must_use]
    pub fn with_line(self, line: bool) -> Self {
        Self { without_line: !line, ..self }
    }

    /// A share of the time and the nodes, for a search for bounds.
    #[doc(hidden)]
    #[must_use]
    pub fn share(&self, share: f64) -> Limits {
        let by_nodes = self.nodes.map(|nodes| (nodes as f64 * share) as u64);
        let by_depth = self.depth.map(|depth| NODES_AT_NO_DEPTH << (depth / 2).min(30));
        let time = self.time.map(|time| Duration::try_from_secs_f64(time.as_secs_f64() * share).unwrap_or(time));
        Limits { time, nodes: by_nodes.into_iter().chain(by_depth).min(), ..self.clone() }
    }

    /// Whether the flag is set, or the host says to stop.
    #[doc(hidden)]
    pub fn is_stopped(&self, host: &dyn Host) -> bool {
        host.is_stopped() || self.stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed))
    }

    /// Whether there is any time to search.
    #[doc(hidden)]
    pub fn allow_search(&self) -> bool {
        self.time != Some(Duration::ZERO)
    }
}

/// What a [solver](crate::Analyser) may use.
///
/// ```
/// let options = kauri_solver::SolverOptions::default().with_threads(1);
/// assert_eq!((options.threads, options.hash_bytes), (1, 256 << 20));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SolverOptions {
    /// Search threads; by default one for each core.
    pub threads: usize,
    /// The size of the hash table.
    pub hash_bytes: usize,
    /// Whether to answer from the built-in book of the opening; by default true.
    pub book: bool,
}

impl Default for SolverOptions {
    fn default() -> SolverOptions {
        SolverOptions {
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            hash_bytes: 256 << 20,
            book: true,
        }
    }
}

impl SolverOptions {
    /// Searches on this many threads.
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Uses a hash table of this size.
    #[must_use]
    pub fn with_hash_bytes(self, hash_bytes: usize) -> Self {
        Self { hash_bytes, ..self }
    }

    /// Answers from the book, or ignores it.
    #[must_use]
    pub fn with_book(self, book: bool) -> Self {
        Self { book, ..self }
    }
}
