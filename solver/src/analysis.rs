//! Perfect play in one position, from the rules, the tables and search.

use crate::search::{self, HashTable, Means, node::Node};
use crate::{Move, Outcome, Position, Probe, Sowing, TableError, Tables, Value};
use std::cmp::Reverse;
use std::sync::{Arc, atomic::AtomicBool};
use std::time::{Duration, Instant};

/// Where an [`Analysis`] got its outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// A table covers the position.
    Table,
    /// Search proved it.
    Search,
    /// The game is already decided.
    Rules,
    /// Nothing proved it.
    None,
}

/// A guess for a position that is not proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Estimate {
    /// The guessed final margin for the player to move, in hundredths of a seed.
    pub centiseeds: i32,
    /// The move that looks best.
    pub suggested: Move,
}

/// How much searching has been done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SearchStats {
    /// The deepest finished iteration, in plies.
    pub depth: u32,
    /// Positions visited.
    pub nodes: u64,
    /// Time spent.
    pub elapsed: Duration,
}

/// What is known of one move, for the player who makes it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MoveAnalysis {
    /// The move.
    pub played: Move,
    /// What it does.
    pub sowing: Sowing,
    /// The proved result, if there is one.
    pub outcome: Option<Outcome>,
    /// The table value, this move's captures included.
    pub value: Option<Value>,
    /// 1 for a capture, else one more than the next position's distance.
    pub distance: Option<u16>,
    /// For a move proved by search, the plies within which the winner can force the decision, this move included.
    pub within: Option<u32>,
}

/// What is known of a position, for the player to move.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Analysis {
    /// The position.
    pub position: Position,
    /// What proved the outcome.
    pub source: Source,
    /// The proved result, if there is one.
    pub outcome: Option<Outcome>,
    /// The table value.
    pub value: Option<Value>,
    /// The table distance.
    pub distance: Option<u16>,
    /// Every legal move, best first.
    pub moves: Vec<MoveAnalysis>,
    /// Best play until the game is decided; empty if it is decided already or unknown.
    pub line: Vec<Move>,
    /// For a proof by search, the plies within which the winner can force the decision. An upper bound.
    pub within: Option<u32>,
    /// Whether `within` counts a position that is won in the tables as decided.
    pub via_tables: bool,
    /// Whether the first move is proved to bring a win nearer, so that following such moves cannot go in circles.
    pub progress: bool,
    /// A guess, only where `outcome` is `None` and a search ran.
    pub estimate: Option<Estimate>,
    /// The work done, where a search ran.
    pub search: Option<SearchStats>,
}

/// When a search stops. The default is no limit.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Limits {
    /// The time allowed; zero means tables and rules only.
    pub time: Option<Duration>,
    /// The deepest iteration, in plies.
    pub depth: Option<u32>,
    /// The most positions to visit.
    pub nodes: Option<u64>,
    /// Set this from any thread to stop with what is known so far.
    pub stop: Option<Arc<AtomicBool>>,
    /// Stop once the position itself is proved, without going on to the other moves.
    pub position_only: bool,
}

impl Limits {
    /// A time limit and no other.
    pub fn time(time: Duration) -> Limits {
        Limits { time: Some(time), ..Limits::default() }
    }
}

/// What a [`Solver`] may use.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SolverOptions {
    /// Search threads; by default one for each core.
    pub threads: usize,
    /// The size of the hash table.
    pub hash_bytes: usize,
}

impl Default for SolverOptions {
    fn default() -> SolverOptions {
        SolverOptions { threads: std::thread::available_parallelism().map_or(1, usize::from), hash_bytes: 256 << 20 }
    }
}

/// Answers positions. What one search proves is kept for the next.
#[derive(Debug)]
pub struct Solver {
    tables: Arc<Tables>,
    options: SolverOptions,
    /// Made by the first search, so that table answers cost no memory.
    hash: Option<HashTable>,
}

impl Solver {
    /// A solver that consults `tables`.
    pub fn new(tables: Arc<Tables>, options: &SolverOptions) -> Solver {
        Solver { tables, options: options.clone(), hash: None }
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
        let base = self.tables.analyse(position)?;
        let complete =
            base.outcome.is_some() && (limits.position_only || base.moves.iter().all(|m| m.outcome.is_some()));
        if (complete && base.source != Source::Search) || limits.time == Some(Duration::ZERO) {
            return Ok(base);
        }
        search::search(&self.means(limits, started), base, progress)
    }

    fn means<'a>(&'a mut self, limits: &'a Limits, started: Instant) -> Means<'a> {
        let hash = self.hash.get_or_insert_with(|| HashTable::new(self.options.hash_bytes));
        hash.grow_older();
        Means { hash, tables: &self.tables, limits, threads: self.options.threads.max(1), started }
    }
}

/// What alpha-beta on one thread proves of an undecided position, and its nodes: the benchmark's yardstick.
pub fn alpha_beta_alone(
    solver: &mut Solver,
    position: &Position,
    limits: &Limits,
) -> Result<(Option<Outcome>, u64), TableError> {
    search::alpha_beta_alone(&solver.means(limits, Instant::now()), &Node::new(position))
}

/// The outcome for the player to move in `before` of a game that is decided in `after`.
fn decided(before: &Position, after: &Position) -> Option<Outcome> {
    after.winner().map(|winner| Outcome::win_if(winner == before.to_move()))
}

fn captures(sowing: &Sowing) -> bool {
    sowing.won + sowing.given > 0
}

impl Tables {
    /// What the tables and the rules say of a position, without search.
    pub fn analyse(&self, position: &Position) -> Result<Analysis, TableError> {
        let probe = self.probe(position)?;
        let (source, outcome) = match (probe, decided(position, position)) {
            (Some(probe), _) => (Source::Table, Some(probe.outcome)),
            (None, Some(outcome)) => (Source::Rules, Some(outcome)),
            (None, None) => (Source::None, None),
        };
        let mut analysis = Analysis {
            position: *position,
            source,
            outcome,
            value: probe.map(|probe| probe.value),
            distance: probe.and_then(|probe| probe.distance),
            moves: self.ranked_moves(position)?,
            line: self.best_line(position)?,
            within: None,
            via_tables: false,
            progress: false,
            estimate: None,
            search: None,
        };
        let Some(best) = analysis.moves.first() else { return Ok(analysis) };
        let next = best.sowing.position;
        if source == Source::None && best.outcome.is_some() {
            // The best move wins, or every move loses: a proof one ply deep.
            let needed = if best.outcome == Some(Outcome::Win) { &analysis.moves[..1] } else { &analysis.moves };
            analysis.via_tables = needed.iter().any(|m| m.sowing.position.winner().is_none());
            (analysis.source, analysis.outcome, analysis.within) = (Source::Search, best.outcome, Some(1));
            analysis.line = [vec![best.played], self.best_line(&next)?].concat();
        }
        let hurries = best.value.is_some_and(Value::is_favourable) && best.value == analysis.value;
        analysis.progress = best.outcome == Some(Outcome::Win)
            && position.winner().is_none()
            && (next.winner().is_some()
                || next.seeds_on_board() < position.seeds_on_board()
                || (hurries && best.distance.is_some() && best.distance == analysis.distance));
        Ok(analysis)
    }

    /// A move that keeps the value and makes progress, or `None` if the tables cannot name one.
    ///
    /// It needs distances: keeping the value alone can shuffle forever.
    pub fn best_move(&self, position: &Position) -> Result<Option<Move>, TableError> {
        let Some(Probe { value, distance: Some(distance), .. }) = self.probe(position)? else {
            return Ok(None);
        };
        // A distance takes several blocks to look up, so it is asked only of the moves that keep the value.
        for (played, sowing) in position.sowings().filter(|(_, sowing)| distance == 1 || !captures(sowing)) {
            if self.move_value(position, &sowing)? == Some(value) && self.move_distance(&sowing)? == Some(distance) {
                return Ok(Some(played));
            }
        }
        Ok(None)
    }

    /// Best play until the game is decided; empty if the tables cannot give all of it.
    pub(crate) fn best_line(&self, position: &Position) -> Result<Vec<Move>, TableError> {
        let (mut position, mut line) = (*position, Vec::new());
        while position.winner().is_none() {
            let best = self.best_move(&position)?;
            let Some((played, sowing)) = position.sowings().find(|&(played, _)| Some(played) == best) else {
                return Ok(Vec::new());
            };
            line.push(played);
            position = sowing.position;
        }
        Ok(line)
    }

    fn move_value(&self, position: &Position, sowing: &Sowing) -> Result<Option<Value>, TableError> {
        let again = sowing.position.to_move() == position.to_move();
        let value = self.value(&sowing.position)?.map(|value| if again { value } else { value.reversed() });
        Ok(value.map(|value| value.plus(sowing.won as i8 - sowing.given as i8)))
    }

    /// The distance of a move that has a value.
    fn move_distance(&self, sowing: &Sowing) -> Result<Option<u16>, TableError> {
        if captures(sowing) {
            return Ok(Some(1));
        }
        Ok(self.probe(&sowing.position)?.and_then(|probe| probe.distance).map(|distance| distance + 1))
    }

    fn analyse_move(&self, position: &Position, played: Move, sowing: Sowing) -> Result<MoveAnalysis, TableError> {
        let value = self.move_value(position, &sowing)?;
        let distance = if value.is_some() { self.move_distance(&sowing)? } else { None };
        let outcome = value.map(|value| value.outcome(position.lead())).or(decided(position, &sowing.position));
        Ok(MoveAnalysis { played, sowing, outcome, value, distance, within: None })
    }

    fn ranked_moves(&self, position: &Position) -> Result<Vec<MoveAnalysis>, TableError> {
        let mut moves = position
            .sowings()
            .map(|(played, sowing)| self.analyse_move(position, played, sowing))
            .collect::<Result<Vec<_>, _>>()?;
        moves.sort_by_key(|m| {
            let outcome = m.outcome.map_or(0, |outcome| if outcome == Outcome::Win { 1 } else { -1 });
            let hurry = if m.value.is_some_and(Value::is_favourable) { -1 } else { 1 };
            Reverse((outcome, m.value, m.distance.map(|distance| hurry * i32::from(distance))))
        });
        Ok(moves)
    }
}
