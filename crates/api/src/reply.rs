//! What a route gives: a reply, the work that makes one, or a refusal.

use kauri_analysis::Analyser;
use kauri_tablebase::TableError;
use serde::Serialize;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// Why a request is not answered.
#[derive(Debug)]
pub enum Refusal {
    /// It is malformed.
    BadInput(String),
    /// It is over a size limit.
    TooLarge(String),
    /// Its answer is over a limit of time or size, or does not exist.
    OutOfReach(String),
    /// A table cannot be read.
    Table(TableError),
    /// Any other trouble that is not the client's.
    Internal(String),
}

impl Refusal {
    /// For a body of more than `most` bytes.
    pub fn large_body(most: usize) -> Refusal {
        Refusal::TooLarge(format!("the record is larger than {} KiB; split it, or use kauri check", most >> 10))
    }

    pub(crate) fn bad_input(message: impl ToString) -> Refusal {
        Refusal::BadInput(message.to_string())
    }
}

impl From<TableError> for Refusal {
    fn from(error: TableError) -> Refusal {
        Refusal::Table(error)
    }
}

/// The kind of text in a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// One JSON value.
    Json,
    /// A JSON object a line, each with `done` and `answer`.
    JsonLines,
    /// Plain text.
    Text,
}

/// A whole reply, or the last line of a streamed one.
#[derive(Debug)]
pub struct Body {
    /// Its kind.
    pub format: Format,
    /// Its text, which ends with a line feed.
    pub bytes: Vec<u8>,
}

#[derive(Serialize)]
struct Line<T> {
    done: bool,
    answer: T,
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut line = Vec::with_capacity(2048);
    serde_json::to_writer(&mut line, value).expect("answers have only string keys");
    line.push(b'\n');
    line
}

impl Body {
    /// One JSON value.
    pub fn json(value: &impl Serialize) -> Body {
        Body { format: Format::Json, bytes: encode(value) }
    }

    pub(crate) fn text(text: String) -> Body {
        Body { format: Format::Text, bytes: text.into_bytes() }
    }

    /// A final answer, as the last line if the reply is `streamed`.
    pub(crate) fn answer(answer: &impl Serialize, streamed: bool) -> Body {
        match streamed {
            true => Body { format: Format::JsonLines, bytes: encode(&Line { done: true, answer }) },
            false => Body::json(answer),
        }
    }
}

/// What a running search has of its request.
pub struct Job<'a> {
    /// The analyser that it may use. One that is reused has the proofs of earlier searches.
    pub analyser: &'a mut Analyser,
    /// To be set when the client has gone, or the request's time is spent.
    pub stop: Arc<AtomicBool>,
    /// Takes the lines of a streamed reply before the last, and may drop them.
    pub lines: &'a dyn Fn(Vec<u8>),
}

/// Sends what is known so far.
pub(crate) fn send_progress(lines: &dyn Fn(Vec<u8>), answer: impl Serialize) {
    lines(encode(&Line { done: false, answer }));
}

type Work = Box<dyn FnOnce(Job) -> Result<Body, Refusal> + Send>;

/// Work that may take all the time that a request is allowed.
pub struct Search {
    /// Whether the client asked for lines of progress.
    pub streamed: bool,
    /// Whether it ends in JSON when it is stopped, so that a reply may begin before it ends.
    pub always_answers: bool,
    /// The work.
    pub run: Work,
}

/// How far a route has come. Its caller chooses the thread for the rest.
pub enum Step {
    /// The reply is ready.
    Done(Body),
    /// Short work that reads tables or a record.
    LookUp(Box<dyn FnOnce() -> Result<Step, Refusal> + Send>),
    /// Long work.
    Search(Search),
}

impl Step {
    /// The step that does `work`.
    pub fn look_up(work: impl FnOnce() -> Result<Step, Refusal> + Send + 'static) -> Step {
        Step::LookUp(Box::new(work))
    }

    /// The step that replies with one JSON value.
    pub fn json(value: &impl Serialize) -> Step {
        Step::Done(Body::json(value))
    }
}
