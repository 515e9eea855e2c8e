//! `kauri query` on tables, bad input and batches.

mod common;

use common::{Run, data, json_lines, kauri, run, tables};
use kauri_solver::{Move, Outcome, Position, Tables};
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

const NO_SEEDS: &str = "0:6,0:1,0:0,0:0,0:1,0:0/0:0,0:0,0:1,0:0,0:0,0:3 30-30 s";
/// South takes the last seed with `f`.
const ONE_SEED: &str = "0:3,0:2,0:0,0:0,0:0,0:1/1:0,0:2,0:1,0:0,0:0,0:3 29-30 s";

fn query(dir: &Path, args: &[&str], input: impl AsRef<[u8]>) -> Run {
    run(kauri().arg("query").args(args).arg("--tables").arg(dir), input)
}

/// The rules alone answer.
fn bare(args: &[&str], input: impl AsRef<[u8]>) -> Run {
    run(kauri().args(["query", "--time", "0"]).args(args), input)
}

/// The reference answers that the tables in `dir` cover.
fn covered_answers(dir: &Path) -> Vec<Value> {
    let tables = Tables::open(dir).unwrap();
    let mut answers = json_lines(&data("table-answers.jsonl"));
    answers.retain(|answer| tables.covers(12, answer["seeds"].as_u64().unwrap() as u8));
    assert!(answers.len() > 100, "{} holds no tables", dir.display());
    answers
}

fn position_of(answer: &Value) -> Position {
    answer["position"].as_str().unwrap().parse().unwrap()
}

fn check_answers(dir: &Path) {
    let expected = covered_answers(dir);
    let input: String = expected.iter().map(|answer| format!("{}\n", answer["position"].as_str().unwrap())).collect();
    let answers = query(dir, &["-", "--json"], input).exits(0).json();
    assert_eq!(answers.len(), expected.len());
    let worth = |of: &Value| ["outcome", "net", "tiebreak", "distance"].map(|field| of[field].clone());
    for (answer, expected) in answers.iter().zip(&expected) {
        assert_eq!((&answer["source"], worth(answer)), (&json!("table"), worth(expected)), "{expected}");
        let (moves, expected_moves) = (answer["moves"].as_array().unwrap(), expected["moves"].as_array().unwrap());
        assert_eq!(moves.len(), expected_moves.len(), "{expected}");
        for m in expected_moves {
            assert_eq!(moves.iter().find(|own| own["move"] == m["move"]).map(worth), Some(worth(m)), "{expected}");
        }
        // A move that keeps the value stands lower only for a quicker win, because it loses sooner, or because it is
        // easier to answer.
        let loses_soon = |m: &Value| m["outcome"] == "loss" && !m["within"].is_null();
        let is_excused =
            answer["quickest"] == true || moves.iter().filter(|m| worth(m) == worth(answer)).all(loses_soon);
        let is_harder_to_answer = |best: &Value| {
            let ease = |m: &Value| (m["winning_replies"].as_u64().unwrap_or(7), Reverse(m["replies"].as_u64()));
            let mut longest = moves.iter().filter(|m| worth(m) == worth(answer) && !loses_soon(m));
            worth(best)[..3] == worth(answer)[..3] && longest.all(|m| ease(best) < ease(m))
        };
        let is_right = |best: &Value| worth(best) == worth(answer) || is_excused || is_harder_to_answer(best);
        assert!(moves.first().is_none_or(is_right), "{answer}");

        let position = position_of(answer);
        let line: String = answer["line"].as_array().unwrap().iter().map(|m| m.as_str().unwrap()).collect();
        let winner = if answer["outcome"] == "win" { position.to_move() } else { position.to_move().opponent() };
        assert_eq!(position.play_line(&line).unwrap().winner(), Some(winner), "{answer}");
        assert!(line.is_empty() || position.play_line(&line[..line.len() - 1]).unwrap().winner().is_none());
    }
    println!("{} answers agree", answers.len());
}

/// Plays every won reference position out against both defences.
fn check_conversions(dir: &Path) {
    let tables = Tables::open(dir).unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut games = 0;
    for (start, longest) in covered_answers(dir).iter().map(position_of).flat_map(|p| [(p, true), (p, false)]) {
        let won = tables.probe(&start).unwrap().unwrap().outcome == Outcome::Win;
        let winner = if won { start.to_move() } else { start.to_move().opponent() };
        let mut position = start;
        let mut before = None;
        for ply in 0.. {
            if position.winner().is_some() {
                break;
            }
            assert!(ply < 2000, "{start} does not end");
            let probe = tables.probe(&position).unwrap().unwrap();
            let value = if position.to_move() == winner { probe.value } else { probe.value.reversed() };
            let seeds = position.seeds_on_board();
            let distance = probe.distance.unwrap();
            // A distance binds while the value stands; only the side that hurries can enforce it.
            if let Some((_, old_value, old_distance)) = before.filter(|&(old_seeds, _, _)| old_seeds == seeds) {
                assert!(value >= old_value, "{position}");
                if longest {
                    assert_eq!(distance + 1, old_distance, "{position}");
                } else if value == old_value && value.is_favourable() {
                    assert!(distance < old_distance, "{position}");
                }
            }
            before = Some((seeds, value, distance));
            let played = if longest || position.to_move() == winner {
                tables.best_move(&position).unwrap()
            } else {
                rng.choice(position.moves().collect::<Vec<Move>>())
            };
            position = position.try_play(played.unwrap()).unwrap().position;
        }
        assert_eq!(position.winner(), Some(winner), "{start}");
        games += 1;
    }
    println!("{games} games converted");
}

#[test]
fn table_answers_match_the_reference() {
    check_answers(tables());
}

#[test]
fn best_play_converts_table_wins() {
    check_conversions(tables());
}

#[test]
#[ignore = "needs the tables in KAURI_TABLES"]
fn full_table_answers() {
    let dir = PathBuf::from(std::env::var_os("KAURI_TABLES").expect("KAURI_TABLES is not set"));
    check_answers(&dir);
    check_conversions(&dir);
}

#[test]
fn people_get_the_board_the_score_the_moves_and_the_line() {
    let text = query(tables(), &[NO_SEEDS], "").exits(0).stdout;
    for part in ["|  0:6  |", "South wins 30–30 on the tie-break", "ends in 11 plies", "decided after 11 plies"] {
        assert!(text.contains(part), "{part} is not in\n{text}");
    }
    let rows = text.lines().skip_while(|line| !line.contains("Move")).skip(1).take(3);
    let rows: Vec<String> = rows.map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(rows, ["b win 30–30 0 win 11", "e win 30–30 0 win 11", "a loss 30–30 0 loss 38 1 of 3"]);
    assert!(!text.contains('\x1b'));
}

#[test]
fn beyond_the_tables_the_moves_and_a_practical_build_are_named() {
    let six = "1:1,1:1,1:1,0:1,0:1,0:1/1:1,1:1,1:1,0:1,0:1,0:1 27-27 s";
    let dir = tempfile::tempdir().unwrap();
    std::fs::create_dir(dir.path().join("my tables")).unwrap();
    let args = ["query", six, "--time", "0", "--json", "--tables", "my tables"];
    let answered = run(kauri().current_dir(&dir).args(args), "").exits(0);
    assert!(answered.stderr.contains("kauri build --seeds 6 --tables 'my tables'"), "{}", answered.stderr);
    let answer = &answered.json()[0];
    assert_eq!(json!([answer["outcome"], answer["source"], answer["line"]]), json!(["unknown", "none", []]));
    assert!(
        ["net", "tiebreak", "distance", "within", "estimate", "search"].iter().all(|field| answer[field].is_null())
    );
    assert_eq!(answer["moves"].as_array().unwrap().len(), 6);

    assert_eq!(bare(&["2:1,1:1,1:1,0:1,0:1,0:1/1:1,1:1,1:1,0:1,0:1,0:1 26-27 s"], "").exits(0).stderr, "");
    let reduced = bare(&["--reduced", "4:1,0:0,0:0,0:0,0:0,0:0/4:1,0:0,0:0,0:0,0:0,0:0 0-0 s"], "").exits(0);
    assert!(reduced.stderr.contains("kauri build --seeds 8 --cowries 2"));
}

#[test]
fn a_decided_game_needs_no_search() {
    let ended = run(kauri().args(["query", "start", "--json", "--moves", "fDeFbDdEcCaBaBbDdF"]), "").exits(0);
    let answer = &ended.json()[0];
    assert_eq!(
        json!([answer["outcome"], answer["source"], answer["line"], answer["search"]]),
        json!(["loss", "rules", [], null])
    );
}

#[test]
fn a_forced_pass_is_announced() {
    let passing = "5:0,5:0,5:0,5:0,5:0,5:0/5:2,5:2,5:2,5:2,5:2,5:2 0-0 s";
    assert!(bare(&[passing], "").stdout.contains("South has no cowrie and must pass"));
    let answer = &bare(&[passing, "--json"], "").json()[0];
    assert_eq!(json!([answer["to_move"], answer["passed"]]), json!(["north", true]));
    let keeps = "0:1,5:0,5:0,5:0,5:0,10:11/5:0,5:0,5:0,5:0,5:0,5:0 0-0 s";
    assert_eq!(bare(&[keeps, "--json", "--moves", "a"], "").json()[0]["passed"], true);
    assert_eq!(bare(&[keeps, "--json", "--moves", "f"], "").json()[0]["passed"], false);
}

#[test]
fn wrong_input_names_its_cause() {
    let start = Position::START.to_string();
    let cases: [(&[&str], &str); 8] = [
        (&[&start[4..]], "11 pits"),
        (&[&start.replacen("5:1", "5:2", 1)], "13 cowries"),
        (&[&start.replacen("5:1", "4:1", 1)], "59 seeds"),
        (&[&start.replacen("5:1", "99999999999999999999999:1", 1)], "too large"),
        (&["start", "--moves", "f D f"], "ply 3: pit f holds no cowrie"),
        (&["start", "--moves", "f d"], "North is to move"),
        (&["start", "--time", "-1"], "expected seconds"),
        (&["start", "--hash", "512"], "at least 1MiB"),
    ];
    for (args, cause) in cases {
        let failed = run(kauri().arg("query").args(args), "").exits(2);
        assert!(failed.stderr.contains(cause) && failed.stdout.is_empty(), "{failed:?}");
    }
}

#[test]
fn a_batch_reads_the_same_however_it_was_saved() {
    let clean = format!("start\n{NO_SEEDS}\n");
    let expected = bare(&["-", "--json"], &clean).exits(0).stdout;
    assert_eq!(expected.lines().count(), 2);
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let forms = [
        windows.clone().into_bytes(),
        utf16(&windows, u16::to_le_bytes),
        utf16(&windows, u16::to_be_bytes),
        clean.replace('\n', "\r").into_bytes(),
        clean
            .lines()
            .map(|line| format!("\"{}\",,\n,,,\n", line.replace(',', "\",\"")))
            .collect::<String>()
            .into_bytes(),
        format!("\n \t\n{}", clean.to_uppercase().replace('\n', " \n\n").replace(',', " , ").trim_end()).into_bytes(),
        clean
            .bytes()
            .map(|byte| [(b'-', 0x96), (b' ', 0xa0)].iter().find(|swap| swap.0 == byte).map_or(byte, |swap| swap.1))
            .collect(),
    ];
    for form in forms {
        assert_eq!(bare(&["-", "--json"], &form).exits(0).stdout, expected, "{form:?}");
    }
}

#[test]
fn lists_are_read_as_other_tools_save_them() {
    let expected = std::fs::read_to_string(data("position-lists/expected.txt")).unwrap();
    for (name, bytes) in common::files(&data("position-lists")) {
        let answers = bare(&["-", "--json"], bytes).exits(0).json();
        assert!(answers.iter().map(|answer| answer["position"].as_str().unwrap()).eq(expected.lines()), "{name}");
        let ids = match name.as_str() {
            "own-columns.csv" => json!(["0", "1"]),
            "operations.epd" => json!(["one", "one"]),
            _ => json!([null, null]),
        };
        assert_eq!(json!([answers[0]["id"], answers[1]["id"]]), ids, "{name}");
    }
}

#[test]
fn a_row_gives_its_position_and_its_id_or_says_what_it_lacks() {
    let read = |text: &str| -> Vec<Value> {
        let answers = bare(&["-", "--json"], text.replace("AT", NO_SEEDS)).json();
        let gist = |answer: &Value| json!([answer["id"], answer["position"] == NO_SEEDS, answer["input_line"]]);
        answers.iter().map(gist).collect()
    };
    for (text, expected) in [
        ("{\"id\": 7, \"position\": \"AT\"}\n{\"id\": [1]}", json!([[7, true, null], [[1], false, 2]])),
        (
            "Report\n\nnote,Position,ID\n\"two\nlines, # 1\",\"AT\",007\nx,,8",
            json!([["007", true, null], ["8", false, 6]]),
        ),
        ("{\"position\": \"start\", \"after\": \"AT\", \"v\": NaN}", json!([[null, false, 1]])),
        ("{\"position\": \"AT\", \"id\": 12345678901234567890123}", json!([[null, false, 1]])),
        ("id,position\n1,x,\"AT\"", json!([["x", true, null]])),
        ("AT - - id \"x\"; bm a", json!([["x", true, null]])),
        ("position,id\nAT,a", json!([["a", true, null]])),
        ("id;position\n#1;AT\n# a remark\nid;position\n2;AT", json!([["#1", true, null], ["2", true, null]])),
        ("position,note\n\"AT\",\"open", json!([[null, false, 2]])),
        (
            "AT 0 11\n3,\"AT\",win\nAT c0 \"#1\"; id \"x\";",
            json!([[null, true, null], [null, true, null], ["x", true, null]]),
        ),
        // Moves after a position are never dropped, and a first line is a title only above a heading.
        ("Report\nAT moves a B\nAT,AT", json!([[null, false, 1], [null, false, 2], [null, false, 3]])),
    ] {
        assert_eq!(json!(read(text)), expected, "{text}");
    }
    assert!(bare(&["-"], format!("id,position\nmine,\"{NO_SEEDS}\"")).exits(0).stdout.starts_with("Id: mine\n"));
}

#[test]
fn bad_lines_of_a_batch_are_numbered_and_the_rest_answered() {
    let input = format!("start\r\n\r\nnon\x1b[2Jsense\r\n{}\r\n{NO_SEEDS}", "5:1,".repeat(100_000));
    let answers = bare(&["-", "--json"], &input).exits(2).json();
    let lines: Vec<&Value> = answers.iter().map(|answer| &answer["input_line"]).collect();
    assert_eq!(json!(lines), json!([null, 3, 4, null]));
    assert!(answers[2]["error"].as_str().unwrap().contains("longer than 65536"));
    assert_eq!(answers[3]["position"], NO_SEEDS);
    let stderr = bare(&["-"], &input).exits(2).stderr;
    assert!(stderr.contains("line 3: ") && stderr.contains("line 4: ") && !stderr.contains('\x1b'), "{stderr}");
}

#[test]
fn a_batch_answers_each_line_before_the_next_and_ends_quietly_on_a_closed_pipe() {
    let mut command = kauri();
    command.args(["query", "-", "--json", "--time", "0"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (line, reply) in [("start\n", "\"moves\""), ("stop\r\n", "\"input_line\":2")] {
        stdin.write_all(line.as_bytes()).unwrap();
        assert!(answers.next().unwrap().unwrap().contains(reply));
    }
    drop(answers);
    // Programs that other tests are starting may hold the pipe open for a moment.
    while stdin.write_all(b"start\n").is_ok() {}
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(2), Vec::new()), "the bad line still counts");
}

/// A copy of the test tables without the files whose names contain `left_out`.
fn tables_without(left_out: &str) -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    for file in std::fs::read_dir(tables()).unwrap().map(Result::unwrap) {
        let name = file.file_name().into_string().unwrap();
        if name.starts_with("c12-") && !name.contains(left_out) {
            std::fs::copy(file.path(), dir.path().join(name)).unwrap();
        }
    }
    dir
}

#[test]
fn incomplete_tables_give_what_they_prove_and_name_what_is_missing() {
    let whole = &query(tables(), &[ONE_SEED, "--json"], "").exits(0).json()[0];
    let outcomes = |answer: &Value| {
        let mut moves: Vec<String> =
            answer["moves"].as_array().unwrap().iter().map(|m| format!("{}{}", m["move"], m["outcome"])).collect();
        moves.sort();
        (answer["outcome"].clone(), answer["net"].clone(), moves)
    };
    for (left_out, missing) in
        [("s00", "incomplete: 0"), ("s01.dist", "distances for 1 seed"), ("s00.dist", "smaller table")]
    {
        let answered = query(tables_without(left_out).path(), &[ONE_SEED, "--json", "--time", "100"], "").exits(0);
        assert!(answered.stderr.contains(missing) && answered.stderr.contains("kauri build --seeds 1"), "{answered:?}");
        assert_eq!(outcomes(&answered.json()[0]), outcomes(whole), "without {left_out}");
    }
}

#[test]
fn a_damaged_table_is_an_error_in_a_probe_and_in_a_search() {
    let dir = tables_without("nothing");
    let path = dir.path().join("c12-s01.values");
    let mut bytes = std::fs::read(&path).unwrap();
    bytes.iter_mut().skip(256).step_by(16).for_each(|byte| *byte ^= 0x10);
    std::fs::write(&path, bytes).unwrap();
    // No move of the second position captures, so only the search reaches the table.
    for position in [ONE_SEED, "0:2,0:1,1:0,0:3,0:0,0:0/0:2,0:1,0:2,0:0,1:0,0:1 29-29 s"] {
        let failed = query(dir.path(), &[position, "--json", "--time", "100"], "").exits(3);
        assert!(failed.stderr.contains("c12-s01.values") && failed.stdout.is_empty(), "{failed:?}");
    }
}

#[test]
fn a_win_within_seven_plies_is_advised_with_tables_or_without() {
    let cases = json_lines(&data("quick-wins.jsonl"));
    let input = std::fs::read(data("quick-wins.jsonl")).unwrap();
    let flags = ["-", "--json", "--nodes", "5000", "--threads", "1"];
    for run in [
        query(tables(), &["-", "--json", "--time", "0"], &input),
        query(tables(), &flags, &input),
        bare(&flags, &input),
    ] {
        let answers = run.exits(0).json();
        assert_eq!(answers.len(), cases.len());
        for (answer, case) in answers.iter().zip(&cases) {
            let quickest = case["moves"].as_array().unwrap();
            let first = &answer["moves"].as_array().unwrap()[..quickest.len()];
            assert!(first.iter().all(|m| quickest.contains(&m["move"]) && m["outcome"] == "win"), "{answer}");
            let line: String = answer["line"].as_array().unwrap().iter().map(|m| m.as_str().unwrap()).collect();
            assert_eq!([&json!(line.len()), &answer["within"]], [&case["plies"]; 2], "{answer}");
            assert_eq!(position_of(case).play_line(&line).unwrap().winner(), Some(position_of(case).to_move()));
        }
    }
}

#[test]
fn the_text_names_a_move_that_wins_by_more() {
    let position = "0:1,0:1,0:0,0:0,0:2,1:1/0:1,0:0,0:0,0:1,0:3,0:2 30-29 s";
    let tables_of = Tables::open(tables()).unwrap();
    let is_narrower = |case: &&Value| {
        let analysis = tables_of.analyse(&position_of(case)).unwrap();
        analysis.value.is_some() && analysis.moves[0].value != analysis.value
    };
    let cases = json_lines(&data("quick-wins.jsonl"));
    let text =
        query(tables(), &[cases.iter().find(is_narrower).unwrap()["position"].as_str().unwrap()], "").exits(0).stdout;
    assert!(["wins soonest with", "would win by more"].iter().all(|part| text.contains(part)), "{text}");
    assert!(query(tables(), &[position], "").exits(0).stdout.contains("with best play to the last seed"));
}
