//! `kauri audit`.

mod args;
mod client;
mod files;
mod process;
mod report;

pub use args::Args;

use crate::draw::STRONG;
use crate::failure::{Exit, FOUND, Failure, even_if_unread, note};
use crate::interrupt::{self, INTERRUPTED};
use args::Kind;
use client::{Client, Fault, Halt};
use files::Archive;
use indicatif::ProgressBar;
use kauri_solver::audit::{AuditError, Judge, Match, SampleKind, Sampler, Trial};
use kauri_solver::json::Audit;
use kauri_solver::{Limits, Opponent, Position, Side, Solver, Tables};
use serde_json::json;
use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// Why an audit ends early. What was measured until then is still reported.
enum Stop {
    Halt(Halt),
    Failure(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Stop {
        Stop::Failure(failure)
    }
}

impl From<AuditError<Halt>> for Stop {
    fn from(error: AuditError<Halt>) -> Stop {
        match error {
            AuditError::Player(halt) => Stop::Halt(halt),
            AuditError::Table(error) => Stop::Failure(error.into()),
            // The client reports illegal moves itself.
            _ => Stop::Halt(Halt::Interrupted),
        }
    }
}

/// What is to be measured, and the figures so far.
enum Plan {
    File(Vec<Position>, Trial),
    Sample(Box<Sampler>, Trial),
    Games(Archive, Match),
}

/// Plays, grades and saves one game. One that is cut short is saved too.
fn play(
    games: &mut Match,
    archive: &mut Archive,
    judge: &mut Judge,
    client: &mut Client,
    args: &Args,
    index: u32,
) -> Result<(), Stop> {
    let (mut game, side) = Match::opening(args.seed, index, args.opening);
    let own_name = args.level.map_or("kauri audit".to_owned(), |level| format!("kauri level {}", level.number()));
    let name = |seat: Side| if seat == side { client.name.clone() } else { own_name.clone() };
    let tags = [("Round", (index + 1).to_string()), ("South", name(Side::South)), ("North", name(Side::North))];
    game.tags = tags.map(|(tag, value)| (tag.to_owned(), value)).into();
    let own_time = args.own_time.or(args.judge_nodes.is_none().then_some(Duration::from_millis(100)));
    match games.play(judge, client, side, own_time, &mut game) {
        Ok(grading) => Ok(archive.save(&grading.annotate(game))?),
        Err(error) => {
            let why = if let AuditError::Player(Halt::Fault(fault)) = &error {
                fault.message.as_str()
            } else {
                "the audit was stopped"
            };
            game.tags.push(("Termination".into(), why.into()));
            archive.save(&game)?;
            Err(error.into())
        }
    }
}

impl Plan {
    /// Finds every fault of the input before the engine is started.
    fn new(args: &Args, tables: &Arc<Tables>, stop: Arc<AtomicBool>) -> Result<Plan, Failure> {
        let trial = Trial::new(args.engines.len());
        if args.engines.len() > if args.games.is_some() { 1 } else { 2 } {
            return Err(Failure::Input("an audit compares at most two engines, and --games takes one".into()));
        } else if args.games.is_some() {
            let games = args.level.map_or(Match::default(), |level| Match::against(Opponent::new(level, args.seed)));
            return Ok(Plan::Games(Archive::open(&args.records)?, games));
        } else if let Some(path) = &args.positions {
            return Ok(Plan::File(files::read_positions(path, args.reduced)?, trial));
        }
        let remedy = format!("build some with: kauri build{}", args.tables.dir.repeated());
        let kind = match (args.sample, tables.covers(12, 0)) {
            (Kind::Table, false) => return Err(Failure::Resource(format!("there are no tables to sample; {remedy}"))),
            (Kind::Both, false) => {
                if !args.tables.no_tables {
                    note(&format!("note: there are no tables, so all positions are mid-game ones; {remedy}"));
                }
                SampleKind::Midgame
            }
            (Kind::Table, true) => SampleKind::Table,
            (Kind::Both, true) => SampleKind::Both,
            (Kind::Midgame, _) => SampleKind::Midgame,
            (Kind::Hard, _) => SampleKind::Hard,
        };
        Ok(Plan::Sample(Box::new(Sampler::new(kind, args.seed, tables.clone()).with_stop(stop)), trial))
    }

    fn steps(&self, args: &Args) -> u32 {
        if let Plan::File(positions, _) = self { positions.len() as u32 } else { args.games.unwrap_or(args.count) }
    }

    fn step(&mut self, judge: &mut Judge, clients: &mut [Client], args: &Args, index: u32) -> Result<(), Stop> {
        let (case, trial) = match self {
            Plan::File(positions, trial) => (judge.prove::<Halt>(&positions[index as usize])?, trial),
            Plan::Sample(sampler, trial) => {
                let exhausted =
                    || Failure::Input(format!("only {index} different positions were found; lower --count"));
                (judge.case::<Halt>(sampler.next().ok_or_else(exhausted)?.map_err(Failure::from)?)?, trial)
            }
            Plan::Games(archive, games) => return play(games, archive, judge, &mut clients[0], args, index),
        };
        let Some(case) = case else {
            trial.not_won += 1;
            return Ok(());
        };
        let moves = clients.iter_mut().map(|client| case.ask(client)).collect::<Result<Vec<_>, _>>()?;
        Ok(trial.add::<Halt>(judge, case, &moves)?)
    }

    fn report(&self, args: &Args, names: &[String], stop: Option<&Stop>) -> std::io::Result<()> {
        if args.json {
            let mut object = match self {
                Plan::File(_, trial) | Plan::Sample(_, trial) => json!(Audit::of_trial(trial, names, args.rows)),
                Plan::Games(_, games) => json!(Audit::from(games)),
            };
            if let Plan::Games(archive, _) = self {
                object["records"] = json!(archive.name);
                object["engine"] = json!(names[0]);
            }
            object["seed"] = args.seed.into();
            object["complete"] = stop.is_none().into();
            object["fault"] = if let Some(Stop::Halt(Halt::Fault(fault))) = stop { json!(fault) } else { ().into() };
            return crate::json::write_line(&mut std::io::stdout(), &object);
        }
        let out = &mut anstream::stdout();
        let early = if stop.is_some() { " (the audit ended early)" } else { "" };
        let flags = args.tables.repeated();
        match self {
            Plan::File(_, trial) | Plan::Sample(_, trial) if !trial.rows.is_empty() => {
                if args.rows || names.len() > 1 {
                    report::rows(out, trial)?;
                }
                for (at, (tally, name)) in trial.tallies.iter().zip(names).enumerate() {
                    let place = if names.len() > 1 { ["First: ", "\nSecond: "][at] } else { "" };
                    writeln!(out, "{STRONG}{place}{name}{STRONG:#}{early}\n")?;
                    report::positions(out, tally, trial.not_won)?;
                    report::mistakes(out, &tally.mistakes, &flags)?;
                }
                trial.paired().into_iter().try_for_each(|paired| report::paired(out, paired))?;
            }
            Plan::Games(archive, games) if !games.lengths.is_empty() => {
                writeln!(out, "{STRONG}{}{STRONG:#}{early}\n", names[0])?;
                report::games(out, games, &archive.name)?;
                report::mistakes(out, &games.mistakes, &flags)?;
            }
            _ => {}
        }
        Ok(())
    }
}

pub fn run(args: &Args) -> Exit {
    let tables = args.tables.open()?;
    // Once engines run, a signal must let them be ended too.
    let has_no_engines = Arc::new(AtomicBool::new(true));
    let interrupted = Arc::default();
    interrupt::exit_while(&has_no_engines)?;
    interrupt::set_on_signal(&interrupted)?;
    let mut plan = Plan::new(args, &tables, interrupted.clone())?;
    let mut limits = Limits::default().with_stop(interrupted.clone());
    let mut options = args.search.options(args.threads);
    if args.judge_nodes.is_some() {
        limits.nodes = args.judge_nodes;
        options.threads = 1;
    } else {
        limits.time = args.time.or(Some(Duration::from_millis(if args.games.is_some() { 100 } else { 1000 })));
    }
    let mut judge = Judge::new(Solver::new(tables, &options), limits);
    has_no_engines.store(false, Relaxed);
    let clients = args.engines.iter().map(|command| Client::start(command, args, interrupted.clone()));
    let mut clients = clients.collect::<Result<Vec<_>, _>>()?;

    let steps = plan.steps(args);
    let bar = ProgressBar::new(steps.into());
    let result =
        clients.iter_mut().try_for_each(|client| client.greet(&args.options)).map_err(Stop::Halt).and_then(|()| {
            (0..steps).try_for_each(|index| plan.step(&mut judge, &mut clients, args, index).map(|()| bar.inc(1)))
        });
    let result = result.map_err(|stop| if interrupted.load(Relaxed) { Stop::Halt(Halt::Interrupted) } else { stop });
    bar.finish_and_clear();
    let names: Vec<String> = clients.iter().map(|client| client.name.clone()).collect();
    // An engine takes any process started after it for a stray of its own.
    clients.into_iter().rev().for_each(drop);

    even_if_unread(plan.report(args, &names, result.as_ref().err()))?;
    let blunders = match (result, &plan) {
        (Err(Stop::Failure(failure)), _) => return Err(failure),
        (Err(Stop::Halt(Halt::Interrupted)), _) => return Ok(ExitCode::from(INTERRUPTED)),
        (Err(Stop::Halt(Halt::Fault(Fault { message, position, engine, .. }))), _) => {
            let place = position.map_or(String::new(), |position| format!("\n  in the position {position}"));
            let who = if names.len() > 1 { format!("{engine}: ") } else { String::new() };
            return Err(Failure::Input(who + &message + &place));
        }
        (Ok(()), Plan::File(_, trial)) if trial.rows.is_empty() => {
            return Err(Failure::Input(
                "no position of the file is open and proved won, so nothing was measured; try a longer --time".into(),
            ));
        }
        (Ok(()), Plan::File(_, trial) | Plan::Sample(_, trial)) => {
            trial.tallies.iter().map(|tally| tally.all.thrown).sum()
        }
        (Ok(()), Plan::Games(_, games)) => games.thrown,
    };
    Ok(if args.strict && blunders > 0 { ExitCode::from(FOUND) } else { ExitCode::SUCCESS })
}
