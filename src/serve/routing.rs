//! From a request to its reply.

use super::assets;
use super::caps::{MAX_CONNECTIONS, MAX_HEAD};
use super::guard::Guard;
use super::reply::{self, HttpError, Reply};
use super::searches::Searches;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};
use hyper::header::{CONNECTION, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, Request, StatusCode};
use kauri_api::json::{Limits, Table};
use kauri_api::{Api, MAX_CERTIFICATE, MAX_GAMES, MAX_PLIES, MAX_RECORD, Parameters, Refusal, Route, Step};
use kauri_solver::Tables;
use kauri_tablebase::{TableId, TableStats};
use serde_json::json;
use std::sync::Arc;
use std::time::Duration;

/// What all requests share.
pub struct Server {
    pub api: Arc<Api>,
    pub tables: Arc<Tables>,
    pub searches: Searches,
    pub guard: Guard,
    pub max_time: Duration,
    pub timeout: Duration,
    pub hash_bytes: usize,
    /// What builds tables where this server finds them.
    pub build_command: String,
}

async fn read_body(body: Incoming, most: usize, patience: Duration) -> Result<Vec<u8>, HttpError> {
    if body.size_hint().lower() > most as u64 {
        return Err(Refusal::large_body(most).into());
    }
    match tokio::time::timeout(patience, Limited::new(body, most).collect()).await {
        Ok(Ok(body)) => Ok(body.to_bytes().into()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(Refusal::large_body(most).into()),
        Ok(Err(error)) => Err(Refusal::BadInput(format!("cannot read the body: {error}")).into()),
        Err(_) => Err(HttpError::new(StatusCode::REQUEST_TIMEOUT, "the body took too long to arrive")),
    }
}

/// hyper's own limit is on its buffer, which may hold up to twice as much.
fn check_size(head: &Parts) -> Result<(), HttpError> {
    let line = head.method.as_str().len() + head.uri.to_string().len() + "  HTTP/1.1\r\n\r\n".len();
    let headers = head.headers.iter().map(|(name, value)| name.as_str().len() + value.len() + ": \r\n".len());
    if line + headers.sum::<usize>() > MAX_HEAD {
        let message = format!("the request line and headers are larger than {} KiB", MAX_HEAD >> 10);
        return Err(HttpError::new(StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE, message));
    }
    Ok(())
}

fn require_get(head: &Parts) -> Result<(), HttpError> {
    if matches!(head.method, Method::GET | Method::HEAD) { Ok(()) } else { Err(HttpError::wrong_method("GET, HEAD")) }
}

impl Server {
    pub async fn answer(&self, request: Request<Incoming>) -> Reply {
        let (head, body) = request.into_parts();
        let route = head.uri.path().strip_prefix("/api/").and_then(Route::find);
        // Any body is read, even for a refusal, since the connection cannot go on with one unread.
        let body = read_body(body, route.and_then(|route| route.max_body).unwrap_or(MAX_RECORD), self.timeout).await;
        let is_last = body.is_err();
        let mut reply = self.route(&head, route, body).await.unwrap_or_else(HttpError::into_reply);
        if is_last {
            reply.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        reply
    }

    async fn route(
        &self,
        head: &Parts,
        route: Option<&Route>,
        body: Result<Vec<u8>, HttpError>,
    ) -> Result<Reply, HttpError> {
        let path = head.uri.path();
        let query = head.uri.query().unwrap_or("");
        check_size(head)?;
        self.guard.admit(head, path.starts_with("/api/"))?;
        let step = if let Some(route) = route {
            let body = match route.max_body {
                Some(_) if head.method == Method::POST => body?,
                Some(_) => return Err(HttpError::wrong_method("POST")),
                None => require_get(head).map(|()| Vec::new())?,
            };
            (route.begin)(kauri_api::Request { api: self.api.clone(), query: query.into(), body })
        } else if path == "/api/stats" {
            require_get(head)?;
            self.stats(query)
        } else if path == "/api/limits" {
            require_get(head)?;
            self.limits(query)
        } else {
            let file =
                assets::find(path).ok_or_else(|| HttpError::new(StatusCode::NOT_FOUND, "there is no such page"))?;
            return require_get(head).map(|()| file);
        };
        self.finish(step?).await
    }

    /// Does each step of a route away from the thread that serves the connections.
    async fn finish(&self, mut step: Step) -> Result<Reply, HttpError> {
        loop {
            step = match step {
                Step::Done(body) => return Ok(reply::of_body(body)),
                Step::Search(search) => return self.searches.run(search).await,
                Step::LookUp(work) => {
                    tokio::task::spawn_blocking(work).await.map_err(|error| Refusal::Internal(error.to_string()))??
                }
            };
        }
    }

    fn stats(&self, query: &str) -> Result<Step, Refusal> {
        let partial = Parameters::read(query, &["partial"])?.switch("partial", false)?;
        let tables = self.tables.clone();
        Ok(Step::look_up(move || {
            let mut all = Vec::new();
            // The directory of no tables at all is the empty path, which is not the current one.
            for id in TableId::all().filter(|_| !tables.dir().as_os_str().is_empty()) {
                match TableStats::read(tables.dir(), id) {
                    Ok(stats) => all.extend(stats.map(|stats| json!(Table::new(&stats)))),
                    Err(error) if partial => all.push(json!({"error": crate::advice::table(&error)})),
                    Err(error) => return Err(error.into()),
                }
            }
            Ok(Step::json(&all))
        }))
    }

    fn limits(&self, query: &str) -> Result<Step, Refusal> {
        Parameters::read(query, &[])?;
        Ok(Step::json(&Limits {
            max_time: self.max_time.as_secs_f64(),
            max_body_bytes: MAX_RECORD,
            max_games: MAX_GAMES,
            max_plies: MAX_PLIES,
            max_certificate_bytes: MAX_CERTIFICATE,
            build_command: self.build_command.clone(),
            max_connections: MAX_CONNECTIONS,
            max_searches: self.searches.most,
            hash_bytes: self.hash_bytes,
            searches: self.searches.running(),
        }))
    }
}
