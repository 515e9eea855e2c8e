//! An answer in words, for people.

mod moves;

use crate::draw::{self, STRONG};
use crate::figures::counted;
use kauri_solver::{Analysis, Estimate, Horizon, MoveAnalysis, Outcome, Position, SearchStats, Side, Source, Value};

const MOVES_A_ROW: usize = 32;

fn plies(count: impl Into<u64>) -> String {
    counted(count, "ply", "plies")
}

/// The stores after the last seed.
struct Score {
    mover: i16,
    opponent: i16,
}

impl std::fmt::Display for Score {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}–{}", self.mover, self.opponent)
    }
}

fn final_stores(position: &Position, net: i8) -> Score {
    let mover = position.to_move();
    let seeds = i16::from(position.seeds_on_board());
    Score {
        mover: i16::from(position.store(mover)) + (seeds + i16::from(net)) / 2,
        opponent: i16::from(position.store(mover.opponent())) + (seeds - i16::from(net)) / 2,
    }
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
    let net = analysis.net_bounds.map_or(String::new(), |(low, high)| format!("; net {low:+} to {high:+}"));
    format!(
        "{state}{net}; {proved}/{} moves proved; {}",
        analysis.moves.len(),
        effort(analysis.search.unwrap_or_default())
    )
}

fn unknown(analysis: &Analysis) -> Vec<String> {
    let why = if analysis.search.is_some() { "the search stopped without a proof" } else { "no search was made" };
    let mut lines = vec![format!("{STRONG}Outcome unknown{STRONG:#}: no table covers the position, and {why}.")];
    if let Some(estimate) = analysis.estimate {
        let guess = guess(&analysis.position, estimate);
        lines.push(format!("Estimate (a guess): {guess} seeds. Suggested move: {}.", estimate.suggested));
    }
    lines
}

fn decided(position: &Position, winner: Side) -> String {
    let own = position.store(winner);
    let other = position.store(winner.opponent());
    let how = if own == other {
        format!("the tie-break, as {} has no move", winner.opponent())
    } else {
        format!("with {own}–{other} in the stores")
    };
    format!("The game is decided: {STRONG}{winner} has won{STRONG:#} {how}.")
}

fn by_table(analysis: &Analysis, winner: Side, value: Value) -> Vec<String> {
    let position = &analysis.position;
    let Some(first) = analysis.moves.first() else { return Vec::new() };
    let Score { mover: own, opponent: other } = final_stores(position, value.net);
    let score = format!("{}–{}", own.max(other), own.min(other));
    let mut lines = vec![match own == other {
        true => format!("{STRONG}{winner} wins {score} on the tie-break{STRONG:#} with best play (table)."),
        false => format!("{STRONG}{winner} wins {score}{STRONG:#} with best play to the last seed (table)."),
    }];
    let keeps_value = analysis.moves.iter().find(|m| m.value == analysis.value && m.value != first.value);
    if let Some(within) = analysis.within.map(plies).filter(|_| analysis.quickest) {
        lines.push(format!(
            "{STRONG}{winner} wins soonest with {}{STRONG:#}: the game is decided within {within}.",
            first.played
        ));
        lines.extend(keeps_value.map(|m| format!("{} would win by more, but takes longer.", m.played)));
        return lines;
    }
    if let Some(within) = analysis.within.map(plies) {
        lines.push(format!("{winner} can end the game within {within}, whatever {} plays.", winner.opponent()));
    } else if let Some(distance) =
        analysis.distance.filter(|_| keeps_value.is_none() && first.distance == analysis.distance)
    {
        let event = if position.seeds_on_board() == 0 { "The game ends" } else { "The next seed leaves the board" };
        lines.push(format!("{event} in {}.", plies(distance)));
    }
    lines.extend(keeps_value.map(|m| format!("{} would lose by less, but sooner than {}.", m.played, first.played)));
    lines
}

fn by_proof(analysis: &Analysis, winner: Side, position_only: bool) -> Vec<String> {
    let best = analysis.moves.first().filter(|_| analysis.outcome == Some(Outcome::Win));
    let with = best.map_or(String::new(), |best| format!(" with {}", best.played));
    let how = match analysis.source {
        Source::Book => "proved, from the book",
        Source::Work => "as the work directory has it",
        _ => "proved by search",
    };
    let headline = format!("{STRONG}{winner} wins{with}{STRONG:#} ({how})");
    let Some(within) = analysis.within.map(plies) else { return vec![headline + "."] };
    let promise = match (analysis.quickest, analysis.via_tables) {
        (true, true) => {
            format!("it can be decided within {within}; the tables' advice on the way may win by more, but later")
        }
        (true, false) => format!("decided within {within}, and no move is quicker"),
        (false, true) => format!("the proof reaches a position won in the tables or the book within {within}"),
        (false, false) => format!("the proof found ends the game within {within}"),
    };
    let mut lines = vec![format!("{headline}: {promise}.")];
    if best.is_some() && !analysis.progress && !position_only {
        lines.push("The search stopped before ruling out a quicker capture: if play repeats, search longer.".into());
    }
    lines
}

fn verdict(analysis: &Analysis, position_only: bool) -> Vec<String> {
    let Some(winner) = analysis.winner() else { return unknown(analysis) };
    let mut lines = Vec::from_iter(analysis.position.winner().map(|winner| decided(&analysis.position, winner)));
    match analysis.value {
        Some(value) => lines.extend(by_table(analysis, winner, value)),
        None if analysis.source == Source::Rules => {}
        None => lines.extend(by_proof(analysis, winner, position_only)),
    }
    lines
}

/// Why the first move stands above a win with a shorter proof.
fn order_note(analysis: &Analysis) -> Option<String> {
    let (first, others) = analysis.moves.split_first().filter(|(first, _)| first.within.is_some())?;
    let is_shorter = |m: &&MoveAnalysis| {
        m.outcome == Some(Outcome::Win) && m.within_to == first.within_to && m.within < first.within
    };
    others.iter().find(is_shorter).map(|shorter| {
        let first = first.played;
        let shorter = shorter.played;
        let order = if analysis.net_bounds.is_some() { "their nets" } else { "the length of theirs" };
        format!(
            "{first} is first because it forces a winning capture soonest, so play cannot go in circles.\n\
             {shorter} has a shorter proof. The other wins follow by {order}."
        )
    })
}

/// The proved bounds on the net, and the final stores that go with them.
fn margin(analysis: &Analysis) -> Vec<String> {
    let Some((low, high)) = analysis.net_bounds.filter(|_| analysis.value.is_none()) else { return Vec::new() };
    let mover = analysis.position.to_move();
    let [least, most] = [low, high].map(|net| final_stores(&analysis.position, net));
    let basis = match analysis.source {
        Source::Work => "as the work directory has it",
        Source::Book => "it rests on search",
        _ => "proved by search",
    };
    let mut lines = vec![match low == high {
        true => format!("{mover}'s net is {low:+} ({basis}): {least} after the last seed."),
        false => format!(
            "{mover}'s net is from {low:+} to {high:+} ({basis}): between {least} and {most} after the last seed."
        ),
    }];
    // Where the outcome is unknown, the estimate above has said it.
    let guess = analysis.net_estimate.filter(|_| analysis.estimate.is_none());
    lines.extend(guess.map(|guess| format!("Estimate (a guess): a net of {:+.1}.", f64::from(guess) / 100.0)));
    lines
}

fn best_line(analysis: &Analysis) -> Vec<String> {
    let title = if analysis.source == Source::Table { "Best line:" } else { "Line:" };
    let letters: Vec<String> = analysis.line.iter().map(ToString::to_string).collect();
    let rows = letters.chunks(MOVES_A_ROW).enumerate();
    let mut lines: Vec<String> = rows
        .map(|(row, moves)| format!("{:1$} {2}", if row == 0 { title } else { "" }, title.len(), moves.join(" ")))
        .collect();
    if let Ok(end) = analysis.position.play_line(&letters.concat()) {
        let state = if analysis.line_cut_short { "cut short" } else { "decided" };
        let south = end.store(Side::South);
        let north = end.store(Side::North);
        let length = plies(letters.len() as u64);
        let left = match end.seeds_on_board() {
            0 => String::new(),
            seeds => format!(", with {} still on the board", counted(seeds, "seed", "seeds")),
        };
        lines.push(format!("{:1$} ({state} after {length}: South {south}, North {north}{left})", "", title.len()));
    }
    let longest = analysis.within.filter(|_| analysis.within_to == Some(Horizon::End) && !analysis.line_cut_short);
    if let Some(longest) = longest.filter(|&longest| longest as usize > letters.len()) {
        lines.push(format!(
            "{:1$} This is one line of the proof; no defence lasts beyond {2}.",
            "",
            title.len(),
            plies(longest)
        ));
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
        lines.extend(moves::table(analysis));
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
