//! Asking for moves in won positions, and counting the wins kept.

use super::share::Share;
use super::{Bench, Halt};
use crate::check::alternatives;
use crate::draw::{STRONG, counted};
use crate::failure::Failure;
use crate::query::lines::Lines;
use kauri_solver::internal::printable;
use kauri_solver::{Analysis, Game, Move, Outcome, Position, Side, Source};
use serde_json::json;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, BufRead, Write};
use std::ops::RangeInclusive;
use std::path::Path;

/// The groups of seed counts that are reported together. Table positions are reported by their own count.
pub const BANDS: [RangeInclusive<u8>; 5] = [0..=9, 10..=14, 15..=24, 25..=39, 40..=60];
pub const MAX_POSITIONS: u32 = 1_000_000;
const WORST_KEPT: usize = 10;

/// A file of one position a line, bare or in the `position` field of a JSON object.
pub fn read(path: &Path) -> Result<Vec<Position>, Failure> {
    let name = printable(&path.to_string_lossy(), 400);
    let unreadable = |error: io::Error| Failure::Input(format!("cannot read {name}: {error}"));
    let source: Box<dyn BufRead> = if path == Path::new("-") {
        Box::new(io::stdin().lock())
    } else {
        Box::new(io::BufReader::new(std::fs::File::open(path).map_err(unreadable)?))
    };
    let (mut lines, mut positions) = (Lines::new(source), Vec::new());
    while let Some(line) = lines.read().map_err(unreadable)? {
        let wrong = |reason: &str| Failure::Input(format!("{name}: line {}: {reason}", line.number));
        let text = line.text.ok_or_else(|| wrong("the line is too long for a position"))?;
        let object = serde_json::from_str::<serde_json::Value>(&text).unwrap_or_default();
        let text = object["position"].as_str().unwrap_or(text.split('#').next().unwrap_or_default());
        if !text.is_empty() {
            positions.push(text.parse::<Position>().map_err(|error| wrong(&error.to_string()))?);
        }
        if positions.len() > MAX_POSITIONS as usize {
            return Err(wrong(&format!("an audit takes at most {MAX_POSITIONS} positions")));
        }
    }
    if positions.is_empty() { Err(Failure::Input(format!("{name} holds no position"))) } else { Ok(positions) }
}

/// What an analysis proves for one player, who need not be the one to move.
pub fn outcome_for(side: Side, analysis: &Analysis) -> Option<Outcome> {
    analysis.outcome.map(|outcome| if analysis.position.to_move() == side { outcome } else { !outcome })
}

#[derive(Clone, Copy, Default)]
struct Counts {
    kept: u64,
    thrown: u64,
    unknown: u64,
}

impl Counts {
    fn share(self) -> Share {
        Share { hits: self.kept, trials: self.kept + self.thrown }
    }

    fn json(self) -> serde_json::Value {
        json!({
            "positions": self.kept + self.thrown + self.unknown, "kept": self.kept, "thrown": self.thrown,
            "unknown": self.unknown, "share": self.share().fraction(), "interval": self.share().interval(),
        })
    }
}

/// A win thrown away.
pub struct Mistake {
    pub position: Position,
    pub played: Move,
    pub better: Vec<Move>,
    /// The table value lost, in seeds of margin.
    pub cost: Option<u8>,
}

/// The worst mistakes: those that were easiest to avoid, then those that cost most.
#[derive(Default)]
pub struct Worst(Vec<Mistake>);

impl Worst {
    pub fn add(&mut self, mut mistake: Mistake) {
        mistake.better.sort();
        self.0.push(mistake);
        self.0.sort_by_key(|m| Reverse((60 * m.better.len() / m.position.moves().count(), m.cost, m.position.lead())));
        self.0.truncate(WORST_KEPT);
    }

    pub fn json(&self) -> serde_json::Value {
        let object = |m: &Mistake| {
            let better: Vec<char> = m.better.iter().map(|better| better.letter()).collect();
            json!({"position": m.position.to_string(), "move": m.played.letter(), "better": better, "cost": m.cost})
        };
        self.0.iter().map(object).collect()
    }

    /// `flags` is added to each suggested command.
    pub fn write(&self, out: &mut impl Write, flags: &str) -> io::Result<()> {
        if !self.0.is_empty() {
            writeln!(out, "\n{STRONG}Worst mistakes{STRONG:#}")?;
        }
        self.0.iter().try_for_each(|Mistake { position, played, better, .. }| {
            let instead = if better.is_empty() { String::new() } else { format!("; {} wins", alternatives(better)) };
            writeln!(out, "  kauri query '{position}'{flags}  # played {played}{instead}")
        })
    }
}

#[derive(Default)]
pub struct Tally {
    all: Counts,
    /// By the fewest and most seeds of the group, and whether tables cover it.
    groups: BTreeMap<(u8, u8, bool), Counts>,
    /// Wins kept with less than the table value.
    inaccuracies: u64,
    /// Positions of a file that are decided, lost or not proved, and so were not asked.
    pub not_won: u64,
    pub worst: Worst,
}

impl Tally {
    pub fn blunders(&self) -> u64 {
        self.all.thrown
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// Asks for a move in a position that `analysis` proves won.
    pub fn test(&mut self, bench: &mut Bench, analysis: &Analysis) -> Result<(), Halt> {
        let position = analysis.position;
        bench.client.new_game();
        let played = bench.client.best_move(&Game::new(position))?;
        let chosen = analysis.moves.iter().find(|m| m.played == played).expect("the client lets only legal moves pass");
        let outcome = match chosen.outcome {
            None => outcome_for(position.to_move(), &bench.prove(&chosen.sowing.position)?),
            proved => proved,
        };
        let (seeds, in_table) = (position.seeds_on_board(), analysis.source == Source::Table);
        let band = BANDS.iter().find(|band| band.contains(&seeds)).expect("the bands cover every count");
        let fewest = (*band.start()..=seeds).find(|&fewer| !bench.tables.covers(12, fewer)).unwrap_or(seeds);
        let group = if in_table { (seeds, seeds, true) } else { (fewest, *band.end(), false) };
        for counts in [&mut self.all, self.groups.entry(group).or_default()] {
            match outcome {
                Some(Outcome::Win) => counts.kept += 1,
                Some(Outcome::Loss) => counts.thrown += 1,
                None => counts.unknown += 1,
            }
        }
        let values = analysis.value.zip(chosen.value);
        self.inaccuracies += u64::from(outcome == Some(Outcome::Win) && values.is_some_and(|(best, got)| got < best));
        if outcome == Some(Outcome::Loss) {
            let better = analysis.moves.iter().filter(|m| m.outcome == Some(Outcome::Win)).map(|m| m.played).collect();
            self.worst.add(Mistake {
                position,
                played,
                better,
                cost: values.map(|(best, got)| best.net.abs_diff(got.net)),
            });
        }
        Ok(())
    }

    pub fn json(&self) -> serde_json::Value {
        let group = |(&(fewest, most, in_table), counts): (_, &Counts)| {
            let mut object = counts.json();
            (object["min_seeds"], object["max_seeds"]) = (json!(fewest), json!(most));
            object["source"] = json!(if in_table { "table" } else { "search" });
            object
        };
        let mut object = self.all.json();
        (object["inaccuracies"], object["not_won"]) = (self.inaccuracies.into(), self.not_won.into());
        object["by_seeds"] = self.groups.iter().map(group).collect();
        object["mistakes"] = self.worst.json();
        object
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let share = self.all.share();
        writeln!(out, "Wins kept: {} of {}, {share}. Intervals are at 95% confidence.\n", share.hits, share.trials)?;
        writeln!(out, "{STRONG}Seeds  Proof    Kept  Thrown  Not judged  Share kept{STRONG:#}")?;
        for (&(fewest, most, in_table), counts) in &self.groups {
            let seeds = if fewest == most { most.to_string() } else { format!("{fewest}–{most}") };
            let (proof, Counts { kept, thrown, unknown }) = (if in_table { "table" } else { "search" }, counts);
            writeln!(out, "{seeds:>5}  {proof:6} {kept:6}  {thrown:6}  {unknown:10}  {:5}", counts.share())?;
        }
        for (count, one, many, what) in [
            (self.inaccuracies, "move", "moves", "kept the win but not the table value"),
            (
                self.all.unknown,
                "move",
                "moves",
                "could not be judged, and the share leaves them out; try a longer --time",
            ),
            (
                self.not_won,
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
}
