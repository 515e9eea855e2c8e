//! The routes under `/api`. Their parameters and fields are part of the public contract.

use super::Server;
use super::connection::{MAX_CONNECTIONS, PATIENCE};
use super::parameters::Parameters;
use super::reply::{self, Refusal, Reply};
use super::searches::encode_answer;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::StatusCode;
use hyper::body::{Body, Bytes, Incoming};
use kauri_solver::json::{Check, Query};
use kauri_solver::{Game, Limits, Move, Outcome, Position, RecordError, Records, Side, Source};
use serde::Serialize;
use serde_json::json;
use std::sync::atomic::Ordering;
use std::time::Duration;

/// The same defaults as on the command line.
const QUERY_TIME: Duration = Duration::from_secs(10);
const CHECK_TIME: Duration = Duration::from_secs(1);

/// The most bytes of a record: several hundred games.
const MAX_BODY: usize = 256 << 10;
/// The most games and plies of one request, which bound the size of its reply.
const MAX_GAMES: usize = 500;
const MAX_PLIES: usize = 10_000;

/// Reads tables away from the thread that serves the connections.
async fn look_up<T: Send + 'static>(work: impl FnOnce() -> Result<T, Refusal> + Send + 'static) -> Result<T, Refusal> {
    tokio::task::spawn_blocking(work).await.map_err(Refusal::internal)?
}

/// The game that the `moves` parameter makes from `start`.
fn played(start: Position, parameters: &Parameters) -> Result<Game, Refusal> {
    let moves = parameters.get("moves").unwrap_or_default();
    start.play_line(moves).map_err(|error| Refusal::bad_input(format!("moves: {error}")))?;
    let mut game = Game::new(start);
    moves.chars().filter_map(Move::from_letter).try_for_each(|chosen| game.play(chosen)).map_err(Refusal::bad_input)?;
    if game.plies.len() > MAX_PLIES {
        return Err(Refusal::bad_input(format!("moves: there are more than {MAX_PLIES}")));
    }
    Ok(game)
}

pub async fn query(server: &Server, query: &str) -> Result<Reply, Refusal> {
    let parameters = Parameters::read(query, &["position", "moves", "time", "reduced", "progress"])?;
    let (start, passed) = parameters.position()?;
    let game = played(start, &parameters)?;
    let position = game.end();
    let passed = game.plies.last().map_or(passed, |last| last.played.side() == position.to_move());
    let time = parameters.time(QUERY_TIME, server.max_time)?;
    let streamed = parameters.switch("progress", false)?;

    // What needs no search takes no place among the searches, and so is never refused or kept waiting by them.
    let answers = server.answers.clone();
    let known = match answers.recall(&position) {
        Some(known) => known,
        None => look_up(move || Ok(answers.analyse(&position)?)).await?,
    };
    // A line that leaves the book takes a search to finish.
    let complete =
        known.outcome.is_some() && known.source != Source::Book && known.moves.iter().all(|m| m.outcome.is_some());
    if time.is_zero() || complete {
        let answer = encode_answer(Query::new(&known, passed), streamed);
        return Ok(if streamed { reply::whole(reply::JSON_LINES, answer) } else { reply::json(answer) });
    }
    let search = server.searches.run(streamed, move |solver, job| {
        let limits = Limits::time(time).with_stop(job.stop.clone());
        let report = &mut |so_far: &_| job.progress(Query::new(so_far, passed));
        Ok(Query::new(&solver.analyse_with_progress(&position, &limits, report)?, passed))
    });
    search.await
}

/// One table entry, without the moves and the line that make a query cost many.
pub async fn probe(server: &Server, query: &str) -> Result<Reply, Refusal> {
    let (position, passed) = Parameters::read(query, &["position", "reduced"])?.position()?;
    let tables = server.tables.clone();
    let probe = look_up(move || Ok(tables.probe(&position)?)).await?;
    Ok(reply::json(reply::encode(&json!({
        "position": position.to_string(),
        "to_move": position.to_move().name(),
        "passed": passed,
        "source": if probe.is_some() { "table" } else { "none" },
        "outcome": Outcome::name_or_unknown(probe.map(|probe| probe.outcome)),
        "net": probe.map(|probe| probe.value.net),
        "tiebreak": probe.map(|probe| probe.value.tiebreak.name()),
        "distance": probe.and_then(|probe| probe.distance),
    }))))
}

/// The rules alone: where each move of a line leads.
pub fn replay(query: &str) -> Result<Reply, Refusal> {
    let parameters = Parameters::read(query, &["position", "moves", "reduced"])?;
    let (start, passed) = parameters.position()?;
    let winner = |position: Position| position.winner().map(Side::name);
    let moves = played(start, &parameters)?.plies.into_iter().map(|ply| {
        let (after, won, given) = (ply.sowing.position, ply.sowing.won, ply.sowing.given);
        json!({"move": ply.played.letter(), "position": after.to_string(), "won": won, "given": given, "winner": winner(after)})
    });
    let moves: Vec<_> = moves.collect();
    let answer = json!({"position": start.to_string(), "passed": passed, "winner": winner(start), "moves": moves});
    Ok(reply::json(reply::encode(&answer)))
}

fn too_large(what: String) -> Refusal {
    Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, format!("the record {what}; split it, or use kauri check"))
}

async fn read_body(body: Incoming) -> Result<Bytes, Refusal> {
    let oversized = || too_large(format!("is larger than {} KiB", MAX_BODY >> 10));
    if body.size_hint().lower() > MAX_BODY as u64 {
        return Err(oversized());
    }
    match tokio::time::timeout(PATIENCE, Limited::new(body, MAX_BODY).collect()).await {
        Ok(Ok(body)) => Ok(body.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(oversized()),
        Ok(Err(error)) => Err(Refusal::bad_input(format!("cannot read the body: {error}"))),
        Err(_) => Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, "the body took too long to arrive")),
    }
}

/// The games of a record. With `partial`, those that cannot be read keep their places instead of refusing the lot.
fn read_games(body: &[u8], reduced: bool, partial: bool) -> Result<Vec<Result<Game, RecordError>>, Refusal> {
    let (mut games, mut plies) = (Vec::new(), 0);
    for game in Records::new(body).reduced(reduced) {
        match &game {
            Ok(game) => plies += game.plies.len(),
            Err(error) if !partial => return Err(Refusal::bad_input(error)),
            Err(_) => {}
        }
        games.push(game);
        if games.len() > MAX_GAMES || plies > MAX_PLIES {
            return Err(too_large(format!("has more than {MAX_GAMES} games or {MAX_PLIES} plies")));
        }
    }
    Ok(games)
}

#[derive(Serialize)]
#[serde(untagged)]
enum Checked {
    Game {
        #[serde(flatten)]
        check: Box<Check>,
        /// The request's search time ran out before this game was done.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        out_of_time: bool,
    },
    Unread(serde_json::Value),
}

pub async fn check(server: &Server, query: &str, body: Incoming) -> Result<Reply, Refusal> {
    let parameters = Parameters::read(query, &["time", "reduced", "partial", "progress"])?;
    let time = parameters.time(CHECK_TIME, server.max_time)?;
    let (reduced, partial) = (parameters.switch("reduced", false)?, parameters.switch("partial", false)?);
    let streamed = parameters.switch("progress", false)?;
    let body = read_body(body).await?;
    let games = look_up(move || read_games(&body, reduced, partial)).await?;

    let search = server.searches.run(streamed, move |solver, job| {
        let limits = Limits::time(time).with_stop(job.stop.clone());
        let total: usize = games.iter().flatten().map(|game| game.plies.len() + 1).sum();
        let mut earlier = 0;
        let mut grade = |game: &Game| {
            let report = &mut |done, _| job.progress(json!({"graded": earlier + done, "positions": total}));
            let grading = solver.grade(game, &limits, report)?;
            earlier += game.plies.len() + 1;
            let out_of_time = !time.is_zero() && job.stop.load(Ordering::Relaxed);
            Ok(Checked::Game { check: Box::new(Check::new(game, &grading)), out_of_time })
        };
        let checked = games.iter().map(|game| match game {
            Ok(game) => grade(game),
            Err(error) => Ok(Checked::Unread(crate::json::unread_game(error))),
        });
        checked.collect::<Result<Vec<_>, Refusal>>()
    });
    search.await
}

pub async fn stats(server: &Server, query: &str) -> Result<Reply, Refusal> {
    Parameters::read(query, &[])?;
    let tables = server.tables.clone();
    look_up(move || {
        Ok(reply::json(reply::encode(
            &kauri_tablegen::stats(tables.dir())?.iter().map(crate::json::table_stats).collect::<Vec<_>>(),
        )))
    })
    .await
}

pub fn limits(server: &Server, query: &str) -> Result<Reply, Refusal> {
    Parameters::read(query, &[])?;
    Ok(reply::json(reply::encode(&json!({
        "max_time": server.max_time.as_secs_f64(),
        "max_body_bytes": MAX_BODY,
        "max_games": MAX_GAMES,
        "max_plies": MAX_PLIES,
        "max_connections": MAX_CONNECTIONS,
        "max_searches": server.searches.most,
        "hash_bytes": server.searches.hash_bytes(),
        "searches": server.searches.running(),
    }))))
}
