//! An audit's figures, for people.

use crate::draw::STRONG;
use crate::figures::{cost, counted};
use kauri_solver::Outcome;
use kauri_solver::audit::{Counts, Group, Match, Mistake, Paired, Tally, Trial};
use std::io::{self, Write};

pub fn rows(out: &mut impl Write, trial: &Trial) -> io::Result<()> {
    let players = if trial.tallies.len() > 1 { "First               Second" } else { "Played, with its cost" };
    writeln!(out, "{STRONG}{:58} Winning  {players}{STRONG:#}", "Position")?;
    for row in &trial.rows {
        let verdict = |outcome: Outcome| if outcome == Outcome::Win { "kept" } else { "thrown" };
        let played = row.played.iter().zip(&row.costs).map(|(&(played, outcome), &seeds)| {
            format!("{played} {:10} {:>5}  ", outcome.map_or("not judged", verdict), cost(seeds))
        });
        let winning: String = row.winning.iter().map(|winning| winning.letter()).collect();
        writeln!(out, "{:58} {winning:8} {}", row.position.to_string(), played.collect::<String>().trim_end())?;
    }
    writeln!(out)
}

pub fn paired(out: &mut impl Write, paired: Paired) -> io::Result<()> {
    let Some((difference, [low, high])) = paired.difference().zip(paired.interval()) else { return Ok(()) };
    let [difference, low, high] = [difference, low, high].map(|share| 100.0 * share);
    writeln!(
        out,
        "\n{STRONG}First less second{STRONG:#}: {difference:+.1} points ({low:+.1} to {high:+.1}), p = {:.4}.",
        paired.p_value()
    )?;
    let Paired { only_first, only_second, .. } = paired;
    let pairs = counted(paired.pairs(), "position", "positions");
    writeln!(
        out,
        "Of {pairs} where both were judged, only the first kept {only_first}, and only the second {only_second}."
    )
}

pub fn positions(out: &mut impl Write, tally: &Tally, not_won: u64) -> io::Result<()> {
    let share = tally.all.share();
    let at_random = |counts: &Counts| 100.0 * counts.random_share().unwrap_or_default();
    writeln!(out, "Wins kept: {} of {}, {share}. Intervals are at 95% confidence.", share.hits, share.trials)?;
    writeln!(out, "A random mover would keep {:.1}%.", at_random(&tally.all))?;
    writeln!(out, "Mean cost a move: {}.\n", tally.costs)?;
    writeln!(out, "{STRONG}Seeds  Proof    Kept  Thrown  Not judged  At random  Share kept{STRONG:#}")?;
    for (&Group { min_seeds: fewest, max_seeds: most, in_table, .. }, counts) in &tally.groups {
        let seeds = if fewest == most { most.to_string() } else { format!("{fewest}–{most}") };
        let proof = if in_table { "table" } else { "search" };
        let Counts { kept, thrown, unknown, .. } = counts;
        writeln!(
            out,
            "{seeds:>5}  {proof:6} {kept:6}  {thrown:6}  {unknown:10}  {:8.1}%  {:5}",
            at_random(counts),
            counts.share()
        )?;
    }
    for (count, one, many, what) in [
        (tally.inaccuracies, "move", "moves", "kept the win but not the table value"),
        (tally.all.unknown, "move", "moves", "could not be judged, and the share leaves them out; try a longer --time"),
        (not_won, "position", "positions", "of the file left out: decided, lost, or not proved won within --time"),
    ] {
        if count > 0 {
            writeln!(out, "\n{} {what}.", counted(count, one, many))?;
        }
    }
    Ok(())
}

pub fn games(out: &mut impl Write, games: &Match, file: &str) -> io::Result<()> {
    let [thrown_per_game, mean, branching] = [games.thrown_per_game(), games.mean_length(), games.branching()];
    let shortest = games.lengths.iter().min().unwrap_or(&0);
    let longest = games.lengths.iter().max().unwrap_or(&0);
    if let Some(opponent) = &games.opponent {
        writeln!(out, "kauri's level        {}", opponent.level().number())?;
    }
    writeln!(out, "Score against kauri  {}–{}, {} at 95% confidence", games.wins, games.losses, games.score())?;
    writeln!(out, "Wins thrown away     {}, {thrown_per_game:.2} a game", games.thrown)?;
    if games.hidden > 0 {
        writeln!(out, "                     {} of them among the moves not judged; try a longer --time", games.hidden)?;
    }
    writeln!(out, "Not judged           {} of its {}", games.unknown, counted(games.moves, "move", "moves"))?;
    writeln!(out, "Mean cost a move     {}", games.costs)?;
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
    for mistake in mistakes {
        let command = crate::advice::query_command(&mistake.position, flags);
        writeln!(out, "  {command}  # {mistake}; cost {}", cost(mistake.cost_bounds))?;
    }
    Ok(())
}
