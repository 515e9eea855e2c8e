//! A seeded sample of won positions in which it is possible to go wrong.

use super::case::BANDS;
use crate::analysis::Analysis;
use crate::limits::{Limits, SolverOptions};
use crate::solver::Solver;
use crate::tables::Tables;
use fastrand::Rng;
use kauri_rules::{Board, Outcome, Position, Side};
use kauri_tablebase::TableError;
use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Node limits, and one thread, make the sample the same on every machine.
const SHALLOW_NODES: u64 = 300;
const PROVING_NODES: u64 = 20_000;
const HARD_NODES: u64 = 300_000;
/// Candidates tried for one position.
const ATTEMPTS: usize = 10_000;
const RANDOM_PLIES: usize = 4;
const LONGEST_GAME: usize = 40;
/// The margins, in hundredths of a seed, that a shallow search counts as a clear advantage and as a proof.
const CLEAR: i32 = 200;
const SURE: i32 = 6000;

/// Where the positions of a sample come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SampleKind {
    /// Table and mid-game positions in turn; without tables, mid-game ones only.
    Both,
    /// Random boards that the tables cover.
    Table,
    /// Positions from quick games, proved by search.
    Midgame,
    /// Those of them that take from 20,000 to 300,000 nodes to prove.
    Hard,
}

/// Distinct positions that are proved won and have a move proved to lose. It ends when no further one is found.
#[derive(Debug)]
pub struct Sampler {
    kind: SampleKind,
    random: Rng,
    tables: Arc<Tables>,
    /// The tables cover every count of seeds below this one.
    beyond_tables: u8,
    solver: Solver,
    seen: HashSet<Position>,
    stop: Arc<AtomicBool>,
}

fn nodes(nodes: u64) -> Limits {
    Limits::default().with_nodes(nodes).with_position_only(true).with_line(false)
}

impl Iterator for Sampler {
    type Item = Result<Analysis, TableError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.find().transpose()
    }
}

impl Sampler {
    /// The same kind, seed, tables and version give the same sample on every machine.
    pub fn new(kind: SampleKind, seed: u64, tables: Arc<Tables>) -> Sampler {
        let options = SolverOptions::default().with_threads(1).with_hash_bytes(16 << 20).with_book(false);
        let beyond_tables = (0..=60).take_while(|&seeds| tables.covers(12, seeds)).count() as u8;
        let solver = Solver::new(tables.clone(), &options);
        Sampler {
            kind,
            random: Rng::with_seed(seed),
            tables,
            beyond_tables,
            solver,
            seen: HashSet::new(),
            stop: Arc::default(),
        }
    }

    /// Also ends once this flag is set.
    #[must_use]
    pub fn with_stop(self, stop: Arc<AtomicBool>) -> Sampler {
        Sampler { stop, ..self }
    }

    /// Pieces scattered at random, with stores close enough to leave the game open.
    fn scattered(&mut self, seeds: u8) -> Position {
        let [pits, cowries] = [seeds, 12].map(|pieces| {
            let mut pits = [0; 12];
            (0..pieces).for_each(|_| pits[self.random.u8(..12) as usize] += 1);
            pits
        });
        let (stored, widest_lead) = (60 - seeds, seeds.min(60 - seeds).min(8));
        let south = (stored - widest_lead) / 2 + self.random.u8(..=widest_lead);
        let to_move = if self.random.bool() { Side::South } else { Side::North };
        Position::from_board(Board::new(pits, cowries), [south, stored - south], to_move)
    }

    /// A shallow search: the likely margin for `side`, and the moves best first.
    fn estimate(&mut self, position: &Position, side: Side) -> Result<(i32, Analysis), TableError> {
        let analysis = self.solver.analyse(position, &nodes(SHALLOW_NODES))?;
        let guess = analysis.estimate.map_or(0, |estimate| estimate.centiseeds);
        let margin = analysis.outcome.map_or(guess, |outcome| if outcome == Outcome::Win { SURE } else { -SURE });
        Ok((if position.to_move() == side { margin } else { -margin }, analysis))
    }

    /// The position of a short game where the choice of move seems to matter most, with `fewest` to `most` seeds.
    ///
    /// Few games from the start get down to few seeds, so those for fewer than 60 begin on a scattered board.
    fn midgame_position(&mut self, fewest: u8, most: u8) -> Result<Option<Position>, TableError> {
        let mut position = if most == 60 { Position::START } else { self.scattered(most) };
        let mut sharpest = (CLEAR, None);
        for ply in 0..LONGEST_GAME {
            if position.winner().is_some() || position.seeds_on_board() < fewest {
                break;
            }
            let (best, Analysis { moves, outcome, .. }) = self.estimate(&position, position.to_move())?;
            if ply >= RANDOM_PLIES && best > sharpest.0 && (self.kind != SampleKind::Hard || best < SURE) {
                let (worst, _) = self.estimate(&moves[moves.len() - 1].sowing.position, position.to_move())?;
                if -worst > sharpest.0 {
                    sharpest = (best.min(-worst), Some(position));
                }
            }
            if outcome.is_some() {
                break;
            }
            let at_random = ply < RANDOM_PLIES || self.random.u8(..4) == 0;
            position = moves[if at_random { self.random.u8(..moves.len() as u8).into() } else { 0 }].sowing.position;
        }
        Ok(sharpest.1)
    }

    /// Proves the position and, if it is won, gives each other move a search of its own. `None` if it is too easy.
    fn prove(&mut self, position: &Position) -> Result<Option<Analysis>, TableError> {
        let mut analysis = self.solver.analyse(position, &nodes(PROVING_NODES))?;
        let mut budget = PROVING_NODES;
        if self.kind == SampleKind::Hard && analysis.outcome.is_some() {
            return Ok(None);
        } else if self.kind == SampleKind::Hard {
            (budget, analysis) = (HARD_NODES, self.solver.analyse(position, &nodes(HARD_NODES))?);
        }
        let is_won = analysis.outcome == Some(Outcome::Win);
        for open in analysis.moves.iter_mut().filter(|m| is_won && m.outcome.is_none()) {
            let next = self.solver.analyse(&open.sowing.position, &nodes(budget))?;
            open.outcome = next.winner().map(|winner| Outcome::win_if(winner == position.to_move()));
        }
        Ok(Some(analysis))
    }

    /// The next position with what is proved of its moves, or `None` if none can be found.
    fn find(&mut self) -> Result<Option<Analysis>, TableError> {
        if self.kind == SampleKind::Table && self.beyond_tables == 0 {
            return Ok(None);
        }
        let mixed = self.kind == SampleKind::Both && self.beyond_tables > 0;
        let from_table = self.kind == SampleKind::Table || (mixed && self.seen.len().is_multiple_of(2));
        let turn = self.seen.len() / if mixed { 2 } else { 1 };
        let bands: Vec<_> = BANDS.iter().filter(|band| *band.end() >= self.beyond_tables).collect();
        let stop = self.stop.clone();
        for _ in (0..ATTEMPTS).take_while(|_| !stop.load(Relaxed)) {
            let candidate = if from_table {
                Some(self.scattered((turn % usize::from(self.beyond_tables)) as u8))
            } else {
                let band = bands[turn % bands.len()];
                self.midgame_position(self.beyond_tables.max(*band.start()), *band.end())?
            };
            let Some(position) = candidate.filter(|p| p.winner().is_none() && !self.seen.contains(p)) else { continue };
            let analysis =
                if from_table { Some(self.tables.analyse_with(&position, false)?) } else { self.prove(&position)? };
            let Some(analysis) = analysis else { continue };
            if analysis.outcome == Some(Outcome::Win) && analysis.moves.iter().any(|m| m.outcome == Some(Outcome::Loss))
            {
                self.seen.insert(position);
                return Ok(Some(analysis));
            }
        }
        Ok(None)
    }
}
