//! A game as written, and its replay against the rules.

use crate::game::{Game, Note, NoteKind, Ply, RecordError, Warning};
use crate::lex;
use kauri_rules::printable;
use kauri_rules::{Move, Position, Side};

/// The most plies of a game. The longest published one has 170.
pub(crate) const MAX_PLIES: usize = 10_000;
/// The most tags, notes and comments of a game, and the most bytes in them.
const MAX_EXTRAS: usize = 50_000;
const MAX_EXTRA_BYTES: usize = 4 << 20;

/// The ways to use letter case, as bits: South in small letters, South in capitals, all small, all capitals.
const ANY_CASE: u8 = 0b1111;

/// Follows a game before its use of case is known: the pit is the same whichever it is.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    position: Position,
    cases: u8,
    started: bool,
}

impl Cursor {
    pub(crate) fn new(position: Position) -> Cursor {
        Cursor { position, cases: ANY_CASE, started: false }
    }

    pub(crate) fn is_decided(self) -> bool {
        self.position.winner().is_some()
    }

    /// Whether the player who is not to move has no cowrie, and so has just passed.
    pub(crate) fn follows_pass(self) -> bool {
        self.position.board().flipped().must_pass()
    }

    pub(crate) fn after(self, text: &str) -> Option<Cursor> {
        let written = pit_named(text)?;
        let mover = self.position.to_move();
        let by_side = if written.side() == mover { 0b0001 } else { 0b0010 };
        let throughout = match written.side() {
            Side::South => 0b0100,
            Side::North if self.started => 0b1000,
            // Editors capitalise the first letter of a text.
            Side::North => 0b1100,
        };
        let position = self.position.try_play(written.on(mover)).ok()?.position;
        let cases = self.cases & (by_side | throughout);
        (cases != 0).then_some(Cursor { position, cases, started: true })
    }
}

fn pit_named(text: &str) -> Option<Move> {
    text.parse().ok().and_then(Move::from_letter)
}

#[derive(Default)]
pub(crate) struct Written {
    pub(crate) text: String,
    pub(crate) line: usize,
    /// The move number in front of it.
    pub(crate) number: Option<usize>,
    /// The line of a pass written in front of it.
    pub(crate) after_pass: Option<usize>,
    pub(crate) captures: Option<(u32, u32)>,
    pub(crate) mark: String,
    pub(crate) comments: Vec<String>,
}

pub(crate) struct Draft {
    /// The game without its plies.
    pub(crate) game: Game,
    pub(crate) moves: Vec<Written>,
    /// `None` once a move has failed.
    pub(crate) cursor: Option<Cursor>,
    pub(crate) has_position: bool,
    /// A score written after the last move.
    pub(crate) score: Option<(u32, u32)>,
    /// A size limit has been passed, which ends the reading of the file.
    pub(crate) overflowed: bool,
    pub(crate) fault: Option<RecordError>,
    extras: (usize, usize),
}

impl Draft {
    pub(crate) fn new() -> Draft {
        Draft {
            game: Game::new(Position::START),
            moves: Vec::new(),
            cursor: Some(Cursor::new(Position::START)),
            has_position: false,
            score: None,
            overflowed: false,
            fault: None,
            extras: (0, 0),
        }
    }

    /// Whether there is anything to report: moves, a position or a fault.
    pub(crate) fn is_game(&self) -> bool {
        !self.moves.is_empty() || self.has_position || self.fault.is_some()
    }

    pub(crate) fn fail(&mut self, line: usize, reason: String) {
        self.fault.get_or_insert(RecordError::Invalid { line, ply: None, position: None, reason });
    }

    fn overflow(&mut self, line: usize, what: String) {
        self.overflowed = true;
        self.fault = Some(RecordError::Invalid {
            line,
            ply: None,
            position: None,
            reason: format!("{what}; the rest is not read"),
        });
    }

    /// Whether `text` may be kept, which bounds the memory that one game takes.
    pub(crate) fn has_room(&mut self, line: usize, text: &str) -> bool {
        self.extras = (self.extras.0 + 1, self.extras.1.saturating_add(text.len()));
        let room = self.extras.0 <= MAX_EXTRAS && self.extras.1 <= MAX_EXTRA_BYTES;
        if !room {
            let most = MAX_EXTRA_BYTES >> 20;
            self.overflow(line, format!("over {MAX_EXTRAS} pieces or {most} MiB of text stand beside one game"));
        }
        room
    }

    pub(crate) fn note(&mut self, line: usize, kind: NoteKind, text: String) {
        if self.has_room(line, &text) {
            self.game.notes.push(Note { line, kind, text });
        }
    }

    pub(crate) fn push(&mut self, written: Written) {
        if self.moves.len() == MAX_PLIES {
            return self.overflow(written.line, format!("the game is longer than {MAX_PLIES} plies"));
        }
        self.cursor = self.cursor.and_then(|cursor| cursor.after(&written.text));
        self.score = None;
        self.moves.push(written);
    }

    /// The side that a letter stands for with a given player to move, and what to tell the user of it.
    fn case_rule(&self) -> (fn(Side, Side) -> Side, &'static str) {
        let sides: Vec<Side> = self.moves.iter().map_while(|m| pit_named(&m.text)).map(Move::side).collect();
        let capitalised = sides.len() > 4 && sides[0] == Side::North && sides[1..].iter().all(|&s| s == Side::South);
        if capitalised || sides.iter().all(|&side| side == sides[0]) {
            return (|_, mover| mover, "the moves are in one letter case, and were given to the players by turn");
        }
        let two = self.moves.iter().take(2).try_fold(Cursor::new(self.game.start), |at, m| at.after(&m.text));
        let alternates = sides[0] != sides[1] || two.is_some_and(|cursor| cursor.cases & 0b0010 != 0);
        if sides[0] != self.game.start.to_move() && alternates {
            (|written, _| written.opponent(), "South's moves are in capitals and North's in small letters")
        } else {
            (|written, _| written, "")
        }
    }

    pub(crate) fn finish(mut self) -> Result<Game, RecordError> {
        if let Some(fault) = self.fault.take() {
            return Err(fault);
        }
        let (side_of, case_note) = self.case_rule();
        let (mut position, mut recased) = (self.game.start, false);
        let moves = std::mem::take(&mut self.moves);
        for (written, ply) in moves.iter().zip(1..) {
            let invalid = |line, reason| RecordError::Invalid { line, ply: Some(ply), position: None, reason };
            let Some(named) = pit_named(&written.text) else {
                let reason = format!("\"{}\" is not a pit; moves are a-f and A-F", printable(&written.text, 24));
                return Err(invalid(written.line, reason));
            };
            let mover = position.to_move();
            // The starting position may itself have handed the turn over.
            let has_passed = self
                .game
                .plies
                .last()
                .map_or(position.board().flipped().must_pass(), |last| last.played.side() == mover);
            if let Some(line) = written.after_pass.filter(|_| !has_passed) {
                return Err(invalid(line, format!("{mover} has a cowrie to play and cannot pass")));
            }
            if position.moves().next().is_none() {
                return Err(invalid(written.line, format!("the game is over: {mover} has no move in the tie-break")));
            }
            let played = named.on(side_of(named.side(), mover));
            recased |= played != named;
            let sowing = position.try_play(played).map_err(|reason| {
                let spelling = if played == named { String::new() } else { format!(" (written {named})") };
                invalid(written.line, format!("{reason}{spelling}"))
            })?;
            let real = (u32::from(sowing.won), u32::from(sowing.given));
            if let Some(noted) = written.captures.filter(|&noted| noted != real) {
                let real = if real == (0, 0) {
                    "captures nothing".into()
                } else {
                    format!("gives {}", kauri_rules::capture_note(real))
                };
                let message =
                    format!("the record has {played} {}, but by the rules it {real}", kauri_rules::capture_note(noted));
                self.game.warnings.push(Warning { ply, line: written.line, message });
            }
            let (mark, comments) = (written.mark.clone(), written.comments.clone());
            self.game.plies.push(Ply { played, sowing, line: written.line, mark, comments });
            position = sowing.position;
        }
        if recased {
            self.note(moves[0].line, NoteKind::Reading, case_note.into());
        }
        self.check_numbers(&moves);
        self.check_result();
        self.game.notes.sort_by_key(|note| note.line);
        Ok(self.game)
    }

    /// A lost line or move can leave a legal game; then only the numbers show it.
    fn check_numbers(&mut self, moves: &[Written]) {
        let numbered: Vec<(usize, usize)> =
            moves.iter().enumerate().filter_map(|(at, m)| Some((at, m.number?))).collect();
        let first_pass = self.game.plies.windows(2).position(|pair| pair[0].played.side() == pair[1].played.side());
        let mostly =
            |span| numbered.windows(2).filter(|pair| pair[1].0 - pair[0].0 == span).count() * 2 >= numbered.len();
        let (by_plies, by_pairs) = (mostly(1), mostly(2));
        let mut doubts = Vec::new();
        if let Some(&(0, first)) = numbered.first().filter(|&&(_, first)| first > 1 && !self.has_position) {
            doubts.push((moves[0].line, format!("the game begins with move {first}, but has no Position tag")));
        }
        for pair in numbered.windows(2) {
            let [(from, earlier), (to, later)] = [pair[0], pair[1]];
            let step = later.wrapping_sub(earlier);
            let span = to - from;
            if step != 1 && step.saturating_mul(if by_plies { 1 } else { 2 }) != span {
                doubts.push((moves[to].line, format!("move {later} follows move {earlier}; is something missing?")));
            } else if by_pairs && step == 1 && span != 2 && from > 0 && first_pass.is_none_or(|pass| pass > to) {
                doubts.push((moves[from].line, format!("move {earlier} should have 2 sowings, but has {span}")));
            }
            if doubts.len() >= 10 {
                break;
            }
        }
        doubts.into_iter().for_each(|(line, text)| self.note(line, NoteKind::Reading, text));
    }

    /// A score may name either player first and may count the seeds left, but no store ever shrinks.
    fn check_result(&mut self) {
        if let (Some((first, second)), None) = (self.score, self.game.tag("Result")) {
            self.game.tags.push(("Result".into(), format!("{first}-{second}")));
        }
        let tagged = self.game.tag("Result").and_then(|text| lex::score(text.trim())).map(|(score, _)| score);
        let (Some((first, second)), Some(last)) = (self.score.or(tagged), self.game.plies.last()) else { return };
        let end = last.sowing.position;
        let (south, north) = (u32::from(end.store(Side::South)), u32::from(end.store(Side::North)));
        let agrees = match (first, second) {
            (1, 0) => end.winner() != Some(Side::North),
            (0, 1) => end.winner() != Some(Side::South),
            _ => first.min(second) >= south.min(north) && first.max(second) >= south.max(north),
        };
        if !agrees {
            let message = format!("the record gives the result {first}-{second}, but the game ends {south}-{north}");
            self.game.warnings.push(Warning { ply: self.game.plies.len(), line: last.line, message });
        }
    }
}
