//! `kauri solve`.

use crate::certificate::{self, Output};
use crate::failure::{Exit, Failure, note};
use crate::figures::{grouped, progress_bar, span};
use crate::interrupt::{self, INTERRUPTED};
use crate::options::{self, TablesFlag, ThreadsFlag};
use crate::{advice, answer, given, json};
use indicatif::{ProgressBar, ProgressStyle};
use kauri_solver::json::Query;
use kauri_solver::{Analysis, Limits, SolveError, SolveProgress, Solver, SolverOptions, Work};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// The default memory. It is claimed in steps, as the work grows.
const HASH_A_THREAD: usize = 1 << 30;
/// Off a terminal, progress is noted this often.
const NOTE_EVERY: Duration = Duration::from_secs(60);
const BAR_STEPS: u64 = 10_000;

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
    /// Keep the progress in this directory, and go on from what is there
    #[arg(long, value_name = "DIR")]
    work: Option<PathBuf>,
    /// Write the proof to this file; "-" is stdout, and a name that ends in .zst is compressed
    #[arg(long, value_name = "FILE", conflicts_with = "reduced")]
    certificate: Option<PathBuf>,
    /// The most memory for hash tables [default: 1GiB a thread]
    #[arg(long, visible_alias = "hash", value_name = "SIZE", value_parser = options::hash_size)]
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

/// Shows a line on a terminal as it changes, and elsewhere now and then.
struct Meter(ProgressBar, Instant);

impl Meter {
    fn show(&mut self, line: impl FnOnce() -> String) {
        if !self.0.is_hidden() {
            self.0.set_message(line());
        } else if self.1.elapsed() >= NOTE_EVERY {
            self.1 = Instant::now();
            note(&line());
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

fn describe(so_far: SolveProgress) -> String {
    let (percent, left) = (100.0 * so_far.estimated_share(), so_far.estimated_nodes_left);
    format!(
        "{} nodes; estimate: {percent:.1}% done, {left:.1e} nodes left, leaning to {}",
        grouped(so_far.nodes),
        so_far.leans_to
    )
}

/// Plays the line on from where the tree ends. A search proves that position again in about a second.
fn finish_line(analysis: &mut Analysis, solver: &mut Solver, limits: &Limits) -> Result<(), Failure> {
    let letters: String = analysis.line.iter().map(|played| played.letter()).collect();
    if let Some(end) =
        analysis.position.play_line(&letters).ok().filter(|end| end.winner().is_none() && !letters.is_empty())
    {
        analysis.line.extend(solver.analyse(&end, &limits.clone().with_position_only(true))?.line);
    }
    Ok(())
}

pub fn run(args: &Args) -> Exit {
    let (position, passed) = given::position(&args.position, args.moves.as_deref(), args.reduced)?;
    let (tables, threads, started) = (args.tables.open()?, args.threads.count(), Instant::now());
    let hash_bytes = args.memory.unwrap_or(threads * HASH_A_THREAD);
    let options = SolverOptions::default().with_threads(threads).with_hash_bytes(hash_bytes).with_book(!args.no_book);
    let output = args.certificate.as_deref().map(Output::create).transpose()?;
    let mut work = match &args.work {
        Some(dir) => Work::open(tables.clone(), &options, dir)?,
        None => Work::new(tables.clone(), &options),
    };
    let stop = interrupt::flag(|again| again).unwrap_or_default();
    let limits = || {
        let mut limits = Limits::default().with_stop(stop.clone());
        limits.time = args.time.map(|time| time.saturating_sub(started.elapsed()));
        limits
    };

    let style = ProgressStyle::with_template("{elapsed}: {wide_msg}").expect("the template is valid");
    let (mut meter, mut last) = (Meter(ProgressBar::new_spinner().with_style(style), started), None);
    let mut analysis = work.solve(&position, &limits(), &mut |so_far| {
        last = Some(so_far);
        meter.show(|| describe(so_far));
    })?;
    drop(meter);
    let mut unfinished = analysis.outcome.is_none();
    if unfinished {
        let kept =
            if args.work.is_some() { "run the same command to go on" } else { "--work DIR would keep the progress" };
        note(&format!(
            "note: not proved yet{}; {kept}",
            last.map_or(String::new(), |last| format!(" ({})", describe(last)))
        ));
    }
    finish_line(&mut analysis, &mut Solver::new(tables, &options.with_book(false)), &limits())?;

    if let Some((output, path)) = output.zip(args.certificate.as_deref()) {
        let mut meter = Meter(progress_bar(BAR_STEPS, false), Instant::now());
        let mut progress = |share: f64| {
            meter.0.set_position((share * BAR_STEPS as f64) as u64);
            meter.show(|| format!("certificate: {:.1}% after {}", 100.0 * share, span(started.elapsed())));
        };
        match output.fill(|out| work.write_certificate(&position, &limits(), out, &mut progress))? {
            Err(SolveError::Unfinished) => unfinished = true,
            Err(SolveError::Output(error)) => return Err(certificate::failure(path, error)),
            written => written?,
        }
    }
    // A certificate on stdout leaves no room there for the answer.
    let on_stderr = args.certificate.as_deref().is_some_and(certificate::is_stream);
    let mut out: Box<dyn Write> = if on_stderr { Box::new(anstream::stderr()) } else { Box::new(anstream::stdout()) };
    if args.json {
        json::write_line(&mut out, &Query::new(&analysis, passed))?;
    } else {
        out.write_all(answer::answer(&analysis, passed, true).as_bytes())?;
    }
    if unfinished && args.certificate.is_some() {
        note("note: it was stopped before there was a whole certificate, so none is written");
    }
    Ok(ExitCode::from(if unfinished && stop.load(Relaxed) { INTERRUPTED } else { 0 }))
}
