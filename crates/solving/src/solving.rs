//! Proving a position however long it takes, and writing the proof as a certificate.

use crate::error::SolveError;
use crate::journal::{self, Contents, Entry, Journal};
use crate::ledger::{Ledger, position_of};
use kauri_analysis::{Analyser, Analysis, Book, Budget, Host, Limits, ProofTree, SolverOptions, Source};
use kauri_prover::{CertificateError, CutShort, Event, Finding, Node, Resources, Status, Stoppable, Tree};
use kauri_rules::{Move, Outcome, Position, Side};
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

/// A certificate's bytes depend on the size of its hash tables, so they have this one wherever memory allows.
const CERTIFICATE_HASH: usize = 128 << 20;
/// The most nodes for playing the line on from a leaf. Nearly every leaf takes under a tenth of that to prove again.
const LINE_NODES: u64 = 30_000_000;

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

/// A search that the time limit ended. Its work is lost, so a run with too little time makes no progress.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stall {
    /// The most nodes that the search takes.
    pub nodes: u64,
    /// A guess at the time for them, from its pace.
    pub estimated_time: Duration,
}

/// How far the writing of a certificate has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WritingProgress {
    /// The share of its parts that is written, from 0 to 1. An endgame is one part.
    pub share: f64,
    /// The positions that are spelled out so far.
    pub positions: u64,
    /// A guess at the positions in all. Each takes about two thirds of a byte.
    pub estimated_positions: f64,
}

/// Where the result of each job is kept.
pub struct Journals {
    /// For what is proved.
    pub proved: Journal,
    /// For forecasts and failed jobs.
    pub open: Journal,
}

impl Journals {
    fn add(&mut self, from: &Position, events: &[Event]) -> Result<(), SolveError> {
        let is_proof = |event: &&Event| matches!(event.finding, Finding::Proved { .. });
        self.proved.add(from, events.iter().filter(is_proof))?;
        self.open.add(from, events.iter().filter(|event| !is_proof(event)))
    }
}

/// A tree of subproblems, and what is proved of them.
pub struct Solving {
    host: Arc<dyn Host>,
    options: SolverOptions,
    tree: Tree,
    ledger: Ledger,
    journals: Option<Journals>,
    stall: Option<Stall>,
}

impl std::fmt::Debug for Solving {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Solving").field("options", &self.options).finish_non_exhaustive()
    }
}

fn after(position: Position, pit: u8) -> Position {
    let played = Move::new(position.to_move(), pit.into()).expect("there are six pits");
    position.try_play(played).expect("the moves of a finding are legal").position
}

impl Solving {
    /// An empty tree. The hash tables of all threads together have `options.hash_bytes`.
    pub fn new(host: Arc<dyn Host>, options: &SolverOptions) -> Solving {
        let options = options.clone().with_threads(options.threads.max(1));
        Solving { host, options, tree: Tree::default(), ledger: Ledger::default(), journals: None, stall: None }
    }

    /// Takes in the findings of a work file. `path` names it in errors.
    pub fn read(&mut self, path: &Path, file: impl Read) -> Result<Contents, SolveError> {
        journal::read(path, file, &mut |Entry { line, from, event }| {
            let reason = "the line contradicts the rules or earlier lines";
            let applied = self.tree.apply(&Node::new(&from), &event);
            applied.map_err(|_| SolveError::Damaged { path: path.to_owned(), line, reason })?;
            if matches!(event.finding, Finding::Proved { .. }) {
                self.ledger.note(path, line, event.pits.iter().copied().fold(from, after));
            }
            Ok(())
        })
    }

    /// Adds the result of each job to these files from now on.
    pub fn keep_in(&mut self, journals: Journals) {
        self.journals = Some(journals);
    }

    /// The bytes of a book that holds what is proved below `roots`.
    pub fn into_book(mut self, roots: &[Position]) -> Vec<u8> {
        roots.iter().for_each(|root| self.tree.settle(&Node::new(root)));
        Book::encode(&self.tree)
    }

    /// The search that kept the last call of [`solve`](Self::solve) from going further, if it did not prove the position.
    pub fn stall(&self) -> Option<Stall> {
        self.stall
    }

    fn book(&self) -> Book {
        if self.options.book { Book::built_in() } else { Book::EMPTY }
    }

    /// Fails if a line of a work file disagrees with another, a table or the book.
    fn check_lines(&self, position: &Position) -> Result<(), SolveError> {
        let limits = Limits::default();
        let references = Budget::new(&*self.host, self.book(), &limits, self.host.now());
        let checked = self.ledger.check(&self.tree, &references, position);
        references.finish(checked)?
    }

    /// Works until the position is proved, or `limits.time` or `limits.stop` ends it. `progress` follows each job.
    pub fn solve(
        &mut self,
        position: &Position,
        limits: &Limits,
        progress: &mut (dyn FnMut(SolveProgress) + Send),
    ) -> Result<Analysis, SolveError> {
        let root = Node::new(position);
        let started = self.host.now();
        self.book().add_to_tree(&root, &mut self.tree);
        self.tree.settle(&root);
        self.check_lines(position)?;
        let source = if self.ledger.supports(&self.tree, &root) { Source::Work } else { Source::Search };
        let nodes = self.run_jobs(position, limits, started, progress)?;
        if nodes > 0 {
            self.check_lines(position)?;
        }

        let mut line_limits = limits.clone().with_nodes(LINE_NODES);
        line_limits.time = limits.time.map(|time| time.saturating_sub(self.host.now().saturating_sub(started)));
        let store = ProofTree { tree: &self.tree, source };
        let mut analyser = Analyser::new(self.host.clone(), &self.options);
        let mut analysis = analyser.analyse_stored(position, &store, &line_limits)?;
        self.check_answer(&analysis)?;
        let has_searched = nodes > 0 || (analysis.outcome.is_none() && limits.allow_search());
        analysis.search = has_searched.then(|| {
            let mut stats = analysis.search.unwrap_or_default();
            stats.depth = 0;
            stats.nodes += nodes;
            stats.elapsed = self.host.now().saturating_sub(started);
            stats
        });
        analysis.interrupted = analysis.outcome.is_none() && limits.is_stopped(&*self.host);
        Ok(analysis)
    }

    /// Returns the nodes that were searched.
    fn run_jobs(
        &mut self,
        position: &Position,
        limits: &Limits,
        started: Duration,
        progress: &mut (dyn FnMut(SolveProgress) + Send),
    ) -> Result<u64, SolveError> {
        let root = Node::new(position);
        let host = &*self.host;
        let budget = Budget::new(host, Book::EMPTY, limits, started);
        let clock = Stoppable::new(&budget);
        let new_hash = || host.hash_table(self.options.hash_bytes, 1);
        let resources =
            Resources { tables: &budget, clock: &clock, threads: self.options.threads, new_hash: &new_hash };
        let earlier_nodes = self.tree.status(&root).nodes;
        let mut saved = Ok(());
        let mut last_job_ended = started;
        let cut_short = self.tree.solve(&root, &resources, &mut |events: &[Event], status: Status| {
            if let (Some(journals), Ok(())) = (&mut self.journals, &saved) {
                saved = journals.add(position, events).inspect_err(|_| clock.stop());
            }
            last_job_ended = host.now();
            progress(SolveProgress {
                nodes: status.nodes,
                estimated_nodes_left: status.estimated_nodes_left,
                leans_to: Outcome::win_if(status.leans_to_mover).winner(position.to_move()),
            });
        });
        budget.finish(saved)??;
        let time_spent = host.now().saturating_sub(last_job_ended);
        let stall = |job: &CutShort| Stall {
            nodes: job.budget,
            estimated_time: time_spent.mul_f64(job.budget as f64 / job.nodes as f64),
        };
        let stalls = cut_short.iter().filter(|job| job.nodes > 0 && self.tree.proved(&root).is_none()).map(stall);
        self.stall = stalls.max_by_key(|stall| stall.estimated_time);
        let lost_nodes: u64 = cut_short.iter().map(|job| job.nodes).sum();
        Ok(self.tree.status(&root).nodes - earlier_nodes + lost_nodes)
    }

    /// Fails if the answer, or the end of its line, has another winner than the tree.
    fn check_answer(&self, analysis: &Analysis) -> Result<(), SolveError> {
        let root = analysis.position;
        let positions = analysis.line.iter().scan(root, |at, played| {
            *at = after(*at, played.pit() as u8);
            Some(*at)
        });
        let positions: Vec<Position> = [root].into_iter().chain(positions).collect();
        let Some(winner) = positions[positions.len() - 1].winner().or(analysis.winner()) else { return Ok(()) };
        let is_false = |position: &&Position| {
            let proved = self.tree.proved(&Node::new(position));
            proved.is_some_and(|proved| proved.proof.outcome().winner(position.to_move()) != winner)
        };
        match positions.iter().rfind(is_false) {
            Some(position) => Err(self.ledger.blame(&self.tree, &[Node::new(position)], &root, "a new search")),
            None => Ok(()),
        }
    }

    /// Writes the certificate of a position that [`solve`](Self::solve) has proved.
    pub fn write_certificate(
        &self,
        position: &Position,
        limits: &Limits,
        out: impl Write,
        progress: &mut dyn FnMut(WritingProgress),
    ) -> Result<(), SolveError> {
        if !position.is_full_game() {
            return Err(SolveError::Reduced);
        }
        let budget = Budget::new(&*self.host, Book::EMPTY, limits, self.host.now());
        let threads = self.options.threads;
        // Each thread has a hash table for proofs that end in the tables, and one for those that do not.
        let hash_bytes = CERTIFICATE_HASH.min(self.options.hash_bytes / (2 * threads));
        let new_hash = || self.host.hash_table(hash_bytes, 2 * threads);
        let resources = Resources { tables: &budget, clock: &budget, threads, new_hash: &new_hash };
        let written = self.tree.write_certificate(position, &resources, out, &mut |so_far| {
            progress(WritingProgress {
                share: so_far.share,
                positions: so_far.positions,
                estimated_positions: so_far.estimated_positions,
            });
        });
        budget.finish(written)?.map_err(|error| match error {
            CertificateError::Unproved | CertificateError::Stopped => SolveError::Unfinished,
            CertificateError::Refuted(node) => self.ledger.blame(&self.tree, &[node], position, "a new search"),
            CertificateError::Endless(node) => SolveError::Endless(position_of(&node, position)),
            CertificateError::Io(error) => SolveError::Output(error),
        })
    }
}
