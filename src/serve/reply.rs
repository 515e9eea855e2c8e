//! Replies: whole, streamed and refused.

use http_body_util::{Either, Full};
use hyper::body::{Body, Bytes, Frame};
use hyper::header::{self, HeaderValue};
use hyper::{Response, StatusCode};
use serde::Serialize;
use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

/// The page may load only its own files, and may not be framed.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub const JSON: &str = "application/json";
pub const JSON_LINES: &str = "application/x-ndjson";

pub type Reply = Response<Either<Full<Bytes>, Lines>>;

type NextLine = dyn FnMut(&mut Context<'_>) -> Poll<Option<Vec<u8>>> + Send;

/// A body sent a line at a time.
pub struct Lines(Box<NextLine>);

impl Body for Lines {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        (self.0)(cx).map(|line| line.map(|line| Ok(Frame::data(line.into()))))
    }
}

fn with_headers(content_type: &'static str, body: Either<Full<Bytes>, Lines>) -> Reply {
    let mut reply = Response::new(body);
    for (name, value) in [
        ("content-type", content_type),
        ("cache-control", "no-store"),
        ("content-security-policy", POLICY),
        ("cross-origin-resource-policy", "same-origin"),
        ("cross-origin-opener-policy", "same-origin"),
        ("referrer-policy", "strict-origin"),
        ("x-content-type-options", "nosniff"),
    ] {
        reply.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    reply
}

pub fn whole(content_type: &'static str, body: impl Into<Bytes>) -> Reply {
    with_headers(content_type, Either::Left(Full::new(body.into())))
}

/// One JSON value and a line end.
pub fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut line = Vec::with_capacity(2048);
    crate::json::write_line(&mut line, value).expect("answers have only string keys, and memory takes any write");
    line
}

/// A reply of what [`encode`] made.
pub fn json(line: Vec<u8>) -> Reply {
    whole(JSON, line)
}

/// A reply of JSON lines, each sent as soon as `next` has it.
pub fn lines(next: impl FnMut(&mut Context<'_>) -> Poll<Option<Vec<u8>>> + Send + 'static) -> Reply {
    let mut reply = with_headers(JSON_LINES, Either::Right(Lines(Box::new(next))));
    // nginx would hold the lines back.
    reply.headers_mut().insert("x-accel-buffering", HeaderValue::from_static("no"));
    reply
}

/// Why a request is not answered.
#[derive(Debug, Serialize)]
pub struct Refusal {
    error: String,
    #[serde(skip)]
    status: StatusCode,
    #[serde(skip)]
    allowed: Option<&'static str>,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl ToString) -> Refusal {
        Refusal { error: message.to_string(), status, allowed: None }
    }

    pub fn bad_input(message: impl ToString) -> Refusal {
        Refusal::new(StatusCode::BAD_REQUEST, message)
    }

    /// The server's own trouble, such as a damaged table.
    pub fn internal(message: impl ToString) -> Refusal {
        Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }

    pub fn wrong_method(allowed: &'static str) -> Refusal {
        let refusal = Refusal::new(StatusCode::METHOD_NOT_ALLOWED, format!("this route takes only {allowed}"));
        Refusal { allowed: Some(allowed), ..refusal }
    }

    pub fn into_reply(self) -> Reply {
        let mut reply = json(encode(&self));
        *reply.status_mut() = self.status;
        if let Some(allowed) = self.allowed {
            reply.headers_mut().insert(header::ALLOW, HeaderValue::from_static(allowed));
        }
        if matches!(self.status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE) {
            reply.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
        }
        reply
    }
}

impl From<kauri_solver::TableError> for Refusal {
    fn from(error: kauri_solver::TableError) -> Refusal {
        Refusal::internal(crate::advice::table(&error))
    }
}
