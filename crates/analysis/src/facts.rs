//! The evidence about a position and its moves, and what follows from it for the position.

use crate::analysis::{Replies, Source};
use crate::evidence::{Evidence, Known, Length};
use crate::limits::Limits;
use kauri_prover::{Goal, Margins};
use kauri_rules::{Move, Outcome, Position, Side, Sowing};

#[derive(Clone, Debug)]
pub struct MoveFacts {
    pub played: Move,
    pub sowing: Sowing,
    pub known: Known,
    pub replies: Option<Replies>,
}

impl MoveFacts {
    /// Where the opponent's replies lead, if the move loses and they are not counted yet.
    pub fn open_replies(&self) -> Option<Vec<Position>> {
        let next = self.sowing.position;
        let is_answered = next.winner().is_none() && next.to_move() != self.played.side();
        let is_wanted = is_answered && self.replies.is_none() && self.known.outcome() == Some(Outcome::Loss);
        is_wanted.then(|| next.sowings().map(|(_, sowing)| sowing.position).collect())
    }

    /// The count, given who wins after each reply.
    pub fn replies_won_by(&self, winners: &[Side]) -> Replies {
        let winning = winners.iter().filter(|&&winner| winner != self.played.side()).count();
        Replies { winning: winning as u8, all: winners.len() as u8 }
    }
}

/// What a search guesses. It orders the moves that are not proved, and never becomes an outcome.
#[derive(Clone, Debug)]
pub struct Guess {
    /// The final margin, in hundredths of a seed.
    pub centiseeds: i32,
    /// The pits that are not proved lost, most promising first.
    pub pits: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Facts {
    pub position: Position,
    /// About the position itself.
    pub known: Known,
    /// In pit order.
    pub moves: Vec<MoveFacts>,
    pub guess: Option<Guess>,
    /// Only where they are asked for.
    pub margins: Option<Margins>,
}

/// The proved result of a position.
#[derive(Clone, Copy, Debug)]
pub struct Conclusion {
    pub outcome: Outcome,
    pub source: Source,
    pub length: Option<Length>,
}

impl Facts {
    /// No evidence yet.
    pub fn new(position: &Position) -> Facts {
        let moves = position.sowings().map(|(played, sowing)| MoveFacts {
            played,
            sowing,
            known: Known::default(),
            replies: None,
        });
        Facts { position: *position, known: Known::default(), moves: moves.collect(), guess: None, margins: None }
    }

    pub fn conclusion(&self) -> Option<Conclusion> {
        match self.known.strongest() {
            Some(evidence) => {
                Some(Conclusion { outcome: evidence.outcome(), source: evidence.source(), length: self.known.length() })
            }
            None => self.conclusion_from_moves(),
        }
    }

    /// One move wins, or every move loses.
    fn conclusion_from_moves(&self) -> Option<Conclusion> {
        let moves_with = |outcome| self.moves.iter().map(|m| &m.known).filter(move |m| m.outcome() == Some(outcome));
        let shortest_win = moves_with(Outcome::Win).min_by_key(|known| known.length_of_move().plies);
        let (outcome, needed) = match shortest_win {
            Some(winning) => (Outcome::Win, vec![winning]),
            None => (Outcome::Loss, moves_with(Outcome::Loss).collect()),
        };
        if outcome == Outcome::Loss && needed.len() < self.moves.len() {
            return None;
        }
        let mut sources = needed.iter().filter_map(|known| known.strongest()).map(Evidence::source);
        if let Some(source) = sources.find(|source| matches!(source, Source::Book | Source::Work)) {
            return Some(Conclusion { outcome, source, length: None });
        }
        let lengths = needed.iter().map(|known| known.length_of_move());
        let length = lengths.reduce(|a, b| Length { plies: a.plies.max(b.plies), to: a.to.max(b.to) });
        Some(Conclusion { outcome, source: Source::Search, length })
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.conclusion().map(|conclusion| conclusion.outcome)
    }

    /// Whether a search of the position itself could add nothing: neither its proof, nor a better move to play.
    pub fn is_position_settled(&self) -> bool {
        let is_looked_up = self.conclusion().is_some_and(|conclusion| conclusion.source != Source::Search);
        is_looked_up || self.known.strongest().is_some()
    }

    /// What is left for a search to find out, if anything.
    pub fn goal(&self, limits: &Limits) -> Option<Goal> {
        let position = !self.is_position_settled();
        let has_open_moves = self.moves.iter().any(|m| m.known.outcome().is_none());
        let lacks_progress =
            self.known.searched().is_some_and(|own| own.outcome() == Outcome::Win && !own.makes_progress());
        let moves = !limits.position_only && (position || has_open_moves || lacks_progress);
        (position || moves).then_some(Goal { position, moves, depth: limits.depth })
    }
}
