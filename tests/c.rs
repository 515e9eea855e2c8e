//! The C interface, from C and C++. Run with `cargo test --workspace --test c -- --ignored`.
#![cfg(target_os = "linux")]

mod common;

use common::{data, files, json_lines, kauri, run, tables};
use kauri_solver::{Analysis, Outcome, Position, Side, Tables};
use kauri_system::quoted;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const NOT_COVERED: u8 = 1;
const NO_MOVE: u8 = 2;
const BAD_ARGUMENT: u8 = 3;
const DAMAGED: u8 = 5;
const VALGRIND: [&str; 4] = ["-q", "--error-exitcode=9", "--leak-check=full", "--errors-for-leak-kinds=definite"];

/// The folder with both forms of the library.
static LIBRARIES: LazyLock<&Path> = LazyLock::new(|| {
    let dir = Path::new(env!("CARGO_BIN_EXE_kauri")).parent().unwrap();
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "-p", "kauri-c", "--target-dir"]).arg(dir.parent().unwrap());
    run(build.args((!cfg!(debug_assertions)).then_some("--release")), "").exits(0);
    dir
});

/// `compiler` is a command line that names the source.
fn compile(name: &str, compiler: &str, library: &str) -> PathBuf {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let words: Vec<&str> = compiler.split(' ').collect();
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).args("-x none -O1 -Wall -Wextra -pedantic -Werror -I c/include -pthread".split(' '));
    run(command.arg(LIBRARIES.join(library)).arg("-lm").arg("-o").arg(&program), "").exits(0);
    program
}

static FROM_C: LazyLock<PathBuf> =
    LazyLock::new(|| compile("answers", "cc -std=c99 c/tests/answers.c", "libkauri_c.a"));

fn numbers(position: &Position, side: Side) -> String {
    let pits = kauri_solver::batch::pits(position, side);
    [0, 1].iter().flat_map(|&piece| pits.map(|pit| format!("{} ", pit[piece]))).collect()
}

/// The largest table, then an answer for each board.
fn ask(program: &Path, dir: &Path, boards: &str) -> Vec<Value> {
    run(Command::new(program).arg(dir), boards).exits(0).json()
}

#[test]
#[ignore = "needs C and C++ compilers; KAURI_TABLES may name larger tables"]
fn every_call_gives_the_reference_answers() {
    let dir = std::env::var_os("KAURI_TABLES").map_or(tables().to_owned(), PathBuf::from);
    let largest = Tables::open(&dir).unwrap().largest(12).unwrap();
    let expected = json_lines(&data("table-answers.jsonl"));
    let position = |answer: &Value| answer["position"].as_str().unwrap().parse::<Position>().unwrap();
    let boards: String = expected.iter().map(position).map(|at| numbers(&at, at.to_move())).collect();
    let answers = ask(&FROM_C, &dir, &boards);
    assert_eq!(answers, ask(&compile("answers-cpp", "c++ -x c++ c/tests/answers.c", "libkauri_c.so"), &dir, &boards));
    assert_eq!(json!([answers[0], answers.len()]), json!([largest, expected.len() + 1]));
    let entry = |of: &Value| json!([of["net"], of["tiebreak"], of["distance"]]);
    for (answer, expected) in answers[1..].iter().zip(&expected) {
        if position(expected).seeds_on_board() > largest {
            assert!(answer["status"] == NOT_COVERED && answer["entry"].is_null() && answer["has_error"] == 0);
            continue;
        }
        assert_eq!(json!([answer["net"], answer["entry"]]), json!([expected["net"], entry(expected)]), "{expected}");
        let moves = expected["moves"].as_array().unwrap();
        for m in moves {
            assert_eq!(answer[m["move"].as_str().unwrap().to_lowercase()], entry(m), "{expected}");
        }
        match answer["best"].as_u64() {
            Some(pit) => assert_eq!(answer[&"abcdef"[pit as usize..][..1]], entry(expected)),
            None => assert!(moves.is_empty() && answer["best_status"] == NO_MOVE),
        }
    }
}

#[test]
#[ignore = "needs a C compiler"]
fn a_pass_a_bad_board_and_missing_or_damaged_files_have_their_statuses() {
    let south_moves: Position = "0:6,0:1,1:0,0:0,0:5,0:0/0:0,0:0,0:0,0:0,0:0,0:0 30-29 s".parse().unwrap();
    let boards = numbers(&south_moves, Side::South) + &numbers(&south_moves, Side::North) + &"255 ".repeat(24);
    let answers = ask(&FROM_C, tables(), &boards);
    let [moving, passing, impossible] = &answers[1..] else { panic!("{answers:?}") };
    assert_eq!(passing["net"], -moving["net"].as_i64().unwrap());
    assert_eq!(json!([passing["entry"][2], passing["best_status"]]), json!([moving["entry"][2], NO_MOVE]));
    assert_eq!(json!([impossible["status"], impossible["has_error"]]), json!([BAD_ARGUMENT, 1]));

    let dir = tempfile::tempdir().unwrap();
    let values = &files(tables())["c12-s01.values"];
    std::fs::write(dir.path().join("c12-s01.values"), values).unwrap();
    let bare = ask(&FROM_C, dir.path(), &boards).remove(1);
    assert_eq!(json!([bare["net"], bare["entry"][2], bare["best_status"]]), json!([moving["net"], -1, NOT_COVERED]));
    std::fs::write(dir.path().join("c12-s01.values"), &values[..values.len() - 1]).unwrap();
    let damaged = ask(&FROM_C, dir.path(), &boards).remove(1);
    assert_eq!(json!([damaged["status"], damaged["has_error"], damaged["net"]]), json!([DAMAGED, 1, null]));
    assert!(run(Command::new(&*FROM_C).arg("mistyped"), "").exits(3).stderr.contains("mistyped"));
}

#[test]
#[ignore = "needs a C compiler and valgrind"]
fn the_example_keeps_table_wins_plays_legal_games_and_leaks_nothing() {
    let engine = compile("engine", "cc -std=c99 c/examples/engine.c", "libkauri_c.a");
    let dir = tempfile::tempdir().unwrap();
    let audit = |flags: &str| {
        let line = [&*engine, tables()].map(|path| quoted(path.to_str().unwrap())).join(" ");
        let mut command = kauri();
        command.current_dir(&dir).args(["audit", "--json", "--timeout", "120", "--engine", &line, "--tables"]);
        run(command.arg(tables()).args(flags.split(' ')), "").exits(0).json().remove(0)
    };
    let kept = audit("--sample table --count 200 --strict");
    assert_eq!([&kept["kept"], &kept["inaccuracies"]], [200, 0]);
    assert_eq!(audit("--games 6 --opening 4 --depth 4 --judge-nodes 300")["games"], 6);

    // Two seeds are beyond these tables, so only a probe within the search can tell the captures apart.
    let known = Tables::open(tables()).unwrap();
    let id = kauri_tablebase::TableId::new(12, 2).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let positions = std::iter::repeat_with(|| kauri_tablebase::even_position(id.board_at(random.u64(..id.boards()))));
    let is_sharp = |case: &Analysis| {
        !case.quickest && case.moves_with(Outcome::Win).count() == 1 && case.moves_with(Outcome::Loss).count() > 0
    };
    let cases: Vec<Analysis> = positions.map(|at| known.analyse(&at).unwrap()).filter(is_sharp).take(10).collect();
    let script: String = cases.iter().map(|case| format!("position fen {}\ngo depth 1\n", case.position)).collect();
    let expected: String = cases.iter().map(|case| format!("bestmove {}\n", case.moves[0].played)).collect();
    let said = run(Command::new("valgrind").args(VALGRIND).arg(&engine).arg(tables()), script).exits(0).stdout;
    assert_eq!(said, expected);
}
