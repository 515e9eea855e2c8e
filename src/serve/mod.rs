//! `kauri serve`: the explorer page and the HTTP API.

mod answers;
mod api;
mod assets;
mod connection;
mod guard;
mod parameters;
mod records;
mod reply;
mod searches;
mod study;
mod wire;

use crate::failure::{Exit, Failure, note};
use crate::options::{self, SearchFlags, TablesFlag, ThreadsFlag};
use answers::Answers;
use guard::Guard;
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONNECTION, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, Request, StatusCode};
use kauri_solver::Tables;
use kauri_tablegen::MAX_TABLE_SEEDS;
use reply::{Refusal, Reply};
use searches::Searches;
use std::io::{ErrorKind, Write};
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;
use tokio::net::TcpListener;

#[derive(clap::Args)]
pub struct Args {
    /// Port to listen on; 0 picks a free one
    #[arg(long, value_name = "P", default_value_t = 8612)]
    port: u16,
    /// Address to listen on; 0.0.0.0 lets other machines in, with no password
    #[arg(long, visible_alias = "host", value_name = "ADDRESS", default_value = "127.0.0.1")]
    bind: IpAddr,
    /// A further host name that the server may be reached by (repeatable)
    #[arg(long, value_name = "NAME", value_parser = guard::host_name)]
    allow_host: Vec<String>,
    /// The most search time that one request may use
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = options::seconds)]
    max_time: Duration,
    /// How long a client may take to send a request's head, to send its body, or to read the reply
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = options::seconds)]
    timeout: Duration,
    /// Searches that may run at once, each with its own hash table
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..=64))]
    searches: u16,
    /// Hold the tables with up to this many seeds in memory, at 1.5 bytes a board, for many more queries a second
    #[arg(long, value_name = "SEEDS", value_parser = clap::value_parser!(u8).range(0..=i64::from(MAX_TABLE_SEEDS)))]
    unpack: Option<u8>,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    tables: TablesFlag,
    #[command(flatten)]
    threads: ThreadsFlag,
}

/// What all requests share.
struct Server {
    tables: Arc<Tables>,
    answers: Arc<Answers>,
    searches: Searches,
    guard: Guard,
    max_time: Duration,
    timeout: Duration,
    /// What builds tables where this server finds them.
    build_command: String,
}

impl Server {
    async fn answer(&self, request: Request<Incoming>) -> Reply {
        // Any body is read, even for a refusal, since the connection cannot go on with one unread.
        let (head, mut body) = request.into_parts();
        let body = records::read_body(&mut body, self.timeout).await;
        let is_last = body.is_err();
        let mut reply = self.route(&head, body).await.unwrap_or_else(Refusal::into_reply);
        if is_last {
            reply.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        reply
    }

    async fn route(&self, head: &Parts, body: Result<Bytes, Refusal>) -> Result<Reply, Refusal> {
        let (path, query) = (head.uri.path(), head.uri.query().unwrap_or(""));
        connection::check_size(head)?;
        self.guard.admit(head, path.starts_with("/api/"))?;
        let allow = |is_allowed: bool, allowed| if is_allowed { Ok(()) } else { Err(Refusal::wrong_method(allowed)) };
        let get = allow(matches!(head.method, Method::GET | Method::HEAD), "GET, HEAD").map(|()| query);
        let post = allow(head.method == Method::POST, "POST").and(body);
        match path {
            "/api/check" => records::check(self, query, post?).await,
            "/api/read" => records::read(query, post?).await,
            "/api/query" => api::query(self, get?).await,
            "/api/probe" => api::probe(self, get?).await,
            "/api/replay" => api::replay(get?),
            "/api/puzzle" => study::puzzle(self, get?).await,
            "/api/certificate" => study::certificate(self, get?).await,
            "/api/stats" => api::stats(self, get?).await,
            "/api/limits" => api::limits(self, get?),
            _ => {
                let page =
                    assets::find(path).ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, "there is no such page"))?;
                get.map(|_| page)
            }
        }
    }
}

async fn listen(address: SocketAddr) -> Result<TcpListener, Failure> {
    TcpListener::bind(address).await.map_err(|error| {
        let remedy = match error.kind() {
            ErrorKind::AddrInUse | ErrorKind::PermissionDenied => "choose another --port, or --port 0 for a free one",
            _ => "give --bind an address of this machine",
        };
        Failure::Resource(format!("cannot listen on {address}: {error}; {remedy}"))
    })
}

fn announce(mut address: SocketAddr) -> Result<(), Failure> {
    if !address.ip().is_loopback() {
        note(&format!("note: listening on {address}; anyone who can reach it can start searches"));
    }
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { [127, 0, 0, 1].into() } else { std::net::Ipv6Addr::LOCALHOST.into() });
    }
    Ok(writeln!(std::io::stdout(), "The Kauri explorer is at http://{address}/")?)
}

pub fn run(args: &Args) -> Exit {
    let tables = args.tables.open()?;
    let build_command = format!("kauri build{}", args.tables.repeated());
    if !tables.covers(12, 0) {
        note(&format!(
            "note: there are no tables, so answers come from search alone; build some with: {build_command}"
        ));
    }
    if let Some(seeds) = args.unpack {
        note(&format!("note: unpacking the tables with up to {seeds} seeds"));
        args.threads.pool()?.install(|| tables.unpack_with_distances(12, seeds))?;
    }
    let server = Arc::new(Server {
        searches: Searches::new(tables.clone(), args.search.options(args.threads), args.searches.into(), args.max_time),
        answers: Arc::new(Answers::new(tables.clone(), args.search.options(args.threads))),
        tables,
        guard: Guard::new(args.bind, args.allow_host.clone()),
        max_time: args.max_time,
        timeout: args.timeout,
        build_command,
    });
    // One thread moves all the bytes. Table lookups run on the blocking pool and searches on threads of their own.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(args.threads.count().max(2))
        .build()
        .map_err(|error| Failure::Resource(format!("cannot start the server: {error}")))?;
    runtime.block_on(async {
        let listener = listen(SocketAddr::new(args.bind, args.port)).await?;
        announce(listener.local_addr()?)?;
        connection::accept(listener, server).await
    })
}
