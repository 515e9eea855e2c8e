//! `kauri solve`: its work files and its certificates.

mod common;

use common::{Run, data, json_lines, kauri, run, tables};
use serde_json::Value;
use std::path::Path;
use std::process::Stdio;

/// North wins, in a few million nodes.
const FIRST_E: [&str; 8] = ["solve", "start", "--moves", "e", "--no-book", "--json", "--memory", "64MiB"];

fn solve_e(dir: &Path, flags: &[&str]) -> Run {
    run(kauri().args(FIRST_E).arg("--work").arg(dir).args(flags), "")
}

fn verdict(certificate: &str) -> Value {
    run(kauri().args(["verify", "--json", "--certificate", "-"]), certificate).exits(0).json().remove(0)
}

#[test]
fn killed_work_goes_on_from_its_proved_part_and_damage_is_named() {
    let dir = tempfile::tempdir().unwrap();
    let proved = dir.path().join("proved.txt");
    let text = || std::fs::read_to_string(&proved).unwrap_or_default();
    let mut child = kauri().args(FIRST_E).arg("--work").arg(dir.path()).stdout(Stdio::null()).spawn().unwrap();
    while text().lines().count() < 6 {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    run(std::process::Command::new("kill").args(["-STOP", &child.id().to_string()]), "").exits(0);
    assert!(solve_e(dir.path(), &[]).exits(3).stderr.contains("in use by another process"));
    child.kill().unwrap();
    child.wait().unwrap();

    // Only the proved part is carried over, with half a line at its end.
    let before = text();
    std::fs::remove_file(dir.path().join("open.txt")).unwrap();
    std::fs::write(&proved, format!("{before}Ba nor")).unwrap();
    assert_eq!(solve_e(dir.path(), &["--time", "0"]).exits(0).json()[0]["outcome"], "unknown");
    let answer = solve_e(dir.path(), &[]).exits(0).json().remove(0);
    assert_eq!(
        [&answer["outcome"], &answer["source"], &answer["line"][0]],
        [&"win".into(), &"search".into(), &answer["moves"][0]["move"]]
    );
    let whole = text();
    let mut leaves: Vec<_> = whole.lines().map(|line| line.split(' ').next()).collect();
    leaves.sort();
    assert!(
        whole.starts_with(&before) && whole.len() > before.len() && leaves.windows(2).all(|pair| pair[0] != pair[1])
    );

    // Nothing is left to do, however the file was saved.
    std::fs::write(&proved, format!("\u{feff}{}\r\n", whole.replace('\n', "\r\n"))).unwrap();
    let again = solve_e(dir.path(), &["--time", "0"]).exits(0).json().remove(0);
    assert!(again["outcome"] == "win" && again["search"].is_null());

    let third = whole.lines().nth(2).unwrap();
    let swapped =
        if third.contains("north") { third.replace("north", "south") } else { third.replace("south", "north") };
    for (damaged, place) in [
        (whole.replace(third, &swapped), "line 3"),
        (whole.replacen("5:1", "4:1", 1), "line 2"),
        ("notes".into(), "line 1"),
    ] {
        std::fs::write(&proved, &damaged).unwrap();
        let refused = solve_e(dir.path(), &[]).exits(3);
        assert!(refused.stderr.contains("proved.txt is damaged") && refused.stderr.contains(place), "{refused:?}");
        assert!(refused.stdout.is_empty() && text() == damaged);
    }
}

#[test]
fn a_certificate_file_appears_whole_or_not_at_all() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("proof.zst");
    let solve = |moves: &str, time: &str| {
        run(
            kauri().args(["solve", "start", "--no-book", "--moves", moves, "--time", time, "--certificate"]).arg(&path),
            "",
        )
    };
    assert!(solve("f", "600").exits(0).stdout.contains("North wins with"));
    assert!(solve("a", "0.05").exits(3).stderr.contains("none is written"));
    assert_eq!(common::files(dir.path()).len(), 1);
    let checked = run(kauri().args(["verify", "--certificate"]).arg(&path), "").exits(0);
    assert!(checked.stdout.starts_with("Valid: North wins 5:1,5:1,5:1,5:1,5:1,0:0/"), "{checked:?}");
}

#[test]
fn endgames_get_certificates_with_and_without_tables() {
    let answers = json_lines(&data("table-answers.jsonl"));
    let open = |answer: &&Value| {
        answer["position"].as_str().unwrap().parse::<kauri_solver::Position>().unwrap().winner().is_none()
    };
    let with_distance = |seeds: u64, distances: std::ops::Range<u64>| {
        answers
            .iter()
            .filter(open)
            .filter(move |answer| answer["seeds"] == seeds && distances.contains(&answer["distance"].as_u64().unwrap()))
    };
    let short = with_distance(0, 1..12).take(4).flat_map(|answer| [(answer, true), (answer, false)]);
    let long =
        with_distance(0, 30..36).take(2).chain(with_distance(1, 1..20).take(6)).chain(with_distance(2, 1..4).take(3));
    let mut checked = 0;
    for (answer, with_tables) in short.chain(long.map(|answer| (answer, true))) {
        let position = answer["position"].as_str().unwrap();
        let mut command = kauri();
        command
            .args(["solve", position, "--certificate", "-"])
            .args(with_tables.then(|| format!("--tables={}", tables().display())));
        let verdict = verdict(&run(&mut command, "").exits(0).stdout);
        let winner = if (answer["outcome"] == "win") == position.ends_with('s') { "south" } else { "north" };
        assert_eq!([&verdict["position"], &verdict["winner"]], [position, winner]);
        checked += 1;
    }
    assert!(checked > 15, "{checked}");
}

#[test]
fn a_decided_game_and_a_win_in_one_have_the_shortest_certificates() {
    for name in ["decided.txt", "one-move.txt"] {
        let expected = std::fs::read_to_string(data("certificates").join(name)).unwrap();
        let position = verdict(&expected)["position"].as_str().unwrap().to_owned();
        assert_eq!(run(kauri().args(["solve", &position, "--certificate", "-"]), "").exits(0).stdout, expected);
    }
}

#[test]
fn a_reduced_game_is_solved_but_has_no_certificate() {
    let small = ["solve", "--reduced", "1:0,0:0,0:0,0:0,1:1,0:1/2:0,0:1,0:0,0:0,0:0,0:0 0-0 s", "--json"];
    let [solved, queried] =
        ["solve", "query"].map(|command| run(kauri().arg(command).args(&small[1..]), "").exits(0).json().remove(0));
    assert!(solved["outcome"] == queried["outcome"] && solved["outcome"] != "unknown");
    run(kauri().args(small).args(["--certificate", "-"]), "").exits(2);
}

/// A work directory whose one line says `finding` of the position after `moves`, with a right checksum.
fn work_with(moves: &str, finding: &str) -> tempfile::TempDir {
    let from = kauri_solver::Position::START.play_line(moves).unwrap();
    let sealed = |text: &str| format!("{text} {:08x}\n", crc32fast::hash(format!("{from} {text}").as_bytes()));
    let dir = tempfile::tempdir().unwrap();
    let text = format!("kauri-work 1\n{}{}", sealed(&format!("from {from}")), sealed(finding));
    std::fs::write(dir.path().join("proved.txt"), text).unwrap();
    dir
}

#[test]
fn a_false_line_of_a_work_file_is_named() {
    let dir = work_with("", "- south f 1000");
    for flags in [&["--no-book"][..], &[], &["--no-book", "--certificate", "-"]] {
        let refused = run(kauri().args(["solve", "start", "--work"]).arg(dir.path()).args(flags), "").exits(3);
        assert!(refused.stderr.contains("proved.txt is damaged: line 3") && refused.stdout.is_empty(), "{refused:?}");
    }
    let unchecked = run(kauri().args(["solve", "start", "--no-book", "--time", "0", "--work"]).arg(dir.path()), "");
    assert!(unchecked.stdout.contains("as the work directory has it") && !unchecked.stdout.contains("proved"));
}

#[test]
fn work_and_certificates_of_the_last_release_open_whole() {
    let dir = tempfile::tempdir().unwrap();
    let stored = common::files(&data("work-v1"));
    stored.iter().for_each(|(name, bytes)| std::fs::write(dir.path().join(name), bytes).unwrap());
    let answer = solve_e(dir.path(), &["--time", "0"]).exits(0).json().remove(0);
    assert_eq!([&answer["outcome"], &answer["source"], &answer["line"][0]], ["win", "work", "B"]);
    assert!(common::files(dir.path()) == stored);
    for name in ["proof.txt", "proof.zst"] {
        run(kauri().args(["verify", "--certificate"]).arg(data("certificate-v1").join(name)), "").exits(0);
    }
}

#[test]
fn a_run_that_is_too_short_for_its_next_step_names_the_time() {
    let dir = tempfile::tempdir().unwrap();
    let longest = "0:1,0:0,0:1,0:0,2:3,0:0/1:1,0:2,0:1,0:1,0:2,0:0 29-28 s";
    let solve =
        || run(kauri().args(["solve", longest, "--time", "0.5", "--threads", "1", "--work"]).arg(dir.path()), "");
    let stalled = (0..40).map(|_| solve().exits(0)).find(|ran| ran.stderr.contains("go on with --time")).unwrap();
    assert!(!stalled.stdout.contains("no search was made"), "{stalled:?}");
}

#[test]
fn the_answer_comes_before_its_certificate_and_an_unfinished_one_has_a_forecast() {
    // The book has the answer, and the certificate takes many minutes. A slow machine needs longer for the first forecast.
    let solve = |time| run(kauri().args(["solve", "start", "--certificate", "-", "--time", time]), "").exits(3);
    let mut runs = ["0.5", "1", "2", "4", "8", "16", "32"].into_iter().map(solve);
    let ran = runs.find(|ran| ran.stderr.contains("positions; estimate: ")).unwrap();
    let (answer, error) = ran.stderr.split_once("error: ").unwrap();
    assert!(answer.contains("North wins") && error.contains("estimate: "), "{ran:?}");
}
