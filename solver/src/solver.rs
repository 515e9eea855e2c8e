//! Perfect play in one position, from the rules, the tables, the book and search.

use crate::analysis::{Analysis, SearchStats, Source};
use crate::book::Book;
use crate::host::{Host, hash_table};
use crate::known;
use crate::limits::{Limits, SolverOptions};
use crate::quick::{self, SHORT};
use crate::tables::Tables;
use kauri_prover::{HashTable, Node, Search};
use kauri_rules::{Outcome, Position};
use kauri_tablebase::TableError;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Answers positions. What one search proves is kept for the next.
///
/// ```
/// use kauri_solver::{Limits, Position, Side, Solver, SolverOptions, Tables};
///
/// let mut solver = Solver::new(Tables::none().into(), &SolverOptions::default());
/// let position = Position::START.play_line("f D e F b")?;
/// let analysis = solver.analyse(&position, &Limits::default().with_position_only(true))?;
/// assert_eq!(analysis.winner(), Some(Side::North));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Solver {
    pub(crate) tables: Arc<Tables>,
    pub(crate) book: Book,
    options: SolverOptions,
    /// Made by the first search, so that table answers cost no memory.
    hash: Option<HashTable>,
}

impl Solver {
    /// A solver that consults `tables`.
    pub fn new(tables: Arc<Tables>, options: &SolverOptions) -> Solver {
        Solver {
            tables,
            book: if options.book { Book::built_in() } else { Book::EMPTY },
            options: options.clone(),
            hash: None,
        }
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
        let started = Instant::now();
        let seeds = position.seeds_on_board() as i8;
        let (mut bounds, mut nodes) = ((-seeds, seeds), 0);
        let table_net = if limits.margin { self.tables.value(position)?.map(|value| value.net) } else { None };
        if limits.margin && table_net.is_none() {
            // The bounds come first, since their proofs also serve the position; and they get what is left over.
            let half = Limits {
                time: limits.time.map(|time| time / 2),
                nodes: limits.nodes.map(|nodes| nodes / 2),
                ..limits.clone()
            };
            bounds = self.narrow_net(position, bounds, &half, started, &mut nodes)?;
        }
        let rest = |nodes: u64| Limits { nodes: limits.nodes.map(|most| most.saturating_sub(nodes)), ..limits.clone() };
        let mut analysis = self.search(position, self.book, &rest(nodes), started, progress)?;
        nodes += analysis.search.map_or(0, |search| search.nodes);
        if limits.without_line {
            analysis.line.clear();
        } else if analysis.source == Source::Book {
            nodes += self.finish_line(&mut analysis, &rest(nodes), started)?;
        }
        if limits.margin {
            // A tie is either outcome. In a reduced game with an odd number of seeds there is none.
            let (tie, odd) = (-position.lead(), (position.lead() + seeds) & 1);
            bounds = match (table_net, analysis.outcome) {
                (Some(net), _) => (net, net),
                (_, Some(Outcome::Win)) => (bounds.0.max(tie + odd), bounds.1),
                (_, Some(Outcome::Loss)) => (bounds.0, bounds.1.min(tie - odd)),
                (_, None) => bounds,
            };
            analysis.net_bounds = Some(self.narrow_net(position, bounds, &rest(nodes), started, &mut nodes)?);
        }
        if nodes > 0 {
            analysis.interrupted = limits.is_stopped();
            analysis.search =
                Some(SearchStats { nodes, elapsed: started.elapsed(), ..analysis.search.unwrap_or_default() });
        }
        Ok(analysis)
    }

    /// [`analyse`](Self::analyse) with no work on the margin, or on the line.
    pub(crate) fn analyse_moves(&mut self, position: &Position, limits: &Limits) -> Result<Analysis, TableError> {
        self.search(position, self.book, &limits.clone().with_line(false), Instant::now(), &mut |_| {})
    }

    fn search(
        &mut self,
        position: &Position,
        book: Book,
        limits: &Limits,
        started: Instant,
        progress: &mut dyn FnMut(&Analysis),
    ) -> Result<Analysis, TableError> {
        let mut base = self.tables.analyse_with(position, !limits.without_line)?;
        known::add(&book, Source::Book, &mut base);
        let may_search = limits.time != Some(Duration::ZERO);
        if may_search && !limits.position_only && !base.quickest && matches!(base.source, Source::None | Source::Search)
        {
            quick::advise(&mut base, SHORT);
            if let Some(fewest) = base.within.filter(|_| base.quickest) {
                base.via_tables = quick::may_enter_tables(position, position.to_move(), fewest as u8, &self.tables);
            }
        }
        let complete =
            base.outcome.is_some() && (limits.position_only || base.moves.iter().all(|m| m.outcome.is_some()));
        if (complete && (base.source != Source::Search || base.quickest)) || !may_search {
            let has_searched = may_search && base.source == Source::Search;
            base.search = has_searched.then(|| SearchStats { elapsed: started.elapsed(), ..SearchStats::default() });
            return Ok(base);
        }
        let hash = self.hash.get_or_insert_with(|| hash_table(self.options.hash_bytes, 1));
        hash.grow_older();
        Host::new(&self.tables, book, limits, started).search(hash, self.options.threads, &base, progress)
    }

    /// Plays a line of the book on to the end of the game, if the limits allow. Returns the nodes searched.
    fn finish_line(&mut self, analysis: &mut Analysis, limits: &Limits, started: Instant) -> Result<u64, TableError> {
        let end =
            analysis.line.iter().try_fold(analysis.position, |at, &played| Some(at.try_play(played).ok()?.position));
        let Some(end) = end.filter(|end| end.winner().is_none() && !limits.position_only) else { return Ok(0) };
        let rest = self.search(&end, Book::EMPTY, &limits.clone().with_position_only(true), started, &mut |_| {})?;
        analysis.line.extend(rest.line);
        Ok(rest.search.map_or(0, |search| search.nodes))
    }

    fn narrow_net(
        &mut self,
        position: &Position,
        bounds: (i8, i8),
        limits: &Limits,
        started: Instant,
        nodes: &mut u64,
    ) -> Result<(i8, i8), TableError> {
        if bounds.0 == bounds.1 || limits.time == Some(Duration::ZERO) {
            return Ok(bounds);
        }
        let hash = self.hash.get_or_insert_with(|| hash_table(self.options.hash_bytes, 1));
        let host = Host::new(&self.tables, Book::EMPTY, limits, started);
        let mut search = Search::new(&Node::new(position), hash, &host, &host, self.options.threads);
        let bounds = search.narrow_net(bounds);
        *nodes += search.nodes();
        drop(search);
        host.finish(bounds)
    }
}
