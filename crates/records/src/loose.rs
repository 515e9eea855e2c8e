//! Loose text: telling the moves on a line from its prose. What has two sensible readings is refused.

use crate::link::linked_game;
use crate::tokens::{Kind, Scanner, Token};
use kauri_rules::printable;

/// So many moves in a row are a game, wherever they stand.
pub const LONG_RUN: usize = 6;
/// No word of prose has so many pit letters and no other.
const LONGER_THAN_WORDS: usize = 8;
const CELL_ENDS: [char; 4] = [',', ';', '\t', '|'];
const SIDES: [&str; 6] = ["south", "north", "süd", "nord", "s", "n"];
const LABELS: [&str; 4] = ["move", "moves", "ply", "zug"];
const PASSES: [&str; 4] = ["pass", "passes", "passt", "p"];
/// Words that no sentence about a move has straight after it.
const ENDINGS: [&str; 4] = ["resigns", "resigned", "resign", "and"];
/// Words after which a sentence gives moves that were played, not moves that might have been.
const NARRATIVE: [&str; 6] = ["then", "came", "played", "followed", "continued", "went"];

const USE_BRACES: &str = "put remarks in {braces}, and the moves played on lines of their own";

fn is_pit(c: char) -> bool {
    matches!(c, 'a'..='f' | 'A'..='F')
}

fn is_any(token: &Token, words: &[&str]) -> bool {
    token.kind == Kind::Word && words.contains(&token.text.to_lowercase().as_str())
}

/// Whether letters have the case of a word: `bad`, `Ada` or `CAFE`, but not `fDe`.
pub fn is_wordlike(text: &str) -> bool {
    let one_case = !text.chars().skip(1).any(char::is_uppercase) || !text.chars().any(char::is_lowercase);
    one_case && (2..LONGER_THAN_WORDS).contains(&text.len())
}

fn count_moves(tokens: &[Token]) -> usize {
    tokens.iter().filter(|token| token.kind == Kind::Move).map(|token| token.text.chars().count()).sum()
}

fn written(tokens: &[Token]) -> String {
    let parts = tokens.iter().flat_map(|token| [&token.gap, &token.text]).skip(1);
    parts.map(String::as_str).collect::<String>().replace('\n', " ").trim_end().to_owned()
}

/// Whether the word at `at` is one or more moves. A mistyped move is one too, so that it is refused by name.
fn spells_moves(tokens: &[Token], at: usize, only_pairs: bool) -> bool {
    let token = &tokens[at];
    let before = at.checked_sub(1).map(|at| &tokens[at]);
    let text = token.text.as_str();
    let length = token.text.chars().count();
    let pits = text.chars().filter(|&c| is_pit(c)).count();
    let before_word =
        tokens.get(at + 1).is_some_and(|next| next.kind == Kind::Word && next.text.len() > 2 && !is_any(next, &PASSES));
    let is_alone = tokens.len() == 2;
    let after = |kind| before.is_some_and(|before| before.kind == kind);
    let is_article = ["a", "A"].contains(&text) && before_word && !is_any(&tokens[at + 1], &ENDINGS);
    if is_article && at > 0 && !after(Kind::Number) && token.gap.contains(['.', ',', '-', '–', '—']) {
        false
    } else if pits == length && is_wordlike(text) {
        let is_name = length > 2 && text.starts_with(char::is_uppercase) && text.ends_with(char::is_lowercase);
        let is_cell = length > 3 && (token.gap.ends_with(CELL_ENDS) || token.gap.contains(':'));
        !is_name && !before_word && (only_pairs || is_alone || is_cell || (after(Kind::Number) && length == 2))
    } else if length <= 2 && pits < length {
        let is_short = length == 1 && text.starts_with(char::is_alphabetic) || text.starts_with(is_pit);
        let in_play =
            after(Kind::Move) && token.gap != "." || after(Kind::Number) && tokens[at - 1].text.ends_with('.');
        let starts_line = at == 0 && length == 1 && tokens.get(1).is_some_and(|next| next.text.len() == 1);
        is_short && !before_word && (in_play || starts_line)
    } else {
        let turns = text.chars().zip(text.chars().skip(1)).filter(|(a, b)| a.is_lowercase() != b.is_lowercase());
        pits == length || (4 * pits >= 3 * length && (turns.count() > 2 || length > 12))
    }
}

/// Finds the moves and passes among the words, and drops the labels of `Move 1: South f, North D`.
pub fn read_words(mut tokens: Vec<Token>) -> Vec<Token> {
    let words = || tokens.iter().filter(|token| token.kind == Kind::Word).map(|token| &token.text);
    let only_pairs = words().all(|word| word.len() <= 2 && word.chars().all(is_pit))
        && 2 * words().filter(|word| word.len() == 2).count() >= words().count();
    for at in 0..tokens.len() {
        let after_word = at > 0 && tokens[at - 1].kind == Kind::Word && !is_any(&tokens[at - 1], &LABELS);
        let token = &tokens[at];
        tokens[at].kind = match token.kind {
            Kind::Number if token.text == "0000" => Kind::Pass,
            Kind::Number if after_word && !token.text.ends_with(['.', '…']) => Kind::Word,
            Kind::Word if is_any(token, &PASSES) => Kind::Pass,
            Kind::Word if !is_any(token, &SIDES) && spells_moves(&tokens, at, only_pairs) => Kind::Move,
            kind => kind,
        };
    }
    let is_label = |at: usize| {
        let kind = |at: usize| tokens.get(at).map(|token| token.kind);
        let one_move = count_moves(tokens.get(at + 1..at + 3).unwrap_or_default()) < 2;
        matches!(kind(at + 1), Some(Kind::Move | Kind::Number | Kind::Pass))
            && (is_any(&tokens[at], &LABELS) || (is_any(&tokens[at], &SIDES) && one_move))
    };
    if (0..tokens.len()).all(|at| tokens[at].kind != Kind::Word || is_label(at)) {
        tokens.retain(|token| token.kind != Kind::Word);
    }
    tokens
}

/// What a run of tokens between words is.
enum Reading {
    Prose,
    Play { is_row: bool, is_doubtful: bool },
    Refused,
}

/// `before` and `after` are the words next to the run, if any.
fn read_run(run: &[Token], before: Option<&Token>, after: Option<&Token>) -> Reading {
    let moves = count_moves(run);
    let Some(last) = run.iter().rfind(|token| token.kind == Kind::Move) else { return Reading::Prose };
    let first = &run[0];
    let is_numbered = run.windows(2).any(|pair| pair[0].kind == Kind::Number && pair[1].kind == Kind::Move);
    let is_compact = moves > 1 && run.iter().filter(|token| token.kind == Kind::Move).count() == 1;
    // The last letter may be the first word of a sentence: `A fine move`, `c was better`, `E. Smith`.
    let ends_with_move = run.iter().rfind(|token| token.kind != Kind::Glyph).is_some_and(|t| t.kind == Kind::Move);
    let next_word = after.filter(|word| word.text.starts_with(char::is_alphabetic) && ends_with_move);
    let is_initial = next_word.is_some_and(|word| word.gap.starts_with('.')) && moves == 1;
    let opens_sentence = next_word.is_some_and(|word| {
        let is_new = word.text.starts_with(char::is_uppercase) && last.text != "A";
        last.text.len() == 1 && word.gap == " " && !is_new && !is_any(word, &ENDINGS)
    });
    let is_heading = is_initial && (last.text != last.text.to_lowercase() || after.is_some_and(|w| w.gap == "."))
        || opens_sentence && last.text == "A";
    let is_labelled = before
        .is_none_or(|word| word.text.ends_with(':') || is_any(word, &LABELS) || first.gap.contains(|c: char| c != ' '));
    let is_dotted = run.iter().any(|token| token.kind == Kind::Number && !token.text.ends_with(char::is_numeric));
    if is_numbered && (moves > 1 || !is_heading) && (before.is_none() || is_dotted) {
        let is_title = |word: &Token| first.text == "1." && (is_labelled || !word.text.starts_with(char::is_lowercase));
        let in_sentence = before.is_some_and(|word| {
            word.text.starts_with(char::is_alphabetic)
                && !first.gap.contains(['.', ';', ']'])
                && !is_title(word)
                && !is_any(word, &NARRATIVE)
        });
        return Reading::Play { is_row: false, is_doubtful: in_sentence || opens_sentence };
    }
    let letters: String = run.iter().filter(|token| token.kind == Kind::Move).map(|token| &*token.text).collect();
    let is_one_case = !letters.contains(char::is_uppercase) || !letters.contains(char::is_lowercase);
    if moves == 1 || (moves == 2 && (!is_labelled || is_one_case)) {
        return Reading::Prose;
    } else if before.is_some_and(|word| is_any(word, &SIDES) && word.gap.is_empty()) {
        // A list of one player's moves.
        return Reading::Refused;
    }
    let is_cell = before.map(|_| first).into_iter().chain(after).any(|token| token.gap.ends_with(CELL_ENDS));
    match is_labelled || (moves >= LONG_RUN && (is_compact || !is_one_case)) {
        true => Reading::Play { is_row: is_cell || is_compact, is_doubtful: opens_sentence },
        false => Reading::Refused,
    }
}

/// Whether parentheses hold several moves and no word.
pub fn is_move_list(variation: &Token) -> bool {
    let inner = read_words(variation.inner.clone());
    count_moves(&inner) > 1 && inner.iter().all(|token| token.kind != Kind::Word)
}

/// Gives prose as one token, after a `Letter` for each word of pit letters in it that is no article or initial.
fn push_prose(prose: &[Token], out: &mut Vec<Token>) {
    let Some(first) = prose.first() else { return };
    for (at, token) in prose.iter().enumerate() {
        let leads = prose.get(at + 1).is_some_and(|next| ["a", "A"].contains(&&*token.text) || next.gap.contains('.'));
        match token.kind {
            Kind::Move | Kind::Word if !leads && token.text.chars().all(is_pit) => {
                out.push(Token::new(Kind::Letter, token.line, &token.text))
            }
            Kind::Comment => out.push(token.clone()),
            _ => {}
        }
    }
    let words: Vec<Token> = prose.iter().filter(|token| token.kind != Kind::Comment).cloned().collect();
    out.push(Token::new(Kind::Prose, first.line, written(&words)));
}

/// Whether a line is a row of a drawn board: six figures, or the names of the pits.
fn is_board(tokens: &[Token]) -> bool {
    let mut figures = tokens.split(|token| !token.text.starts_with(|c: char| c.is_ascii_digit()));
    let is_row = |row: &str| tokens.iter().map(|token| token.text.as_str()).eq(row.split(' '));
    figures.any(|figures| figures.len() >= 6) || ["a b c d e f", "A B C D E F", "F E D C B A"].into_iter().any(is_row)
}

/// Parts a stretch of words and movetext into prose and play.
fn read_stretch(tokens: &[Token], out: &mut Vec<Token>) {
    let is_word = |token: &Token| matches!(token.kind, Kind::Word | Kind::Close);
    let is_figures = count_moves(tokens) == 0 && tokens.iter().filter(|t| t.kind == Kind::Number).count() > 1;
    if is_board(tokens) {
        let text = printable(&written(tokens), 40);
        let reason = format!("\"{text}\" looks like a board; give a position as [Position \"…\"], or put # before it");
        return out.push(Token::new(Kind::Refusal, tokens[0].line, reason));
    } else if let Some(stray) = tokens.iter().find(|t| t.kind == Kind::Close).filter(|_| count_moves(tokens) > 1) {
        return out.push(Token::new(Kind::Refusal, stray.line, "a ) closes nothing; take it out, or add its ("));
    } else if !tokens.iter().any(is_word) && !is_figures {
        return out.extend_from_slice(tokens);
    }
    let mut at = 0;
    let mut prose_from = 0;
    while at < tokens.len() {
        let end = at + tokens[at..].iter().take_while(|token| !is_word(token)).count();
        // Marks, scores and parentheses after a word belong to the prose.
        let is_prose = |token: &&Token| at > 0 && !matches!(token.kind, Kind::Number | Kind::Move);
        let start = at + tokens[at..end].iter().take_while(is_prose).count();
        let run = &tokens[start..end];
        let before = at.checked_sub(1).map(|at| &tokens[at]);
        let quoted = || printable(&written(&tokens[at.saturating_sub(1)..tokens.len().min(end + 1)]), 60);
        match read_run(run, before, tokens.get(end)) {
            Reading::Prose => {}
            Reading::Refused => {
                let reason = format!("\"{}\" looks like moves, but stands in a sentence; {USE_BRACES}", quoted());
                return out.push(Token::new(Kind::Refusal, run[0].line, reason));
            }
            Reading::Play { is_row, is_doubtful } => {
                push_prose(&tokens[prose_from..start], out);
                out.extend(is_row.then(|| Token::new(Kind::Row, run[0].line, "")));
                let numbers = run.iter().rev().take_while(|token| token.kind == Kind::Number).count();
                prose_from = end - numbers;
                out.extend_from_slice(&tokens[start..prose_from]);
                let doubt = || format!("cannot tell which moves of \"{}\" were played; {USE_BRACES}", quoted());
                out.extend(is_doubtful.then(|| Token::new(Kind::Doubt, run[0].line, doubt())));
            }
        }
        at = end + 1;
    }
    push_prose(&tokens[prose_from..], out);
}

/// A comment after `;`, unless it has nothing but moves: the published games have semicolons between moves.
fn read_semicolon(token: Token, starts_line: bool) -> Token {
    let text = token.text[1..].trim_start_matches(';').trim();
    let inner = read_words(Scanner::new(text.replace(';', ",").as_bytes()).line().unwrap_or_default());
    if !starts_line && count_moves(&inner) > 0 && inner.iter().all(|token| token.kind != Kind::Word) {
        let text = printable(text, 40);
        let reason = format!("\"; {text}\" may be a comment or more moves; write {{{text}}}, or take the ; out");
        return Token::new(Kind::Refusal, token.line, reason);
    }
    let kind = if text.contains(char::is_alphanumeric) { Kind::Comment } else { Kind::Punctuation };
    Token { kind, text: format!("{{{text}}}"), ..token }
}

/// Turns the tokens of a line into those of the grammar, with its prose set apart.
pub fn read_line(tokens: Vec<Token>) -> Vec<Token> {
    let link = |token: &Token| (token.kind == Kind::Word).then(|| linked_game(token)).flatten();
    let tokens = tokens.into_iter().flat_map(|token| link(&token).unwrap_or_else(|| vec![token]));
    let tokens = tokens.enumerate().map(|(at, mut token)| match token.kind {
        Kind::Semicolon => read_semicolon(token, at == 0),
        Kind::Variation if token.inner.len() == 1 && token.inner[0].kind == Kind::Position => token.inner.remove(0),
        _ => token,
    });
    let tokens = read_words(tokens.filter(|token| token.kind != Kind::Punctuation).collect());
    let mut out = Vec::with_capacity(tokens.len());
    let stands_alone =
        |t: &Token| matches!(t.kind, Kind::Tag | Kind::Position | Kind::Remark | Kind::Refusal | Kind::LineEnd);
    for stretch in tokens.split_inclusive(stands_alone) {
        let (stretch, last) = stretch.split_at(stretch.len() - 1);
        read_stretch(stretch, &mut out);
        out.extend_from_slice(last);
    }
    out
}
