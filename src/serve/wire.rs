//! Telling a client that has left from one that has only finished sending.
//!
//! Both look the same until something is written: then the one that has left resets the connection. So a client that
//! has closed its side while a reply is in the making is sent one byte early, which changes nothing in that reply.

use super::reply::Reply;
use http_body_util::Either;
use hyper::Version;
use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};
use std::task::{Context, Poll, ready};
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};
use tokio::net::TcpStream;
use tokio::sync::Notify;

const BETWEEN_LOOKS: Duration = Duration::from_millis(25);

/// No reply is in the making.
const NOTHING: u8 = 0;
/// The first byte of any reply. It is not sent again.
const BEFORE_HEAD: u8 = b'H';
/// A leading zero in the size of the next chunk.
const BEFORE_CHUNK: u8 = b'0';
/// White space before the next line of JSON, where there are no chunks.
const BEFORE_LINE: u8 = b' ';

pub struct Wire<'a> {
    stream: &'a TcpStream,
    /// The byte that may be sent early.
    harmless: AtomicU8,
    /// Whether all that hyper has made is written, so that what comes next is the start of something.
    is_flushed: AtomicBool,
    head_is_begun: AtomicBool,
    asked: Notify,
}

impl Wire<'_> {
    pub fn new(stream: &TcpStream) -> Wire<'_> {
        Wire {
            stream,
            harmless: NOTHING.into(),
            is_flushed: true.into(),
            head_is_begun: false.into(),
            asked: Notify::new(),
        }
    }

    /// Makes a reply, watching the client meanwhile, and afterwards if the reply is streamed.
    pub async fn awaiting(&self, version: Version, reply: impl Future<Output = Reply>) -> Reply {
        self.harmless.store(BEFORE_HEAD, Relaxed);
        self.asked.notify_one();
        let reply = reply.await;
        let harmless = match reply.body() {
            Either::Left(_) => NOTHING,
            Either::Right(_) if version == Version::HTTP_10 => BEFORE_LINE,
            Either::Right(_) => BEFORE_CHUNK,
        };
        self.harmless.store(harmless, Relaxed);
        reply
    }

    /// Ends when the client has left. The connection must be polled first, in the same task, so that it sees a close
    /// that follows its last reply.
    pub async fn deserted(&self) {
        let mut is_tried = false;
        while let Ok(None) = self.stream.take_error() {
            if self.harmless.load(Relaxed) == NOTHING {
                self.asked.notified().await;
            }
            tokio::time::sleep(BETWEEN_LOOKS).await;
            let Ok(state) = self.stream.ready(Interest::READABLE | Interest::WRITABLE).await else { return };
            let byte = self.harmless.load(Relaxed);
            if state.is_read_closed() && !is_tried && byte != NOTHING && self.is_flushed.load(Relaxed) {
                is_tried = match self.stream.try_write(&[byte]) {
                    Err(error) if error.kind() != ErrorKind::WouldBlock => return,
                    written => written.is_ok(),
                };
                self.head_is_begun.store(is_tried && byte == BEFORE_HEAD, Relaxed);
            }
        }
    }
}

impl AsyncRead for &Wire<'_> {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        loop {
            ready!(self.stream.poll_read_ready(cx))?;
            match self.stream.try_read(buffer.initialize_unfilled()) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                read => return Poll::Ready(read.map(|bytes| buffer.advance(bytes))),
            }
        }
    }
}

impl AsyncWrite for &Wire<'_> {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.is_flushed.store(false, Relaxed);
        if !bytes.is_empty() && self.head_is_begun.swap(false, Relaxed) {
            return Poll::Ready(Ok(1));
        }
        loop {
            ready!(self.stream.poll_write_ready(cx))?;
            match self.stream.try_write(bytes) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                written => return Poll::Ready(written),
            }
        }
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.is_flushed.store(true, Relaxed);
        Poll::Ready(Ok(()))
    }

    /// The stream's owner closes it.
    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
