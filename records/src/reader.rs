//! Gathers a file's items into games, one game in memory at a time.

use crate::classify::{Classifier, Item};
use crate::draft::{Cursor, Draft, Written};
use crate::game::{Game, NoteKind, RecordError};
use crate::lex::{self, LONG_RUN};
use crate::lines::{LineFault, Lines};
use kauri_rules::Position;
use kauri_rules::printable;
use std::collections::VecDeque;
use std::io::Read;

/// The longest line read. A whole game of 170 plies with notes takes about 1,000 bytes.
const MAX_LINE: usize = 1 << 20;
/// The most lines that a comment in braces, and a remark in parentheses, may span.
const COMMENT_LINES: usize = 200;
const ASIDE_LINES: usize = 4;
/// How many moves and items are looked at to tell a new game from more of the last one.
const MOVES_AHEAD: usize = 40;
const ITEMS_AHEAD: usize = 400;
/// The most characters of a line that are kept as a title.
const TITLE_LENGTH: usize = 200;

/// What stands between a move and the one before, from the weakest sign of a new game to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    None,
    Line,
    Prose,
    Blank,
    Title,
}

/// A line, and the brackets it leaves [`lex::opened`].
struct Pending {
    number: usize,
    text: String,
    opened: [isize; 2],
}

/// The games of a record file, read as they are asked for.
///
/// A game that cannot be read is an `Err`, and the games after it still follow.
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
    lines: Lines<R>,
    pending: VecDeque<Pending>,
    ended: bool,
    /// What ended the input early; reported after the games before it.
    failure: Option<RecordError>,
    classifier: Classifier,
    items: VecDeque<(usize, Item)>,
    reduced: bool,
    draft: Draft,
    /// Text after the draft's moves that belongs to the next game if one starts.
    between: Vec<(usize, Item)>,
    gap: Gap,
    /// The move number and the pass that wait for their move.
    number: Option<usize>,
    pass: Option<usize>,
    /// The last move number, and the sowings and passes since.
    group: Option<(usize, usize)>,
    ready: Option<Result<Game, RecordError>>,
    found_any: bool,
}

fn is_title(text: &str) -> bool {
    let lower = text.to_lowercase();
    let word = |word: &str| ["game", "partie", "spiel", "round", "vs", "v"].contains(&word);
    let sentence = text.ends_with('.') && text.split_whitespace().count() > 4;
    !sentence
        && (text.starts_with('#')
            || text.contains(" - ")
            || text.contains(" – ")
            || lower.split(|c: char| !c.is_alphabetic()).any(word))
}

impl<R: Read> Records<R> {
    /// Reads UTF-8, UTF-16, UTF-32 or Windows-1252 text from `source`, which need not be buffered.
    pub fn new(source: R) -> Records<R> {
        Records {
            lines: Lines::new(source, MAX_LINE),
            pending: VecDeque::new(),
            ended: false,
            failure: None,
            classifier: Classifier::default(),
            items: VecDeque::new(),
            reduced: false,
            draft: Draft::new(),
            between: Vec::new(),
            gap: Gap::None,
            number: None,
            pass: None,
            group: None,
            ready: None,
            found_any: false,
        }
    }

    /// Allows starting positions with fewer than 12 cowries or 60 seeds.
    #[must_use]
    pub fn reduced(mut self, reduced: bool) -> Records<R> {
        self.reduced = reduced;
        self
    }

    fn pending(&mut self, index: usize) -> Option<&Pending> {
        while self.pending.len() <= index && !self.ended {
            let read = self.lines.next().transpose();
            let number = self.lines.number();
            let invalid = |reason| RecordError::Invalid { line: number, ply: None, position: None, reason };
            self.ended = !matches!(read, Ok(Some(_)));
            self.failure = match read {
                Ok(line) => {
                    self.pending.extend(line.map(|text| Pending { number, opened: lex::opened(&text), text }));
                    None
                }
                Err(LineFault::Io(error)) => Some(RecordError::Io(error)),
                Err(LineFault::TooLong) => Some(invalid(format!("the line is longer than {} MiB", MAX_LINE >> 20))),
                Err(LineFault::Binary) => Some(invalid("this is not text; save the record as plain text".into())),
            };
        }
        self.pending.get(index)
    }

    /// How many lines it takes to close what the next line opens; 1 if it is never closed.
    fn lines_to_join(&mut self) -> Option<usize> {
        let first = self.pending(0)?;
        let opened = first.opened;
        let remark = lex::is_remark(&first.text);
        let Some(kind) = opened.iter().position(|&excess| excess > 0).filter(|_| !remark) else { return Some(1) };
        let (mut depth, mut bytes) = (opened[kind], 0);
        for index in 1..[COMMENT_LINES, ASIDE_LINES][kind] {
            // Only braces reach over a remark: joined to other lines it would no longer be one.
            let Some(line) = self.pending(index).filter(|line| kind == 0 || !lex::is_remark(&line.text)) else { break };
            (depth, bytes) = (depth + line.opened[kind], bytes + line.text.len());
            if bytes > MAX_LINE {
                break;
            } else if depth <= 0 {
                return Some(index + 1);
            }
        }
        Some(1)
    }

    fn item(&mut self, index: usize) -> Option<&Item> {
        while self.items.len() <= index {
            let count = self.lines_to_join()?;
            let number = self.pending[0].number;
            let text = self.pending.drain(..count).map(|line| line.text).collect::<Vec<_>>().join("\n");
            self.classifier.classify(&text, number, &mut self.items);
        }
        Some(&self.items[index].1)
    }

    /// `first` and the moves after it in its paragraph, and how many of them share its line.
    fn moves_ahead(&mut self, first: &str) -> (Vec<String>, usize) {
        let (mut moves, mut on_line) = (vec![first.to_owned()], None);
        for index in 0..ITEMS_AHEAD {
            match self.item(index) {
                Some(Item::Move { text, .. }) if moves.len() < MOVES_AHEAD => moves.push(text.clone()),
                // A long line may be a whole game, so the next says nothing about it.
                Some(Item::LineEnd) if moves.len() < LONG_RUN || on_line.is_some() => {
                    on_line = on_line.or(Some(moves.len()));
                }
                Some(Item::Pass | Item::Captures(..) | Item::Mark(_) | Item::Comment(_) | Item::Skipped(_)) => {}
                _ => break,
            }
        }
        let on_line = on_line.unwrap_or(moves.len());
        (moves, on_line)
    }

    /// Whether a move without a number begins a new game: by the layout, and by which reading is legal for longer.
    fn starts_game(&mut self, first: &str, line: usize) -> bool {
        if self.gap == Gap::None || self.draft.moves.is_empty() {
            return false;
        }
        let (moves, on_line) = self.moves_ahead(first);
        let reach = |from: Option<Cursor>| {
            let steps = moves.iter().scan(from, |at, text| {
                *at = at.and_then(|cursor| cursor.after(text));
                *at
            });
            steps.count()
        };
        let (all, going_on, afresh) =
            (moves.len(), reach(self.draft.cursor), reach(Some(Cursor::new(Position::START))));
        let decided = self.draft.cursor.is_some_and(Cursor::is_decided);
        let last_line = self.draft.moves.last().map(|last| last.line);
        let short_lines =
            all <= 2 && self.draft.moves.iter().rev().take(3).filter(|m| Some(m.line) == last_line).count() <= 2;
        let starts = match self.gap {
            Gap::Line if decided => afresh > going_on && afresh > 2 || (afresh == all && on_line >= LONG_RUN),
            Gap::Line => on_line >= LONG_RUN && afresh == all && going_on < all,
            _ if short_lines && self.gap < Gap::Title => decided && afresh > going_on,
            Gap::Prose if !decided => afresh > going_on,
            Gap::Title if afresh == all => true,
            _ => afresh >= going_on,
        };
        let evident = decided || self.gap == Gap::Title || self.draft.cursor.is_none();
        if starts {
            self.next_game();
            if !evident {
                let text = "read as a new game, although the one before is unfinished; number the moves if it goes on";
                self.draft.note(line, NoteKind::Reading, text.into());
            }
        } else if self.gap > Gap::Line && afresh == all && !short_lines {
            self.draft.note(line, NoteKind::Reading, "read as more moves of the same game".into());
        }
        starts
    }

    /// Ends the draft. Text that is set apart from its moves goes to the next game.
    fn next_game(&mut self) {
        let mut between = std::mem::take(&mut self.between);
        let apart = between.iter().position(|(_, item)| *item == Item::Blank);
        let title = between.iter().rposition(|(_, item)| matches!(item, Item::Prose(_) | Item::Skipped(_)));
        let next = between.split_off(apart.or(title).unwrap_or(between.len()));
        self.keep(between);
        self.ready = Some(std::mem::replace(&mut self.draft, Draft::new()).finish());
        (self.found_any, self.group, self.pass, self.gap) = (true, None, None, Gap::None);
        self.keep(next);
    }

    /// Gives text to the draft.
    fn keep(&mut self, items: Vec<(usize, Item)>) {
        for (line, item) in items {
            match item {
                Item::Prose(text) | Item::Skipped(text) => {
                    if self.draft.moves.is_empty()
                        && self.draft.game.title.as_ref().is_none_or(|old| is_title(&text) || !is_title(old))
                    {
                        self.draft.game.title =
                            Some(text.trim_start_matches(['#', '%', '/', ' ']).chars().take(TITLE_LENGTH).collect());
                    }
                    self.draft.note(line, NoteKind::Skipped, text);
                }
                Item::Comment(text) if self.draft.has_room(line, &text) => match self.draft.moves.last_mut() {
                    Some(last) => last.comments.push(text),
                    None => self.draft.game.comments.push(text),
                },
                _ => {}
            }
        }
    }

    fn settle(&mut self) {
        let between = std::mem::take(&mut self.between);
        self.keep(between);
    }

    fn take_move(&mut self, line: usize, text: String, doubtful: bool) {
        if doubtful {
            let fits = self.draft.cursor.is_some_and(|cursor| !cursor.is_decided() && cursor.after(&text).is_some());
            let is_due = self.number.is_some();
            if !is_due && (!fits || self.group.is_some_and(|(_, count)| count >= 2)) {
                return self.draft.note(line, NoteKind::Skipped, text);
            }
            if !is_due {
                self.draft.note(line, NoteKind::Reading, format!("\"{text}\" next to other words was read as a move"));
            }
        }
        let numbered = self.number.is_some()
            || self.group.is_some_and(|(_, count)| {
                count < 2 && self.gap <= Gap::Line && !self.draft.cursor.is_some_and(Cursor::is_decided)
            });
        if !numbered {
            self.starts_game(&text, line);
        }
        self.settle();
        if self.draft.game.line == 0 {
            self.draft.game.line = line;
        }
        self.group = self.group.map(|(number, count)| (number, count + 1));
        self.gap = Gap::None;
        self.draft.push(Written {
            text,
            line,
            number: self.number.take(),
            after_pass: self.pass.take(),
            ..Written::default()
        });
    }

    fn take_tag(&mut self, line: usize, name: String, value: String) {
        let is = |known: &str| name.eq_ignore_ascii_case(known);
        let is_position =
            is("Position") || is("FEN") || ((is("Start") || is("Setup")) && value.contains('/') && value.contains(':'));
        let repeated = self.draft.game.tag(&name).is_some();
        let closes = is("Result") && !repeated && self.gap < Gap::Blank;
        if (!self.draft.moves.is_empty() && !closes) || (self.draft.has_position && (is_position || repeated)) {
            self.next_game();
        }
        if self.draft.game.line == 0 {
            self.draft.game.line = line;
        }
        if is_position {
            self.draft.has_position = true;
            match Position::read(if value.trim() == "startpos" { "start" } else { &value }, self.reduced) {
                Ok((start, _)) => (self.draft.game.start, self.draft.cursor) = (start, Some(Cursor::new(start))),
                Err(error) => {
                    let reason = format!("the starting position cannot be read: {error}");
                    self.draft.fault.get_or_insert(RecordError::Invalid {
                        line,
                        ply: None,
                        reason,
                        position: Some(error),
                    });
                }
            }
        } else if self.draft.has_room(line, &name) && self.draft.has_room(line, &value) {
            self.draft.game.tags.push((name, value));
        }
    }

    fn take(&mut self, line: usize, item: Item) {
        let widen = |gap: &mut Gap, to: Gap| *gap = to.max(*gap);
        match item {
            Item::Move { text, .. }
                if ["p", "P", "x", "X", "0", "0000"].contains(&text.as_str())
                    && self.draft.cursor.is_some_and(Cursor::follows_pass) =>
            {
                self.take(line, Item::Pass);
            }
            Item::Move { text, doubtful } => self.take_move(line, text, doubtful),
            Item::Number { value, second } => {
                // `1. f 1… D` and `1. f 1. D` go on; any other 1 starts a game.
                let same = self
                    .group
                    .is_some_and(|(last, count)| last == value && (second || count < 2 && self.gap <= Gap::Line));
                if value == 1 && !same && !self.draft.moves.is_empty() {
                    self.next_game();
                }
                if !same {
                    (self.number, self.group) = (Some(value), Some((value, usize::from(second))));
                } else {
                    self.gap = Gap::None;
                }
            }
            Item::Pass => {
                self.pass = Some(line);
                self.group = self.group.map(|(number, count)| (number, count + 1));
            }
            Item::Captures(won, given) => match self.draft.moves.last_mut() {
                Some(last) => {
                    let (earlier_won, earlier_given) = last.captures.unwrap_or_default();
                    last.captures = Some((earlier_won.saturating_add(won), earlier_given.saturating_add(given)));
                }
                None => self.draft.note(line, NoteKind::Skipped, kauri_rules::capture_note((won, given))),
            },
            Item::Mark(mark) => {
                if let Some(last) = self.draft.moves.last_mut().filter(|last| last.mark.is_empty()) {
                    last.mark = mark.chars().take(4).collect();
                }
            }
            Item::Tag(name, value) => self.take_tag(line, name, value),
            Item::Score(first, second) if !self.draft.moves.is_empty() && self.gap <= Gap::Blank => {
                self.draft.score = Some((first, second));
                if self.item(0).is_none_or(|next| !matches!(next, Item::Move { .. }))
                    || self.draft.cursor.is_some_and(Cursor::is_decided)
                {
                    widen(&mut self.gap, Gap::Title);
                }
            }
            Item::Score(first, second) => self.take(line, Item::Prose(format!("{first}-{second}"))),
            Item::Unclosed => {
                self.draft.fail(line, format!("a comment opened with {{ is not closed within {COMMENT_LINES} lines"))
            }
            Item::ListEntry => {
                widen(&mut self.gap, Gap::Title);
                self.group = None;
            }
            Item::LineEnd => widen(&mut self.gap, Gap::Line),
            Item::Blank | Item::Prose(_) | Item::Skipped(_) | Item::Comment(_) => {
                let follows_move = self.gap == Gap::None;
                match &item {
                    Item::Blank if self.between.last().is_some_and(|(_, last)| *last == Item::Blank) => return,
                    Item::Blank => widen(&mut self.gap, Gap::Blank),
                    Item::Prose(text) | Item::Skipped(text) if !follows_move => {
                        widen(&mut self.gap, if is_title(text) { Gap::Title } else { Gap::Prose });
                    }
                    _ => {}
                }
                self.between.push((line, item));
                if follows_move || self.draft.moves.is_empty() || self.between.len() > COMMENT_LINES {
                    self.settle();
                }
            }
        }
    }

    fn end(&mut self) -> Option<Result<Game, RecordError>> {
        self.settle();
        let draft = std::mem::replace(&mut self.draft, Draft::new());
        let found_any = std::mem::replace(&mut self.found_any, true);
        // A game that the failure may have cut short is not given as if it were whole.
        let is_whole = self.failure.is_none() || self.gap >= Gap::Blank || draft.cursor.is_some_and(Cursor::is_decided);
        if draft.is_game() && is_whole {
            return Some(draft.finish());
        }
        if let Some(failure) = self.failure.take() {
            return Some(Err(failure));
        }
        let first = draft.game.notes.first();
        let example =
            first.map_or(String::new(), |note| format!(" (\"{}\" was taken for prose)", printable(&note.text, 40)));
        let (line, reason) = if !found_any {
            (first.map_or(1, |note| note.line), format!("no moves found{example}; a record looks like: 1. f D 2. e F"))
        } else if !draft.game.tags.is_empty() {
            (draft.game.line, format!("no moves follow these tags{example}"))
        } else {
            return None;
        };
        Some(Err(RecordError::Invalid { line, ply: None, position: None, reason }))
    }
}

impl<R: Read> Iterator for Records<R> {
    type Item = Result<Game, RecordError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_none() {
            if self.item(0).is_none() {
                return self.end();
            }
            let (line, item) = self.items.pop_front()?;
            self.take(line, item);
            if self.draft.overflowed && self.ready.is_none() {
                (self.ended, self.failure, self.pending, self.items) = (true, None, VecDeque::new(), VecDeque::new());
            }
        }
        self.ready.take()
    }
}
