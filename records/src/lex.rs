//! A line to tokens. Whether a token is a move or a piece of prose is decided later, in context.

use std::ops::Range;

/// Words that could be read as moves, since they use only the letters a–f.
const WORDS: &str = "ab abba abbe abe abed accede acceded ace aced ad ada add added baa babe bad bade be bea bead \
    beaded bed bedded bee beef beefed cab cad cafe cede ceded da dab dad de dead deaf deb dec decade decaf dee deed \
    deface defaced ebb ebbe ebbed ed efface effaced fab facade face faced fad fade faded feb fed fee feed";
const PASSES: [&str; 7] = ["pass", "passes", "passed", "passe", "passt", "paßt", "pasa"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    /// `12.`; with `second`, `12…`. A `bare` one has no punctuation.
    Number {
        value: usize,
        second: bool,
        bare: bool,
    },
    /// One or more moves run together. A letter that names no pit is kept, to be reported.
    Letters(String),
    /// Shaped like a move of another game, such as `e4`.
    Foreign(String),
    Word,
    Pass,
    /// Seeds won and seeds handed over.
    Captures(u32, u32),
    Mark(String),
    Comment(String),
    /// Text in parentheses or square brackets: a remark or a variation.
    Aside(String),
    Tag(String, String),
    Score(u32, u32),
    /// A `{` that is never closed.
    Unclosed,
}

#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub(crate) kind: Kind,
    pub(crate) span: Range<usize>,
}

/// So many moves in a row do not turn up in a sentence by chance, or as a passing quotation.
pub(crate) const LONG_RUN: usize = 8;

pub(crate) fn is_move(token: &Token) -> bool {
    matches!(token.kind, Kind::Letters(_) | Kind::Foreign(_))
}

pub(crate) fn is_number(token: &Token) -> bool {
    matches!(token.kind, Kind::Number { .. })
}

pub(crate) fn is_wordlike(token: &Token) -> bool {
    matches!(&token.kind, Kind::Letters(letters) if spells_word(letters))
}

pub(crate) fn is_pit(c: char) -> bool {
    matches!(c, 'a'..='f' | 'A'..='F')
}

pub(crate) fn is_dash(c: char) -> bool {
    matches!(c, '-' | '\u{2010}'..='\u{2015}' | '−' | '﹣')
}

/// Whether letters that could be moves also spell a word or a name.
pub(crate) fn spells_word(letters: &str) -> bool {
    let plain_tail = letters.chars().skip(1).all(char::is_lowercase);
    let name = plain_tail && (3..=6).contains(&letters.len()) && letters.starts_with(char::is_uppercase);
    let listed = || WORDS.split(' ').any(|word| word.eq_ignore_ascii_case(letters));
    letters.len() > 1 && (name || ((plain_tail || letters.chars().all(char::is_uppercase)) && listed()))
}

/// Full-width forms, as East Asian keyboards type them, become plain ones.
pub(crate) fn narrowed(text: &str) -> String {
    let narrow = |c: char| match c {
        '\u{ff01}'..='\u{ff5e}' => char::from((c as u32 - 0xfee0) as u8),
        _ => c,
    };
    text.chars().map(narrow).collect()
}

fn run_of(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !belongs(c)).unwrap_or(text.len())]
}

fn digits(text: &str) -> Option<(u32, &str)> {
    let run = run_of(text, |c| c.is_ascii_digit());
    (!run.is_empty()).then(|| (run.parse().unwrap_or(u32::MAX), &text[run.len()..]))
}

/// `+1;-1` and its spellings.
fn captures(text: &str) -> Option<Kind> {
    let (mut won, mut given, mut rest) = (None, None, text.trim());
    while let Some(sign) = rest.chars().next() {
        let (count, after) = digits(rest[sign.len_utf8()..].trim_start())?;
        let slot = if sign == '+' { &mut won } else { is_dash(sign).then_some(&mut given)? };
        *slot = Some(count.saturating_add(slot.unwrap_or(0)));
        rest = after.trim_start_matches(|c: char| c.is_whitespace() || ";,/|".contains(c));
    }
    won.or(given).map(|_| Kind::Captures(won.unwrap_or(0), given.unwrap_or(0)))
}

/// `8-31` or `31 : 8`, and the text after it.
pub(crate) fn score(text: &str) -> Option<((u32, u32), &str)> {
    let (first, rest) = digits(text)?;
    let (second, rest) = digits(rest.trim_start().strip_prefix(|c| c == ':' || is_dash(c))?.trim_start())?;
    Some(((first, second), rest))
}

/// `Name "value"`, with any kind of quotes or none.
fn tag(inside: &str) -> Option<Kind> {
    let is_quote = |c: char| "\"'“”„‘’«»".contains(c);
    let inside = inside.trim();
    let name = run_of(inside, |c| c.is_alphanumeric() || c == '_');
    let rest = inside[name.len()..].trim_start_matches(|c: char| c.is_whitespace() || c == ':' || c == '=');
    let quoted = rest.strip_prefix(is_quote).map(|value| value.strip_suffix(is_quote).unwrap_or(value));
    let known = ["position", "fen", "event", "site", "date", "round", "south", "north", "result"];
    let value = quoted.or(known.iter().any(|known| known.eq_ignore_ascii_case(name)).then_some(rest))?;
    let value = value.replace("\\\\", "\0").replace("\\\"", "\"").replace('\0', "\\");
    (name.len() > 1 && name.starts_with(char::is_alphabetic)).then(|| Kind::Tag(name.to_owned(), value))
}

/// Whether the whole line is to be skipped.
pub(crate) fn is_remark(line: &str) -> bool {
    ["#", "%", "//"].iter().any(|sign| line.trim_start().starts_with(sign))
}

/// How many more `{` than `}` a line has, and outside those how many more `(` than `)`.
pub(crate) fn opened(line: &str) -> [isize; 2] {
    line.bytes().fold([0, 0], |[braces, round], byte| match byte {
        b'{' => [braces + 1, round],
        b'}' => [braces - 1, round],
        b'(' if braces <= 0 => [braces, round + 1],
        b')' if braces <= 0 => [braces, round - 1],
        _ => [braces, round],
    })
}

/// Where each opening bracket closes, found in one pass. Brackets in comments and tag values do not count.
fn closers(text: &str) -> std::collections::HashMap<usize, usize> {
    let mut closers = std::collections::HashMap::new();
    let mut open: [Vec<usize>; 3] = Default::default();
    let (mut quoted, mut escaped) = (false, false);
    for (at, byte) in text.bytes().enumerate() {
        let (in_comment, in_tag) = (!open[0].is_empty(), !open[2].is_empty());
        match byte {
            b'"' if in_tag && !in_comment && !escaped => quoted = !quoted && text[at + 1..].contains('"'),
            _ if quoted => {}
            b'{' => open[0].push(at),
            b'}' => closers.extend(open[0].pop().map(|from| (from, at))),
            _ if in_comment => {}
            b'(' => open[1].push(at),
            b')' => closers.extend(open[1].pop().map(|from| (from, at))),
            b'[' => open[2].push(at),
            b']' => closers.extend(open[2].pop().map(|from| (from, at))),
            _ => {}
        }
        escaped = byte == b'\\' && !escaped;
    }
    closers
}

fn bracketed(open: char, inside: &str, numbers: bool) -> Kind {
    let trimmed = inside.trim();
    let plain = || trimmed.split_whitespace().collect::<Vec<_>>().join(" ");
    if open == '{' {
        return Kind::Comment(plain());
    }
    match digits(trimmed) {
        Some((value, "")) if numbers => Kind::Number { value: value as usize, second: false, bare: false },
        _ if is_pass(trimmed) => Kind::Pass,
        _ if !trimmed.is_empty() && trimmed.chars().all(is_mark) => Kind::Mark(plain()),
        _ => captures(trimmed).or_else(|| tag(inside).filter(|_| open == '[')).unwrap_or_else(|| Kind::Aside(plain())),
    }
}

fn is_pass(word: &str) -> bool {
    word.len() < 8 && PASSES.contains(&word.to_lowercase().as_str())
}

fn is_mark(c: char) -> bool {
    "!?‼⁇⁈⁉".contains(c)
}

fn word(text: &str) -> Kind {
    let (length, pits) = (text.chars().count(), text.chars().filter(|&c| is_pit(c)).count());
    let inner_capitals = text.chars().zip(text.chars().skip(1)).filter(|(a, b)| a.is_lowercase() && b.is_uppercase());
    // No word changes case as a compact game does, or is so long with so few other letters.
    let mistyped = match inner_capitals.count() {
        0 => length >= 12 && (length - pits) * 8 <= length,
        1 => length <= 5 && pits + 1 == length,
        _ => pits * 3 >= length * 2,
    };
    if is_pass(text) {
        Kind::Pass
    } else if pits == length || (length == 1 && text.chars().any(|c| c.is_lowercase() || c.is_uppercase())) || mistyped
    {
        Kind::Letters(text.to_owned())
    } else {
        Kind::Word
    }
}

/// A number with whatever punctuation makes it a move number.
fn number(text: &str) -> Option<(Kind, &str)> {
    let (value, rest) = digits(text)?;
    // In "Game 1: 1. f D" the second number belongs to a move.
    let numbers_a_move = |after: &str| {
        let next = run_of(after.strip_prefix(['.', ')']).unwrap_or("").trim_start(), char::is_alphabetic);
        after.starts_with(char::is_alphabetic) || (!next.is_empty() && next.chars().all(is_pit))
    };
    if let Some(((first, second), after)) =
        score(text).filter(|&((_, second), after)| second != 1 || !numbers_a_move(after))
    {
        return Some((Kind::Score(first, second), after));
    }
    let stops = run_of(rest, |c| ".…):°º ".contains(c));
    let second = stops.contains('…') || stops.matches('.').count() > 1;
    let kind = Kind::Number { value: value as usize, second, bare: stops.trim().is_empty() };
    Some((kind, &rest[stops.trim_end().len()..]))
}

/// `+6` or `-1` after a move, but not the dash and number of `D -2. e`.
fn bare_captures(text: &str, sign: char) -> Option<(Kind, &str)> {
    let (_, rest) = digits(&text[sign.len_utf8()..])?;
    let numbers_a_move = rest.strip_prefix(['.', ')']).is_some_and(|rest| !rest.trim().is_empty());
    (sign == '+' || !numbers_a_move).then_some((captures(&text[..text.len() - rest.len()])?, rest))
}

/// The text after `<b>`, `</p>` or `<br/>`.
fn html_tag(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('<')?.trim_start_matches('/');
    let name = run_of(inside, |c| c.is_ascii_alphabetic());
    let after = inside[name.len()..].trim_start_matches([' ', '/']).strip_prefix('>')?;
    // Without an end tag to follow, `<b>` is a move in angle brackets.
    let is_closed = || text.starts_with("</") || after.split_once('<').is_some_and(|(_, next)| next.starts_with('/'));
    (!name.chars().all(is_pit) || (!name.is_empty() && is_closed())).then_some(after)
}

/// The tokens of a line. Anything else in it is a separator.
pub(crate) fn tokens(text: &str) -> Vec<Token> {
    let closers = closers(text);
    let mut tokens: Vec<Token> = Vec::new();
    let mut at = 0;
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        let after_move =
            matches!(tokens.last().map(|t| &t.kind), Some(Kind::Letters(_) | Kind::Mark(_) | Kind::Captures(..)));
        let found = if let Some(&close) = closers.get(&at) {
            let numbers = tokens.first().is_none_or(|first| text[first.span.start..].starts_with(c));
            Some((bracketed(c, &text[at + 1..close], numbers), &text[close + 1..]))
        } else if c == '{' {
            Some((Kind::Unclosed, ""))
        } else if rest.starts_with("//") || (c == '#' && rest[1..].starts_with(' ') && text[..at].ends_with(' ')) {
            let remark = run_of(rest, |c| c != '\n');
            Some((Kind::Aside(remark.trim_start_matches(['/', '#', ' ']).to_owned()), &rest[remark.len()..]))
        } else if let Some((glyph, after)) = rest.strip_prefix('$').and_then(digits) {
            let marks = ["", "!", "?", "!!", "??", "!?", "?!"];
            Some((Kind::Mark(marks.get(glyph as usize).copied().unwrap_or("").to_owned()), after))
        } else if let Some(after) = html_tag(rest) {
            at = text.len() - after.len();
            continue;
        } else if is_mark(c) {
            let mark = run_of(rest, is_mark);
            Some((Kind::Mark(mark.to_owned()), &rest[mark.len()..]))
        } else if after_move && (c == '+' || is_dash(c)) {
            bare_captures(rest, c)
        } else if c.is_ascii_digit() {
            number(rest)
        } else if c.is_alphabetic() {
            Some(letters(rest))
        } else {
            None
        };
        let end = found.as_ref().map_or(at + c.len_utf8(), |(_, after)| text.len() - after.len());
        tokens.extend(found.map(|(kind, _)| Token { kind, span: at..end }));
        at = end;
    }
    tokens
}

fn letters(text: &str) -> (Kind, &str) {
    // Abbreviations such as "e.g." and "a.m.", which unlike "f.D.e." have a letter that is no pit.
    let dotted =
        text.as_bytes().chunks_exact(2).take(4).take_while(|pair| pair[0].is_ascii_alphabetic() && pair[1] == b'.');
    let short = &text[..2 * dotted.count()];
    if matches!(short.len(), 4 | 6) && short.contains(|c| c != '.' && !is_pit(c)) {
        return (Kind::Word, &text[short.len()..]);
    }
    let run = run_of(text, char::is_alphabetic);
    let rest = &text[run.len()..];
    if let Some(ending) = rest.strip_prefix(['\'', '’']).filter(|rest| rest.starts_with(char::is_lowercase)) {
        return (Kind::Word, ending.trim_start_matches(char::is_alphabetic));
    }
    let follows_number = |c: char| c.is_alphabetic() || ".)…".contains(c);
    match digits(rest) {
        Some((_, after)) if run.len() == 1 && !after.starts_with(follows_number) => {
            (Kind::Foreign(text[..text.len() - after.len()].to_owned()), after)
        }
        _ => (word(run), rest),
    }
}
