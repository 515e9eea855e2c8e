//! The routes that take games: reading, writing and grading them.

use super::{MAX_PLIES, Request};
use crate::json::{Check, GameTree, GradedLine, OfGame, Record};
use crate::parameters::Parameters;
use crate::reply::{Body, Job, Refusal, Search, Step, send_progress};
use kauri_analysis::{Analyser, Limits};
use kauri_grading::Grader;
use kauri_records::{Game, RecordError, Records};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::time::Duration;

/// The same default as on the command line.
const CHECK_TIME: Duration = Duration::from_secs(1);
/// The most bytes of a record: several hundred games.
pub const MAX_RECORD: usize = 256 << 10;
/// The most bytes of a game as JSON: 40,000 moves.
pub const MAX_TREE: usize = 4 << 20;
/// The most games of one request.
pub const MAX_GAMES: usize = 500;

fn too_many() -> Refusal {
    Refusal::TooLarge(format!(
        "the record has more than {MAX_GAMES} games or {MAX_PLIES} plies; split it, or use kauri check"
    ))
}

/// The games of a record. Those that cannot be read keep their places.
fn read_games(body: &[u8], reduced: bool) -> Result<Vec<Result<Game, RecordError>>, Refusal> {
    let mut records = Records::new(body).reduced(reduced);
    let mut games = Vec::new();
    let mut plies = 0;
    while let Some(game) = records.next() {
        match &game {
            Ok(game) => plies += game.plies.len(),
            Err(error) if records.met_limit() => return Err(Refusal::TooLarge(error.to_string())),
            Err(_) => {}
        }
        games.push(game);
        if games.len() > MAX_GAMES || plies > MAX_PLIES {
            return Err(too_many());
        }
    }
    Ok(games)
}

fn read_json<T: DeserializeOwned>(body: &[u8]) -> Result<T, Refusal> {
    let refusal = |error: serde_json::Error| format!("the body: {}", kauri_rules::printable(&error.to_string(), 200));
    serde_json::from_slice(body).map_err(|error| Refusal::BadInput(refusal(error)))
}

pub fn read(Request { query, body, .. }: Request) -> Result<Step, Refusal> {
    let reduced = Parameters::read(&query, &["reduced"])?.switch("reduced", false)?;
    let form = |game: &Result<Game, RecordError>| match game {
        Ok(game) => OfGame::Read(Record::new(game)),
        Err(error) => OfGame::Unread(error.into()),
    };
    Ok(Step::look_up(move || Ok(Step::json(&read_games(&body, reduced)?.iter().map(form).collect::<Vec<_>>()))))
}

pub fn write(Request { query, body, .. }: Request) -> Result<Step, Refusal> {
    let reduced = Parameters::read(&query, &["reduced"])?.switch("reduced", false)?;
    Ok(Step::look_up(move || {
        let game = read_json::<GameTree>(&body)?.game(reduced).map_err(Refusal::BadInput)?;
        Ok(Step::Done(Body::text(game.to_string())))
    }))
}

#[derive(Serialize)]
struct Checked {
    #[serde(flatten)]
    check: Check,
    /// The request's search time ran out before this game was done.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    out_of_time: bool,
}

#[derive(Serialize)]
struct Graded {
    graded: usize,
    positions: usize,
}

fn check_all(games: &[Result<Game, RecordError>], time: Duration, job: Job) -> Result<Vec<OfGame<Checked>>, Refusal> {
    let limits = Limits::default().with_time(time).with_stop(job.stop);
    let positions = games.iter().flatten().map(|game| game.plies.len() + 1).sum();
    let mut earlier = 0;
    let mut checked = Vec::new();
    for game in games {
        checked.push(match game {
            Err(error) => OfGame::Unread(error.into()),
            Ok(game) => {
                let report = &mut |done, _| send_progress(job.lines, Graded { graded: earlier + done, positions });
                let grading = Grader::new(job.analyser, game, &limits).grade(report)?;
                earlier += game.plies.len() + 1;
                let out_of_time = !time.is_zero() && limits.is_stopped(&**job.analyser.host());
                OfGame::Read(Checked { check: Check::new(game, &grading), out_of_time })
            }
        });
    }
    Ok(checked)
}

pub fn check(Request { api, query, body }: Request) -> Result<Step, Refusal> {
    let parameters = Parameters::read(&query, &["time", "reduced", "partial", "progress"])?;
    let time = parameters.time(CHECK_TIME, api.max_time)?;
    let reduced = parameters.switch("reduced", false)?;
    let partial = parameters.switch("partial", false)?;
    let streamed = parameters.switch("progress", false)?;
    Ok(Step::look_up(move || {
        let games = read_games(&body, reduced)?;
        if let Some(error) = games.iter().find_map(|game| game.as_ref().err()).filter(|_| !partial) {
            return Err(Refusal::bad_input(error));
        }
        let run = move |job: Job| Ok(Body::answer(&check_all(&games, time, job)?, streamed));
        Ok(Step::Search(Search { streamed, always_answers: true, run: Box::new(run) }))
    }))
}

/// Grades a line again, searching around one move only, so that a long review is many short requests.
pub fn review(Request { api, query, body }: Request) -> Result<Step, Refusal> {
    let parameters = Parameters::read(&query, &["ply", "time", "reduced", "progress"])?;
    let ply = parameters.get("ply").map(str::parse::<std::num::NonZero<u16>>).transpose();
    let ply = ply.map_err(|_| parameters.wrong("ply", "the number of a move of the line, from 1"))?;
    let time = parameters.time(CHECK_TIME, api.max_time)?;
    let reduced = parameters.switch("reduced", false)?;
    let streamed = parameters.switch("progress", false)?;
    Ok(Step::look_up(move || {
        let line: GradedLine = read_json(&body)?;
        let game = line.game(reduced).map_err(Refusal::BadInput)?;
        let earlier = line.earlier().map_err(Refusal::BadInput)?;
        let searched = ply.map(|ply| usize::from(ply.get())).map_or(0..0, |ply| ply - 1..ply + 1);
        if game.plies.len() > MAX_PLIES {
            return Err(too_many());
        } else if searched.end > game.plies.len() + 1 {
            return Err(Refusal::BadInput(format!("ply: the line has only {} moves", game.plies.len())));
        }
        let grade = move |analyser: &mut Analyser, limits: Limits| {
            let grading =
                Grader::new(analyser, &game, &limits).going_on_from(&earlier, searched).grade(&mut |_, _| {})?;
            Ok(Body::answer(&Check::new(&game, &grading), streamed))
        };
        let limits = Limits::default().with_time(time);
        if ply.is_none() {
            return grade(&mut api.analyser(), limits).map(Step::Done);
        }
        let run = move |job: Job| grade(job.analyser, limits.with_stop(job.stop));
        Ok(Step::Search(Search { streamed, always_answers: true, run: Box::new(run) }))
    }))
}
