//! `kauri check`: the time for the published games, and how time and memory grow with the number of games.
//!
//! Tables are read from `KAURI_TABLES`.

use kauri_solver::{Game, Position};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

/// The seconds and the peak resident MiB of one run.
#[expect(clippy::zombie_processes, reason = "wait4 reaps it, and gives its memory use too")]
fn measure(file: &Path, flags: &[&str]) -> (f64, f64) {
    let started = Instant::now();
    let mut command = Command::new(env!("CARGO_BIN_EXE_kauri"));
    let child = command.arg("check").arg(file).args(flags).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut status = -1;
    // SAFETY: zeros are a valid `rusage`, and both pointers are to live locals.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
        usage
    };
    assert_eq!(status, 0, "kauri check failed");
    let unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    (started.elapsed().as_secs_f64(), usage.ru_maxrss as f64 * unit / f64::from(1 << 20))
}

fn random_games(count: usize) -> tempfile::NamedTempFile {
    let (file, mut random) = (tempfile::NamedTempFile::new().unwrap(), fastrand::Rng::with_seed(1));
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

fn main() {
    let (seconds, _) = measure(&Path::new(env!("CARGO_MANIFEST_DIR")).join("data/games/published.txt"), &[]);
    println!("the two published games at the default budget: {seconds:.1} s");
    let searching = ["--nodes", "2000", "--threads", "1", "--hash", "16MiB"];
    for (flags, fewer) in [(&["--time", "0"][..], 2000), (&searching, 40)] {
        for count in [fewer, 10 * fewer] {
            let (seconds, memory) = measure(random_games(count).path(), flags);
            println!("{count:6} random games, {}: {seconds:.2} s, {memory:.1} MiB", flags.join(" "));
        }
    }
}
