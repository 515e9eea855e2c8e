//! The routes that ask about a position.

use super::{MAX_PLIES, Request};
use crate::json::{self, Probe, Query, Replay};
use crate::parameters::Parameters;
use crate::reply::{Body, Job, Refusal, Search, Step, send_progress};
use kauri_analysis::{Analysis, Limits, Opponent};
use kauri_records::{Game, Ply};
use kauri_rules::{Move, Position};
use std::time::Duration;

/// The same default as on the command line.
const QUERY_TIME: Duration = Duration::from_secs(10);

/// The game that the `moves` parameter makes from `start`.
fn played(start: Position, parameters: &Parameters) -> Result<Game, Refusal> {
    let text = parameters.get("moves").unwrap_or_default();
    let moves: Vec<Move> = text.chars().filter_map(Move::from_letter).collect();
    if moves.len() > MAX_PLIES {
        return Err(Refusal::TooLarge(format!("moves: there are more than {MAX_PLIES}")));
    }
    start.play_line(text).map_err(|error| Refusal::bad_input(format!("moves: {error}")))?;
    let mut game = Game::new(start);
    moves.into_iter().try_for_each(|chosen| game.play(chosen)).map_err(Refusal::bad_input)?;
    Ok(game)
}

pub fn query(Request { api, query, .. }: Request) -> Result<Step, Refusal> {
    let known = ["position", "moves", "time", "reduced", "line", "position_only", "margin", "progress"];
    let parameters = Parameters::read(&query, &known)?;
    let (start, passed) = parameters.position()?;
    let game = played(start, &parameters)?;
    let position = game.end();
    let passed = game.plies.last().map_or(passed, |last| last.played.side() == position.to_move());
    let time = parameters.time(QUERY_TIME, api.max_time)?;
    let streamed = parameters.switch("progress", false)?;
    let limits = Limits::default()
        .with_line(parameters.switch("line", true)?)
        .with_margin(parameters.switch("margin", false)?)
        .with_position_only(parameters.switch("position_only", false)?);
    let without_search = limits.clone().with_time(Duration::ZERO);

    let search = move |job: Job| {
        let limits = limits.with_time(time).with_stop(job.stop);
        let report = &mut |so_far: &Analysis| send_progress(job.lines, Query::new(so_far, passed));
        let analysis = job.analyser.analyse_with_progress(&position, &limits, report)?;
        Ok(Body::answer(&Query::new(&analysis, passed), streamed))
    };
    // What needs no search takes no place among the searches, and so is never refused or kept waiting by them.
    Ok(Step::look_up(move || {
        let known = api.analyser().analyse(&position, &without_search)?;
        Ok(match known.complete || time.is_zero() {
            true => Step::Done(Body::answer(&Query::new(&known, passed), streamed)),
            false => Step::Search(Search { streamed, always_answers: true, run: Box::new(search) }),
        })
    }))
}

/// One table entry, without the moves and the line that make a query cost many.
pub fn probe(Request { api, query, .. }: Request) -> Result<Step, Refusal> {
    let (position, passed) = Parameters::read(&query, &["position", "reduced"])?.position()?;
    Ok(Step::look_up(move || Ok(Step::json(&Probe::new(&position, passed, api.host.tables().probe(&position)?)))))
}

/// The move of an opponent that is weaker on purpose.
pub fn play(request: Request) -> Result<Step, Refusal> {
    let parameters = Parameters::read(&request.query, &["position", "moves", "level", "seed", "reduced"])?;
    let position = played(parameters.position()?.0, &parameters)?.end();
    let level = parameters.get("level").ok_or_else(|| Refusal::bad_input("the parameter level is missing"))?;
    let level = level.parse().map_err(|_| parameters.wrong("level", "a number from 1 to 6"))?;
    let mut opponent = Opponent::new(level, parameters.seed()?);
    Ok(Step::look_up(move || {
        let chosen = opponent.choose(&position).ok_or_else(|| Refusal::bad_input("the position has no legal move"))?;
        let sowing = position.try_play(chosen).map_err(|error| Refusal::Internal(error.to_string()))?;
        Ok(Step::json(&json::Step::new(&Ply::new(chosen, sowing))))
    }))
}

/// The rules alone: where each move of a line leads.
pub fn replay(request: Request) -> Result<Step, Refusal> {
    let parameters = Parameters::read(&request.query, &["position", "moves", "reduced"])?;
    let (start, passed) = parameters.position()?;
    Ok(Step::json(&Replay::new(&played(start, &parameters)?, passed)))
}
