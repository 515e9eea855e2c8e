//! Answering positions, with a hash table that is kept between them.

use crate::analysis::Analysis;
use crate::answer::{self, Parts};
use crate::book::Book;
use crate::budget::Budget;
use crate::gather::References;
use crate::host::Host;
use crate::limits::{Limits, SolverOptions};
use crate::line::Line;
use crate::question::{Question, is_complete};
use crate::sources::stored::Store;
use kauri_prover::{HashTable, MarginGoal, Margins, Node, Search};
use kauri_rules::Position;
use kauri_tablebase::{Lookup, TableError};
use std::sync::Arc;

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
    let complete = is_complete(&facts, line.as_ref(), &Limits::default(), tables);
    let parts = Parts { facts: &facts, line: line.as_ref(), search: None, interrupted: false, complete };
    Ok(answer::build(parts))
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
        question.answer_from_stores()?;
        Ok(question.analysis())
    }

    /// The bounds on the nets of a position and its moves that take no search.
    pub fn margins(&self, position: &Position) -> Result<Margins, TableError> {
        References { tables: self.host.tables(), stores: &[&self.book] }.margins(position)
    }

    /// Narrows bounds until `goal` is met, or `limits` end the search.
    pub fn narrow(&mut self, margins: &mut Margins, goal: MarginGoal, limits: &Limits) -> Result<(), TableError> {
        if margins.meets(goal) || !limits.allow_search() || limits.is_stopped(&*self.host) {
            return Ok(());
        }
        let host = self.host.clone();
        let budget = Budget::new(&*host, Book::EMPTY, limits, host.now());
        self.search(margins.root(), &budget).narrow(margins, goal, &mut |_, _| {});
        budget.finish(())
    }

    /// A search from `root`, with the hash table made if this is the first.
    pub(crate) fn search<'a>(&'a mut self, root: &Node, budget: &'a Budget) -> Search<'a, HashTable> {
        let hash = self.hash.get_or_insert_with(|| self.host.hash_table(self.options.hash_bytes, 1));
        hash.grow_older();
        Search::new(root, hash, budget, budget, self.options.threads)
    }
}
