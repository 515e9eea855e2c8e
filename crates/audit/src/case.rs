//! A won position to ask players about.

use crate::judge::{AuditError, Judge, Player, ask};
use kauri_analysis::{Analysis, Source};
use kauri_records::Game;
use kauri_rules::{Move, Outcome, Position, Value};
use kauri_sampling::BANDS;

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

/// A move of a [`Case`].
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub played: Move,
    pub next: Position,
    pub outcome: Option<Outcome>,
    pub value: Option<Value>,
}

/// The chances that a move drawn at random is proved to keep the win, and to throw it away.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Chances {
    pub kept: f64,
    pub thrown: f64,
}

/// A position that is open and proved won. All its moves get a short search before any player is asked.
#[derive(Clone, Debug)]
pub struct Case {
    position: Position,
    pub(crate) value: Option<Value>,
    pub(crate) choices: Vec<Choice>,
    pub(crate) group: Group,
    /// By those short searches.
    pub(crate) chances: Chances,
}

impl Judge {
    /// Tries to prove a move that is still open.
    pub(crate) fn settle<E>(&mut self, choice: &mut Choice, nodes: Option<u64>) -> Result<(), AuditError<E>> {
        if choice.outcome.is_none() {
            let winner = self.analyse(&choice.next, None, nodes)?.winner();
            choice.outcome = winner.map(|winner| Outcome::win_if(winner == choice.played.side()));
        }
        Ok(())
    }

    /// [`case`](Self::case) for a position that is yet to be proved.
    pub fn prove<E>(&mut self, position: &Position) -> Result<Option<Case>, AuditError<E>> {
        let analysis = self.analyse(position, None, None)?;
        self.case(analysis)
    }

    /// Surveys the moves that `analysis` leaves open. `None` unless it shows a position that is open and won.
    pub fn case<E>(&mut self, analysis: Analysis) -> Result<Option<Case>, AuditError<E>> {
        let position = analysis.position;
        if analysis.outcome != Some(Outcome::Win) || position.winner().is_some() {
            return Ok(None);
        }
        let mut choices = Vec::new();
        for m in &analysis.moves {
            let mut choice = Choice { played: m.played, next: m.sowing.position, outcome: m.outcome, value: m.value };
            self.settle(&mut choice, Some(SURVEY_NODES))?;
            choices.push(choice);
        }
        let count = |outcome| choices.iter().filter(|choice| choice.outcome == Some(outcome)).count() as f64;
        let all = choices.len() as f64;
        let chances = Chances { kept: count(Outcome::Win) / all, thrown: count(Outcome::Loss) / all };
        Ok(Some(Case { position, value: analysis.value, choices, group: self.group(&analysis), chances }))
    }

    /// Table positions are reported by their own count of seeds, and others by their band.
    fn group(&self, analysis: &Analysis) -> Group {
        let seeds = analysis.position.seeds_on_board();
        if analysis.source == Source::Table {
            return Group { min_seeds: seeds, max_seeds: seeds, in_table: true };
        }
        let cowries = analysis.position.board().cowrie_count();
        let tables = self.analyser.host().tables();
        let band = BANDS.iter().find(|band| band.contains(&seeds)).expect("the bands cover every count");
        let min_seeds = (*band.start()..=seeds).find(|&fewer| !tables.covers(cowries, fewer)).unwrap_or(seeds);
        Group { min_seeds, max_seeds: *band.end(), in_table: false }
    }
}

impl Case {
    /// The position.
    pub fn position(&self) -> Position {
        self.position
    }

    /// The player's move, which is legal.
    pub fn ask<P: Player>(&self, player: &mut P) -> Result<Move, AuditError<P::Error>> {
        player.new_game();
        ask(player, &Game::new(self.position))
    }

    /// The moves that are proved to win, in pit order.
    pub(crate) fn winning(&self) -> Vec<Move> {
        let winning = self.choices.iter().filter(|choice| choice.outcome == Some(Outcome::Win));
        let mut moves: Vec<Move> = winning.map(|choice| choice.played).collect();
        moves.sort();
        moves
    }
}
