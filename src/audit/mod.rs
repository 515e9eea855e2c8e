//! `kauri audit`.

mod client;
mod games;
mod positions;
mod process;
mod sample;
mod share;

use crate::draw::STRONG;
use crate::failure::{Exit, FOUND, Failure, note};
use crate::options::{self, HashFlag, TablesFlag, ThreadsFlag};
use clap::value_parser;
use client::{Client, Fault};
use games::{Archive, Match};
use indicatif::ProgressBar;
use kauri_solver::{Analysis, Game, Grading, Limits, Outcome, Position, Solver, TableError, Tables};
use positions::{MAX_POSITIONS, Tally};
use sample::{Kind, Sampler};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// The shell's code for a program ended by Ctrl-C.
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
pub struct Args {
    /// The UGI program to measure: a path, or a shell command line
    #[arg(long, value_name = "COMMAND")]
    engine: String,
    /// A UGI option to set in it; may be repeated
    #[arg(long = "option", value_name = "NAME=VALUE", value_parser = option)]
    options: Vec<(String, String)>,
    /// Its time for each move [default: 100, unless --depth or --nodes is given]
    #[arg(long, value_name = "MILLISECONDS", value_parser = value_parser!(u64).range(1..=86_400_000))]
    movetime: Option<u64>,
    /// Its depth limit for each move
    #[arg(long, value_name = "PLIES", value_parser = value_parser!(u32).range(1..))]
    depth: Option<u32>,
    /// Its node limit for each move
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// How long to wait for an answer, beyond --movetime, before calling it a hang
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = options::seconds)]
    timeout: Duration,
    /// Ask about the won positions of this file, one a line, instead of a sample; "-" is stdin
    #[arg(long, value_name = "FILE", conflicts_with_all = ["count", "sample", "games"])]
    positions: Option<PathBuf>,
    /// The size of the sample
    #[arg(long, value_name = "N", default_value = "100", value_parser = value_parser!(u32).range(1..=i64::from(MAX_POSITIONS)))]
    count: u32,
    /// Where the sample comes from
    #[arg(long, value_name = "KIND", default_value = "both")]
    sample: Kind,
    /// Chooses the sample, or the openings of the games
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    /// Play this many whole games against it instead
    #[arg(long, value_name = "N", conflicts_with_all = ["count", "sample"], value_parser = value_parser!(u32).range(1..=1_000_000))]
    games: Option<u32>,
    /// The file that the games are added to
    #[arg(long, value_name = "FILE", default_value = "audit-games.txt", requires = "games")]
    records: PathBuf,
    /// Random plies at the start of each pair of games
    #[arg(long, value_name = "PLIES", default_value = "2", requires = "games", value_parser = value_parser!(u8).range(..=20))]
    opening: u8,
    /// kauri's own time for each move of a game
    #[arg(long, value_name = "SECONDS", default_value = "0.1", requires = "games", value_parser = options::seconds)]
    own_time: Duration,
    /// Search budget for judging each position; 0 uses tables and rules only [default: 1, or 0.1 with --games]
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds, allow_negative_numbers = true)]
    time: Option<Duration>,
    /// Exit with code 1 if it throws a win away
    #[arg(long)]
    strict: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    hash: HashFlag,
    #[command(flatten)]
    tables: TablesFlag,
    #[command(flatten)]
    threads: ThreadsFlag,
}

impl Args {
    fn move_time(&self) -> Option<u64> {
        self.movetime.or((self.depth.is_none() && self.nodes.is_none()).then_some(100))
    }
}

fn option(text: &str) -> Result<(String, String), String> {
    let pair = text.split_once('=').filter(|(name, _)| !name.trim().is_empty() && !text.contains(char::is_control));
    pair.map(|(name, value)| (name.trim().into(), value.trim().into()))
        .ok_or("expected NAME=VALUE, such as hash=64".into())
}

/// Why an audit ends early. What was measured until then is still reported.
enum Halt {
    Fault(Fault),
    Interrupted,
    Failure(Failure),
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Halt {
        Halt::Failure(failure)
    }
}

impl From<TableError> for Halt {
    fn from(error: TableError) -> Halt {
        Halt::Failure(error.into())
    }
}

/// The engine under test, and the means to judge it.
struct Bench {
    client: Client,
    tables: Arc<Tables>,
    solver: Solver,
    judging: Limits,
    interrupted: Arc<AtomicBool>,
}

impl Bench {
    fn unless_interrupted<T>(&self, result: T) -> Result<T, Halt> {
        if self.interrupted.load(Ordering::Relaxed) { Err(Halt::Interrupted) } else { Ok(result) }
    }

    fn search(&mut self, position: &Position, time: Duration) -> Result<Analysis, Halt> {
        let mut limits = self.judging.clone();
        limits.time = Some(time);
        let analysis = self.solver.analyse(position, &limits)?;
        self.unless_interrupted(analysis)
    }

    fn prove(&mut self, position: &Position) -> Result<Analysis, Halt> {
        self.search(position, self.judging.time.unwrap_or_default())
    }

    fn grade(&mut self, game: &Game) -> Result<Grading, Halt> {
        let grading = game.grade(&self.tables, &mut self.solver, &self.judging, &mut |_, _| {})?;
        self.unless_interrupted(grading)
    }
}

/// What is to be measured, and the figures so far.
enum Plan {
    File(Vec<Position>, Tally),
    Sample(Box<Sampler>, Tally),
    Games(u32, Match),
}

impl Plan {
    /// Finds every fault of the input before the engine is started.
    fn new(args: &Args, tables: &Arc<Tables>) -> Result<Plan, Failure> {
        if let Some(games) = args.games {
            return Ok(Plan::Games(games, Match::new(Archive::open(args)?)));
        } else if let Some(path) = &args.positions {
            return Ok(Plan::File(positions::read(path)?, Tally::default()));
        }
        let sampler = Sampler::new(args.sample, args.seed, tables.clone());
        let remedy = format!("build some with: kauri build{}", args.tables.repeated());
        match (sampler.beyond_tables, args.sample) {
            (0, Kind::Table) => return Err(Failure::Resource(format!("there are no tables to sample; {remedy}"))),
            (0, Kind::Both) => {
                note(&format!("note: there are no tables, so all positions are mid-game ones; {remedy}"))
            }
            _ => {}
        }
        Ok(Plan::Sample(Box::new(sampler), Tally::default()))
    }

    fn steps(&self, args: &Args) -> u32 {
        match self {
            Plan::File(positions, _) => positions.len() as u32,
            Plan::Sample(..) => args.count,
            Plan::Games(games, _) => *games,
        }
    }

    fn step(&mut self, bench: &mut Bench, args: &Args, index: u32) -> Result<(), Halt> {
        match self {
            Plan::File(positions, tally) => {
                let analysis = bench.prove(&positions[index as usize])?;
                if analysis.outcome == Some(Outcome::Win) && analysis.position.winner().is_none() {
                    return tally.test(bench, &analysis);
                }
                tally.not_won += 1;
                Ok(())
            }
            Plan::Sample(sampler, tally) => {
                let exhausted =
                    || Failure::Input(format!("only {index} different positions were found; lower --count"));
                tally.test(bench, &sampler.next()?.ok_or_else(exhausted)?)
            }
            Plan::Games(_, games) => games.play(bench, args, index),
        }
    }

    fn report(&self, args: &Args, name: &str, halt: Option<&Halt>) -> Result<(), Failure> {
        let mut out = anstream::stdout();
        if args.json {
            let mut object = match self {
                Plan::File(_, tally) | Plan::Sample(_, tally) => tally.json(),
                Plan::Games(_, games) => games.json(),
            };
            (object["engine"], object["seed"], object["complete"]) =
                (name.into(), args.seed.into(), halt.is_none().into());
            object["fault"] = if let Some(Halt::Fault(fault)) = halt { serde_json::json!(fault) } else { ().into() };
            return Ok(crate::json::write_line(&mut std::io::stdout(), &object)?);
        }
        let heading =
            format!("{STRONG}{name}{STRONG:#}{}\n", if halt.is_some() { " (the audit ended early)" } else { "" });
        let worst = match self {
            Plan::File(_, tally) | Plan::Sample(_, tally) if !tally.is_empty() => {
                writeln!(out, "{heading}")?;
                tally.write(&mut out)?;
                &tally.worst
            }
            Plan::Games(_, games) if !games.is_empty() => {
                writeln!(out, "{heading}")?;
                games.write(&mut out)?;
                &games.worst
            }
            _ => return Ok(()),
        };
        Ok(worst.write(&mut out, &args.tables.repeated())?)
    }
}

pub fn run(args: &Args) -> Exit {
    let tables = args.tables.open()?;
    let mut plan = Plan::new(args, &tables)?;
    let interrupted = Arc::new(AtomicBool::new(false));
    let flag = interrupted.clone();
    ctrlc::set_handler(move || flag.store(true, Ordering::Relaxed))
        .map_err(|error| Failure::Resource(format!("cannot catch Ctrl-C, which must end the engine too: {error}")))?;
    let mut judging =
        Limits::time(args.time.unwrap_or(Duration::from_millis(if args.games.is_some() { 100 } else { 1000 })));
    (judging.position_only, judging.stop) = (true, Some(interrupted.clone()));
    let solver = Solver::new(tables.clone(), &args.hash.options(args.threads));
    let mut bench = Bench { client: Client::start(args, interrupted.clone())?, tables, solver, judging, interrupted };

    let steps = plan.steps(args);
    let bar = ProgressBar::new(steps.into());
    let result = bench
        .client
        .greet(&args.options)
        .and_then(|()| (0..steps).try_for_each(|index| plan.step(&mut bench, args, index).map(|()| bar.inc(1))));
    bar.finish_and_clear();
    let name = bench.client.name.clone();
    drop(bench);

    plan.report(args, &name, result.as_ref().err())?;
    let blunders = match (result, &plan) {
        (Err(Halt::Failure(failure)), _) => return Err(failure),
        (Err(Halt::Interrupted), _) => return Ok(ExitCode::from(INTERRUPTED)),
        (Err(Halt::Fault(Fault { message, position, .. })), _) => {
            let place = position.map_or(String::new(), |position| format!("\n  in the position {position}"));
            return Err(Failure::Input(message + &place));
        }
        (Ok(()), Plan::File(_, tally)) if tally.is_empty() => {
            return Err(Failure::Input(
                "no position of the file is open and proved won, so nothing was measured; try a longer --time".into(),
            ));
        }
        (Ok(()), Plan::File(_, tally) | Plan::Sample(_, tally)) => tally.blunders(),
        (Ok(()), Plan::Games(_, games)) => games.blunders(),
    };
    Ok(if args.strict && blunders > 0 { ExitCode::from(FOUND) } else { ExitCode::SUCCESS })
}
