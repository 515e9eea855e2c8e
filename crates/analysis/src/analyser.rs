//! Sharing the time of one question among the sources.

use crate::analysis::{Analysis, SearchStats, Source};
use crate::answer::{self, Parts};
use crate::book::Book;
use crate::budget::Budget;
use crate::facts::Facts;
use crate::gather::References;
use crate::host::Host;
use crate::limits::{Limits, SolverOptions};
use crate::line::Line;
use crate::sources::forced::SHORT;
use crate::sources::stored::Store;
use crate::{margin, rank};
use kauri_prover::{Findings, Goal, HashTable, NetBounds, Node, Search};
use kauri_rules::Position;
use kauri_tablebase::{Lookup, TableError};
use std::sync::Arc;
use std::time::Duration;

const REPORT_EVERY: Duration = Duration::from_millis(150);

/// Answers positions. What one search proves is kept for the next.
#[derive(Debug)]
pub struct Analyser {
    host: Arc<dyn Host>,
    book: Book,
    options: SolverOptions,
    /// Made by the first search, so that table answers cost no memory.
    hash: Option<HashTable>,
}

/// What the tables and the rules say of a position, with no search but for an end within 7 plies.
pub fn look_up(tables: &dyn Lookup, position: &Position) -> Result<Analysis, TableError> {
    let references = References { tables, stores: &[] };
    let mut facts = references.facts(position)?;
    facts.add_quick_losses_if_unproved();
    let line = Line::of(&facts, references, &[])?;
    let complete = is_complete(&facts, line.as_ref(), None, &Limits::default(), tables);
    let parts =
        Parts { facts: &facts, line: line.as_ref(), net_bounds: None, search: None, interrupted: false, complete };
    Ok(answer::build(parts))
}

/// Whether a search could finish a line. One that ends in a table lacks that table's distances instead.
fn needs_search(line: &Line, tables: &dyn Lookup) -> bool {
    let end = line.end();
    line.is_cut_short() && !tables.covers(end.board().cowrie_count(), end.seeds_on_board())
}

/// Whether more time would add nothing that `limits` ask for.
fn is_complete(
    facts: &Facts,
    line: Option<&Line>,
    net_bounds: Option<NetBounds>,
    limits: &Limits,
    tables: &dyn Lookup,
) -> bool {
    facts.goal(limits).is_none()
        && (limits.position_only || line.is_none_or(|line| !needs_search(line, tables)))
        && net_bounds.is_none_or(NetBounds::is_exact)
}

impl Analyser {
    /// An analyser that consults the tables of `host`.
    pub fn new(host: Arc<dyn Host>, options: &SolverOptions) -> Analyser {
        let book = if options.book { Book::built_in() } else { Book::EMPTY };
        Analyser { host, book, options: options.clone(), hash: None }
    }

    /// Its host.
    pub fn host(&self) -> &Arc<dyn Host> {
        &self.host
    }

    /// Its book, which is empty if it is to be ignored.
    pub fn book(&self) -> Book {
        self.book
    }

    /// The size of the hash table, once a search has needed it. Less than asked for if memory was short.
    pub fn hash_bytes(&self) -> Option<usize> {
        self.hash.as_ref().map(HashTable::bytes)
    }

    /// Finds out what it can of a position within `limits`.
    pub fn analyse(&mut self, position: &Position, limits: &Limits) -> Result<Analysis, TableError> {
        self.analyse_with_progress(position, limits, &mut |_| {})
    }

    /// [`analyse`](Self::analyse), reporting what is known so far several times a second.
    pub fn analyse_with_progress(
        &mut self,
        position: &Position,
        limits: &Limits,
        progress: &mut dyn FnMut(&Analysis),
    ) -> Result<Analysis, TableError> {
        let host = self.host.clone();
        let book = self.book;
        let references = References { tables: host.tables(), stores: &[&book] };
        let mut question = Question::new(self, references, limits, position)?;
        question.answer(progress)?;
        Ok(question.analysis())
    }

    /// The answer that `store` and the references give. It searches only to finish the line.
    pub fn analyse_stored(
        &mut self,
        position: &Position,
        store: &dyn Store,
        limits: &Limits,
    ) -> Result<Analysis, TableError> {
        let host = self.host.clone();
        let book = self.book;
        let references = References { tables: host.tables(), stores: &[&book, store] };
        let mut question = Question::new(self, references, limits, position)?;
        question.update_line(&[])?;
        // A win that was read from a table is stored without its move, and the table may be gone.
        let lacks_move = question.line.as_ref().is_some_and(|line| line.moves().is_empty());
        if lacks_move && limits.allow_search() {
            question.search(Goal { position: true, moves: false, depth: None }, &mut |_| {})?;
        }
        question.finish_line()?;
        Ok(question.analysis())
    }

    /// A search from `position`, with the hash table made if this is the first.
    fn search<'a>(&'a mut self, position: &Position, budget: &'a Budget) -> Search<'a, HashTable> {
        let hash = self.hash.get_or_insert_with(|| self.host.hash_table(self.options.hash_bytes, 1));
        hash.grow_older();
        Search::new(&Node::new(position), hash, budget, budget, self.options.threads)
    }
}

/// One position that is being answered.
struct Question<'a> {
    analyser: &'a mut Analyser,
    host: Arc<dyn Host>,
    references: References<'a>,
    limits: &'a Limits,
    started: Duration,
    facts: Facts,
    line: Option<Line>,
    net_bounds: Option<NetBounds>,
    /// Of the searches so far; `None` before the first.
    stats: Option<SearchStats>,
}

fn proof_line(findings: &Findings) -> &[u8] {
    findings.line().map_or(&[], |line| &line.pits)
}

impl<'a> Question<'a> {
    fn new(
        analyser: &'a mut Analyser,
        references: References<'a>,
        limits: &'a Limits,
        position: &Position,
    ) -> Result<Question<'a>, TableError> {
        let host = analyser.host.clone();
        let started = host.now();
        let facts = references.facts(position)?;
        Ok(Question { analyser, host, references, limits, started, facts, line: None, net_bounds: None, stats: None })
    }

    fn answer(&mut self, progress: &mut dyn FnMut(&Analysis)) -> Result<(), TableError> {
        let limits = self.limits;
        if limits.margin {
            // The bounds come first, since their proofs also serve the position; and they get what is left over.
            let mut half = limits.clone();
            half.time = limits.time.map(|time| time / 2);
            half.nodes = limits.nodes.map(|nodes| nodes / 2);
            self.narrow_net(&half)?;
        }
        if !limits.allow_search() {
            self.facts.add_quick_losses_if_unproved();
        }
        let wants_all = limits.allow_search() && !limits.position_only;
        if wants_all && !self.facts.is_position_settled() {
            self.facts.add_quick_win(SHORT, self.references.tables);
        }
        // The line is finished before the other moves get their turn, since those may take all the time there is.
        self.update_line(&[])?;
        if wants_all && self.facts.is_position_settled() {
            self.finish_line()?;
        }
        if let Some(goal) = self.facts.goal(limits).filter(|_| limits.allow_search()) {
            self.search(goal, progress)?;
        }
        if limits.margin {
            self.narrow_net(&self.limits_left())?;
        }
        let has_looked_ahead = self.facts.conclusion().is_some_and(|conclusion| conclusion.source == Source::Search);
        if limits.allow_search() && has_looked_ahead {
            self.count(0);
        }
        Ok(())
    }

    fn analysis(&self) -> Analysis {
        let line = self.line.as_ref();
        let elapsed = self.host.now().saturating_sub(self.started);
        answer::build(Parts {
            facts: &self.facts,
            line,
            net_bounds: self.net_bounds,
            search: self.stats.map(|stats| SearchStats { elapsed, ..stats }),
            interrupted: self.nodes() > 0 && self.limits.is_stopped(&*self.host),
            complete: is_complete(&self.facts, line, self.net_bounds, self.limits, self.references.tables),
        })
    }

    fn nodes(&self) -> u64 {
        self.stats.map_or(0, |stats| stats.nodes)
    }

    fn count(&mut self, nodes: u64) {
        self.stats.get_or_insert_default().nodes += nodes;
    }

    /// The limits, less the nodes that are spent. Their time counts from `started` in any case.
    fn limits_left(&self) -> Limits {
        let mut left = self.limits.clone();
        left.nodes = left.nodes.map(|most| most.saturating_sub(self.nodes()));
        left
    }

    /// Plays the best move out, unless the line has that move already and there is no new `proof` to follow.
    fn update_line(&mut self, proof: &[u8]) -> Result<(), TableError> {
        let first = self.line.as_ref().and_then(|line| line.moves().first().copied());
        let is_current = proof.is_empty() && first.is_some() && first == rank::best(&self.facts).map(|m| m.played);
        if !self.limits.without_line && !is_current {
            self.line = Line::of(&self.facts, self.references, proof)?;
        }
        Ok(())
    }

    /// Searches on from where the stores' line ends.
    fn finish_line(&mut self) -> Result<(), TableError> {
        let tables = self.references.tables;
        let Some(end) = self.line.as_ref().filter(|line| needs_search(line, tables)).map(Line::end) else {
            return Ok(());
        };
        if !self.limits.allow_search() {
            return Ok(());
        }
        let limits = self.limits_left();
        let budget = Budget::new(&*self.host, Book::EMPTY, &limits, self.started);
        let goal = Goal { position: true, moves: false, depth: limits.depth };
        let findings = self.analyser.search(&end, &budget).analyse(goal, &mut |_| {});
        budget.finish(())?;
        self.count(findings.nodes());
        match &mut self.line {
            Some(line) => line.follow(self.references, proof_line(&findings)),
            None => Ok(()),
        }
    }

    fn search(&mut self, goal: Goal, progress: &mut dyn FnMut(&Analysis)) -> Result<(), TableError> {
        let limits = self.limits_left();
        let earlier_nodes = self.nodes();
        let budget = Budget::new(&*self.host, self.analyser.book, &limits, self.started);
        let mut search = self.analyser.search(&self.facts.position, &budget);
        let mut reported = Duration::ZERO;
        let mut report = |so_far: &Findings| {
            let elapsed = budget.elapsed();
            if elapsed < reported + REPORT_EVERY {
                return;
            }
            reported = elapsed;
            let facts = self.facts.with_findings(so_far);
            let line = match goal.position && !limits.without_line {
                true => budget.unless_error(Line::of(&facts, self.references, proof_line(so_far))).flatten(),
                false => self.line.clone(),
            };
            progress(&answer::build(Parts {
                facts: &facts,
                line: line.as_ref(),
                net_bounds: None,
                search: Some(SearchStats { depth: so_far.depth(), nodes: earlier_nodes + so_far.nodes(), elapsed }),
                interrupted: false,
                complete: false,
            }));
        };
        let mut findings = search.analyse(goal, &mut report);
        let mut facts = self.facts.with_findings(&findings);
        // The prover defends by the length of proofs, and the ranking by more than that.
        if let Some(best) = rank::best(&facts)
            .filter(|best| proof_line(&findings).first().is_some_and(|&pit| usize::from(pit) != best.played.pit()))
        {
            search.defend_with(&mut findings, best.played.pit());
            facts = self.facts.with_findings(&findings);
        }
        drop(search);
        budget.finish(())?;
        self.facts = facts;
        self.stats = Some(SearchStats {
            depth: findings.depth(),
            nodes: earlier_nodes + findings.nodes(),
            elapsed: Duration::ZERO,
        });
        self.update_line(proof_line(&findings))
    }

    fn narrow_net(&mut self, limits: &Limits) -> Result<(), TableError> {
        let position = self.facts.position;
        let mut bounds = margin::narrowed(self.net_bounds.unwrap_or(margin::widest(&position)), &self.facts);
        if !bounds.is_exact() && limits.allow_search() {
            let budget = Budget::new(&*self.host, Book::EMPTY, limits, self.started);
            let mut search = self.analyser.search(&position, &budget);
            bounds = search.narrow_net(bounds);
            let nodes = search.nodes();
            drop(search);
            budget.finish(())?;
            self.count(nodes);
        }
        self.net_bounds = Some(bounds);
        Ok(())
    }
}
