//! Building and deeply checking tables under `--memory`, with the rest of the machine's memory taken.
//!
//! `cargo bench --bench capped -- 4 5 6` names the seeds; the default is 4. The tables are kept under `target`.

mod common;

use common::{KAURI, Measured, measure};
use kauri_system::{free_memory, huge_vec};
use kauri_tablebase::{Kind, MAX_TABLE_SEEDS, TableId};
use serde_json::Value;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// Seeds, and their cap in GiB.
const CAPS: [(u8, u64); 3] = [(4, 1), (5, 3), (6, 8)];
/// What is left to the system and its cache of files.
const SPARE: u64 = 2 << 30;
/// Set for the child that holds the ballast, to its size in bytes.
const BALLAST: &str = "KAURI_BENCH_BALLAST";

/// A process that holds all free memory but a cap and [`SPARE`]. Held here, it would count towards each child's peak.
struct Ballast(Child);

impl Ballast {
    fn leaving(cap: u64) -> Ballast {
        let bytes = free_memory().unwrap().saturating_sub(cap + SPARE);
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.env(BALLAST, bytes.to_string()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut ballast = Ballast(command.spawn().unwrap());
        ballast.0.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        ballast
    }

    /// Says when the memory is taken, and holds it until the input ends.
    fn hold(bytes: usize) {
        let mut held = huge_vec(bytes).unwrap();
        held.resize(bytes, 1u8);
        std::io::stdout().write_all(b"\n").unwrap();
        std::io::copy(&mut std::io::stdin(), &mut std::io::sink()).unwrap();
        std::hint::black_box(held);
    }
}

impl Drop for Ballast {
    fn drop(&mut self) {
        self.0.wait().unwrap();
    }
}

fn kauri(dir: &Path, args: &str) -> Measured {
    measure(Command::new(KAURI).args(args.split_whitespace()).args(["--json", "--threads", "2", "--tables"]).arg(dir))
}

fn figure(table: &Value, field: &str) -> f64 {
    table[field].as_f64().unwrap()
}

/// Builds one table anew, as the largest, and prints a line. Returns its seconds.
fn rebuild(dir: &Path, seeds: u8, flags: &str) -> f64 {
    for id in (seeds..=MAX_TABLE_SEEDS).map(|seeds| TableId::new(12, seeds).unwrap()) {
        [Kind::Values, Kind::Distances].into_iter().for_each(|kind| _ = std::fs::remove_file(kind.path(dir, id)));
    }
    // The forecast of scratch files would include checkpoints, and the measure would not.
    let build = format!("build --seeds {seeds} --checkpoint-after 86400 {flags}");
    let [forecast, built] = ["--dry-run", ""].map(|more| kauri(dir, &format!("{build} {more}")).json().pop().unwrap());
    let seconds = figure(&built, "seconds");
    let peak = figure(&built, "peak_memory_bytes");
    println!(
        "  build {flags:<14} {seconds:6.1} s  {:5.0} MiB, forecast {:+.0}%  scratch {:.2} GB, forecast {:.2}",
        peak / f64::from(1 << 20),
        100.0 * (figure(&forecast, "memory_bytes") / peak - 1.0),
        figure(&built, "scratch_bytes") / 1e9,
        figure(&forecast, "scratch_bytes") / 1e9,
    );
    seconds
}

fn main() {
    if let Ok(bytes) = std::env::var(BALLAST) {
        return Ballast::hold(bytes.parse().unwrap());
    }
    let named: Vec<u8> = std::env::args().filter_map(|arg| arg.parse().ok()).collect();
    for (seeds, gib) in CAPS.into_iter().filter(|(seeds, _)| named.contains(seeds) || named.is_empty() && *seeds == 4) {
        let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join("capped");
        println!("{seeds} seeds");
        kauri(&dir, &format!("build --seeds {}", seeds - 1));
        let free = rebuild(&dir, seeds, "");
        let _ballast = Ballast::leaving(gib << 30);
        let cap = format!("--memory {gib}GiB");
        println!("  the cap costs {:.2} times the time", rebuild(&dir, seeds, &cap) / free);
        let deep = kauri(&dir, &format!("verify --deep {cap}"));
        println!("  verify --deep {cap}, with the smaller tables: {:.1} s, {:.0} MiB", deep.seconds, deep.mib);
    }
}
