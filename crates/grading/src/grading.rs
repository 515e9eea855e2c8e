//! The judgement of a game, and what follows from it.

use crate::cost::{Costs, MoveCost};
use kauri_analysis::{Centiseeds, Estimate};
use kauri_records::Game;
use kauri_rules::{Move, Outcome, Side, Value};

/// At most this many moves of each player are pointed out for their cost, and only if it is at least this.
const COSTLIEST: usize = 3;
const COSTLY: Centiseeds = 400;

/// What a move did to the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// It keeps the table value. In a table, a quickest way to force the win within 7 plies counts too, and so does a
    /// longest defence where another move loses within 7.
    Optimal,
    /// It is proved not to change the winner; the margin is unknown.
    Sound,
    /// The winner is the same, but the table value is worse.
    Inaccuracy,
    /// A proved win became a proved loss.
    Blunder,
    /// Not proved either way.
    Unknown,
}

impl Verdict {
    /// Every verdict, in the order of a summary.
    pub const ALL: [Verdict; 5] =
        [Verdict::Optimal, Verdict::Sound, Verdict::Inaccuracy, Verdict::Blunder, Verdict::Unknown];

    /// The name in lower case.
    pub fn name(self) -> &'static str {
        ["optimal", "sound", "inaccuracy", "blunder", "unknown"][self as usize]
    }
}

/// The judgement of one move. Everything is from the view of the player who made it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grade {
    /// The move.
    pub played: Move,
    /// The verdict.
    pub verdict: Verdict,
    /// The proved result before the move.
    pub before: Option<Outcome>,
    /// The proved result after it.
    pub after: Option<Outcome>,
    /// The table value before the move.
    pub value_before: Option<Value>,
    /// The table value of the move, its own captures included.
    pub value_after: Option<Value>,
    /// For a blunder or an inaccuracy: the moves that keep the table value, or else those proved to win.
    /// In a lost position none loses sooner than the move played; the longest defences stand in if all would.
    pub better: Vec<Move>,
    /// A guess at the position before the move, only where `before` is `None` and a search ran.
    pub estimate: Option<Estimate>,
    /// The seeds that it gave up.
    pub move_cost: MoveCost,
    /// A guess, only where the verdict is unknown: the best move seems to win, and this one to lose.
    pub likely_blunder: bool,
}

/// The judgement of a game.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grading {
    /// One for each ply.
    pub moves: Vec<Grade>,
    /// Who is proved to win each of [`Game::positions`] with best play.
    pub winners: Vec<Option<Side>>,
}

/// Moves that are not judged, although one of them is sure to be a blunder: a proved win lies before, and a loss after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HiddenBlunder {
    /// Who threw the win away.
    pub side: Side,
    /// The first ply of that player's that it may be, from 1.
    pub first_ply: usize,
    /// The last.
    pub last_ply: usize,
}

impl Grading {
    /// The blunders that are proved to be there, but not found.
    pub fn hidden_blunders(&self) -> Vec<HiddenBlunder> {
        let proved: Vec<_> = self.winners.iter().enumerate().filter_map(|(at, &side)| Some((at, side?))).collect();
        let between = |pair: &[(usize, Side)]| {
            let &[(from, side), (to, next_winner)] = pair else { return None };
            if side == next_winner || to == from + 1 {
                return None;
            }
            let own = || (from..to).filter(|&at| self.moves[at].played.side() == side);
            Some(HiddenBlunder { side, first_ply: own().next()? + 1, last_ply: own().next_back()? + 1 })
        };
        proved.windows(2).filter_map(between).collect()
    }

    /// Who gave up an undecided game: the loser by its `Result`, if its `Termination` says so, or if it names no other
    /// cause and that player is proved lost at the end.
    pub fn resigned(&self, game: &Game) -> Option<Side> {
        let winner = game.recorded_winner().filter(|_| game.end().winner().is_none())?;
        let termination = game.tag("Termination").unwrap_or_default().trim().to_lowercase();
        let names_no_cause = ["", "?", "normal"].contains(&termination.as_str());
        let is_proved = self.winners.last() == Some(&Some(winner));
        (termination.contains("resign") || (names_no_cause && is_proved)).then_some(winner.opponent())
    }

    /// The number of plies after which a win is first proved, and for whom.
    pub fn first_won(&self) -> Option<(usize, Side)> {
        self.winners.iter().enumerate().find_map(|(plies, winner)| Some((plies, (*winner)?)))
    }

    /// The number of plies after which one player is proved to be winning in every position to the end.
    pub fn won_for_good(&self) -> Option<(usize, Side)> {
        let winner = (*self.winners.last()?)?;
        Some((self.winners.iter().rposition(|&other| other != Some(winner)).map_or(0, |at| at + 1), winner))
    }

    /// The costs of a player's moves.
    pub fn costs(&self, side: Side) -> Costs {
        self.moves.iter().filter(|grade| grade.played.side() == side).map(|grade| grade.move_cost.seeds).collect()
    }

    /// The plies, from 1, of each player's three costliest moves, as far as they cost 4 seeds or more. They are in the
    /// order of their proved or guessed cost, the greatest first.
    pub fn costliest(&self) -> Vec<usize> {
        let cost = |ply: usize| self.moves[ply - 1].move_cost.seeds.centiseeds();
        let mut plies: Vec<usize> = (1..=self.moves.len()).filter(|&ply| cost(ply) >= COSTLY).collect();
        plies.sort_by_key(|&ply| -cost(ply));
        let mut counts = [0; 2];
        plies.retain(|&ply| {
            let count = &mut counts[self.moves[ply - 1].played.side() as usize];
            *count += 1;
            *count <= COSTLIEST
        });
        plies
    }

    /// How many of a player's moves got this verdict.
    pub fn count(&self, side: Side, verdict: Verdict) -> usize {
        self.moves.iter().filter(|grade| grade.played.side() == side && grade.verdict == verdict).count()
    }
}
