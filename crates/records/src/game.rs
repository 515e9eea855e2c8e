//! A game with its tags, marks and comments.

use kauri_rules::{IllegalMove, Move, ParseError, Position, Side, Sowing};

/// Why a game, or the rest of a file, cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecordError {
    /// The text is not a legal game.
    #[error("line {line}{}: {reason}", ply.map_or(String::new(), |ply| format!(", ply {ply}")))]
    #[non_exhaustive]
    Invalid {
        /// The line, from 1.
        line: usize,
        /// The sowing at fault, from 1.
        ply: Option<usize>,
        /// The cause, safe to show on a terminal.
        reason: String,
        /// The fault of the starting position, if that is the cause.
        position: Option<ParseError>,
        /// The lines of the game as the file has them, as far as they were read.
        text: String,
    },
    /// The source failed.
    #[error(transparent)]
    Io(std::io::Error),
}

impl RecordError {
    pub(crate) fn at(line: usize, ply: Option<usize>, reason: String) -> RecordError {
        RecordError::Invalid { line, ply, reason, position: None, text: String::new() }
    }

    pub(crate) fn with_text(mut self, lines: String) -> RecordError {
        if let RecordError::Invalid { text, .. } = &mut self {
            *text = lines;
        }
        self
    }
}

/// One sowing of a game.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ply {
    /// The move.
    pub played: Move,
    /// What it did.
    pub sowing: Sowing,
    /// Its line in the file, from 1; 0 if it was not read from one.
    pub line: usize,
    /// The writer's mark, such as `!?`.
    pub mark: String,
    /// Its other glyphs as they were written, such as `$14` and `±`.
    pub glyphs: Vec<String>,
    /// The comments after it.
    pub comments: Vec<String>,
    /// Lines that might have been played in its place.
    pub variations: Vec<Variation>,
}

impl Ply {
    /// A sowing with no mark or comment.
    pub fn new(played: Move, sowing: Sowing) -> Ply {
        Ply {
            played,
            sowing,
            line: 0,
            mark: String::new(),
            glyphs: Vec::new(),
            comments: Vec::new(),
            variations: Vec::new(),
        }
    }
}

/// A legal line that was not played.
///
/// ```
/// let game = kauri_records::Records::new("1. a (1. b C) B".as_bytes()).next().unwrap()?;
/// assert_eq!(game.plies[0].variations[0].plies[1].played.letter(), 'C');
/// # Ok::<(), kauri_records::RecordError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variation {
    /// The comments before its first move.
    pub comments: Vec<String>,
    /// Its sowings.
    pub plies: Vec<Ply>,
}

/// A disagreement between a record and the rules that leaves the moves legal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// The sowing, from 1.
    pub ply: usize,
    /// Its line.
    pub line: usize,
    /// What the record says and what the rules say.
    pub message: String,
}

/// What a [`Note`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoteKind {
    /// The text is from the file and was not read as moves.
    Skipped,
    /// The text explains a choice the reader made, or a doubt it has.
    Reading,
}

/// Something to tell the user about how a record was read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// The line, from 1.
    pub line: usize,
    /// What `text` is.
    pub kind: NoteKind,
    /// The skipped text or the explanation.
    pub text: String,
}

/// A legal game. Its texts are as the file had them, so escape them before showing them.
///
/// `Display` writes it as a record that [`Records`](crate::Records) reads back.
///
/// ```
/// use kauri_records::Game;
/// use kauri_rules::Position;
///
/// let mut game = Game::new(Position::START);
/// game.play("a".parse()?)?;
/// game.play("B".parse()?)?;
/// assert_eq!(game.to_string(), "1. a B\n");
/// assert_eq!(game.end(), Position::START.play_line("aB")?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Game {
    /// The line of its first tag or move, from 1; 0 if it was not read from a file.
    pub line: usize,
    /// The line of prose that heads it.
    pub title: Option<String>,
    /// Its tags in order, without the starting position.
    pub tags: Vec<(String, String)>,
    /// The comments before the first move.
    pub comments: Vec<String>,
    /// The position before the first move.
    pub start: Position,
    /// The number of the first move: 1, unless a game from a set position has its own.
    pub first_number: usize,
    /// The sowings; passes are not among them.
    pub plies: Vec<Ply>,
    /// Where the record disagrees with the rules.
    pub warnings: Vec<Warning>,
    /// What was skipped, and how doubtful text was read.
    pub notes: Vec<Note>,
}

impl Game {
    /// A game with no moves yet.
    pub fn new(start: Position) -> Game {
        Game {
            line: 0,
            title: None,
            tags: Vec::new(),
            comments: Vec::new(),
            start,
            first_number: 1,
            plies: Vec::new(),
            warnings: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Adds a move.
    pub fn play(&mut self, played: Move) -> Result<(), IllegalMove> {
        let sowing = self.end().try_play(played)?;
        self.plies.push(Ply::new(played, sowing));
        Ok(())
    }

    /// The position after the last move.
    pub fn end(&self) -> Position {
        self.plies.last().map_or(self.start, |last| last.sowing.position)
    }

    /// The starting position, then the position after each move.
    pub fn positions(&self) -> impl Iterator<Item = Position> {
        std::iter::once(self.start).chain(self.plies.iter().map(|ply| ply.sowing.position))
    }

    /// The value of a tag, whatever the case of its name.
    pub fn tag(&self, name: &str) -> Option<&str> {
        self.tags.iter().find(|(tag, _)| tag.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// The winner by the `Result` tag, which names South first.
    pub fn recorded_winner(&self) -> Option<Side> {
        crate::tags::result_winner(self.tag("Result")?)
    }

    /// The tags' values, and the comments and prose before the first move.
    pub(crate) fn heading_texts(&self) -> impl Iterator<Item = &str> {
        let above = self.notes.iter().filter(|note| self.plies.first().is_none_or(|first| note.line <= first.line));
        let texts = self.tags.iter().map(|(_, value)| value).chain(&self.comments);
        texts.chain(above.map(|note| &note.text)).map(String::as_str)
    }
}
