//! The routes under `/api` that need no more than a [`Host`]. Their parameters and fields are public.

mod games;
mod position;
mod study;

pub use games::{MAX_GAMES, MAX_RECORD, MAX_TREE};
pub use study::MAX_CERTIFICATE;

use crate::reply::{Refusal, Step};
use kauri_analysis::{Analyser, Host, SolverOptions};
use std::sync::Arc;
use std::time::Duration;

/// The most plies of one request, which bound the size of its reply.
pub const MAX_PLIES: usize = 10_000;

/// What all requests share.
pub struct Api {
    host: Arc<dyn Host>,
    options: SolverOptions,
    max_time: Duration,
}

impl Api {
    /// No request may ask for a search of more than `max_time`.
    pub fn new(host: Arc<dyn Host>, options: SolverOptions, max_time: Duration) -> Arc<Api> {
        Arc::new(Api { host, options, max_time })
    }

    /// An analyser for a [`Job`](crate::Job). It takes no memory until it searches.
    pub fn analyser(&self) -> Analyser {
        Analyser::new(self.host.clone(), &self.options)
    }
}

/// A call of a route.
pub struct Request {
    /// What all requests share.
    pub api: Arc<Api>,
    /// The query string.
    pub query: String,
    /// The body.
    pub body: Vec<u8>,
}

/// One route.
pub struct Route {
    /// The path after `/api/`.
    pub name: &'static str,
    /// The most bytes of its body; `None` if it takes none.
    pub max_body: Option<usize>,
    /// Begins the answer, without waiting for anything.
    pub begin: fn(Request) -> Result<Step, Refusal>,
}

const ROUTES: &[Route] = &[
    Route { name: "query", max_body: None, begin: position::query },
    Route { name: "probe", max_body: None, begin: position::probe },
    Route { name: "replay", max_body: None, begin: position::replay },
    Route { name: "move", max_body: None, begin: position::play },
    Route { name: "read", max_body: Some(MAX_RECORD), begin: games::read },
    Route { name: "check", max_body: Some(MAX_RECORD), begin: games::check },
    Route { name: "review", max_body: Some(MAX_TREE), begin: games::review },
    Route { name: "write", max_body: Some(MAX_TREE), begin: games::write },
    Route { name: "puzzle", max_body: None, begin: study::puzzle },
    Route { name: "forecast", max_body: None, begin: study::forecast },
    Route { name: "certificate", max_body: None, begin: study::certificate },
];

impl Route {
    /// The route of this name.
    pub fn find(name: &str) -> Option<&'static Route> {
        ROUTES.iter().find(|route| route.name == name)
    }
}
