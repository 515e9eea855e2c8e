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
    Move,
    Pass,
    Captures,
    Glyph,
    Comment,
    /// Anything in parentheses, with its tokens in `inner`.
    Variation,
    Result,
    /// A line, or the rest of one, that is marked as no part of the game.
    Remark,
    LineEnd,
    /// Text that cannot be read; `text` says why.
    Refusal,

    // The loose stage takes these away.
    Word,
    Semicolon,
    Close,
    Punctuation,

    // It adds these.
    Prose,
    /// Pit letters among prose.
    Letter,
    /// The moves that follow are a whole game.
    Row,
    /// The moves before stand only if a move number follows to bear them out; `text` says why.
    Doubt,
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
    pub fn new(kind: Kind, line: usize, text: impl Into<String>) -> Token {
        Token { kind, line, gap: String::new(), text: text.into(), inner: Vec::new() }
    }
}

/// The whole numbers in a text. One that is absurdly large reads as a million.
pub fn numbers(text: &str) -> impl Iterator<Item = u32> {
    let groups = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    groups.map(|digits| digits.parse().unwrap_or(u32::MAX).min(1_000_000))
}

const POSITION: &str = r#"(?xi) [0-9]+ \x20?:\x20? [0-9]+ (?: [\s,;/|"]+ [0-9]+ \x20?:\x20? [0-9]+ ){2,}
    (?: [\s,;|"(\[]* (?: (?:stores?|score) [\s:]* )? [0-9]* \s* ~ \s* [0-9]+ [)\]]? )?
    (?: [\s,;|"]* (?:south|north|s|n) \b (?: \x20to\x20(?:move|play) )? (?: (?:\x20-)* \x20[0-9]+\x20[0-9]+ \b )? )?"#;

/// The first pattern that matches gives the token. `~` stands for any dash, and `\b` is an ASCII word boundary.
const PATTERNS: [(Kind, &str); 21] = [
    (Kind::LineEnd, r"\n"),
    (Kind::Remark, r"(?m:^)[ \t]*[#%].*|//.*| # .*"),
    (Kind::Tag, r#"\[ *\w+\s*[:=]?\s*(?:"(?:\\.|[^"\\\n])*"|["“„”'‘][^\[\]]*["“”'’])\s*\]"#),
    (Kind::Position, POSITION),
    (Kind::Comment, r"\{"),
    // Smileys, addresses and dates.
    (Kind::Word, r"(?:(?m:^)|[ \t])[:;=]['-]?(?:[()]+|[A-Fa-fPp]\b)|(?:https?://|www\.|/\?)\S+|[0-9]+(?:~[0-9]+){2,}"),
    (Kind::Semicolon, r"(?:(?m:^)|[ \t]);.*"),
    (Kind::Result, r"(?:1/2|½|0[.,]5) ?(?:~|:) ?(?:1/2|½|0[.,]5)"),
    // Times and decimals.
    (Kind::Word, r"[0-9]+(?::[0-9]+){2,}|[0-9]+:0[0-9]|(?:\+|~)?[0-9]+(?:\.[0-9]+)+"),
    (Kind::Result, r"[0-9]{1,2}(?: ?~ ?|:| : )[0-9]{1,2}\b|(?:(?m:^)|[ \t])\*[ \t]*(?m:$)"),
    (Kind::Number, r"\([0-9]+\)|[0-9]+(?:\.? ?(?:\.\.+|…)|[.):])?"),
    (Kind::Captures, r"\((?: *(?:\+|~) *[0-9]+ *[;,/]?)+ *\)|(?:\+|~)[0-9]+"),
    (Kind::Glyph, r"[!?]{1,4}|\([!?]{1,2}\)|\$[0-9]{1,3}|[‼⁇⁉⁈±∓⩲⩱∞□⨀⊙⊕○↑⇆⟳∆]"),
    (Kind::Punctuation, r"~{3,}|={2,}|&(?:nbsp|ensp|emsp|thinsp|#160|#x[aA]0);"),
    (Kind::Glyph, r"\+/?(?:~|=)|(?:~|=)/?\+|="),
    (Kind::Pass, r"--|\((?i:pass)\)"),
    // Markup, where it is closed on the same line or is no pit's letter.
    (
        Kind::Punctuation,
        r"</[a-zA-Z]+>|\[/[a-z]+\]|<(?:[a-z]+\s[^<>\n]*=[^<>\n]*|[a-f]*[g-z][a-z1-6]* ?/?|b)>|\[[biu]\]",
    ),
    (Kind::Variation, r"\("),
    (Kind::Close, r"\)"),
    (Kind::Word, r"&#?\w+;|\pL[\pL\pM]*(?:['’]\pL+)*"),
    (Kind::Punctuation, r"."),
];

fn expand(pattern: &str) -> String {
    pattern.replace('~', r"[\-‐-―−]").replace(r"\b", r"(?-u:\b)")
}

static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new_many(&PATTERNS.map(|(_, pattern)| expand(pattern))).expect("the patterns are valid"));

/// Whether all of `text` is one token of this kind.
fn is_token(text: &str, kind: Kind) -> bool {
    let found = TOKEN.search(&Input::new(text).anchored(Anchored::Yes));
    found.is_some_and(|found| found.end() == text.len() && PATTERNS[found.pattern()].0 == kind)
}

/// Whether a record can have this after a move, as a mark or a glyph.
pub fn is_glyph(text: &str) -> bool {
    is_token(text, Kind::Glyph)
}

/// Whether a record can have a tag of this name.
pub fn is_tag_name(name: &str) -> bool {
    !name.contains(['"', ' ']) && is_token(&format!("[{name} \"\"]"), Kind::Tag)
}

/// Three times of day are no position.
fn has_enough_pits(text: &str) -> bool {
    text.matches(':').count() >= 5
}

/// The first thing in a text that looks like a position.
pub fn find_position(text: &str) -> Option<&str> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(&expand(POSITION)).expect("the pattern is valid"));
    has_enough_pits(text)
        .then(|| PATTERN.find_iter(text).map(|found| &text[found.range()]).find(|t| has_enough_pits(t)))?
}

/// Cuts a text into tokens, a line at a time. Comments, variations and positions may run on over line ends.
pub struct Scanner<R> {
    lines: Lines<R>,
    /// Whole lines, each with its line feed.
    text: String,
    at: usize,
    /// The line of `at`.
    line: usize,
    /// A semicolon has parted moves on this line.
    semicolons: bool,
    ended: bool,
    /// What ended the input early, and at which line.
    pub fault: Option<(usize, LineFault)>,
    pub transcript: Transcript,
}

impl<R: Read> Scanner<R> {
    pub fn new(source: R) -> Scanner<R> {
        let lines = Lines::new(source, MAX_LINE);
        Scanner {
            lines,
            text: String::new(),
            at: 0,
            line: 1,
            semicolons: false,
            ended: false,
            fault: None,
            transcript: Transcript::new(),
        }
    }

    /// Gives no more tokens.
    pub fn stop(&mut self) {
        self.ended = true;
        self.at = self.text.len();
        self.fault = None;
    }

    /// Adds the next line to the text, if there is one.
    fn read_on(&mut self) -> bool {
        let read = if self.text.len() > MAX_JOINED { Some(Err(LineFault::TooLong)) } else { None };
        let read = if self.ended { None } else { read.or_else(|| self.lines.next()) };
        if let Some(Ok(line)) = &read {
            self.transcript.push(line);
        }
        match read {
            // Full-width letters and signs are read as ASCII, but never those of a tag or a comment.
            Some(Ok(line)) if line.contains(|c: char| c.is_ascii_graphic()) => self.text += &line,
            Some(Ok(line)) => self.text.extend(line.chars().map(|c| match c {
                '！'..='ｚ' => char::from((u32::from(c) - 0xfee0) as u8),
                _ => c,
            })),
            Some(Err(fault)) => (self.ended, self.fault) = (true, Some((self.lines.number(), fault))),
            None => self.ended = true,
        }
        self.text.extend((!self.ended).then_some('\n'));
        !self.ended
    }

    /// The tokens up to and with the next line end; `None` after the last.
    pub fn line(&mut self) -> Option<Vec<Token>> {
        if self.at == self.text.len() {
            self.text.clear();
            self.at = 0;
        }
        let mut tokens: Vec<Token> = Vec::new();
        while tokens.last().is_none_or(|last| last.kind != Kind::LineEnd) {
            let after_move = tokens.last().is_some_and(|last| last.kind != Kind::Word || last.text.len() == 1);
            tokens.push(self.token(0, after_move || tokens.is_empty())?);
        }
        Some(tokens)
    }

    /// The kind and the end of the token at `at`.
    fn matched(&mut self) -> Option<(Kind, usize)> {
        if self.at == self.text.len() && !self.read_on() {
            return None;
        }
        let found = TOKEN.search(&Input::new(&self.text).range(self.at..).anchored(Anchored::Yes))?;
        let text = &self.text[found.range()];
        let rest = &self.text[found.end()..];
        let next_char = self.at + text.chars().next().map_or(1, char::len_utf8);
        Some(match PATTERNS[found.pattern()].0 {
            Kind::Position if !text.contains(char::is_alphabetic) && text.len() < 200 => {
                let is_last = rest.len() < 9 && !rest.contains(char::is_alphanumeric);
                let enough = has_enough_pits(text);
                if is_last && (enough || rest.contains([',', '/'])) && self.read_on() {
                    return self.matched();
                }
                (if enough { Kind::Position } else { Kind::Word }, found.end())
            }
            // `f D ; e F ; b` has no comment.
            Kind::Semicolon if self.semicolons || text.matches(';').nth(1).is_some() => {
                let next = text.trim_start()[1..]
                    .trim_start_matches([' ', '\t', '(', '-'])
                    .split(|c: char| !c.is_alphanumeric())
                    .next();
                self.semicolons = next.is_some_and(|word| {
                    matches!(word.len(), 1 | 2) || word == "pass" || word.starts_with(char::is_numeric)
                });
                if self.semicolons { (Kind::Punctuation, next_char) } else { (Kind::Semicolon, found.end()) }
            }
            Kind::Punctuation
                if ["<b>", "[b]"].contains(&text) && !rest.split('b').take(99).any(|s| s.ends_with('/')) =>
            {
                (Kind::Punctuation, next_char)
            }
            kind => (kind, found.end()),
        })
    }

    /// The end of the comment that opens at `at`.
    fn comment_end(&mut self) -> Option<usize> {
        let mut from = self.at + 1;
        for _ in 0..COMMENT_LINES {
            if from == self.text.len() && !self.read_on() {
                break;
            }
            from += self.text[from..].find(['{', '}', '\n'])? + 1;
            match self.text.as_bytes()[from - 1] {
                b'}' => return Some(from),
                b'{' => break,
                _ => {}
            }
        }
        None
    }

    /// The tokens up to the parenthesis that closes one, which may be on a later line if `runs_on`.
    fn inner(&mut self, depth: usize, runs_on: bool) -> Option<Vec<Token>> {
        let mut inner = Vec::new();
        loop {
            let token = (depth < MAX_DEPTH).then(|| self.token(depth + 1, runs_on))??;
            match token.kind {
                Kind::Close => return Some(inner),
                Kind::Refusal | Kind::Tag => return None,
                Kind::LineEnd if !runs_on => return None,
                _ => inner.push(token),
            }
        }
    }

    fn token(&mut self, depth: usize, runs_on: bool) -> Option<Token> {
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
            Kind::LineEnd => self.semicolons = false,
            Kind::Number if depth > 0 && !self.text[start..].starts_with('(') => {
                end -= usize::from(self.text[..end].ends_with(')'));
            }
            Kind::Comment => match self.comment_end() {
                Some(closed) => end = closed,
                None => refusal = Some(format!("a comment opened with {{ is not closed within {COMMENT_LINES} lines")),
            },
            Kind::Variation => {
                self.at = end;
                match self.inner(depth, runs_on) {
                    Some(tokens) => (inner, end) = (tokens, self.at),
                    None if depth == 0 && !runs_on => kind = Kind::Word,
                    None => refusal = Some(format!("a ( is not closed, or is nested over {MAX_DEPTH} deep")),
                }
            }
            _ => {}
        }
        let text = &self.text[start..end];
        self.at = end;
        self.line = line + text.matches('\n').count();
        let start = start + if kind == Kind::LineEnd { 0 } else { text.len() - text.trim_start().len() };
        Some(Token {
            kind: if refusal.is_some() { Kind::Refusal } else { kind },
            line,
            gap: self.text[gap_start..start].to_owned(),
            text: refusal.unwrap_or_else(|| self.text[start..end].to_owned()),
            inner,
        })
    }
}
