//! Load on `kauri serve`: table queries over 64 loopback connections.

mod common;
#[path = "../tests/common/http.rs"]
mod http;

use http::{Server, probe, query};
use std::time::{Duration, Instant};

const CONNECTIONS: u64 = 64;
const ROUND: Duration = Duration::from_secs(3);
const SEEDS: u8 = 4;

/// The server's own memory in MiB, without the table files' pages, which the system caches and can drop.
fn memory(server: &Server) -> String {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.child.id())).unwrap_or_default();
    let kib = status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.trim_end_matches("kB").trim().parse().ok());
    kib.map_or("-".into(), |kib: f64| format!("{:.1}", kib / 1024.0))
}

/// Asks for one round on every connection, and prints the figures. Any reply but a table's answer ends the benchmark.
fn round(server: &Server, name: &str, target: impl Fn(u64) -> String + Sync) {
    let started = Instant::now();
    let converse = || {
        let mut client = server.connect();
        let mut waits = Vec::new();
        while started.elapsed() < ROUND {
            let target = target(fastrand::u64(..));
            let asked = Instant::now();
            let reply = client.send("GET", &target, &[], b"").response();
            assert!(reply.status == 200 && reply.body.contains(r#""source":"table""#), "{target}: {reply:?}");
            waits.push(asked.elapsed());
        }
        waits
    };
    let mut waits: Vec<Duration> = std::thread::scope(|scope| {
        let clients: Vec<_> = (0..CONNECTIONS).map(|_| scope.spawn(converse)).collect();
        clients.into_iter().flat_map(|client| client.join().unwrap()).collect()
    });
    let rate = waits.len() as f64 / started.elapsed().as_secs_f64();
    waits.sort();
    let [median, slow] = [50, 99].map(|percent| waits[waits.len() * percent / 100].as_secs_f64() * 1e3);
    println!("{name:<44} {rate:>9.0} {median:>9.1} {slow:>9.1} {:>9}", memory(server));
}

fn serve() {
    // With the book, the searches from the start would end at once.
    let server = Server::start(common::kauri().args(["serve", "--no-book"]));
    let probed = |number| probe(&common::position(number, SEEDS).to_string());
    let queried = |number| query(&common::position(number, SEEDS).to_string(), "");

    println!("serve: {CONNECTIONS} connections, {ROUND:?} a row, positions with {SEEDS} seeds");
    println!("{:<44} {:>9} {:>9} {:>9} {:>9}", "", "queries/s", "median ms", "99% ms", "MiB");
    // Twice, to see whether the memory grows.
    for _ in 0..2 {
        round(&server, "probe", probed);
        round(&server, "query", queried);
        round(&server, "query, line=0", |number| queried(number) + "&line=0");
    }
    let mut searchers = [server.connect(), server.connect()];
    for searcher in &mut searchers {
        assert_eq!(searcher.send("GET", &query("start", "&time=60&progress=1"), &[], b"").head().status, 200);
    }
    round(&server, "query, beside two searches", queried);
    round(&server, "probe, beside two searches", probed);
    drop((searchers, server));
    let server = Server::start(common::kauri().args(["serve", "--unpack", &SEEDS.to_string()]));
    for _ in 0..3 {
        round(&server, "query, --unpack", queried);
    }
    println!("no errors");
}

fn main() {
    common::run_parts(&[("serve", serve)]);
}
