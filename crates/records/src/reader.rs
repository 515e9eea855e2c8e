//! Parting a file into games, one in memory at a time.

use crate::draft::{Draft, USE_TAG};
use crate::game::{Game, NoteKind, RecordError};
use crate::lines::{LineFault, NOT_TEXT};
use crate::movetext::{Cursor, is_reply};
use crate::parts::{self, CELL_ENDS, Part, Setting, USE_BRACES, letters};
use crate::tags::{Start, Tag};
use crate::tokens::{Kind, MAX_LINE, Scanner, Token, numbers};
use kauri_rules::{Position, Side, printable};
use std::collections::VecDeque;
use std::io::Read;

/// The most plies of a game. The longest published one has 170.
const MAX_PLIES: usize = 10_000;
const MAX_TAGS: usize = 1000;
/// The most tokens of a game, prose included.
const MAX_TOKENS: usize = 200_000;
/// The most bytes of a game's lines.
const MAX_GAME_BYTES: usize = 16 << 20;
/// So many moves are legal from the start only if they are meant to be.
const LONG_RUN: usize = 6;

/// What stands between a move and the one before, from the weakest sign of a new game to the strongest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    #[default]
    None,
    Line,
    /// A blank line, or prose.
    Apart,
    /// A result, or the label of a row.
    End,
}

/// What has come since the last move, tag or position.
#[derive(Default)]
struct Since {
    gap: Gap,
    /// Prose and comments under the moves. They belong to the next game, if they come after a blank line or head it.
    texts: Vec<Vec<Token>>,
    /// How many of those came before the first blank line.
    blank: Option<usize>,
    number: Option<Token>,
    /// The line of a position that shows where the moves have led.
    diagram: Option<usize>,
    /// A line with a word of two pit letters alone, such as a signature.
    pair: Option<usize>,
}

/// How much a draft holds.
#[derive(Default)]
struct Sizes {
    plies: usize,
    tokens: usize,
    /// Its tags that have no blank line before them.
    adjoining_tags: usize,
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
    reduced: bool,
    draft: Draft,
    since: Since,
    sizes: Sizes,
    ready: VecDeque<Result<Game, RecordError>>,
    found_any: bool,
    is_finished: bool,
    met_limit: bool,
}

impl<R: Read> Records<R> {
    /// Reads UTF-8, marked UTF-16 or Windows-1252 text from `source`, which need not be buffered.
    pub fn new(source: R) -> Records<R> {
        Records {
            scanner: Scanner::new(source),
            reduced: false,
            draft: Draft::new(),
            since: Since::default(),
            sizes: Sizes::default(),
            ready: VecDeque::new(),
            found_any: false,
            is_finished: false,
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

    /// Gives the draft the texts that have waited, before what comes on `line`.
    fn go_on(&mut self, line: usize) {
        let Since { texts, number, .. } = std::mem::take(&mut self.since);
        texts.iter().for_each(|text| self.draft.skip(text));
        self.draft.line.number = number;
        if self.draft.game.line == 0 {
            self.draft.game.line = line;
        }
    }

    /// Ends the draft, since another game begins on `line`.
    fn next_game(&mut self, line: usize) {
        let texts = &mut self.since.texts;
        let heading = texts.split_off(self.since.blank.take().unwrap_or(texts.len().saturating_sub(1)));
        std::mem::replace(texts, heading).iter().for_each(|text| self.draft.skip(text));
        let first_line = texts.iter().flatten().chain(&self.since.number).next().map_or(line, |token| token.line);
        let last_line = self.draft.last_move.as_ref().map_or(self.draft.game.line, |last| last.line);
        let own_lines = self.scanner.transcript.above(first_line.max(last_line + 1));
        let game = std::mem::replace(&mut self.draft, Draft::new()).finish();
        self.ready.push_back(game.map_err(|error| error.with_text(own_lines.to_owned())));
        self.scanner.transcript.forget_above(first_line);
        self.found_any = true;
        self.sizes = Sizes::default();
    }

    /// Whether moves that have this number begin a new game.
    fn number_starts_game(&mut self, number: &Token, letters: &str) -> bool {
        let numbering = self.draft.line.cursor.numbering;
        let is_first = numbers(&number.text).next() <= Some(1) && numbering.last != Some(0) && !is_reply(number);
        let is_first = is_first && (self.since.gap > Gap::None || number.text == "1.");
        let is_after_first =
            numbering.last == Some(1) && self.draft.game.tags.is_empty() && self.since.texts.is_empty();
        if let Some(line) = self.since.diagram.filter(|_| is_first) {
            self.draft.refuse(line, format!("this position may end one game or start the next; {USE_TAG}"));
        } else if is_first && is_after_first && self.since.gap < Gap::End && self.draft.after(letters).is_some() {
            // Markdown numbers a list by itself, so its source may have 1 on every line.
            let advice = "number the moves 1, 2, 3, or end each game with its result or *";
            self.draft.refuse(number.line, format!("this second move 1 may begin a game or go on with one; {advice}"));
        }
        is_first
    }

    /// Whether moves without a number begin a new game. Where they may as well go on with the last, that is refused.
    fn moves_start_game(&mut self, first: &Token, letters: &str) -> bool {
        let is_set_off =
            first.gap.matches(CELL_ENDS).count() > 1 || first.gap.contains("//") || first.gap.contains('#');
        let is_apart =
            self.since.gap >= Gap::Apart || (self.since.gap == Gap::Line && first.gap.contains(['-', '–', '—']));
        let is_long = self.since.gap > Gap::None && letters.len() >= LONG_RUN;
        let is_new = Cursor::new(Position::START).after(letters).is_some();
        let is_over = self.draft.is_decided() || self.draft.after(letters).is_none();
        let is_numbered = self.draft.line.cursor.numbering.written > 0;
        let is_forced = self.since.gap == Gap::End || (is_new && is_over && (is_long || is_apart && !is_numbered));
        // A lone letter under numbered moves is more likely a signature than a game.
        if is_forced && (letters.len() > 1 || !is_numbered) {
            return true;
        }
        let shown = printable(letters, 20);
        if is_numbered && (is_apart || is_set_off) {
            let advice = "give it a number, or put it in {braces}";
            self.draft
                .refuse(first.line, format!("\"{shown}\" stands apart from the moves, and may be no move; {advice}"));
        } else if !is_numbered
            && is_new
            && (is_apart || is_long || (self.since.gap == Gap::Line && first.text.len() > 2))
        {
            let advice = "number the moves, end each game with its result or *, or put what is no move in {braces}";
            self.draft.refuse(first.line, format!("\"{shown}\" may begin a game or go on with one; {advice}"));
        }
        false
    }

    /// Takes the first of `tokens`, which are the rest of a run of moves.
    fn take_play(&mut self, tokens: &[Token]) {
        let token = &tokens[0];
        let has_moves = self.draft.first_move.is_some();
        let end = self.draft.line.cursor.position;
        match token.kind {
            Kind::Number => self.since.number = Some(token.clone()),
            Kind::Move => {
                let ends_game = |next: &Token| next.kind == Kind::Result || next.text == "1.";
                let next_tokens = &tokens[..tokens.len().min(4 * LONG_RUN)];
                let letters = letters(next_tokens.split(ends_game).next().unwrap_or_default());
                let starts_game = match self.since.number.clone() {
                    _ if !has_moves => self.draft.result.is_some(),
                    Some(number) => self.number_starts_game(&number, &letters),
                    None => self.moves_start_game(token, &letters),
                };
                if starts_game {
                    self.next_game(token.line);
                } else if letters.len() == 1 && self.draft.last_move.as_ref().is_some_and(|last| last.text.len() > 2) {
                    let advice = "join it to the moves before, or put it in {braces}";
                    self.draft.refuse(token.line, format!("\"{letters}\" stands apart from the moves; {advice}"));
                }
                self.go_on(token.line);
                self.draft.take(token);
            }
            Kind::Result
                if has_moves
                    || (self.draft.game.line > 0
                        && (token.text == "*" || self.draft.game.tag("Result") == Some(&token.text))) =>
            {
                let stores = [Side::South, Side::North].map(|side| u32::from(end.store(side)));
                let is_running_score = numbers(&token.text).eq(stores) && end.winner().is_none();
                // While the stores are 1-0, that may as well be the result.
                let may_be_result = stores.iter().sum::<u32>() == 1;
                let gap = match (is_running_score, may_be_result) {
                    (false, _) => Gap::End,
                    (true, true) => Gap::Apart,
                    (true, false) => Gap::None,
                };
                self.since.gap = self.since.gap.max(gap);
                self.draft.take(token);
            }
            Kind::Variation if !has_moves && parts::holds_moves(token) => {
                self.draft.refuse(token.line, "these moves are in parentheses, but no move comes before them to vary");
            }
            Kind::Result | Kind::Variation if !has_moves => self.draft.skip(&tokens[..1]),
            Kind::Comment | Kind::Aside if has_moves && self.since.blank.is_some() => {
                self.since.texts.push(vec![token.clone()])
            }
            _ => self.draft.take(token),
        }
    }

    /// Moves in a row of their own begin a game. Those after a label do nothing else: `Better: 3. d` was not played.
    fn take_setting(&mut self, tokens: &[Token], setting: Setting) {
        if setting == Setting::Plain || self.draft.first_move.is_none() || self.since.gap == Gap::End {
            return;
        }
        let has_numbers = self.draft.line.cursor.numbering.written > 0;
        if !has_numbers && self.since.gap > Gap::None && letters(tokens).len() > 2 {
            self.since.gap = Gap::End;
        } else if setting == Setting::AfterLabel && !matches!(&*tokens[0].text, "1." | "1") {
            self.draft
                .refuse(tokens[0].line, format!("the moves after this label may not have been played; {USE_BRACES}"));
        }
    }

    fn take_prose(&mut self, tokens: Vec<Token>) {
        let Some(first) = tokens.first() else { return };
        let is_pair = tokens.len() == 1 && first.text.len() == 2 && first.text.chars().all(parts::is_pit);
        if is_pair && self.since.pair.replace(first.line).is_some() {
            let reason =
                format!("\"{}\" may be a word or two moves; number the moves, or put # before a word", first.text);
            self.draft.refuse(first.line, reason);
        } else if self.since.blank.is_none() {
            self.draft.check_prose(&tokens);
        }
        let last_line = self.draft.last_move.as_ref().map(|last| last.line);
        if last_line.is_none_or(|last_line| last_line == first.line) {
            return self.draft.skip(&tokens);
        }
        self.since.gap = self.since.gap.max(Gap::Apart);
        self.since.texts.push(tokens);
    }

    fn take_tag(&mut self, line: usize, tag: Tag) {
        let start = tag.is_start().then(|| Start::read(&tag.value, self.reduced));
        let draft = &self.draft;
        let is_after_blank = self.since.blank.is_some();
        let is_repeated = match &start {
            Some(start) => draft.has_position && !start.as_ref().is_ok_and(|start| start.position == draft.game.start),
            None => draft.game.tag(&tag.name).is_some_and(|value| is_after_blank || value != tag.value),
        };
        let has_tagged_start = draft.has_position && draft.loose_position.is_none();
        // A blank line ends the tags of a position, unless the file has one after every line.
        let is_parted = has_tagged_start && start.is_none() && is_after_blank;
        let is_unclear =
            (is_parted && draft.game.tags.is_empty()) || (is_repeated && draft.has_position && !is_after_blank);
        if draft.first_move.is_some() || draft.result.is_some() {
            if is_after_blank || is_repeated || !tag.is(&["Result", "Termination"]) {
                self.next_game(line);
            }
        } else if is_unclear {
            let advice = "end a game without moves with *, and keep the tags of a game together";
            self.draft
                .refuse(line, format!("this tag may belong to the position above it or begin a new game; {advice}"));
        } else if is_repeated || (is_parted && self.sizes.adjoining_tags > 0) {
            self.next_game(line);
        }
        self.sizes.adjoining_tags += usize::from(!is_after_blank && self.draft.game.line > 0);
        self.go_on(line);
        match start {
            Some(start) => self.draft.set_start(line, start),
            None => self.draft.add_tag(line, tag),
        }
    }

    /// A position outside a tag starts a game, or shows one that the moves before have reached.
    fn take_position(&mut self, token: &Token) {
        let read = Start::read(&token.text, self.reduced);
        let position = read.as_ref().ok().map(|start| start.position);
        if self.draft.line.read.plies.iter().any(|ply| Some(ply.sowing.position) == position) {
            self.since.diagram = Some(token.line);
            return self.draft.note(token.line, NoteKind::Skipped, token.text.replace('\n', " "));
        }
        let is_parted = self.since.blank.is_some() || self.since.gap == Gap::End || self.draft.loose_position.is_some();
        if self.draft.first_move.is_some() && !(is_parted && self.since.gap > Gap::None) {
            let advice = "a starting position goes before its moves as [Position \"…\"], and any other in {braces}";
            return self.draft.refuse(token.line, format!("this position is not one that the moves reach; {advice}"));
        } else if self.draft.first_move.is_some()
            || (self.draft.has_position && position != Some(self.draft.game.start))
        {
            self.next_game(token.line);
        }
        self.since.number = None;
        self.go_on(token.line);
        self.draft.loose_position = Some(token.line);
        self.draft.set_start(token.line, read);
    }

    fn take_line(&mut self, tokens: Vec<Token>) {
        let line = tokens[0].line;
        self.sizes.tokens += tokens.iter().filter(|token| token.kind != Kind::LineEnd).count();
        if tokens.len() == 1 {
            self.since.gap = self.since.gap.max(Gap::Apart);
            self.since.blank.get_or_insert(self.since.texts.len());
        }
        for part in parts::read_line(tokens) {
            match part {
                Part::Play(tokens, setting) => {
                    self.take_setting(&tokens, setting);
                    for at in 0..tokens.len() {
                        self.take_play(&tokens[at..]);
                        self.sizes.plies += if tokens[at].kind == Kind::Move { tokens[at].text.len() } else { 0 };
                        if self.sizes.plies > MAX_PLIES {
                            return self.meet_limit(line, format!("the game is longer than {MAX_PLIES} plies"));
                        }
                    }
                }
                Part::Prose(tokens) => self.take_prose(tokens),
                Part::Alone(token) => match token.kind {
                    Kind::Tag if self.draft.game.tags.len() == MAX_TAGS => {
                        return self.meet_limit(line, format!("the game has more than {MAX_TAGS} tags"));
                    }
                    Kind::Tag => self.take_tag(token.line, Tag::read(&token.text)),
                    Kind::Position => self.take_position(&token),
                    Kind::Remark => self.take_prose(vec![token]),
                    Kind::Foreign => {
                        return self
                            .stop(line, "this is RTF or a form upload; give the record itself, as plain text".into());
                    }
                    _ => self.draft.take(&token),
                },
            }
        }
        self.since.gap = self.since.gap.max(Gap::Line);
        if self.sizes.tokens > MAX_TOKENS || self.scanner.transcript.bytes() > MAX_GAME_BYTES {
            self.meet_limit(
                line,
                format!("over {MAX_TOKENS} words or {} MiB of text stand beside one game", MAX_GAME_BYTES >> 20),
            );
        }
    }

    fn meet_limit(&mut self, line: usize, excess: String) {
        self.met_limit = true;
        self.stop(line, format!("{excess}; the rest is not read"));
    }

    /// Ends the reading with an error, in the place of the game in hand.
    fn stop(&mut self, line: usize, reason: String) {
        self.ready.push_back(Err(RecordError::at(line, None, reason).with_text(self.scanner.transcript.take_all())));
        self.is_finished = true;
    }

    fn end(&mut self) {
        let draft = &self.draft;
        let is_game =
            draft.first_move.is_some() || draft.has_position || draft.fault.is_some() || draft.result.is_some();
        // A game that a fault of the input may have cut short is not given as if it were whole.
        let is_whole = self.scanner.fault.is_none() || self.since.blank.is_some() || draft.is_decided();
        let prose = draft.game.notes.first().map(|note| (note.line, printable(&note.text, 40)));
        let tags_line = (!draft.game.tags.is_empty()).then_some(draft.game.line);
        if let Some(line) = draft.loose_position.filter(|_| self.found_any && draft.first_move.is_none()) {
            self.draft
                .refuse(line, format!("this position is not one that the moves reach, and none follow it; {USE_TAG}"));
        }
        if is_game && is_whole {
            self.since.blank = Some(self.since.texts.len());
            self.next_game(usize::MAX);
        }
        self.is_finished = true;
        let example = prose.as_ref().map_or(String::new(), |(_, text)| format!(" (\"{text}\" was taken for prose)"));
        match (self.scanner.fault.take(), tags_line) {
            (Some((_, LineFault::Io(error))), _) => self.ready.push_back(Err(RecordError::Io(error))),
            (Some((line, LineFault::TooLong)), _) => {
                self.stop(line, format!("the line is longer than {} MiB", MAX_LINE >> 20))
            }
            (Some((line, LineFault::Binary)), _) => self.stop(line, NOT_TEXT.into()),
            (None, _) if is_game => {}
            (None, Some(line)) if self.found_any => self.stop(line, format!("no moves follow these tags{example}")),
            (None, _) if !self.found_any => {
                let line = prose.map_or(1, |(line, _)| line);
                self.stop(line, format!("no moves found{example}; a record looks like: 1. f D 2. e F"));
            }
            (None, _) => {}
        }
    }
}

impl<R: Read> Iterator for Records<R> {
    type Item = Result<Game, RecordError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() && !self.is_finished {
            match self.scanner.line() {
                Some(tokens) => self.take_line(tokens),
                None => self.end(),
            }
        }
        self.ready.pop_front()
    }
}
