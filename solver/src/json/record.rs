//! The JSON form of a game as it was written.

use kauri_records::{Game, NoteKind, Ply};
use kauri_rules::Side;
use serde::Serialize;
use serde_json::{Value, json};

/// The variations of a move.
pub(super) fn variations(ply: &Ply) -> Vec<Value> {
    ply.variations.iter().map(|line| json!({"comments": line.comments, "moves": moves(&line.plies)})).collect()
}

fn moves(plies: &[Ply]) -> Value {
    let object = |ply: &Ply| {
        let position = ply.sowing.position;
        json!({"move": ply.played.letter(), "position": position.to_string(), "winner": position.winner().map(Side::name),
            "won": ply.sowing.won, "given": ply.sowing.given, "mark": ply.mark, "glyphs": ply.glyphs,
            "comments": ply.comments, "variations": variations(ply)})
    };
    plies.iter().map(object).collect()
}

/// What the reader had to say of a game.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Remarks {
    warnings: Vec<Value>,
    skipped: Vec<Value>,
    notes: Vec<Value>,
}

impl Remarks {
    pub(super) fn new(game: &Game) -> Remarks {
        let notes = |kind, field: &str| {
            let of_kind = game.notes.iter().filter(|note| note.kind == kind);
            of_kind.map(|note| json!({"input_line": note.line, field: note.text})).collect()
        };
        let warnings = game.warnings.iter().map(|w| json!({"ply": w.ply, "input_line": w.line, "message": w.message}));
        let (skipped, notes) = (notes(NoteKind::Skipped, "text"), notes(NoteKind::Reading, "message"));
        Remarks { warnings: warnings.collect(), skipped, notes }
    }
}

/// One game of `POST /api/read`.
///
/// ```
/// use kauri_solver::{Records, json::Record};
///
/// let object = serde_json::to_value(Record::new(&Records::new("1. a (1. b)".as_bytes()).next().unwrap()?))?;
/// assert_eq!(object["moves"][0]["variations"][0]["moves"][0]["move"], "b");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize)]
pub struct Record {
    title: Option<String>,
    tags: Vec<(String, String)>,
    comments: Vec<String>,
    start: String,
    start_winner: Option<&'static str>,
    first_number: usize,
    moves: Value,
    #[serde(flatten)]
    remarks: Remarks,
}

impl Record {
    /// The form of `game`.
    pub fn new(game: &Game) -> Record {
        Record {
            title: game.title.clone(),
            tags: game.tags.clone(),
            comments: game.comments.clone(),
            start: game.start.to_string(),
            start_winner: game.start.winner().map(Side::name),
            first_number: game.first_number,
            moves: moves(&game.plies),
            remarks: Remarks::new(game),
        }
    }
}
