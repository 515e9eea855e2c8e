//! `kauri audit`.

mod common;

use common::{Run, data, kauri, run, tables};
use kauri_solver::{Outcome, Position, Tables};
use kauri_system::quoted;
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;

const PROGRAM: &str = env!("CARGO_BIN_EXE_kauri");
const WON: &str = "2:0,0:3,0:2,0:2,0:1,1:4/1:0,0:0,0:0,1:0,0:0,1:0 25-29 s";

fn audit(engine: &str, flags: &[&str]) -> Command {
    let mut command = kauri();
    command.args(["audit", "--threads", "1", "--hash", "16MiB", "--engine", engine]).args(flags);
    if !flags.contains(&"--timeout") {
        command.args(["--timeout", "120"]);
    }
    command
}

fn own_engine() -> String {
    format!("{} engine --threads 1 --hash 1MiB", quoted(PROGRAM))
}

/// `cargo test` builds the examples, but not when it is given one test to run.
fn random_engine() -> String {
    let path = Path::new(PROGRAM).with_file_name("examples").join("random_engine");
    if !path.exists() {
        let mut build = Command::new(env!("CARGO"));
        build.args(["build", "--example", "random_engine", "--target-dir"]).arg(path.ancestors().nth(3).unwrap());
        run(build.args((!cfg!(debug_assertions)).then_some("--release")), "").exits(0);
    }
    path.to_str().unwrap().to_owned()
}

/// An engine in the shell that runs `start` first and `go` when asked for a move.
fn scripted(start: &str, go: &str) -> String {
    format!(
        "{start}\nwhile read -r word rest; do case $word in ugi) echo ugiok;; isready) echo readyok;; go) {go};; esac; done"
    )
}

fn report(run: Run, code: i32) -> Value {
    run.exits(code).json().remove(0)
}

#[test]
fn our_engine_keeps_every_table_win_and_a_random_mover_does_not() {
    let flags = ["--json", "--strict", "--sample", "table", "--count", "200", "--tables", tables().to_str().unwrap()];
    let option = format!("tables={}", tables().display());
    let ours = report(run(audit(&own_engine(), &flags).args(["--option", &option]), ""), 0);
    assert_eq!(json!([ours["kept"], ours["share"], ours["inaccuracies"], ours["mistakes"]]), json!([200, 1.0, 0, []]));
    assert_eq!(ours["by_seeds"].as_array().unwrap().iter().map(|group| &group["kept"]).collect::<Vec<_>>(), [100, 100]);

    let random = report(run(&mut audit(&random_engine(), &flags), ""), 1);
    assert!(random["interval"][1].as_f64().unwrap() < 0.8, "{random}");
    assert_eq!(random["mistakes"].as_array().unwrap().len(), 10);
    let oracle = Tables::open(tables()).unwrap();
    for mistake in random["mistakes"].as_array().unwrap() {
        let position: Position = mistake["position"].as_str().unwrap().parse().unwrap();
        for m in oracle.analyse(&position).unwrap().moves {
            let listed = mistake["better"].as_array().unwrap().contains(&json!(m.played.letter()));
            assert_eq!(listed, m.outcome == Some(Outcome::Win));
            assert!(!listed || mistake["move"] != json!(m.played.letter()));
        }
    }
}

#[test]
fn a_seed_fixes_the_midgame_sample() {
    let asked = |seed| {
        let log = tempfile::NamedTempFile::new().unwrap();
        let engine = format!("tee {} | {}", quoted(log.path().to_str().unwrap()), quoted(&random_engine()));
        let result =
            report(run(&mut audit(&engine, &["--json", "--count", "5", "--time", "0", "--seed", seed]), ""), 0);
        assert_eq!((&result["positions"], result["by_seeds"].as_array().unwrap().len()), (&json!(5), 5));
        let log = std::fs::read_to_string(log).unwrap();
        log.lines().filter(|line| line.starts_with("position fen")).map(str::to_owned).collect::<Vec<_>>()
    };
    let first = asked("1");
    assert_eq!(first, asked("1"));
    assert_ne!(first, asked("2"));
    run(&mut audit("true", &["--sample", "table"]), "").exits(3);
}

#[test]
fn a_file_gives_its_won_positions() {
    let suite = std::fs::read_to_string(data("prover-suite.jsonl")).unwrap();
    let lost = suite.lines().nth(1).unwrap();
    let flags = ["--positions", "-", "--time", "600", "--nodes", "200000"];
    let file = format!("\u{feff}# two positions\r\n{WON} # won\r\n\r\n{lost}\r\n");
    let result = report(run(audit(&own_engine(), &flags).arg("--json"), &file), 0);
    assert_eq!(json!([result["positions"], result["kept"], result["not_won"]]), json!([1, 1, 1]));
    assert!(
        run(&mut audit(&own_engine(), &flags), &file)
            .exits(0)
            .stdout
            .contains("Wins kept: 1 of 1, 100.0% (20.7–100.0%)")
    );
    assert!(run(&mut audit(&own_engine(), &flags), lost).exits(2).stderr.contains("nothing was measured"));
    assert!(run(&mut audit("true", &flags), format!("{WON}\n5:1 s")).exits(2).stderr.contains("line 2: "));
}

#[test]
fn games_are_saved_and_the_figures_are_those_of_the_records() {
    let dir = tempfile::tempdir().unwrap();
    let records = dir.path().join("games.txt");
    std::fs::write(&records, "1. f D").unwrap();
    let flags =
        ["--json", "--games", "4", "--own-time", "0.01", "--time", "0.01", "--records", records.to_str().unwrap()];
    let result = report(run(&mut audit(&random_engine(), &flags), ""), 0);
    let games = run(kauri().args(["check", "--json", "--time", "0"]).arg(&records), "").exits(0).json();
    assert_eq!(games.len(), 5, "the game that was in the file stays");
    let mut wins = 0;
    let mut plies = 0.0;
    let mut choices = 0.0;
    let mut thrown = 0;
    for (game, (seat, side)) in games[1..].iter().zip([("South", "south"), ("North", "north")].repeat(2)) {
        assert_eq!((&game["tags"][seat], &game["warnings"]), (&json!("Random"), &json!([])));
        wins += u32::from(game["winner"] == side);
        let mut position = Position::START;
        for ply in game["moves"].as_array().unwrap() {
            plies += 1.0;
            choices += position.moves().count() as f64;
            // The two random plies of the opening are not the engine's.
            thrown += u32::from(ply["ply"].as_u64() > Some(2) && ply["side"] == side && ply["mark"] == "??");
            let comments = ply["comments"].to_string();
            thrown +=
                u32::from(ply["ply"].as_u64() > Some(2) && comments.contains(&format!("{seat} throws a win away")));
            position = ply["position"].as_str().unwrap().parse().unwrap();
        }
    }
    assert_eq!(json!([result["wins"], result["losses"], result["thrown"]]), json!([wins, 4 - wins, thrown]));
    assert_eq!(result["length"]["mean"], plies / 4.0);
    assert!((result["branching"].as_f64().unwrap() - choices / plies).abs() < 1e-9);
}

#[test]
fn a_faulty_engine_is_named_for_what_it_did() {
    for (engine, timeout, kind, cause) in [
        ("sleep 600".to_owned(), "0.2", "hang", "no answer to \"ugi\""),
        (scripted("", "sleep 600"), "2", "hang", "no answer to "),
        (scripted("", "echo out of cheese >&2; exit 7"), "120", "crash", "out of cheese"),
        (scripted("", "exec >&-; sleep 600"), "120", "crash", "closed its output"),
        ("no-such-engine".to_owned(), "120", "crash", "could not be started"),
        (scripted("", &format!("yes info string {}", "x".repeat(200))), "120", "flood", "16 MiB"),
        (scripted("", "yes >&2"), "120", "flood", "16 MiB"),
        (scripted("", "cat /dev/zero"), "120", "flood", "a line of over"),
        (scripted("", "echo bestmove a"), "120", "illegal_move", "pit a holds no cowrie"),
        (scripted("", "echo bestmove B"), "120", "illegal_move", "North's pit"),
        (scripted("", "printf 'bestmove \\033[2J\\n'"), "120", "illegal_move", "names no pit"),
    ] {
        let result =
            run(&mut audit(&engine, &["--json", "--positions", "-", "--time", "600", "--timeout", timeout]), WON);
        assert!(result.stderr.contains(cause) && !result.stderr.contains('\u{1b}'), "{engine}: {}", result.stderr);
        let result = report(result, 2);
        assert_eq!((&result["fault"]["kind"], &result["complete"]), (&json!(kind), &json!(false)), "{engine}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn no_process_is_left_behind() {
    // The engine ignores `quit` and signals, and has a child in its group and one outside it.
    let start = "trap '' TERM INT HUP; echo $$ > pids; sleep 600 & echo $! >> pids; setsid sleep 600 & echo $! >> pids";
    for (go, code) in [("echo bestmove b", 0), ("echo bestmove z", 2), ("kill -INT $PPID; sleep 600", 130)] {
        let dir = tempfile::tempdir().unwrap();
        let engine = scripted(start, go) + "; sleep 600";
        run(audit(&engine, &["--positions", "-", "--time", "600"]).current_dir(&dir), WON).exits(code);
        let pids = std::fs::read_to_string(dir.path().join("pids")).unwrap();
        assert_eq!(
            pids.lines().map(|pid| Path::new("/proc").join(pid).exists()).collect::<Vec<_>>(),
            [false; 3],
            "{go}"
        );
    }
}

#[test]
fn two_engines_get_the_same_positions_and_a_run_repeats() {
    let first_pit = scripted("", "echo bestmove a");
    let own = own_engine();
    let random = random_engine();
    let flags = ["--engine", &random, "--count", "30", "--nodes", "30000", "--judge-nodes", "20000", "--json"];
    let paired = || report(run(audit(&own, &flags).env("KAURI_TABLES", tables()), ""), 0);
    let once = paired();
    let again = paired();
    let column =
        |of: &Value, field| of["rows"].as_array().unwrap().iter().map(|row| row[field].clone()).collect::<Vec<_>>();
    assert_eq!((&once["engines"][0], column(&once, "winning")), (&again["engines"][0], column(&again, "winning")));
    assert_eq!((column(&once, "position").len(), &once["paired"]["only_second"]), (30, &json!(0)));
    assert_eq!(once["paired"]["only_first"], once["engines"][1]["thrown"]);
    assert!((0.2..0.8).contains(&once["engines"][0]["random_share"].as_f64().unwrap()));
    let text = run(&mut audit(&own, &["--engine", &random, "--count", "4"]), "").exits(0).stdout;
    assert!(["First less second", "At random", "Winning"].iter().all(|part| text.contains(part)), "{text}");
    run(&mut audit(&own, &["--engine", &first_pit, "--games", "2"]), "").exits(2);
}

#[test]
fn hard_positions_defeat_a_short_search() {
    let flags = ["--sample", "hard", "--count", "3", "--judge-nodes", "1000", "--rows", "--json"];
    let audited = report(run(&mut audit(&random_engine(), &flags), ""), 0);
    let rows: String = audited["rows"].as_array().unwrap().iter().map(|row| format!("{row}\n")).collect();
    let answers =
        run(kauri().args(["query", "-", "--json", "--nodes", "2000", "--threads", "1"]), rows).exits(0).json();
    assert!(answers.len() == 3 && answers.iter().all(|answer| answer["outcome"] == "unknown"));
}

#[test]
fn smaller_games_need_reduced_on_both_sides() {
    let position = "0:0,0:0,0:0,0:0,0:1,0:1/2:0,0:1,0:0,0:0,0:0,0:0 0-0 s";
    let asked = |engine: &str, flag| run(&mut audit(engine, &["--positions", "-", "--json", flag]), position);
    assert!(asked(&own_engine(), "--strict").exits(2).stderr.contains("--reduced"));
    assert_eq!(report(asked(&own_engine(), "--reduced"), 2)["fault"]["kind"], "illegal_move");
    assert_eq!(report(asked(&(own_engine() + " --reduced"), "--reduced"), 0)["kept"], 1);
}

#[test]
fn an_engine_that_loses_as_north_has_thrown_a_win_away() {
    let dir = tempfile::tempdir().unwrap();
    let flags = ["--json", "--games", "2", "--opening", "0", "--strict", "--judge-nodes", "20000"];
    let result = report(run(audit(&random_engine(), &flags).current_dir(&dir), ""), 1);
    assert!(result["losses"] == 2 && result["thrown"].as_u64() >= Some(1), "{result}");
}
