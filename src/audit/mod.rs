//! `kauri audit`.

mod args;
mod client;
mod files;
mod process;
mod report;

pub use args::Args;

use crate::draw::STRONG;
use crate::failure::{Exit, FOUND, Failure, note};
use crate::interrupt::{self, INTERRUPTED};
use args::Kind;
use client::{Client, Fault, Halt};
use files::Archive;
use indicatif::ProgressBar;
use kauri_solver::audit::{AuditError, Judge, Match, SampleKind, Sampler, Tally};
use kauri_solver::json::Audit;
use kauri_solver::{Limits, Position, Side, Solver, Tables};
use serde_json::json;
use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;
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
    File(Vec<Position>, Tally),
    Sample(Box<Sampler>, Tally),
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
    let name = |seat: Side| if seat == side { client.name.clone() } else { "kauri audit".to_owned() };
    let tags = [("Round", (index + 1).to_string()), ("South", name(Side::South)), ("North", name(Side::North))];
    game.tags = tags.map(|(tag, value)| (tag.to_owned(), value)).into();
    match games.play(judge, client, side, Some(args.own_time), &mut game) {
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
    fn new(args: &Args, tables: &Arc<Tables>) -> Result<Plan, Failure> {
        if args.games.is_some() {
            return Ok(Plan::Games(Archive::open(&args.records)?, Match::default()));
        } else if let Some(path) = &args.positions {
            return Ok(Plan::File(files::read_positions(path)?, Tally::default()));
        }
        let remedy = format!("build some with: kauri build{}", args.tables.repeated());
        let kind = match (args.sample, tables.covers(12, 0)) {
            (Kind::Table, false) => return Err(Failure::Resource(format!("there are no tables to sample; {remedy}"))),
            (Kind::Both, false) => {
                note(&format!("note: there are no tables, so all positions are mid-game ones; {remedy}"));
                SampleKind::Midgame
            }
            (Kind::Table, true) => SampleKind::Table,
            (Kind::Both, true) => SampleKind::Both,
            (Kind::Midgame, _) => SampleKind::Midgame,
        };
        Ok(Plan::Sample(Box::new(Sampler::new(kind, args.seed, tables.clone())), Tally::default()))
    }

    fn steps(&self, args: &Args) -> u32 {
        if let Plan::File(positions, _) = self { positions.len() as u32 } else { args.games.unwrap_or(args.count) }
    }

    fn step(&mut self, judge: &mut Judge, client: &mut Client, args: &Args, index: u32) -> Result<(), Stop> {
        match self {
            Plan::File(positions, tally) => Ok(tally.prove_and_test(judge, client, &positions[index as usize])?),
            Plan::Sample(sampler, tally) => {
                let exhausted =
                    || Failure::Input(format!("only {index} different positions were found; lower --count"));
                Ok(tally.test(judge, client, &sampler.next().ok_or_else(exhausted)?.map_err(Failure::from)?)?)
            }
            Plan::Games(archive, games) => play(games, archive, judge, client, args, index),
        }
    }

    fn report(&self, args: &Args, name: &str, stop: Option<&Stop>) -> Result<(), Failure> {
        if args.json {
            let mut object = match self {
                Plan::File(_, tally) | Plan::Sample(_, tally) => json!(Audit::from(tally)),
                Plan::Games(_, games) => json!(Audit::from(games)),
            };
            if let Plan::Games(archive, _) = self {
                object["records"] = json!(archive.name);
            }
            (object["engine"], object["seed"], object["complete"]) =
                (name.into(), args.seed.into(), stop.is_none().into());
            object["fault"] = if let Some(Stop::Halt(Halt::Fault(fault))) = stop { json!(fault) } else { ().into() };
            return Ok(crate::json::write_line(&mut std::io::stdout(), &object)?);
        }
        let mut out = anstream::stdout();
        let heading =
            format!("{STRONG}{name}{STRONG:#}{}\n", if stop.is_some() { " (the audit ended early)" } else { "" });
        let mistakes = match self {
            Plan::File(_, tally) | Plan::Sample(_, tally) if !tally.groups.is_empty() => {
                writeln!(out, "{heading}")?;
                report::positions(&mut out, tally)?;
                &tally.mistakes
            }
            Plan::Games(archive, games) if !games.lengths.is_empty() => {
                writeln!(out, "{heading}")?;
                report::games(&mut out, games, &archive.name)?;
                &games.mistakes
            }
            _ => return Ok(()),
        };
        Ok(report::mistakes(&mut out, mistakes, &args.tables.repeated())?)
    }
}

pub fn run(args: &Args) -> Exit {
    let tables = args.tables.open()?;
    let mut plan = Plan::new(args, &tables)?;
    let interrupted = interrupt::flag(|_| false)
        .map_err(|error| Failure::Resource(format!("cannot catch Ctrl-C, which must end the engine too: {error}")))?;
    let time = args.time.unwrap_or(Duration::from_millis(if args.games.is_some() { 100 } else { 1000 }));
    let solver = Solver::new(tables, &args.search.options(args.threads));
    let mut judge = Judge::new(solver, Limits::time(time).with_stop(interrupted.clone()));
    let mut client = Client::start(args, interrupted)?;

    let steps = plan.steps(args);
    let bar = ProgressBar::new(steps.into());
    let result = client.greet(&args.options).map_err(Stop::Halt).and_then(|()| {
        (0..steps).try_for_each(|index| plan.step(&mut judge, &mut client, args, index).map(|()| bar.inc(1)))
    });
    bar.finish_and_clear();
    let name = client.name.clone();
    drop(client);

    plan.report(args, &name, result.as_ref().err())?;
    let blunders = match (result, &plan) {
        (Err(Stop::Failure(failure)), _) => return Err(failure),
        (Err(Stop::Halt(Halt::Interrupted)), _) => return Ok(ExitCode::from(INTERRUPTED)),
        (Err(Stop::Halt(Halt::Fault(Fault { message, position, .. }))), _) => {
            let place = position.map_or(String::new(), |position| format!("\n  in the position {position}"));
            return Err(Failure::Input(message + &place));
        }
        (Ok(()), Plan::File(_, tally)) if tally.groups.is_empty() => {
            return Err(Failure::Input(
                "no position of the file is open and proved won, so nothing was measured; try a longer --time".into(),
            ));
        }
        (Ok(()), Plan::File(_, tally) | Plan::Sample(_, tally)) => tally.all.thrown,
        (Ok(()), Plan::Games(_, games)) => games.thrown,
    };
    Ok(if args.strict && blunders > 0 { ExitCode::from(FOUND) } else { ExitCode::SUCCESS })
}
