//! One game as it is read: its tags, its start, its main line, and what is still in doubt.

use crate::game::{Game, Note, NoteKind, RecordError};
use crate::loose::is_wordlike;
use crate::movetext::{Cursor, Line, SOUTH_CAPITAL, SOUTH_SMALL};
use crate::tokens::{Kind, Token, find_position, numbers};
use kauri_rules::{ParseError, Position, Side, printable};

const DRAW: &str = "½-½";
const START_TAGS: [&str; 6] = ["position", "fen", "start", "setup", "startposition", "board"];
const OTHER_GAMES: [&str; 9] = ["oware", "awari", "awale", "awalé", "wari", "kalah", "kalaha", "bao", "chess"];
const USE_TAG: &str = "give the start before the moves as [Position \"…\"]";

/// The name and the value of a tag.
pub fn tag_parts(token: &Token) -> (&str, String) {
    let text = token.text[1..token.text.len() - 1].trim();
    let (name, rest) = text.split_at(text.find(|c: char| c.is_whitespace() || ":=\"“„”'‘".contains(c)).unwrap_or(0));
    let mut quoted = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ':' || c == '=').chars();
    quoted.next();
    quoted.next_back();
    let parts = quoted.as_str().split("\\\\").map(|part| part.replace("\\\"", "\""));
    (name, parts.collect::<Vec<_>>().join("\\"))
}

/// Whether a tag gives the starting position.
pub fn is_start_tag(name: &str, value: &str) -> bool {
    let known = START_TAGS.iter().position(|known| name.eq_ignore_ascii_case(known));
    known.is_some_and(|at| at < 2 || find_position(value).is_some())
}

/// Whether a tag, or a label such as `Variant: Oware`, says that this is not Kauri.
fn names_other_game(name: &str, value: &str, is_tag: bool) -> bool {
    let name = name.trim().to_lowercase();
    let value = value.trim().to_lowercase();
    let is_known = value.split(|c: char| !c.is_alphabetic()).any(|word| OTHER_GAMES.contains(&word));
    let is_usual = ["", "?", "-", "standard", "normal", "from position"].contains(&value.as_str());
    let is_variant = ["variant", "gametype", "rules", "ruleset"].contains(&name.as_str());
    !value.contains("kauri") && (is_known && (is_variant || name == "game") || is_tag && is_variant && !is_usual)
}

/// A position as people retype it, and the move number that may follow it as in FEN.
pub fn read_position(text: &str, reduced: bool) -> Result<(Position, Option<u32>), ParseError> {
    let body = text.rfind(|c: char| c.is_ascii_alphabetic()).map_or(text, |last| &text[..=last]);
    let bar = if body.contains('/') { " " } else { "/" };
    let plain = body.to_lowercase().replace("startpos", "start").replace('|', bar).replace(['(', ')', '[', ']'], " ");
    let noise = ["to move", "to play", "stores:", "stores", "score:", "score"];
    let plain = noise.iter().fold(plain, |text, word| text.replace(word, " "));
    Ok((Position::read(&plain, reduced)?.0, numbers(&text[body.len()..]).nth(1)))
}

/// A result as a `Result` tag has it.
fn result_text(text: &str) -> String {
    match numbers(text).collect::<Vec<_>>()[..] {
        [1, 2, 1, 2] | [0, 5, 0, 5] => DRAW.into(),
        [] if text.contains('½') => DRAW.into(),
        [first, second] if !text.contains(char::is_alphabetic) => format!("{first}-{second}"),
        _ => text.trim().into(),
    }
}

pub struct Draft {
    /// All but the moves.
    pub game: Game,
    pub line: Line,
    /// The lines of the first and the last move, legal or not.
    pub move_lines: Option<(usize, usize)>,
    pub has_position: bool,
    /// Where the moves would start but for a position in loose text, and that position's line.
    pub other_start: Option<(Position, usize)>,
    /// The result written after the last move.
    pub result: Option<String>,
    pub fault: Option<RecordError>,
    /// The fault is a second move 1, so a third belongs to it too.
    pub is_list: bool,
    /// A refusal that the next move number lifts.
    doubt: Option<RecordError>,
    /// The oddities of layout that stand under the last move number, and those that a later number has borne out.
    oddities: [u8; 2],
    /// How many tokens of moves look like words.
    wordlike: usize,
}

impl Draft {
    pub fn new() -> Draft {
        Draft {
            game: Game::new(Position::START),
            line: Line::new(Cursor::new(Position::START)),
            move_lines: None,
            has_position: false,
            other_start: None,
            result: None,
            fault: None,
            is_list: false,
            doubt: None,
            oddities: [0, 0],
            wordlike: 0,
        }
    }

    pub fn refuse(&mut self, line: usize, reason: impl Into<String>) {
        self.fault.get_or_insert(RecordError::at(line, None, reason.into()));
    }

    fn doubt(&mut self, line: usize, reason: String) {
        if self.fault.is_none() {
            self.doubt.get_or_insert(RecordError::at(line, None, reason));
        }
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

    pub fn set_start(&mut self, line: usize, read: Result<(Position, Option<u32>), ParseError>) {
        self.has_position = true;
        match read {
            Ok((start, number)) => {
                self.game.start = start;
                self.line.cursor = Cursor::new(start);
                self.game.first_number = number.unwrap_or(1).max(1) as usize;
            }
            Err(error) => {
                let reason = format!("the starting position cannot be read: {error}");
                let fault =
                    RecordError::Invalid { line, ply: None, reason, position: Some(error), text: String::new() };
                self.fault.get_or_insert(fault);
            }
        }
    }

    pub fn check_game_named(&mut self, line: usize, name: &str, value: &str, is_tag: bool) {
        if names_other_game(name, value, is_tag) {
            let value = printable(value.trim(), 40);
            self.refuse(
                line,
                format!("this is a game of \"{value}\", not of Kauri; if it is Kauri, name that instead"),
            );
        }
    }

    pub fn add_tag(&mut self, line: usize, name: &str, value: String) {
        self.check_game_named(line, name, &value, true);
        let is_draw = name.eq_ignore_ascii_case("Result") && result_text(&value) == DRAW;
        let tag = (name.to_owned(), if is_draw { DRAW.into() } else { value });
        if !self.game.tags.iter().rev().take(100).any(|earlier| *earlier == tag) {
            self.game.tags.push(tag);
        }
    }

    /// Takes moves. `is_apart` says that a blank line or prose stands before them.
    pub fn take_moves(&mut self, token: &Token, is_apart: bool) {
        let is_numbered = self.line.number.is_some();
        self.move_lines = Some((self.move_lines.map_or(token.line, |(first, _)| first), token.line));
        self.take(token);
        self.result = None;
        self.wordlike += usize::from(is_wordlike(&token.text));
        if is_numbered && self.fault.is_none() {
            self.doubt = None;
            self.oddities = [0, self.oddities[0] | self.oddities[1]];
        }
        // Columns, signatures and afterthoughts look like moves. They count if the record is laid out so throughout.
        let cell_ends = token.gap.matches([',', ';', '\t', '|']).count();
        let odd = [!self.line.covered, is_apart, cell_ends > 1, token.gap.contains(['-', '–', '—', '~', '/'])];
        let odd = odd.into_iter().rfold(0, |bits, odd| bits << 1 | u8::from(odd)) & !self.oddities[1];
        let numbering = self.line.cursor.numbering;
        if let Some(number) = numbering.last.filter(|_| odd != 0 && !is_numbered) {
            self.oddities[0] |= odd;
            if is_apart || (numbering.written > 1 && (self.line.read.plies.len() > 3 || !self.line.covered)) {
                let text = printable(&token.text, 20);
                let advice = "give it a number of its own, or put it in {braces}";
                self.doubt(
                    token.line,
                    format!("\"{text}\" stands apart from move {number}, and may be no move; {advice}"),
                );
            }
        }
    }

    pub fn take(&mut self, token: &Token) {
        match token.kind {
            Kind::Refusal => self.refuse(token.line, &token.text),
            Kind::Doubt => self.doubt(token.line, token.text.clone()),
            Kind::Result => self.result = Some(result_text(&token.text)),
            Kind::Letter => {
                let usual = self.line.cursor.cases & SOUTH_SMALL;
                if !self.is_decided() && self.after(&token.text).is_some_and(|next| next.cases & SOUTH_SMALL == usual) {
                    let advice = "put the remark in {braces}, and the move outside them if it was played";
                    self.doubt(token.line, format!("\"{}\" among words may be the next move; {advice}", token.text));
                }
            }
            _ if self.fault.is_none() || token.kind == Kind::Number => {
                self.fault = self.fault.take().or(self.line.take(token).err())
            }
            Kind::Move => self.line.number = None,
            _ => {}
        }
    }

    /// A score may name either player first and may count the seeds left, but no store ever shrinks.
    fn check_result(&mut self) {
        if let Some(result) = self.result.clone().filter(|text| text != "*" && self.game.tag("Result").is_none()) {
            self.game.tags.push(("Result".into(), result));
        }
        let Some(result) = self.result.take().or(self.game.tag("Result").map(result_text)) else { return };
        let end = self.line.cursor.position;
        let south = u32::from(end.store(Side::South));
        let north = u32::from(end.store(Side::North));
        let agrees = match numbers(&result).collect::<Vec<_>>()[..] {
            [1, 0] => end.winner() != Some(Side::North),
            [0, 1] => end.winner() != Some(Side::South),
            [first, second] => first.min(second) >= south.min(north) && first.max(second) >= south.max(north),
            _ => true,
        };
        if result == DRAW && self.move_lines.is_some() {
            self.line.warn("the record gives a draw, but the rules have none".into());
        } else if !agrees && self.move_lines.is_some() {
            let result = printable(&result, 40);
            self.line.warn(format!("the record gives the result {result}, but the game ends {south}-{north}"));
        }
    }

    /// Refuses a game whose moves may well have been played from another position.
    fn check_start(&mut self, first_line: usize) {
        let letters: String = self.game.plies.iter().map(|ply| ply.played.letter()).collect();
        let end_from = |start| Some(Cursor::new(start).after(&letters)?.position);
        let mentioned = self.game.heading_texts().find_map(find_position).map(|text| read_position(text, true));
        if let Some((_, line)) = self.other_start.filter(|&(other, _)| end_from(other) == Some(self.game.start)) {
            self.refuse(line, format!("this position may be the start of the game or its end; {USE_TAG}"));
        } else if !self.has_position && self.game.first_number > 1 {
            let number = self.game.first_number;
            self.refuse(first_line, format!("the game begins with move {number}, but from no position; {USE_TAG}"));
        } else if !self.has_position
            && mentioned.is_some_and(|read| !read.is_ok_and(|(seen, _)| self.game.positions().any(|at| at == seen)))
        {
            let reason = "a position above these moves is in a comment or a tag, and the game never reaches it";
            self.refuse(first_line, format!("{reason}; {USE_TAG}"));
        }
    }

    /// The game. `is_alone` says that the file has nothing else.
    pub fn finish(mut self, is_alone: bool) -> Result<Game, RecordError> {
        // A doubt is older than any fault, and its likely cause.
        self.fault = self.doubt.take().or(self.fault.take());
        self.line.check_captures();
        self.check_result();
        let cursor = self.line.cursor;
        let read = std::mem::take(&mut self.line.read);
        self.game.comments = read.comments;
        self.game.plies = read.plies;
        self.game.warnings = std::mem::take(&mut self.line.warnings);
        self.game.first_number = cursor.numbering.first().unwrap_or(self.game.first_number);
        if let Some((first, last)) = self.move_lines.filter(|_| self.fault.is_none()) {
            self.check_start(first);
            let is_unmarked = cursor.numbering.written == 0 && self.game.tags.is_empty() && !self.has_position;
            let plies = self.game.plies.len();
            if (plies == 1 || self.wordlike == 1 && plies < 4) && is_unmarked && !is_alone {
                self.refuse(last, "this may be a word or moves; put # before a word, or a number before moves");
            }
            if cursor.cases & SOUTH_SMALL == 0 {
                let by_side = "South's moves are in capitals and North's in small letters";
                let by_turn = "the moves are in one letter case, and were given to the players by turn";
                self.note(first, NoteKind::Reading, if cursor.cases & SOUTH_CAPITAL != 0 { by_side } else { by_turn });
            }
        }
        self.game.notes.sort_by_key(|note| note.line);
        self.fault.map_or(Ok(self.game), Err)
    }
}
