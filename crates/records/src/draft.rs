//! One game as it is read: its tags, its start and its main line.

use crate::game::{Game, Note, NoteKind, RecordError};
use crate::movetext::{Cursor, Line, SOUTH_CAPITAL, SOUTH_SMALL};
use crate::parts::{is_pit, written};
use crate::tags::{DRAW, Start, Tag, result_text, result_winner};
use crate::tokens::{Kind, Token, find_position, numbers};
use kauri_rules::{ParseError, Position, Side, printable};

pub const USE_TAG: &str = "give the start before the moves as [Position \"…\"]";
/// The most characters of a line that are kept as a title.
const TITLE_LENGTH: usize = 200;

pub struct Draft {
    /// All but the moves.
    pub game: Game,
    pub line: Line,
    /// The first and the last token of moves, legal or not.
    pub first_move: Option<Token>,
    pub last_move: Option<Token>,
    pub has_position: bool,
    /// The line of the starting position, if that is in no tag.
    pub loose_position: Option<usize>,
    /// The result written after the last move.
    pub result: Option<String>,
    pub fault: Option<RecordError>,
}

impl Draft {
    pub fn new() -> Draft {
        Draft {
            game: Game::new(Position::START),
            line: Line::new(Cursor::new(Position::START)),
            first_move: None,
            last_move: None,
            has_position: false,
            loose_position: None,
            result: None,
            fault: None,
        }
    }

    pub fn refuse(&mut self, line: usize, reason: impl Into<String>) {
        self.fault.get_or_insert(RecordError::at(line, None, reason.into()));
    }

    pub fn note(&mut self, line: usize, kind: NoteKind, text: impl Into<String>) {
        self.game.notes.push(Note { line, kind, text: text.into() });
    }

    /// The cursor after the moves so far and then these, if all are legal.
    pub fn after(&self, letters: &str) -> Option<Cursor> {
        self.line.cursor.after(letters).filter(|_| self.fault.is_none())
    }

    pub fn is_decided(&self) -> bool {
        self.after("").is_some_and(|cursor| cursor.position.winner().is_some())
    }

    pub fn set_start(&mut self, line: usize, read: Result<Start, ParseError>) {
        self.has_position = true;
        match read {
            Ok(Start { position, number, .. }) => {
                self.game.start = position;
                self.line.cursor = Cursor::new(position);
                self.game.first_number = number.unwrap_or(1).max(1) as usize;
            }
            Err(error) => {
                let reason = format!("the starting position cannot be read: {error}");
                self.fault.get_or_insert(RecordError::Invalid {
                    line,
                    ply: None,
                    reason,
                    position: Some(error),
                    text: String::new(),
                });
            }
        }
    }

    pub fn add_tag(&mut self, line: usize, tag: Tag) {
        if tag.names_other_game() {
            let name = printable(tag.value.trim(), 40);
            self.refuse(line, format!("this is a game of \"{name}\", not of Kauri; if it is Kauri, name that instead"));
        }
        if self.game.tag(&tag.name) != Some(&tag.value) {
            self.game.tags.push((tag.name, tag.value));
        }
    }

    /// Keeps text that is no part of the game. Before the moves, the last line is the title, or that of the players.
    pub fn skip(&mut self, tokens: &[Token]) {
        let (comments, words): (Vec<&Token>, Vec<&Token>) =
            tokens.iter().partition(|token| token.kind == Kind::Comment);
        comments.into_iter().for_each(|comment| self.take(comment));
        let Some(line) = words.first().map(|first| first.line) else { return };
        let text = written(words);
        let title: String = text.trim_start_matches(['#', '%', '/', ' ']).chars().take(TITLE_LENGTH).collect();
        let names_players = |title: &str| [" - ", " – ", " vs"].iter().any(|sign| title.contains(sign));
        if self.first_move.is_none()
            && (names_players(&title) || !self.game.title.as_deref().is_some_and(names_players))
        {
            self.game.title = Some(title);
        }
        self.note(line, NoteKind::Skipped, text);
    }

    /// Refuses prose in which a letter could be the next move. An article or an initial cannot.
    pub fn check_prose(&mut self, tokens: &[Token]) {
        let Some(last) = self.last_move.as_ref().filter(|_| self.result.is_none() && !self.is_decided()) else {
            return;
        };
        let cursor = self.line.cursor;
        let could_be_next = |at: usize| {
            let Token { kind, text, .. } = &tokens[at];
            let leads = tokens.get(at + 1).is_some_and(|next| text.eq_ignore_ascii_case("a") || next.gap.contains('.'));
            // A word such as `bad` can be moves only where moves are written together.
            let is_written_so =
                *kind == Kind::Move || (tokens.len() == 1 && last.text.len() > 1 && text.chars().all(is_pit));
            let fits = |next: Cursor| next.cases & SOUTH_SMALL == cursor.cases & SOUTH_SMALL;
            is_written_so
                && !leads
                && cursor.numbering.covers_next(cursor.position.to_move())
                && self.after(text).is_some_and(fits)
        };
        if let Some(token) = (0..tokens.len()).find(|&at| could_be_next(at)).map(|at| &tokens[at]) {
            let advice = "put the remark in {braces}, and the move outside them if it was played";
            self.refuse(token.line, format!("\"{}\" among words may be the next move; {advice}", token.text));
        }
    }

    pub fn take(&mut self, token: &Token) {
        if token.kind == Kind::Move {
            self.first_move.get_or_insert_with(|| token.clone());
            self.last_move = Some(token.clone());
            self.result = None;
        }
        match token.kind {
            Kind::Refusal => self.refuse(token.line, &token.text),
            Kind::Result => self.result = Some(result_text(&token.text)),
            Kind::Aside => self.note(token.line, NoteKind::Skipped, &token.text),
            _ if self.fault.is_none() => self.fault = self.line.take(token).err(),
            _ => {}
        }
    }

    /// A score may name either player first and may count the seeds left, but no store ever shrinks.
    fn check_result(&mut self) {
        let tagged = self.game.tag("Result").map(result_text);
        match (&tagged, &self.result) {
            (None, Some(closing)) if closing != "*" => self.game.tags.push(("Result".into(), closing.clone())),
            (Some(tagged), Some(closing)) if results_differ(tagged, closing) => {
                let tagged = printable(tagged, 40);
                self.line.warn(format!("the Result tag has {tagged}, but the moves close with {closing}"));
            }
            _ => {}
        }
        let Some(result) = self.result.take().or(tagged).filter(|_| self.first_move.is_some()) else { return };
        let end = self.line.cursor.position;
        let south = u32::from(end.store(Side::South));
        let north = u32::from(end.store(Side::North));
        let agrees = match numbers(&result).collect::<Vec<_>>()[..] {
            [1, 0] | [0, 1] => end.winner().is_none() || end.winner() == result_winner(&result),
            [first, second] => first.min(second) >= south.min(north) && first.max(second) >= south.max(north),
            _ => true,
        };
        if result == DRAW {
            self.line.warn("the record gives a draw, but the rules have none".into());
        } else if !agrees {
            let result = printable(&result, 40);
            self.line.warn(format!("the record gives the result {result}, but the game ends {south}-{north}"));
        }
    }

    /// Refuses a game whose moves may well have been played from another position.
    fn check_start(&mut self, first_line: usize) {
        let letters: String = self.game.plies.iter().map(|ply| ply.played.letter()).collect();
        let end_from_start = Cursor::new(Position::START).after(&letters).map(|cursor| cursor.position);
        let mentioned = self.game.heading_texts().find_map(find_position).map(|text| Start::read(text, true));
        let is_reached = |seen: Start| self.game.positions().any(|at| at == seen.position);
        if let Some(line) = self.loose_position.filter(|_| end_from_start == Some(self.game.start)) {
            self.refuse(line, format!("this position may be the start of the game or its end; {USE_TAG}"));
        } else if !self.has_position && self.game.first_number > 1 {
            let number = self.game.first_number;
            self.refuse(first_line, format!("the game begins with move {number}, but from no position; {USE_TAG}"));
        } else if !self.has_position && mentioned.is_some_and(|read| !read.is_ok_and(is_reached)) {
            let reason = "a position above these moves is in a comment or a tag, and the game never reaches it";
            self.refuse(first_line, format!("{reason}; {USE_TAG}"));
        }
    }

    pub fn finish(mut self) -> Result<Game, RecordError> {
        self.line.check_captures();
        self.check_result();
        if self.line.ends_in_forfeit() && self.game.tag("Termination").is_none() {
            self.game.tags.push(("Termination".into(), "forfeit".into()));
        }
        let cursor = self.line.cursor;
        let read = std::mem::take(&mut self.line.read);
        self.game.comments = read.comments;
        self.game.plies = read.plies;
        self.game.warnings = std::mem::take(&mut self.line.warnings);
        self.game.first_number = cursor.numbering.first().unwrap_or(self.game.first_number);
        if let Some(first) = self.first_move.take() {
            self.check_start(first.line);
            if cursor.cases & SOUTH_SMALL == 0 {
                let by_side = "South's moves are in capitals and North's in small letters";
                let by_turn = "the moves are in one letter case, and were given to the players by turn";
                self.note(
                    first.line,
                    NoteKind::Reading,
                    if cursor.cases & SOUTH_CAPITAL != 0 { by_side } else { by_turn },
                );
            }
        }
        self.game.notes.sort_by_key(|note| note.line);
        self.fault.map_or(Ok(self.game), Err)
    }
}

/// `1-0` and `31-8` say the same.
fn results_differ(first: &str, second: &str) -> bool {
    let is_score = |result: &str| numbers(result).sum::<u32>() > 1;
    result_winner(first) != result_winner(second) || (is_score(first) && is_score(second) && first != second)
}
