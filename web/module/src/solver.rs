//! From a call to its reply.

use crate::browser::{self, Browser, Reach};
use crate::tables::Manifest;
use crate::worker::{self, Kind};
use kauri_analysis::{Analyser, SolverOptions};
use kauri_api::json::{Limits, Table};
use kauri_api::{Api, Body, Job, MAX_CERTIFICATE, MAX_GAMES, MAX_PLIES, MAX_RECORD, Refusal, Request, Route, Step};
use serde::Deserialize;
use serde_json::json;
use std::sync::Arc;
use std::time::Duration;

#[derive(Deserialize)]
pub struct Settings {
    tables: Manifest,
    hash_bytes: usize,
    max_seconds: u32,
    max_searches: usize,
    /// A worker that may not stays free for look-ups.
    may_search: bool,
}

#[derive(Deserialize)]
pub struct Call {
    route: String,
    query: String,
}

pub struct Solver {
    settings: Settings,
    browser: Arc<Browser>,
    api: Arc<Api>,
    /// It keeps its hash table from one search to the next.
    analyser: Analyser,
}

fn message(refusal: Refusal) -> String {
    match refusal {
        Refusal::Table(error) => error.summary(),
        Refusal::BadInput(message)
        | Refusal::TooLarge(message)
        | Refusal::OutOfReach(message)
        | Refusal::Internal(message) => message,
    }
}

impl Solver {
    pub fn new(settings: Settings) -> Solver {
        let browser = Arc::new(Browser::new(settings.tables.clone()));
        let options = SolverOptions::default().with_threads(1).with_hash_bytes(settings.hash_bytes);
        let api = Api::new(browser.clone(), options, Duration::from_secs(settings.max_seconds.into()));
        Solver { settings, browser, analyser: api.analyser(), api }
    }

    /// Sends the reply. Where a table cannot be read, the call is answered again with fewer of them.
    pub fn answer(&mut self, call: &Call, body: &[u8]) {
        let mut result = self.run(call, body, Reach::All);
        for reach in [Reach::Small, Reach::None] {
            if let Err(Refusal::Table(fault)) = &result {
                browser::report(fault);
                result = self.run(call, body, reach);
            }
        }
        match result {
            Ok(Some(reply)) => worker::send(Kind::Reply, &reply.bytes),
            Ok(None) => worker::send(Kind::NeedsSearch, &[]),
            Err(refusal) => worker::send(Kind::Refusal, message(refusal).as_bytes()),
        }
    }

    /// `None` if it takes a search that this worker may not run.
    fn run(&mut self, call: &Call, body: &[u8], reach: Reach) -> Result<Option<Body>, Refusal> {
        self.browser.set_reach(reach);
        let mut step = self.begin(call, body)?;
        loop {
            step = match step {
                Step::Done(reply) => return Ok(Some(reply)),
                Step::LookUp(work) => work()?,
                Step::Search(_) if !self.settings.may_search => return Ok(None),
                Step::Search(search) => {
                    let lines = &|line: Vec<u8>| {
                        if search.streamed {
                            worker::send(Kind::Progress, &line);
                        }
                    };
                    Step::Done((search.run)(Job { analyser: &mut self.analyser, stop: Arc::default(), lines })?)
                }
            };
        }
    }

    fn begin(&self, call: &Call, body: &[u8]) -> Result<Step, Refusal> {
        let route = match call.route.as_str() {
            "stats" => return Ok(self.stats()),
            "limits" => return Ok(self.limits()),
            name => Route::find(name).ok_or_else(|| Refusal::BadInput("there is no such route".into()))?,
        };
        if let Some(most) = route.max_body.filter(|&most| body.len() > most) {
            return Err(Refusal::large_body(most));
        }
        (route.begin)(Request { api: self.api.clone(), query: call.query.clone(), body: body.into() })
    }

    fn stats(&self) -> Step {
        let opened = self.browser.in_pieces();
        let tables = opened.tables.stats().map(|stats| json!(Table::new(&stats)));
        let faults = opened.faults.iter().map(|fault| json!({"error": fault.summary()}));
        Step::json(&tables.chain(faults).collect::<Vec<_>>())
    }

    fn limits(&self) -> Step {
        Step::json(&Limits {
            max_time: self.settings.max_seconds.into(),
            max_body_bytes: MAX_RECORD,
            max_games: MAX_GAMES,
            max_plies: MAX_PLIES,
            max_certificate_bytes: MAX_CERTIFICATE,
            build_command: String::new(),
            max_connections: 0,
            max_searches: self.settings.max_searches,
            hash_bytes: self.settings.hash_bytes,
            searches: 0,
        })
    }
}
