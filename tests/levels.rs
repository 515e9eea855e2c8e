//! The levels, in each place that offers them, and the engine's other options of play.

mod common;
#[path = "common/http.rs"]
mod http;

use common::{kauri, run};
use http::Server;
use kauri_solver::{Level, Opponent, Position, Side};
use kauri_system::quoted;

fn opponent(level: u8, seed: u64) -> Opponent {
    Opponent::new(Level::new(level).unwrap(), seed)
}

fn engine(flags: &[&str], input: &str) -> String {
    run(kauri().args(["engine", "--threads=1", "--hash=16MiB"]).args(flags), input).exits(0).stdout
}

#[test]
fn each_level_beats_the_one_below_but_not_always() {
    for level in 2..=5 {
        let mut players = [opponent(level, 1), opponent(level - 1, 2)];
        let mut wins = 0;
        for side in [Side::South, Side::North].repeat(25) {
            let mut position = Position::START;
            while position.winner().is_none() {
                let chosen = players[usize::from(position.to_move() != side)].choose(&position).unwrap();
                position = position.try_play(chosen).unwrap().position;
            }
            wins += usize::from(position.winner() == Some(side));
        }
        assert!((30..50).contains(&wins), "level {level} wins {wins} of 50");
    }
}

#[test]
fn the_flag_the_option_and_the_route_play_the_moves_of_the_seed() {
    let mut own = opponent(1, 7);
    let expected: String = (0..12).map(|_| format!("bestmove {}\n", own.choose(&Position::START).unwrap())).collect();
    let asks = "position startpos\ngo\n".repeat(12);
    assert_eq!(engine(&["--level=1", "--seed=7"], &asks), expected);
    assert_eq!(engine(&[], &format!("setoption name Level value 1\nsetoption name seed value 7\n{asks}")), expected);
    assert_ne!(engine(&["--level=1"], &asks), expected);
    assert!(engine(&["--level=3"], "setoption name level value 0\ngo nodes 1").contains(" outcome loss "));
    assert!(run(kauri().args(["engine", "--level=7"]), "").exits(2).stderr.contains("from 1 to 6"));

    let server = Server::start(kauri().arg("serve"));
    assert_eq!(server.get("/api/move?position=start&level=1&seed=7").json()["move"], expected[9..10]);
    for query in ["", "&level=0", "&level=1&seed=x"] {
        assert_eq!(server.get(&format!("/api/move?position=start{query}")).status, 400);
    }
}

#[test]
fn an_audit_plays_at_a_level_and_gives_the_mean_cost() {
    let dir = tempfile::tempdir().unwrap();
    let strong = format!("{} engine --level 5", quoted(env!("CARGO_BIN_EXE_kauri")));
    let flags =
        ["audit", "--games=2", "--level=1", "--judge-nodes=500", "--json", "--timeout=120", "--engine", &strong];
    let audit = run(kauri().args(flags).current_dir(&dir), "").exits(0).json().remove(0);
    assert_eq!([&audit["wins"], &audit["opponent_level"]], [2, 1]);
    let count = |field: &str| audit["costs"][field].as_u64().unwrap();
    assert_eq!(audit["moves"], count("proved_moves") + count("estimated_moves"));
    assert!(std::fs::read_to_string(dir.path().join("audit-games.txt")).unwrap().contains("kauri level 1"));
}

#[test]
fn the_book_can_be_turned_off_and_several_moves_get_a_line() {
    let said = engine(&[], "setoption name book value false\nsetoption name multipv value 3\ngo nodes 20000");
    let lines: Vec<&str> = said.lines().rev().take(4).collect();
    let best = lines[0].strip_prefix("bestmove ").unwrap();
    for (place, line) in [3, 2, 1].iter().zip(&lines[1..]) {
        assert!(line.contains(&format!(" multipv {place} score cp ")), "{said}");
    }
    assert!(lines[3].ends_with(&format!(" pv {best}")), "{said}");
    assert!(engine(&[], "setoption name book value maybe").contains("error: book must be true or false"));
}
