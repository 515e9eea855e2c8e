//! Solving, certificates and the book. Name parts to run only those: `cargo bench --bench solve -- certificate`.
//!
//! - `certificate`: solving 1. e from nothing, writing its certificate and checking it.
//! - `endgames`: certificates of random positions of the tables, with 5 s for each.
//! - `start`: `kauri query start --time 0`, from the start of the process to its end.
//! - `games`: the engine on the won side, in a new process for each game, against random and searching defence.

mod common;

use common::{KAURI, measure};
use kauri_solver::{Limits, Position, Side, Solver, SolverOptions, Tables};
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

/// The program, with no tables.
fn kauri() -> Command {
    let mut command = Command::new(KAURI);
    let empty = concat!(env!("CARGO_TARGET_TMPDIR"), "/no-tables");
    std::fs::create_dir_all(empty).unwrap();
    command.env("KAURI_TABLES", empty);
    command
}

fn certificate() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("e.txt");
    let solve = || {
        let mut command = kauri();
        command.args(["solve", "start", "--moves", "e", "--no-book", "--work"]).arg(dir.path());
        command
    };
    let solved = measure(&mut solve());
    let written = measure(solve().arg("--certificate").arg(&path));
    let checked = measure(kauri().args(["verify", "--json", "--certificate"]).arg(&path));
    let positions = checked.json()[0]["positions"].as_f64().unwrap();
    println!("certificate: 1. e is solved in {:.1} s and written in {:.1} s", solved.seconds, written.seconds);
    println!("  {positions} positions in {} bytes", path.metadata().unwrap().len());
    println!("  checked at {:.1} million positions a second", positions / checked.seconds / 1e6);
}

fn endgames() {
    let sample = measure(common::kauri().args(["sample", "--from", "table", "--count", "400", "--seed", "9"])).stdout;
    let mut times = Vec::new();
    for position in sample.lines().map(|line| line.split('#').next().unwrap()) {
        let started = Instant::now();
        let solved = common::kauri().args(["solve", position, "--time", "5", "--certificate", "-"]).output().unwrap();
        if solved.status.success() {
            times.push(started.elapsed().as_secs_f64());
            kauri_checker::check(&solved.stdout[..]).unwrap();
        }
    }
    times.sort_by(f64::total_cmp);
    println!("endgames: {} of 400 get their certificate within 5 s; the median is {:.2} s", times.len(), times[200]);
}

fn start() {
    let mut waits: Vec<f64> =
        (0..50).map(|_| 1e3 * measure(kauri().args(["query", "start", "--time", "0"])).seconds).collect();
    waits.sort_by(f64::total_cmp);
    println!("start: median {:.1} ms, slowest of 50 {:.1} ms", waits[25], waits[49]);
}

/// Plays one game. Returns its winner, and the engine's longest time for a move.
fn game(side: Side, rng: &mut fastrand::Rng, defender: &mut Solver) -> (Option<Side>, f64) {
    let mut engine = kauri().arg("engine").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = engine.stdin.take().unwrap();
    let mut output = BufReader::new(engine.stdout.take().unwrap()).lines();
    let mut position = Position::START;
    let mut moves = String::new();
    let mut longest = 0.0;
    let chance = [0.0, 0.1, 0.3, 1.0][rng.usize(..4)];
    while position.winner().is_none() && moves.len() < 2000 {
        let played = if position.to_move() == side {
            let asked = Instant::now();
            writeln!(input, "position startpos moves{moves}\ngo movetime 1000").unwrap();
            let answer = output.find_map(|line| Some(line.unwrap().strip_prefix("bestmove ")?.parse().unwrap()));
            longest = asked.elapsed().as_secs_f64().max(longest);
            answer.unwrap()
        } else if rng.f64() < chance {
            rng.choice(position.moves().collect::<Vec<_>>()).unwrap()
        } else {
            let limits = Limits::default().with_nodes(rng.u64(20_000..100_000)).with_position_only(true);
            defender.analyse(&position, &limits).unwrap().moves[0].played
        };
        position = position.try_play(played).unwrap().position;
        moves.extend([' ', played.letter()]);
    }
    drop(input);
    engine.wait().unwrap();
    (position.winner(), longest)
}

fn games() {
    let new_solver = |book| {
        Solver::new(
            Tables::none().into(),
            &SolverOptions::default().with_threads(1).with_hash_bytes(2 << 20).with_book(book),
        )
    };
    let Some(side) = new_solver(true).analyse(&Position::START, &Limits::default().with_nodes(0)).unwrap().winner()
    else {
        return println!("games: the book does not have the start");
    };
    // One defender goes by its own estimate, and the other stays in the book as long as it can.
    let mut rng = fastrand::Rng::with_seed(1);
    let mut defenders = [false, true].map(new_solver);
    let results: Vec<_> = (0..200).map(|round| game(side, &mut rng, &mut defenders[round % 2])).collect();
    let won = results.iter().filter(|result| result.0 == Some(side)).count();
    let longest = results.iter().map(|result| result.1).fold(0.0, f64::max);
    println!("games: as {side}, the engine won {won} of 200; its longest move took {longest:.2} s");
}

fn main() {
    common::run_parts(&[("certificate", certificate), ("endgames", endgames), ("start", start), ("games", games)]);
}
