//! The JSON forms of one table entry, and of a line played out by the rules.

use super::names::{Outcome, Side};
use super::query::Evaluation;
use kauri_records::{Game, Ply};
use kauri_rules::Position;
use serde::Serialize;

/// The answer of `GET /api/probe`.
#[derive(Debug, Serialize)]
pub struct Probe {
    position: String,
    to_move: Side,
    passed: bool,
    source: &'static str,
    #[serde(flatten)]
    evaluation: Evaluation,
}

impl Probe {
    pub fn new(position: &Position, passed: bool, entry: Option<kauri_tablebase::Probe>) -> Probe {
        use kauri_analysis::Source;
        let decided = position.winner().map(|winner| kauri_rules::Outcome::win_if(winner == position.to_move()));
        let source = match (entry, decided) {
            (Some(_), _) => Source::Table,
            (None, Some(_)) => Source::Rules,
            (None, None) => Source::None,
        };
        let outcome = Outcome::of(entry.map(|entry| entry.outcome).or(decided));
        let value = entry.map(|entry| entry.value);
        let evaluation = Evaluation::new(position, outcome, value, entry.and_then(|entry| entry.distance));
        Probe {
            position: position.to_string(),
            to_move: position.to_move().into(),
            passed,
            source: source.name(),
            evaluation,
        }
    }
}

/// A move, and what the rules make of it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Step {
    #[serde(rename = "move")]
    played: char,
    position: String,
    won: u8,
    given: u8,
    winner: Option<Side>,
}

impl Step {
    pub fn new(ply: &Ply) -> Step {
        Step {
            played: ply.played.letter(),
            position: ply.sowing.position.to_string(),
            won: ply.sowing.won,
            given: ply.sowing.given,
            winner: ply.sowing.position.winner().map(Side::from),
        }
    }
}

/// The answer of `GET /api/replay`.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Replay {
    position: String,
    passed: bool,
    winner: Option<Side>,
    moves: Vec<Step>,
}

impl Replay {
    pub fn new(game: &Game, passed: bool) -> Replay {
        Replay {
            position: game.start.to_string(),
            passed,
            winner: game.start.winner().map(Side::from),
            moves: game.plies.iter().map(Step::new).collect(),
        }
    }
}

/// The answer of `GET /api/forecast`. Both fields are guesses.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Forecast {
    /// Of the position's certificate.
    pub estimated_bytes: u64,
    /// Whether `GET /api/certificate` is likely to give it.
    pub likely_in_reach: bool,
}
