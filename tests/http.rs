//! `kauri serve` as RFC 9110 and 9112 would have it, and behind nginx.

#[path = "common/http.rs"]
mod client;
mod common;

use client::{Server, probe, query};
use common::kauri;
use kauri_solver::Position;

fn serve(flags: &[&str]) -> Server {
    Server::start(kauri().args(["serve", "--threads", "1", "--hash", "16MiB", "--no-book"]).args(flags))
}

#[test]
fn a_client_that_half_closes_gets_its_whole_reply() {
    let server = serve(&[]);
    for more in ["&time=0", "&time=0.3", "&time=1.3", "&time=0.3&progress=1"] {
        let reply = server.connect().send("GET", &query("start", more), &[], b"").half_close().response();
        assert!(reply.status == 200 && reply.body.ends_with("}\n"), "{reply:?}");
        let request = format!("GET {} HTTP/1.0\r\nHost: localhost\r\n\r\n", query("start", more));
        let reply = server.connect().write(request).half_close().rest();
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        assert!(head.starts_with("HTTP/1.0 200 "), "{head}");
        assert!(!body.is_empty() && body.lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()));
    }
}

#[test]
fn a_head_may_have_32_kib_and_no_more() {
    let server = serve(&[]);
    let head = |padding| format!("GET / HTTP/1.1\r\nHost: localhost\r\nPad: {}\r\n\r\n", "x".repeat(padding));
    for (bytes, status) in [(32 << 10, 200), ((32 << 10) + 1, 431), (48_000, 431)] {
        assert_eq!(server.connect().write(head(bytes - head(0).len())).head().status, status, "{bytes}");
    }
}

#[test]
fn a_request_needs_one_sound_host() {
    let server = serve(&[]);
    for hosts in
        ["", "Host: \r\n", "Host: localhost\r\nHost: localhost\r\n", "Host: a b\r\n", "Host: other@localhost\r\n"]
    {
        server.connect().write(format!("GET / HTTP/1.1\r\n{hosts}\r\n")).response().refuses(400, "one Host header");
    }
    assert!(server.connect().write("GET /api/limits HTTP/1.0\r\n\r\n").rest().starts_with("HTTP/1.0 200 "));
    server.get("http://other.example/").refuses(403, "--allow-host");
}

#[test]
fn a_refusal_leaves_the_connection_usable() {
    let server = serve(&[]);
    let (mut client, body) = (server.connect(), vec![b'x'; 100_000]);
    for method in ["POST", "PUT", "DELETE", "OPTIONS"] {
        client.send(method, "/api/nothing", &[], &body).response().refuses(404, "no such page");
        client.send(method, &probe("start"), &[], &body).response().refuses(405, "GET");
        client.send(method, "/", &[], b"").response().refuses(405, "GET");
    }
    let last = client.send("POST", &probe("start"), &[], &vec![b'x'; 4 << 20]).response();
    assert_eq!((last.status, last.header("connection")), (405, Some("close")));
}

#[test]
fn more_than_10_000_plies_get_413() {
    fn goes_on(position: &Position, plies: u32) -> bool {
        position.winner().is_none()
            && (plies == 0 || position.sowings().any(|(_, next)| goes_on(&next.position, plies - 1)))
    }
    let start = "0:1,0:1,0:1,0:1,0:1,0:1/0:1,0:1,0:1,0:1,0:1,0:1 30-30 s";
    let mut position = start.parse::<Position>().unwrap();
    let mut moves = Vec::new();
    while moves.len() < 10_001 {
        let (played, sowing) = position.sowings().find(|(_, next)| goes_on(&next.position, 12)).unwrap();
        moves.push(played.to_string());
        position = sowing.position;
    }
    let server = serve(&[]);
    for (plies, status) in [(10_000, 200), (10_001, 413)] {
        let line = format!("&time=0&moves={}", moves[..plies].concat());
        assert_eq!(server.get(&query(start, &line)).status, status);
        for route in ["/api/read", "/api/check?time=0"] {
            let reply = server.post(route, format!("[FEN \"{start}\"]\n\n{} *", moves[..plies].join(" ")));
            assert_eq!((reply.status, reply.body.contains("\"error\"")), (status, status != 200), "{route}");
        }
    }
}

#[test]
fn stalled_clients_are_dropped() {
    let server = serve(&["--timeout", "0.3", "--max-time", "0.1"]);
    assert_eq!(server.connect().rest(), "");
    assert_eq!(server.connect().write("GET / HTTP/1.1\r\nHo").rest(), "");
    let mut slow = server.connect();
    slow.send("POST", "/api/check", &["Content-Length: 50"], b"").write("1. f").response().refuses(408, "too long");
    assert_eq!(slow.rest(), "");

    // This client asks on and never reads, so its writes block until the server gives up.
    let mut deaf = std::net::TcpStream::connect(&server.address).unwrap();
    deaf.set_write_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
    let mut ask = || std::io::Write::write_all(&mut deaf, b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n").err();
    let error = std::iter::repeat(()).find_map(|()| ask()).unwrap();
    assert!(!matches!(error.kind(), std::io::ErrorKind::WouldBlock | std::io::ErrorKind::TimedOut), "{error}");
}

#[test]
#[ignore = "needs nginx"]
fn nginx_serves_it_as_the_manual_says() {
    let dir = tempfile::tempdir().unwrap();
    let server = serve(&["--allow-host", "kauri.example.org", "--max-time", "3000"]);
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let manual = include_str!("../docs/http.md").split_once("```nginx").unwrap().1.split_once("```").unwrap().0;
    let location = manual.replace("127.0.0.1:8612", &server.address);
    let folders =
        ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|name| format!("{name}_temp_path {name};")).concat();
    let settings = format!(
        "daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {folders} server {{ listen 127.0.0.1:{port}; {location} }} }}"
    );
    std::fs::write(dir.path().join("nginx.conf"), settings).unwrap();
    let mut nginx = std::process::Command::new("/usr/sbin/nginx");
    let child = nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(dir.path()).spawn().unwrap();
    let mut proxy = Server { child, address: format!("127.0.0.1:{port}") };
    while std::net::TcpStream::connect(&proxy.address).is_err() {
        assert!(proxy.child.try_wait().unwrap().is_none());
        std::thread::yield_now();
    }
    let ask = |method, target: &str, site: &str, body: &[u8]| {
        let mut client = proxy.connect();
        client.host = format!("kauri.example.org:{port}");
        client.send(method, target, &[&format!("Origin: http://{site}:{port}")], body);
        client
    };
    assert_eq!(ask("POST", "/api/check?time=0", "kauri.example.org", b"1. f D").response().status, 200);
    ask("POST", "/api/check", "other.example", b"1. f D").response().refuses(403, "other sites");
    let mut streamed = ask("GET", &query("start", "&time=3000&progress=1"), "kauri.example.org", b"");
    assert!(streamed.head().status == 200 && streamed.streamed_line().contains("\"done\":false"));
}
