//! Writing a game as a record.

use crate::game::{Game, NoteKind};
use kauri_rules::printable;
use kauri_rules::{Position, Side};
use std::fmt;

impl Game {
    /// The move number of each ply. A number covers a turn of South and one of North, played or passed.
    pub fn move_numbers(&self) -> Vec<usize> {
        let mut last = None;
        let numbers = self.plies.iter().scan(0, |number, ply| {
            let side = ply.played.side();
            *number += usize::from(!(last == Some(Side::South) && side == Side::North));
            last = Some(side);
            Some(*number)
        });
        numbers.collect()
    }

    fn write_skipped(&self, f: &mut fmt::Formatter<'_>, wanted: impl Fn(usize) -> bool) -> fmt::Result {
        let mut skipped = self.notes.iter().filter(|note| note.kind == NoteKind::Skipped && wanted(note.line));
        skipped
            .try_for_each(|note| writeln!(f, "# {}", printable(note.text.trim_start_matches(['#', ' ']), usize::MAX)))
    }
}

fn comment(text: &str) -> String {
    format!("{{{}}}", printable(text, usize::MAX).replace(['{', '｛'], "(").replace(['}', '｝'], ")"))
}

/// One move number a line. Text that was skipped on reading is kept, on lines that start with `#`.
impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first_line = self.plies.first().map_or(usize::MAX, |ply| ply.line);
        self.write_skipped(f, |line| line < first_line)?;
        for (name, value) in &self.tags {
            let value = crate::lex::narrowed(&printable(value, usize::MAX)).replace('\\', "\\\\").replace('"', "\\\"");
            writeln!(f, "[{} \"{}\"]", printable(name, usize::MAX), value.replace('{', "(").replace('}', ")"))?;
        }
        if self.start != Position::START || self.plies.is_empty() {
            writeln!(f, "[Position \"{}\"]", self.start)?;
        }
        self.comments.iter().try_for_each(|text| writeln!(f, "{}", comment(text)))?;
        let numbers = self.move_numbers();
        for (at, (ply, &number)) in self.plies.iter().zip(&numbers).enumerate() {
            if at == 0 || numbers[at - 1] != number {
                let opening = match (ply.played.side(), at) {
                    (Side::South, _) => ".",
                    (Side::North, 0) => "...",
                    (Side::North, _) => ". pass",
                };
                write!(f, "{number}{opening}")?;
            }
            write!(f, " {}{}", ply.played, printable(&ply.mark, 4))?;
            if ply.sowing.captures() {
                write!(f, " {}", ply.sowing.note())?;
            }
            ply.comments.iter().try_for_each(|text| write!(f, " {}", comment(text)))?;
            match numbers.get(at + 1) {
                Some(&next) if next == number => {}
                Some(_) if ply.played.side() == Side::South => writeln!(f, " pass")?,
                _ => writeln!(f)?,
            }
        }
        self.write_skipped(f, |line| line >= first_line)
    }
}
