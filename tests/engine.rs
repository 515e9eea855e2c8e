//! `kauri engine`.

mod common;
#[path = "../src/ugi.rs"]
#[allow(dead_code, reason = "the program uses the rest")]
mod protocol;

use common::{kauri, run, tables};
use kauri_solver::{Outcome, Position, Side, Tables};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use protocol::{Command, Reply};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::time::Duration;

/// After these moves North has no cowrie, so South moves again.
const TO_A_PASS: &str = "b D c C d E e C f B a F c D b B f A a E c F c A f A b B b F a";

struct Session {
    child: Child,
    lines: mpsc::Receiver<String>,
}

impl Session {
    fn start() -> Session {
        let mut command = kauri();
        command
            .args(["engine", "--threads", "1", "--hash", "16MiB", "--no-book"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        Session { child, lines }
    }

    /// Sends lines, and gives all that comes up to the line that starts with `last`.
    fn ask(&mut self, lines: &str, last: &str) -> Vec<String> {
        writeln!(self.child.stdin.as_mut().unwrap(), "{lines}").unwrap();
        let mut seen: Vec<String> = Vec::new();
        while !seen.last().is_some_and(|line| line.starts_with(last)) {
            seen.push(
                self.lines.recv_timeout(Duration::from_secs(120)).unwrap_or_else(|_| panic!("{lines}: {seen:?}")),
            );
        }
        seen
    }

    fn word(&mut self, lines: &str, last: &str) -> String {
        self.ask(lines, last).pop().unwrap()[last.len() + 1..].to_owned()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn every_limit_gives_a_legal_move() {
    let mut engine = Session::start();
    let greeting = engine.ask("ugi", "ugiok").join("\n");
    for line in ["id name kauri", "option name hash type spin default 16", "name threads", "name tables type string"] {
        assert!(greeting.contains(line), "{greeting}");
    }
    assert_eq!(
        engine.ask("setoption name Hash value 2\r\nsetoption name threads value 2\nisready", "readyok"),
        ["readyok"]
    );
    for limits in [
        "depth 3",
        "depth 0",
        "nodes 1",
        "nodes 0",
        "nodes 5000",
        "movetime 20",
        "movetime 0",
        "depth 2 movetime 999999999",
        "p1time 999999999 p2time 200 p1inc 0 p2inc 10",
        "p1time 5 p2time -3",
        "depth 1 nonsense",
    ] {
        let best = engine.word(&format!("uginewgame\nposition startpos moves f\ngo {limits}"), "bestmove");
        assert!(best.len() == 1 && Position::START.play_line(&format!("f {best}")).is_ok(), "{limits}: {best}");
    }
    let said = engine.ask("position startpos\ngo depth 3", "bestmove");
    assert!(
        said[said.len() - 2].starts_with("info depth 3 ") && said[said.len() - 2].contains(" score cp "),
        "{said:?}"
    );
}

#[test]
fn an_infinite_search_answers_others_and_waits_for_stop() {
    let mut engine = Session::start();
    for position in ["startpos", "startpos moves f D e F b D d E c C a B a B b D d"] {
        let mut said = engine.ask(&format!("position {position}\ngo infinite"), "info");
        said.extend(engine.ask("query gameover\nisready", "readyok"));
        assert!(said.contains(&"response false".into()) && !said.iter().any(|line| line.starts_with("bestmove")));
        assert_eq!(engine.word("stop", "bestmove").len(), 1);
        assert_eq!(engine.ask("stop\nisready", "readyok"), ["readyok"]);
    }
}

#[test]
fn only_stop_or_another_go_ends_an_infinite_search() {
    let mut engine = Session::start();
    let lines = "go infinite\nsetoption name hash value 2\nposition startpos moves f\nquery p1turn\nisready";
    let mut said = engine.ask(lines, "readyok");
    said.extend(engine.ask("ugi", "ugiok"));
    assert!(
        said.contains(&"response false".into()) && said.iter().any(|line| line.contains("hash type spin default 2 "))
    );
    assert!(!said.iter().any(|line| line.starts_with("bestmove")), "{said:?}");
    assert_eq!(engine.word("stop", "bestmove").parse::<kauri_solver::Move>().unwrap().side(), Side::South);
    let said = engine.ask("go depth 999\ngo depth 999\nisready", "readyok");
    assert!(!said.iter().any(|line| line.starts_with("bestmove")), "{said:?}");
}

#[test]
fn a_script_gets_one_move_for_each_go() {
    let moves = |script: &str| {
        let output = run(kauri().args(["engine", "--hash", "1MiB", "--no-book"]), script).exits(0).stdout;
        let moves = output.lines().filter_map(|line| line.strip_prefix("bestmove "));
        moves.map(|best| best.parse::<kauri_solver::Move>().unwrap().side()).collect::<Vec<_>>()
    };
    assert_eq!(moves("go depth 4\nposition startpos moves f\ngo depth 4"), [Side::South, Side::North]);
    assert_eq!(moves("go infinite\ngo infinite"), [Side::South; 2]);
    assert_eq!(moves("go depth 999\ngo depth 999\nquit"), [Side::South; 2]);
    assert_eq!(moves("go depth 999\nposition startpos moves f\nstop\ngo depth 999\nstop"), [Side::South, Side::North]);
}

#[test]
fn queries_follow_passes_and_the_end() {
    let mut engine = Session::start();
    let mut state = |position: &str| {
        ["p1turn", "gameover", "result"]
            .map(|what| engine.word(&format!("position {position}\nquery {what}"), "response"))
    };
    assert_eq!(state("startpos moves f"), ["false", "false", "none"]);
    assert_eq!(state(&format!("startpos moves {TO_A_PASS}")), ["true", "false", "none"]);
    assert_eq!(state(&format!("startpos moves {TO_A_PASS} pass b")), ["true", "false", "none"]);
    assert_eq!(state("startpos moves f D e F b D d E c C a B a B b D d F"), ["true", "true", "p2win"]);
    for (forfeit, expected) in [
        ("startpos moves f D f", ["true", "true", "p2win"]),
        ("startpos moves f 0000 e", ["false", "true", "p1win"]),
        ("startpos moves f D e F b D d E c C a B a B b D d F z", ["true", "true", "p2win"]),
        ("fen nonsense", ["true", "true", "none"]),
    ] {
        assert_eq!(state(forfeit), expected, "{forfeit}");
    }
    assert_eq!(state("fen 0:12,0:0,0:0,0:0,0:0,0:0/0:0,0:0,0:0,0:0,0:0,0:0 30-30 n"), ["false", "true", "p1win"]);
    assert_eq!(engine.word("go depth 1", "bestmove"), "0000");
}

#[test]
fn bad_input_is_told_and_never_answered_as_something_else() {
    let mut engine = Session::start();
    let long = format!("position startpos {}", "x".repeat(2 << 20));
    for (line, cause) in [
        ("position startpos moves f D f", "ply 3: pit f holds no cowrie"),
        ("position fen 5:1 0-0 s", "position: "),
        (&long, "longer than"),
    ] {
        let said = engine.ask(&format!("position startpos\n{line}\ngo depth 1"), "bestmove");
        assert!(said[0].contains(cause) && said.last().unwrap() == "bestmove 0000", "{said:?}");
    }
    for line in
        ["setoption name hash value 0", "setoption name tables value /no/such", "setoption name x value 1", "\u{1b}[2J"]
    {
        let said = engine.ask(&format!("{line}\nisready"), "readyok");
        assert!(said[0].starts_with("info string error: ") && !said[0].contains('\u{1b}'), "{said:?}");
    }
    assert_eq!(engine.word("position startpos\ngo depth 1", "bestmove").len(), 1);
}

#[test]
fn a_won_game_is_won_against_the_best_defence() {
    let oracle = Tables::open(tables()).unwrap();
    let mut engine = Session::start();
    let options = format!("setoption name tables value {}\nsetoption name unpack value 1\nisready", tables().display());
    assert_eq!(engine.ask(&options, "readyok"), ["readyok"]);
    let mut position: Position = "0:1,0:2,1:0,0:1,0:1,0:1/0:1,0:1,0:1,0:1,0:1,0:1 29-30 s".parse().unwrap();
    let winner =
        if oracle.probe(&position).unwrap().unwrap().outcome == Outcome::Win { Side::South } else { Side::North };
    for _ in 0..400 {
        if position.winner().is_none() {
            let said = engine.ask(&format!("position fen {position}\ngo nodes 1"), "bestmove");
            assert!(said[0].contains(" outcome ") && !said[0].contains("score"), "{said:?}");
            position = position.play_line(&said[1]["bestmove ".len()..]).unwrap();
        }
    }
    assert_eq!(position.winner(), Some(winner));
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_line_is_understood_or_refused(
        line in "(go|position|setoption|query|bestmove)( (startpos|fen|moves|name|value|p1time|p1inc|movestogo|movetime|depth|-?[0-9]{1,24}|[a-fA-F]|\\PC{0,3})){0,10}",
    ) {
        let _ = Reply::parse(&line);
        match Command::parse(&line, false).unwrap() {
            Command::Position(Ok(game)) => {
                prop_assert!(game.windows(2).all(|pair| pair[0].sowings().any(|(_, next)| next.position == pair[1])));
            }
            Command::Go(go) => {
                let budget = go.budget(Side::South, Duration::from_millis(10));
                let allowed = go.clocks[0].into_iter().chain(go.move_time).min();
                prop_assert!(allowed.is_none_or(|allowed| budget.unwrap() <= allowed.max(Duration::from_millis(1))));
            }
            _ => {}
        }
    }
}
