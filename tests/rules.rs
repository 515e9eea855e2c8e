//! The rules and the notation, against the reference data.

mod common;

use common::{data, json_lines, kauri, run};
use kauri_solver::{Position, Side};
use std::path::Path;

fn check_perft(depths: std::ops::RangeInclusive<usize>) {
    let reference = std::fs::read_to_string(data("perft.txt")).unwrap();
    for depth in depths {
        let total =
            run(kauri().args(["perft", &depth.to_string()]), "").exits(0).stdout.lines().last().unwrap().to_owned();
        assert_eq!(reference.lines().nth(depth - 1).unwrap(), format!("{depth} {total}"));
    }
}

#[test]
fn perft_matches() {
    check_perft(1..=12);
    assert_eq!(run(kauri().args(["perft", "0", "--json"]), "").exits(0).json()[0]["paths"], 1);
    assert!(run(kauri().args(["perft", "99"]), "").exits(2).stderr.contains("99"));
}

#[test]
#[ignore = "takes a while"]
fn slow_perft_matches_to_the_end() {
    check_perft(13..=14);
}

/// The games are from Ralf Gering's article on Wikinfo, CC BY-SA 2.5.
#[test]
fn the_published_games_end_as_published() {
    for (moves, stores, winner) in
        [("fDeFbDdEcCaBaBbDdF", [8, 31], Side::North), ("dBeFfBbDaAcBdAcCdDcEcAeDfBbEdEbDc", [33, 22], Side::South)]
    {
        let end = Position::START.play_line(moves).unwrap();
        assert_eq!(([end.store(Side::South), end.store(Side::North)], end.winner()), (stores, Some(winner)));
        assert_eq!(Position::START.play_line(&moves[..moves.len() - 1]).unwrap().winner(), None);
    }
}

#[test]
#[ignore = "reads the Dagaz output in KAURI_SHARED"]
fn shared_dagaz_games_and_lap_faults() {
    let shared = Path::new(&std::env::var("KAURI_SHARED").unwrap()).join("data");
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let mut moves = 0;
    for game in json_lines(&shared.join("dagaz-games.jsonl")) {
        let mut position = Position::START;
        for (played, after) in game["moves"].as_array().unwrap().iter().zip(game["positions"].as_array().unwrap()) {
            position = position.play_line(&text(played)).unwrap();
            assert_eq!(position, text(after).parse().unwrap());
            moves += 1;
        }
    }
    for lap in json_lines(&shared.join("dagaz-lap-fault.jsonl")) {
        let after = text(&lap["before"]).parse::<Position>().unwrap().play_line(&text(&lap["move"])).unwrap();
        assert_eq!(after, text(&lap["rules"]).parse().unwrap());
        moves += 1;
    }
    assert!(moves > 5000);
}

#[test]
fn positions_read_however_they_are_typed() {
    for text in [
        " START ",
        "5:1,5:1,5:1,5:1,5:1,5:1/5:1,5:1,5:1,5:1,5:1,5:1 0-0 s",
        "5 : 1, 5:1 ,5:1,5:1,5:1,5:1 / 5:1,5:1,5:1,5:1,5:1,5:1\t0 - 0 S\r\n",
        "5:1 5:1 5:1 5:1 5:1 5:1 / 5:1 5:1 5:1 5:1 5:1 5:1\u{a0}0\u{2013}0 South",
        "\u{feff}\"5:1,5:1,5:1,5:1,5:1,5:1/5:1,5:1,5:1,5:1,5:1,5:10-0s\"",
    ] {
        assert_eq!(text.parse(), Ok(Position::START), "{text}");
    }
    let (position, passed) = Position::read("1:0,0:0,0:0,0:0,0:0,0:0/0:12,0:0,0:0,0:0,0:0,0:0 30-29 s", false).unwrap();
    assert!(passed && position.to_move() == Side::North);
}

#[test]
fn positions_are_made_from_counts() {
    let known = Position::START.play_line("fDeFb").unwrap();
    assert_eq!(Position::new(known.seeds(), known.cowries(), [1, 0], Side::North), Ok(known));
    let error = Position::new([255; 12], [1; 12], [255, 255], Side::South).unwrap_err();
    assert!(error.to_string().contains("3570 seeds"), "{error}");
}

#[test]
fn wrong_positions_name_the_cause() {
    let start = Position::START.to_string();
    for (from, to, cause) in [
        ("5:1,", "", "11 pits"),
        ("5:1", "5:2", "13 cowries"),
        ("5:1", "4:1", "59 seeds"),
        ("5:1", "99999999999999999999999:1", "seeds in pit a: 99999999999999999999999 is too large"),
        ("5:1", "-5:1", "seeds in pit a: expected a number"),
        ("5:1", "5", "pit a: expected SEEDS:COWRIES"),
        ("/", ",", "one '/'"),
        (" s", "", "side to move"),
        (" s", " w", "must be s or n"),
        (" 0-0", "", "stores"),
        ("0-0", "0-\u{1b}", "North's store: expected a number, found \"\\u{1b}\""),
    ] {
        let error = start.replacen(from, to, 1).parse::<Position>().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
