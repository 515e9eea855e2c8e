//! Building and verifying the tables to 4 seeds. Name parts to run only those: `cargo bench --bench generation -- build`.
//!
//! - `build`: two threads, one thread and the portable loops, each against its forecast.
//! - `limit`: this machine's rate of random byte updates, and the time a board that follows from it.
//! - `verify`: `kauri verify`, with and without `--deep`.
//! - `ranks`: one, two and four MPI ranks against two threads. It needs `--features mpi`.

mod common;

use common::{KAURI, measure};
use kauri_system::huge_vec;
use kauri_tablebase::TableId;
use serde_json::Value;
use std::process::Command;
use std::time::Instant;

const SEEDS: u8 = 4;
const MIB: f64 = (1 << 20) as f64;

fn total(tables: &[Value], field: &str) -> f64 {
    tables.iter().map(|table| table[field].as_f64().unwrap()).sum()
}

/// Builds in an empty directory and prints a line. Returns the seconds, and the largest peak of any rank in bytes.
fn timed_build(name: &str, ranks: Option<usize>, flags: &str) -> (f64, f64) {
    let dir = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let run = |mut command: Command, more: &str| {
        // Otherwise only the slower builds would write checkpoints, which would flatter the faster ones.
        let args = format!("build --json --seeds {SEEDS} --checkpoint-after 3600 {flags} {more}");
        measure(command.args(args.split_whitespace()).arg("--tables").arg(dir.path()))
    };
    let forecast = run(Command::new(KAURI), &format!("--dry-run --ranks {}", ranks.unwrap_or(1))).json();
    let launcher = ranks.map_or(Command::new(KAURI), |ranks| {
        let mut mpirun = Command::new("mpirun");
        mpirun.args(["--allow-run-as-root", "--oversubscribe", "-n", &ranks.to_string(), KAURI]);
        mpirun
    });
    let built = run(launcher, "");
    let tables = built.json();
    let peak = total(&tables[usize::from(SEEDS)..], "peak_memory_bytes");
    let disk = total(&tables, "value_bytes") + total(&tables, "distance_bytes");
    println!(
        "  {name:<20} {:6.1} s  {:5.1} ns a board  {:5.0} MiB  sent {:5.2} B a board  forecast: memory {:+.0}%, disk {:+.0}%",
        built.seconds,
        1e9 * built.seconds / total(&tables, "positions"),
        peak / MIB,
        total(&tables, "traffic_bytes") / total(&tables, "positions"),
        100.0 * (total(&forecast, "memory_bytes") / peak - 1.0),
        100.0 * (total(&forecast, "disk_bytes") / disk - 1.0),
    );
    (built.seconds, peak)
}

fn build() {
    println!("build: all tables to {SEEDS} seeds");
    let (two, _) = timed_build("2 threads", None, "--threads 2");
    let (one, _) = timed_build("1 thread", None, "--threads 1");
    let (portable, _) = timed_build("2 threads, portable", None, "--threads 2 --portable");
    println!("  the second thread gains {:.2} times, vector instructions {:.2} times", one / two, portable / two);
}

fn ranks() {
    if cfg!(not(feature = "mpi")) {
        return println!("ranks: left out; it needs --features mpi");
    }
    println!("ranks: all tables to {SEEDS} seeds, one thread a rank");
    let (threads, _) = timed_build("2 threads, no MPI", None, "--threads 2");
    let [one, two, four] = [1, 2, 4].map(|ranks| timed_build(&format!("ranks: {ranks}"), Some(ranks), "--threads 1"));
    println!("  two ranks reach {:.0}% of the speed of two threads", 100.0 * threads / two.0);
    println!("  each of four ranks peaks at {:.0}% of one rank's memory", 100.0 * four.1 / one.1);
}

/// Adds 1 to `count` random bytes, asking for each well before it is needed.
fn update_at_random(bytes: &mut [u8], count: usize) {
    let mut rng = fastrand::Rng::with_seed(bytes.as_ptr() as u64);
    let mut coming = [0; 64];
    for turn in 0..count {
        let next = ((u128::from(rng.u64(..)) * bytes.len() as u128) >> 64) as usize;
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch reads nothing and cannot fault.
        unsafe {
            std::arch::x86_64::_mm_prefetch(bytes.as_ptr().add(next).cast(), std::arch::x86_64::_MM_HINT_T1)
        };
        let at = std::mem::replace(&mut coming[turn % 64], next);
        bytes[at] = bytes[at].wrapping_add(1);
    }
    std::hint::black_box(bytes);
}

fn limit() {
    const UPDATES: usize = 400_000_000;
    const SAMPLE: usize = 1_000_000;
    let id = TableId::new(12, SEEDS).unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    let quiet_moves = |_| {
        let board = id.board(rng.usize(..id.rows()), rng.usize(..id.columns()));
        board.playable().map(|pit| board.sow(pit)).filter(|sown| sown.won + sown.given == 0).count()
    };
    let quiet = (0..SAMPLE).map(quiet_moves).sum::<usize>() as f64 / SAMPLE as f64;
    let mut bytes = huge_vec(id.boards() as usize).unwrap();
    bytes.resize(id.boards() as usize, 1u8);
    let started = Instant::now();
    std::thread::scope(|scope| {
        for half in bytes.chunks_mut(id.boards().div_ceil(2) as usize) {
            scope.spawn(|| update_at_random(half, UPDATES / 2));
        }
    });
    let each = 1e9 * started.elapsed().as_secs_f64() / UPDATES as f64;
    println!("limit: 2 threads update {:.0} million random bytes a second in a table of {SEEDS} seeds", 1e3 / each);
    println!("  a board has {quiet:.2} quiet moves, which makes {:.1} ns a board", quiet * each);
}

fn verify() {
    for flags in ["", "--deep"] {
        let run = measure(common::kauri().args(format!("verify --json --threads 2 {flags}").split_whitespace()));
        println!("verify {flags}: {} tables, {:.1} s, {:.0} MiB", run.json().len(), run.seconds, run.mib);
    }
}

fn main() {
    // `limit` comes after `verify`, because a child's peak memory starts at its parent's.
    common::run_parts(&[("build", build), ("verify", verify), ("limit", limit), ("ranks", ranks)]);
}
