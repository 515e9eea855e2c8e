//! Proving a position however long it takes.

mod certificate;

pub use certificate::estimated_certificate_bytes;

use crate::error::SolveError;
use crate::journal::{self, Contents, Entry, Journals, Root, Topic};
use crate::ledger::Ledger;
use crate::margin;
use crate::progress::{MarginStep, SolveProgress, Stall};
use kauri_analysis::{Analyser, Analysis, Book, Budget, Host, Limits, ProofTree, SolverOptions, Source, Store};
use kauri_prover::{CutShort, Event, Finding, NetBounds, Node, Resources, Search, Status, Stoppable, Tree};
use kauri_rules::{Move, Outcome, Position, Side};
use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

/// The most nodes for playing the line on from a leaf. Nearly every leaf takes under a tenth of that to prove again.
const LINE_NODES: u64 = 30_000_000;

/// The nodes for a guess at the net: at first, then a share of those that the bounds have taken, and at most.
const GUESS_NODES: u64 = 30_000;
const GUESS_SHARE: u64 = 50;
const MOST_GUESS_NODES: u64 = 20_000_000;
const GUESS_HASH: usize = 64 << 20;

/// A tree of subproblems, and what is proved of them.
pub struct Solving {
    host: Arc<dyn Host>,
    options: SolverOptions,
    tree: Tree,
    ledger: Ledger,
    /// The roots that jobs have been run for, in this run or an earlier one.
    begun: HashSet<Node>,
    journals: HashMap<Topic, Journals>,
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
        Solving {
            host,
            options,
            tree: Tree::default(),
            ledger: Ledger::default(),
            begun: HashSet::new(),
            journals: HashMap::new(),
            stall: None,
        }
    }

    /// Takes in the findings of a work file. `path` names it in errors.
    pub fn read(&mut self, path: &Path, file: impl Read) -> Result<Contents, SolveError> {
        journal::read(path, file, &mut |Entry { line, from, event }| {
            let reason = "the line contradicts the rules or earlier lines";
            self.begun.insert(from.node());
            let applied = self.tree.apply(&from.node(), &event);
            applied.map_err(|_| SolveError::Damaged { path: path.to_owned(), line, reason })?;
            if matches!(event.finding, Finding::Proved { .. }) {
                let position = event.pits.iter().copied().fold(from.position, after);
                self.ledger.note(path, line, Root { position, ..from });
            }
            Ok(())
        })
    }

    /// Adds the result of each job on this topic to these files from now on.
    pub fn keep_in(&mut self, topic: Topic, journals: Journals) {
        self.journals.insert(topic, journals);
    }

    /// The bytes of a book that holds what the files with these contents prove.
    pub fn into_book(mut self, files: &[Contents]) -> Vec<u8> {
        files.iter().flat_map(|contents| &contents.roots).for_each(|root| self.tree.settle(&root.node()));
        Book::encode(&self.tree)
    }

    /// Who wins a position, if the tree has it.
    pub fn winner(&self, position: &Position) -> Option<Side> {
        Some(self.tree.proved(&Node::new(position))?.proof.outcome().winner(position.to_move()))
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

    /// Takes in what the book proves of a root, and works out what follows from the tree.
    fn add_book(&mut self, root: &Root) {
        self.book().add_to_tree(&root.node(), &mut self.tree);
        self.tree.settle(&root.node());
    }

    /// Makes the files of what is proved complete without the files of forecasts.
    fn keep_transpositions(&mut self, root: &Root) -> Result<(), SolveError> {
        let Some(journals) = self.journals.get_mut(&root.topic()) else { return Ok(()) };
        journals.add(root, &self.tree.ways_through_transpositions(&root.node()))
    }

    /// Works until the position is proved, with `limits.margin` also its net, or until `limits.time` or `limits.stop` ends it. `progress` follows each job.
    pub fn solve(
        &mut self,
        position: &Position,
        limits: &Limits,
        progress: &mut (dyn FnMut(SolveProgress) + Send),
    ) -> Result<Analysis, SolveError> {
        let node = Node::new(position);
        let started = self.host.now();
        let made_up = margin::open_leads(NetBounds::widest(&node)).map(|lead| Root::at_lead(position, lead));
        let roots: Vec<Root> = [Root::real(position)].into_iter().chain(made_up.filter(|_| limits.margin)).collect();
        // The book adds only what the work files leave open.
        roots.iter().for_each(|root| self.tree.settle(&root.node()));
        self.add_book(&Root::real(position));
        if limits.margin {
            let bounds = self.book().net_bounds_with_moves(&node);
            margin::roots_of(position, bounds).iter().for_each(|root| self.add_book(root));
        }
        self.check_lines(position)?;
        let is_on_trust = roots.iter().any(|root| self.ledger.supports(&self.tree, &root.node()));
        let source = if is_on_trust { Source::Work } else { Source::Search };
        self.stall = None;
        let mut nodes = if limits.margin { self.prove_margin(position, limits, started, progress)? } else { 0 };
        let bounds = margin::proved_bounds(&self.tree, &node);
        if !limits.margin || (bounds.is_exact() && bounds.outcome(node.lead()).is_none()) {
            nodes += self.run_jobs(&Root::real(position), limits, started, progress)?;
        }
        if nodes > 0 {
            self.check_lines(position)?;
        }
        roots.iter().try_for_each(|root| self.keep_transpositions(root))?;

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
        let is_done = analysis.outcome.is_some() && (!limits.margin || bounds.is_exact());
        analysis.interrupted = !is_done && limits.is_stopped(&*self.host);
        Ok(analysis)
    }

    /// A guess at the net, which is better the more has been `searched` for it.
    fn guess_net(&self, node: &Node, searched: u64, budget: Budget) -> Result<i32, SolveError> {
        let mut hash = self.host.hash_table(GUESS_HASH.min(self.options.hash_bytes), 1);
        let nodes = (GUESS_NODES + searched / GUESS_SHARE).min(MOST_GUESS_NODES);
        let guess = Search::new(node, &mut hash, &budget, &budget, 1).guess_net(nodes);
        Ok(budget.finish(guess)?)
    }

    /// Proves the position at made-up leads until the bounds on its net meet. Returns the nodes that were searched.
    fn prove_margin(
        &mut self,
        position: &Position,
        limits: &Limits,
        started: Duration,
        progress: &mut (dyn FnMut(SolveProgress) + Send),
    ) -> Result<u64, SolveError> {
        let node = Node::new(position);
        let mut nodes = 0;
        loop {
            let budget = Budget::new(&*self.host, Book::EMPTY, limits, started);
            let mut bounds = ProofTree { tree: &self.tree, source: Source::Work }.net_bounds(&node);
            if let Some(value) = self.host.tables().value(position)? {
                bounds = NetBounds::exactly(value.net);
            }
            let ends = margin::roots_of(position, bounds).map(|root| root.node());
            let lead = if bounds.is_exact() {
                // A bound from a table or from the real game needs a proof of its own, for the certificate.
                ends.iter().for_each(|end| self.tree.settle(end));
                let Some(open) = ends.iter().find(|end| self.tree.proved(end).is_none()) else { return Ok(nodes) };
                open.lead()
            } else {
                let searched = margin::nodes_spent(&self.tree, &node);
                margin::next_lead(&self.tree, &self.begun, &node, bounds, self.guess_net(&node, searched, budget)?)
            };
            let root = Root::at_lead(position, lead);
            self.add_book(&root);
            let margin = Some(MarginStep { low: bounds.low, high: bounds.high, at_least: 1 - lead });
            nodes +=
                self.run_jobs(&root, limits, started, &mut |so_far| progress(SolveProgress { margin, ..so_far }))?;
            if self.tree.proved(&root.node()).is_none() {
                return Ok(nodes);
            }
        }
    }

    /// Returns the nodes that were searched.
    fn run_jobs(
        &mut self,
        from: &Root,
        limits: &Limits,
        started: Duration,
        progress: &mut (dyn FnMut(SolveProgress) + Send),
    ) -> Result<u64, SolveError> {
        let root = from.node();
        self.begun.insert(root);
        let mut journals = self.journals.get_mut(&from.topic());
        let host = &*self.host;
        let budget = Budget::new(host, Book::EMPTY, limits, started);
        let clock = Stoppable::new(&budget);
        let new_hash = || host.hash_table(self.options.hash_bytes, 1);
        let resources =
            Resources { tables: &budget, clock: &clock, threads: self.options.threads, new_hash: &new_hash };
        let earlier_nodes = self.tree.status(&root).nodes;
        let mut saved = Ok(());
        let mut last_job_ended = host.now();
        let cut_short = self.tree.solve(&root, &resources, &mut |events: &[Event], status: Status| {
            if let (Some(journals), Ok(())) = (&mut journals, &saved) {
                saved = journals.add(from, events).inspect_err(|_| clock.stop());
            }
            last_job_ended = host.now();
            progress(SolveProgress {
                nodes: status.nodes,
                estimated_nodes_left: status.estimated_nodes_left,
                leans_to: Outcome::win_if(status.leans_to_mover).winner(from.position.to_move()),
                margin: None,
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
}
