//! `kauri sample`.

mod common;

use common::{Run, kauri, run, tables};
use kauri_solver::{Outcome, Position, Side, Tables};
use serde_json::Value;
use std::collections::HashSet;

fn sample(flags: &str) -> Run {
    run(kauri().arg("sample").args(flags.split(' ')).arg("--tables").arg(tables()), "")
}

fn position(answer: &Value) -> Position {
    answer["position"].as_str().unwrap().parse().unwrap()
}

#[test]
fn a_sample_is_seeded_distinct_proved_and_open() {
    for (flags, seeds) in [("--count 300 --json", 0..=1), ("--count 8 --seeds 20..45 --outcome win --json", 20..=45)] {
        let first = sample(&format!("{flags} --threads 1")).exits(0);
        assert_eq!(first.stdout, sample(&format!("{flags} --threads 3")).stdout);
        assert_ne!(first.stdout, sample(&format!("{flags} --seed 2")).stdout);
        let answers = first.json();
        assert_eq!(answers.iter().map(position).collect::<HashSet<_>>().len(), answers.len());
        for answer in &answers {
            assert!(position(answer).winner().is_none() && seeds.contains(&position(answer).seeds_on_board()));
            assert!(answer["outcome"] == "win" || (answer["outcome"] == "loss" && !flags.contains("win")), "{answer}");
        }
    }
}

#[test]
fn puzzles_and_zugzwangs_are_what_they_say() {
    for flags in ["--count 50", "--count 3 --from games"] {
        for answer in sample(&format!("{flags} --only-move --json")).exits(0).json() {
            let (first, others) = answer["moves"].as_array().unwrap().split_first().unwrap();
            assert!(first["outcome"] == "win" && !others.is_empty(), "{answer}");
            assert!(others.iter().all(|m| m["outcome"] == "loss"), "{answer}");
        }
    }
    let truth = Tables::open(tables()).unwrap();
    for position in sample("--count 50 --zugzwang --json").exits(0).json().iter().map(position) {
        let stores = [Side::South, Side::North].map(|side| position.store(side));
        let turned =
            Position::new(position.seeds(), position.cowries(), stores, position.to_move().opponent()).unwrap();
        assert_ne!(turned, position);
        assert!([position, turned].iter().all(|each| truth.probe(each).unwrap().unwrap().outcome == Outcome::Loss));
    }
}

#[test]
fn every_form_feeds_query_and_audit() {
    let expected: Vec<Position> = sample("--outcome win --json").json().iter().map(position).collect();
    for form in ["", " --json", " --csv"] {
        let list = sample(&format!("--outcome win{form}")).exits(0).stdout;
        let answers = run(kauri().args(["query", "-", "--json", "--time", "0"]), &list).exits(0).json();
        assert_eq!(answers.iter().map(position).collect::<Vec<_>>(), expected);
        let engine = format!("{} engine --hash 1MiB", kauri_system::quoted(env!("CARGO_BIN_EXE_kauri")));
        let mut audit = kauri();
        audit.env("KAURI_TABLES", tables()).args(["audit", "--positions", "-", "--json", "--engine", &engine]);
        assert_eq!(run(&mut audit, &list).exits(0).json()[0]["kept"], 10);
    }
}

#[test]
fn what_cannot_be_met_ends_with_a_message() {
    for (flags, code, message) in [
        ("--only-move --outcome loss", 2, "no position can meet this"),
        ("--seeds 3..2", 2, "fewest..most"),
        ("--from table --seeds 0..9", 3, "kauri build --seeds"),
        ("--from games --seeds 60 --zugzwang --count 100000", 2, "such positions were found"),
    ] {
        assert!(sample(flags).exits(code).stderr.contains(message), "{flags}");
    }
}
