//! `kauri solve`.

use crate::certificate::Output;
use crate::failure::{Exit, Failure, even_if_unread, note};
use crate::figures::{grouped, span};
use crate::interrupt::{self, INTERRUPTED};
use crate::meter::Meter;
use crate::options::{self, TablesFlag, ThreadsFlag};
use crate::{advice, answer, given, json};
use bytesize::ByteSize;
use kauri_solver::json::Query;
use kauri_solver::{
    Analysis, Limits, MarginStep, Position, Side, SolveError, SolveProgress, SolverOptions, Work, WritingProgress,
};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// The default memory. It is claimed in steps, as the work grows.
const HASH_A_THREAD: usize = 1 << 30;
/// A certificate has a letter for each of the winner's positions.
const BYTES_A_POSITION: f64 = 2.0 / 3.0;

#[derive(clap::Args)]
pub struct Args {
    /// A position, or the word "start"
    #[arg(required = true)]
    position: Vec<String>,
    /// Moves to play first, such as "f D e"
    #[arg(long)]
    moves: Option<String>,
    /// Stop after this long [default: no limit]
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds, allow_negative_numbers = true)]
    time: Option<Duration>,
    /// Also prove the net: by how much the game is won
    #[arg(long)]
    margin: bool,
    /// Keep the progress in this directory, and go on from what is there
    #[arg(long, value_name = "DIR")]
    work: Option<PathBuf>,
    /// Write the proof to this file; "-" is stdout, and a name that ends in .zst is compressed
    #[arg(long, value_name = "FILE", conflicts_with = "reduced")]
    certificate: Option<PathBuf>,
    /// The most memory for hash tables [default: 1GiB a thread]
    #[arg(long, value_name = "SIZE", value_parser = options::hash_size)]
    memory: Option<usize>,
    /// Ignore the built-in book of the opening
    #[arg(long)]
    no_book: bool,
    /// Allow fewer than 12 cowries or 60 seeds
    #[arg(long)]
    reduced: bool,
    /// Print the JSON object of kauri query
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tables: TablesFlag,
    #[command(flatten)]
    threads: ThreadsFlag,
}

impl From<SolveError> for Failure {
    fn from(error: SolveError) -> Failure {
        Failure::Resource(if let SolveError::Table(error) = &error { advice::table(error) } else { error.to_string() })
    }
}

fn describe_solving(so_far: SolveProgress, mover: Side) -> String {
    let nodes = grouped(so_far.nodes);
    let percent = 100.0 * so_far.estimated_share();
    let left = so_far.estimated_nodes_left;
    let effort = format!("{nodes} nodes; estimate: {percent:.1}% done, {left:.1e} nodes left");
    match so_far.margin {
        None => format!("{effort}, leaning to {}", so_far.leans_to),
        Some(MarginStep { low, high, at_least, .. }) => {
            let answer = if so_far.leans_to == mover { "yes" } else { "no" };
            format!("net {low:+} to {high:+}; is it at least {at_least:+}? {effort}, leaning to {answer}")
        }
    }
}

fn is_solved(analysis: &Analysis) -> bool {
    analysis.outcome.is_some() && analysis.net_estimate.is_none()
}

fn describe_writing(so_far: WritingProgress) -> String {
    let all = so_far.estimated_positions;
    let bytes = ByteSize((all * BYTES_A_POSITION) as u64);
    format!("certificate: {} positions; estimate: {all:.0e} in all, or {bytes}", grouped(so_far.positions))
}

/// What to do about a position that is not proved yet.
fn way_on(args: &Args, work: &Work) -> String {
    let stall = work.stall().filter(|stall| args.time.is_some_and(|time| time < stall.estimated_time));
    match stall {
        _ if args.work.is_none() => "--work DIR would keep the progress".into(),
        Some(stall) => format!(
            "the next step may take {} nodes, or about {}, and is lost if it is cut short; go on with --time {}",
            grouped(stall.nodes),
            span(stall.estimated_time),
            (2.0 * stall.estimated_time.as_secs_f64()).ceil()
        ),
        None => "run the same command to go on".into(),
    }
}

fn prove(args: &Args, work: &mut Work, position: &Position, limits: &Limits) -> Result<Analysis, Failure> {
    let mut meter = Meter::new();
    let mut last = None;
    let analysis = work.solve(position, limits, &mut |so_far| {
        last = Some(so_far);
        meter.show(|| describe_solving(so_far, position.to_move()));
    })?;
    drop(meter);
    if !is_solved(&analysis) {
        let how_far = last.map_or(String::new(), |last| format!(" ({})", describe_solving(last, position.to_move())));
        note(&format!("note: not proved yet{how_far}; {}", way_on(args, work)));
    }
    Ok(analysis)
}

fn certify(output: &Output, work: &Work, position: &Position, limits: &Limits) -> Result<(), Failure> {
    let mut meter = Meter::new();
    let mut last = None;
    output.fill(|out| {
        let written = work.write_certificate_with_progress(position, limits, out, &mut |so_far| {
            if so_far.positions > 0 {
                last = Some(so_far);
                meter.show(|| describe_writing(so_far));
            }
        });
        written.map_err(|error| match error {
            SolveError::Output(error) => output.failure(error),
            SolveError::Unfinished => {
                let how_far = last.map_or(String::new(), |last| format!("\n  {}", describe_writing(last)));
                Failure::Resource(format!(
                    "it was stopped before there was a whole certificate, so none is written{how_far}"
                ))
            }
            error => error.into(),
        })
    })
}

fn print(mut out: impl Write, args: &Args, analysis: &Analysis, passed: bool) -> io::Result<()> {
    match args.json {
        true => json::write_line(&mut out, &Query::new(analysis, passed)),
        false => out.write_all(answer::answer(analysis, passed, true).as_bytes()),
    }
}

pub fn run(args: &Args) -> Exit {
    let started = Instant::now();
    let (position, passed) = given::position(&args.position, args.moves.as_deref(), args.reduced)?;
    let tables = args.tables.open()?;
    let threads = args.threads.count();
    let hash_bytes = args.memory.unwrap_or(threads * HASH_A_THREAD);
    let options = SolverOptions::default().with_threads(threads).with_hash_bytes(hash_bytes).with_book(!args.no_book);
    let output = args.certificate.as_deref().map(Output::choose).transpose()?;
    kauri_system::survive_file_limits();
    let mut work = match &args.work {
        Some(dir) => Work::open(tables, &options, dir)?,
        None => Work::new(tables, &options),
    };
    let stop = interrupt::stop_flag()?;
    let limits_left = || {
        let mut limits = Limits::default().with_stop(stop.clone()).with_margin(args.margin);
        limits.time = args.time.map(|time| time.saturating_sub(started.elapsed()));
        limits
    };

    let analysis = prove(args, &mut work, &position, &limits_left())?;
    // A certificate on stdout leaves no room there for the answer.
    even_if_unread(match output.as_ref().is_some_and(Output::is_stdout) {
        true => print(anstream::stderr(), args, &analysis, passed),
        false => print(anstream::stdout(), args, &analysis, passed),
    })?;
    let certified = output.map_or(Ok(()), |output| certify(&output, &work, &position, &limits_left()));
    if stop.load(Relaxed) && (!is_solved(&analysis) || certified.is_err()) {
        if let Err(failure) = certified {
            failure.report();
        }
        return Ok(ExitCode::from(INTERRUPTED));
    }
    certified.map(|()| ExitCode::SUCCESS)
}
