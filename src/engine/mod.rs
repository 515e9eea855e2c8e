//! `kauri engine`.
//!
//! One thread reads stdin and one searches. Both send events to the main thread, which alone writes.

mod settings;
mod think;

use crate::failure::{Exit, Failure, no_thread};
use crate::options::{SearchFlags, TablesFlag, ThreadsFlag};
use crate::ugi::{BadGame, Command, Go, MAX_LINE};
use kauri_solver::{Analysis, Level, Limits, Move, Position, Side, Solver, TableError, printable};
use settings::{Change, Settings};
use std::collections::VecDeque;
use std::io::{self, BufRead, Read, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

/// The most commands that may wait for a search to end; one more stops it.
const MAX_WAITING: usize = 10_000;

#[derive(clap::Args)]
pub struct Args {
    /// Play weaker on purpose, from 1 for a newcomer to 6 [default: the best play]
    #[arg(long, value_name = "N")]
    level: Option<Level>,
    /// Decides the choices of a level
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u64).range(settings::SEEDS))]
    seed: u64,
    /// Allow positions with fewer than 12 cowries or 60 seeds
    #[arg(long)]
    reduced: bool,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    tables: TablesFlag,
    #[command(flatten)]
    threads: ThreadsFlag,
}

enum Event {
    Command(Command),
    EndOfInput,
    Info(String),
    Searched(Box<(Solver, Result<Analysis, TableError>)>),
}

struct Search {
    stop: Arc<AtomicBool>,
    infinite: bool,
    multi_pv: usize,
    game: Vec<Position>,
    /// An option has changed since it began, so its solver is not kept.
    is_outdated: bool,
    /// The answer, which an infinite search holds until `stop`.
    answer: Option<Option<Move>>,
}

struct Engine {
    events: mpsc::SyncSender<Event>,
    settings: Settings,
    /// `None` until needed, after an option has changed, and while a search has it.
    solver: Option<Solver>,
    /// The positions of the game. After a bad `position` there are none, so that no move is given for the wrong one.
    game: Result<Vec<Position>, BadGame>,
    search: Option<Search>,
    waiting: VecDeque<Command>,
    input_ended: bool,
    quitting: bool,
}

fn say(line: &str) -> Result<(), Failure> {
    Ok(writeln!(io::stdout(), "{line}")?)
}

fn complain(message: &str) -> Result<(), Failure> {
    say(&format!("info string error: {}", printable(message, 1000)))
}

fn answer(best: Option<Move>) -> Result<(), Failure> {
    say(&best.map_or("bestmove 0000".into(), |best| format!("bestmove {best}")))
}

fn read_commands(events: &mpsc::SyncSender<Event>, reduced: bool) -> Option<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        input.by_ref().take(MAX_LINE as u64).read_until(b'\n', &mut line).ok().filter(|&bytes| bytes > 0)?;
        let command = if line.len() == MAX_LINE && !line.ends_with(b"\n") {
            input.skip_until(b'\n').ok()?;
            let message = format!("the line is longer than {MAX_LINE} bytes");
            Some(if line.starts_with(b"position") {
                Command::Position(Err(message.into()))
            } else {
                Command::Invalid(message)
            })
        } else {
            Command::parse(&String::from_utf8_lossy(&line), reduced)
        };
        if let Some(command) = command {
            events.send(Event::Command(command)).ok()?;
        }
    }
}

impl Engine {
    fn introduce(&self) -> Result<(), Failure> {
        say(concat!("id name kauri ", env!("CARGO_PKG_VERSION"), "\nid author the kauri project"))?;
        self.settings.describe().iter().try_for_each(|line| say(line))?;
        say("ugiok")
    }

    fn set_option(&mut self, name: &str, value: &str) -> Result<(), String> {
        if self.settings.set(name, value)? == Change::NeedsNewSolver {
            self.solver = None;
            self.search.iter_mut().for_each(|search| search.is_outdated = true);
        }
        Ok(())
    }

    /// The solver, with its memory claimed, so that the first move does not pay for that.
    fn take_solver(&mut self) -> Result<Solver, Failure> {
        if let Some(solver) = self.solver.take() {
            return Ok(solver);
        }
        if self.settings.unpack > 0 {
            match (1..=self.settings.unpack).rfind(|&seeds| self.settings.tables.covers(12, seeds)) {
                Some(seeds) => {
                    self.settings.tables.unpack(12, seeds).or_else(|error| complain(&crate::advice::table(&error)))?
                }
                None => complain("there are no tables to unpack")?,
            }
        }
        let mut solver = Solver::new(self.settings.tables.clone(), &self.settings.solver);
        solver.analyse(&Position::START, &Limits::default().with_depth(1))?;
        Ok(solver)
    }

    fn go(&mut self, go: &Go) -> Result<(), Failure> {
        go.complaint.as_deref().map_or(Ok(()), complain)?;
        let game = self.game.clone().unwrap_or_default();
        let Some(&position) = game.last() else {
            complain("there is no valid position to search")?;
            return answer(None);
        };
        let stop = Arc::new(AtomicBool::new(false));
        let limits = think::limits(go, &position, &self.settings).with_stop(stop.clone());
        let multi_pv = self.settings.multi_pv;
        let mut search = Search { stop, infinite: go.infinite, multi_pv, game, is_outdated: false, answer: None };
        if let Some(opponent) = &mut self.settings.opponent {
            search.answer = Some(opponent.choose(&position));
            self.search = Some(search);
            return Ok(());
        }
        let mut solver = self.take_solver()?;
        let events = self.events.clone();
        let work = move || {
            let mut progress = |so_far: &Analysis| drop(events.try_send(Event::Info(think::info(so_far, multi_pv))));
            let analysis = solver.analyse_with_progress(&position, &limits, &mut progress);
            let _ = events.send(Event::Searched(Box::new((solver, analysis))));
        };
        std::thread::Builder::new().stack_size(8 << 20).spawn(work).map_err(no_thread)?;
        self.search = Some(search);
        Ok(())
    }

    fn query(&self, question: &str) -> Result<(), Failure> {
        let truth = |is: bool| if is { "true" } else { "false" };
        // A match runner knows no rules, and asks for moves until the game is over. So an illegal move forfeits it.
        let (position, is_void) = match &self.game {
            Ok(game) => (game.last().copied(), false),
            Err(bad) => (bad.last, true),
        };
        let winner = position.and_then(|position| position.winner().or(is_void.then(|| position.to_move().opponent())));
        let response = match question {
            "p1turn" => truth(position.is_none_or(|position| position.to_move() == Side::South)),
            "gameover" => truth(is_void || winner.is_some()),
            "result" => winner.map_or("none", |side| ["p1win", "p2win"][side as usize]),
            _ => {
                complain("the queries are p1turn, gameover and result")?;
                "unknown"
            }
        };
        say(&format!("response {response}"))
    }

    fn obey(&mut self, command: Command) -> Result<(), Failure> {
        match command {
            Command::Ugi => self.introduce()?,
            Command::IsReady => {
                if self.search.is_none() && self.settings.opponent.is_none() {
                    self.solver = Some(self.take_solver()?);
                }
                say("readyok")?;
            }
            // Proofs hold in every game, so the hash table is kept.
            Command::NewGame => self.game = Ok(vec![Position::START]),
            Command::SetOption { name, value } => self.set_option(&name, &value).or_else(|error| complain(&error))?,
            Command::Position(game) => {
                game.as_ref().err().map_or(Ok(()), |bad| complain(&format!("position: {}", bad.cause)))?;
                self.game = game;
            }
            Command::Go(go) => self.go(&go)?,
            Command::Stop => self.stop(),
            Command::Query(question) => self.query(&question)?,
            Command::Quit => self.quitting = true,
            Command::Invalid(error) => complain(&error)?,
        }
        Ok(())
    }

    fn stop(&self) {
        self.search.iter().for_each(|search| search.stop.store(true, Ordering::Relaxed));
    }

    /// Carries out waiting commands in order, up to a `go` that must wait for the search before it.
    fn advance(&mut self) -> Result<(), Failure> {
        loop {
            if let Some(search) = &self.search {
                let blocked = matches!(self.waiting.front(), Some(Command::Go(_)));
                let abandoned = search.infinite && (blocked || (self.input_ended && self.waiting.is_empty()));
                if abandoned || self.quitting || self.waiting.len() > MAX_WAITING {
                    self.stop();
                }
                if let Some(best) = search.answer.filter(|_| !search.infinite || search.stop.load(Ordering::Relaxed)) {
                    self.search = None;
                    answer(best)?;
                } else if blocked {
                    return Ok(());
                }
            }
            let Some(command) = self.waiting.pop_front() else { return Ok(()) };
            self.obey(command)?;
        }
    }

    fn handle(&mut self, event: Event) -> Result<(), Failure> {
        match event {
            Event::Command(Command::IsReady) if self.search.is_some() => say("readyok")?,
            Event::Command(command) => {
                // These two do not wait their turn to end the search.
                self.quitting |= command == Command::Quit;
                if command == Command::Stop {
                    self.stop();
                }
                self.waiting.push_back(command);
            }
            Event::EndOfInput => self.input_ended = true,
            Event::Info(line) => say(&line)?,
            Event::Searched(searched) => {
                let (solver, analysis) = *searched;
                let analysis = analysis?;
                if let Some(search) = &mut self.search {
                    say(&think::info(&analysis, search.multi_pv))?;
                    self.solver = (!search.is_outdated).then_some(solver);
                    search.answer = Some(analysis.move_to_play(&search.game));
                }
            }
        }
        self.advance()
    }
}

pub fn run(args: &Args) -> Exit {
    let (events, inbox) = mpsc::sync_channel(64);
    let mut engine = Engine {
        events: events.clone(),
        settings: Settings::new(args.tables.open()?, args.search.options(args.threads), args.level, args.seed),
        solver: None,
        game: Ok(vec![Position::START]),
        search: None,
        waiting: VecDeque::new(),
        input_ended: false,
        quitting: false,
    };
    let reduced = args.reduced;
    let read = move || {
        read_commands(&events, reduced);
        let _ = events.send(Event::EndOfInput);
    };
    std::thread::Builder::new().spawn(read).map_err(no_thread)?;
    for event in inbox {
        engine.handle(event)?;
        if (engine.quitting || engine.input_ended) && engine.search.is_none() {
            break;
        }
    }
    Ok(ExitCode::SUCCESS)
}
