//! `kauri check`: the time for the published games, and how time and memory grow with the number of games; and how
//! much of a club game is judged.

mod common;

use fastrand::Rng;
use kauri_analysis::best_pits;
use kauri_prover::Node;
use kauri_solver::{Game, Move, Position};
use serde_json::Value;
use std::io::{BufWriter, Write};
use std::path::Path;

/// Each move is drawn from those that `candidates` gives.
fn games(count: usize, seed: u64, candidates: impl Fn(&Position, &mut Rng) -> Vec<Move>) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut random = Rng::with_seed(seed);
    let mut out = BufWriter::new(file.reopen().unwrap());
    for _ in 0..count {
        let mut game = Game::new(Position::START);
        while game.end().winner().is_none() {
            let moves = candidates(&game.end(), &mut random);
            game.play(random.choice(moves).unwrap()).unwrap();
        }
        writeln!(out, "{game}").unwrap();
    }
    file
}

fn check() {
    let run = |file: &Path, flags: &str, tables: &Path| {
        common::measure(
            common::kauri().arg("check").arg(file).args(flags.split_whitespace()).arg("--tables").arg(tables),
        )
    };
    let published = run(&Path::new(env!("CARGO_MANIFEST_DIR")).join("data/games/published.txt"), "", common::tables());
    println!("check: the two published games at the default budget: {:.1} s", published.seconds);
    let empty = tempfile::tempdir().unwrap();
    for (flags, fewer) in [("--time 0", 2000), ("--nodes 2000 --threads 1 --hash 16MiB", 40)] {
        for count in [fewer, 10 * fewer] {
            let games = games(count, 1, |position, _| position.moves().collect());
            let [without, with] = [empty.path(), common::tables()]
                .map(|tables| run(games.path(), flags, tables))
                .map(|run| format!("{:.2} s, {:.1} MiB", run.seconds, run.mib));
            println!("  {count:5} random games, {flags}: {without} without tables; {with} with them");
        }
    }
}

/// Games between players who look four plies ahead, and move at random one time in ten.
fn club_games(count: usize) -> tempfile::NamedTempFile {
    games(count, 2, |position, random| {
        let pits = if random.f32() < 0.1 { vec![0, 1, 2, 3, 4, 5] } else { best_pits(&Node::new(position), 4) };
        position.moves().filter(|legal| pits.contains(&(legal.pit() as u8))).collect()
    })
}

fn club() {
    let file = club_games(20);
    let run = common::measure(common::kauri().args(["check", "--json"]).arg(file.path()));
    let games = run.json();
    let moves = || games.iter().flat_map(|game| game["moves"].as_array().unwrap());
    let share = |of: &dyn Fn(&Value) -> bool, wanted: &dyn Fn(&Value) -> bool| {
        100 * moves().filter(|m| of(m) && wanted(m)).count() / moves().filter(|m| of(m)).count()
    };
    let is_judged = |m: &Value| m["verdict"] != "unknown";
    println!("club: {} games at the default budget, in {:.0} s", games.len(), run.seconds);
    println!("  judged: {}% of the first ten plies", share(&|m| m["ply"].as_u64() <= Some(10), &is_judged));
    println!("  judged: {}% of all", share(&|_| true, &is_judged));
    println!("  with a proved cost: {}%", share(&|_| true, &|m| m["cost_estimate"].is_null()));
}

fn main() {
    common::run_parts(&[("check", check), ("club", club)]);
}
