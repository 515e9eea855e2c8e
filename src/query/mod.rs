//! `kauri query`.

mod coverage;

use crate::failure::{BAD_INPUT, Exit, Failure, note};
use crate::interrupt::{self, INTERRUPTED};
use crate::options::{self, SearchFlags, TablesFlag, ThreadsFlag};
use crate::{advice, answer, given, json};
use indicatif::{ProgressBar, ProgressStyle};
use kauri_solver::json::Query;
use kauri_solver::{Limits, Listed, Position, PositionList, Solver, Tables, printable};
use serde_json::Value;
use std::collections::HashSet;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

#[derive(clap::Args)]
pub struct Args {
    /// A position, the word "start", or "-" to read one position a line from stdin
    #[arg(required = true)]
    position: Vec<String>,
    /// Moves to play first, such as "f D e"
    #[arg(long)]
    moves: Option<String>,
    /// Search budget for each position; 0 uses tables, book and rules only
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = options::seconds, allow_negative_numbers = true)]
    time: Duration,
    /// Also stop searching after this many positions
    #[arg(long, value_name = "N")]
    nodes: Option<u64>,
    /// Stop once the position is proved, without going on to its other moves
    #[arg(long)]
    position_only: bool,
    /// Also prove by how much the position and each move win or lose
    #[arg(long)]
    margin: bool,
    /// Allow fewer than 12 cowries or 60 seeds
    #[arg(long)]
    reduced: bool,
    /// Print one JSON object for each position
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tables: TablesFlag,
    #[command(flatten)]
    threads: ThreadsFlag,
    #[command(flatten)]
    search: SearchFlags,
}

/// An answer with the `id` of its line in a batch.
#[derive(serde::Serialize)]
struct Identified<'a, Answer> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a Value>,
    #[serde(flatten)]
    answer: Answer,
}

/// Answers positions one after another, keeping proofs between them.
struct Answerer<'a> {
    args: &'a Args,
    tables: Arc<Tables>,
    solver: Solver,
    limits: Limits,
    /// Whether Ctrl-C has no answer to wait for.
    is_idle: Arc<AtomicBool>,
    has_bad_line: bool,
    /// A batch gets each note once.
    noted: HashSet<String>,
}

impl<'a> Answerer<'a> {
    fn new(args: &'a Args) -> Result<Answerer<'a>, Failure> {
        let tables = args.tables.open()?;
        let is_idle = Arc::new(AtomicBool::new(true));
        interrupt::exit_while(&is_idle)?;
        let mut limits = Limits::default()
            .with_time(args.time)
            .with_position_only(args.position_only)
            .with_margin(args.margin)
            .with_stop(interrupt::stop_flag()?);
        limits.nodes = args.nodes;
        let solver = Solver::new(tables.clone(), &args.search.options(args.threads));
        Ok(Answerer { args, tables, solver, limits, is_idle, noted: HashSet::new(), has_bad_line: false })
    }

    fn interrupted(&self) -> bool {
        self.limits.stop.as_ref().is_some_and(|stop| stop.load(Ordering::SeqCst))
    }

    fn answer(&mut self, position: &Position, passed: bool, id: Option<&Value>) -> Result<(), Failure> {
        self.is_idle.store(false, Ordering::SeqCst);
        let mut spinner = None;
        let analysis = self.solver.analyse_with_progress(position, &self.limits, &mut |so_far| {
            let style = || ProgressStyle::with_template("{wide_msg}").expect("the template is valid");
            let spinner = spinner.get_or_insert_with(|| ProgressBar::new_spinner().with_style(style()));
            spinner.set_message(answer::progress(so_far));
        });
        if let Some(spinner) = spinner {
            spinner.finish_and_clear();
        }
        let analysis = analysis?;
        if self.args.json {
            let object = Identified { id, answer: Query::new(&analysis, passed) };
            io::stdout().write_all(json::printable_line(&object).as_bytes())?;
        } else {
            if let Some(id) = id {
                writeln!(io::stdout(), "Id: {}", printable(&id.as_str().map_or(id.to_string(), str::to_owned), 200))?;
            }
            anstream::stdout().write_all(answer::answer(&analysis, passed, self.args.position_only).as_bytes())?;
        }
        let asked = self.args.search.options(self.args.threads).hash_bytes;
        let shrunk =
            self.solver.hash_bytes().filter(|&bytes| bytes < asked / 10 * 9).map(|bytes| {
                format!("memory is short, so the hash table has only {}", bytesize::ByteSize(bytes as u64))
            });
        let flag = &self.args.tables;
        let missing = coverage::missing(&self.tables, &analysis, &flag.repeated()).filter(|_| !flag.no_tables);
        for text in shrunk.into_iter().chain(missing) {
            if self.noted.insert(text.clone()) {
                note(&format!("note: {text}"));
            }
        }
        self.is_idle.store(true, Ordering::SeqCst);
        Ok(())
    }

    fn batch(&mut self) -> Exit {
        for listed in PositionList::new(io::stdin().lock(), self.args.reduced) {
            let Listed { line, read, id, .. } =
                listed.map_err(|error| Failure::Resource(format!("cannot read stdin: {error}")))?;
            match read
                .map_err(|error| advice::listed(&error))
                .and_then(|given| given::play_moves(given, self.args.moves.as_deref()))
            {
                Ok((position, passed)) => {
                    self.answer(&position, passed, id.as_ref())?;
                    if !self.args.json {
                        writeln!(io::stdout())?;
                    }
                }
                Err(error) => {
                    self.has_bad_line = true;
                    if self.args.json {
                        let answer = serde_json::json!({"error": error, "input_line": line});
                        io::stdout()
                            .write_all(json::printable_line(&Identified { id: id.as_ref(), answer }).as_bytes())?;
                    } else {
                        note(&format!("error: line {line}: {error}"));
                    }
                }
            }
            if self.interrupted() {
                note(&format!("interrupted: lines after line {line} are not answered"));
                return Ok(ExitCode::from(INTERRUPTED));
            }
        }
        Ok(ExitCode::from(if self.has_bad_line { BAD_INPUT } else { 0 }))
    }
}

pub fn run(args: &Args) -> Exit {
    if args.position == ["-"] {
        let mut answerer = Answerer::new(args)?;
        return match answerer.batch() {
            Err(Failure::ClosedPipe) if answerer.has_bad_line => Ok(ExitCode::from(BAD_INPUT)),
            exit => exit,
        };
    }
    let (position, passed) = given::position(&args.position, args.moves.as_deref(), args.reduced)?;
    Answerer::new(args)?.answer(&position, passed, None)?;
    Ok(ExitCode::SUCCESS)
}
