//! A position as an SVG picture, for notebooks.

use kauri_solver::{Position, Side};
use std::fmt::Write;

fn text(svg: &mut String, (x, y): (usize, usize), size: u8, colour: &str, text: impl std::fmt::Display) {
    let _ = write!(svg, r#"<text x="{x}" y="{y}" font-size="{size}" fill="{colour}">{text}</text>"#);
}

/// Each pit shows its seeds as a number, and its cowries as shells.
pub fn svg(position: &Position) -> String {
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="560" height="216" viewBox="0 0 560 216" role="img" font-family="sans-serif" text-anchor="middle"><title>{position}</title><rect width="560" height="216" rx="18" fill="#8a5a2b"/>"##
    );
    for (pit, (seeds, cowries)) in position.seeds().into_iter().zip(position.cowries()).enumerate() {
        let (x, y, label_y) = if pit < 6 { (115 + 66 * pit, 130, 177) } else { (115 + 66 * (11 - pit), 62, 23) };
        let _ = write!(svg, r##"<circle cx="{x}" cy="{y}" r="30" fill="#4a2f14"/>"##);
        text(&mut svg, (x, label_y), 14, "#fff", &"abcdefABCDEF"[pit..=pit]);
        text(&mut svg, (x, y - 4), 20, if seeds > 0 { "#ffd98a" } else { "#8a5a2b" }, seeds);
        for shell in 0..usize::from(cowries) {
            let in_row = (usize::from(cowries) - shell / 6 * 6).min(6);
            let x = x + 4 + 8 * (shell % 6) - 4 * in_row;
            let y = y + 8 + 11 * (shell / 6);
            let _ = write!(svg, r##"<ellipse cx="{x}" cy="{y}" rx="3.3" ry="5" fill="#fff"/>"##);
        }
    }
    for (side, x) in [(Side::North, 42), (Side::South, 518)] {
        let _ = write!(svg, r##"<rect x="{}" y="32" width="60" height="128" rx="30" fill="#4a2f14"/>"##, x - 30);
        text(&mut svg, (x, 104), 24, "#ffd98a", position.store(side));
        text(&mut svg, (x, 177), 14, "#fff", side);
    }
    let state = position.winner().map_or(format!("{} to move", position.to_move()), |side| format!("{side} has won"));
    text(&mut svg, (280, 203), 15, "#fff", state);
    svg + "</svg>"
}
