//! A host and its limits, as the prover wants them.

use crate::book::Book;
use crate::host::Host;
use crate::limits::Limits;
use crate::sources::stored::Store;
use kauri_prover::{Clock, Endgames, Node};
use kauri_rules::{Outcome, Position, Side, Value};
use kauri_tablebase::{Lookup, TableError};
use std::sync::OnceLock;
use std::time::Duration;

/// What a probe costs in nodes: of the current format, and of format version 1.
const QUICK_PROBE: u64 = 8;
const SLOW_PROBE: u64 = 256;

/// What one search may read and spend. The first table error ends it.
pub struct Budget<'a> {
    host: &'a dyn Host,
    tables: &'a dyn Lookup,
    book: Book,
    limits: &'a Limits,
    /// When the time of `limits` began, by the host's clock.
    started: Duration,
    error: OnceLock<TableError>,
}

impl<'a> Budget<'a> {
    /// The time of `limits` counts from `started`. The search takes the positions of `book` as proved.
    pub fn new(host: &'a dyn Host, book: Book, limits: &'a Limits, started: Duration) -> Budget<'a> {
        Budget { host, tables: host.tables_for_search(), book, limits, started, error: OnceLock::new() }
    }

    /// The time spent so far.
    pub fn elapsed(&self) -> Duration {
        self.host.now().saturating_sub(self.started)
    }

    /// What a table gave. An error is kept for [`finish`](Self::finish).
    pub(crate) fn unless_error<T>(&self, result: Result<T, TableError>) -> Option<T> {
        result.map_err(|error| self.error.set(error)).ok()
    }

    /// `result`, unless a table could not be read.
    pub fn finish<T>(self, result: T) -> Result<T, TableError> {
        self.error.into_inner().map_or(Ok(result), Err)
    }

    fn keeps_value_and_distance(&self, node: &Node, pit: u8) -> Result<bool, TableError> {
        let position = Position::from_board(*node.board(), [0, 0], Side::South);
        let Some((_, sowing)) = position.sowings().find(|(played, _)| played.pit() == usize::from(pit)) else {
            return Ok(false);
        };
        let Some(best) = self.tables.probe(&position)? else { return Ok(false) };
        Ok(best.distance.is_some() && self.tables.probe_move(&position, &sowing)? == Some(best))
    }
}

impl Endgames for Budget<'_> {
    fn covers(&self, cowries: u8, seeds: u8) -> bool {
        self.tables.covers(cowries, seeds)
    }

    fn outcome(&self, node: &Node) -> Option<Outcome> {
        match self.value(node) {
            Some(value) => Some(value.outcome(node.lead())),
            None => self.book.deciding_entry(node).map(|entry| entry.outcome),
        }
    }

    fn probe_effort(&self, cowries: u8) -> u64 {
        if self.tables.is_quick(cowries) { QUICK_PROBE } else { SLOW_PROBE }
    }

    fn value(&self, node: &Node) -> Option<Value> {
        self.unless_error(self.tables.board_value(node.board()))?
    }

    fn hurries(&self, node: &Node, pit: u8) -> bool {
        self.unless_error(self.keeps_value_and_distance(node, pit)) == Some(true)
    }
}

impl Clock for Budget<'_> {
    fn is_up(&self, nodes: u64) -> bool {
        self.error.get().is_some()
            || self.limits.is_stopped(self.host)
            || self.limits.nodes.is_some_and(|most| nodes >= most)
            || self.limits.time.is_some_and(|time| self.elapsed() >= time)
    }
}
