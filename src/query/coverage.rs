//! Which missing tables would have given a fuller answer.

use crate::figures::counted;
use kauri_solver::{Analysis, Source, Tables};
use kauri_tablebase::TableId;

/// The seeds of the largest table of the real game that builds in 8 GiB.
const PRACTICAL_SEEDS: u8 = 6;

/// What is missing and the command that builds it. `flags` is added to that command.
pub fn missing(tables: &Tables, analysis: &Analysis, flags: &str) -> Option<String> {
    let position = &analysis.position;
    let cowries = position.cowries().iter().sum();
    let seeds = position.seeds_on_board();
    let command = crate::advice::build_command(cowries, seeds, flags);
    let size = counted(seeds, "seed", "seeds");
    if analysis.source != Source::Table {
        let sizes = TableId::new(cowries, seeds).zip(TableId::new(12, PRACTICAL_SEEDS));
        let practical = sizes.is_some_and(|(needed, largest)| needed.boards() <= largest.boards());
        return (practical && position.winner().is_none())
            .then(|| format!("no table covers {size}; for exact values, build it with: {command}"));
    }
    let incomplete = analysis.moves.iter().any(|m| m.value.is_none()) || analysis.line_cut_short;
    let gaps: Vec<String> = (0..seeds).filter(|&fewer| !tables.covers(cowries, fewer)).map(|n| n.to_string()).collect();
    let what = if analysis.distance.is_none() {
        format!("the distances for {size} are missing, so the first move keeps the value but may not make progress")
    } else if !incomplete {
        return None;
    } else if gaps.is_empty() {
        "the distances of a smaller table are missing, so the best line is cut short".to_owned()
    } else {
        format!("the tables for these seed counts are missing, so the answer is incomplete: {}", gaps.join(", "))
    };
    Some(format!("{what}; build them with: {command}"))
}
