//! Tells moves from prose, a line at a time.
//!
//! A line is cut at its words into runs of tokens that could be moves. A run counts as moves when its numbering or
//! its length vouches for it; everything else is handed on as skipped text.

use super::lex::{self, Kind, Token};
use std::collections::VecDeque;

/// So many moves in a row do not turn up in a sentence by chance, or as a passing quotation.
pub(super) const LONG_RUN: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Item {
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
pub(super) struct Sifter {
    /// The last move number of the game in progress.
    number: Option<usize>,
    /// The line before had moves.
    in_moves: bool,
    /// Those moves were run together in one case, so more of them may spell a word.
    run_together: bool,
    /// Lines left in which a row of pit letters is the foot of a board diagram.
    diagram: usize,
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

fn is_move(token: &Token) -> bool {
    matches!(token.kind, Kind::Letters(_) | Kind::Foreign(_))
}

fn is_number(token: &Token) -> bool {
    matches!(token.kind, Kind::Number { .. })
}

fn is_wordlike(token: &Token) -> bool {
    matches!(&token.kind, Kind::Letters(letters) if lex::spells_word(letters))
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

/// A line being sifted, and how much of it has been handed on.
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

impl Sifter {
    /// Adds the items of the line numbered `number`.
    pub(super) fn sift(&mut self, text: &str, number: usize, items: &mut VecDeque<(usize, Item)>) {
        let narrow = lex::narrowed(text);
        let mut text = narrow.trim();
        self.diagram = self.diagram.saturating_sub(1);
        let remark = text.starts_with(['#', '%']) || text.starts_with("//");
        if let Some((before, position, after)) = bare_position(text).filter(|_| !remark) {
            let label = before.to_lowercase();
            if !["final", "end", "after", "schluss"].iter().any(|word| label.contains(word)) {
                items.push_back((number, Item::Tag("Position".into(), position.into())));
                self.number = None;
                text = after.trim_start().trim_start_matches("moves");
            }
        }
        let mut line = Line { text, number, done: 0, had_moves: false, items };
        let mut tokens = if remark { Vec::new() } else { lex::tokens(text) };
        drop_side_labels(&mut tokens, text);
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
        let mut from = 0;
        for whole in tokens.split(|token| token.kind == Kind::Word) {
            let (after_word, before_word) = (from > 0, from + whole.len() < tokens.len());
            from += whole.len() + 1;
            let mut run = whole;
            if before_word {
                // "d F, a bad move": words of pit letters and plain numbers next to prose are part of it.
                while let [rest @ .., last] = run {
                    let spelt = is_wordlike(last) && !rest.last().is_some_and(is_number);
                    if !(spelt || is_number(last) || matches!(last.kind, Kind::Foreign(_))) {
                        break;
                    }
                    run = rest;
                }
            }
            if after_word {
                let head = run.iter().take_while(|token| is_wordlike(token) || !(is_move(token) || is_number(token)));
                run = &run[head.count()..];
            }
            let Some(last) = run.last() else { continue };
            let article = matches!(&last.kind, Kind::Letters(l) if l.chars().count() == 1 && !l.starts_with(|c| lex::is_pit(c) && c != 'a' && c != 'A'));
            let joined = line.text[last.span.end..].starts_with(char::is_whitespace)
                && line.text[last.span.end..].trim_start().starts_with(char::is_alphanumeric);
            let doubtful_end = before_word && article && joined;
            if let Some((start, doubtful_head)) = self.judge(line, run, after_word, before_word, doubtful_end) {
                let mut run = &run[start..];
                let listed = run.iter().filter(|token| is_number(token)).count() == 1 && is_number(&run[0]);
                let entry = listed && pits_of(run).len() >= LONG_RUN && !line.had_moves;
                if after_word {
                    line.skip_to(run[0].span.start);
                }
                if entry {
                    line.push(Item::ListEntry);
                    self.number = None;
                    run = &run[1..];
                }
                self.emit(line, run, doubtful_head, doubtful_end);
                line.had_moves = true;
            }
        }
    }

    /// If the run holds moves: where they start, and how many of its first tokens are doubtful.
    fn judge(
        &self,
        line: &Line,
        run: &[Token],
        after_word: bool,
        before_word: bool,
        doubtful_end: bool,
    ) -> Option<(usize, usize)> {
        let sure = &run[..run.len() - usize::from(doubtful_end)];
        let pits = pits_of(sure);
        let lead_in = line.text[..run[0].span.start].trim_end();
        let labelled = lead_in.ends_with([':', '\t', '|', '=']);
        if let Some((at, value, second)) = first_number(run, !after_word) {
            let expected = self.number.is_some_and(|last| value == last + 1 || (second && value == last));
            let count = pits_of(&sure[at.min(sure.len())..]).len();
            let in_sentence = before_word || line.text.ends_with(['.', ',']);
            let accepted = match (after_word, before_word) {
                (false, false) => {
                    expected || count >= 2 || value == 1 || self.in_moves || self.number.is_none() && count == 1
                }
                (false, true) if expected => count > 0 || self.in_moves,
                (false, true) => count >= 4 || (count >= 2 && (value == 1 || self.number.is_none())),
                (true, _) if line.had_moves && expected => return Some((0, at)),
                (true, _) if expected => !before_word || count >= 4,
                (true, _) => (value == 1 || labelled) && count >= if in_sentence && !labelled { LONG_RUN } else { 2 },
            };
            // "21 Dec" and "3 Feb 2008" are dates.
            let date = !expected && letters_of(run).all(|l| l.len() > 2 && lex::spells_word(l)) && !pits.is_empty();
            return (accepted && !date).then_some((if after_word { at } else { 0 }, 0));
        }
        let spelt = letters_of(sure).filter(|letters| letters.len() > 1).all(lex::spells_word)
            && sure.iter().filter(|token| is_wordlike(token)).count() * 3 > letters_of(sure).count();
        let pairs = letters_of(sure).all(|l| l.len() == 2 && l.chars().all(char::is_lowercase));
        let alphabet = pits.len() >= 6 && "abcdefabcdef".contains(&pits.to_lowercase());
        let accepted = match (after_word, before_word) {
            _ if spelt => !after_word && !before_word && (pairs || self.in_moves && self.run_together),
            (false, false) => !pits.is_empty() || (self.in_moves && run.iter().any(is_move)),
            _ if alphabet && !self.in_moves => false,
            (false, true) => {
                let initial = pits.len() == 1 && line.text[run[0].span.end..].starts_with(['.', ')']);
                pits.len() >= 4 || (self.in_moves && !pits.is_empty() && !initial)
            }
            (true, _) if line.had_moves => self.number.is_none() && pits.len() >= 2,
            (true, _) => pits.len() >= if labelled { 3 } else { LONG_RUN },
        };
        accepted.then(|| (if after_word { run.iter().position(is_move).unwrap_or(0) } else { 0 }, 0))
    }

    fn emit(&mut self, line: &mut Line, run: &[Token], doubtful_head: usize, doubtful_end: bool) {
        for (at, token) in run.iter().enumerate() {
            let gap = &line.text[line.done..token.span.start];
            let doubtful = at < doubtful_head || (doubtful_end && at + 1 == run.len());
            // "d F - a fine win", "d F. A fine win": the punctuation has ended the moves.
            if doubtful
                && at >= doubtful_head
                && at > 0
                && !is_number(&run[at - 1])
                && gap.contains(|c| lex::is_dash(c) || c == '.')
            {
                return;
            }
            line.advance(token.span.start);
            let written = &line.text[token.span.clone()];
            match &token.kind {
                Kind::Letters(letters) => {
                    let one_case = letters.chars().all(char::is_lowercase) || letters.chars().all(char::is_uppercase);
                    self.run_together = letters.len() > 1
                        && (one_case
                            || letters.len() == 2 && lex::spells_word(letters)
                            || letters.starts_with(char::is_uppercase) && letters.len() == 2);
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
                    line.push(Item::Tag(name.clone(), value.clone()));
                }
                &Kind::Score(first, second) => line.push(Item::Score(first, second)),
                Kind::Word | Kind::Unclosed => {}
            }
            line.advance(token.span.end);
        }
    }
}

/// `South: f  North: D` has nothing but moves in it.
fn drop_side_labels(tokens: &mut Vec<Token>, text: &str) {
    let is_label = |token: &Token| {
        let word = text[token.span.clone()].to_lowercase();
        let initial = (word == "s" || word == "n") && text[token.span.end..].starts_with(':');
        initial || ["south", "north", "süd", "nord"].contains(&word.as_str())
    };
    let only_labels = tokens.iter().enumerate().all(|(at, token)| {
        let labels_a_move = || tokens.get(at + 1).is_some_and(|next| is_move(next) || next.kind == Kind::Pass);
        token.kind != Kind::Word || (is_label(token) && labels_a_move())
    });
    if only_labels {
        tokens.retain(|token| !is_label(token));
    }
}
