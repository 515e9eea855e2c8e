//! Links to the explorer, which hold a game in their parameters.

use crate::tokens::{Kind, Scanner, Token};

/// The tokens of the game in a link; `None` if the word is no such link.
pub fn linked_game(word: &Token) -> Option<Vec<Token>> {
    let (_, parameters) = word.text.trim_end_matches(['.', ',', ';', ')', '>', ']', '"']).split_once(['?', '#'])?;
    let field = |name: &str| {
        let mut fields = parameters.split('#').flat_map(|part| form_urlencoded::parse(part.as_bytes()));
        fields.find(|(given, _)| given == name).map(|(_, value)| value.replace(['\r', '\n'], " "))
    };
    let text = match (field("record"), field("position"), field("moves")) {
        (Some(record), ..) => record,
        (None, None, None) => return None,
        (None, position, moves) => {
            let moves: String = moves.unwrap_or_default().chars().flat_map(|letter| [letter, ' ']).collect();
            format!("[Position \"{}\"] {moves} *", position.as_deref().unwrap_or("start"))
        }
    };
    let tokens = Scanner::new(text.as_bytes()).line()?.into_iter().filter(|token| token.kind != Kind::LineEnd);
    Some(tokens.map(|token| Token { line: word.line, ..token }).collect())
}
