//! The values of tags, positions and results.

use crate::tokens::{find_position, numbers};
use kauri_rules::{ParseError, Position, Side};

pub const DRAW: &str = "½-½";

pub struct Tag {
    pub name: String,
    pub value: String,
}

impl Tag {
    /// The tag in the text of a token.
    pub fn read(text: &str) -> Tag {
        let text = text[1..text.len() - 1].trim();
        let (name, rest) =
            text.split_at(text.find(|c: char| c.is_whitespace() || ":=\"“„”'‘".contains(c)).unwrap_or(0));
        let mut quoted = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ':' || c == '=').chars();
        quoted.next();
        quoted.next_back();
        let parts: Vec<String> = quoted.as_str().split("\\\\").map(|part| part.replace("\\\"", "\"")).collect();
        let tag = Tag { name: name.to_owned(), value: parts.join("\\") };
        if tag.is(&["Result"]) && result_text(&tag.value) == DRAW { Tag { value: DRAW.into(), ..tag } } else { tag }
    }

    pub fn is(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.name.eq_ignore_ascii_case(name))
    }

    /// Whether it gives the starting position.
    pub fn is_start(&self) -> bool {
        (self.is(&["Position", "FEN"]) && !self.value.trim().is_empty())
            || (self.is(&["Start", "Setup"]) && find_position(&self.value).is_some())
    }

    pub fn names_other_game(&self) -> bool {
        let value = self.value.trim().to_lowercase();
        let is_usual =
            value.contains("kauri") || ["", "?", "-", "standard", "normal", "from position"].contains(&&*value);
        self.is(&["Variant", "GameType", "Rules"]) && !is_usual
    }
}

/// A starting position, and the move number that may follow it as in FEN.
pub struct Start {
    pub position: Position,
    /// Whether the turn was handed over.
    pub passed: bool,
    pub number: Option<u32>,
}

impl Start {
    pub fn read(text: &str, reduced: bool) -> Result<Start, ParseError> {
        let body = text.rfind(|c: char| c.is_ascii_alphabetic()).map_or(text, |last| &text[..=last]);
        let plain = body.to_lowercase().replace("startpos", "start").replace("to move", " ");
        let plain = plain.replace('|', if body.contains('/') { " " } else { "/" }).replace(['(', ')', '[', ']'], " ");
        let (position, passed) = Position::read(&plain, reduced)?;
        Ok(Start { position, passed, number: numbers(&text[body.len()..]).nth(1) })
    }
}

/// A result as a `Result` tag has it.
pub fn result_text(text: &str) -> String {
    match numbers(text).collect::<Vec<_>>()[..] {
        [1, 2, 1, 2] | [0, 5, 0, 5] => DRAW.into(),
        [] if text.contains('½') => DRAW.into(),
        [first, second] if !text.contains(char::is_alphabetic) => format!("{first}-{second}"),
        _ => text.trim().into(),
    }
}

/// The player who has more in a result, which names South first.
pub fn result_winner(text: &str) -> Option<Side> {
    let [south, north] = numbers(text).collect::<Vec<_>>().try_into().ok()?;
    (south != north).then_some(if south > north { Side::South } else { Side::North })
}
