//! Which missing tables would have given a fuller answer.

use crate::draw::counted;
use kauri_solver::{Analysis, Source, Tables};

/// The boards of the largest table that one machine builds: 6 seeds and 12 cowries.
const PRACTICAL_BOARDS: u128 = layouts(6) * layouts(12);

/// The ways to put `pieces` into twelve pits.
const fn layouts(pieces: u8) -> u128 {
    let (mut ways, mut pit) = (1, 1);
    while pit < 12 {
        ways = ways * (pieces as u128 + pit) / pit;
        pit += 1;
    }
    ways
}

/// What is missing and the command that builds it. `flags` is added to that command.
pub fn missing(tables: &Tables, analysis: &Analysis, flags: &str) -> Option<String> {
    let position = &analysis.position;
    let (cowries, seeds) = (position.cowries().iter().sum(), position.seeds_on_board());
    let reduced = if cowries == 12 { String::new() } else { format!(" --cowries {cowries}") };
    let command = format!("kauri build --seeds {seeds}{reduced}{flags}");
    let size = counted(seeds, "seed", "seeds");
    if analysis.source != Source::Table {
        let practical = layouts(seeds) * layouts(cowries) <= PRACTICAL_BOARDS;
        return (practical && position.winner().is_none())
            .then(|| format!("no table covers {size}; for exact values, build it with: {command}"));
    }
    let incomplete =
        analysis.moves.iter().any(|m| m.value.is_none()) || (analysis.line.is_empty() && position.winner().is_none());
    let gaps: Vec<String> = (0..seeds).filter(|&fewer| !tables.covers(cowries, fewer)).map(|n| n.to_string()).collect();
    let what = if analysis.distance.is_none() {
        format!("the distances for {size} are missing, so the first move keeps the value but may not make progress")
    } else if !incomplete {
        return None;
    } else if gaps.is_empty() {
        "the distances of a smaller table are missing, so there is no best line".to_owned()
    } else {
        format!("the tables for these seed counts are missing, so the answer is incomplete: {}", gaps.join(", "))
    };
    Some(format!("{what}; build them with: {command}"))
}
