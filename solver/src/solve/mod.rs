//! Proving a position however long it takes, and writing the proof as a certificate.

mod error;
mod journal;

pub use error::SolveError;

use crate::analysis::{Analysis, SearchStats, Source};
use crate::book::Book;
use crate::host::{Host, hash_table};
use crate::limits::{Limits, SolverOptions};
use crate::tables::Tables;
use journal::{Journal, failed};
use kauri_prover::{CertificateError, Event, Finding, Node, OrFlag, Resources, Status, Tree};
use kauri_rules::{Outcome, Position, Side};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

/// A certificate's bytes depend on the size of its hash tables, so they have this one wherever memory allows.
const CERTIFICATE_HASH: usize = 128 << 20;
const PROVED: &str = "proved.txt";
const OPEN: &str = "open.txt";

/// How far solving has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SolveProgress {
    /// The nodes searched, those of earlier runs included.
    pub nodes: u64,
    /// A guess at the nodes still needed.
    pub estimated_nodes_left: f64,
    /// A guess at the winner.
    pub leans_to: Side,
}

impl SolveProgress {
    /// A guess at the share of the work that is done, from 0 to 1.
    pub fn estimated_share(&self) -> f64 {
        self.nodes as f64 / (self.nodes as f64 + self.estimated_nodes_left).max(1.0)
    }
}

/// A tree of subproblems, and what is proved of them.
///
/// ```
/// use kauri_solver::{Limits, Position, Side, SolverOptions, Tables, Work};
///
/// let mut work = Work::new(Tables::none().into(), &SolverOptions::default());
/// let position = Position::START.play_line("f")?;
/// assert_eq!(work.solve(&position, &Limits::default(), &mut |_| {})?.winner(), Some(Side::North));
/// let mut certificate = Vec::new();
/// work.write_certificate(&position, &Limits::default(), &mut certificate, &mut |_| {})?;
/// assert!(certificate.ends_with(b"\nend\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Work {
    tables: Arc<Tables>,
    options: SolverOptions,
    tree: Tree,
    /// Of what is proved, and of the rest.
    journals: Option<[Journal; 2]>,
}

impl std::fmt::Debug for Work {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Work").field("options", &self.options).finish_non_exhaustive()
    }
}

impl Work {
    /// Work that is kept in memory only. The hash tables of all threads together have `options.hash_bytes`.
    ///
    /// With `options.book`, the book's moves and results spare the search for them.
    pub fn new(tables: Arc<Tables>, options: &SolverOptions) -> Work {
        Work { tables, options: options.clone(), tree: Tree::default(), journals: None }
    }

    /// Work that goes on from the files in `dir`, and adds the result of each job to them.
    pub fn open(tables: Arc<Tables>, options: &SolverOptions, dir: impl AsRef<Path>) -> Result<Work, SolveError> {
        let (dir, mut work) = (dir.as_ref(), Work::new(tables, options));
        std::fs::create_dir_all(dir).map_err(failed(dir))?;
        work.journals =
            Some([Journal::open(dir.join(PROVED), &mut work.tree)?, Journal::open(dir.join(OPEN), &mut work.tree)?]);
        Ok(work)
    }

    /// The bytes of a book that holds what these work files prove. The `book` example calls this.
    #[doc(hidden)]
    pub fn book_from(files: &[impl AsRef<Path>]) -> Result<Vec<u8>, SolveError> {
        let mut tree = Tree::default();
        for path in files.iter().map(AsRef::as_ref) {
            let (_, roots) = journal::read(path, &std::fs::File::open(path).map_err(failed(path))?, &mut tree)?;
            roots.iter().for_each(|root| tree.settle(&Node::new(root)));
        }
        Ok(crate::book::encode(&tree))
    }

    /// Works until the position is proved, or `limits.time` or `limits.stop` ends it. `progress` follows each job.
    ///
    /// Only the moves that the proof needs have outcomes, and the line stops where the tree does.
    pub fn solve(
        &mut self,
        position: &Position,
        limits: &Limits,
        progress: &mut (dyn FnMut(SolveProgress) + Send),
    ) -> Result<Analysis, SolveError> {
        let (root, started) = (Node::new(position), Instant::now());
        if self.options.book {
            Book::built_in().add_to_tree(&root, &mut self.tree);
        }
        let (host, new_hash) =
            (Host::new(&self.tables, Book::EMPTY, limits, started), || hash_table(self.options.hash_bytes, 1));
        // A failure to save the progress stops the clock too.
        let (clock, mut saved, earlier) = (OrFlag(&host, false.into()), Ok(()), self.tree.status(&root).nodes);
        let resources =
            Resources { tables: &host, clock: &clock, threads: self.options.threads.max(1), new_hash: &new_hash };
        self.tree.solve(&root, &resources, &mut |events: &[Event], status: Status| {
            if let (Some([proved, open]), Ok(())) = (&mut self.journals, &saved) {
                let is_proof = |event: &&Event| matches!(event.finding, Finding::Proved { .. });
                saved = proved
                    .add(position, events.iter().filter(is_proof))
                    .and_then(|()| open.add(position, events.iter().filter(|event| !is_proof(event))));
                clock.1.store(saved.is_err(), Relaxed);
            }
            let leans_to = Outcome::win_if(status.leans_to_mover).winner(position.to_move());
            progress(SolveProgress {
                nodes: status.nodes,
                estimated_nodes_left: status.estimated_nodes_left,
                leans_to,
            });
        });
        host.finish(saved)??;
        let mut analysis = self.tables.analyse(position)?;
        if self.options.book {
            crate::known::add(&Book::built_in(), Source::Book, &mut analysis);
        }
        if analysis.outcome.is_none() {
            crate::known::add(&self.tree, Source::Search, &mut analysis);
        }
        let nodes = self.tree.status(&root).nodes - earlier;
        analysis.search = (nodes > 0).then(|| SearchStats { depth: 0, nodes, elapsed: started.elapsed() });
        analysis.interrupted = analysis.outcome.is_none() && limits.is_stopped();
        Ok(analysis)
    }

    /// Writes the certificate of a position that [`solve`](Self::solve) has proved, which takes about as long again.
    /// `progress` is told the share that is done.
    ///
    /// The same work, tables and version give the same bytes, if `hash_bytes` has 256 MiB for each thread.
    pub fn write_certificate(
        &self,
        position: &Position,
        limits: &Limits,
        out: impl Write,
        progress: &mut dyn FnMut(f64),
    ) -> Result<(), SolveError> {
        if Position::read(&position.to_string(), false).is_err() {
            return Err(SolveError::Reduced);
        }
        let (host, threads) =
            (Host::new(&self.tables, Book::EMPTY, limits, Instant::now()), self.options.threads.max(1));
        let new_hash = || hash_table(CERTIFICATE_HASH.min(self.options.hash_bytes / (2 * threads)), 2 * threads);
        let resources = Resources { tables: &host, clock: &host, threads, new_hash: &new_hash };
        let written = self.tree.write_certificate(position, &resources, out, &mut |so_far| progress(so_far.share));
        host.finish(written)?.map_err(|error| match error {
            CertificateError::Unproved | CertificateError::Stopped => SolveError::Unfinished,
            CertificateError::Refuted(position) => SolveError::Refuted(position),
            CertificateError::Io(error) => SolveError::Output(error),
        })
    }
}
