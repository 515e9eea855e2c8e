//! The tokens of a record.

use crate::lines::{LineFault, Lines};
use crate::transcript::Transcript;
use regex_automata::meta::Regex;
use regex_automata::{Anchored, Input};
use std::io::Read;
use std::sync::LazyLock;

/// The longest line read. A whole game of 170 plies with notes takes about 1,000 bytes.
pub const MAX_LINE: usize = 1 << 20;
/// The most bytes of lines that comments and variations join into one.
const MAX_JOINED: usize = 4 << 20;
const COMMENT_LINES: usize = 200;
const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Tag,
    Position,
    Number,
    /// One pit letter or several. It is a `Word` until `parts` has looked at it, and so is the word for a pass.
    Move,
    Pass,
    Captures,
    Glyph,
    /// In braces, or from a semicolon to the end of its line.
    Comment,
    /// Anything in parentheses, with its tokens in `inner`.
    Variation,
    Close,
    Result,
    Word,
    /// A time, a decimal or a smiley. It may stand among moves.
    Aside,
    /// A line that is marked as no part of the game.
    Remark,
    /// The start of a file that is no plain text.
    Foreign,
    Punctuation,
    LineEnd,
    /// Text that cannot be read; `text` says why.
    Refusal,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub line: usize,
    /// The spaces and punctuation in front of it.
    pub gap: String,
    pub text: String,
    pub inner: Vec<Token>,
}

impl Token {
    pub fn refusal(line: usize, reason: String) -> Token {
        Token { kind: Kind::Refusal, line, gap: String::new(), text: reason, inner: Vec::new() }
    }
}

/// The whole numbers in a text. One that is absurdly large reads as a million.
pub fn numbers(text: &str) -> impl Iterator<Item = u32> {
    let groups = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    groups.map(|digits| digits.parse().unwrap_or(u32::MAX).min(1_000_000))
}

const POSITION: &str = r#"(?xi) [0-9]+ \x20?:\x20? [0-9]+ (?: [\s,;/|"]+ [0-9]+ \x20?:\x20? [0-9]+ ){4,}
    (?: [\s,;|"(\[]* [0-9]* \s* ~ \s* [0-9]+ [)\]]? )?
    (?: [\s,;|"]* (?:south|north|s|n) \b (?: \x20to\x20move )? (?: (?:\x20-)* \x20[0-9]+\x20[0-9]+ \b )? )?"#;

/// The first pattern that matches gives the token. `~` stands for any dash, and `\b` is an ASCII word boundary.
const PATTERNS: [(Kind, &str); 21] = [
    (Kind::LineEnd, r"\n"),
    (Kind::Foreign, r"(?m:^)(?:\{\\rtf|(?i:content-disposition: form-data))"),
    (Kind::Remark, r"(?m:^)[ \t]*(?:[#%]|//).*"),
    (Kind::Tag, r#"\[ *\w+\s*[:=]?\s*(?:"(?:\\.|[^"\\\n])*"|["“„”'‘][^\[\]]*["“”'’])\s*\]"#),
    (Kind::Position, POSITION),
    (Kind::Aside, r"(?:(?m:^)|[ \t])[:;=]['-]?(?:[()]+|[DPp]\b)|[0-9]+m?s\b"),
    (Kind::Comment, r"\{|(?:(?m:^)|[ \t]);"),
    (Kind::Result, r"(?:1/2|½|0[.,]5) ?(?:~|:) ?(?:1/2|½|0[.,]5)"),
    (Kind::Aside, r"[0-9]+(?:~[0-9]+){2,}|[0-9]+(?::[0-9]+){2,}|[0-9]+:0[0-9]|(?:\+|~)?[0-9]+(?:\.[0-9]+)+"),
    (Kind::Result, r"[0-9]{1,2}(?: ?~ ?|:| : )[0-9]{1,2}\b|(?:(?m:^)|[ \t])\*(?:[ \t]|(?m:$))"),
    (Kind::Pass, r"0000\b|\((?i:pass)\)"),
    (Kind::Number, r"\([0-9]+\)|(?i:move )?[0-9]+(?:\.? ?(?:\.\.+|…)|[.):])?"),
    (Kind::Captures, r"\((?: *(?:\+|~) *[0-9]+ *[;,/]?)+ *\)|(?:\+|~)[0-9]+"),
    (Kind::Glyph, r"[!?]{1,4}|\([!?]{1,2}\)|\$[0-9]{1,3}|[‼⁇⁉⁈±∓⩲⩱∞□⨀⊙⊕○↑⇆⟳∆]"),
    (Kind::Punctuation, r"~{3,}|={2,}|&(?:nbsp|#160);|</[a-z]+>|\[/[a-z]+\]|<[a-f]*[g-z][a-z1-6]* ?/?>"),
    (Kind::Glyph, r"\+/?(?:~|=)|(?:~|=)/?\+|="),
    (Kind::Pass, r"--"),
    (Kind::Variation, r"\("),
    (Kind::Close, r"\)"),
    // Addresses, abbreviations and plain words.
    (Kind::Word, r"(?:https?://|www\.|/\?)\S+|(?:[a-z]\.){2,3}|(?:[A-Z]\. ?){2,3}|\pL[\pL\pM]*(?:['’]\pL+)*"),
    (Kind::Punctuation, r"."),
];

fn expand(pattern: &str) -> String {
    pattern.replace('~', r"[\-‐-―−]").replace(r"\b", r"(?-u:\b)")
}

/// The kind and the end of the token at a place.
fn token_at(text: &str, at: usize) -> Option<(Kind, usize)> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new_many(&PATTERNS.map(|(_, pattern)| expand(pattern))).expect("they are valid"));
    let found = TOKEN.search(&Input::new(text).range(at..).anchored(Anchored::Yes))?;
    Some((PATTERNS[found.pattern()].0, found.end()))
}

/// Whether a record can have this after a move, as a mark or a glyph.
pub fn is_glyph(text: &str) -> bool {
    token_at(text, 0) == Some((Kind::Glyph, text.len()))
}

/// Whether a record can have a tag of this name.
pub fn is_tag_name(name: &str) -> bool {
    let tag = format!("[{name} \"\"]");
    !name.contains(['"', ' ']) && token_at(&tag, 0) == Some((Kind::Tag, tag.len()))
}

/// The first thing in a text that looks like a position.
pub fn find_position(text: &str) -> Option<&str> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(&expand(POSITION)).expect("it is valid"));
    text.contains(':').then(|| PATTERN.find(text))?.map(|found| &text[found.range()])
}

/// Cuts a text into tokens, a line at a time. Comments, variations and positions may run on over line ends.
pub struct Scanner<R> {
    lines: Lines<R>,
    /// Whole lines, each with its line feed.
    text: String,
    at: usize,
    /// The line of `at`.
    line: usize,
    /// Whether the last line read has several semicolons, as the published games have between their moves.
    has_semicolons: bool,
    has_ended: bool,
    /// What ended the input early, and at which line.
    pub fault: Option<(usize, LineFault)>,
    pub transcript: Transcript,
}

impl<R: Read> Scanner<R> {
    pub fn new(source: R) -> Scanner<R> {
        let lines = Lines::new(source, MAX_LINE);
        let transcript = Transcript::new();
        Scanner {
            lines,
            text: String::new(),
            at: 0,
            line: 1,
            has_semicolons: false,
            has_ended: false,
            fault: None,
            transcript,
        }
    }

    /// Adds the next line to the text, if there is one.
    fn read_on(&mut self) -> bool {
        let read = match self.text.len() {
            _ if self.has_ended => return false,
            0..=MAX_JOINED => self.lines.next(),
            _ => Some(Err(LineFault::TooLong)),
        };
        self.has_ended = !matches!(read, Some(Ok(_)));
        match read {
            Some(Ok(line)) => {
                self.transcript.push(&line);
                self.has_semicolons =
                    line.match_indices(';').filter(|&(at, _)| !line[..at].ends_with(char::is_numeric)).count() > 1;
                self.text.extend([&line, "\n"]);
            }
            Some(Err(fault)) => self.fault = Some((self.lines.number, fault)),
            None => {}
        }
        !self.has_ended
    }

    /// The tokens up to the next line end; `None` after the last.
    pub fn line(&mut self) -> Option<Vec<Token>> {
        if self.at == self.text.len() {
            self.text.clear();
            self.at = 0;
        }
        let mut tokens: Vec<Token> = Vec::new();
        while tokens.last().is_none_or(|last| last.kind != Kind::LineEnd) {
            let is_in_prose = tokens.last().is_some_and(|last| last.kind == Kind::Word && last.text.len() > 1);
            tokens.push(self.token(0, is_in_prose)?);
        }
        Some(tokens)
    }

    /// The kind and the end of the token at `at`.
    fn matched(&mut self) -> Option<(Kind, usize)> {
        if self.at == self.text.len() && !self.read_on() {
            return None;
        }
        let (kind, end) = token_at(&self.text, self.at)?;
        let text = &self.text[self.at..end];
        if kind == Kind::Comment && text != "{" {
            let next_word =
                self.text[end..].trim_start_matches([' ', '(', '-']).split(|c: char| !c.is_alphanumeric()).next();
            let is_move_next =
                next_word.is_some_and(|word| word.len() <= 2 || word == "pass" || word.starts_with(char::is_numeric));
            let is_separator = self.has_semicolons && is_move_next && text != ";";
            return Some(if is_separator {
                (Kind::Punctuation, end)
            } else {
                (kind, end + self.text[end..].find('\n')?)
            });
        }
        let is_unfinished = kind == Kind::Position && text.len() < 200 && !text.contains(char::is_alphabetic);
        let ends_line = self.text.len() - end < 9 && !self.text[end..].contains(char::is_alphanumeric);
        if is_unfinished && ends_line && self.read_on() {
            return self.matched();
        }
        Some((kind, end))
    }

    /// The end of the comment in braces that opens at `at`.
    fn comment_end(&mut self) -> Option<usize> {
        let mut from = self.at;
        for _ in 0..COMMENT_LINES {
            from += self.text[from..].find(['}', '\n'])? + 1;
            if self.text[..from].ends_with('}') {
                return Some(from);
            } else if from == self.text.len() && !self.read_on() {
                break;
            }
        }
        None
    }

    /// The tokens up to the parenthesis that closes one. In prose that must be on the same line.
    fn inner(&mut self, depth: usize, is_in_prose: bool) -> Option<Vec<Token>> {
        let mut inner = Vec::new();
        loop {
            let token = (depth < MAX_DEPTH).then(|| self.token(depth + 1, is_in_prose))??;
            match token.kind {
                Kind::Close => return Some(inner),
                Kind::Refusal | Kind::Tag => return None,
                Kind::LineEnd if is_in_prose => return None,
                _ => inner.push(token),
            }
        }
    }

    fn token(&mut self, depth: usize, is_in_prose: bool) -> Option<Token> {
        let gap_start = self.at;
        let (mut kind, mut end) = self.matched()?;
        while kind == Kind::Punctuation {
            self.at = end;
            (kind, end) = self.matched()?;
        }
        let start = self.at;
        let line = self.line;
        let mut inner = Vec::new();
        let mut refusal = None;
        match kind {
            // In `(2. e 3)`, the parenthesis closes the variation.
            Kind::Number if depth > 0 && !self.text[start..].starts_with('(') => {
                end -= usize::from(self.text[..end].ends_with(')'));
            }
            Kind::Comment if self.text[start..].starts_with('{') => match self.comment_end() {
                Some(closed) => end = closed,
                None => refusal = Some(format!("a comment opened with {{ is not closed within {COMMENT_LINES} lines")),
            },
            Kind::Variation => {
                self.at = end;
                match self.inner(depth, is_in_prose) {
                    Some(tokens) => (inner, end) = (tokens, self.at),
                    None if depth == 0 && is_in_prose => kind = Kind::Word,
                    None => refusal = Some(format!("a ( is not closed, or is nested over {MAX_DEPTH} deep")),
                }
            }
            _ => {}
        }
        let text = &self.text[start..end];
        self.at = end;
        self.line = line + text.matches('\n').count();
        let gap = self.text[gap_start..end - text.trim_start_matches([' ', '\t']).len()].to_owned();
        let token = Token { kind, line, gap, text: text.trim().to_owned(), inner };
        Some(refusal.map_or(token, |reason| Token::refusal(line, reason)))
    }
}
