//! An audit's figures, for people.

use crate::draw::STRONG;
use crate::figures::counted;
use kauri_solver::audit::{Counts, Group, Match, Mistake, Tally};
use std::io::{self, Write};

pub fn positions(out: &mut impl Write, tally: &Tally) -> io::Result<()> {
    let share = tally.all.share();
    writeln!(out, "Wins kept: {} of {}, {share}. Intervals are at 95% confidence.\n", share.hits, share.trials)?;
    writeln!(out, "{STRONG}Seeds  Proof    Kept  Thrown  Not judged  Share kept{STRONG:#}")?;
    for (&Group { min_seeds: fewest, max_seeds: most, in_table, .. }, counts) in &tally.groups {
        let seeds = if fewest == most { most.to_string() } else { format!("{fewest}–{most}") };
        let (proof, Counts { kept, thrown, unknown, .. }) = (if in_table { "table" } else { "search" }, counts);
        writeln!(out, "{seeds:>5}  {proof:6} {kept:6}  {thrown:6}  {unknown:10}  {:5}", counts.share())?;
    }
    for (count, one, many, what) in [
        (tally.inaccuracies, "move", "moves", "kept the win but not the table value"),
        (tally.all.unknown, "move", "moves", "could not be judged, and the share leaves them out; try a longer --time"),
        (
            tally.not_won,
            "position",
            "positions",
            "of the file left out: decided, lost, or not proved won within --time",
        ),
    ] {
        if count > 0 {
            writeln!(out, "\n{} {what}.", counted(count, one, many))?;
        }
    }
    Ok(())
}

pub fn games(out: &mut impl Write, games: &Match, file: &str) -> io::Result<()> {
    let [thrown_per_game, mean, branching] = [games.thrown_per_game(), games.mean_length(), games.branching()];
    let (shortest, longest) = (games.lengths.iter().min().unwrap_or(&0), games.lengths.iter().max().unwrap_or(&0));
    writeln!(out, "Score against kauri  {}–{}, {} at 95% confidence", games.wins, games.losses, games.score())?;
    writeln!(out, "Wins thrown away     {}, {thrown_per_game:.2} a game", games.thrown)?;
    writeln!(out, "Not judged           {} of its {}", games.unknown, counted(games.moves, "move", "moves"))?;
    writeln!(out, "Game length          {mean:.1} plies on average, range {shortest}–{longest}")?;
    writeln!(out, "Branching            {branching:.2} legal moves a ply")?;
    if games.endless > 0 {
        let endless = counted(games.endless, "game", "games");
        writeln!(
            out,
            "Cut off              {endless} at {} plies, scored by the stores; {} level",
            Match::MAX_PLIES,
            games.level
        )?;
    }
    writeln!(out, "Records              {} added to {}", counted(games.lengths.len() as u64, "game", "games"), file)
}

/// `flags` is added to each suggested command.
pub fn mistakes(out: &mut impl Write, mistakes: &[Mistake], flags: &str) -> io::Result<()> {
    if !mistakes.is_empty() {
        writeln!(out, "\n{STRONG}Worst mistakes{STRONG:#}")?;
    }
    mistakes.iter().try_for_each(|mistake| writeln!(out, "  kauri query '{}'{flags}  # {mistake}", mistake.position))
}
