//! The parser of movetext: the main line and its variations, played by the rules as they are read.

use crate::braces;
use crate::game::{Ply, RecordError, Variation, Warning};
use crate::numbering::Numbering;
use crate::parts::{is_movetext, marked};
use crate::tokens::{Kind, Token, numbers};
use kauri_rules::{IllegalMove, Move, Position, Side, Sowing, capture_note, printable};

/// `$1` to `$6`.
const MARKS: [&str; 6] = ["!", "?", "!!", "??", "!?", "?!"];

/// The ways to use letter case.
pub const SOUTH_SMALL: u8 = 1;
pub const SOUTH_CAPITAL: u8 = 2;
const ALL_SMALL: u8 = 4;
const ALL_CAPITAL: u8 = 8;
const ANY_CASE: u8 = 15;

/// A place in a game, and the uses of letter case that fit the moves up to it. The pit is the same in all.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub position: Position,
    pub cases: u8,
    pub numbering: Numbering,
    plies: usize,
}

impl Cursor {
    pub fn new(position: Position) -> Cursor {
        Cursor { position, cases: ANY_CASE, numbering: Numbering::new(), plies: 0 }
    }

    fn play(&mut self, letter: char) -> Result<(Move, Sowing), String> {
        let mover = self.position.to_move();
        let not_a_pit = || format!("\"{}\" is not a pit; moves are a-f and A-F", printable(&letter.to_string(), 1));
        let written = Move::from_letter(letter).ok_or_else(not_a_pit)?;
        let by_side = if written.side() == mover { SOUTH_SMALL } else { SOUTH_CAPITAL };
        let throughout = match written.side() {
            Side::South => ALL_SMALL,
            // Editors capitalise the first letter of a text.
            Side::North if self.cases == ANY_CASE => ALL_SMALL | ALL_CAPITAL,
            Side::North => ALL_CAPITAL,
        };
        let played = written.on(mover);
        let cases = self.cases & (by_side | throughout);
        if self.position.moves().next().is_none() {
            return Err(format!("the game is over: {mover} has no move in the tie-break"));
        } else if cases == 0 && self.cases & SOUTH_SMALL != 0 {
            return Err(IllegalMove::WrongSide(written).to_string());
        } else if cases == 0 {
            return Err(format!(
                "{written} breaks the letter case of the moves before; write South's small, North's in capitals"
            ));
        }
        let spelling = if played == written { String::new() } else { format!(" (written {written})") };
        let sowing = self.position.try_play(played).map_err(|reason| format!("{reason}{spelling}"))?;
        self.position = sowing.position;
        self.cases = cases;
        self.plies += 1;
        Ok((played, sowing))
    }

    /// The cursor after these moves, if they are legal.
    pub fn after(mut self, letters: &str) -> Option<Cursor> {
        letters.chars().try_for_each(|letter| self.play(letter).map(drop)).ok().map(|()| self)
    }
}

/// Whether a move number is that of a second move, like `3...`.
pub fn is_reply(number: &Token) -> bool {
    number.text.contains("..") || number.text.contains('…')
}

/// A line of play, as far as it is read.
pub struct Line {
    pub read: Variation,
    pub warnings: Vec<Warning>,
    pub cursor: Cursor,
    /// The place before the last move, where its variations start.
    branch: Cursor,
    /// The move number and the pass that wait for their move.
    pub number: Option<Token>,
    pass: Option<Token>,
    /// The captures noted for the last move.
    noted: Option<(u32, u32)>,
}

impl Line {
    pub fn new(cursor: Cursor) -> Line {
        let read = Variation::default();
        let warnings = Vec::new();
        Line { read, warnings, cursor, branch: cursor, number: None, pass: None, noted: None }
    }

    /// Takes the next token. Those that are not movetext are passed over.
    pub fn take(&mut self, token: &Token) -> Result<(), RecordError> {
        match (token.kind, self.read.plies.last_mut()) {
            (Kind::Number, _) => self.number = Some(token.clone()),
            (Kind::Pass, _) => self.pass = Some(token.clone()),
            (Kind::Move, _) => return self.take_moves(token),
            (Kind::Variation, Some(_)) => return self.take_variation(token),
            (Kind::Comment, _) => {
                let braced = token.text.strip_prefix('{').and_then(|text| text.strip_suffix('}'));
                self.comment(&braces::unescape(braced.unwrap_or(token.text.trim_start_matches(';'))));
            }
            (Kind::Glyph, Some(last)) => {
                let glyph = token.text.trim_matches(['(', ')']);
                let mark = numbers(glyph).find_map(|n| MARKS.get((n as usize).checked_sub(1)?).copied());
                match mark.or(glyph.starts_with(['!', '?']).then_some(glyph)).filter(|_| last.mark.is_empty()) {
                    Some(mark) => last.mark = mark.to_owned(),
                    None => last.glyphs.push(glyph.to_owned()),
                }
            }
            (Kind::Captures, Some(_)) => {
                let (won, given) = self.noted.get_or_insert_default();
                let signs = token.text.chars().filter(|&c| !c.is_ascii_digit() && !"() ;,/".contains(c));
                for (sign, seeds) in signs.zip(numbers(&token.text)) {
                    let sum = if sign == '+' { &mut *won } else { &mut *given };
                    *sum = sum.saturating_add(seeds);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether it ends on UGI's null move, where that is no pass. A match runner writes that for a forfeit.
    pub fn ends_in_forfeit(&self) -> bool {
        self.pass.as_ref().is_some_and(|pass| pass.text == "0000") && self.cursor.position.winner().is_none()
    }

    /// Adds to the comments of the last move, or else to those before the first.
    fn comment(&mut self, text: &str) {
        let comments = self.read.plies.last_mut().map_or(&mut self.read.comments, |last| &mut last.comments);
        comments.push(text.split_whitespace().collect::<Vec<_>>().join(" "));
    }

    pub fn warn(&mut self, message: String) {
        let line = self.read.plies.last().map_or(0, |last| last.line);
        self.warnings.push(Warning { ply: self.cursor.plies, line, message });
    }

    /// Compares the last move's capture note with the rules.
    pub fn check_captures(&mut self) {
        let (Some(noted), Some(Ply { played, sowing, .. })) = (self.noted.take(), self.read.plies.last()) else {
            return;
        };
        if noted != (sowing.won.into(), sowing.given.into()) {
            let real = if sowing.captures() { format!("gives {}", sowing.note()) } else { "captures nothing".into() };
            self.warn(format!("the record has {played} {}, but by the rules it {real}", capture_note(noted)));
        }
    }

    fn take_moves(&mut self, token: &Token) -> Result<(), RecordError> {
        for letter in token.text.chars() {
            self.check_captures();
            let before = self.cursor;
            let number = self.number.take();
            let mover = before.position.to_move();
            let last = before.numbering.last.unwrap_or_default();
            let invalid = |line, reason| RecordError::at(line, Some(before.plies + 1), reason);
            if let Some(pass) = self.pass.take().filter(|_| !before.position.board().flipped().must_pass()) {
                return Err(invalid(pass.line, format!("{mover} has a cowrie to play and cannot pass")));
            }
            let (value, is_reply) = number.as_ref().map_or((None, false), |n| (numbers(&n.text).next(), is_reply(n)));
            let Some(numbering) = before.numbering.after(mover, value, is_reply) else {
                let this = value.map_or("a move with no number".into(), |value| format!("move {value}"));
                let advice = "a move is missing, or one too many is written; put all that was not played in {braces}";
                return Err(invalid(token.line, format!("{this} cannot follow move {last} here: {advice}")));
            };
            if is_reply && mover == Side::South && before.plies == 0 {
                return Err(invalid(token.line, "the moves begin with North's, but South is to move".into()));
            }
            let (played, sowing) = self.cursor.play(letter).map_err(|reason| invalid(token.line, reason))?;
            self.cursor.numbering = numbering;
            self.branch = before;
            self.read.plies.push(Ply { line: token.line, ..Ply::new(played, sowing) });
        }
        Ok(())
    }

    /// Parentheses that hold anything but a legal variation are kept as a comment.
    fn take_variation(&mut self, token: &Token) -> Result<(), RecordError> {
        let tokens = marked(token.inner.clone());
        let has_number = tokens.iter().any(|token| token.kind == Kind::Number);
        let numbering = self.branch.numbering.sparse();
        let mut line = Line::new(Cursor { cases: self.cursor.cases, numbering, ..self.branch });
        match is_movetext(&tokens).then(|| tokens.iter().try_for_each(|token| line.take(token))) {
            Some(Ok(())) => self.read.plies.last_mut().expect("a variation follows a move").variations.push(line.read),
            // `f (D) e (F)` may well be four moves.
            Some(Err(_)) if line.read.plies.is_empty() && !has_number => {
                let text = printable(&token.text, 40);
                let reason =
                    format!("{text} is no variation of the move before; drop the parentheses or use {{braces}}");
                return Err(RecordError::at(token.line, Some(self.cursor.plies), reason));
            }
            result => {
                self.comment(&token.text);
                if let Some(Err(error)) = result {
                    self.warn(format!("a variation is kept as a comment, since it cannot be played ({error})"));
                }
            }
        }
        Ok(())
    }
}
