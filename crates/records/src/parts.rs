//! Telling the moves on a line from its prose.
//!
//! Apart from tags and positions, a line is moves or prose. Moves may have a label before them and words after them.
//! Moves anywhere else among words are refused.

use crate::link::linked_game;
use crate::tokens::{Kind, Scanner, Token};
use kauri_rules::printable;
use std::ops::Range;

pub const CELL_ENDS: [char; 4] = [',', ';', '\t', '|'];
/// No word of prose has so many pit letters and no other.
const LONGER_THAN_WORDS: usize = 8;
pub const USE_BRACES: &str = "put remarks in {braces}, and the moves played on lines of their own";

/// What stands beside some moves.
#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    Plain,
    AfterLabel,
    BeforeCells,
}

/// A stretch of a line.
pub enum Part {
    /// Moves with their numbers, marks, comments and results.
    Play(Vec<Token>, Setting),
    Prose(Vec<Token>),
    /// A tag, a position, a remark or a refusal.
    Alone(Token),
}

pub fn is_pit(c: char) -> bool {
    matches!(c, 'a'..='f' | 'A'..='F')
}

/// The letters of the moves among some tokens.
pub fn letters(tokens: &[Token]) -> String {
    tokens.iter().filter(|token| token.kind == Kind::Move).map(|token| token.text.as_str()).collect()
}

/// The tokens as they were written.
pub fn written<'a>(tokens: impl IntoIterator<Item = &'a Token>) -> String {
    let parts = tokens.into_iter().flat_map(|token| [token.gap.as_str(), &token.text]).skip(1);
    parts.collect::<String>().replace('\n', " ")
}

/// How often the case changes from one letter to the next.
fn case_changes(text: &str) -> usize {
    text.chars().zip(text.chars().skip(1)).filter(|(a, b)| a.is_lowercase() != b.is_lowercase()).count()
}

fn is_word(token: Option<&Token>) -> bool {
    token.is_some_and(|token| token.kind == Kind::Word && token.text.len() > 2)
}

/// Whether the word at `at` is one or more moves. A mistyped move is one too, so that it is refused by name.
fn spells_moves(tokens: &[Token], at: usize, has_only_pairs: bool) -> bool {
    let Token { text, gap, .. } = &tokens[at];
    let before = at.checked_sub(1).map(|at| tokens[at].kind);
    let next = tokens.get(at + 1);
    let pits = text.chars().filter(|&c| is_pit(c)).count();
    let is_name =
        text.starts_with(char::is_uppercase) && case_changes(text) == 1 && !text[1..].contains(char::is_uppercase);
    if text.len() == 1 {
        pits == 1 || (matches!(before, Some(Kind::Move | Kind::Number)) && gap.trim().is_empty() && !is_word(next))
    } else if pits < text.len() {
        4 * pits >= 3 * text.len() && (case_changes(text) > 2 || text.len() > 12)
    } else if text.len() >= LONGER_THAN_WORDS || (case_changes(text) > 0 && !is_name) {
        true
    } else if text.len() == 2 {
        has_only_pairs && tokens.len() > 1
    } else {
        let fills_cell = (before.is_none() || gap.trim_end_matches('"').ends_with(CELL_ENDS))
            && next.is_none_or(|next| next.gap.contains(CELL_ENDS));
        text.len() > 3 && fills_cell && !is_name
    }
}

/// The tokens, with the moves and passes among the words marked as such.
pub fn marked(mut tokens: Vec<Token>) -> Vec<Token> {
    let is_pass = |token: &Token| ["pass", "passes", "p"].contains(&token.text.to_lowercase().as_str());
    tokens.iter_mut().filter(|token| is_pass(token)).for_each(|token| token.kind = Kind::Pass);
    let mut words = tokens.iter().filter(|token| token.kind == Kind::Word);
    let is_pair = |word: &Token| word.text.len() <= 2 && word.text.chars().all(is_pit);
    let has_only_pairs = words.all(is_pair);
    for at in 0..tokens.len() {
        if tokens[at].kind == Kind::Word && tokens[at].text.is_ascii() && spells_moves(&tokens, at, has_only_pairs) {
            tokens[at].kind = Kind::Move;
        }
    }
    tokens
}

/// Whether marked tokens are moves and no words.
pub fn is_movetext(tokens: &[Token]) -> bool {
    let is_text = |token: &Token| matches!(token.kind, Kind::Word | Kind::Position | Kind::Remark);
    !letters(tokens).is_empty() && !tokens.iter().any(is_text)
}

/// Whether parentheses hold several moves and no word.
pub fn holds_moves(variation: &Token) -> bool {
    let inner = marked(variation.inner.clone());
    is_movetext(&inner) && letters(&inner).len() > 1
}

fn has_numbered_move(tokens: &[Token]) -> bool {
    tokens.windows(2).any(|pair| pair[0].kind == Kind::Number && pair[1].kind == Kind::Move)
}

/// The marked tokens of a text within a line.
fn scan(text: &str, line: usize) -> Vec<Token> {
    let mut tokens = Scanner::new(text.replace('\n', " ").as_bytes()).line().unwrap_or_default();
    tokens.pop();
    marked(tokens).into_iter().map(|token| Token { line, ..token }).collect()
}

/// What stands for a link or a comment that holds moves of the game.
fn unfold(token: &Token, starts_line: bool) -> Option<Vec<Token>> {
    let refusal = |reason: String| Some(vec![Token::refusal(token.line, reason)]);
    if token.kind == Kind::Word {
        return Some(scan(&linked_game(&token.text)?, token.line));
    } else if token.kind == Kind::Variation {
        return matches!(&token.inner[..], [only] if matches!(only.kind, Kind::Position | Kind::Result))
            .then(|| token.inner.clone());
    }
    let (opening, rest) = token.text.split_at_checked(1).filter(|_| token.kind == Kind::Comment)?;
    if opening == "{" {
        let is_unclosed = has_numbered_move(&scan(rest.split_once('{')?.0, token.line));
        return refusal("a comment opened with { holds moves and another {; close it with }".into())
            .filter(|_| is_unclosed);
    }
    let shown = printable(rest.trim(), 40);
    let reason = format!("\"; {shown}\" may be a comment or more moves; write {{{shown}}}, or take the ; out");
    refusal(reason).filter(|_| !starts_line && is_movetext(&scan(rest, token.line)))
}

/// Whether the last of some tokens is a letter that belongs to the next word: `3. b - a fine move`, or `E.Smith`.
fn ends_with_first_word(tokens: &[Token], next_word: &Token) -> bool {
    let [.., before, last] = tokens else { return false };
    let is_letter = last.kind == Kind::Move && last.text.len() == 1;
    let is_set_off = !last.gap.trim().is_empty() && last.gap != before.gap;
    is_letter && (is_set_off || next_word.gap == ".")
}

/// A run of tokens between words, without the figures and letters that belong to those.
fn trimmed(tokens: &[Token], mut run: Range<usize>) -> Range<usize> {
    let is_move_number = |token: &Token| token.kind == Kind::Number && token.text.ends_with(['.', '…']);
    if run.start > 0 {
        let opening = tokens[run.clone()].iter().position(|token| token.kind == Kind::Move || is_move_number(token));
        run.start += opening.unwrap_or(0);
    }
    if tokens.get(run.end).is_some_and(|word| ends_with_first_word(&tokens[run.clone()], word)) {
        run.end -= 1;
    }
    run.end -= tokens[run.clone()].iter().rev().take_while(|token| token.kind == Kind::Number).count();
    run
}

/// The runs between words that can only be moves: a numbered one, three, or one of each case.
fn runs_of_moves(tokens: &[Token]) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut start = 0;
    for between in tokens.split(|token| token.kind == Kind::Word) {
        let run = trimmed(tokens, start..start + between.len());
        start += between.len() + 1;
        let letters = letters(&tokens[run.clone()]);
        // As in `1. A short history`.
        let is_heading = letters == "A" && run.end < tokens.len();
        let is_numbered = has_numbered_move(&tokens[run.clone()]) && !is_heading;
        if is_numbered || letters.len() > 2 || case_changes(&letters) > 0 {
            runs.push(run);
        }
    }
    runs
}

/// Whether the words before some moves are a label: they end in a colon or a cell, or head move 1.
fn is_label(words: &[Token], first: &Token) -> bool {
    let Some(last) = words.last() else { return true };
    let is_side = words.len() == 1 && ["south", "north"].contains(&last.text.to_lowercase().as_str());
    let is_title = first.text == "1." && !last.text.starts_with(char::is_lowercase);
    !is_side && (is_title || last.text.ends_with(':') || first.gap.contains(':') || first.gap.contains(CELL_ENDS))
}

/// Whether some of the moves may as well begin the words after them, as in `3. b C was better`.
fn runs_into(moves: &[Token], words: &[Token]) -> bool {
    if words.first().is_some_and(|first| first.gap == " ") && !has_numbered_move(moves) && letters(moves).len() < 3 {
        return true;
    }
    let (Some(last), [first, second, ..]) = (moves.last(), words) else { return false };
    let goes_on = first.gap == " " && first.text.starts_with(char::is_lowercase) && second.gap == " ";
    last.kind == Kind::Move && last.text.len() == 1 && goes_on && first.text != "and"
}

/// Makes words of what stands before moves as their name: a speaker as in `Ed: 1. f D`, or the number of a row.
fn unmark_name(tokens: &mut [Token]) {
    if let [number, moves, ..] = tokens
        && number.text.chars().all(char::is_numeric)
        && moves.gap.contains(CELL_ENDS)
        && moves.kind == Kind::Move
        && moves.text.len() > 2
    {
        number.kind = Kind::Word;
    }
    let before_first = tokens.iter().position(|token| token.text == "1.").unwrap_or(0);
    let before_first = &mut tokens[..before_first];
    if letters(before_first).len() <= 2
        && before_first.iter().all(|token| token.text != "*" && !token.text.ends_with('.'))
    {
        before_first.iter_mut().filter(|token| token.kind == Kind::Move).for_each(|token| token.kind = Kind::Word);
    }
}

/// Parts a stretch of words and movetext.
fn read_stretch(tokens: Vec<Token>, parts: &mut Vec<Part>) {
    let Some(line) = tokens.first().map(|first| first.line) else { return };
    let mut tokens = marked(tokens);
    unmark_name(&mut tokens);
    let text = written(&tokens);
    let mut refuse =
        |reason: &str| parts.push(Part::Alone(Token::refusal(line, format!("\"{}\" {reason}", printable(&text, 60)))));
    let moves = letters(&tokens).len();
    let figures = tokens.iter().filter(|token| token.kind == Kind::Number).count();
    let has_words = tokens.iter().any(|token| token.kind == Kind::Word);
    let is_ruler = tokens.iter().all(|token| token.text == "--");
    if !has_words && (moves == 0 && figures >= 6 || ["a b c d e f", "A B C D E F", "F E D C B A"].contains(&&*text)) {
        return refuse("looks like a board; give a position as [Position \"…\"], or put # before it");
    } else if moves > 1 && tokens.iter().any(|token| token.kind == Kind::Close) {
        return refuse("has a ) that closes nothing; take it out, or add its (");
    } else if !has_words && !is_ruler && (moves > 0 || figures < 2) {
        return parts.push(Part::Play(tokens, Setting::Plain));
    }
    let runs = runs_of_moves(&tokens);
    let Some(run) = runs.first() else { return parts.push(Part::Prose(tokens)) };
    let words = tokens.split_off(run.end);
    let play = tokens.split_off(run.start);
    let label = tokens;
    if runs.len() > 1 || !is_label(&label, &play[0]) || runs_into(&play, &words) {
        return refuse(&format!("has moves amid a sentence; {USE_BRACES}"));
    }
    let setting = match words.first() {
        _ if !label.is_empty() => Setting::AfterLabel,
        Some(word) if word.gap.ends_with(CELL_ENDS) => Setting::BeforeCells,
        _ => Setting::Plain,
    };
    parts.extend([Part::Prose(label), Part::Play(play, setting), Part::Prose(words)]);
}

/// The parts of a line.
pub fn read_line(tokens: Vec<Token>) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut stretch = Vec::new();
    for token in tokens.into_iter().enumerate().flat_map(|(at, token)| unfold(&token, at == 0).unwrap_or(vec![token])) {
        if matches!(
            token.kind,
            Kind::Tag | Kind::Position | Kind::Remark | Kind::Foreign | Kind::Refusal | Kind::LineEnd
        ) {
            read_stretch(std::mem::take(&mut stretch), &mut parts);
            parts.extend((token.kind != Kind::LineEnd).then_some(Part::Alone(token)));
        } else {
            stretch.push(token);
        }
    }
    parts
}
