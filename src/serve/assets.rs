//! The page's files, built into the program.

use super::reply::{self, Reply};

macro_rules! files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../../web/page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = files![
    "index.html",
    "icon.svg",
    "wood.svg",
    "seed.svg",
    "cowrie.svg",
    "base.css",
    "board.css",
    "panels.css",
    "charts.css",
    "analysis.js",
    "api.js",
    "board.js",
    "charts.js",
    "dom.js",
    "editor.js",
    "findings.js",
    "game.js",
    "grading.js",
    "keeping.js",
    "lessons.js",
    "main.js",
    "notation.js",
    "opponent.js",
    "pieces.js",
    "play.js",
    "position.js",
    "puzzles.js",
    "record.js",
    "review.js",
    "sections.js",
    "shelf.js",
    "stage.js",
    "state.js",
    "storage.js",
    "story.js",
    "tables.js",
    "verdict.js",
];

/// The review's example.
const PUBLISHED: &str = include_str!("../../data/games/published.txt");

pub fn find(path: &str) -> Option<Reply> {
    if path == "/published.txt" {
        return Some(reply::whole("text/plain; charset=utf-8", PUBLISHED));
    }
    let wanted = if path == "/" { "index.html" } else { path.strip_prefix('/')? };
    let (name, text) = FILES.iter().find(|(name, _)| *name == wanted)?;
    let content_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some(reply::whole(content_type, *text))
}
