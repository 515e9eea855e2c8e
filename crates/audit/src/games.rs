//! Whole games between a player and the judge.

use crate::judge::{AuditError, Judge, Player, ask};
use crate::mistakes::Mistake;
use crate::share::Share;
use fastrand::Rng;
use kauri_analysis::Opponent;
use kauri_grading::{Costs, Grading, HiddenBlunder, Verdict};
use kauri_records::Game;
use kauri_rules::{Position, Side};
use std::time::Duration;

/// The figures of an audit on whole games, all from the player's view.
///
/// ```
/// use kauri_solver::audit::{Judge, Match};
/// use kauri_solver::{Limits, Position, Solver, SolverOptions, Tables};
///
/// let solver = Solver::new(Tables::none().into(), &SolverOptions::default());
/// let (mut judge, mut games) = (Judge::new(solver, Limits::default().with_nodes(5_000)), Match::default());
/// let (mut game, side) = Match::opening(1, 0, 2);
/// games.play(&mut judge, &mut |position: &Position| position.moves().next().unwrap(), side, None, &mut game)?;
/// assert_eq!((games.losses, game.end().winner()), (1, Some(side.opponent())));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Match {
    /// Games won.
    pub wins: u64,
    /// Games lost.
    pub losses: u64,
    /// Games cut off at [`MAX_PLIES`](Self::MAX_PLIES), and scored by the stores.
    pub endless: u64,
    /// Those of them with level stores.
    pub level: u64,
    /// The player's moves.
    pub moves: u64,
    /// The wins that it threw away.
    pub thrown: u64,
    /// Those of them that are proved to lie among moves that were not judged.
    pub hidden: u64,
    /// Its moves that were not judged.
    pub unknown: u64,
    /// The plies of each game.
    pub lengths: Vec<u64>,
    /// The ten worst.
    pub mistakes: Vec<Mistake>,
    /// The seeds that its moves gave up.
    pub costs: Costs,
    /// Who plays against it, if not the judge.
    pub opponent: Option<Opponent>,
    /// The legal moves of all positions played from.
    choices: u64,
}

impl Match {
    /// A game this long counts as endless, so the stores stand.
    pub const MAX_PLIES: usize = 600;

    /// A match in which `opponent` plays in place of the judge, who still grades the games.
    pub fn against(opponent: Opponent) -> Match {
        Match { opponent: Some(opponent), ..Match::default() }
    }

    /// The random start of game `index`, and the player's side in it. Both games of a pair get the same moves.
    pub fn opening(seed: u64, index: u32, plies: u8) -> (Game, Side) {
        let mut random = Rng::with_seed(Rng::with_seed(seed).u64(..).wrapping_add((index / 2).into()));
        let mut game = Game::new(Position::START);
        while game.plies.len() < plies.into() && game.end().winner().is_none() {
            let moves: Vec<_> = game.end().moves().collect();
            game.play(moves[usize::from(random.u8(..moves.len() as u8))]).expect("the move is legal");
        }
        game.plies.last_mut().into_iter().for_each(|last| last.comments.push("end of the random opening".into()));
        (game, if index.is_multiple_of(2) { Side::South } else { Side::North })
    }

    /// Plays `game` out, grades it and counts it. The judge takes `own_time` a move, or else its usual limits.
    ///
    /// The moves that `game` already has are not held against the player. After an error it has the moves so far, and
    /// is not counted.
    pub fn play<P: Player>(
        &mut self,
        judge: &mut Judge,
        player: &mut P,
        side: Side,
        own_time: Option<Duration>,
        game: &mut Game,
    ) -> Result<Grading, AuditError<P::Error>> {
        let given_plies = game.plies.len();
        player.new_game();
        while game.end().winner().is_none() && game.plies.len() < Match::MAX_PLIES {
            let chosen = if game.end().to_move() == side {
                ask(player, game)?
            } else if let Some(opponent) = &mut self.opponent {
                opponent.choose(&game.end()).expect("an open game has a move")
            } else {
                let history: Vec<Position> = game.positions().collect();
                judge.analyse(&game.end(), own_time, None)?.move_to_play(&history).expect("an open game has a move")
            };
            game.play(chosen).expect("both players' moves are legal");
        }
        let grading = judge.grade(game)?;
        self.count_result(game, side);
        for (at, (position, grade)) in game.positions().zip(&grading.moves).enumerate() {
            self.choices += position.moves().count() as u64;
            if at < given_plies || position.to_move() != side {
                continue;
            }
            self.moves += 1;
            self.costs.add(grade.move_cost.seeds);
            self.unknown += u64::from(grade.verdict == Verdict::Unknown);
            if grade.verdict == Verdict::Blunder {
                self.thrown += 1;
                Mistake::new(position, grade.played, grade.better.clone(), grade.move_cost.seeds)
                    .add_to(&mut self.mistakes);
            }
        }
        // A range that begins among the given moves may owe its blunder to them.
        let is_own = |hidden: &&HiddenBlunder| hidden.side == side && hidden.first_ply > given_plies;
        let hidden = grading.hidden_blunders().iter().filter(is_own).count() as u64;
        self.hidden += hidden;
        self.thrown += hidden;
        Ok(grading)
    }

    fn count_result(&mut self, game: &mut Game, side: Side) {
        let end = game.end();
        let lead = end.store(side).cmp(&end.store(side.opponent()));
        if end.winner().is_none() {
            self.endless += 1;
            game.tags
                .push(("Termination".into(), format!("cut off after {} plies; the stores stand", Match::MAX_PLIES)));
        }
        match end.winner().map(|winner| winner == side).or(lead.is_ne().then_some(lead.is_gt())) {
            Some(true) => self.wins += 1,
            Some(false) => self.losses += 1,
            None => self.level += 1,
        }
        self.lengths.push(game.plies.len() as u64);
    }

    /// The games won, of those that were not level.
    pub fn score(&self) -> Share {
        Share { hits: self.wins, trials: self.wins + self.losses }
    }

    /// Wins thrown away a game.
    pub fn thrown_per_game(&self) -> f64 {
        self.thrown as f64 / self.lengths.len() as f64
    }

    /// Plies a game.
    pub fn mean_length(&self) -> f64 {
        self.lengths.iter().sum::<u64>() as f64 / self.lengths.len() as f64
    }

    /// Legal moves a ply.
    pub fn branching(&self) -> f64 {
        self.choices as f64 / self.lengths.iter().sum::<u64>() as f64
    }
}
