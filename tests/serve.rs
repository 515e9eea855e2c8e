//! `kauri serve` over real connections to a server of the test's own.

mod common;
#[path = "common/http.rs"]
mod http;

use common::{data, json_lines, kauri, run, tables};
use http::{Client, Server, query};
use serde_json::{Value, json};
use std::path::Path;
use std::time::{Duration, Instant};

/// The longest win of the 1-seed table.
const ENDGAME: &str = "0:1,0:2,0:0,0:0,1:0,0:0/0:0,0:5,0:2,0:1,0:1,0:0 30-29 s";
/// A search that only a closed connection ends in the time a test has.
const ENDLESS: &str = "/api/query?position=start&time=3000";

fn serve(flags: &[&str]) -> Server {
    Server::start(kauri().args(["serve", "--threads", "1", "--hash", "16MiB", "--no-book"]).args(flags))
}

fn serve_tables(dir: &Path, flags: &[&str]) -> Server {
    serve(&[&["--tables", dir.to_str().unwrap()], flags].concat())
}

fn published() -> Vec<u8> {
    std::fs::read(data("games/published.txt")).unwrap()
}

#[track_caller]
fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
fn await_searches(server: &Server, count: u64) {
    eventually(&format!("{count} searches"), || server.get("/api/limits").json()["searches"] == count);
}

fn lines(body: &str) -> Vec<Value> {
    body.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn queries_equal_those_of_the_command_line() {
    compare_with_the_command_line(&[]);
    compare_with_the_command_line(&["--unpack", "1"]);
}

fn compare_with_the_command_line(flags: &[&str]) {
    let server = serve_tables(tables(), flags);
    assert!(server.address.starts_with("127.0.0.1:"));
    let known = json_lines(&data("table-answers.jsonl"));
    let mut positions: Vec<&str> = known.iter().step_by(4).map(|answer| answer["position"].as_str().unwrap()).collect();
    positions.extend([
        ENDGAME,
        "start",
        "0:0,0:0,0:0,0:0,1:0,0:0/0:3,0:5,0:2,0:1,0:1,0:0 30-29 s",
        "5:1,5:1,5:1,5:1,5:1,4:1/0:1,0:1,0:1,0:1,0:1,0:1 31-0 n",
    ]);
    let batch = run(
        kauri().args(["query", "-", "--json", "--time", "0", "--no-book", "--tables"]).arg(tables()),
        positions.join("\n"),
    );
    let expected = batch.exits(0).json();
    assert_eq!(expected.len(), positions.len());
    assert!(expected.iter().filter(|answer| answer["source"] == "table").count() > 5);
    assert!(expected.iter().any(|answer| answer["passed"] == true));
    let mut client = server.connect();
    for (position, expected) in positions.iter().zip(expected) {
        // The second answer is a kept one.
        for _ in 0..2 {
            assert_eq!(client.send("GET", &query(position, "&time=0"), &[], b"").response().json(), expected);
        }
        let probe = client.send("GET", &http::probe(position), &[], b"").response().json();
        if expected["source"] == "table" {
            let fields =
                ["position", "to_move", "passed", "source", "outcome", "net", "tiebreak", "distance", "distance_to"];
            assert_eq!(probe, fields.iter().map(|&field| (field, expected[field].clone())).collect::<Value>());
        } else if position.ends_with("31-0 n") {
            assert_eq!([&probe["source"], &probe["outcome"]], ["rules", "loss"]);
        } else {
            assert_eq!(
                [&probe["source"], &probe["outcome"], &probe["net"]],
                [&json!("none"), &json!("unknown"), &Value::Null]
            );
        }
    }
    let answer = server.get(&query(ENDGAME, "")).json();
    assert_eq!((&answer["source"], &answer["distance"]), (&json!("table"), &json!(111)));
}

#[test]
fn a_search_proves_what_no_table_covers() {
    let answer = serve(&[]).get("/api/query?position=start&moves=fDeFbDdEcCaBaBb&time=60").json();
    assert_eq!((&answer["source"], &answer["outcome"]), (&json!("search"), &json!("win")));
    assert_eq!(answer["to_move"], "north");
}

#[test]
fn progress_comes_line_by_line_and_the_last_line_is_the_answer() {
    let server = serve(&["--max-time", "3000"]);
    let mut client = server.connect();
    let head = client.send("GET", &format!("{ENDLESS}&progress=1"), &[], b"").head();
    assert_eq!(head.header("content-type"), Some("application/x-ndjson"));
    let line = lines(&client.streamed_line()).remove(0);
    assert_eq!((&line["done"], &line["answer"]["outcome"]), (&json!(false), &json!("unknown")));
    assert!(line["answer"]["search"]["nodes"].as_u64() > Some(0));
    drop(client);

    for time in ["0", "0.3"] {
        let reply = lines(&server.get(&query("start", &format!("&time={time}&progress=1"))).body);
        assert_eq!(reply.iter().position(|line| line["done"] == true), Some(reply.len() - 1));
        assert_eq!(reply.last().unwrap()["answer"]["moves"].as_array().unwrap().len(), 6);
    }
}

#[test]
fn replay_gives_each_position_and_the_winner() {
    let server = serve(&[]);
    let game = server.get("/api/replay?position=start&moves=fDeFbDdEcCaBaBbDdF").json();
    let moves = game["moves"].as_array().unwrap();
    assert_eq!((moves.len(), &game["winner"]), (18, &Value::Null));
    assert_eq!((&moves[15]["move"], &moves[15]["won"]), (&json!("D"), &json!(25)));
    assert_eq!((&moves[16]["winner"], &moves[17]["winner"]), (&Value::Null, &json!("north")));
    assert!(moves[17]["position"].as_str().unwrap().contains(" 8-31 "));
    server.get("/api/replay?position=start&moves=fDf").refuses(400, "ply 3: pit f holds no cowrie");
}

#[test]
fn checks_equal_those_of_the_command_line_in_any_encoding() {
    let server = serve_tables(tables(), &[]);
    let check =
        run(kauri().args(["check", "-", "--json", "--time", "0", "--no-book", "--tables"]).arg(tables()), published());
    let mut expected = check.exits(0).json();
    assert_eq!(expected.len(), 2);
    for game in &mut expected {
        game.as_object_mut().unwrap().remove("file");
    }
    let text = format!("\u{feff}{}", String::from_utf8(published()).unwrap());
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for body in [published(), utf16] {
        assert_eq!(server.post("/api/check?time=0", body).json(), json!(expected));
    }
    let streamed = lines(&server.post("/api/check?time=0&progress=1", published()).body);
    assert_eq!(streamed[0], json!({"done": false, "answer": {"graded": 0, "positions": 19 + 34}}));
    assert_eq!(streamed.last().unwrap()["answer"], json!(expected));
}

#[test]
fn a_bad_game_refuses_the_record_unless_the_rest_is_asked_for() {
    let server = serve(&[]);
    let record = "1. f D 2. e F\n\n1. f D 2. f F\n";
    server.post("/api/check?time=0", record).refuses(400, "line 3, ply 3: pit f holds no cowrie");
    let games = server.post("/api/check?time=0&partial=1", record).json();
    assert_eq!((games[0]["moves"].as_array().unwrap().len(), &games[1]["ply"]), (4, &json!(3)));
    for nothing in [&b""[..], b"no moves in here", &[0xff, 0x00, 0x81, 0x1b]] {
        server.post("/api/check", nothing).refuses(400, "");
    }
}

#[test]
fn bad_requests_name_the_cause() {
    let server = serve(&[]);
    let small = "0:1,0:0,0:0,0:0,0:0,0:0/0:1,0:0,0:0,0:0,0:0,0:0 0-0 s";
    for (target, words) in [
        ("/api/query".to_owned(), "position is missing"),
        (query("5:1", ""), "side to move"),
        (query(small, ""), "2 cowries, expected 12"),
        ("/api/query?position=%ff%00".to_owned(), "is not a position"),
        (query("start", "&moves=fz"), "moves: ply 2"),
        (query("start", "&tiem=1"), "unknown parameter \"tiem\""),
        (query("start", "&time=0&time=1"), "given twice"),
        (query("start", "&reduced=perhaps"), "reduced: expected 1 or 0"),
    ] {
        server.get(&target).refuses(400, words);
    }
    for time in ["-1", "NaN", "inf", "1e300", "60.5", "soon", ""] {
        server.get(&query("start", &format!("&time={time}"))).refuses(400, "seconds from 0 to 60");
    }
    assert_eq!(server.get(&query(small, "&reduced=1&time=0")).json()["position"], small);
    for missing in ["/api/nothing", "/../Cargo.toml", "/page/main.js", "//main.js"] {
        server.get(missing).refuses(404, "no such page");
    }
    let wrong = server.get("/api/check");
    wrong.refuses(405, "POST");
    assert_eq!(wrong.header("allow"), Some("POST"));
    server.post(&query("start", ""), "x").refuses(405, "GET");
    assert_eq!(server.connect().write("not HTTP at all\r\n\r\n").head().status, 400);
    assert_eq!(server.get(&query(&"5".repeat(100_000), "")).status, 431);
}

#[test]
fn oversized_records_get_413_however_they_are_sent() {
    let server = serve(&[]);
    let most = server.get("/api/limits").json()["max_body_bytes"].as_u64().unwrap() as usize;
    let padded = |length: usize| format!("1. f D{}", "\n".repeat(length - 6));
    assert_eq!(server.post("/api/check?time=0", padded(most)).status, 200);
    server.post("/api/check", padded(most + 1)).refuses(413, "256 KiB");
    // More than the sockets can hold, from a client that reads only when it has sent it all.
    server.post("/api/check", padded(16 << 20)).refuses(413, "256 KiB");
    server
        .connect()
        .send("POST", "/api/check", &["Content-Length: 9000000000"], b"")
        .response()
        .refuses(413, "256 KiB");
    let mut chunked = server.connect();
    chunked.send("POST", "/api/check", &["Transfer-Encoding: chunked"], b"");
    chunked.write(format!("{:x}\r\n{}\r\n", most + 1, padded(most + 1))).response().refuses(413, "256 KiB");
    server.post("/api/check", "1. f D *\n\n".repeat(501)).refuses(413, "500 games");
    server.post("/api/check", published().repeat(200)).refuses(413, "10000 plies");
}

#[test]
fn searches_are_capped_and_end_with_their_connections() {
    let server = serve_tables(tables(), &["--max-time", "3000"]);
    let start = |method, target: &str, body: &[u8]| -> Client {
        let mut client = server.connect();
        client.send(method, target, &[], body);
        client
    };
    for progress in ["0", "1"] {
        let querying = start("GET", &format!("{ENDLESS}&progress={progress}"), b"");
        let checking = start("POST", &format!("/api/check?time=3000&progress={progress}"), b"1. a");
        await_searches(&server, 2);

        let refused = server.get(ENDLESS);
        refused.refuses(429, "at most 2 searches");
        assert_eq!(refused.header("retry-after"), Some("1"));
        server.post("/api/check", "1. a").refuses(429, "at most 2 searches");
        assert_eq!(server.get(&query(ENDGAME, "")).json()["source"], "table");
        assert_eq!(server.get(&query("start", "&time=0")).json()["source"], "none");

        drop(querying);
        await_searches(&server, 1);
        drop(checking);
        await_searches(&server, 0);
    }
}

#[test]
fn max_time_bounds_a_whole_review() {
    // Each of these openings would use its full half second, which is minutes in all.
    let games = serve(&["--max-time", "0.5"]).post("/api/check", "1. f D *\n\n".repeat(400)).json();
    assert_eq!(games.as_array().unwrap().len(), 400);
    assert_eq!((&games[399]["out_of_time"], &games[399]["moves"][0]["verdict"]), (&json!(true), &json!("unknown")));
}

#[test]
fn connections_beyond_the_cap_get_503() {
    let server = serve(&[]);
    let mut open = vec![server.connect()];
    let most = open[0].send("GET", "/api/limits", &[], b"").response().json()["max_connections"].as_u64().unwrap();
    open.extend((1..most).map(|_| server.connect()));
    server.get("/").refuses(503, "connections");
    assert_eq!(open.pop().unwrap().send("GET", "/", &[], b"").response().status, 200);
    eventually("a freed connection is used", || server.get("/").status == 200);
}

#[test]
fn other_sites_cannot_drive_the_server() {
    let server = serve(&["--allow-host", "kauri.example"]);
    let ask = |host: &str, target, headers: &[&str]| {
        let mut client = server.connect();
        client.host = host.to_owned();
        client.send("GET", target, headers, b"").response()
    };
    let own = &server.address;
    let api = "/api/query?position=start&time=0";
    for target in ["/", api] {
        for host in ["other.example", "localhost.other.example:80", "0.0.0.0:80"] {
            ask(host, target, &[]).refuses(403, "--allow-host");
        }
        for host in [own, "localhost:8612", "[::1]:8612", "kauri.example"] {
            let reply = ask(host, target, &[&format!("Origin: http://{host}"), "Sec-Fetch-Site: same-origin"]);
            assert_eq!((reply.status, reply.header("access-control-allow-origin")), (200, None));
        }
    }
    for foreign in [
        "Origin: https://other.example",
        "Origin: http://127.0.0.1:1",
        "Origin: null",
        "Referer: https://other.example/page",
        "Sec-Fetch-Site: cross-site",
        "Sec-Fetch-Site: same-site",
    ] {
        ask(own, api, &[foreign]).refuses(403, "other sites");
        server.connect().send("POST", "/api/check", &[foreign], b"1. f").response().refuses(403, "other sites");
        assert_eq!(ask(own, "/", &[foreign]).status, 200, "a link from another site still opens the page");
    }
}

#[test]
fn every_file_of_the_page_is_built_in_and_names_no_other_site() {
    let server = serve(&[]);
    let page = server.get("/");
    assert!(page.body.contains("<title>Kauri explorer</title>"));
    let policy = page.header("content-security-policy").unwrap();
    assert!(policy.contains("default-src 'none'") && policy.contains("frame-ancestors 'none'"));
    assert!(server.get("/vendor/idb.txt").body.starts_with("ISC License"));
    let files = Path::new(env!("CARGO_MANIFEST_DIR")).join("web/page").read_dir().unwrap().map(Result::unwrap);
    for file in files.filter(|file| file.path().is_file()) {
        let body = server.get(&format!("/{}", file.file_name().display())).body;
        assert_eq!(body, std::fs::read_to_string(file.path()).unwrap());
        assert!(!body.replace("http://www.w3.org/2000/svg", "").contains("://"), "{file:?}");
    }
}

#[test]
fn stats_equal_those_of_the_command_line() {
    let expected = run(kauri().args(["stats", "--json", "--tables"]).arg(tables()), "").exits(0).json();
    assert_eq!(expected.len(), 2);
    assert_eq!(serve_tables(tables(), &[]).get("/api/stats").json(), json!(expected));
    assert_eq!(serve(&[]).get("/api/stats").json(), json!([]));
}

#[test]
fn a_damaged_table_is_an_error_and_the_server_goes_on() {
    let dir = tempfile::tempdir().unwrap();
    for file in tables().read_dir().unwrap().map(Result::unwrap).filter(|file| file.path().is_file()) {
        let mut bytes = std::fs::read(file.path()).unwrap();
        if file.file_name().to_string_lossy().contains("s01") {
            bytes.truncate(bytes.len() / 2);
        }
        std::fs::write(dir.path().join(file.file_name()), bytes).unwrap();
    }
    let server = serve_tables(dir.path(), &[]);
    server.get(&query(ENDGAME, "")).refuses(500, "kauri build");
    assert_eq!(server.get(&query("start", "&time=0")).json()["outcome"], "unknown");
    server.get("/api/stats").refuses(500, "c12-s01");
    let listed = server.get("/api/stats?partial=1").json();
    assert!(listed[0]["seeds"] == 0 && listed[1]["error"].is_string());
}

#[test]
fn a_table_that_is_rebuilt_after_damage_is_used() {
    let dir = tempfile::tempdir().unwrap();
    let name = "c12-s01.values";
    let mut files = common::files(tables());
    files.get_mut(name).unwrap()[100_000..].iter_mut().for_each(|byte| *byte ^= 1);
    files.iter().for_each(|(name, bytes)| std::fs::write(dir.path().join(name), bytes).unwrap());
    let [asked, unasked] = [0; 2].map(|_| serve_tables(dir.path(), &[]));
    asked.get(&query(ENDGAME, "")).refuses(500, name);
    unasked.get(&query("start", "&time=0")).json();
    run(kauri().args(["build", "--seeds", "1", "--tables"]).arg(dir.path()), "").exits(0);
    for server in [asked, unasked] {
        assert_eq!(server.get(&query(ENDGAME, "")).json()["distance"], 111);
    }
}

#[test]
fn the_line_may_be_left_out() {
    let server = serve_tables(tables(), &[]);
    let [mut whole, short] = ["", "&line=0"].map(|more| server.get(&query(ENDGAME, more)).json());
    assert!(std::mem::replace(&mut whole["line"], json!([])).as_array().unwrap().len() > 50);
    assert_eq!(whole, short);
}

#[test]
fn puzzles_have_one_winning_move_at_their_level() {
    let server = serve(&[]);
    for (level, plies) in [("easy", 2..=3), ("medium", 4..=9), ("hard", 10..=1000)] {
        let puzzle = server.get(&format!("/api/puzzle?level={level}&seed=7")).json();
        let outcomes: Vec<_> =
            puzzle["moves"].as_array().unwrap().iter().map(|m| m["outcome"].as_str().unwrap()).collect();
        assert!(outcomes[0] == "win" && outcomes[1..].iter().all(|&outcome| outcome == "loss"), "{puzzle}");
        assert_eq!(puzzle["source"], "search", "{puzzle}");
        assert!(plies.contains(&puzzle["within"].as_u64().unwrap()), "{puzzle}");
    }
    // The first sample of this seed runs dry.
    for seed in 1..6 {
        let easy = server.get(&format!("/api/puzzle?level=easy&seed={seed}")).json();
        assert!(easy["position"].as_str().unwrap().parse::<kauri_solver::Position>().unwrap().seeds_on_board() > 5);
    }
    server.get("/api/puzzle?level=fiendish").refuses(400, "easy, medium or hard");
}

#[test]
fn a_certificate_is_valid_or_refused_with_the_command_that_makes_it() {
    let target = |position: &str| query(position, "").replacen("query", "certificate", 1);
    let position = kauri_solver::Position::START.play_line("fDeFbDdEcCa").unwrap().to_string();
    let text = serve(&[]).get(&target(&position)).body;
    assert_eq!(
        run(kauri().args(["verify", "--certificate", "-", "--json"]), text).exits(0).json()[0]["position"],
        position
    );
    serve(&["--max-time", "0.2"]).get(&target("start")).refuses(422, "kauri solve");
}

#[test]
fn answers_grow_as_tables_arrive() {
    let dir = tempfile::tempdir().unwrap();
    let server = serve_tables(dir.path(), &[]);
    let ask = || server.get(&query(ENDGAME, "&time=0")).json();
    let add = |kind: &str| {
        for name in [format!("c12-s00.{kind}"), format!("c12-s01.{kind}")] {
            std::fs::copy(tables().join(&name), dir.path().join(name)).unwrap();
        }
    };
    assert_eq!(ask()["source"], "none");
    add("values");
    assert_eq!((&ask()["source"], &ask()["distance"]), (&json!("table"), &Value::Null));
    add("distances");
    assert_eq!(ask()["distance"], 111);
}

#[test]
fn a_port_in_use_is_reported_with_the_remedy() {
    let server = serve(&[]);
    let port = server.address.rsplit(':').next().unwrap();
    let second = run(kauri().args(["serve", "--port", port]), "").exits(3);
    assert!(second.stderr.contains("choose another --port"), "{}", second.stderr);
}

#[test]
fn a_certificate_that_is_far_too_large_is_refused_by_its_forecast() {
    let server = serve(&["--max-time", "3000"]);
    assert_eq!(server.get("/api/forecast?position=start").json()["likely_in_reach"], false);
    assert_eq!(server.get(&query(ENDGAME, "").replace("query", "forecast")).status, 200);
    server.get("/api/certificate?position=start").refuses(422, "far larger than 4 MiB; make it with: kauri solve");
}

#[test]
fn a_tree_of_moves_is_written_as_a_record() {
    let server = serve(&[]);
    let moves = json!([
        {"parent": null, "move": "f"},
        {"parent": 0, "move": "D", "mark": "??", "comments": ["a {b}\n c"]},
        {"parent": 0, "move": "B", "mark": "!", "glyphs": ["$14"], "preface": ["Or"]},
    ]);
    let tree = json!({"start": "start", "title": "Club", "moves": moves});
    assert_eq!(
        server.post("/api/write", tree.to_string()).body,
        "[Event \"Club\"]\n1. f D?? {a &#123;b&#125; c} ({Or} 1... B! $14)\n"
    );
    for (field, value, cause) in [
        ("moves", json!([{"parent": 0, "move": "f"}]), "moves[0]: the parent"),
        ("moves", json!([{"parent": null, "move": "A"}]), "moves[0]: "),
        ("moves", json!([{"parent": null, "move": "f", "mark": "D"}]), "no mark or glyph"),
        ("tags", json!([["a] 1. f [b", ""]]), "not one word"),
        ("start", json!(3), "the body: "),
    ] {
        let mut wrong = tree.clone();
        wrong[field] = value;
        server.post("/api/write", wrong.to_string()).refuses(400, cause);
    }
}

#[test]
fn a_review_move_by_move_ends_where_a_check_does() {
    let server = serve(&[]);
    let start = kauri_solver::Position::START.play_line("fDeFbDdEcCa").unwrap().to_string();
    let checked = server.post("/api/check?time=60", format!("{start}\nB a B b D d")).json()[0].clone();
    let moves: Vec<Value> = "BaBbDd".chars().map(|letter| json!({"move": letter})).collect();
    let mut reviewed = server.post("/api/review", json!({"start": start, "moves": moves}).to_string()).json();
    assert_eq!(reviewed["summary"]["south"]["unknown"], 3);
    for ply in (1..=6).rev() {
        reviewed = server.post(&format!("/api/review?time=60&ply={ply}"), reviewed.to_string()).json();
    }
    for field in ["summary", "proved_winners", "won_for_good"] {
        assert_eq!(reviewed[field], checked[field]);
    }
    server.post("/api/review?ply=1", r#"{"start": "start", "moves": []}"#).refuses(400, "only 0 moves");
}
