//! Replies: whole, streamed and refused.

use http_body_util::{Either, Full};
use hyper::body::{Body, Bytes, Frame};
use hyper::header::{self, HeaderValue};
use hyper::{Response, StatusCode};
use kauri_api::{Format, Refusal};
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};
use tokio::sync::mpsc;

/// The page may load only its own files, and may not be framed.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub const TEXT: &str = "text/plain; charset=utf-8";

pub type Reply = Response<Either<Full<Bytes>, Pieces>>;

/// The next bytes of a body. An error breaks the connection off, so that the reply cannot be taken for a whole one.
pub type Piece = io::Result<Vec<u8>>;

/// A body that is sent as it is made.
pub struct Pieces(mpsc::Receiver<Piece>);

impl Body for Pieces {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        self.0.poll_recv(cx).map_ok(|bytes| Frame::data(bytes.into()))
    }
}

fn content_type(format: Format) -> &'static str {
    match format {
        Format::Json => "application/json",
        Format::JsonLines => "application/x-ndjson",
        Format::Text => TEXT,
    }
}

fn with_headers(content_type: &'static str, body: Either<Full<Bytes>, Pieces>) -> Reply {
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

pub fn of_body(body: kauri_api::Body) -> Reply {
    whole(content_type(body.format), body.bytes)
}

/// A reply whose pieces are each sent as soon as they come.
pub fn streamed(format: Format, pieces: mpsc::Receiver<Piece>) -> Reply {
    let mut reply = with_headers(content_type(format), Either::Right(Pieces(pieces)));
    // nginx would hold the pieces back.
    reply.headers_mut().insert("x-accel-buffering", HeaderValue::from_static("no"));
    reply
}

/// A reply that is an error.
#[derive(Debug)]
pub struct HttpError {
    status: StatusCode,
    message: String,
    allowed: Option<&'static str>,
}

impl HttpError {
    pub fn new(status: StatusCode, message: impl ToString) -> HttpError {
        HttpError { status, message: message.to_string(), allowed: None }
    }

    pub fn wrong_method(allowed: &'static str) -> HttpError {
        let error = HttpError::new(StatusCode::METHOD_NOT_ALLOWED, format!("this route takes only {allowed}"));
        HttpError { allowed: Some(allowed), ..error }
    }

    pub fn body(&self) -> kauri_api::Body {
        kauri_api::Body::json(&serde_json::json!({"error": self.message}))
    }

    pub fn into_reply(self) -> Reply {
        let mut reply = of_body(self.body());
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

impl From<Refusal> for HttpError {
    fn from(refusal: Refusal) -> HttpError {
        match refusal {
            Refusal::BadInput(message) => HttpError::new(StatusCode::BAD_REQUEST, message),
            Refusal::TooLarge(message) => HttpError::new(StatusCode::PAYLOAD_TOO_LARGE, message),
            Refusal::OutOfReach(message) => HttpError::new(StatusCode::UNPROCESSABLE_ENTITY, message),
            Refusal::Table(error) => HttpError::new(StatusCode::INTERNAL_SERVER_ERROR, crate::advice::table(&error)),
            Refusal::Internal(message) => HttpError::new(StatusCode::INTERNAL_SERVER_ERROR, message),
        }
    }
}
