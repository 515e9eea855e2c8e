//! The routes under `/api` that ask about a position or the server. Their parameters and fields are part of the public contract.

use super::Server;
use super::connection::MAX_CONNECTIONS;
use super::parameters::Parameters;
use super::records::{MAX_BODY, MAX_GAMES, MAX_PLIES};
use super::reply::{self, Refusal, Reply};
use super::searches::encode_answer;
use super::study::MAX_CERTIFICATE;
use hyper::StatusCode;
use kauri_solver::json::Query;
use kauri_solver::{Game, Limits, Move, Outcome, Position, Side, Source};
use kauri_tablegen::TableId;
use serde_json::json;
use std::time::Duration;

/// The same default as on the command line.
const QUERY_TIME: Duration = Duration::from_secs(10);

/// Reads tables away from the thread that serves the connections.
pub async fn look_up<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    tokio::task::spawn_blocking(work).await.map_err(Refusal::internal)?
}

/// The game that the `moves` parameter makes from `start`.
fn played(start: Position, parameters: &Parameters) -> Result<Game, Refusal> {
    let moves = parameters.get("moves").unwrap_or_default();
    if moves.chars().filter_map(Move::from_letter).count() > MAX_PLIES {
        return Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, format!("moves: there are more than {MAX_PLIES}")));
    }
    start.play_line(moves).map_err(|error| Refusal::bad_input(format!("moves: {error}")))?;
    let mut game = Game::new(start);
    moves.chars().filter_map(Move::from_letter).try_for_each(|chosen| game.play(chosen)).map_err(Refusal::bad_input)?;
    Ok(game)
}

pub async fn query(server: &Server, query: &str) -> Result<Reply, Refusal> {
    let parameters =
        Parameters::read(query, &["position", "moves", "time", "reduced", "line", "position_only", "progress"])?;
    let (start, passed) = parameters.position()?;
    let game = played(start, &parameters)?;
    let position = game.end();
    let passed = game.plies.last().map_or(passed, |last| last.played.side() == position.to_move());
    let time = parameters.time(QUERY_TIME, server.max_time)?;
    let streamed = parameters.switch("progress", false)?;
    let (line, position_only) = (parameters.switch("line", true)?, parameters.switch("position_only", false)?);

    // What needs no search takes no place among the searches, and so is never refused or kept waiting by them.
    let answers = server.answers.clone();
    let known = match answers.recall(&position, line) {
        Some(known) => known,
        None => look_up(move || Ok(answers.analyse(&position, line)?)).await?,
    };
    // A line that leaves the book takes a search to finish.
    let complete = known.outcome.is_some()
        && (known.source != Source::Book || !line || position_only)
        && (position_only || known.moves.iter().all(|m| m.outcome.is_some()));
    if time.is_zero() || complete {
        let answer = encode_answer(Query::new(&known, passed), streamed);
        return Ok(if streamed { reply::whole(reply::JSON_LINES, answer) } else { reply::json(answer) });
    }
    let search = server.searches.run(streamed, move |solver, job| {
        let limits = Limits::time(time).with_stop(job.stop.clone()).with_line(line).with_position_only(position_only);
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
    let decided = position.winner().map(|winner| Outcome::win_if(winner == position.to_move()));
    Ok(reply::json(reply::encode(&json!({
        "position": position.to_string(),
        "to_move": position.to_move().name(),
        "passed": passed,
        "source": probe.map(|_| "table").or(decided.map(|_| "rules")).unwrap_or("none"),
        "outcome": Outcome::name_or_unknown(probe.map(|probe| probe.outcome).or(decided)),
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

pub async fn stats(server: &Server, query: &str) -> Result<Reply, Refusal> {
    let partial = Parameters::read(query, &["partial"])?.switch("partial", false)?;
    let tables = server.tables.clone();
    look_up(move || {
        let each = TableId::all().filter_map(|id| match kauri_tablegen::table_stats(tables.dir(), id) {
            Ok(stats) => Some(Ok(crate::json::table_stats(&stats?))),
            Err(error) if partial => Some(Ok(json!({"error": crate::advice::table(&error)}))),
            Err(error) => Some(Err(error)),
        });
        Ok(reply::json(reply::encode(&each.collect::<Result<Vec<_>, _>>()?)))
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
        "max_certificate_bytes": MAX_CERTIFICATE,
        "build_command": server.build_command,
        "max_connections": MAX_CONNECTIONS,
        "max_searches": server.searches.most,
        "hash_bytes": server.searches.options().hash_bytes,
        "searches": server.searches.running(),
    }))))
}
