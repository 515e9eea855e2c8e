//! The two parties to an audit.

use kauri_analysis::{Analyser, Analysis, Bounded, Limits, MarginGoal, Margins};
use kauri_grading::{Grader, Grading, cost_limits};
use kauri_records::Game;
use kauri_rules::{IllegalMove, Move, Position};
use kauri_tablebase::TableError;
use std::time::Duration;

/// Whatever chooses moves. Any closure from a position to a move is one.
pub trait Player {
    /// Why it gave no move.
    type Error;

    /// Called before each game, and before each single position.
    fn new_game(&mut self) {}

    /// Its move at the end of `game`, which is not decided.
    fn choose(&mut self, game: &Game) -> Result<Move, Self::Error>;
}

impl<F: FnMut(&Position) -> Move> Player for F {
    type Error = std::convert::Infallible;

    fn choose(&mut self, game: &Game) -> Result<Move, Self::Error> {
        Ok(self(&game.end()))
    }
}

/// Why a step of an audit was not finished. The figures so far are unharmed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AuditError<E> {
    /// The player gave no move.
    #[error(transparent)]
    Player(E),
    /// The player gave an illegal move.
    #[error("the move is illegal in {0}: {1}")]
    Illegal(Position, IllegalMove),
    /// A table cannot be read.
    #[error(transparent)]
    Table(#[from] TableError),
    /// The judge's [`Limits::stop`] was set.
    #[error("the audit was stopped")]
    Stopped,
}

/// The player's move, which is legal.
pub(crate) fn ask<P: Player>(player: &mut P, game: &Game) -> Result<Move, AuditError<P::Error>> {
    let played = player.choose(game).map_err(AuditError::Player)?;
    game.end().try_play(played).map_err(|reason| AuditError::Illegal(game.end(), reason))?;
    Ok(played)
}

/// A solver, and what it may spend on judging one position.
#[derive(Debug)]
pub struct Judge {
    pub(crate) analyser: Analyser,
    limits: Limits,
}

impl Judge {
    /// A judge with these limits for each position. With one thread and no time limit, its verdicts repeat exactly.
    pub fn new(solver: impl Into<Analyser>, limits: Limits) -> Judge {
        Judge { analyser: solver.into(), limits: limits.with_position_only(true).with_line(false) }
    }

    fn unless_stopped<T, E>(&self, result: T) -> Result<T, AuditError<E>> {
        if self.limits.is_stopped(&**self.analyser.host()) { Err(AuditError::Stopped) } else { Ok(result) }
    }

    /// With `time` in place of the judge's own, and at most `nodes`, if given.
    pub(crate) fn analyse<E>(
        &mut self,
        position: &Position,
        time: Option<Duration>,
        nodes: Option<u64>,
    ) -> Result<Analysis, AuditError<E>> {
        let mut limits = self.limits.clone();
        limits.time = time.or(limits.time);
        limits.nodes = nodes.into_iter().chain(limits.nodes).min();
        let analysis = self.analyser.analyse(position, &limits)?;
        self.unless_stopped(analysis)
    }

    /// The cost of a legal move. It narrows `margins`, which are of the move's position.
    pub(crate) fn cost<E>(&mut self, margins: &mut Margins, played: Move) -> Result<Bounded, AuditError<E>> {
        let pit = played.pit() as u8;
        self.analyser.narrow(margins, MarginGoal::Cost(pit), &cost_limits(&self.limits, 0.0))?;
        self.unless_stopped(margins.cost(pit))
    }

    pub(crate) fn grade<E>(&mut self, game: &Game) -> Result<Grading, AuditError<E>> {
        let grading = Grader::new(&mut self.analyser, game, &self.limits).grade(&mut |_, _| {})?;
        self.unless_stopped(grading)
    }
}
