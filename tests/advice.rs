//! The order of the moves, and what the counts of plies in an answer say.

mod common;

use common::{data, json_lines, kauri, run, tables};
use kauri_solver::{Limits, Position, Side, Solver, SolverOptions, Tables, Verdict};
use serde_json::{Value, json};

fn query(args: &[&str]) -> Value {
    run(kauri().args(["query", "--json", "--threads", "1"]).args(args), "").exits(0).json().remove(0)
}

fn letters(moves: impl IntoIterator<Item = Value>) -> String {
    moves.into_iter().map(|letter| letter.as_str().unwrap().to_owned()).collect()
}

/// Checks the advice in lost positions, and that it gets this verdict.
fn check_defences(tables: Tables, verdict: Verdict) {
    let mut solver = Solver::new(tables.into(), &SolverOptions::default().with_threads(1));
    let limits = Limits::default().with_nodes(3_000_000);
    let cases = json_lines(&data("defences.jsonl"));
    assert!(cases.len() > 10);
    for case in cases {
        let position: Position = case["position"].as_str().unwrap().parse().unwrap();
        let longest = letters(case["moves"].as_array().unwrap().clone());
        let analysis = solver.analyse(&position, &limits).unwrap();
        assert!(longest.contains(analysis.moves[0].played.letter()), "{case}");
        assert_eq!(analysis.line[0], analysis.moves[0].played, "{case}");
        for m in &analysis.moves {
            let further = case["lasts"][m.played.to_string()].as_u64().unwrap() as u32;
            assert!(further > 7 || m.within == Some(further + 1), "{case} {}", m.played);
        }
        let mut game = kauri_solver::Game::new(position);
        game.play(analysis.moves[0].played).unwrap();
        assert_eq!(solver.grade(&game, &limits, &mut |_, _| {}).unwrap().moves[0].verdict, verdict, "{case}");
    }
}

#[test]
fn a_lost_position_gets_its_longest_defence() {
    check_defences(Tables::open(tables()).unwrap(), Verdict::Sound);
}

#[test]
#[ignore = "needs tables to 3 seeds in KAURI_TABLES"]
fn full_tables_give_every_longest_defence() {
    check_defences(Tables::open_default().unwrap(), Verdict::Optimal);
}

#[test]
fn a_quick_loss_is_not_advised_even_without_tables_or_time() {
    for case in json_lines(&data("defences.jsonl")) {
        let first = &query(&[case["position"].as_str().unwrap(), "--time", "0"])["moves"][0]["move"];
        assert!(case["moves"].as_array().unwrap().contains(first), "{case}");
    }
}

#[test]
fn a_move_that_loses_sooner_is_never_called_better() {
    let dir = tempfile::tempdir().unwrap();
    run(kauri().args(["build", "--cowries", "5", "--seeds", "3", "--tables"]).arg(dir.path()), "").exits(0);
    let tables = std::sync::Arc::new(Tables::open(dir.path()).unwrap());
    let mut solver = Solver::new(tables.clone(), &SolverOptions::default());
    let id = kauri_tablebase::TableId::new(5, 3).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut without_the_value = 0;
    for _ in 0..3000 {
        let position = Position::from_board(id.board_at(random.u64(..id.boards())), [0, 3], Side::South);
        let analysis = tables.analyse(&position).unwrap();
        for played in analysis.moves.iter().filter(|_| analysis.outcome == Some(kauri_solver::Outcome::Loss)) {
            let mut game = kauri_solver::Game::new(position);
            game.play(played.played).unwrap();
            let grade = solver.grade(&game, &Limits::default(), &mut |_, _| {}).unwrap().moves.remove(0);
            assert_eq!(grade.better.is_empty(), grade.verdict == Verdict::Optimal, "{position}");
            for better in analysis.moves.iter().filter(|m| grade.better.contains(&m.played)) {
                assert!(better.within.unwrap_or(u32::MAX) >= played.within.unwrap_or(u32::MAX), "{position}");
                without_the_value += usize::from(better.value != analysis.value);
            }
        }
    }
    assert!(without_the_value > 0);
}

#[test]
fn without_tables_a_defence_does_not_hand_over_the_last_seed() {
    let answer = query(&["0:0,0:1,0:0,0:0,0:1,0:1/0:0,0:0,0:0,0:1,1:2,2:6 30-27 n", "--time", "600"]);
    assert_eq!([&answer["outcome"], &answer["moves"][0]["move"], &answer["line"][0]], ["loss", "E", "E"]);
}

#[test]
fn every_count_of_plies_says_what_it_counts_to() {
    let position = "0:0,1:1,5:0,2:0,1:0,0:0/0:3,0:1,0:1,0:0,1:0,2:6 29-19 n";
    let dir = tables().to_str().unwrap();
    let endgame = "0:1,0:2,0:0,0:0,1:0,0:0/0:0,0:5,0:2,0:1,0:1,0:0 30-29 s";
    let tie_break = "0:6,0:1,0:0,0:0,0:1,0:0/0:0,0:0,0:1,0:0,0:0,0:3 30-30 s";
    let mut goals = std::collections::BTreeSet::new();
    for position in [position, endgame, tie_break, "0:1,0:1,0:0,0:0,0:2,1:1/0:1,2:0,0:0,1:1,0:3,0:2 29-27 s"] {
        let answer = query(&[position, "--tables", dir, "--nodes", "3000000", "--time", "600"]);
        for object in answer["moves"].as_array().unwrap().iter().chain([&answer]) {
            for (count, goal) in [("within", "within_to"), ("distance", "distance_to")] {
                assert_eq!(object[count].is_null(), object[goal].is_null(), "{object}");
                goals.extend(object[goal].as_str().map(|to| format!("{count} {to}")));
            }
        }
        if answer["within_to"] == "end" {
            assert!(answer["line"].as_array().unwrap().len() as u64 <= answer["within"].as_u64().unwrap());
        }
    }
    assert_eq!(Vec::from_iter(goals), ["distance capture", "distance end", "within end", "within table"]);
}

#[test]
fn the_book_lists_the_toughest_defence_first() {
    for toughest in ["aBfFaEeDdBbCcA", "dAcFfEcAeEbDaD", "bDaCfFcCeAcBdC", "cAdFfDcEeBeBaC"] {
        let answer = query(&["start", "--moves", &toughest[..2], "--time", "0"]);
        assert_eq!(answer["moves"][0]["move"], toughest[2..3]);
        assert!(letters(answer["line"].as_array().unwrap().clone()).starts_with(&toughest[2..]), "{answer}");
    }
    assert_eq!(query(&["start", "--time", "0"])["moves"][0]["move"], "a");
}

#[test]
fn the_line_is_finished_before_other_moves_get_their_time_and_says_when_it_is_not() {
    let whole = query(&["start", "--moves", "a", "--nodes", "3000000", "--time", "600"]);
    let line = letters(whole["line"].as_array().unwrap().clone());
    assert_eq!(Position::START.play_line(&format!("a{line}")).unwrap().winner(), Some(Side::North));
    let short = query(&["start", "--moves", "a", "--time", "0"]);
    assert_eq!(json!([whole["line_cut_short"], short["line_cut_short"]]), json!([false, true]));
    assert!(
        run(kauri().args(["query", "start", "--moves", "a", "--time", "0"]), "").stdout.contains("(cut short after")
    );
}
