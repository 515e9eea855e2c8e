//! `kauri check`.

mod report;

use crate::failure::{Exit, FOUND, Failure, even_if_unread, note, unreadable};
use crate::figures::counted;
use crate::options::{self, SearchFlags, TablesFlag, ThreadsFlag};
use crate::{advice, json};
use indicatif::{ProgressBar, ProgressStyle};
use kauri_api::json::Unread;
use kauri_solver::json::Check;
use kauri_solver::printable;
use kauri_solver::{Game, Grading, Limits, NoteKind, RecordError, Records, Solver, Verdict};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

/// The most notes on reading shown for one game; `--json` has them all.
const NOTES_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Record files; "-" is stdin
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Search budget for each position; 0 uses tables, book and rules only
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = options::seconds, allow_negative_numbers = true)]
    time: Duration,
    /// Also stop each search after this many positions
    #[arg(long, value_name = "N")]
    nodes: Option<u64>,
    /// Exit with code 1 if there is a blunder
    #[arg(long)]
    strict: bool,
    /// Print the games as records with marks and comments, instead of a report
    #[arg(long, conflicts_with = "json")]
    annotate: bool,
    /// Allow starting positions with fewer than 12 cowries or 60 seeds
    #[arg(long)]
    reduced: bool,
    /// Print one JSON object for each game
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    tables: TablesFlag,
    #[command(flatten)]
    threads: ThreadsFlag,
}

/// Checks games one after another, keeping proofs between them.
struct Checker<'a> {
    args: &'a Args,
    solver: Solver,
    games: u64,
    unread: u64,
    blunders: u64,
    /// The gravest exit code so far.
    code: u8,
}

fn tell_notes(name: &str, game: &Game) {
    for remark in game.notes.iter().take(NOTES_SHOWN) {
        let text = match remark.kind {
            NoteKind::Skipped => format!("skipped \"{}\"", printable(&remark.text, 100)),
            _ => printable(&remark.text, 200),
        };
        note(&format!("note: {name}: line {}: {text}", remark.line));
    }
    if game.notes.len() > NOTES_SHOWN {
        note(&format!("note: {name}: and {} more on this game, listed by --json", game.notes.len() - NOTES_SHOWN));
    }
    for warning in &game.warnings {
        note(&format!("warning: {name}: line {}, ply {}: {}", warning.line, warning.ply, warning.message));
    }
}

impl Checker<'_> {
    /// With `--strict` the exit code speaks for every game, so the work goes on when nobody reads the text.
    fn print(&self, text: &[u8]) -> Result<(), Failure> {
        let written = anstream::stdout().write_all(text);
        if self.args.strict { even_if_unread(written) } else { Ok(written?) }
    }

    /// The blank line between two games.
    fn gap(&self) -> Vec<u8> {
        let printed = self.games + if self.args.annotate { self.unread } else { 0 };
        if printed > 0 && !self.args.json { b"\n".into() } else { Vec::new() }
    }

    fn grade(&mut self, place: &str, game: &Game) -> Result<Grading, Failure> {
        let mut limits = Limits::default().with_time(self.args.time);
        limits.nodes = self.args.nodes;
        let bar = (!self.args.time.is_zero()).then(|| {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}").expect("the template is valid");
            ProgressBar::new(game.plies.len() as u64 + 1).with_style(style).with_message(place.to_owned())
        });
        let mut progress = |done: usize, _| bar.iter().for_each(|bar| bar.set_position(done as u64));
        let grading = self.solver.grade(game, &limits, &mut progress);
        bar.iter().for_each(ProgressBar::finish_and_clear);
        Ok(grading?)
    }

    fn game(&mut self, name: &str, game: Game) -> Result<(), Failure> {
        tell_notes(name, &game);
        let place = format!("{name}, line {}", game.line);
        let grading = self.grade(&place, &game)?;
        self.blunders += grading.moves.iter().filter(|grade| grade.verdict == Verdict::Blunder).count() as u64;
        self.blunders += grading.hidden_blunders().len() as u64;
        let mut text = self.gap();
        self.games += 1;
        if self.args.json {
            text.extend(json::printable_line(&Check::new(&game, &grading).with_file(name)).bytes());
        } else if self.args.annotate {
            write!(text, "{}", grading.annotate(game))?;
        } else {
            report::write(&mut text, &place, &game, &grading)?;
        }
        self.print(&text)
    }

    fn refuse(&mut self, name: &str, error: &RecordError) -> Result<(), Failure> {
        let failure = match error {
            RecordError::Io(cause) => unreadable(name, cause),
            _ => Failure::Input(format!("{name}: {}", advice::record(error))),
        };
        failure.report();
        self.code = self.code.max(failure.code());
        let mut printed = Vec::new();
        match error {
            _ if self.args.json => {
                let mut object = Unread::from(error);
                object.error = failure.message().unwrap_or_default().into();
                object.file = Some(name.into());
                printed.extend(json::printable_line(&object).bytes());
            }
            RecordError::Invalid { reason, text, .. } if self.args.annotate => {
                printed = self.gap();
                printed.extend(kauri_grading::annotate_unread(text, reason).bytes());
            }
            _ => {}
        }
        self.unread += 1;
        self.print(&printed)
    }

    fn summary(&self) -> Result<(), Failure> {
        if self.games + self.unread < 2 || self.args.json || self.args.annotate {
            return Ok(());
        }
        let games = counted(self.games, "game", "games");
        let blunders = counted(self.blunders, "blunder", "blunders");
        let unread = if self.unread > 0 { format!("; {} could not be read", self.unread) } else { String::new() };
        self.print(format!("\n{games} checked, {blunders} found{unread}.\n").as_bytes())
    }

    fn file(&mut self, path: &Path) -> Result<(), Failure> {
        let from_stdin = path == Path::new("-");
        let name = if from_stdin { "stdin".to_owned() } else { printable(&path.to_string_lossy(), 400) };
        let source: Box<dyn Read> = match (!from_stdin).then(|| File::open(path)) {
            None => Box::new(io::stdin().lock()),
            Some(Ok(file)) => Box::new(file),
            Some(Err(error)) => return self.refuse(&name, &RecordError::Io(error)),
        };
        Records::new(source).reduced(self.args.reduced).try_for_each(|game| match game {
            Ok(game) => self.game(&name, game),
            Err(error) => self.refuse(&name, &error),
        })
    }
}

pub fn run(args: &Args) -> Exit {
    let solver = Solver::new(args.tables.open()?, &args.search.options(args.threads));
    let mut checker = Checker { args, solver, games: 0, unread: 0, blunders: 0, code: 0 };
    match args.files.iter().try_for_each(|path| checker.file(path)).and_then(|()| checker.summary()) {
        Ok(()) | Err(Failure::ClosedPipe) => {}
        Err(failure) => return Err(failure),
    }
    Ok(ExitCode::from(checker.code.max(if args.strict && checker.blunders > 0 { FOUND } else { 0 })))
}
