//! `kauri serve`: the explorer page and the HTTP API.

mod assets;
mod caps;
mod connection;
mod guard;
mod reply;
mod routing;
mod searches;

use crate::failure::{Exit, Failure, even_if_unread, no_thread, note};
use crate::options::{self, SearchFlags, TablesFlag, ThreadsFlag};
use guard::Guard;
use kauri_api::Api;
use kauri_solver::Machine;
use kauri_tablebase::MAX_TABLE_SEEDS;
use routing::Server;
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
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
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
    /// Hold the tables with up to this many seeds in memory, at 0.9 bytes a board, for more queries a second
    #[arg(long, value_name = "SEEDS", value_parser = clap::value_parser!(u8).range(0..=i64::from(MAX_TABLE_SEEDS)))]
    unpack: Option<u8>,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    tables: TablesFlag,
    #[command(flatten)]
    threads: ThreadsFlag,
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
    even_if_unread(writeln!(std::io::stdout(), "The Kauri explorer is at http://{address}/"))
}

pub fn run(args: &Args) -> Exit {
    let tables = args.tables.open()?;
    let build_command = format!("kauri build{}", args.tables.dir.repeated());
    if !tables.covers(12, 0) && !args.tables.no_tables {
        note(&format!(
            "note: there are no tables, so answers come from search alone; build some with: {build_command}"
        ));
    }
    if let Some(seeds) = args.unpack {
        note(&format!("note: unpacking the tables with up to {seeds} seeds"));
        args.threads.pool()?.install(|| tables.unpack_with_distances(12, seeds))?;
    }
    // Puzzles are found on rayon's own pool.
    let puzzle_threads = rayon::ThreadPoolBuilder::new().num_threads(args.threads.count());
    puzzle_threads.start_handler(|_| kauri_system::lower_priority()).build_global().map_err(no_thread)?;
    let options = args.search.options(args.threads);
    let api = Api::new(Machine::with(tables.clone()), options.clone(), args.max_time);
    let server = Arc::new(Server {
        searches: Searches::new(api.clone(), args.searches.into(), args.max_time),
        api,
        hash_bytes: options.hash_bytes,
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
