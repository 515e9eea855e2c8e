//! The few searches that may run at once, each on its own thread and tied to its request.
//!
//! A client that has left looks like one that has only finished sending, until something is written to it. So a reply
//! that is long in the making is sent white space, which JSON allows before any value.

use super::reply::{self, HttpError, Piece, Reply};
use hyper::StatusCode;
use kauri_analysis::Analyser;
use kauri_api::{Api, Body, Format, Job, Refusal, Search};
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

/// How long a request waits for a place. A page that moves on cancels one search and starts the next at once, and
/// the first needs a moment to notice.
const GRACE: Duration = Duration::from_millis(250);
/// How long a plain reply waits for its result, and a streamed one for its first line, before any space is sent.
const FIRST_WAIT: Duration = Duration::from_secs(1);
const BETWEEN_SPACES: Duration = Duration::from_millis(50);

pub struct Searches {
    api: Arc<Api>,
    /// The latest is reused first: a longer search of the same position finds its proofs.
    idle: Arc<Mutex<Vec<Analyser>>>,
    places: Arc<Semaphore>,
    pub most: usize,
    max_time: Duration,
}

/// The request's end of a search. Dropping it stops the search.
struct Running {
    stop: Arc<AtomicBool>,
    alarm: JoinHandle<()>,
    progress: mpsc::Receiver<Vec<u8>>,
    result: oneshot::Receiver<Result<Body, Refusal>>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        self.alarm.abort();
    }
}

fn received(result: Result<Result<Body, Refusal>, oneshot::error::RecvError>) -> Result<Body, HttpError> {
    Ok(result.unwrap_or_else(|_| Err(Refusal::Internal("the search ended without an answer".into())))?)
}

impl Running {
    async fn send(mut self, format: Format, to: mpsc::Sender<Piece>) -> Result<(), mpsc::error::SendError<Piece>> {
        let mut silence = if format == Format::JsonLines { FIRST_WAIT } else { BETWEEN_SPACES };
        let result = loop {
            tokio::select! {
                biased;
                () = to.closed() => return Ok(()),
                Some(line) = self.progress.recv() => to.send(Ok(line)).await?,
                result = &mut self.result => break received(result),
                () = sleep(silence) => to.send(Ok(b" ".into())).await?,
            }
            silence = BETWEEN_SPACES;
        };
        let is_false_success = result.is_err() && format == Format::Json;
        to.send(Ok(result.unwrap_or_else(|error| error.body()).bytes)).await?;
        if is_false_success {
            sleep(BETWEEN_SPACES).await;
            to.send(Err(io::Error::other("the status was sent before the error"))).await?;
        }
        Ok(())
    }

    fn stream(self, format: Format) -> Reply {
        let (sender, pieces) = mpsc::channel(1);
        tokio::spawn(self.send(format, sender));
        reply::streamed(format, pieces)
    }
}

impl Searches {
    pub fn new(api: Arc<Api>, most: usize, max_time: Duration) -> Searches {
        Searches { api, idle: Arc::default(), places: Arc::new(Semaphore::new(most)), most, max_time }
    }

    pub fn running(&self) -> usize {
        self.most - self.places.available_permits()
    }

    async fn start(&self, search: Search) -> Result<Running, HttpError> {
        let Ok(Ok(place)) = timeout(GRACE, self.places.clone().acquire_owned()).await else {
            let message =
                format!("the server is busy: it runs at most {} searches at once; try again shortly", self.most);
            return Err(HttpError::new(StatusCode::TOO_MANY_REQUESTS, message));
        };
        let stop = Arc::new(AtomicBool::new(false));
        let (send_progress, progress) = mpsc::channel(4);
        let (send_result, result) = oneshot::channel();
        let api = self.api.clone();
        let idle = self.idle.clone();
        let job_stop = stop.clone();
        let work = move || {
            // Table lookups go first.
            kauri_system::lower_priority();
            let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
            let mut analyser = idle().pop().unwrap_or_else(|| api.analyser());
            // A slow reader misses lines, and never holds up a search.
            let lines = &|line| drop(search.streamed.then(|| send_progress.try_send(line)));
            let result = (search.run)(Job { analyser: &mut analyser, stop: job_stop, lines });
            idle().push(analyser);
            drop(place);
            drop(send_result.send(result));
        };
        let started = std::thread::Builder::new().name("search".into()).spawn(work);
        started.map_err(|error| {
            HttpError::new(StatusCode::SERVICE_UNAVAILABLE, format!("cannot start a search: {error}"))
        })?;
        let time_up = sleep(self.max_time);
        let alarm_stop = stop.clone();
        let alarm = tokio::spawn(async move {
            time_up.await;
            alarm_stop.store(true, Ordering::Relaxed);
        });
        Ok(Running { stop, alarm, progress, result })
    }

    /// Replies with what the search finds, or refuses if every place is taken.
    pub async fn run(&self, search: Search) -> Result<Reply, HttpError> {
        let Search { streamed, always_answers, .. } = search;
        let mut running = self.start(search).await?;
        if streamed {
            return Ok(running.stream(Format::JsonLines));
        }
        tokio::select! {
            result = &mut running.result => received(result).map(reply::of_body),
            () = sleep(FIRST_WAIT), if always_answers => Ok(running.stream(Format::Json)),
        }
    }
}
