//! Tells moves from prose, a line at a time.
//!
//! A line is cut at its words into runs of tokens that could be moves. A run counts as moves when its numbering or
//! its length vouches for it; everything else is handed on as skipped text.

use crate::lex::{self, Kind, LONG_RUN, Token, is_move, is_number, is_wordlike};
use crate::relabel::{drop_side_labels, relabel_by_neighbours};
use std::collections::VecDeque;

/// A few moves followed by one of these are the subject of a sentence.
const VERBS: &str = "is was are were has had would leads gives seems looks ist war sind wäre";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Item {
    /// A `doubtful` move stands next to prose and may belong to it, as the article in `17. c a fine win`.
    Move {
        text: String,
        doubtful: bool,
    },
    Number {
        value: usize,
        second: bool,
    },
    Pass,
    Captures(u32, u32),
    Mark(String),
    Comment(String),
    Tag(String, String),
    Score(u32, u32),
    /// Text beside moves.
    Skipped(String),
    /// A line without moves.
    Prose(String),
    /// The number of a game in a list of games.
    ListEntry,
    Unclosed,
    LineEnd,
    Blank,
}

/// What earlier lines say about the next one.
#[derive(Default)]
pub(crate) struct Classifier {
    /// The last move number of the game in progress.
    number: Option<usize>,
    /// The line before had moves.
    in_moves: bool,
    /// Those moves were run together in one case, so more of them may spell a word.
    run_together: bool,
    /// A starting position has been given and no move since, so the first number need not be 1.
    positioned: bool,
    /// Lines left in which a row of pit letters is the foot of a board diagram.
    diagram: usize,
}

fn is_verb(word: &str) -> bool {
    VERBS.split(' ').any(|verb| verb == word)
}

fn letters_of(run: &[Token]) -> impl Iterator<Item = &str> {
    run.iter().filter_map(|token| match &token.kind {
        Kind::Letters(letters) => Some(letters.as_str()),
        _ => None,
    })
}

fn pits_of(run: &[Token]) -> String {
    letters_of(run).flat_map(str::chars).filter(|&c| lex::is_pit(c)).collect()
}

/// The place, value and `second` of the first number that has a move after it.
fn first_number(run: &[Token], bare_too: bool) -> Option<(usize, usize, bool)> {
    run.windows(2).enumerate().find_map(|(at, pair)| match pair[0].kind {
        Kind::Number { value, second, bare }
            if (bare_too || !bare) && (is_move(&pair[1]) || pair[1].kind == Kind::Pass) =>
        {
            Some((at, value, second))
        }
        _ => None,
    })
}

/// A position written outside a tag, and the text on either side of it.
fn bare_position(text: &str) -> Option<(&str, &str, &str)> {
    let is_field = |&colon: &usize| {
        text[..colon].ends_with(|c: char| c.is_ascii_digit())
            && text[colon + 1..].starts_with(|c: char| c.is_ascii_digit())
    };
    let fields: Vec<usize> = text.match_indices(':').map(|(colon, _)| colon).filter(is_field).take(14).collect();
    let (&first, &last) = (fields.first()?, fields.last()?);
    let before = text[..first].trim_end_matches(|c: char| c.is_ascii_digit());
    if fields.len() < 10 || text[first..last].contains(char::is_alphabetic) || before.contains(['[', '{', '(']) {
        return None;
    }
    let side = text[last..].trim_start_matches(|c: char| !c.is_alphabetic());
    let after = side.trim_start_matches(char::is_alphabetic);
    Some((before, &text[before.len()..text.len() - after.len()], after))
}

/// A line being classified, and how much of it has been handed on.
struct Line<'a> {
    text: &'a str,
    /// The line number at `done`; a comment can carry a line over several.
    number: usize,
    done: usize,
    had_moves: bool,
    items: &'a mut VecDeque<(usize, Item)>,
}

impl Line<'_> {
    fn push(&mut self, item: Item) {
        self.items.push_back((self.number, item));
    }

    fn advance(&mut self, to: usize) {
        self.number += self.text[self.done..to].matches('\n').count();
        self.done = to;
    }

    fn skip_to(&mut self, to: usize) {
        let edge = |c: char| c.is_whitespace() || lex::is_dash(c) || ";,:|".contains(c);
        let text = self.text[self.done..to].trim_matches(edge);
        if text.contains(char::is_alphanumeric) {
            self.push(Item::Skipped(text.replace('\n', " ")));
        }
        self.advance(to);
    }
}

/// Tokens between two words of a line.
struct Run<'a> {
    tokens: &'a [Token],
    after_word: bool,
    next_word: Option<&'a str>,
    /// The last token may be the start of the prose after it: an article, an initial, or what a sentence is about.
    doubtful_end: bool,
}

impl<'a> Run<'a> {
    /// Words of pit letters and plain numbers next to prose are part of it, and are left out.
    fn new(mut tokens: &'a [Token], text: &str, after_word: bool, next_word: Option<&'a str>) -> Option<Run<'a>> {
        while let ([rest @ .., last], Some(_)) = (tokens, next_word) {
            let spelt = is_wordlike(last) && !rest.last().is_some_and(is_number);
            if !(spelt || is_number(last) || matches!(last.kind, Kind::Foreign(_))) {
                break;
            }
            tokens = rest;
        }
        if after_word {
            // The number of "Game 2: f D".
            let counts_games =
                |token: &Token| text[..token.span.end].ends_with(':') && !tokens[1..].iter().any(is_number);
            let head = tokens.iter().take_while(|&token| {
                if is_number(token) { counts_games(token) } else { is_wordlike(token) || !is_move(token) }
            });
            tokens = &tokens[head.count()..];
        }
        let (last, earlier) = tokens.split_last()?;
        let (written, after) = (&text[last.span.clone()], &text[last.span.end..]);
        let joined = after.starts_with(char::is_whitespace) && after.trim_start().starts_with(char::is_alphanumeric);
        let article = joined && !written.starts_with(['b', 'c', 'd', 'e', 'f', 'B', 'C', 'D', 'E', 'F']);
        let initial = written.starts_with(char::is_uppercase) && after.starts_with('.');
        let set_off =
            earlier.last().is_some_and(|before| text[before.span.end..last.span.start].contains(lex::is_dash));
        let subject = next_word.is_some_and(is_verb);
        let single = is_move(last) && written.chars().count() == 1;
        Some(Run {
            tokens,
            after_word,
            next_word,
            doubtful_end: next_word.is_some() && single && (article || initial || set_off || subject),
        })
    }

    fn sure(&self) -> &'a [Token] {
        &self.tokens[..self.tokens.len() - usize::from(self.doubtful_end)]
    }
}

/// Whether a label such as `Moves:`, or a cell of a table, ends just before the token.
fn is_labelled(text: &str, token: &Token) -> bool {
    text[..token.span.start].trim_end_matches([' ', '"']).ends_with([':', '\t', '|', '='])
}

impl Classifier {
    /// Adds the items of the line numbered `number`.
    pub(crate) fn classify(&mut self, text: &str, number: usize, items: &mut VecDeque<(usize, Item)>) {
        let narrow = lex::narrowed(text);
        let mut text = narrow.trim();
        self.diagram = self.diagram.saturating_sub(1);
        let remark = lex::is_remark(text);
        if let Some((before, position, after)) = bare_position(text).filter(|_| !remark) {
            let label = before.to_lowercase();
            if !["final", "end", "after", "schluss"].iter().any(|word| label.contains(word)) {
                items.push_back((number, Item::Tag("Position".into(), position.into())));
                (self.number, self.positioned) = (None, true);
                text = after.trim_start().trim_start_matches("moves");
            }
        }
        // A program's list of moves, such as ["f", "D"].
        let listed = |list: &&str| list.contains(',') && list.chars().all(|c| lex::is_pit(c) || "\"', ".contains(c));
        text = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')).filter(listed).unwrap_or(text);
        let mut line = Line { text, number, done: 0, had_moves: false, items };
        let mut tokens = if remark { Vec::new() } else { lex::tokens(text) };
        drop_side_labels(&mut tokens, text);
        relabel_by_neighbours(&mut tokens, text);
        let is_plain = |token: &Token| token.kind != Kind::Word && !is_move(token) && !is_number(token);
        let unclosed = tokens.last().is_some_and(|token| token.kind == Kind::Unclosed);
        if !text.contains(|c: char| c.is_alphanumeric() || c == '{') {
            line.push(Item::Blank);
            self.in_moves = false;
            return;
        }
        let lone_number = matches!(tokens[..], [Token { kind: Kind::Number { bare: false, .. }, .. }]);
        let lone_aside = matches!(tokens[..], [Token { kind: Kind::Aside(_), .. }]) && !self.in_moves;
        let numbered_pass =
            first_number(&tokens, true).is_some() && !tokens.iter().any(|t| t.kind == Kind::Word || is_move(t));
        if !remark && !lone_aside && (lone_number || numbered_pass || tokens.iter().all(is_plain)) {
            self.emit(&mut line, &tokens, 0, false);
        } else if !remark && !self.is_diagram(&tokens) {
            self.runs(&mut line, &tokens);
            self.in_moves = line.had_moves;
        }
        if line.done > 0 {
            line.skip_to(text.len());
        } else {
            line.push(Item::Prose(text.replace('\n', " ")));
            self.in_moves = false;
        }
        if unclosed && line.done > 0 {
            line.push(Item::Unclosed);
        }
        line.push(Item::LineEnd);
    }

    fn is_diagram(&mut self, tokens: &[Token]) -> bool {
        if tokens.iter().any(is_number) {
            return false;
        }
        let pits = pits_of(tokens);
        if pits == "FEDCBA" && letters_of(tokens).count() == 6 {
            self.diagram = 10;
            return true;
        }
        pits == "abcdef" && self.diagram > 0
    }

    fn runs(&mut self, line: &mut Line, tokens: &[Token]) {
        let second_move =
            tokens.iter().rposition(|token| matches!(token.kind, Kind::Number { value: 2, bare: false, .. }));
        let mut from = 0;
        for whole in tokens.split(|token| token.kind == Kind::Word) {
            let after_word = from > 0;
            from += whole.len() + 1;
            let next_word = tokens.get(from - 1).map(|word| &line.text[word.span.clone()]);
            let Some(run) = Run::new(whole, line.text, after_word, next_word) else { continue };
            let goes_on = second_move.is_some_and(|at| at >= from && tokens.get(at + 1).is_some_and(is_move));
            let judged = match first_number(run.tokens, !after_word) {
                Some(number) => self.judge_numbered(line, &run, number, goes_on),
                None => self.judge_unnumbered(line, &run),
            };
            let Some((start, doubtful_head)) = judged else { continue };
            let mut moves = &run.tokens[start..];
            if after_word {
                line.skip_to(moves[0].span.start);
            }
            let one_number = is_number(&moves[0]) && !moves[1..].iter().any(is_number);
            if one_number && pits_of(moves).len() >= LONG_RUN && !line.had_moves {
                line.push(Item::ListEntry);
                self.number = None;
                moves = &moves[1..];
            }
            self.emit(line, moves, doubtful_head, run.doubtful_end);
            (line.had_moves, self.positioned) = (true, false);
        }
    }

    /// If a run with a move number holds moves: where they start, and how many of its first tokens are doubtful.
    ///
    /// `goes_on` says that move 2 comes later in the line.
    fn judge_numbered(
        &self,
        line: &Line,
        run: &Run,
        (at, value, second): (usize, usize, bool),
        goes_on: bool,
    ) -> Option<(usize, usize)> {
        let expected = self.number.is_some_and(|last| value == last + 1 || (second && value == last));
        let count = pits_of(&run.sure()[at..]).len();
        let labelled = is_labelled(line.text, &run.tokens[at]);
        let is_subject = count <= 4 && run.next_word.is_some_and(is_verb);
        let opens = value == 1 || self.positioned;
        let accepted = match (run.after_word, run.next_word.is_some()) {
            (true, _) if line.had_moves && expected => return Some((0, at)),
            // A long line of play within a sentence is a variation, unless it starts or continues a game.
            (after_word, _) if count >= LONG_RUN => {
                !after_word || opens || expected || !run.tokens[at + 1..].iter().any(is_number)
            }
            (false, false) => expected || opens || count >= 2 || self.in_moves || self.number.is_none() && count == 1,
            (false, true) if expected => count > 0 || self.in_moves,
            (false, true) => {
                count > 0
                    && (opens && goes_on
                        || !is_subject && count + usize::from(run.doubtful_end) >= if opens { 2 } else { 4 })
            }
            (true, before_word) if expected => !before_word || count >= 4,
            (true, before_word) => {
                let in_sentence = before_word || line.text.ends_with(['.', ',']);
                count >= 2 && opens && (labelled || !in_sentence)
            }
        };
        // "21 Dec" and "3 Feb 2008" are dates.
        let date = !expected && count > 0 && letters_of(run.tokens).all(|l| l.len() > 2 && lex::spells_word(l));
        (accepted && !date).then_some((if run.after_word { at } else { 0 }, 0))
    }

    /// The same for a run without move numbers.
    fn judge_unnumbered(&self, line: &Line, run: &Run) -> Option<(usize, usize)> {
        let (sure, first) = (run.sure(), run.tokens.iter().position(is_move)?);
        let pits = pits_of(sure);
        let spelt = letters_of(sure).filter(|letters| letters.len() > 1).all(lex::spells_word)
            && sure.iter().filter(|token| is_wordlike(token)).count() * 3 > letters_of(sure).count();
        let pairs = letters_of(sure).all(|l| l.len() == 2 && l.chars().all(char::is_lowercase));
        let alphabet = pits.len() >= 6 && "abcdefabcdef".contains(&pits.to_lowercase());
        let accepted = match (run.after_word, run.next_word.is_some()) {
            (false, false) if spelt => pairs || self.in_moves && self.run_together,
            // "A." and "b)" head sections.
            (false, false) => self.in_moves || pits.len() > usize::from(line.text.ends_with(['.', ')', ':'])),
            _ if spelt || (alphabet && !self.in_moves) => false,
            (false, true) if pits.len() < 4 => {
                return (self.in_moves && !pits.is_empty()).then_some((0, run.tokens.len()));
            }
            (false, true) => true,
            (true, _) if line.had_moves => pits.len() >= if self.number.is_none() { 2 } else { LONG_RUN },
            (true, _) => pits.len() >= if is_labelled(line.text, &run.tokens[first]) { 3 } else { LONG_RUN },
        };
        accepted.then_some((if run.after_word { first } else { 0 }, 0))
    }

    fn emit(&mut self, line: &mut Line, run: &[Token], doubtful_head: usize, doubtful_end: bool) {
        let gap_before = |at: usize| &line.text[run[at - 1].span.end..run[at].span.start];
        let dashed = (1..run.len().saturating_sub(1))
            .any(|at| is_move(&run[at - 1]) && is_move(&run[at]) && gap_before(at).contains(lex::is_dash));
        for (at, token) in run.iter().enumerate() {
            let gap = &line.text[line.done..token.span.start];
            let doubtful = at < doubtful_head || (doubtful_end && at + 1 == run.len());
            // "d F - a fine win", "d F. A fine win": the punctuation has ended the moves.
            if doubtful
                && at >= doubtful_head
                && at > 0
                && !is_number(&run[at - 1])
                && gap.contains(|c| (lex::is_dash(c) && !dashed) || c == '.')
            {
                return;
            }
            line.advance(token.span.start);
            let written = &line.text[token.span.clone()];
            match &token.kind {
                Kind::Letters(letters) => {
                    let one_case = letters.chars().all(char::is_lowercase) || letters.chars().all(char::is_uppercase);
                    let capital_pair = letters.len() == 2 && letters.starts_with(char::is_uppercase);
                    self.run_together = letters.len() > 1 && (one_case || capital_pair);
                    if letters.len() >= LONG_RUN && at > 0 && is_move(&run[at - 1]) {
                        // Whole games may stand side by side as they would on lines of their own.
                        line.push(Item::LineEnd);
                    }
                    letters.chars().for_each(|c| line.push(Item::Move { text: c.into(), doubtful }));
                }
                Kind::Foreign(text) => line.push(Item::Move { text: text.clone(), doubtful }),
                &Kind::Number { value, second, bare } => {
                    let numbers = run.get(at + 1).is_some_and(|next| is_move(next) || next.kind == Kind::Pass);
                    let wrapped = at + 1 == run.len() && self.number.is_none_or(|last| value == last + 1);
                    if numbers || (!bare && (wrapped || at + 1 < run.len())) {
                        self.number = Some(value);
                        line.push(Item::Number { value, second });
                    } else {
                        line.push(Item::Skipped(written.to_owned()));
                    }
                }
                Kind::Pass => line.push(Item::Pass),
                &Kind::Captures(won, given) => line.push(Item::Captures(won, given)),
                Kind::Mark(mark) => line.push(Item::Mark(mark.clone())),
                Kind::Comment(text) => line.push(Item::Comment(text.clone())),
                Kind::Aside(_) => line.push(Item::Skipped(written.replace('\n', " "))),
                Kind::Tag(name, value) => {
                    self.number = None;
                    self.positioned |= value.contains('/') && value.contains(':');
                    line.push(Item::Tag(name.clone(), value.clone()));
                }
                &Kind::Score(first, second) => line.push(Item::Score(first, second)),
                Kind::Word | Kind::Unclosed => {}
            }
            line.advance(token.span.end);
        }
    }
}
