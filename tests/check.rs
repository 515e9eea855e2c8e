//! `kauri check`.

mod common;

use common::{Run, data, json_lines, kauri, run, tables};
use kauri_solver::{Game, Position, Side, Tables};
use serde_json::{Value, json};
use std::path::Path;

/// A node limit keeps the results the same on a loaded machine.
const SEARCH: [&str; 6] = ["--time", "600", "--nodes", "100000", "--threads", "1"];

fn check(flags: &[&str], record: impl AsRef<[u8]>) -> Run {
    run(kauri().args(["check", "-"]).args(flags), record)
}

fn with_tables(flags: &[&str], record: &str) -> Run {
    run(kauri().args(["check", "-", "--time", "0", "--no-book", "--tables"]).arg(tables()).args(flags), record)
}

fn column(game: &Value, list: &str, field: &str) -> Vec<Value> {
    game[list].as_array().unwrap().iter().map(|entry| entry[field].clone()).collect()
}

fn letters(game: &Value) -> String {
    column(game, "moves", "move").iter().map(|letter| letter.as_str().unwrap()).collect()
}

fn published() -> String {
    std::fs::read_to_string(data("games/published.txt")).unwrap()
}

#[test]
fn the_published_mistake_was_played_in_a_lost_position() {
    let games = check(&[&SEARCH[..], &["--json"]].concat(), published()).exits(0).json();
    assert_eq!((&games[0]["winner"], &games[1]["winner"]), (&json!("north"), &json!("south")));
    assert_eq!(column(&games[0], "warnings", "ply"), [10, 11]);
    assert_eq!(games[1]["warnings"], json!([]));
    let marked = &games[1]["moves"][21];
    let seen = json!([marked["ply"], marked["move"], marked["mark"], marked["before"], marked["verdict"]]);
    assert_eq!(seen, json!([22, "A", "?", "loss", "sound"]));
    assert!(games[1]["first_won"]["ply"].as_u64().unwrap() < 22);
    for ply in games.iter().flat_map(|game| game["moves"].as_array().unwrap()) {
        assert_eq!(ply["verdict"] == "unknown", ply["before"] == "unknown" || ply["after"] == "unknown", "{ply}");
        assert!(ply["estimate"].is_null() || ply["before"] == "unknown", "{ply}");
    }
    let report = check(&SEARCH, published()).exits(0);
    for line in ["North wins 31–8.", "11… A (ply 22) as a mistake, but the position was already lost", "Not judged"]
    {
        assert!(report.stdout.contains(line), "{}", report.stdout);
    }
    assert!(report.stderr.contains("warning: stdin: line 9, ply 10:"), "{}", report.stderr);
}

/// Games of best moves with others planted among them, and the right verdict of every ply.
fn planted() -> (String, Vec<Vec<&'static str>>) {
    let tables = Tables::open(tables()).unwrap();
    let mut random = fastrand::Rng::with_seed(4);
    let mut records = String::new();
    let mut verdicts = Vec::new();
    for stores in ["30-29", "29-30"].repeat(30) {
        let start = format!("0:1,0:2,1:0,0:1,0:1,0:1/0:1,0:1,0:1,0:1,0:1,0:1 {stores} s");
        let mut game = Game::new(start.parse().unwrap());
        let mut expected = Vec::new();
        while game.end().winner().is_none() && game.plies.len() < 40 {
            let analysis = tables.analyse(&game.end()).unwrap();
            let plant = random.u8(..3) == 0;
            let choices: Vec<_> = analysis.moves.iter().filter(|m| plant || m.value == analysis.value).collect();
            let chosen = random.choice(choices).unwrap();
            let is_quickest = analysis.quickest && chosen.within == analysis.within;
            let is_longest =
                analysis.outcome == Some(kauri_solver::Outcome::Loss) && is_longest_defence(&game.end(), chosen.played);
            expected.push(
                match (chosen.value == analysis.value || is_quickest || is_longest, chosen.outcome == analysis.outcome)
                {
                    (true, _) => "optimal",
                    (false, true) => "inaccuracy",
                    (false, false) => "blunder",
                },
            );
            game.play(chosen.played).unwrap();
        }
        records += &format!("{game}\n");
        verdicts.push(expected);
    }
    (records, verdicts)
}

#[test]
fn planted_mistakes_are_all_found_and_nothing_else() {
    let (records, expected) = planted();
    let games = with_tables(&["--json", "--strict"], &records).exits(1).json();
    assert_eq!(games.iter().map(|game| column(game, "moves", "verdict")).collect::<Vec<_>>(), expected);
    for verdict in ["optimal", "inaccuracy", "blunder"] {
        let planted = expected.iter().flatten().filter(|&&other| other == verdict).count() as u64;
        let summed =
            games.iter().flat_map(|game| ["south", "north"].map(|side| game["summary"][side][verdict].as_u64()));
        assert!(planted >= 10, "{verdict}");
        assert_eq!(summed.sum::<Option<u64>>(), Some(planted));
    }
    assert!(with_tables(&[], &records).exits(0).stdout.contains("turns a win into a loss; better was "));
}

/// By plain minimax, if it is at most `most`.
fn plies_to_win(position: &Position, side: Side, most: u8) -> Option<u8> {
    if position.winner().is_some() || most == 0 {
        return (position.winner() == Some(side)).then_some(0);
    }
    let after = position.sowings().map(|(_, sowing)| Some(1 + plies_to_win(&sowing.position, side, most - 1)?));
    if position.to_move() == side {
        after.flatten().min()
    } else {
        after.collect::<Option<Vec<_>>>()?.into_iter().max()
    }
}

/// Whether no move holds out longer than `played`, and another loses within 7 further plies.
fn is_longest_defence(position: &Position, played: kauri_solver::Move) -> bool {
    let lasts = |next: &Position| plies_to_win(next, position.to_move().opponent(), 7).unwrap_or(8);
    let own = lasts(&position.try_play(played).unwrap().position);
    let others = position.sowings().filter(|(other, _)| *other != played);
    let others: Vec<u8> = others.map(|(_, sowing)| lasts(&sowing.position)).collect();
    position.winner().is_none() && others.iter().all(|&other| other <= own) && others.iter().any(|&other| other <= 7)
}

#[test]
fn a_quickest_win_is_never_an_inaccuracy() {
    let cases = json_lines(&data("quick-wins.jsonl")).into_iter().filter(|case| case["seeds"].as_u64() <= Some(1));
    let record =
        |case: Value| format!("{}\n{} *\n\n", case["position"].as_str().unwrap(), case["moves"][0].as_str().unwrap());
    let games = with_tables(&["--json"], &cases.map(record).collect::<String>()).exits(0).json();
    let moves = || games.iter().map(|game| &game["moves"][0]);
    assert!(moves().all(|m| m["verdict"] == "optimal"));
    assert!(moves().any(|m| (&m["net_after"], &m["tiebreak_after"]) != (&m["net_before"], &m["tiebreak_before"])));
}

#[test]
fn a_report_says_what_it_does_not_know() {
    // The book has North winning after the first two moves, and the rules have South winning at the end.
    let mut game = Game::new(Position::START);
    "fB".chars().for_each(|letter| game.play(letter.to_string().parse().unwrap()).unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    while game.end().winner() != Some(Side::South) {
        game.plies.truncate(if game.end().winner().is_some() { 2 } else { usize::MAX });
        game.play(random.choice(game.end().moves().collect::<Vec<_>>()).unwrap()).unwrap();
    }
    let graded = &check(&["--time", "0", "--json", "--strict"], game.to_string()).exits(1).json()[0];
    assert_eq!(
        (&graded["summary"]["north"]["blunder"], &graded["hidden_blunders"][0]["side"]),
        (&json!(0), &json!("north"))
    );
    let text = check(&["--time", "0"], game.to_string()).exits(0).stdout;
    assert!(text.contains("A blunder of North's lies among the moves not judged"), "{text}");

    for (record, resigned) in [
        ("1. f 0-1", json!("south")),
        ("1. f 8-31", json!("south")),
        ("1. f 1-0", Value::Null),
        ("1. f 31-8", Value::Null),
        ("1. f *", Value::Null),
        ("1. f D 2. 0000 0-1", Value::Null),
        ("[Termination \"time forfeit\"] 1. f 0-1", Value::Null),
        ("[Termination \"Normal\"] 1. f 0-1", json!("south")),
        ("[Termination \"Ada won by resignation\"] 1. f 1-0", json!("north")),
    ] {
        assert_eq!(check(&["--time", "0", "--json"], record).exits(0).json()[0]["resigned"], resigned, "{record}");
    }
    assert!(check(&["--time", "0"], "1. f D 2. 0000 0-1").exits(0).stdout.contains("Ended at 0–0 (forfeit)"));
    assert!(check(&["--time", "0"], "1. f 0-1").exits(0).stdout.contains("South resigned at 0–0"));
}

#[test]
fn records_that_invite_a_misreading_are_read_rightly_or_refused() {
    check_readings(&data("records-hard"));
    check_readings(&data("records-more"));
}

fn check_readings(dir: &Path) {
    let expected: Value = serde_json::from_slice(&std::fs::read(dir.join("expected.json")).unwrap()).unwrap();
    for (name, expected) in expected.as_object().unwrap() {
        let record = std::fs::read(dir.join(name)).unwrap();
        let result = check(&["--time", "0", "--json"], &record);
        if result.code == Some(2) && expected["may_refuse"] == true {
            let cause = expected["cause"].as_str().unwrap_or_default();
            assert!(result.stderr.contains(": line ") && result.stderr.contains(cause), "{name}: {}", result.stderr);
            continue;
        }
        let output = format!("{}{}", result.stdout, result.stderr);
        let reading = |game: &Value| json!({"start": game["start"], "moves": letters(game)});
        assert_eq!(result.exits(0).json().iter().map(reading).collect::<Value>(), expected["games"], "{name}");
        let annotated = check(&["--time", "0", "--annotate"], &record).exits(0);
        let kept = expected["annotate_keeps"].as_array().into_iter().flatten();
        assert!(kept.into_iter().all(|glyph| annotated.stdout.contains(glyph.as_str().unwrap())), "{name}");
        if let Some(never) = expected["never"].as_str() {
            let never = regex_automata::meta::Regex::new(&never.replace(r"\b", r"(?-u:\b)")).unwrap();
            assert!(!never.is_match(&(output + &annotated.stdout + &annotated.stderr)), "{name}");
        }
    }
}

#[test]
fn verdicts_and_better_moves_agree_with_the_reference_answers() {
    let mut records = String::new();
    let mut expected = Vec::new();
    for answer in json_lines(&data("table-answers.jsonl")) {
        let position: Position = answer["position"].as_str().unwrap().parse().unwrap();
        let keeps = |m: &Value| (&m["net"], &m["tiebreak"]) == (&answer["net"], &answer["tiebreak"]);
        let moves = answer["moves"].as_array().unwrap();
        let mut best: Vec<_> = moves.iter().filter(|m| keeps(m)).map(|m| m["move"].as_str().unwrap()).collect();
        best.sort();
        for m in moves.iter().filter(|_| position.seeds_on_board() <= 1) {
            records += &format!("[Position \"{position}\"]\n{}\n", m["move"].as_str().unwrap());
            let next = position.play_line(m["move"].as_str().unwrap()).unwrap();
            let own = plies_to_win(&next, position.to_move(), 6).map(|plies| plies + 1);
            let is_quickest = own.is_some() && own == plies_to_win(&position, position.to_move(), 7);
            let is_longest = answer["outcome"] == "loss"
                && is_longest_defence(&position, m["move"].as_str().unwrap().parse().unwrap());
            let fault = if m["outcome"] == answer["outcome"] { "inaccuracy" } else { "blunder" };
            let (verdict, better) =
                if keeps(m) || is_quickest || is_longest { ("optimal", vec![]) } else { (fault, best.clone()) };
            expected.push(json!([verdict, better, answer["outcome"], m["outcome"], m["net"]]));
        }
    }
    let games = with_tables(&["--json"], &records).exits(0).json();
    let seen = games
        .iter()
        .map(|game| json!(["verdict", "better", "before", "after", "net_after"].map(|f| &game["moves"][0][f])));
    assert!(expected.len() > 50);
    assert_eq!(seen.collect::<Vec<_>>(), expected);
}

#[test]
fn a_blunder_beyond_the_tables_is_proved_by_search() {
    let grade = |played: &str, code| {
        let record = format!("[Position \"0:0,1:0,3:0,1:1,0:0,2:4/3:1,0:0,2:3,1:0,0:0,1:3 24-22 s\"] {played}");
        let flags = ["--json", "--strict", "--time", "600", "--nodes", "2000000", "--threads", "1"];
        let graded = &check(&flags, record).exits(code).json()[0]["moves"][0];
        json!(["before", "after", "verdict", "better"].map(|field| &graded[field]))
    };
    assert_eq!(grade("d", 0), json!(["win", "win", "sound", []]));
    assert_eq!(grade("f", 1), json!(["win", "loss", "blunder", ["d"]]));
}

#[test]
fn an_annotated_record_reads_back_and_annotates_to_itself() {
    let records =
        format!("Club night\n1. f! D {{kept}} 2. e (+3) - and so on\n1. d B 1-0\n\n{}\n{}", published(), planted().0);
    let annotated = with_tables(&["--annotate"], &records).exits(0).stdout;
    for text in [
        "?? {kauri: blunder, turns a win",
        "?! {kauri: inaccuracy",
        "f! {kauri: may cost about",
        "D {kept}",
        "Club night",
        "and so on",
        "(+3)",
        "[Result \"1-0\"]",
    ] {
        assert!(annotated.contains(text), "{text}");
    }
    let graded = |text: &str| {
        let games = with_tables(&["--json"], text).exits(0).json();
        games
            .iter()
            .map(|game| (letters(game), game["final"].clone(), column(game, "moves", "verdict")))
            .collect::<Vec<_>>()
    };
    assert_eq!(graded(&annotated), graded(&records));
    assert_eq!(with_tables(&["--annotate"], &annotated).exits(0).stdout, annotated);
}

#[test]
fn a_bad_game_or_file_is_named_and_the_rest_are_checked() {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("club.txt"), "1. f D\n2. f F\n\n1. d B\n").unwrap();
    let mut command = kauri();
    command.current_dir(&dir).args(["check", "--time", "0", "--json", "--strict", "absent.txt", "club.txt", ".", "-"]);
    let result = run(&mut command, "f D e").exits(2);
    assert!(result.stderr.contains("error: club.txt: line 2, ply 3: pit f holds no cowrie"), "{}", result.stderr);
    assert!(result.stderr.contains("error: cannot read absent.txt"));
    let objects = result.json();
    assert_eq!((&objects[1]["input_line"], &objects[1]["ply"]), (&json!(2), &json!(3)));
    assert_eq!([letters(&objects[2]), letters(&objects[4])], ["dB", "fDe"]);
    assert_eq!(objects[4]["winner"], Value::Null);
}

#[test]
fn a_files_text_never_reaches_the_terminal_as_control_codes() {
    let codes = "\u{1b}]0;x\u{7}\u{9b}2J\u{8}\u{7f}\u{202e}";
    let record = format!(
        "Title {codes}\n1. f D {{{codes}}} 2. e - word {codes}\n\n[South \"{codes}\"][North \"x\"]\n1. d B\n\n[Position \"{codes}\"]\n1. f"
    );
    for flags in [&["--time", "0"][..], &["--time", "0", "--json"], &["--time", "0", "--annotate"]] {
        let result = check(flags, &record).exits(2);
        let shown = result.stdout + &result.stderr;
        assert!(
            shown.contains("Title") && !shown.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'),
            "{shown:?}"
        );
    }
}

#[test]
#[ignore = "needs the folder named by KAURI_SHARED"]
fn shared_records_are_read_as_expected() {
    let dir = Path::new(&std::env::var_os("KAURI_SHARED").unwrap()).join("data/records");
    let expected: Value = serde_json::from_slice(&std::fs::read(dir.join("expected.json")).unwrap()).unwrap();
    for (name, expected) in expected.as_object().unwrap() {
        let result = run(kauri().args(["check", "--time", "0", "--json"]).arg(dir.join(name)), "");
        if let Some(ply) = expected["error_at_ply"].as_u64() {
            assert!(result.exits(2).stderr.contains(&format!("ply {ply}:")), "{name}");
            continue;
        }
        let games = result.exits(0).json();
        let readings: Value =
            games.iter().map(|game| json!({"moves": letters(game), "final": game["final"]})).collect();
        let warned: Value = games.iter().flat_map(|game| column(game, "warnings", "ply")).collect();
        assert_eq!((&readings, &warned), (&expected["games"], &expected["warning_plies"]), "{name}");
    }
}
