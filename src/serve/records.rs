//! The routes that take a record: `/api/read` and `/api/check`.

use super::Server;
use super::api::look_up;
use super::parameters::Parameters;
use super::reply::{self, Refusal, Reply};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::StatusCode;
use hyper::body::{Body, Bytes, Incoming};
use kauri_solver::json::{Check, Record};
use kauri_solver::{Game, Limits, RecordError, Records};
use serde::Serialize;
use serde_json::json;
use std::sync::atomic::Ordering;
use std::time::Duration;

/// The same default as on the command line.
const CHECK_TIME: Duration = Duration::from_secs(1);

/// The most bytes of a record: several hundred games.
pub const MAX_BODY: usize = 256 << 10;
/// The most games and plies of one request, which bound the size of its reply.
pub const MAX_GAMES: usize = 500;
pub const MAX_PLIES: usize = 10_000;

fn too_large(what: String) -> Refusal {
    Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, format!("the record {what}; split it, or use kauri check"))
}

pub async fn read_body(body: &mut Incoming, patience: Duration) -> Result<Bytes, Refusal> {
    let oversized = || too_large(format!("is larger than {} KiB", MAX_BODY >> 10));
    if body.size_hint().lower() > MAX_BODY as u64 {
        return Err(oversized());
    }
    match tokio::time::timeout(patience, Limited::new(body, MAX_BODY).collect()).await {
        Ok(Ok(body)) => Ok(body.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(oversized()),
        Ok(Err(error)) => Err(Refusal::bad_input(format!("cannot read the body: {error}"))),
        Err(_) => Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, "the body took too long to arrive")),
    }
}

/// The games of a record. With `partial`, those that cannot be read keep their places instead of refusing the lot.
fn read_games(body: &[u8], reduced: bool, partial: bool) -> Result<Vec<Result<Game, RecordError>>, Refusal> {
    let (mut records, mut games, mut plies) = (Records::new(body).reduced(reduced), Vec::new(), 0);
    while let Some(game) = records.next() {
        match &game {
            Ok(game) => plies += game.plies.len(),
            Err(error) if records.met_limit() => {
                return Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, error.to_string()));
            }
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

pub async fn check(server: &Server, query: &str, body: Bytes) -> Result<Reply, Refusal> {
    let parameters = Parameters::read(query, &["time", "reduced", "partial", "progress"])?;
    let time = parameters.time(CHECK_TIME, server.max_time)?;
    let (reduced, partial) = (parameters.switch("reduced", false)?, parameters.switch("partial", false)?);
    let streamed = parameters.switch("progress", false)?;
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

pub async fn read(query: &str, body: Bytes) -> Result<Reply, Refusal> {
    let reduced = Parameters::read(query, &["reduced"])?.switch("reduced", false)?;
    look_up(move || {
        let form = |game: &Result<Game, _>| {
            game.as_ref().map_or_else(crate::json::unread_game, |game| json!(Record::new(game)))
        };
        Ok(reply::json(reply::encode(&read_games(&body, reduced, true)?.iter().map(form).collect::<Vec<_>>())))
    })
    .await
}
