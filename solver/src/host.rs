//! Real tables and a real clock, as the prover wants them.

use crate::book::Book;
use crate::known::Known;
use crate::limits::Limits;
use crate::tables::Tables;
use kauri_prover::{Clock, Endgames, HashTable, Node};
use kauri_rules::{Outcome, Position, Side};
use kauri_system::{advise_huge_pages, free_memory};
use kauri_tablebase::TableError;
use std::sync::OnceLock;
use std::time::Instant;

/// A hash table of `bytes`, or a smaller one if memory is short for `count` of them.
pub fn hash_table(bytes: usize, count: usize) -> HashTable {
    let spare = free_memory().and_then(|free| usize::try_from(free / 4 * 3 / count as u64).ok());
    let hash = HashTable::new(bytes.min(spare.unwrap_or(bytes)));
    advise_huge_pages(hash.memory());
    hash
}

/// The tables and the clock of one search.
pub struct Host<'a> {
    pub tables: &'a Tables,
    pub book: Book,
    pub limits: &'a Limits,
    pub started: Instant,
    /// The first table error, which ends the search.
    pub error: OnceLock<TableError>,
}

impl<'a> Host<'a> {
    pub fn new(tables: &'a Tables, book: Book, limits: &'a Limits, started: Instant) -> Host<'a> {
        Host { tables, book, limits, started, error: OnceLock::new() }
    }

    fn unless_error<T>(&self, result: Result<Option<T>, TableError>) -> Option<T> {
        result.map_err(|error| self.error.set(error)).ok()?
    }

    /// `result`, unless a table could not be read.
    pub fn finish<T>(self, result: T) -> Result<T, TableError> {
        self.error.into_inner().map_or(Ok(result), Err)
    }
}

impl Endgames for Host<'_> {
    fn covers(&self, cowries: u8, seeds: u8) -> bool {
        self.tables.covers(cowries, seeds)
    }

    fn outcome(&self, node: &Node) -> Option<Outcome> {
        let value = self.unless_error(self.tables.files.board_value(node.board()));
        value.map(|value| value.outcome(node.lead())).or_else(|| Some(self.book.entry(node)?.outcome))
    }

    fn hurrying_pit(&self, node: &Node) -> Option<u8> {
        self.unless_error(self.tables.files.board_value(node.board())).filter(|value| value.is_favourable())?;
        let best =
            self.unless_error(self.tables.best_move(&Position::from_board(*node.board(), [0, 0], Side::South)))?;
        Some(best.pit() as u8)
    }
}

impl Clock for Host<'_> {
    fn is_up(&self, nodes: u64) -> bool {
        self.error.get().is_some()
            || self.limits.is_stopped()
            || self.limits.nodes.is_some_and(|most| nodes >= most)
            || self.limits.time.is_some_and(|time| self.started.elapsed() >= time)
    }
}
