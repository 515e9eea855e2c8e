//! Grades in words, and as marks and comments in a game.

use crate::grading::{Grade, Grading, Verdict};
use kauri_records::Game;
use kauri_rules::{Move, Outcome, Side, printable};

/// Starts the comments written here, so that a second run replaces them.
const OWN_COMMENT: &str = "kauri: ";

/// Starts the line above a game that could not be read.
const NOT_CHECKED: &str = "# kauri: not checked: ";

/// The `text` of a game that cannot be read, for a file of annotated games: as it was, under a line with the `reason`.
pub fn annotate_unread(text: &str, reason: &str) -> String {
    let mut annotated = format!("{NOT_CHECKED}{reason}\n");
    for line in text.trim_matches('\n').lines().filter(|line| !line.starts_with(NOT_CHECKED)) {
        let cells: Vec<String> = line.split('\t').map(|cell| printable(cell, usize::MAX)).collect();
        annotated += &cells.join("\t");
        annotated.push('\n');
    }
    annotated
}

/// `a`, `a or b`, `a, b or c`.
pub fn alternatives(moves: &[Move]) -> String {
    let letters: Vec<String> = moves.iter().map(Move::to_string).collect();
    match letters.split_last() {
        Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
        _ => letters.concat(),
    }
}

impl Verdict {
    /// The mark of a record: `??` for a blunder, `?!` for an inaccuracy, and else none.
    pub fn mark(self) -> &'static str {
        match self {
            Verdict::Blunder => "??",
            Verdict::Inaccuracy => "?!",
            Verdict::Optimal | Verdict::Sound | Verdict::Unknown => "",
        }
    }
}

impl Grade {
    /// What was wrong with a blunder or an inaccuracy, such as `turns a win into a loss; better was a or c`.
    pub fn criticism(&self) -> Option<String> {
        let harm = match (self.verdict, self.cost()) {
            (Verdict::Blunder, _) => "turns a win into a loss".to_owned(),
            (Verdict::Inaccuracy, Some(0)) => "gives up the tie-break".to_owned(),
            // Every seed changes the margin by two.
            (Verdict::Inaccuracy, Some(seeds)) => format!("costs {seeds} seeds of margin"),
            _ => return None,
        };
        Some(if self.better.is_empty() { harm } else { format!("{harm}; better was {}", alternatives(&self.better)) })
    }

    /// The seeds of margin that it gave up, if that is proved.
    pub fn cost(&self) -> Option<u8> {
        self.move_cost.proved()
    }
}

impl Grading {
    /// The graded game with `??` on blunders, `?!` on inaccuracies, and comments that say why. Comments also
    /// point out the costliest moves and likely blunders.
    pub fn annotate(&self, mut game: Game) -> Game {
        let turning_points = [self.first_won(), self.won_for_good()];
        let hidden = self.hidden_blunders();
        let costliest = self.costliest();
        let numbers = game.move_numbers();
        game.notes.retain(|note| !note.text.starts_with(NOT_CHECKED));
        for ((ply, grade), plies) in game.plies.iter_mut().zip(&self.moves).zip(1..) {
            ply.comments.retain(|comment| !comment.starts_with(OWN_COMMENT));
            let mut remarks = Vec::new();
            if let Some(criticism) = grade.criticism() {
                let mark = grade.verdict.mark();
                let theirs = std::mem::replace(&mut ply.mark, mark.to_owned());
                ply.comments.extend((!theirs.is_empty() && theirs != mark).then(|| format!("first marked {theirs}")));
                remarks.push(format!("{}, {criticism}", grade.verdict.name()));
            } else if grade.before == Some(Outcome::Loss) && ply.mark.starts_with('?') {
                remarks.push("the position was already lost".to_owned());
            }
            if grade.likely_blunder {
                remarks.push(format!("likely a blunder, but not proved: {}", grade.move_cost.describe()));
            } else if costliest.contains(&plies) && grade.verdict != Verdict::Inaccuracy {
                remarks.push(grade.move_cost.describe());
            }
            if let Some(hidden) = hidden.iter().find(|hidden| hidden.first_ply == plies) {
                let side = hidden.side;
                let last = numbers[hidden.last_ply - 1];
                remarks.push(format!("{side} throws a win away, between here and move {last}"));
            }
            if let Some((_, winner)) = turning_points.iter().flatten().find(|(after, _)| *after == plies) {
                remarks.push(format!("{winner} has a proved win"));
            }
            // The record is written with the true captures, so what it said before is kept as a comment.
            for warning in game.warnings.iter().filter(|warning| warning.ply == plies) {
                ply.comments.retain(|comment| *comment != warning.message);
                ply.comments.push(warning.message.clone());
            }
            ply.comments.extend((!remarks.is_empty()).then(|| format!("{OWN_COMMENT}{}", remarks.join("; "))));
        }
        let end = game.end();
        if end.winner().is_some() && game.tag("Result").is_none() {
            game.tags.push(("Result".into(), format!("{}-{}", end.store(Side::South), end.store(Side::North))));
        }
        // In a file, the next game's move 1 could be taken for the next entry of a list.
        if game.tags.is_empty() && numbers.last() == Some(&1) {
            game.tags.push(("Result".into(), "*".into()));
        }
        game
    }
}
