//! The JSON form of a graded game.

use super::record::{Remarks, variations};
use crate::grade::{Grading, Verdict};
use kauri_records::Game;
use kauri_rules::{Outcome, Side, Value};
use serde::Serialize;
use serde_json::json;
use std::collections::BTreeMap;

#[derive(Clone, Debug, Serialize)]
struct CheckMove {
    ply: usize,
    number: usize,
    side: &'static str,
    #[serde(rename = "move")]
    played: char,
    position: String,
    before: &'static str,
    after: &'static str,
    verdict: &'static str,
    better: Vec<char>,
    won: u8,
    given: u8,
    net_before: Option<i8>,
    tiebreak_before: Option<&'static str>,
    net_after: Option<i8>,
    tiebreak_after: Option<&'static str>,
    /// The guessed final margin in seeds for the mover, before the move.
    estimate: Option<f64>,
    mark: String,
    glyphs: Vec<String>,
    comments: Vec<String>,
    variations: Vec<serde_json::Value>,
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
pub struct Check {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    input_line: usize,
    title: Option<String>,
    tags: BTreeMap<String, String>,
    comments: Vec<String>,
    start: String,
    moves: Vec<CheckMove>,
    #[serde(rename = "final")]
    end: String,
    winner: Option<&'static str>,
    resigned: Option<&'static str>,
    hidden_blunders: Vec<serde_json::Value>,
    first_won: Option<serde_json::Value>,
    won_for_good: Option<serde_json::Value>,
    summary: BTreeMap<&'static str, BTreeMap<&'static str, usize>>,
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
        let tiebreak = |value: Option<Value>| value.map(|value| value.tiebreak.name());
        let moves = game.plies.iter().zip(&grading.moves).zip(game.move_numbers()).zip(1..);
        let moves = moves.map(|(((written, grade), number), ply)| CheckMove {
            ply,
            number,
            side: grade.played.side().name(),
            played: grade.played.letter(),
            position: written.sowing.position.to_string(),
            before: Outcome::name_or_unknown(grade.before),
            after: Outcome::name_or_unknown(grade.after),
            verdict: grade.verdict.name(),
            better: grade.better.iter().map(|better| better.letter()).collect(),
            won: written.sowing.won,
            given: written.sowing.given,
            net_before: grade.value_before.map(|value| value.net),
            tiebreak_before: tiebreak(grade.value_before),
            net_after: grade.value_after.map(|value| value.net),
            tiebreak_after: tiebreak(grade.value_after),
            estimate: grade.estimate.map(|estimate| f64::from(estimate.centiseeds) / 100.0),
            mark: written.mark.clone(),
            glyphs: written.glyphs.clone(),
            comments: written.comments.clone(),
            variations: variations(written),
        });
        let moment = |(ply, winner): (usize, Side)| json!({"ply": ply, "winner": winner.name()});
        let counts = |side: Side| (side.name(), Verdict::ALL.map(|v| (v.name(), grading.count(side, v))).into());
        let hidden = grading.hidden_blunders().into_iter();
        let hidden = hidden.map(|h| json!({"side": h.side.name(), "first_ply": h.first_ply, "last_ply": h.last_ply}));
        Check {
            file: None,
            input_line: game.line,
            title: game.title.clone(),
            tags: game.tags.iter().cloned().collect(),
            comments: game.comments.clone(),
            start: game.start.to_string(),
            moves: moves.collect(),
            end: game.end().to_string(),
            winner: game.end().winner().map(Side::name),
            resigned: grading.resigned(game).map(Side::name),
            hidden_blunders: hidden.collect(),
            first_won: grading.first_won().map(moment),
            won_for_good: grading.won_for_good().map(moment),
            summary: [Side::South, Side::North].map(counts).into(),
            remarks: Remarks::new(game),
        }
    }
}
