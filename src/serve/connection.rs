//! Accepting connections, and the caps on how many there are and how long they may stall.

use super::caps::{MAX_CONNECTIONS, MAX_HEAD, MAX_REFUSED};
use super::reply::HttpError;
use super::routing::Server;
use hyper::StatusCode;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Notify, Semaphore};
use tokio::time::{sleep, timeout};

/// How long a refused or closing connection is kept.
const LINGER: Duration = Duration::from_secs(2);

/// Serves until the process is ended.
pub async fn accept(listener: TcpListener, server: Arc<Server>) -> ! {
    let open = Arc::new(Semaphore::new(MAX_CONNECTIONS + MAX_REFUSED));
    let served = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    loop {
        let place = open.clone().acquire_owned().await;
        let Ok((mut stream, _)) = listener.accept().await else {
            // Most likely out of file descriptors, which closing connections will free.
            sleep(Duration::from_millis(50)).await;
            continue;
        };
        let server = server.clone();
        let seat = served.clone().try_acquire_owned();
        tokio::spawn(async move {
            let _ = stream.set_nodelay(true);
            match seat {
                Ok(_seat) => converse(&mut stream, &server).await,
                Err(_) => turn_away(&mut stream).await,
            }
            close(stream).await;
            drop(place);
        });
    }
}

/// Answers requests until the client leaves or stalls. Either drops the reply in the making, which stops its search.
async fn converse(stream: &mut TcpStream, server: &Server) {
    let asked = Notify::new();
    let service = service_fn(|request| {
        asked.notify_one();
        async move { Ok::<_, Infallible>(server.answer(request).await) }
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(server.timeout)
        .half_close(true)
        .max_buf_size(MAX_HEAD)
        .serve_connection(TokioIo::new(stream), service);
    let stalled = async { while timeout(server.max_time + 2 * server.timeout, asked.notified()).await.is_ok() {} };
    tokio::select! {
        biased;
        _ = connection => {}
        () = stalled => {}
    }
}

async fn turn_away(stream: &mut TcpStream) {
    let service = service_fn(|_| async {
        let message = format!("the server has {MAX_CONNECTIONS} connections open already; try again shortly");
        Ok::<_, Infallible>(HttpError::new(StatusCode::SERVICE_UNAVAILABLE, message).into_reply())
    });
    let mut builder = http1::Builder::new();
    builder.keep_alive(false).max_buf_size(MAX_HEAD);
    let _ = timeout(LINGER, builder.serve_connection(TokioIo::new(stream), service)).await;
}

/// Closing with bytes unread resets the connection, and a client still sending would never see its refusal.
async fn close(mut stream: TcpStream) {
    let _ = stream.shutdown().await;
    let _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}
