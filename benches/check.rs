//! `kauri check`: the time for the published games, and how time and memory grow with the number of games.

mod common;

use kauri_solver::{Game, Position};
use std::io::{BufWriter, Write};
use std::path::Path;

fn random_games(count: usize) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut out = BufWriter::new(file.reopen().unwrap());
    for _ in 0..count {
        let mut game = Game::new(Position::START);
        while game.end().winner().is_none() {
            game.play(random.choice(game.end().moves().collect::<Vec<_>>()).unwrap()).unwrap();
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
            let games = random_games(count);
            let [without, with] = [empty.path(), common::tables()]
                .map(|tables| run(games.path(), flags, tables))
                .map(|run| format!("{:.2} s, {:.1} MiB", run.seconds, run.mib));
            println!("  {count:5} random games, {flags}: {without} without tables; {with} with them");
        }
    }
}

fn main() {
    common::run_parts(&[("check", check)]);
}
