//! `kauri query`.

mod coverage;
pub mod lines;
mod report;

use crate::failure::{BAD_INPUT, Exit, Failure, note};
use crate::json;
use crate::options::{self, HashFlag, TablesFlag, ThreadsFlag};
use indicatif::{ProgressBar, ProgressStyle};
use kauri_solver::{Limits, Move, Position, Solver, Tables};
use lines::{Lines, MAX_LINE};
use std::collections::HashSet;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// The shell's code for a program ended by Ctrl-C.
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
pub struct Args {
    /// A position, the word "start", or "-" to read one position a line from stdin
    #[arg(required = true)]
    position: Vec<String>,
    /// Moves to play first, such as "f D e"
    #[arg(long)]
    moves: Option<String>,
    /// Search budget for each position; 0 uses tables and rules only
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = options::seconds, allow_negative_numbers = true)]
    time: Duration,
    /// Also stop searching after this many positions
    #[arg(long, value_name = "N")]
    nodes: Option<u64>,
    /// Stop once the position is proved, without going on to its other moves
    #[arg(long)]
    position_only: bool,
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
    hash: HashFlag,
}

/// Answers positions one after another, keeping proofs between them.
struct Desk<'a> {
    args: &'a Args,
    tables: Arc<Tables>,
    solver: Solver,
    limits: Limits,
    /// Whether Ctrl-C has an answer to wait for.
    answering: Arc<AtomicBool>,
    /// A batch gets each note once.
    noted: HashSet<String>,
}

impl<'a> Desk<'a> {
    fn new(args: &'a Args) -> Result<Desk<'a>, Failure> {
        let tables = args.tables.open()?;
        let (stop, answering) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicBool::new(false)));
        let mut limits = Limits::time(args.time);
        (limits.nodes, limits.position_only, limits.stop) = (args.nodes, args.position_only, Some(stop.clone()));
        let busy = answering.clone();
        // If no handler can be set, Ctrl-C ends the program as it does by default.
        let _ = ctrlc::set_handler(move || {
            if stop.swap(true, Ordering::SeqCst) || !busy.load(Ordering::SeqCst) {
                std::process::exit(INTERRUPTED.into());
            }
        });
        let solver = Solver::new(tables.clone(), &args.hash.options(args.threads));
        Ok(Desk { args, tables, solver, limits, answering, noted: HashSet::new() })
    }

    fn interrupted(&self) -> bool {
        self.limits.stop.as_ref().is_some_and(|stop| stop.load(Ordering::SeqCst))
    }

    fn answer(&mut self, position: &Position, passed: bool) -> Result<(), Failure> {
        self.answering.store(true, Ordering::SeqCst);
        let mut spinner = None;
        let analysis = self.solver.analyse_with_progress(position, &self.limits, &mut |so_far| {
            let style = || ProgressStyle::with_template("{wide_msg}").expect("the template is valid");
            let spinner = spinner.get_or_insert_with(|| ProgressBar::new_spinner().with_style(style()));
            spinner.set_message(report::progress(so_far));
        });
        if let Some(spinner) = spinner {
            spinner.finish_and_clear();
        }
        let analysis = analysis?;
        if self.args.json {
            json::write_line(&mut io::stdout().lock(), &json::Query::new(&analysis, passed))?;
        } else {
            anstream::stdout().write_all(report::answer(&analysis, passed).as_bytes())?;
        }
        let asked = self.args.hash.options(self.args.threads).hash_bytes;
        let shrunk =
            self.solver.hash_bytes().filter(|&bytes| bytes < asked / 10 * 9).map(|bytes| {
                format!("memory is short, so the hash table has only {}", bytesize::ByteSize(bytes as u64))
            });
        for text in shrunk.into_iter().chain(coverage::missing(&self.tables, &analysis, &self.args.tables.repeated())) {
            if self.noted.insert(text.clone()) {
                note(&format!("note: {text}"));
            }
        }
        self.answering.store(false, Ordering::SeqCst);
        Ok(())
    }

    fn batch(&mut self) -> Exit {
        let mut lines = Lines::new(io::stdin().lock());
        let mut code = ExitCode::SUCCESS;
        while let Some(line) = lines.read().map_err(|error| Failure::Resource(format!("cannot read stdin: {error}")))? {
            let text = line.text.ok_or_else(|| format!("the line is longer than {MAX_LINE} bytes"));
            match text.and_then(|text| read(&text, self.args)) {
                Ok((position, passed)) => {
                    self.answer(&position, passed)?;
                    if !self.args.json {
                        writeln!(io::stdout())?;
                    }
                }
                Err(error) => {
                    code = ExitCode::from(BAD_INPUT);
                    if self.args.json {
                        let object = serde_json::json!({"error": error, "input_line": line.number});
                        json::write_line(&mut io::stdout().lock(), &object)?;
                    } else {
                        note(&format!("error: line {}: {error}", line.number));
                    }
                }
            }
            if self.interrupted() {
                note(&format!("interrupted: lines after line {} are not answered", line.number));
                return Ok(ExitCode::from(INTERRUPTED));
            }
        }
        Ok(code)
    }
}

/// The position after `--moves`, and whether its turn was handed over by a pass.
fn read(text: &str, args: &Args) -> Result<(Position, bool), String> {
    let (position, passed) = Position::read(text, args.reduced).map_err(|error| error.to_string())?;
    let moves = args.moves.as_deref().unwrap_or_default();
    let position = position.play_line(moves).map_err(|error| format!("--moves: {error}"))?;
    let last = moves.chars().rev().find_map(Move::from_letter);
    Ok((position, last.map_or(passed, |last| last.side() == position.to_move())))
}

pub fn run(args: &Args) -> Exit {
    if args.position == ["-"] {
        return Desk::new(args)?.batch();
    }
    let (position, passed) = read(&args.position.join(" "), args).map_err(Failure::Input)?;
    Desk::new(args)?.answer(&position, passed)?;
    Ok(ExitCode::SUCCESS)
}
