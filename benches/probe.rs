//! Looking up random positions, one by one and in a batch.

mod common;

use kauri_solver::batch::{self, Boards};
use kauri_solver::{Position, Side, Tables};
use std::hint::black_box;
use std::time::Instant;

const SEEDS: u8 = 4;

fn positions(numbers: std::ops::Range<u64>) -> Vec<Position> {
    numbers.map(|number| common::position(number, SEEDS)).collect()
}

fn time<T>(name: &str, positions: &[Position], look_up: impl Fn(&Position) -> Option<T>) {
    let started = Instant::now();
    positions.iter().for_each(|position| _ = black_box(look_up(position).expect("a table is missing")));
    println!("  {name:<34} {:>10.0} ns", 1e9 * started.elapsed().as_secs_f64() / positions.len() as f64);
}

fn probe() {
    let tables = Tables::open(common::tables()).unwrap();
    let value = |position: &Position| tables.value(position).unwrap();
    let probe = |position: &Position| tables.probe(position).unwrap();
    let best_move = |position: &Position| tables.best_move(position).unwrap();
    // This also brings the files into the system's cache, so that the disk is not what is measured.
    common::measure(common::kauri().arg("verify"));
    println!("probe: random positions with {SEEDS} seeds");
    time("value", &positions(0..1_000_000), value);
    time("value and distance", &positions(1_000_000..1_300_000), probe);
    time("best move", &positions(1_300_000..1_400_000), best_move);
    time("every move and the line", &positions(1_400_000..1_402_000), |position| tables.analyse(position).ok());
    time("value, of 2,000 over and over", &positions(0..2000).repeat(500), value);
    let many = positions(0..4_000_000);
    tables.unpack(12, SEEDS).unwrap();
    time("value, unpacked", &many, value);
    tables.unpack_with_distances(12, SEEDS).unwrap();
    time("value and distance, unpacked", &many, probe);
    time("best move, unpacked", &many, best_move);

    let query =
        |position: &Position| 1e3 * common::measure(common::kauri().arg("query").arg(position.to_string())).seconds;
    drop(tables);
    let mut waits: Vec<f64> = many[..200].iter().map(query).collect();
    waits.sort_by(f64::total_cmp);
    println!("  kauri query, from start to exit: median {:.1} ms, slowest of 200 {:.1} ms", waits[100], waits[199]);
}

/// What Python's `Tables.values` does, less the arrays.
fn batch() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let tables = Tables::open(common::tables()).unwrap();
    let pits: Vec<_> = (0..1_000_000).map(|number| batch::pits(&common::position(number, 3), Side::South)).collect();
    println!("batch: 1,000,000 random boards with 3 seeds, on two threads");
    for state in ["compressed", "compressed", "unpacked", "unpacked"] {
        if state == "unpacked" {
            tables.unpack(12, 3).unwrap();
        }
        let started = Instant::now();
        let values = pool.install(|| Boards::new(&pits).unwrap().values(&tables)).unwrap();
        println!("  {state:<12} {:>6.2} million a second", 1.0 / started.elapsed().as_secs_f64());
        assert!(values.iter().all(Option::is_some));
    }
}

fn main() {
    common::run_parts(&[("probe", probe), ("batch", batch)]);
}
