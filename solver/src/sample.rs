//! Positions to order: seeded, distinct and proved.

use crate::analysis::Analysis;
use crate::limits::{Limits, SolverOptions};
use crate::solver::Solver;
use crate::tables::Tables;
use fastrand::Rng;
use kauri_prover::Node;
use kauri_rules::{Outcome, Position, Side};
use kauri_tablebase::{MAX_TABLE_SEEDS, TableError, TableId};
use rayon::prelude::*;
use std::collections::{HashSet, VecDeque};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Node limits, and a new solver of one thread for each game, make a sample the same on every machine.
const PLAYING_NODES: u64 = 200;
const PROVING_NODES: u64 = 20_000;
/// Puzzles and zugzwangs are rare, and many short searches find more of them than a few long ones.
const SCREENING_NODES: u64 = 2_500;
const HASH_BYTES: usize = 2 << 20;
const RANDOM_PLIES: usize = 4;
const LONGEST_GAME: usize = 300;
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

/// Distinct positions of the full game that are proved and not yet decided, each with what is known of its moves.
///
/// The same order, seed, tables and version give the same positions, on any number of threads of the current rayon pool.
///
/// ```
/// use kauri_solver::sample::{Order, Sample};
/// use kauri_solver::{Outcome, Tables};
///
/// let mut puzzles = Order::default();
/// puzzles.only_move = true;
/// let puzzle = Sample::new(puzzles, 1, Tables::none().into())?.next_position()?;
/// assert_eq!([puzzle.moves[0].outcome, puzzle.moves[1].outcome], [Some(Outcome::Win), Some(Outcome::Loss)]);
/// # Ok::<(), kauri_solver::sample::SampleError>(())
/// ```
#[derive(Debug)]
pub struct Sample {
    order: Order,
    origin: Origin,
    seeds: RangeInclusive<u8>,
    tables: Arc<Tables>,
    /// Gives each attempt a seed of its own.
    random: Rng,
    /// The results of attempts made ahead.
    attempts: VecDeque<Option<Analysis>>,
    seen: HashSet<Position>,
    stop: Arc<AtomicBool>,
}

impl Sample {
    /// Refuses an order that nothing can meet, or that needs a table which is missing.
    pub fn new(mut order: Order, seed: u64, tables: Arc<Tables>) -> Result<Sample, SampleError> {
        let implied = [order.only_move.then_some(Outcome::Win), order.zugzwang.then_some(Outcome::Loss), order.outcome];
        order.outcome = implied.into_iter().flatten().next();
        if implied.into_iter().flatten().any(|outcome| Some(outcome) != order.outcome) {
            return Err(SampleError::Impossible("an only move is a win for the mover, and a zugzwang a loss"));
        } else if order.seeds.as_ref().is_some_and(|seeds| seeds.is_empty() || *seeds.start() > 60) {
            return Err(SampleError::Impossible("the seeds must run from fewer to more, and a game has 60"));
        }
        let covered = (0..=MAX_TABLE_SEEDS).take_while(|&seeds| tables.covers(12, seeds)).last();
        let in_tables = covered.is_some() && order.seeds.as_ref().is_none_or(|seeds| Some(*seeds.end()) <= covered);
        let origin = order.origin.unwrap_or(if in_tables { Origin::Table } else { Origin::Games });
        let seeds = order.seeds.clone().unwrap_or(0..=if origin == Origin::Table { covered.unwrap_or(0) } else { 60 });
        if origin == Origin::Table && *seeds.end() > MAX_TABLE_SEEDS {
            return Err(SampleError::Impossible("no table has more than 10 seeds"));
        } else if origin == Origin::Table {
            tables.files.require_values(12, *seeds.end())?;
        }
        let (random, (attempts, seen, stop)) = (Rng::with_seed(seed), Default::default());
        Ok(Sample { order, origin, seeds, tables, random, attempts, seen, stop })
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
            if self.stop.load(Relaxed) {
                return Err(SampleError::Stopped);
            } else if let Some(found) = self.attempts.pop_front().flatten().filter(|a| self.seen.insert(a.position)) {
                return Ok(found);
            }
        }
        Err(SampleError::Exhausted(self.seen.len()))
    }

    fn limits(&self, nodes: u64) -> Limits {
        Limits::default().with_nodes(nodes).with_stop(self.stop.clone()).with_position_only(true).with_line(false)
    }

    fn attempt(&self, seed: u64) -> Result<Option<Analysis>, TableError> {
        let random = &mut Rng::with_seed(seed);
        let options = SolverOptions::default().with_threads(1).with_hash_bytes(HASH_BYTES);
        let solver = &mut Solver::new(self.tables.clone(), &options);
        let mut candidates = match self.origin {
            Origin::Table => vec![self.table_position(random)],
            Origin::Games => self.play(solver, random)?,
        };
        candidates.retain(|position| self.seeds.contains(&position.seeds_on_board()) && position.winner().is_none());
        random.shuffle(&mut candidates);
        let plies = |position: &Position| Node::new(position).forced_within(Outcome::Win, 9).unwrap_or(10);
        let fits =
            |position: &&Position| self.order.plies.as_ref().is_none_or(|wanted| wanted.contains(&plies(position)));
        candidates
            .iter()
            .filter(fits)
            .take(TRIES)
            .find_map(|position| self.prove(solver, position).transpose())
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

    /// The positions of a game. Few games get down to few seeds, so while there are more than is wanted, the player
    /// who leads moves at random and does not end the game.
    fn play(&self, solver: &mut Solver, random: &mut Rng) -> Result<Vec<Position>, TableError> {
        let (mut position, mut game) = (Position::START, Vec::new());
        while position.winner().is_none()
            && position.seeds_on_board() >= *self.seeds.start()
            && game.len() < LONGEST_GAME
        {
            game.push(position);
            let mut moves: Vec<Position> = position.sowings().map(|(_, sowing)| sowing.position).collect();
            if position.seeds_on_board() > *self.seeds.end() && moves.iter().any(|next| next.winner().is_none()) {
                moves.retain(|next| next.winner().is_none());
            }
            let holds_back = position.seeds_on_board() > *self.seeds.end() && position.lead() > 0;
            position = if game.len() <= RANDOM_PLIES || holds_back || random.u8(..4) == 0 {
                moves[usize::from(random.u8(..moves.len() as u8))]
            } else {
                solver.analyse(&position, &self.limits(PLAYING_NODES))?.moves[0].sowing.position
            };
        }
        Ok(game)
    }

    fn winner(&self, solver: &mut Solver, position: &Position) -> Result<Option<Side>, TableError> {
        let nodes = if self.order.only_move || self.order.zugzwang { SCREENING_NODES } else { PROVING_NODES };
        Ok(match self.tables.value(position)? {
            Some(value) => Some(value.outcome(position.lead()).winner(position.to_move())),
            None => solver.analyse(position, &self.limits(nodes))?.winner(),
        })
    }

    /// The analysis of a position, if it is proved to be of the kind ordered.
    fn prove(&self, solver: &mut Solver, position: &Position) -> Result<Option<Analysis>, TableError> {
        let (mover, stores) = (position.to_move(), [Side::South, Side::North].map(|side| position.store(side)));
        let Some(winner) = self.winner(solver, position)? else { return Ok(None) };
        let turned = Position::from_board(position.board().flipped(), stores, mover.opponent());
        if self.order.outcome.is_some_and(|outcome| outcome.winner(mover) != winner)
            || (self.order.only_move && position.moves().count() < 2)
            || (self.order.zugzwang && self.winner(solver, &turned)? != Some(mover))
        {
            return Ok(None);
        }
        let mut spoilers = 0;
        for (_, sowing) in position.sowings().filter(|_| self.order.only_move) {
            spoilers += usize::from(self.winner(solver, &sowing.position)? != Some(mover.opponent()));
            if spoilers > 1 {
                return Ok(None);
            }
        }
        let limits = self.limits(2 * PROVING_NODES).with_position_only(false).with_line(!self.order.without_lines);
        // The time that a search took would make two runs differ.
        let analysis = Analysis { search: None, ..solver.analyse(position, &limits)? };
        let is_whole = !self.order.only_move || analysis.moves.iter().all(|m| m.outcome.is_some());
        Ok((analysis.outcome.is_some() && is_whole).then_some(analysis))
    }
}
