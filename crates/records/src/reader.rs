//! Parting a file into games, one in memory at a time.

use crate::draft::{Draft, is_start_tag, read_position, tag_parts};
use crate::game::{Game, NoteKind, RecordError};
use crate::lines::LineFault;
use crate::loose::{self, LONG_RUN};
use crate::movetext::{Cursor, is_reply};
use crate::tokens::{Kind, MAX_LINE, Scanner, Token, numbers};
use kauri_rules::{Position, Side, printable};
use std::collections::VecDeque;
use std::io::Read;

/// The most plies of a game. The longest published one has 170.
const MAX_PLIES: usize = 10_000;
/// The most tags, comments, variations and pieces of prose in a game, and the most bytes in them.
const MAX_EXTRAS: usize = 50_000;
const MAX_EXTRA_BYTES: usize = 4 << 20;
/// The most bytes of a game's lines, spaces and punctuation included.
const MAX_GAME_BYTES: usize = 32 << 20;
/// How many tokens are looked at to tell a new game from more of the last one.
const TOKENS_AHEAD: usize = 200;
/// The most characters of a line that are kept as a title.
const TITLE_LENGTH: usize = 200;

/// What stands between a move and the one before, from the weakest sign of a new game to the strongest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    #[default]
    None,
    Line,
    Blank,
    Prose,
    /// A result, a row of a table, or a title of the same form as the last game's.
    End,
}

/// The moves that come next.
#[derive(Default)]
struct Ahead {
    number: Option<u32>,
    letters: String,
    after_blank: bool,
}

/// The layout since the last move, tag or position.
#[derive(Default)]
struct Since {
    gap: Gap,
    /// The first blank line, and how many comments the last move had by then.
    blank: Option<(usize, usize)>,
}

/// How much a draft holds.
#[derive(Default)]
struct Sizes {
    plies: usize,
    extras: usize,
    extra_bytes: usize,
}

/// What two titles of one file have in common: the sign between the players, or else their words.
fn title_form(title: &str) -> String {
    let versus = [" - ", " – ", " vs", " v "].into_iter().find(|sign| title.contains(sign));
    versus.map_or_else(|| title.chars().filter(|c| c.is_alphabetic()).collect(), str::to_owned)
}

/// The games of a record file, read as they are asked for.
///
/// A game that cannot be read, or can be read in two ways, is an `Err`, and the games after it still follow.
///
/// ```
/// use kauri_records::Records;
///
/// let text = "Club night\n1. f D 2. e F 3. b (+1) D\n\n1. f D 2. f F";
/// let mut games = Records::new(text.as_bytes());
/// assert_eq!(games.next().unwrap()?.plies.len(), 6);
/// assert_eq!(games.next().unwrap().unwrap_err().to_string(), "line 4, ply 3: pit f holds no cowrie");
/// # Ok::<(), kauri_records::RecordError>(())
/// ```
pub struct Records<R> {
    scanner: Scanner<R>,
    tokens: VecDeque<Token>,
    reduced: bool,
    draft: Draft,
    since: Since,
    /// Whether the line has had no token yet.
    line_is_empty: bool,
    /// Whether two of the draft's tags have no blank line between them.
    tags_adjoin: bool,
    sizes: Sizes,
    ready: Option<Result<Game, RecordError>>,
    found_any: bool,
    met_limit: bool,
}

impl<R: Read> Records<R> {
    /// Reads UTF-8, UTF-16, UTF-32 or Windows-1252 text from `source`, which need not be buffered.
    pub fn new(source: R) -> Records<R> {
        Records {
            scanner: Scanner::new(source),
            tokens: VecDeque::new(),
            reduced: false,
            draft: Draft::new(),
            since: Since::default(),
            line_is_empty: true,
            tags_adjoin: false,
            sizes: Sizes::default(),
            ready: None,
            found_any: false,
            met_limit: false,
        }
    }

    /// Allows starting positions with fewer than 12 cowries or 60 seeds.
    #[must_use]
    pub fn reduced(mut self, reduced: bool) -> Records<R> {
        self.reduced = reduced;
        self
    }

    /// Whether a game was too large, so that it gave an error and the rest of the text is not read.
    pub fn met_limit(&self) -> bool {
        self.met_limit
    }

    fn peek(&mut self, index: usize) -> Option<&Token> {
        while self.tokens.len() <= index {
            self.tokens.extend(loose::read_line(self.scanner.line()?));
        }
        Some(&self.tokens[index])
    }

    /// The next moves, `first` among them, to the end of their line; or of their paragraph, until there are enough.
    fn ahead(&mut self, first: &str, one_line: bool) -> Ahead {
        let mut ahead = Ahead { letters: first.into(), ..Ahead::default() };
        let mut line_ends = 0;
        for index in 0..TOKENS_AHEAD {
            let (Some(token), begun) = (self.peek(index), !ahead.letters.is_empty()) else { break };
            line_ends = if token.kind == Kind::LineEnd { line_ends + 1 } else { 0 };
            match token.kind {
                Kind::Move => ahead.letters += &token.text,
                Kind::Number if !begun => ahead.number = numbers(&token.text).next(),
                Kind::Number if numbers(&token.text).next() == Some(1) && !is_reply(token) => break,
                Kind::LineEnd if !begun => ahead.after_blank |= line_ends > 1,
                Kind::LineEnd if one_line || line_ends > 1 || ahead.letters.len() >= LONG_RUN => break,
                Kind::Tag if !begun && !is_start_tag(tag_parts(token).0, &tag_parts(token).1) => {}
                Kind::Prose | Kind::Row if !begun => {}
                Kind::Tag | Kind::Position | Kind::Result | Kind::Prose | Kind::Row => break,
                _ => {}
            }
        }
        ahead
    }

    /// Ends the draft at a token on `line`. The text after its last blank line, or else a title, goes to the next game.
    fn next_game(&mut self, line: usize) {
        let mut old = std::mem::replace(&mut self.draft, Draft::new());
        let after_moves = |line: &usize| old.move_lines.map_or(old.game.line, |(_, last)| last) < *line;
        let title = old.game.notes.last().map(|note| note.line).filter(after_moves);
        let from = self.since.blank.map(|(line, _)| line).or(title).unwrap_or(usize::MAX);
        let notes = old.game.notes.split_off(old.game.notes.partition_point(|note| note.line < from));
        notes.into_iter().for_each(|note| self.skip(note.line, note.text));
        let comments = old.line.comments();
        self.draft.line.read.comments =
            comments.split_off(self.since.blank.map_or(usize::MAX, |(_, n)| n).min(comments.len()));
        self.draft.line.number = old.line.number.take();

        let next_line = from.min(self.draft.line.number.as_ref().map_or(line, |number| number.line));
        let last_line = old.move_lines.map_or(old.game.line, |(_, last)| last);
        let transcript = &mut self.scanner.transcript;
        let own_lines = transcript.above(next_line.max(last_line + 1));
        self.ready = Some(old.finish(false).map_err(|error| error.with_text(own_lines.to_owned())));
        transcript.forget_above(next_line);
        self.found_any = true;
        self.since = Since::default();
        self.tags_adjoin = false;
        self.sizes = Sizes::default();
    }

    /// Keeps text that is no part of the game. The line of it that looks most like a title is taken for one.
    fn skip(&mut self, line: usize, text: String) {
        let title: String = text.trim_start_matches(['#', '%', '/', ' ']).chars().take(TITLE_LENGTH).collect();
        let rank = |title: &str| (title_form(title).starts_with(' '), !title.ends_with(['.', ':']));
        let old = self.draft.game.title.as_deref();
        if self.draft.move_lines.is_some() {
            let is_like = old.is_some_and(|old| title_form(old) == title_form(&title)) && self.since.gap > Gap::None;
            self.since.gap = self.since.gap.max(if is_like { Gap::End } else { Gap::Prose });
        } else if old.is_none_or(|old| rank(old) <= rank(&title)) {
            self.draft.game.title = Some(title);
        }
        self.draft.note(line, NoteKind::Skipped, text);
    }

    /// Whether a move with this number begins a new game.
    fn number_starts_game(&mut self, number: &Token, token: &Token) -> bool {
        let cursor = self.draft.line.cursor;
        let gap = self.since.gap;
        let value = numbers(&number.text).next();
        let numbering = cursor.numbering;
        let fits = numbering.written > 0 && numbering.after(cursor.position.to_move(), value, false).is_some();
        let is_reply = is_reply(number) || token.text.starts_with(char::is_uppercase) && gap <= Gap::Line;
        if value > Some(1) || gap == Gap::None || (fits && (is_reply || numbering.last == Some(0))) {
            return false;
        }
        // Markdown numbers a list by itself, so its source may have 1 on every line.
        let letters = self.ahead(&token.text, true).letters;
        let is_list =
            (numbering.written, numbering.last) == (1, Some(1)) && gap <= Gap::Blank && self.draft.game.tags.is_empty();
        let is_list = is_list && (self.draft.fault.is_none() || self.draft.is_list);
        if is_list && !self.draft.is_decided() && letters.len() <= 2 * LONG_RUN && cursor.after(&letters).is_some() {
            let advice = "number the moves 1, 2, 3, or put a title or a tag before each game";
            self.draft.is_list = true;
            self.draft.refuse(token.line, format!("this second move 1 may begin a game or go on with one; {advice}"));
            return false;
        }
        true
    }

    /// Whether a move without a number begins a new game. Where it may as well go on with the last, that is refused.
    fn move_starts_game(&mut self, token: &Token) -> bool {
        let gap = self.since.gap;
        let letters = self.ahead(&token.text, gap == Gap::Line).letters;
        let goes_on = self.draft.after(&letters);
        let is_new = Cursor::new(Position::START).after(&letters).is_some();
        let is_long = letters.len() >= LONG_RUN;
        let is_decided = self.draft.is_decided();
        let on_one_line = self.draft.move_lines.is_some_and(|(first, last)| first == last);
        let may_start = gap > Gap::Line || is_long && is_decided || on_one_line && (is_long || token.text.len() > 2);
        let starts = match gap {
            Gap::End => letters.len() > 1,
            _ if is_decided && gap > Gap::Line => letters.len() > 1 && (is_new || goes_on.is_none()),
            _ => may_start && is_long && goes_on.is_none() && (is_new || is_decided && on_one_line),
        };
        if !starts && may_start && is_new && self.draft.line.cursor.numbering.written == 0 {
            let letters = printable(&letters, 20);
            let advice = "number the moves, end each game with its result or *, or put what is no move in {braces}";
            self.draft.refuse(token.line, format!("\"{letters}\" may begin a game or go on with one; {advice}"));
        }
        starts
    }

    fn take_moves(&mut self, token: &Token) {
        if token.text.len() >= LONG_RUN && token.gap.contains([',', ';']) {
            self.since.gap = self.since.gap.max(Gap::Line);
        }
        let line = &mut self.draft.line;
        let gap = self.since.gap;
        // The number before a whole game on one line numbers the game.
        let rest = self.tokens.iter().take_while(|next| next.kind != Kind::LineEnd).take(TOKENS_AHEAD);
        let lengths = rest.map(|next| (next.kind != Kind::Number).then(|| usize::from(next.kind == Kind::Move)));
        let is_first = gap > Gap::None || self.draft.move_lines.is_none() && !self.draft.has_position;
        if is_first && lengths.sum::<Option<usize>>().is_some_and(|more| more + token.text.len() >= LONG_RUN) {
            let is_entry = line.cursor.numbering.written == 0;
            let number = line.number.take_if(|_| is_entry);
            if self.draft.move_lines.is_some() && number.is_some_and(|number| number.text.starts_with("1.")) {
                self.since.gap = Gap::End;
            }
        }
        let starts = match self.draft.line.number.clone() {
            _ if self.draft.move_lines.is_none() => false,
            Some(number) => self.number_starts_game(&number, token),
            None => gap > Gap::None && self.move_starts_game(token),
        };
        if starts {
            self.next_game(token.line);
        }
        let is_apart = self.draft.move_lines.is_some() && gap > Gap::Line;
        self.draft.take_moves(token, is_apart);
    }

    fn take_tag(&mut self, token: &Token) {
        let (name, value) = tag_parts(token);
        let start = is_start_tag(name, &value).then(|| read_position(&value, self.reduced));
        let game = &self.draft.game;
        let after_blank = self.since.blank.is_some();
        let is_other_start =
            self.draft.has_position && start.as_ref().is_some_and(|s| s.as_ref().ok().map(|s| s.0) != Some(game.start));
        let count = game.tags.len() + usize::from(self.draft.has_position);
        let is_repeated = game.tag(name).is_some();
        let starts = if self.draft.move_lines.is_some() || self.draft.result.is_some() {
            after_blank || is_repeated || !name.eq_ignore_ascii_case("Result")
        } else if after_blank && self.draft.has_position && self.draft.other_start.is_none() && start.is_none() {
            // A blank line ends the tags of a game, unless the file is double-spaced or the moves need the position.
            let ahead = self.ahead("", false);
            let fits_start = ahead.number <= Some(1) && Cursor::new(Position::START).after(&ahead.letters).is_some();
            is_repeated || (fits_start && (self.tags_adjoin || count == 1))
        } else {
            is_other_start && (after_blank || game.tags.is_empty()) || after_blank && is_repeated
        };
        if starts {
            self.next_game(token.line);
        } else if is_other_start {
            self.draft.refuse(token.line, "the game has two starting positions; put a blank line between games");
        }
        self.tags_adjoin |= !starts && !after_blank && count > 0;
        match start {
            Some(start) => self.draft.set_start(token.line, start),
            None => self.draft.add_tag(token.line, name, value),
        }
    }

    /// A position outside a tag starts a game, or shows one that the moves before have reached.
    fn take_position(&mut self, token: &Token) {
        let read = read_position(&token.text, self.reduced);
        let position = read.as_ref().ok().map(|read| read.0);
        let mut other_start = Position::START;
        if let Some((_, last_line)) = self.draft.move_lines {
            let ahead = self.ahead("", false);
            let line = &self.draft.line;
            let fits = |n| line.cursor.numbering.after(line.cursor.position.to_move(), Some(n), false).is_some();
            let goes_on =
                ahead.number.is_some_and(|number| number > 1 && line.cursor.numbering.written > 0 && fits(number));
            let is_behind = ahead.letters.is_empty() || (self.since.blank.is_none() && ahead.after_blank);
            let is_here = position == Some(line.cursor.position);
            let is_earlier = line.read.plies.iter().any(|ply| Some(ply.sowing.position) == position);
            if (is_here && ahead.number != Some(1)) || (is_earlier && is_behind) {
                return self.draft.note(token.line, NoteKind::Skipped, token.text.replace('\n', " "));
            } else if is_here || is_behind || goes_on || last_line == token.line {
                let cause =
                    if is_here { "may end one game or start the next" } else { "is not the one that the moves reach" };
                let advice = "a starting position goes before its moves as [Position \"…\"], and any other in {braces}";
                return self.draft.refuse(token.line, format!("this position {cause}; {advice}"));
            }
            self.next_game(token.line);
        } else if self.draft.has_position && position != Some(self.draft.game.start) {
            other_start = self.draft.game.start;
            self.next_game(token.line);
        }
        self.draft.other_start = (position != Some(other_start)).then_some((other_start, token.line));
        self.draft.set_start(token.line, read);
    }

    fn take(&mut self, token: Token) {
        let is_blank = std::mem::replace(&mut self.line_is_empty, token.kind == Kind::LineEnd);
        let begun = self.draft.move_lines.is_some();
        let end = self.draft.line.cursor.position;
        match token.kind {
            Kind::Move => self.take_moves(&token),
            Kind::Tag => self.take_tag(&token),
            Kind::Position => self.take_position(&token),
            Kind::LineEnd if is_blank => {
                self.since.gap = self.since.gap.max(Gap::Blank);
                self.since.blank.get_or_insert((token.line, self.draft.line.comments().len()));
            }
            Kind::LineEnd => self.since.gap = self.since.gap.max(Gap::Line),
            Kind::Row if self.since.gap > Gap::None => self.since.gap = Gap::End,
            Kind::Result if begun || self.draft.game.line > 0 && token.text.starts_with('*') => {
                let stores = [Side::South, Side::North].map(|side| u32::from(end.store(side)));
                let is_running_score = numbers(&token.text).eq(stores) && end.winner().is_none();
                self.since.gap = self.since.gap.max(if is_running_score { Gap::None } else { Gap::End });
                self.draft.take(&token);
            }
            Kind::Variation if !begun && loose::is_move_list(&token) => {
                self.draft.refuse(token.line, "these moves are in parentheses, but no move comes before them to vary");
            }
            Kind::Prose | Kind::Remark | Kind::Result | Kind::Variation if !begun || token.kind != Kind::Variation => {
                if let Some((name, value)) = token.text.split_once([':', ' ']).filter(|_| !begun) {
                    self.draft.check_game_named(token.line, name, value, false);
                }
                self.skip(token.line, token.text.clone());
            }
            _ => self.draft.take(&token),
        }
        let is_shown = token.kind == Kind::Position && self.draft.move_lines.is_some();
        if matches!(token.kind, Kind::Move | Kind::Tag | Kind::Position) && !is_shown {
            self.since = Since::default();
            self.draft.game.line = if self.draft.game.line == 0 { token.line } else { self.draft.game.line };
        }
        self.count(&token);
    }

    /// Bounds the memory that one game takes.
    fn count(&mut self, token: &Token) {
        let sizes = &mut self.sizes;
        match token.kind {
            Kind::Move => sizes.plies += token.text.len(),
            Kind::Number | Kind::Pass | Kind::Captures | Kind::LineEnd => {}
            _ => {
                sizes.extras += 1;
                sizes.extra_bytes += token.text.len();
            }
        }
        let excess = if sizes.plies > MAX_PLIES {
            format!("the game is longer than {MAX_PLIES} plies")
        } else if sizes.extras > MAX_EXTRAS || sizes.extra_bytes > MAX_EXTRA_BYTES {
            format!("over {MAX_EXTRAS} pieces or {} MiB of text stand beside one game", MAX_EXTRA_BYTES >> 20)
        } else if self.scanner.transcript.bytes() > MAX_GAME_BYTES {
            format!("the lines of one game take over {} MiB", MAX_GAME_BYTES >> 20)
        } else {
            return;
        };
        self.draft = Draft::new();
        self.draft.refuse(token.line, format!("{excess}; the rest is not read"));
        self.tokens.clear();
        self.scanner.stop();
        self.met_limit = true;
    }

    fn end(&mut self) -> Option<Result<Game, RecordError>> {
        let draft = std::mem::replace(&mut self.draft, Draft::new());
        let found_any = std::mem::replace(&mut self.found_any, true);
        let first = draft.game.notes.first();
        let is_game =
            draft.move_lines.is_some() || draft.has_position || draft.fault.is_some() || draft.result.is_some();
        // A game that a fault of the input may have cut short is not given as if it were whole.
        let is_whole = self.scanner.fault.is_none() || self.since.blank.is_some() || draft.is_decided();
        if is_whole && (is_game || (found_any && !draft.game.tags.is_empty() && first.is_none())) {
            let is_alone = !found_any && first.is_none();
            return Some(draft.finish(is_alone));
        }
        let example =
            first.map_or(String::new(), |note| format!(" (\"{}\" was taken for prose)", printable(&note.text, 40)));
        let (line, reason) = match self.scanner.fault.take() {
            Some((_, LineFault::Io(error))) => return Some(Err(RecordError::Io(error))),
            Some((line, LineFault::TooLong)) => (line, format!("the line is longer than {} MiB", MAX_LINE >> 20)),
            Some((line, LineFault::Binary)) => (line, "this is not text; save the record as plain text".into()),
            None if !found_any => (
                first.map_or(1, |note| note.line),
                format!("no moves found{example}; a record looks like: 1. f D 2. e F"),
            ),
            None if !draft.game.tags.is_empty() => (draft.game.line, format!("no moves follow these tags{example}")),
            None => return None,
        };
        Some(Err(RecordError::at(line, None, reason)))
    }
}

impl<R: Read> Iterator for Records<R> {
    type Item = Result<Game, RecordError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_none() {
            if self.peek(0).is_none() {
                let last = self.end()?;
                return Some(last.map_err(|error| error.with_text(self.scanner.transcript.take_all())));
            }
            let token = self.tokens.pop_front()?;
            self.take(token);
        }
        self.ready.take()
    }
}
