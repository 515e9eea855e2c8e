//! The routes that ask about a position.

use super::{Api, MAX_PLIES, Request};
use crate::json::{Probe, Query, Replay};
use crate::parameters::Parameters;
use crate::reply::{Body, Job, Refusal, Search, Step, send_progress};
use kauri_analysis::{Analysis, Limits};
use kauri_records::Game;
use kauri_rules::{Move, Position};
use quick_cache::sync::Cache;
use std::sync::Arc;
use std::time::Duration;

/// The same default as on the command line.
const QUERY_TIME: Duration = Duration::from_secs(10);
/// How many answers are kept. Each takes under 1 KiB.
const KEPT: usize = 16_384;

/// What an answer depends on, apart from the time for it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Question {
    position: Position,
    line: bool,
    position_only: bool,
}

/// The latest table answers. A best line reads a few hundred blocks, and costs a hundred times the rest of a request.
pub struct Recent(Cache<Question, Arc<Analysis>>);

impl Default for Recent {
    fn default() -> Recent {
        Recent(Cache::new(KEPT))
    }
}

impl Question {
    fn limits(self, time: Duration) -> Limits {
        Limits::default().with_time(time).with_line(self.line).with_position_only(self.position_only)
    }

    /// What the tables, the book and the rules say.
    fn look_up(self, api: &Api) -> Result<Arc<Analysis>, Refusal> {
        let analysis = Arc::new(api.analyser().analyse(&self.position, &self.limits(Duration::ZERO))?);
        // An answer that lacks anything may grow when a table is built, so it is not kept.
        let has_distances = analysis.distance.is_some() && analysis.moves.iter().all(|m| m.distance.is_some());
        if has_distances && !analysis.line_cut_short {
            api.recent.0.insert(self, analysis.clone());
        }
        Ok(analysis)
    }
}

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
    let known = ["position", "moves", "time", "reduced", "line", "position_only", "progress"];
    let parameters = Parameters::read(&query, &known)?;
    let (start, passed) = parameters.position()?;
    let game = played(start, &parameters)?;
    let position = game.end();
    let passed = game.plies.last().map_or(passed, |last| last.played.side() == position.to_move());
    let time = parameters.time(QUERY_TIME, api.max_time)?;
    let streamed = parameters.switch("progress", false)?;
    let question = Question {
        position,
        line: parameters.switch("line", true)?,
        position_only: parameters.switch("position_only", false)?,
    };

    let search = move |job: Job| {
        let limits = question.limits(time).with_stop(job.stop);
        let report = &mut |so_far: &Analysis| send_progress(job.lines, Query::new(so_far, passed));
        let analysis = job.analyser.analyse_with_progress(&position, &limits, report)?;
        Ok(Body::answer(&Query::new(&analysis, passed), streamed))
    };
    // What needs no search takes no place among the searches, and so is never refused or kept waiting by them.
    let go_on = move |known: &Analysis| match known.complete || time.is_zero() {
        true => Step::Done(Body::answer(&Query::new(known, passed), streamed)),
        false => Step::Search(Search { streamed, always_answers: true, run: Box::new(search) }),
    };
    Ok(match api.recent.0.get(&question) {
        Some(known) => go_on(&known),
        None => Step::look_up(move || Ok(go_on(&*question.look_up(&api)?))),
    })
}

/// One table entry, without the moves and the line that make a query cost many.
pub fn probe(Request { api, query, .. }: Request) -> Result<Step, Refusal> {
    let (position, passed) = Parameters::read(&query, &["position", "reduced"])?.position()?;
    Ok(Step::look_up(move || Ok(Step::json(&Probe::new(&position, passed, api.host.tables().probe(&position)?)))))
}

/// The rules alone: where each move of a line leads.
pub fn replay(request: Request) -> Result<Step, Refusal> {
    let parameters = Parameters::read(&request.query, &["position", "moves", "reduced"])?;
    let (start, passed) = parameters.position()?;
    Ok(Step::json(&Replay::new(&played(start, &parameters)?, passed)))
}
