//! What the benchmarks share.
#![allow(dead_code, reason = "each benchmark uses its own part")]

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::Instant;

pub const KAURI: &str = env!("CARGO_BIN_EXE_kauri");

/// The directory in `KAURI_TABLES`, or else tables to 4 seeds that are built once under `target`.
pub fn tables() -> &'static Path {
    static DIR: LazyLock<PathBuf> = LazyLock::new(|| {
        std::env::var_os("KAURI_TABLES").map(PathBuf::from).unwrap_or_else(|| {
            let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench-tables");
            measure(Command::new(KAURI).args(["build", "--seeds", "4", "--tables"]).arg(&dir));
            dir
        })
    });
    &DIR
}

/// The program, with [`tables`] in sight.
pub fn kauri() -> Command {
    let mut command = Command::new(KAURI);
    command.env("KAURI_TABLES", tables());
    command
}

/// Runs the parts that the command line names, or all of them.
pub fn run_parts(parts: &[(&str, fn())]) {
    let named: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for (_, part) in parts.iter().filter(|(name, _)| named.is_empty() || named.iter().any(|given| given == name)) {
        part();
    }
}

/// A run that ended well.
pub struct Measured {
    pub seconds: f64,
    /// Peak resident memory.
    pub mib: f64,
    /// The first megabyte of its output. More would count towards the peak of the next child, which starts as a copy.
    pub stdout: String,
}

impl Measured {
    pub fn json(&self) -> Vec<serde_json::Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

#[expect(clippy::zombie_processes, reason = "wait4 reaps it, and gives its memory use too")]
pub fn measure(command: &mut Command) -> Measured {
    let started = Instant::now();
    let mut status = -1;
    let mut stdout = Vec::new();
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut pipe = child.stdout.take().unwrap();
    (&mut pipe).take(1 << 20).read_to_end(&mut stdout).unwrap();
    std::io::copy(&mut pipe, &mut std::io::sink()).unwrap();
    // SAFETY: zeros are a valid `rusage`, and both pointers are to live locals.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
        usage
    };
    assert_eq!(status, 0, "{command:?} failed");
    let unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    Measured {
        seconds: started.elapsed().as_secs_f64(),
        mib: usage.ru_maxrss as f64 * unit / f64::from(1 << 20),
        stdout: String::from_utf8_lossy(&stdout).into_owned(),
    }
}

/// A position drawn by `number`, with level stores so that its best line is as long as they come.
pub fn position(number: u64, seeds: u8) -> kauri_solver::Position {
    let id = kauri_tablebase::TableId::new(12, seeds).unwrap();
    let mut rng = fastrand::Rng::with_seed(number);
    let board = id.board(rng.usize(..id.rows()), rng.usize(..id.columns()));
    let south = (60 - seeds) / 2;
    kauri_solver::Position::from_board(board, [south, 60 - seeds - south], kauri_solver::Side::South)
}
