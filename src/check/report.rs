//! A graded game for people.

use crate::draw::{self, STRONG};
use crate::figures;
use anstyle::{AnsiColor, Style};
use kauri_solver::{Game, Grading, HiddenBlunder, Move, Outcome, Position, Side, Verdict, printable};
use std::io::{self, Write};

fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Blunder => AnsiColor::Red.on_default().bold(),
        Verdict::Inaccuracy => AnsiColor::Yellow.on_default(),
        Verdict::Optimal | Verdict::Sound => AnsiColor::Green.on_default(),
        Verdict::Unknown => Style::new().dimmed(),
    }
}

/// `11… A`, as a record would name the move.
fn named(number: usize, played: Move) -> String {
    format!("{number}{} {played}", if played.side() == Side::South { "." } else { "…" })
}

/// The final stores with best play, the winner's first, given the net of the player to move.
fn best_result(position: &Position, net: i8, winner: Side) -> String {
    let all = i32::from(position.store(Side::South) + position.store(Side::North) + position.seeds_on_board());
    match (i32::from(position.lead()) + i32::from(net)).abs() {
        0 => format!("{winner} wins the tie-break"),
        margin => format!("{winner} wins {}–{}", (all + margin) / 2, (all - margin) / 2),
    }
}

fn heading(game: &Game) -> Option<String> {
    let player = |names: [&str; 3]| names.into_iter().find_map(|name| game.tag(name));
    let players = player(["South", "Player1", "White"]).zip(player(["North", "Player2", "Black"]));
    let players = players.map(|(south, north)| format!("{south} (South) – {north} (North)"));
    players.or(game.title.clone()).or(game.tag("Event").map(str::to_owned)).map(|text| printable(&text, 120))
}

fn write_moves(out: &mut impl Write, game: &Game, grading: &Grading) -> io::Result<()> {
    writeln!(out, "{STRONG} Ply  Move     Captures  Stores   Cost  Verdict     Better       With best play{STRONG:#}")?;
    for (at, (before, number)) in game.positions().zip(game.move_numbers()).enumerate() {
        let sowing = game.plies[at].sowing;
        let grade = &grading.moves[at];
        let outlook = match (grade.move_cost.net.exact(), grading.winners[at + 1]) {
            (Some(net), Some(winner)) => best_result(&before, net, winner),
            (None, Some(winner)) => format!("{winner} wins"),
            (_, None) => String::new(),
        };
        let style = style(grade.verdict);
        let rest = format!("{:12} {outlook}", grade.better.iter().map(|m| format!("{m} ")).collect::<String>());
        let verdict = format!("{style}{}{style:#}{:2$}", grade.verdict.name(), "", 12 - grade.verdict.name().len());
        let row = format!(
            "{:4}  {:>6}   {:9} {:>2}–{:<2}   {:>5}  {verdict}{rest}",
            at + 1,
            named(number, grade.played),
            sowing.note(),
            sowing.position.store(Side::South),
            sowing.position.store(Side::North),
            figures::cost(grade.move_cost.seeds),
        );
        writeln!(out, "{}", row.trim_end())?;
    }
    writeln!(out, "\nA cost is the seeds of margin given up against the best move. One with ~ is a guess.")
}

fn write_costly_moves(out: &mut impl Write, game: &Game, grading: &Grading) -> io::Result<()> {
    let numbers = game.move_numbers();
    let likely_blunders = (1..=grading.moves.len()).filter(|ply| grading.moves[ply - 1].likely_blunder).collect();
    for (title, plies) in [("Costliest moves", grading.costliest()), ("Likely blunders, not proved", likely_blunders)] {
        if !plies.is_empty() {
            writeln!(out, "\n{STRONG}{title}{STRONG:#}")?;
        }
        for ply in plies {
            let grade = &grading.moves[ply - 1];
            let name = named(numbers[ply - 1], grade.played);
            writeln!(out, "  Ply {ply}: {}'s {name} {}.", grade.played.side(), grade.move_cost.describe())?;
        }
    }
    Ok(())
}

fn write_findings(out: &mut impl Write, game: &Game, grading: &Grading) -> io::Result<()> {
    let end = game.end();
    let numbers = game.move_numbers();
    let stores = |first: Side| format!("{}–{}", end.store(first), end.store(first.opponent()));
    match end.winner() {
        None if let Some(loser) = grading.resigned(game) => {
            let is_lost = grading.winners.last() == Some(&Some(loser.opponent()));
            let proof = if is_lost { ", in a position proved lost" } else { "" };
            writeln!(out, "{loser} resigned at {}{proof}: {end}", stores(Side::South))?
        }
        None if let Some(cause) = game.tag("Termination") => {
            writeln!(out, "Ended at {} ({}): {end}", stores(Side::South), printable(cause, 60))?
        }
        Some(winner) if end.lead() == 0 => writeln!(out, "{winner} wins the tie-break at {}.", stores(winner))?,
        Some(winner) => writeln!(out, "{winner} wins {}.", stores(winner))?,
        None => writeln!(out, "Unfinished at {}, with {} to move: {end}", stores(Side::South), end.to_move())?,
    }
    let moment = |plies: usize| match plies.checked_sub(1) {
        Some(at) => format!("after ply {plies} ({})", named(numbers[at], game.plies[at].played)),
        None => "in the starting position".to_owned(),
    };
    match grading.first_won() {
        Some((plies, winner)) => writeln!(out, "First provably won {}, by {winner}.", moment(plies))?,
        None => writeln!(out, "No position of the game is proved won.")?,
    }
    if let Some((plies, winner)) = grading.won_for_good().filter(|&last| Some(last) != grading.first_won()) {
        writeln!(out, "{winner} is proved to be winning in every position from the one {}.", moment(plies))?;
    }
    for (at, (position, grade)) in game.positions().zip(&grading.moves).enumerate() {
        let name = named(numbers[at], grade.played);
        if let (Verdict::Blunder, Some(criticism)) = (grade.verdict, grade.criticism()) {
            let style = style(Verdict::Blunder);
            writeln!(out, "{style}Blunder{style:#} at ply {}: {}'s {name} {criticism}.", at + 1, position.to_move())?;
            writeln!(out, "  {}", crate::advice::query_command(&position, ""))?;
        } else if grade.before == Some(Outcome::Loss) && ["?", "??"].contains(&game.plies[at].mark.as_str()) {
            writeln!(out, "The record marks {name} (ply {}) as a mistake, but the position was already lost.", at + 1)?;
        }
    }
    for HiddenBlunder { side, first_ply, last_ply, .. } in grading.hidden_blunders() {
        let [first, last] = [first_ply, last_ply].map(|ply| named(numbers[ply - 1], game.plies[ply - 1].played));
        let style = style(Verdict::Blunder);
        let place = format!("from ply {first_ply} ({first}) to ply {last_ply} ({last})");
        writeln!(out, "{style}A blunder{style:#} of {side}'s lies among the moves not judged, {place}.")?;
        writeln!(out, "  {side} has a proved win before them and a proved loss after. A longer --time may find it.")?;
    }
    Ok(())
}

/// The whole report on one game; `place` says where it was read.
pub fn write(out: &mut impl Write, place: &str, game: &Game, grading: &Grading) -> io::Result<()> {
    let heading = heading(game).map_or(String::new(), |heading| format!(": {heading}"));
    writeln!(out, "{STRONG}{place}{heading}{STRONG:#}\n")?;
    if game.start != Position::START {
        writeln!(out, "From {}\n", game.start)?;
    }
    write_moves(out, game, grading)?;
    writeln!(out, "\n{}", draw::board(&game.end()))?;
    write_findings(out, game, grading)?;
    write_costly_moves(out, game, grading)?;
    writeln!(out, "\n{STRONG}       Moves  Optimal  Sound  Inaccuracies  Blunders  Not judged{STRONG:#}")?;
    for side in [Side::South, Side::North] {
        let counts = Verdict::ALL.map(|verdict| grading.count(side, verdict));
        let [optimal, sound, inaccuracies, blunders, unknown] = counts;
        let blunders = blunders + grading.hidden_blunders().iter().filter(|hidden| hidden.side == side).count();
        let all: usize = counts.iter().sum();
        writeln!(out, "{side}  {all:5}  {optimal:7}  {sound:5}  {inaccuracies:12}  {blunders:8}  {unknown:10}")?;
    }
    writeln!(out, "\n{STRONG}Mean cost a move{STRONG:#}")?;
    for side in [Side::South, Side::North] {
        writeln!(out, "{side}  {}", grading.costs(side))?;
    }
    Ok(())
}
