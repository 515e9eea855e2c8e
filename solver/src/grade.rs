//! Judging the moves of a game from tables and proofs.

use crate::analysis::{Analysis, Estimate};
use crate::limits::Limits;
use crate::quick;
use crate::solver::Solver;
use crate::tables::Tables;
use kauri_records::{Game, Gradable};
use kauri_rules::{Move, Outcome, Position, Side, Value};
use kauri_tablebase::TableError;

/// What a move did to the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// It keeps the table value, or is in a table and a quickest way to force the win within 7 plies.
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
    pub better: Vec<Move>,
    /// A guess at the position before the move, only where `before` is `None` and a search ran.
    pub estimate: Option<Estimate>,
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
        let turns = proved.windows(2).filter(|pair| pair[0].1 != pair[1].1 && pair[1].0 - pair[0].0 > 1);
        let hidden = turns.filter_map(|pair| {
            let [(from, side), (to, _)] = [pair[0], pair[1]];
            let own = || (from..to).filter(|&at| self.moves[at].played.side() == side);
            Some(HiddenBlunder { side, first_ply: own().next()? + 1, last_ply: own().next_back()? + 1 })
        });
        hidden.collect()
    }

    /// Who gave up: the player who is proved lost at the end of an undecided game, if the record has a result that
    /// does not say otherwise.
    pub fn resigned(&self, game: &Game) -> Option<Side> {
        let winner = (*self.winners.last()?).filter(|_| game.end().winner().is_none())?;
        let (south, north) = game.tag("Result")?.split_once(['-', '–', ':'])?;
        let agrees = match (south.trim().parse::<u8>().ok()?, north.trim().parse::<u8>().ok()?) {
            (1, 0) => winner == Side::South,
            (0, 1) => winner == Side::North,
            _ => true,
        };
        agrees.then_some(winner.opponent())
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

    /// How many of a player's moves got this verdict.
    pub fn count(&self, side: Side, verdict: Verdict) -> usize {
        self.moves.iter().filter(|grade| grade.played.side() == side && grade.verdict == verdict).count()
    }
}

/// A search, or just the book if the limits allow none.
fn search(solver: &mut Solver, position: &Position, limits: &Limits) -> Result<Option<Analysis>, TableError> {
    if limits.is_stopped() || limits.time.is_some_and(|time| time.is_zero()) {
        return Ok(solver.book.answer(position));
    }
    solver.analyse_moves(position, limits).map(Some)
}

fn winning_moves(analysis: Option<Analysis>) -> Vec<Move> {
    analysis.map_or(Vec::new(), |analysis| analysis.moves_with(Outcome::Win).collect())
}

impl Solver {
    /// Judges every move, from the last to the first so that later proofs help earlier ones.
    ///
    /// `limits` apply to each position; a blunder gets them once more, to find the other winning moves. Once
    /// `limits.stop` is set, the moves that remain are judged from tables and rules alone. `progress` is told how
    /// many positions are done and how many there are.
    ///
    /// ```
    /// use kauri_solver::{Limits, Records, Solver, SolverOptions, Tables, Verdict};
    ///
    /// let record = "0:1,0:1,0:0,0:0,0:2,1:1/0:1,2:0,0:0,1:1,0:3,0:2 29-27 s\n1. f";
    /// let game = Records::new(record.as_bytes()).next().unwrap()?;
    /// let mut solver = Solver::new(Tables::none().into(), &SolverOptions::default());
    /// let grading = solver.grade(&game, &Limits::default().with_nodes(10_000), &mut |_, _| {})?;
    /// assert_eq!(grading.moves[0].verdict, Verdict::Sound);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn grade(
        &mut self,
        game: &Game,
        limits: &Limits,
        progress: &mut dyn FnMut(usize, usize),
    ) -> Result<Grading, TableError> {
        game.grade(&self.tables.clone(), self, limits, progress)
    }
}

impl Gradable<Solver> for Game {
    type Tables = Tables;
    type Limits = Limits;
    type Result = Result<Grading, TableError>;

    fn grade_with(
        &self,
        tables: &Tables,
        solver: &mut Solver,
        limits: &Limits,
        progress: &mut dyn FnMut(usize, usize),
    ) -> Result<Grading, TableError> {
        let positions: Vec<Position> = self.positions().collect();
        let values = positions.iter().map(|position| tables.value(position)).collect::<Result<Vec<_>, _>>()?;
        let mut winners = vec![None; positions.len()];
        let mut estimates = vec![None; positions.len()];
        let mut known_wins = vec![Vec::new(); positions.len()];
        let position_only = Limits { position_only: true, ..limits.clone() };
        for (at, position) in positions.iter().enumerate().rev() {
            progress(positions.len() - 1 - at, positions.len());
            let mover = position.to_move();
            let next = winners.get(at + 1).copied().flatten();
            winners[at] = values[at]
                .map(|value| value.outcome(position.lead()).winner(mover))
                .or(position.winner())
                .or(next.filter(|&next| next == mover || position.moves().count() == 1));
            if winners[at].is_some() {
                continue;
            }
            let Some(analysis) = search(solver, position, &position_only)? else { continue };
            winners[at] = analysis.winner();
            estimates[at] = analysis.estimate;
            let played = analysis.moves.iter().find(|m| self.plies.get(at).is_some_and(|ply| ply.played == m.played));
            if let Some(outcome) = played.and_then(|m| m.outcome) {
                winners[at + 1] = Some(outcome.winner(mover));
            }
            known_wins[at] = winning_moves(Some(analysis));
        }

        let mut moves = Vec::with_capacity(self.plies.len());
        for (at, (ply, position)) in self.plies.iter().zip(&positions).enumerate() {
            let mover = position.to_move();
            // Every move from a lost position loses, and an only move changes nothing.
            if winners[at] == Some(mover.opponent()) || position.moves().count() == 1 {
                winners[at + 1] = winners[at + 1].or(winners[at]);
            }
            let [before, after] = [at, at + 1].map(|at| winners[at].map(|winner| Outcome::win_if(winner == mover)));
            let (value_before, value_after) = (values[at], tables.files.move_value(mover, &ply.sowing)?);
            let verdict = match (before.zip(after), value_before.zip(value_after)) {
                (None, _) => Verdict::Unknown,
                (Some((Outcome::Win, Outcome::Loss)), _) => Verdict::Blunder,
                (_, Some((best, got))) if got < best && !quick::is_quickest(position, &ply.sowing.position) => {
                    Verdict::Inaccuracy
                }
                (_, Some(_)) => Verdict::Optimal,
                (_, None) => Verdict::Sound,
            };
            let mut better = Vec::new();
            if matches!(verdict, Verdict::Blunder | Verdict::Inaccuracy) {
                for (other, sowing) in position.sowings() {
                    let value = tables.files.move_value(mover, &sowing)?;
                    if value.is_some() && value == value_before {
                        better.push(other);
                    }
                }
            }
            if verdict == Verdict::Blunder && better.is_empty() {
                let every_move = Limits { position_only: false, ..limits.clone() };
                better = winning_moves(search(solver, position, &every_move)?);
                better.append(&mut known_wins[at]);
                better.sort();
                better.dedup();
            }
            let estimate = estimates[at].filter(|_| before.is_none());
            moves.push(Grade {
                played: ply.played,
                verdict,
                before,
                after,
                value_before,
                value_after,
                better,
                estimate,
            });
        }
        progress(positions.len(), positions.len());
        Ok(Grading { moves, winners })
    }
}
