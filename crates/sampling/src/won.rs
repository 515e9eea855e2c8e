//! A seeded sample of won positions in which it is possible to go wrong.

use crate::quick_game::{QuickGame, RANDOM_PLIES, nodes};
use fastrand::Rng;
use kauri_analysis::{Analyser, Analysis, Host, Limits, SolverOptions};
use kauri_rules::{Board, Outcome, Position, Side};
use kauri_tablebase::TableError;
use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// The groups of seed counts that positions beyond the tables are spread over.
pub const BANDS: [RangeInclusive<u8>; 5] = [0..=9, 10..=14, 15..=24, 25..=39, 40..=60];

const SHALLOW_NODES: u64 = 300;
const PROVING_NODES: u64 = 20_000;
const HARD_NODES: u64 = 300_000;
/// Candidates tried for one position.
const ATTEMPTS: usize = 10_000;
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
pub struct WonPositions {
    kind: SampleKind,
    random: Rng,
    /// The tables cover every count of seeds below this one.
    beyond_tables: u8,
    analyser: Analyser,
    seen: HashSet<Position>,
    /// Only its stop flag is used.
    stop: Limits,
}

impl Iterator for WonPositions {
    type Item = Result<Analysis, TableError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.find_next().transpose()
    }
}

impl WonPositions {
    /// The same kind, seed, tables and version give the same sample on every machine.
    pub fn new(kind: SampleKind, seed: u64, host: Arc<dyn Host>) -> WonPositions {
        let options = SolverOptions::default().with_threads(1).with_hash_bytes(16 << 20).with_book(false);
        WonPositions {
            kind,
            random: Rng::with_seed(seed),
            beyond_tables: host.tables().first_uncovered(12),
            analyser: Analyser::new(host, &options),
            seen: HashSet::new(),
            stop: Limits::default(),
        }
    }

    /// Also ends once this flag is set.
    #[must_use]
    pub fn with_stop(self, stop: Arc<AtomicBool>) -> WonPositions {
        WonPositions { stop: self.stop.with_stop(stop), ..self }
    }

    /// Pieces scattered at random, with stores close enough to leave the game open.
    fn scattered(&mut self, seeds: u8) -> Position {
        let [pits, cowries] = [seeds, 12].map(|pieces| {
            let mut pits = [0; 12];
            (0..pieces).for_each(|_| pits[self.random.u8(..12) as usize] += 1);
            pits
        });
        let stored = 60 - seeds;
        let widest_lead = seeds.min(stored).min(8);
        let south = (stored - widest_lead) / 2 + self.random.u8(..=widest_lead);
        let to_move = if self.random.bool() { Side::South } else { Side::North };
        Position::from_board(Board::new(pits, cowries), [south, stored - south], to_move)
    }

    /// A shallow search: the likely margin for `side`, and the moves best first.
    fn estimate(&mut self, position: &Position, side: Side) -> Result<(i32, Analysis), TableError> {
        let analysis = self.analyser.analyse(position, &nodes(SHALLOW_NODES))?;
        let guess = analysis.estimate.map_or(0, |estimate| estimate.centiseeds);
        let margin = analysis.outcome.map_or(guess, |outcome| if outcome == Outcome::Win { SURE } else { -SURE });
        Ok((if position.to_move() == side { margin } else { -margin }, analysis))
    }

    /// The position of a short game where the choice of move seems to matter most, with `fewest` to `most` seeds.
    ///
    /// Few games from the start get down to few seeds, so those for fewer than 60 begin on a scattered board.
    fn midgame_position(&mut self, fewest: u8, most: u8) -> Result<Option<Position>, TableError> {
        let start = if most == 60 { Position::START } else { self.scattered(most) };
        let mut game = QuickGame::new(start, fewest..=most);
        let mut sharpest = None;
        let mut at_stake = CLEAR;
        while game.goes_on() && game.plies < LONGEST_GAME {
            let position = game.position;
            let (best, analysis) = self.estimate(&position, position.to_move())?;
            if game.plies >= RANDOM_PLIES && best > at_stake && (self.kind != SampleKind::Hard || best < SURE) {
                let last = &analysis.moves[analysis.moves.len() - 1];
                let (worst, _) = self.estimate(&last.sowing.position, position.to_move())?;
                if -worst > at_stake {
                    at_stake = best.min(-worst);
                    sharpest = Some(position);
                }
            }
            if analysis.outcome.is_some() {
                break;
            }
            game.step(&mut self.analyser, &mut self.random)?;
        }
        Ok(sharpest)
    }

    /// Proves the position and, if it is won, goes on to its other moves. `None` if it is not won, or too easy.
    fn prove(&mut self, position: &Position) -> Result<Option<Analysis>, TableError> {
        let mut budget = PROVING_NODES;
        let mut outcome = self.analyser.analyse(position, &nodes(budget))?.outcome;
        if self.kind == SampleKind::Hard {
            if outcome.is_some() {
                return Ok(None);
            }
            budget = HARD_NODES;
            outcome = self.analyser.analyse(position, &nodes(budget))?.outcome;
        }
        if outcome != Some(Outcome::Win) {
            return Ok(None);
        }
        let for_each_move = nodes(budget * position.moves().count() as u64).with_position_only(false);
        let won = self.analyser.analyse(position, &for_each_move)?;
        // A search for the end of the game finds a short win, however large its other proofs are.
        Ok(Some(won).filter(|won| self.kind != SampleKind::Hard || !won.quickest))
    }

    /// The next position with what is proved of its moves, or `None` if none can be found.
    fn find_next(&mut self) -> Result<Option<Analysis>, TableError> {
        if self.kind == SampleKind::Table && self.beyond_tables == 0 {
            return Ok(None);
        }
        let mixed = self.kind == SampleKind::Both && self.beyond_tables > 0;
        let from_table = self.kind == SampleKind::Table || (mixed && self.seen.len().is_multiple_of(2));
        let turn = self.seen.len() / if mixed { 2 } else { 1 };
        let bands: Vec<_> = BANDS.iter().filter(|band| *band.end() >= self.beyond_tables).collect();
        for _ in 0..ATTEMPTS {
            if self.stop.is_stopped(&**self.analyser.host()) {
                break;
            }
            let candidate = if from_table {
                Some(self.scattered((turn % usize::from(self.beyond_tables)) as u8))
            } else {
                let band = bands[turn % bands.len()];
                self.midgame_position(self.beyond_tables.max(*band.start()), *band.end())?
            };
            let Some(position) = candidate.filter(|p| p.winner().is_none() && !self.seen.contains(p)) else { continue };
            let analysis = match from_table {
                true => Some(self.analyser.analyse(&position, &nodes(0).with_time(Duration::ZERO))?),
                false => self.prove(&position)?,
            };
            let can_go_wrong = |won: &Analysis| won.moves_with(Outcome::Loss).next().is_some();
            if let Some(won) = analysis.filter(|won| won.outcome == Some(Outcome::Win) && can_go_wrong(won)) {
                self.seen.insert(position);
                return Ok(Some(won));
            }
        }
        Ok(None)
    }
}
