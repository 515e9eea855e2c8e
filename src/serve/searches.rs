//! The few searches that may run at once, each on its own thread and tied to its request.

use super::reply::{self, Refusal, Reply};
use hyper::StatusCode;
use kauri_solver::{Solver, SolverOptions, Tables};
use serde::Serialize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Poll, ready};
use std::time::Duration;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinHandle;

/// How long a request waits for a place. A page that moves on cancels one search and starts the next at once, and
/// the first needs a moment to notice.
const GRACE: Duration = Duration::from_millis(250);

pub struct Searches {
    solvers: Arc<Solvers>,
    places: Arc<Semaphore>,
    pub most: usize,
    max_time: Duration,
}

struct Solvers {
    tables: Arc<Tables>,
    options: SolverOptions,
    /// Made when first needed. The latest is reused first: a longer search of the same position finds its proofs.
    idle: Mutex<Vec<Solver>>,
}

/// What a running search has of its request.
pub struct Job {
    /// Set when the client has gone or the request's search time is spent.
    pub stop: Arc<AtomicBool>,
    events: mpsc::Sender<Event>,
    streamed: bool,
}

enum Event {
    Progress(Vec<u8>),
    Done(Result<Vec<u8>, Refusal>),
}

/// A line of a streamed reply.
#[derive(Serialize)]
struct Line<T> {
    done: bool,
    answer: T,
}

/// A final answer, as the whole reply or as the last line of a streamed one.
pub fn encode_answer(answer: impl Serialize, streamed: bool) -> Vec<u8> {
    if streamed { reply::encode(&Line { done: true, answer }) } else { reply::encode(&answer) }
}

impl Job {
    /// Sends what is known so far, if the client asked for that and keeps up.
    pub fn progress(&self, answer: impl Serialize) {
        // The last place in the queue is kept for the result, so a slow reader never holds up a search.
        if self.streamed && self.events.capacity() > 1 {
            let _ = self.events.try_send(Event::Progress(reply::encode(&Line { done: false, answer })));
        }
    }
}

/// The request's end of a search. Dropping it stops the search.
struct Watch {
    stop: Arc<AtomicBool>,
    events: mpsc::Receiver<Event>,
    alarm: JoinHandle<()>,
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        self.alarm.abort();
    }
}

impl Watch {
    async fn result(mut self, content_type: &'static str) -> Result<Reply, Refusal> {
        match self.events.recv().await {
            Some(Event::Done(result)) => result.map(|body| reply::whole(content_type, body)),
            _ => Err(Refusal::internal("the search ended without an answer")),
        }
    }

    fn stream(mut self) -> Reply {
        reply::lines(move |cx| {
            // Names the whole of `self`, so that the closure owns it and not just the queue.
            let watch = &mut self;
            Poll::Ready(ready!(watch.events.poll_recv(cx)).map(|event| match event {
                Event::Progress(line) | Event::Done(Ok(line)) => line,
                Event::Done(Err(refusal)) => reply::encode(&refusal),
            }))
        })
    }
}

impl Searches {
    pub fn new(tables: Arc<Tables>, options: SolverOptions, most: usize, max_time: Duration) -> Searches {
        let solvers = Arc::new(Solvers { tables, options, idle: Mutex::default() });
        Searches { solvers, places: Arc::new(Semaphore::new(most)), most, max_time }
    }

    pub fn running(&self) -> usize {
        self.most - self.places.available_permits()
    }

    pub fn options(&self) -> &SolverOptions {
        &self.solvers.options
    }

    /// Replies with what `work` finds, or refuses if every place is taken.
    pub async fn run<T: Serialize>(
        &self,
        streamed: bool,
        work: impl FnOnce(&mut Solver, &Job) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<Reply, Refusal> {
        self.make(reply::JSON, streamed, move |solver, job| Ok(encode_answer(work(solver, job)?, streamed))).await
    }

    /// [`run`](Self::run) for work that makes the reply's bytes itself.
    pub async fn make(
        &self,
        content_type: &'static str,
        streamed: bool,
        work: impl FnOnce(&mut Solver, &Job) -> Result<Vec<u8>, Refusal> + Send + 'static,
    ) -> Result<Reply, Refusal> {
        let Ok(Ok(place)) = tokio::time::timeout(GRACE, self.places.clone().acquire_owned()).await else {
            let message =
                format!("the server is busy: it runs at most {} searches at once; try again shortly", self.most);
            return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, message));
        };
        let (sender, events) = mpsc::channel(4);
        let stop = Arc::new(AtomicBool::new(false));
        let (time_up, expired) = (tokio::time::sleep(self.max_time), stop.clone());
        let alarm = tokio::spawn(async move {
            time_up.await;
            expired.store(true, Ordering::Relaxed);
        });
        let watch = Watch { stop, events, alarm };
        let job = Job { stop: watch.stop.clone(), events: sender, streamed };
        let solvers = self.solvers.clone();
        let search = move || {
            // Table lookups go first.
            kauri_system::lower_priority();
            let idle = || solvers.idle.lock().unwrap_or_else(PoisonError::into_inner);
            let reused = idle().pop();
            let mut solver = reused.unwrap_or_else(|| Solver::new(solvers.tables.clone(), &solvers.options));
            let result = work(&mut solver, &job);
            idle().push(solver);
            drop(place);
            let _ = job.events.try_send(Event::Done(result));
        };
        std::thread::Builder::new().name("search".into()).spawn(search).map_err(|error| {
            Refusal::new(StatusCode::SERVICE_UNAVAILABLE, format!("cannot start a search: {error}"))
        })?;
        if streamed { Ok(watch.stream()) } else { watch.result(content_type).await }
    }
}
