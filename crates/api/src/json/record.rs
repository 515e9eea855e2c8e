//! The JSON form of a game as it was written.

use super::names::Side;
use super::position::Step;
use kauri_records::{Game, NoteKind, Ply, RecordError};
use serde::Serialize;

/// What a record has beside a move.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Annotations {
    mark: String,
    glyphs: Vec<String>,
    comments: Vec<String>,
    variations: Vec<Variation>,
}

impl Annotations {
    pub(super) fn new(ply: &Ply) -> Annotations {
        let variation = |line: &kauri_records::Variation| Variation {
            comments: line.comments.clone(),
            moves: line.plies.iter().map(RecordMove::new).collect(),
        };
        Annotations {
            mark: ply.mark.clone(),
            glyphs: ply.glyphs.clone(),
            comments: ply.comments.clone(),
            variations: ply.variations.iter().map(variation).collect(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Variation {
    comments: Vec<String>,
    moves: Vec<RecordMove>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct RecordMove {
    #[serde(flatten)]
    step: Step,
    #[serde(flatten)]
    annotations: Annotations,
}

impl RecordMove {
    fn new(ply: &Ply) -> RecordMove {
        RecordMove { step: Step::new(ply), annotations: Annotations::new(ply) }
    }
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Warning {
    ply: usize,
    input_line: usize,
    message: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Skipped {
    input_line: usize,
    text: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Note {
    input_line: usize,
    message: String,
}

/// What the reader had to say of a game.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Remarks {
    warnings: Vec<Warning>,
    skipped: Vec<Skipped>,
    notes: Vec<Note>,
}

impl Remarks {
    pub(super) fn new(game: &Game) -> Remarks {
        let notes = |kind| game.notes.iter().filter(move |note| note.kind == kind);
        let warnings = game.warnings.iter();
        Remarks {
            warnings: warnings
                .map(|w| Warning { ply: w.ply, input_line: w.line, message: w.message.clone() })
                .collect(),
            skipped: notes(NoteKind::Skipped).map(|n| Skipped { input_line: n.line, text: n.text.clone() }).collect(),
            notes: notes(NoteKind::Reading).map(|n| Note { input_line: n.line, message: n.text.clone() }).collect(),
        }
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
#[cfg_attr(test, derive(ts_rs::TS))]
#[cfg_attr(test, ts(rename = "GameRecord"))]
pub struct Record {
    title: Option<String>,
    tags: Vec<(String, String)>,
    comments: Vec<String>,
    start: String,
    start_winner: Option<Side>,
    first_number: usize,
    moves: Vec<RecordMove>,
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
            start_winner: game.start.winner().map(Side::from),
            first_number: game.first_number,
            moves: game.plies.iter().map(RecordMove::new).collect(),
            remarks: Remarks::new(game),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
struct Place {
    input_line: usize,
    ply: Option<usize>,
}

/// What stands in the place of a game that cannot be read.
#[derive(Clone, Debug, Serialize)]
pub struct Unread {
    /// The message.
    pub error: String,
    /// The file of the game.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(flatten)]
    place: Option<Place>,
}

impl From<&RecordError> for Unread {
    fn from(error: &RecordError) -> Unread {
        let place = match *error {
            RecordError::Invalid { line, ply, .. } => Some(Place { input_line: line, ply }),
            _ => None,
        };
        Unread { error: error.to_string(), file: None, place }
    }
}
