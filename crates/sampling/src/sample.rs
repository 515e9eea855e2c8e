//! Positions to order: seeded, distinct and proved.

use crate::quick_game::{self, QuickGame};
use fastrand::Rng;
use kauri_analysis::{Analyser, Analysis, Host, Limits};
use kauri_prover::Node;
use kauri_rules::{Outcome, Position, Side};
use kauri_tablebase::{MAX_TABLE_SEEDS, TableError, TableId};
use rayon::prelude::*;
use std::collections::{HashSet, VecDeque};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

const PROVING_NODES: u64 = 20_000;
/// Puzzles and zugzwangs are rare, and many short searches find more of them than a few long ones.
const SCREENING_NODES: u64 = 2_500;
/// The longest win whose length is found.
const MOST_PLIES: u8 = 9;
/// The positions of one game that are tried.
const TRIES: usize = 24;
/// A sample ends once this much work has found nothing new. A random board counts 1, and a game [`GAME_WORK`].
const PATIENCE: u32 = 50_000;
const GAME_WORK: u32 = 100;

/// Where the positions of a [`Sample`] come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// Boards of the tables. Each count of seeds is as likely as the next, and so is each board with that count.
    Table,
    /// Games from the start, of shallow searches and some random moves. Each gives at most one position.
    Games,
}

/// The positions that are wanted. The default is any.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Order {
    /// By default the tables, where they cover all of `seeds`, and else games.
    pub origin: Option<Origin>,
    /// The seeds on the board.
    pub seeds: Option<RangeInclusive<u8>>,
    /// The result for the player to move.
    pub outcome: Option<Outcome>,
    /// Exactly one of several moves wins, and the others are proved to lose.
    pub only_move: bool,
    /// The mover loses, but would win if the other side had to move.
    pub zugzwang: bool,
    /// The fewest plies in which the mover can force the win. One of more than 9 counts as 10.
    pub plies: Option<RangeInclusive<u8>>,
    /// Leave out the best lines, which take most of the time for a table's positions.
    pub without_lines: bool,
}

/// Why a [`Sample`] gives no more.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SampleError {
    /// No position can meet the order.
    #[error("no position can meet this: {0}")]
    Impossible(&'static str),
    /// A long search found no further position.
    #[error("only {0} such positions were found; ask for fewer, or for a wider kind")]
    Exhausted(usize),
    /// A table is missing or cannot be read.
    #[error(transparent)]
    Table(#[from] TableError),
    /// The stop flag was set.
    #[error("the sampling was stopped")]
    Stopped,
}

/// Whether the quickest win may have one of these lengths. Any over [`MOST_PLIES`] counts as one more than that.
fn wins_in(position: &Position, plies: &RangeInclusive<u8>) -> bool {
    let quickest = Node::new(position).forced_within(Outcome::Win, MOST_PLIES.min(*plies.end()));
    plies.contains(&quickest.unwrap_or(MOST_PLIES + 1))
}

/// Distinct positions of the full game that are proved and not yet decided, each with what is known of its moves.
#[derive(Debug)]
pub struct Sample {
    order: Order,
    origin: Origin,
    seeds: RangeInclusive<u8>,
    host: Arc<dyn Host>,
    /// Gives each attempt a seed of its own.
    random: Rng,
    /// The results of attempts made ahead.
    attempts: VecDeque<Option<Analysis>>,
    seen: HashSet<Position>,
    stop: Arc<AtomicBool>,
}

impl Sample {
    /// Refuses an order that nothing can meet, or that needs a table which is missing.
    pub fn new(mut order: Order, seed: u64, host: Arc<dyn Host>) -> Result<Sample, SampleError> {
        let implied = [order.only_move.then_some(Outcome::Win), order.zugzwang.then_some(Outcome::Loss), order.outcome];
        order.outcome = implied.into_iter().flatten().next();
        if implied.into_iter().flatten().any(|outcome| Some(outcome) != order.outcome) {
            return Err(SampleError::Impossible("an only move is a win for the mover, and a zugzwang a loss"));
        } else if order.seeds.as_ref().is_some_and(|seeds| seeds.is_empty() || *seeds.start() > 60) {
            return Err(SampleError::Impossible("the seeds must run from fewer to more, and a game has 60"));
        }
        let covered = host.tables().first_uncovered(12).checked_sub(1);
        let in_tables = covered.is_some() && order.seeds.as_ref().is_none_or(|seeds| Some(*seeds.end()) <= covered);
        let origin = order.origin.unwrap_or(if in_tables { Origin::Table } else { Origin::Games });
        let seeds = order.seeds.clone().unwrap_or(0..=if origin == Origin::Table { covered.unwrap_or(0) } else { 60 });
        if origin == Origin::Table && *seeds.end() > MAX_TABLE_SEEDS {
            return Err(SampleError::Impossible("no table has more than 10 seeds"));
        } else if origin == Origin::Table {
            host.tables().require_values(12, *seeds.end())?;
        }
        Ok(Sample {
            order,
            origin,
            seeds,
            host,
            random: Rng::with_seed(seed),
            attempts: VecDeque::new(),
            seen: HashSet::new(),
            stop: Arc::default(),
        })
    }

    /// Also ends once this flag is set.
    #[must_use]
    pub fn with_stop(self, stop: Arc<AtomicBool>) -> Sample {
        Sample { stop, ..self }
    }

    /// The next position.
    pub fn next_position(&mut self) -> Result<Analysis, SampleError> {
        let (work, ahead) = if self.origin == Origin::Table { (1, 64) } else { (GAME_WORK, 4) };
        for _ in 0..PATIENCE / work {
            if self.attempts.is_empty() {
                let count = ahead * rayon::current_num_threads();
                let seeds: Vec<u64> = (0..count).map(|_| self.random.u64(..)).collect();
                self.attempts = seeds.into_par_iter().map(|seed| self.attempt(seed)).collect::<Result<_, _>>()?;
            }
            if self.limits(0).is_stopped(&*self.host) {
                return Err(SampleError::Stopped);
            } else if let Some(found) = self.attempts.pop_front().flatten().filter(|a| self.seen.insert(a.position)) {
                return Ok(found);
            }
        }
        Err(SampleError::Exhausted(self.seen.len()))
    }

    fn limits(&self, nodes: u64) -> Limits {
        quick_game::nodes(nodes).with_stop(self.stop.clone())
    }

    fn attempt(&self, seed: u64) -> Result<Option<Analysis>, TableError> {
        let random = &mut Rng::with_seed(seed);
        // A new analyser for each attempt makes it independent of the others.
        let analyser = &mut quick_game::analyser(self.host.clone());
        let mut candidates = match self.origin {
            Origin::Table => vec![self.table_position(random)],
            Origin::Games => self.play(analyser, random)?,
        };
        candidates.retain(|position| self.seeds.contains(&position.seeds_on_board()) && position.winner().is_none());
        random.shuffle(&mut candidates);
        let fits = |position: &&Position| self.order.plies.as_ref().is_none_or(|wanted| wins_in(position, wanted));
        candidates
            .iter()
            .filter(fits)
            .take(TRIES)
            .find_map(|position| self.prove(analyser, position).transpose())
            .transpose()
    }

    fn table_position(&self, random: &mut Rng) -> Position {
        let seeds = random.u8(self.seeds.clone());
        let id = TableId::new(12, seeds).expect("the tables cover these seeds");
        let [row, column] = [id.rows(), id.columns()].map(|count| random.u32(..count as u32) as usize);
        let south = 30 - random.u8(..=seeds);
        let to_move = if random.bool() { Side::South } else { Side::North };
        Position::from_board(id.board(row, column), [south, 60 - seeds - south], to_move)
    }

    /// The positions of a game from the start.
    fn play(&self, analyser: &mut Analyser, random: &mut Rng) -> Result<Vec<Position>, TableError> {
        let mut game = QuickGame::new(Position::START, self.seeds.clone());
        let mut positions = Vec::new();
        while game.goes_on() && game.plies < quick_game::LONGEST {
            positions.push(game.position);
            game.step(analyser, random)?;
        }
        Ok(positions)
    }

    fn winner(&self, analyser: &mut Analyser, position: &Position) -> Result<Option<Side>, TableError> {
        let nodes = if self.order.only_move || self.order.zugzwang { SCREENING_NODES } else { PROVING_NODES };
        Ok(match self.host.tables().value(position)? {
            Some(value) => Some(value.outcome(position.lead()).winner(position.to_move())),
            None => analyser.analyse(position, &self.limits(nodes))?.winner(),
        })
    }

    /// The analysis of a position, if it is proved to be of the kind ordered.
    fn prove(&self, analyser: &mut Analyser, position: &Position) -> Result<Option<Analysis>, TableError> {
        let mover = position.to_move();
        let stores = [Side::South, Side::North].map(|side| position.store(side));
        let Some(winner) = self.winner(analyser, position)? else { return Ok(None) };
        let turned = Position::from_board(position.board().flipped(), stores, mover.opponent());
        if self.order.outcome.is_some_and(|outcome| outcome.winner(mover) != winner)
            || (self.order.only_move && position.moves().count() < 2)
            || (self.order.zugzwang && self.winner(analyser, &turned)? != Some(mover))
        {
            return Ok(None);
        }
        let mut spoilers = 0;
        for (_, sowing) in position.sowings().filter(|_| self.order.only_move) {
            spoilers += usize::from(self.winner(analyser, &sowing.position)? != Some(mover.opponent()));
            if spoilers > 1 {
                return Ok(None);
            }
        }
        let limits = self.limits(2 * PROVING_NODES).with_position_only(false).with_line(!self.order.without_lines);
        let mut analysis = analyser.analyse(position, &limits)?;
        // The time that a search took would make two runs differ.
        analysis.search = None;
        let is_whole = !self.order.only_move || analysis.moves.iter().all(|m| m.outcome.is_some());
        Ok((analysis.outcome.is_some() && is_whole).then_some(analysis))
    }
}
