//! Links to the explorer, which hold a game in their parameters.

/// The record in a link; `None` if the word is no such link.
pub fn linked_game(word: &str) -> Option<String> {
    let (_, parameters) = word.trim_end_matches(['.', ',', ';', ')', '>', ']', '"']).split_once(['?', '#'])?;
    let field = |name: &str| {
        let mut fields = parameters.split('#').flat_map(|part| form_urlencoded::parse(part.as_bytes()));
        fields.find(|(given, _)| given == name).map(|(_, value)| value.replace('\r', " "))
    };
    match (field("record"), field("position"), field("moves")) {
        (Some(record), ..) => Some(record),
        (None, None, None) => None,
        (None, position, moves) => {
            let moves: String = moves.unwrap_or_default().chars().flat_map(|letter| [letter, ' ']).collect();
            Some(format!("[Position \"{}\"] {moves} *", position.as_deref().unwrap_or("start")))
        }
    }
}
