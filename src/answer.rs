//! An answer in words, for people.

use crate::draw::{self, STRONG, outcome_style};
use crate::figures::counted;
use kauri_solver::{Analysis, Estimate, MoveAnalysis, Outcome, Position, SearchStats, Side, Source, Value};

const MOVES_A_ROW: usize = 32;

fn plies(count: impl Into<u64>) -> String {
    counted(count, "ply", "plies")
}

/// The mover's and the opponent's stores after the last seed.
fn final_stores(position: &Position, value: Value) -> (i16, i16) {
    let (mover, seeds, net) = (position.to_move(), i16::from(position.seeds_on_board()), i16::from(value.net));
    (
        i16::from(position.store(mover)) + (seeds + net) / 2,
        i16::from(position.store(mover.opponent())) + (seeds - net) / 2,
    )
}

fn guess(position: &Position, estimate: Estimate) -> String {
    let ahead = if estimate.centiseeds >= 0 { position.to_move() } else { position.to_move().opponent() };
    format!("{ahead} ahead by {:.1}", f64::from(estimate.centiseeds.abs()) / 100.0)
}

fn effort(search: SearchStats) -> String {
    let depth = if search.depth > 0 { format!("depth {}, ", search.depth) } else { String::new() };
    format!("{depth}{}, {:.2} s", counted(search.nodes, "node", "nodes"), search.elapsed.as_secs_f64())
}

/// One line on a search that is still running.
pub fn progress(analysis: &Analysis) -> String {
    let position = &analysis.position;
    let proved = analysis.moves.iter().filter(|m| m.outcome.is_some()).count();
    let state = match (analysis.outcome, analysis.estimate) {
        (Some(outcome), _) => format!("{} wins", outcome.winner(position.to_move())),
        (None, Some(estimate)) => format!("estimate: {}", guess(position, estimate)),
        (None, None) => "searching".to_owned(),
    };
    format!("{state}; {proved}/{} moves proved; {}", analysis.moves.len(), effort(analysis.search.unwrap_or_default()))
}

fn verdict(analysis: &Analysis, position_only: bool) -> Vec<String> {
    let position = &analysis.position;
    let Some(outcome) = analysis.outcome else {
        let why = if analysis.search.is_some() { "the search stopped without a proof" } else { "no search was made" };
        let mut lines = vec![format!("{STRONG}Outcome unknown{STRONG:#}: no table covers the position, and {why}.")];
        lines.extend(analysis.estimate.map(|estimate| {
            format!("Estimate (a guess): {} seeds. Suggested move: {}.", guess(position, estimate), estimate.suggested)
        }));
        return lines;
    };
    let side = outcome.winner(position.to_move());
    let mut lines = Vec::new();
    if position.winner().is_some() {
        let (own, other) = (position.store(side), position.store(side.opponent()));
        let how = if own == other {
            format!("the tie-break, as {} has no move", side.opponent())
        } else {
            format!("with {own}–{other} in the stores")
        };
        lines.push(format!("The game is decided: {STRONG}{side} has won{STRONG:#} {how}."));
    }
    if let Some(value) = analysis.value.filter(|_| !analysis.moves.is_empty()) {
        let (own, other) = final_stores(position, value);
        let (how, extent) = if own == other { (" on the tie-break", "") } else { ("", " to the last seed") };
        lines.push(format!(
            "{STRONG}{side} wins {}–{}{how}{STRONG:#} with best play{extent} (table).",
            own.max(other),
            own.min(other)
        ));
        let event = if position.seeds_on_board() == 0 { "The game ends" } else { "The next seed leaves the board" };
        lines.extend(
            analysis.distance.filter(|_| !analysis.quickest).map(|distance| format!("{event} in {}.", plies(distance))),
        );
    }
    let best = analysis.moves.first().filter(|_| outcome == Outcome::Win);
    let with = best.map_or(String::new(), |best| format!(" with {}", best.played));
    let how = if analysis.source == Source::Book { "proved, from the book" } else { "proved by search" };
    if matches!(analysis.source, Source::Book | Source::Search) && analysis.within.is_none() {
        lines.push(format!("{STRONG}{side} wins{with}{STRONG:#} ({how})."));
    }
    let Some(within) = analysis.within.map(plies) else { return lines };
    if analysis.source == Source::Table {
        lines.push(format!("{STRONG}{side} wins soonest{with}{STRONG:#}: the game is decided within {within}."));
        let wider = analysis.moves.iter().find(|m| m.value == analysis.value && m.value != analysis.moves[0].value);
        lines.extend(wider.map(|m| format!("{} would win by more, but takes longer.", m.played)));
        return lines;
    }
    let promise = match (analysis.quickest, analysis.via_tables) {
        (true, true) => {
            format!("the line below takes {within}; the tables' advice on the way may win by more, but later")
        }
        (true, false) => format!("decided within {within}, and no move is quicker"),
        (_, true) => format!("the proof reaches a position won in the tables or the book within {within}"),
        (_, false) => format!("the proof found is {within} long"),
    };
    lines.push(format!("{STRONG}{side} wins{with}{STRONG:#} ({how}): {promise}."));
    if best.is_some() && !analysis.progress && !position_only {
        lines.push("The search stopped before ruling out a quicker capture: if play repeats, search longer.".into());
    }
    lines
}

/// Why the first move stands above a win with a shorter proof.
fn order_note(analysis: &Analysis) -> Option<String> {
    let (first, others) = analysis.moves.split_first().filter(|(first, _)| first.within.is_some())?;
    let is_shorter =
        |m: &&MoveAnalysis| m.outcome == Some(Outcome::Win) && m.within.is_some() && m.within < first.within;
    others.iter().find(is_shorter).map(|shorter| {
        let (first, shorter) = (first.played, shorter.played);
        format!(
            "{first} is first because it forces a winning capture soonest, so play cannot go in circles.\n\
             {shorter} has a shorter proof. The other wins follow by the length of theirs."
        )
    })
}

/// The proved bounds on the net, and the final stores that go with them.
fn margin(analysis: &Analysis) -> Option<String> {
    let ((low, high), mover) = (analysis.net_bounds.filter(|_| analysis.value.is_none())?, analysis.position.to_move());
    let [least, most] = [low, high].map(|net| {
        let (own, other) = final_stores(&analysis.position, Value { net, tiebreak: Outcome::Win });
        format!("{own}–{other}")
    });
    Some(match low == high {
        true => format!("{mover}'s net is {low:+} (proved): {least} after the last seed."),
        false => format!(
            "{mover}'s net is from {low:+} to {high:+} (proved): between {least} and {most} after the last seed."
        ),
    })
}

fn move_row(position: &Position, m: &MoveAnalysis) -> [String; 8] {
    let valued = |show: &dyn Fn(Value) -> String| m.value.map(show).unwrap_or_default();
    [
        m.played.to_string(),
        Outcome::name_or_unknown(m.outcome).to_owned(),
        m.sowing.note().replace(['(', ')'], ""),
        valued(&|value| {
            let (own, other) = final_stores(position, value);
            format!("{own}–{other}")
        }),
        valued(&|value| if value.net == 0 { "0".to_owned() } else { format!("{:+}", value.net) }),
        valued(&|value| value.tiebreak.name().to_owned()),
        m.distance.map(|distance| distance.to_string()).unwrap_or_default(),
        m.within.map(plies).unwrap_or_default(),
    ]
}

/// The moves in aligned columns. A column that no move fills is left out.
fn move_table(analysis: &Analysis) -> Vec<String> {
    let heading = ["Move", "Outcome", "Seeds", "Score", "Net", "Tie-break", "Distance", "Within"].map(str::to_owned);
    let rows: Vec<_> = analysis.moves.iter().map(|m| move_row(&analysis.position, m)).collect();
    let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let format = |row: &[String; 8], style: anstyle::Style| {
        let cells = (0..row.len()).filter(|&column| widest(column) > 0).map(|column| {
            let (cell, width) = (&row[column], widest(column).max(heading[column].len()));
            let padding = " ".repeat(width - cell.chars().count());
            if column < 2 { format!("  {style}{cell}{style:#}{padding}") } else { format!("  {padding}{cell}") }
        });
        cells.collect::<String>().trim_end().to_owned()
    };
    let body = rows.iter().zip(&analysis.moves).map(|(row, m)| format(row, outcome_style(m.outcome)));
    [format(&heading, anstyle::Style::new())].into_iter().chain(body).collect()
}

fn best_line(analysis: &Analysis) -> Vec<String> {
    let title = if analysis.source == Source::Table { "Best line:" } else { "Line:" };
    let letters: Vec<String> = analysis.line.iter().map(ToString::to_string).collect();
    let rows = letters.chunks(MOVES_A_ROW).enumerate();
    let mut lines: Vec<String> = rows
        .map(|(row, moves)| format!("{:1$} {2}", if row == 0 { title } else { "" }, title.len(), moves.join(" ")))
        .collect();
    if let Ok(end) = analysis.position.play_line(&letters.concat()) {
        let state = if end.winner().is_some() { "decided" } else { "cut short" };
        let (south, north, length) = (end.store(Side::South), end.store(Side::North), plies(letters.len() as u64));
        let left = match end.seeds_on_board() {
            0 => String::new(),
            seeds => format!(", with {} still on the board", counted(seeds, "seed", "seeds")),
        };
        lines.push(format!("{:1$} ({state} after {length}: South {south}, North {north}{left})", "", title.len()));
    }
    lines
}

/// The whole answer, with colour codes. `passed` says that the turn was handed over, and `position_only` that
/// no more was asked for than the position's proof.
pub fn answer(analysis: &Analysis, passed: bool, position_only: bool) -> String {
    let position = &analysis.position;
    let mover = position.to_move();
    let mut lines = vec![draw::board(position), position.to_string()];
    if passed {
        lines.push(format!("{} has no cowrie and must pass, so the turn is handed to {mover}.", mover.opponent()));
    }
    lines.push(format!("{mover} to move, {} on the board.\n", counted(position.seeds_on_board(), "seed", "seeds")));
    lines.extend(verdict(analysis, position_only));
    lines.extend(margin(analysis));
    if !analysis.moves.is_empty() {
        lines.push(format!("\n{mover}'s moves, best first:"));
        lines.extend(move_table(analysis));
        lines.extend(order_note(analysis));
    }
    if !analysis.line.is_empty() {
        lines.push(String::new());
        lines.extend(best_line(analysis));
    }
    let cut = if analysis.interrupted { ", interrupted" } else { "" };
    lines.extend(analysis.search.map(|search| format!("\nSearch: {}{cut}.", effort(search))));
    lines.join("\n") + "\n"
}
