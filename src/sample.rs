//! `kauri sample`.

use crate::failure::{Exit, Failure};
use crate::json;
use crate::options::{TablesFlag, ThreadsFlag};
use indicatif::ProgressBar;
use kauri_solver::json::Query;
use kauri_solver::sample::{Order, Origin, Sample, SampleError};
use kauri_solver::{Analysis, Outcome};
use std::io::{self, IsTerminal, Write};
use std::ops::RangeInclusive;
use std::process::ExitCode;

const CSV_HEADER: &str = "position,to_move,seeds,outcome,net,tiebreak,distance,winning,losing";

#[derive(Clone, Copy, clap::ValueEnum)]
enum Place {
    /// Random boards of the tables
    Table,
    /// Quick games from the start
    Games,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Wanted {
    Win,
    Loss,
}

#[derive(clap::Args)]
pub struct Args {
    /// How many positions
    #[arg(long, value_name = "N", default_value = "10", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    count: u32,
    /// Chooses the positions
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    /// Where they come from [default: the tables if they cover --seeds, else games]
    #[arg(long)]
    from: Option<Place>,
    /// The seeds on the board, both ends included
    #[arg(long, value_name = "A..B", value_parser = seeds)]
    seeds: Option<RangeInclusive<u8>>,
    /// The result for the player to move
    #[arg(long)]
    outcome: Option<Wanted>,
    /// Only positions where exactly one of several moves wins
    #[arg(long)]
    only_move: bool,
    /// Only positions that the mover loses, but would win if the other side had to move
    #[arg(long)]
    zugzwang: bool,
    /// Print a table with a header row
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Print the JSON object of kauri query for each position
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tables: TablesFlag,
    #[command(flatten)]
    threads: ThreadsFlag,
}

fn seeds(text: &str) -> Result<RangeInclusive<u8>, String> {
    let (fewest, most) = text.split_once("..").unwrap_or((text, text));
    let end = |text: &str, open: u8| if text.trim().is_empty() { Some(open) } else { text.trim().parse().ok() };
    let range = end(fewest, 0).zip(end(most, 60)).filter(|&(fewest, most)| fewest <= most && most <= 60);
    range
        .map(|(fewest, most)| fewest..=most)
        .ok_or("expected fewest..most within 0..60, such as 2..3, or one number".into())
}

impl From<SampleError> for Failure {
    fn from(error: SampleError) -> Failure {
        if let SampleError::Table(error) = error { error.into() } else { Failure::Input(error.to_string()) }
    }
}

fn letters(analysis: &Analysis, outcome: Outcome) -> String {
    analysis.moves_with(outcome).map(|played| played.to_string()).collect::<Vec<_>>().join(" ")
}

fn csv_row(analysis: &Analysis) -> String {
    let position = analysis.position;
    let cell = |text: Option<String>| text.unwrap_or_default();
    let cells = [
        format!("\"{position}\""),
        position.to_move().name().into(),
        position.seeds_on_board().to_string(),
        Outcome::name_or_unknown(analysis.outcome).into(),
        cell(analysis.value.map(|value| value.net.to_string())),
        cell(analysis.value.map(|value| value.tiebreak.name().into())),
        cell(analysis.distance.map(|distance| distance.to_string())),
        letters(analysis, Outcome::Win),
        letters(analysis, Outcome::Loss),
    ];
    cells.join(",")
}

/// The position, and its result as a comment, so that `kauri query -` reads the line.
fn plain_row(analysis: &Analysis) -> String {
    let position = analysis.position.to_string();
    let winning = letters(analysis, Outcome::Win);
    let result = if winning.is_empty() { "loses".into() } else { format!("wins with {winning}") };
    let net = analysis.value.map_or(String::new(), |value| format!(", net {:+}", value.net));
    format!("{position:58} # {} {result}{net}", analysis.position.to_move())
}

pub fn run(args: &Args) -> Exit {
    let mut order = Order::default();
    order.origin = args.from.map(|from| if let Place::Table = from { Origin::Table } else { Origin::Games });
    order.outcome = args.outcome.map(|wanted| Outcome::win_if(wanted == Wanted::Win));
    order.seeds = args.seeds.clone();
    order.only_move = args.only_move;
    order.zugzwang = args.zugzwang;
    order.without_lines = !args.json;
    let mut sample = Sample::new(order, args.seed, args.tables.open()?)?;
    let bar = if io::stdout().is_terminal() { ProgressBar::hidden() } else { ProgressBar::new(args.count.into()) };
    let written = args.threads.pool()?.install(|| {
        let out = &mut io::stdout().lock();
        if args.csv {
            writeln!(out, "{CSV_HEADER}")?;
        }
        for _ in 0..args.count {
            let analysis = sample.next_position()?;
            match (args.json, args.csv) {
                (true, _) => json::write_line(out, &Query::new(&analysis, false))?,
                (_, true) => writeln!(out, "{}", csv_row(&analysis))?,
                _ => writeln!(out, "{}", plain_row(&analysis))?,
            }
            bar.inc(1);
        }
        Ok(ExitCode::SUCCESS)
    });
    bar.finish_and_clear();
    written
}
