//! Commands under a limit on their address space.
#![cfg(target_os = "linux")]

mod common;

use common::{Run, run, tables};
use std::process::Command;

fn limited(mib: u64, args: &str, dir: &std::path::Path, input: &str) -> Run {
    let script = format!("ulimit -v {} && exec \"$0\" {args} --tables \"$1\"", mib << 10);
    run(Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_kauri")]).arg(dir), input)
}

/// The least that the program starts in, which depends on its libraries.
fn least() -> u64 {
    (8..).step_by(2).find(|&mib| limited(mib, "stats", tables(), "").code == Some(0)).unwrap()
}

#[test]
fn a_command_works_or_names_memory_and_exits_with_3() {
    let dir = tempfile::tempdir().unwrap();
    let least = least();
    let mut refused = 0;
    let built = tempfile::tempdir().unwrap();
    run(common::kauri().args(["build", "--seeds", "2", "--cowries", "7", "--tables"]).arg(built.path()), "").exits(0);
    let query = "query '0:1,0:2,0:0,0:0,1:0,0:0/0:0,0:5,0:2,0:1,0:1,0:0 30-29 s'";
    for more in [0, 2, 6, 14, 30, 50] {
        for (args, dir) in [
            ("build --seeds 2 --cowries 7 --threads 2", dir.path()),
            ("verify --deep --threads 2", built.path()),
            ("engine --threads 2 --no-book", tables()),
            (query, tables()),
        ] {
            let ran = limited(least + more, args, dir, "go nodes 20000\n");
            assert!(
                ran.code == Some(0) || (ran.code == Some(3) && ran.stderr.contains("memory")),
                "{args}, {more}: {ran:?}"
            );
            assert!(!ran.stderr.contains("permissions") && !ran.stderr.contains("damaged"), "{args}: {ran:?}");
            refused += usize::from(ran.code == Some(3));
        }
    }
    assert!(refused > 0);
}

#[test]
fn the_engine_plays_and_tables_are_built_in_little() {
    let dir = tempfile::tempdir().unwrap();
    let least = least();
    for more in [60, 120, 180] {
        let ran = limited(least + more, "engine --threads 2 --no-book", tables(), "isready\ngo nodes 50000\n");
        assert!(ran.exits(0).stdout.contains("bestmove"));
    }
    limited(least + 200, "build --seeds 1 --threads 2", dir.path(), "").exits(0);
}
