//! The library as programs use it.

use kauri_solver::audit::{AuditError, Judge, SampleKind, Sampler, Trial};
use kauri_solver::{Limits, Move, Position, PositionList, Solver, SolverOptions, TableError, Tables, json};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

fn covered() -> Position {
    Position::read("0:0,0:0,0:0,0:0,0:0,0:1/2:0,0:1,0:0,0:0,0:0,0:0 0-0 s", true).unwrap().0
}

fn copy_table(name: &str, to: &Path) {
    std::fs::copy(Path::new("../data/format-v1").join(name), to.join(name)).unwrap();
}

#[test]
fn a_table_that_was_missing_is_found_once_it_is_there() {
    let dir = tempfile::tempdir().unwrap();
    let tables = Tables::open(dir.path()).unwrap();
    assert_eq!((tables.probe(&covered()).unwrap(), tables.largest(2)), (None, None));
    copy_table("c02-s02.values", dir.path());
    std::thread::sleep(Duration::from_millis(2));
    assert_eq!(tables.probe(&covered()).unwrap().map(|probe| (probe.value.net, probe.distance)), Some((2, None)));
    copy_table("c02-s02.distances", dir.path());
    std::thread::sleep(Duration::from_millis(2));
    assert_eq!((tables.probe(&covered()).unwrap().unwrap().distance, tables.largest(2)), (Some(1), Some(2)));
}

#[test]
fn a_missing_directory_or_table_is_named() {
    let dir = tempfile::tempdir().unwrap();
    copy_table("c02-s00.values", dir.path());
    let tables = Tables::open(dir.path()).unwrap();
    let missing = |result| match result {
        Err(TableError::Missing { path, .. }) => path.file_name().unwrap().to_owned(),
        other => panic!("{other:?}"),
    };
    tables.unpack(2, 0).unwrap();
    assert!(matches!(Tables::open(dir.path().join("mistyped")), Err(TableError::Io { .. })));
    assert_eq!(missing(tables.unpack(2, 1)), "c02-s01.values");
    assert_eq!(missing(tables.unpack_with_distances(2, 0)), "c02-s00.distances");
    assert!(matches!(tables.unpack(0, 99), Err(TableError::OutOfRange { seeds: 99, .. })));
}

#[test]
fn any_closure_can_be_audited() {
    let tables = Arc::new(Tables::none());
    let solver = Solver::new(tables.clone(), &SolverOptions::default().with_threads(1).with_hash_bytes(1 << 20));
    let mut judge = Judge::new(solver, Limits::default().with_nodes(20_000));
    let mut trial = Trial::new(2);
    for won in Sampler::new(SampleKind::Midgame, 2, tables.clone()).take(5).map(Result::unwrap) {
        let losing = won.moves.iter().find(|m| m.outcome == Some(kauri_solver::Outcome::Loss)).unwrap().played;
        let winning = won.moves[0].played;
        let case = judge.case::<()>(won).unwrap().unwrap();
        for played in [winning, losing, losing] {
            trial
                .add::<()>(&mut judge, case.clone(), &[case.ask(&mut |_: &Position| played).unwrap(), winning])
                .unwrap();
        }
        let wrong_side = &mut |position: &Position| Move::new(position.to_move().opponent(), 0).unwrap();
        assert!(matches!(case.ask(wrong_side), Err(AuditError::Illegal(..))));
    }
    let object = serde_json::to_value(json::Audit::of_trial(&trial, &["a", "b"], false)).unwrap();
    let first = &object["engines"][0];
    let paired = &object["paired"];
    assert_eq!([&first["kept"], &first["thrown"], &paired["both"], &paired["only_second"]], [5, 10, 5, 10]);
    assert!(Sampler::new(SampleKind::Table, 1, tables).next().is_none());
}

#[test]
fn a_list_is_read_alike_in_every_encoding_however_its_bytes_arrive() {
    struct Trickle<'a>(&'a [u8]);
    impl std::io::Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.read(&mut buffer[..1])
        }
    }
    let answer =
        serde_json::to_string(&json::Query::new(&Tables::none().analyse(&Position::START).unwrap(), false)).unwrap();
    let text = format!("\u{feff}# Süd 🐚\r\n“start”\r{answer}\n");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    for bytes in [text.clone().into_bytes(), text[3..].into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        let listed = PositionList::new(Trickle(&bytes), false).map(Result::unwrap);
        let listed: Vec<_> = listed.map(|listed| (listed.line, listed.read.unwrap().0)).collect();
        assert_eq!(listed, [(2, Position::START), (3, Position::START)]);
    }
}

#[test]
fn a_blunder_among_moves_that_are_not_judged_is_a_win_thrown_away() {
    let solver = Solver::new(Tables::none().into(), &SolverOptions::default().with_threads(1).with_hash_bytes(1 << 20));
    let mut judge = Judge::new(solver, Limits::default().with_nodes(500));
    let mut games = kauri_solver::audit::Match::default();
    let mut first_pit = |position: &Position| position.moves().next().unwrap();
    for index in 0..12 {
        let (mut game, side) = kauri_solver::audit::Match::opening(1, index, 1);
        games.play(&mut judge, &mut first_pit, side, None, &mut game).unwrap();
    }
    assert!(games.hidden > 0 && games.thrown >= games.hidden, "{games:?}");
}
