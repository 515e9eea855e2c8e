//! A game as a client holds it: a tree of moves, in a flat list so that no game is too deep for JSON.

use super::check::read_move;
use kauri_records::{Game, Ply, Variation};
use kauri_rules::Position;
use serde::Deserialize;

/// As deep as the reader of records goes.
const MAX_NESTING: usize = 63;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct TreeMove {
    /// The place in the list of the move before, which must be an earlier one; `null` for a first move.
    parent: Option<usize>,
    #[serde(rename = "move")]
    played: char,
    #[serde(default)]
    mark: String,
    #[serde(default)]
    glyphs: Vec<String>,
    #[serde(default)]
    comments: Vec<String>,
    /// Comments before it. Unless it begins a variation they come after it, since a record has no other place.
    #[serde(default)]
    preface: Vec<String>,
}

/// The body of `POST /api/write`. Of the moves that have one parent, the first is the main line.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GameTree {
    start: String,
    first_number: Option<usize>,
    title: Option<String>,
    #[serde(default)]
    tags: Vec<(String, String)>,
    #[serde(default)]
    comments: Vec<String>,
    moves: Vec<TreeMove>,
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl TreeMove {
    fn ply(&self, from: &Position) -> Result<Ply, String> {
        let played = read_move(self.played)?;
        let mut ply = Ply::new(played, from.try_play(played).map_err(|error| error.to_string())?);
        if let Some(sign) =
            self.glyphs.iter().chain([&self.mark]).find(|sign| !kauri_records::is_glyph(sign) && !sign.is_empty())
        {
            return Err(format!("{:?} is no mark or glyph", kauri_rules::printable(sign, 24)));
        }
        ply.mark = self.mark.clone();
        ply.glyphs.clone_from(&self.glyphs);
        ply.comments = self.comments.iter().map(|text| one_line(text)).collect();
        Ok(ply)
    }
}

/// A legal move, and the places of those that follow it.
struct Node {
    ply: Ply,
    preface: Vec<String>,
    children: Vec<usize>,
}

/// The line that begins with the first of `choices`. The others are its variations.
fn line<'a>(nodes: &'a [Node], mut choices: &'a [usize], nesting: usize) -> Result<Vec<Ply>, String> {
    if nesting > MAX_NESTING {
        return Err(format!("moves: variations are nested more than {MAX_NESTING} deep"));
    }
    let mut plies = Vec::new();
    while let Some((&main, others)) = choices.split_first() {
        let mut ply = nodes[main].ply.clone();
        if nesting == 0 || !plies.is_empty() {
            ply.comments.splice(..0, nodes[main].preface.clone());
        }
        for other in others.chunks(1) {
            let mut variation = Variation::default();
            variation.comments.clone_from(&nodes[other[0]].preface);
            variation.plies = line(nodes, other, nesting + 1)?;
            ply.variations.push(variation);
        }
        plies.push(ply);
        choices = &nodes[main].children;
    }
    Ok(plies)
}

impl GameTree {
    fn tags(&self) -> Result<Vec<(String, String)>, String> {
        let mut tags = Vec::new();
        let has_event = self.tags.iter().any(|(name, _)| name.eq_ignore_ascii_case("Event"));
        if let Some(title) = self.title.as_ref().filter(|title| !title.is_empty() && !has_event) {
            tags.push(("Event".to_owned(), one_line(title)));
        }
        for (name, value) in &self.tags {
            if !kauri_records::is_tag_name(name) {
                return Err(format!("tags: {:?} is not one word", kauri_rules::printable(name, 24)));
            }
            tags.push((name.clone(), one_line(value)));
        }
        Ok(tags)
    }

    pub fn game(&self, reduced: bool) -> Result<Game, String> {
        let (start, _) = Position::read(&self.start, reduced).map_err(|error| format!("start: {error}"))?;
        let mut nodes: Vec<Node> = Vec::new();
        let mut first_moves = Vec::new();
        for (at, given) in self.moves.iter().enumerate() {
            let (from, siblings) = match given.parent.map(|parent| nodes.get_mut(parent)) {
                None => (start, &mut first_moves),
                Some(Some(parent)) => (parent.ply.sowing.position, &mut parent.children),
                Some(None) => return Err(format!("moves[{at}]: the parent must stand earlier in the list")),
            };
            siblings.push(at);
            let ply = given.ply(&from).map_err(|error| format!("moves[{at}]: {error}"))?;
            let preface = given.preface.iter().map(|text| one_line(text)).collect();
            nodes.push(Node { ply, preface, children: Vec::new() });
        }
        let mut game = Game::new(start);
        game.first_number = self.first_number.unwrap_or(1).clamp(1, 1_000_000);
        game.tags = self.tags()?;
        game.comments = self.comments.iter().map(|text| one_line(text)).collect();
        game.plies = line(&nodes, &first_moves, 0)?;
        Ok(game)
    }
}
