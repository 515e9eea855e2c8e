//! The JSON form of a graded game, and of what a client hands back of one.

use super::bounds::{Cost, Costs, Net};
use super::names::{Outcome, Side, Verdict};
use super::record::{Annotations, Remarks, Unread};
use kauri_grading::{Earlier, Grade, Grading, MoveCost};
use kauri_records::{Game, Ply};
use kauri_rules::{Move, Position};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What a move gave up.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Costing {
    #[serde(flatten)]
    cost: Cost,
    #[serde(flatten)]
    net: Net,
    cheaper: Vec<char>,
    suggested: Option<char>,
}

impl Costing {
    fn new(cost: &MoveCost) -> Costing {
        Costing {
            cost: cost.seeds.into(),
            net: cost.net.into(),
            cheaper: cost.cheaper.iter().map(|cheaper| cheaper.letter()).collect(),
            suggested: cost.suggested.map(Move::letter),
        }
    }

    fn read(&self) -> Result<MoveCost, String> {
        let cheaper = self.cheaper.iter().copied().map(read_move).collect::<Result<_, _>>()?;
        let suggested = self.suggested.map(read_move).transpose()?;
        Ok(MoveCost::from_parts((&self.cost).into(), (&self.net).into(), cheaper, suggested))
    }
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct CheckMove {
    ply: usize,
    number: usize,
    side: Side,
    #[serde(rename = "move")]
    played: char,
    position: String,
    before: Outcome,
    after: Outcome,
    #[serde(with = "Verdict")]
    #[cfg_attr(test, ts(as = "Verdict"))]
    verdict: kauri_grading::Verdict,
    better: Vec<char>,
    won: u8,
    given: u8,
    net_before: Option<i8>,
    tiebreak_before: Option<Outcome>,
    net_after: Option<i8>,
    tiebreak_after: Option<Outcome>,
    /// The guessed final margin in seeds for the mover, before the move.
    estimate: Option<f64>,
    #[serde(flatten)]
    costing: Costing,
    likely_blunder: bool,
    #[serde(flatten)]
    annotations: Annotations,
}

impl CheckMove {
    fn new(ply: usize, number: usize, written: &Ply, grade: &Grade) -> CheckMove {
        CheckMove {
            ply,
            number,
            side: grade.played.side().into(),
            played: grade.played.letter(),
            position: written.sowing.position.to_string(),
            before: Outcome::of(grade.before),
            after: Outcome::of(grade.after),
            verdict: grade.verdict,
            better: grade.better.iter().map(|better| better.letter()).collect(),
            won: written.sowing.won,
            given: written.sowing.given,
            net_before: grade.value_before.map(|value| value.net),
            tiebreak_before: grade.value_before.map(|value| Outcome::of(value.tiebreak)),
            net_after: grade.value_after.map(|value| value.net),
            tiebreak_after: grade.value_after.map(|value| Outcome::of(value.tiebreak)),
            estimate: grade.estimate.map(|estimate| f64::from(estimate.centiseeds) / 100.0),
            costing: Costing::new(&grade.move_cost),
            likely_blunder: grade.likely_blunder,
            annotations: Annotations::new(written),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct HiddenBlunder {
    side: Side,
    first_ply: usize,
    last_ply: usize,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Won {
    ply: usize,
    winner: Side,
}

/// One game of `kauri check --json` and of `POST /api/check`.
///
/// ```
/// use kauri_solver::{Limits, Records, Solver, SolverOptions, Tables, json::Check};
///
/// let game = Records::new("1. a B".as_bytes()).next().unwrap()?;
/// let mut solver = Solver::new(Tables::none().into(), &SolverOptions::default());
/// let grading = solver.grade(&game, &Limits::default().with_nodes(100), &mut |_, _| {})?;
/// assert_eq!(serde_json::to_value(Check::new(&game, &grading))?["moves"][1]["move"], "B");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Check {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    file: Option<String>,
    input_line: usize,
    title: Option<String>,
    tags: BTreeMap<String, String>,
    comments: Vec<String>,
    start: String,
    moves: Vec<CheckMove>,
    #[serde(rename = "final")]
    end: String,
    winner: Option<Side>,
    resigned: Option<Side>,
    proved_winners: Vec<Option<Side>>,
    hidden_blunders: Vec<HiddenBlunder>,
    first_won: Option<Won>,
    won_for_good: Option<Won>,
    summary: BTreeMap<&'static str, BTreeMap<&'static str, usize>>,
    costs: BTreeMap<&'static str, Costs>,
    costliest: Vec<usize>,
    #[serde(flatten)]
    remarks: Remarks,
}

impl Check {
    /// Names the file that the game was read from.
    #[must_use]
    pub fn with_file(self, file: &str) -> Check {
        Check { file: Some(file.to_owned()), ..self }
    }

    /// The form of `game`, whose grading this must be.
    pub fn new(game: &Game, grading: &Grading) -> Check {
        let numbers = game.move_numbers();
        let graded = game.plies.iter().zip(&grading.moves).enumerate();
        let won = |(ply, winner): (usize, kauri_rules::Side)| Won { ply, winner: winner.into() };
        let hidden = |blunder: kauri_grading::HiddenBlunder| HiddenBlunder {
            side: blunder.side.into(),
            first_ply: blunder.first_ply,
            last_ply: blunder.last_ply,
        };
        let counts = |side| kauri_grading::Verdict::ALL.map(|verdict| (verdict.name(), grading.count(side, verdict)));
        let sides = [kauri_rules::Side::South, kauri_rules::Side::North];
        Check {
            file: None,
            input_line: game.line,
            title: game.title.clone(),
            tags: game.tags.iter().cloned().collect(),
            comments: game.comments.clone(),
            start: game.start.to_string(),
            moves: graded.map(|(at, (written, grade))| CheckMove::new(at + 1, numbers[at], written, grade)).collect(),
            end: game.end().to_string(),
            winner: game.end().winner().map(Side::from),
            resigned: grading.resigned(game).map(Side::from),
            proved_winners: grading.winners.iter().map(|winner| winner.map(Side::from)).collect(),
            hidden_blunders: grading.hidden_blunders().into_iter().map(hidden).collect(),
            first_won: grading.first_won().map(won),
            won_for_good: grading.won_for_good().map(won),
            summary: sides.map(|side| (side.name(), counts(side).into())).into(),
            costs: sides.map(|side| (side.name(), grading.costs(side).into())).into(),
            costliest: grading.costliest(),
            remarks: Remarks::new(game),
        }
    }
}

/// One entry of a reply about the games of a record.
#[derive(Serialize)]
#[serde(untagged)]
pub enum OfGame<T> {
    Read(T),
    Unread(Unread),
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct GradedMove {
    #[serde(rename = "move")]
    played: char,
    #[serde(default)]
    before: Outcome,
    #[serde(default)]
    after: Outcome,
    #[serde(default)]
    better: Vec<char>,
    #[serde(flatten)]
    #[cfg_attr(test, ts(skip))]
    costing: Option<Costing>,
}

/// The body of `POST /api/review`: a line of moves, with what earlier replies proved of them.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GradedLine {
    start: String,
    #[serde(default)]
    tags: BTreeMap<String, String>,
    moves: Vec<GradedMove>,
}

pub(super) fn read_move(letter: char) -> Result<Move, String> {
    Move::from_letter(letter).ok_or_else(|| format!("{letter:?} is no pit"))
}

impl GradedLine {
    pub fn game(&self, reduced: bool) -> Result<Game, String> {
        let (start, _) = Position::read(&self.start, reduced).map_err(|error| format!("start: {error}"))?;
        let mut game = Game::new(start);
        game.tags = self.tags.clone().into_iter().collect();
        for (at, graded) in self.moves.iter().enumerate() {
            let played = read_move(graded.played).and_then(|played| game.play(played).map_err(|e| e.to_string()));
            played.map_err(|error| format!("moves[{at}]: {error}"))?;
        }
        Ok(game)
    }

    pub fn earlier(&self) -> Result<Vec<Earlier>, String> {
        let earlier = |(at, graded): (usize, &GradedMove)| {
            let better: Result<_, _> = graded.better.iter().copied().map(read_move).collect();
            let better = better.map_err(|error| format!("moves[{at}].better: {error}"))?;
            let cost = graded.costing.as_ref().map(Costing::read).transpose();
            let cost = cost.map_err(|error| format!("moves[{at}]: {error}"))?;
            Ok(Earlier { before: graded.before.proved(), after: graded.after.proved(), better, cost })
        };
        self.moves.iter().enumerate().map(earlier).collect()
    }
}
