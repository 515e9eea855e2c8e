//! A won position to ask players about.

use super::judge::{AuditError, Judge, Player, ask};
use crate::analysis::{Analysis, MoveAnalysis, Source};
use kauri_records::Game;
use kauri_rules::{Move, Outcome, Position};
use std::ops::RangeInclusive;

/// The groups of seed counts that are reported together. Table positions are reported by their own count.
pub(super) const BANDS: [RangeInclusive<u8>; 5] = [0..=9, 10..=14, 15..=24, 25..=39, 40..=60];

/// What each move gets before any is played. It bounds the work on moves that nobody may choose.
const SURVEY_NODES: u64 = 100_000;

/// Positions that are reported together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Group {
    /// The fewest seeds on the board.
    pub min_seeds: u8,
    /// The most.
    pub max_seeds: u8,
    /// Whether a table covers them.
    pub in_table: bool,
}

/// A position that is open and proved won. All its moves get a short search before any player is asked.
#[derive(Clone, Debug)]
pub struct Case {
    pub(super) analysis: Analysis,
    pub(super) group: Group,
    /// The chances that a move drawn at random is proved by those searches to keep the win, and to throw it away.
    pub(super) chances: [f64; 2],
}

impl Judge {
    /// Tries to prove a move that is still open.
    pub(super) fn settle<E>(&mut self, m: &mut MoveAnalysis, nodes: Option<u64>) -> Result<(), AuditError<E>> {
        if m.outcome.is_none() {
            let winner = self.analyse(&m.sowing.position, None, nodes)?.winner();
            m.outcome = winner.map(|winner| Outcome::win_if(winner == m.played.side()));
        }
        Ok(())
    }

    /// [`case`](Self::case) for a position that is yet to be proved.
    pub fn prove<E>(&mut self, position: &Position) -> Result<Option<Case>, AuditError<E>> {
        let analysis = self.analyse(position, None, None)?;
        self.case(analysis)
    }

    /// Surveys the moves that `analysis` leaves open. `None` unless it shows a position that is open and won.
    pub fn case<E>(&mut self, mut analysis: Analysis) -> Result<Option<Case>, AuditError<E>> {
        let position = analysis.position;
        if analysis.outcome != Some(Outcome::Win) || position.winner().is_some() {
            return Ok(None);
        }
        analysis.moves.iter_mut().try_for_each(|m| self.settle(m, Some(SURVEY_NODES)))?;
        let share = |outcome| analysis.moves_with(outcome).count() as f64 / analysis.moves.len() as f64;
        let chances = [Outcome::Win, Outcome::Loss].map(share);
        let (seeds, cowries) = (position.seeds_on_board(), position.cowries().iter().sum());
        let band = BANDS.iter().find(|band| band.contains(&seeds)).expect("the bands cover every count");
        let fewest = (*band.start()..=seeds).find(|&fewer| !self.solver.tables.covers(cowries, fewer)).unwrap_or(seeds);
        let in_table = analysis.source == Source::Table;
        let (min_seeds, max_seeds) = if in_table { (seeds, seeds) } else { (fewest, *band.end()) };
        Ok(Some(Case { analysis, chances, group: Group { min_seeds, max_seeds, in_table } }))
    }
}

impl Case {
    /// The position.
    pub fn position(&self) -> Position {
        self.analysis.position
    }

    /// The player's move, which is legal.
    pub fn ask<P: Player>(&self, player: &mut P) -> Result<Move, AuditError<P::Error>> {
        player.new_game();
        Ok(ask(player, &Game::new(self.position()))?.0)
    }

    pub(super) fn judged(&self, played: Move) -> Option<&MoveAnalysis> {
        self.analysis.moves.iter().find(|m| m.played == played)
    }
}
