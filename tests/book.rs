//! The book, as the commands show it.

mod common;
#[path = "common/http.rs"]
mod http;

use common::{data, kauri, run};
use http::Server;
use kauri_solver::{Position, Side, Work};
use serde_json::{Value, json};

fn query(flags: &[&str]) -> Value {
    run(kauri().args(["query", "start", "--json"]).args(flags), "").exits(0).json().remove(0)
}

fn letters(line: &Value) -> String {
    line.as_array().unwrap().iter().map(|letter| letter.as_str().unwrap()).collect()
}

#[test]
fn the_book_is_what_the_work_files_prove() {
    let made =
        Work::book_from(&["proved.txt", "sidelines.txt", "margin-proved.txt"].map(|name| data("opening").join(name)))
            .unwrap();
    assert!(made == std::fs::read(data("../crates/analysis/src/book/book.bin")).unwrap(), "run the book example");
}

#[test]
fn the_start_and_its_six_moves_are_answered_without_search_or_tables() {
    let answer = query(&["--time", "0"]);
    assert_eq!(
        json!([answer["source"], answer["outcome"], answer["search"], answer["estimate"]]),
        json!(["book", "loss", null, null])
    );
    assert_eq!(answer["moves"].as_array().unwrap().iter().filter(|m| m["outcome"] == "loss").count(), 6);
    assert_eq!(query(&["--time", "0", "--no-book"])["outcome"], "unknown");
    assert!(
        run(kauri().args(["query", "start", "--time", "0"]), "").stdout.contains("North wins (proved, from the book)")
    );
    assert_eq!(Server::start(kauri().arg("serve")).get("/api/query?position=start&time=0").json(), answer);
    let solved = run(kauri().args(["solve", "start", "--json", "--time", "0"]), "").exits(0).json().remove(0);
    assert_eq!([&solved["source"], &solved["outcome"]], ["book", "loss"]);
}

#[test]
fn with_time_a_line_of_the_book_is_played_to_the_end() {
    let [short, whole] = ["0", "600"].map(|time| letters(&query(&["--time", time, "--threads", "1"])["line"]));
    assert!(whole.starts_with(&short));
    assert_eq!(Position::START.play_line(&whole).unwrap().winner(), Some(Side::North));
}

#[test]
fn the_engine_and_the_grader_know_it() {
    let said = run(kauri().args(["engine", "--hash", "1MiB"]), "position startpos moves a\ngo nodes 1").exits(0).stdout;
    assert!(said.contains(" outcome win ") && said.ends_with("bestmove B\n"), "{said}");
    let game = run(kauri().args(["check", "-", "--json", "--time", "0"]), "1. d B").exits(0).json().remove(0);
    assert_eq!(
        json!([game["moves"][0]["verdict"], game["moves"][1]["verdict"], game["moves"][1]["better"]]),
        json!(["sound", "blunder", ["A"]])
    );
}

#[test]
fn a_position_of_the_book_gets_a_certificate() {
    let certificate = run(kauri().args(["solve", "start", "--moves", "f", "--certificate", "-"]), "").exits(0).stdout;
    assert_eq!(kauri_checker::check(certificate.as_bytes()).unwrap().winner, Some("north"));
}
