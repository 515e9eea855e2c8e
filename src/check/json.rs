//! The `check` object. Field names are part of the public contract.

use crate::json::outcome_name;
use kauri_solver::internal::printable;
use kauri_solver::{Game, Grading, NoteKind, RecordError, Side, Value, Verdict};
use serde::Serialize;
use serde_json::json;
use std::collections::BTreeMap;

/// The verdicts in the order of a summary.
pub const VERDICTS: [Verdict; 5] =
    [Verdict::Optimal, Verdict::Sound, Verdict::Inaccuracy, Verdict::Blunder, Verdict::Unknown];

#[derive(Serialize)]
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
    comments: Vec<String>,
}

/// One game of `kauri check --json` and of `POST /api/check`.
#[derive(Serialize)]
pub struct Check {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    input_line: usize,
    title: Option<String>,
    tags: BTreeMap<String, String>,
    start: String,
    moves: Vec<CheckMove>,
    #[serde(rename = "final")]
    end: String,
    winner: Option<&'static str>,
    first_won: Option<serde_json::Value>,
    won_for_good: Option<serde_json::Value>,
    summary: BTreeMap<&'static str, BTreeMap<&'static str, usize>>,
    warnings: Vec<serde_json::Value>,
    skipped: Vec<serde_json::Value>,
    notes: Vec<serde_json::Value>,
}

impl Check {
    pub fn new(game: &Game, grading: &Grading) -> Check {
        let tiebreak = |value: Option<Value>| value.map(|value| value.tiebreak.name());
        let moves = game.plies.iter().zip(&grading.moves).zip(game.move_numbers()).zip(1..);
        let moves = moves.map(|(((written, grade), number), ply)| CheckMove {
            ply,
            number,
            side: grade.played.side().name(),
            played: grade.played.letter(),
            position: written.sowing.position.to_string(),
            before: outcome_name(grade.before),
            after: outcome_name(grade.after),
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
            comments: written.comments.clone(),
        });
        let moment = |(ply, winner): (usize, Side)| json!({"ply": ply, "winner": winner.name()});
        let counts = |side: Side| (side.name(), VERDICTS.map(|v| (v.name(), grading.count(side, v))).into());
        let notes = |kind, field: &str| {
            let of_kind = game.notes.iter().filter(|note| note.kind == kind);
            of_kind.map(|note| json!({"input_line": note.line, field: note.text})).collect()
        };
        let warnings = game.warnings.iter().map(|w| json!({"ply": w.ply, "input_line": w.line, "message": w.message}));
        Check {
            file: None,
            input_line: game.line,
            title: game.title.clone(),
            tags: game.tags.iter().cloned().collect(),
            start: game.start.to_string(),
            moves: moves.collect(),
            end: game.end().to_string(),
            winner: game.end().winner().map(Side::name),
            first_won: grading.first_won().map(moment),
            won_for_good: grading.won_for_good().map(moment),
            summary: [Side::South, Side::North].map(counts).into(),
            warnings: warnings.collect(),
            skipped: notes(NoteKind::Skipped, "text"),
            notes: notes(NoteKind::Reading, "message"),
        }
    }
}

/// What stands in the place of a game that cannot be read.
pub fn error(error: &RecordError) -> serde_json::Value {
    match error {
        RecordError::Invalid { line, ply, .. } => json!({"error": error.to_string(), "input_line": line, "ply": ply}),
        _ => json!({"error": error.to_string()}),
    }
}

/// An object and its line end. JSON allows some control codes in strings; a terminal must not get them from a file.
pub fn line(object: &impl Serialize) -> String {
    let plain = serde_json::to_string(object).expect("these objects have only string keys");
    let mut line = String::with_capacity(plain.len() + 1);
    for c in plain.chars() {
        if c >= '\u{7f}' && printable(c.encode_utf8(&mut [0; 4]), 1).starts_with('\\') {
            line += &format!("\\u{:04x}", u32::from(c));
        } else {
            line.push(c);
        }
    }
    line + "\n"
}
