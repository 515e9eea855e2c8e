//! Writing a game as a record.

use crate::braces;
use crate::game::{Game, NoteKind, Ply};
use crate::tokens::find_position;
use kauri_rules::{Position, Side, printable};
use std::fmt;

/// The move number of each ply, when the first has `first`.
fn move_numbers(plies: &[Ply], first: usize) -> Vec<usize> {
    let steps =
        plies.windows(2).map(|pair| (pair[0].played.side(), pair[1].played.side()) != (Side::South, Side::North));
    let numbers = [false].into_iter().chain(steps).take(plies.len()).scan(first, |number, step| {
        *number += usize::from(step);
        Some(*number)
    });
    numbers.collect()
}

fn comment(text: &str) -> String {
    format!("{{{}}}", braces::escape(&printable(text, usize::MAX)))
}

/// `between` parts one move number's moves from the next one's.
fn write_plies(f: &mut fmt::Formatter<'_>, plies: &[Ply], first: usize, between: char) -> fmt::Result {
    let numbers = move_numbers(plies, first);
    for (at, (ply, &number)) in plies.iter().zip(&numbers).enumerate() {
        match (at.checked_sub(1).map(|at| (numbers[at], plies[at].played.side())), ply.played.side()) {
            (None, Side::South) => write!(f, "{number}.")?,
            (None, Side::North) => write!(f, "{number}...")?,
            (Some((last, _)), _) if last == number => {}
            (Some((_, Side::South)), _) => write!(f, " pass{between}{number}.")?,
            (Some(_), Side::South) => write!(f, "{between}{number}.")?,
            (Some(_), Side::North) => write!(f, "{between}{number}. pass")?,
        }
        write!(f, " {}{}", ply.played, printable(&ply.mark, 4))?;
        ply.glyphs.iter().try_for_each(|glyph| write!(f, " {}", printable(glyph, 4)))?;
        if ply.sowing.captures() {
            write!(f, " {}", ply.sowing.note())?;
        }
        ply.comments.iter().try_for_each(|text| write!(f, " {}", comment(text)))?;
        for variation in ply.variations.iter().filter(|variation| !variation.plies.is_empty()) {
            write!(f, " (")?;
            variation.comments.iter().try_for_each(|text| write!(f, "{} ", comment(text)))?;
            write_plies(f, &variation.plies, number, ' ')?;
            write!(f, ")")?;
        }
    }
    Ok(())
}

impl Game {
    /// The move number of each ply, from [`first_number`](Self::first_number). A number covers a turn of South and one
    /// of North, played or passed.
    pub fn move_numbers(&self) -> Vec<usize> {
        move_numbers(&self.plies, self.first_number)
    }

    fn write_skipped(&self, f: &mut fmt::Formatter<'_>, wanted: impl Fn(usize) -> bool) -> fmt::Result {
        let mut skipped = self.notes.iter().filter(|note| note.kind == NoteKind::Skipped && wanted(note.line));
        skipped
            .try_for_each(|note| writeln!(f, "# {}", printable(note.text.trim_start_matches(['#', ' ']), usize::MAX)))
    }
}

/// One move number a line. Text that was skipped on reading is kept, on lines that start with `#`.
impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first_line = self.plies.first().map_or(usize::MAX, |ply| ply.line);
        self.write_skipped(f, |line| line < first_line)?;
        for (name, value) in &self.tags {
            let value = printable(value, usize::MAX).replace('\\', "\\\\").replace('"', "\\\"");
            writeln!(f, "[{} \"{value}\"]", printable(name, usize::MAX))?;
        }
        let is_plain = self.start == Position::START && self.first_number <= 1 && !self.plies.is_empty();
        if !is_plain || self.heading_texts().any(|text| find_position(text).is_some()) {
            writeln!(f, "[Position \"{}\"]", self.start)?;
        }
        self.comments.iter().try_for_each(|text| writeln!(f, "{}", comment(text)))?;
        write_plies(f, &self.plies, self.first_number, '\n')?;
        writeln!(f, "{}", if self.plies.is_empty() { "*" } else { "" })?;
        self.write_skipped(f, |line| line >= first_line)
    }
}
