//! A build that is killed, runs out of disk or has company harms nothing, and a rerun ends it.
#![cfg(unix)]

mod common;

use common::{files, kauri, run};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::{fs::PermissionsExt, process::CommandExt};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

const BUILD: [&str; 6] = ["build", "--cowries", "7", "--seeds", "3", "--tables"];

fn build(dir: &Path) -> Command {
    let mut command = kauri();
    command.args(BUILD).arg(dir).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// The files of an undisturbed build, and how long it took.
static REFERENCE: LazyLock<(BTreeMap<String, Vec<u8>>, Duration)> = LazyLock::new(|| {
    let dir = tempfile::tempdir().unwrap();
    let started = Instant::now();
    run(build(dir.path()).args(["--checkpoint-after", "0"]), "").exits(0);
    (files(dir.path()), started.elapsed())
});

#[track_caller]
fn assert_only_whole_tables(dir: &Path) {
    let found = files(dir);
    for (name, bytes) in found.iter().filter(|(name, _)| !name.starts_with('.')) {
        assert!(REFERENCE.0[name] == *bytes, "{name}");
        assert!(dir.join(name).with_extension("distances").exists(), "{name}");
    }
}

#[track_caller]
fn assert_a_rerun_ends_it(dir: &Path) {
    assert_only_whole_tables(dir);
    run(&mut build(dir), "").exits(0);
    assert!(files(dir) == REFERENCE.0, "{:?}", files(dir).keys());
}

#[test]
fn signals_at_many_moments() {
    let mut stopped = 0;
    for moment in 0..12 {
        let dir = tempfile::tempdir().unwrap();
        // The second signal hits a build that is itself recovering.
        for (signal, share) in [([libc::SIGKILL, libc::SIGINT][moment % 2], moment), (libc::SIGKILL, moment % 4)] {
            let wait = REFERENCE.1.mul_f64((share as f64 + 0.5) / 14.0);
            let mut child = build(dir.path()).args(["--checkpoint-after", "0"]).spawn().unwrap();
            std::thread::sleep(wait);
            // SAFETY: the child has not been waited for, so the number is still its own.
            unsafe { libc::kill(child.id() as i32, signal) };
            stopped += usize::from(!child.wait().unwrap().success());
            assert_only_whole_tables(dir.path());
        }
        assert_a_rerun_ends_it(dir.path());
    }
    assert!(stopped >= 4, "only {stopped} builds were still running");
}

#[test]
fn writes_that_fail_at_many_sizes() {
    for (limit, checkpoint_after) in [(0, "90"), (9, "90"), (60, "0"), (300, "90"), (1500, "0"), (3000, "90")] {
        let dir = tempfile::tempdir().unwrap();
        let mut limited = Command::new("sh");
        limited.args(["-c", &format!("ulimit -f {limit}; exec \"$@\""), "sh", env!("CARGO_BIN_EXE_kauri")]);
        let failed =
            run(limited.args(BUILD).arg(dir.path()).args(["--checkpoint-after", checkpoint_after]), "").exits(3);
        assert!(
            failed.stderr.contains("cannot write") && failed.stderr.contains("free some disk space"),
            "{}",
            failed.stderr
        );
        assert_a_rerun_ends_it(dir.path());
    }
}

#[test]
#[ignore = "needs the right to mount"]
fn mounted_disk_that_fills_up() {
    struct Mounted(tempfile::TempDir);
    impl Drop for Mounted {
        fn drop(&mut self) {
            run(Command::new("umount").arg(self.0.path()), "");
        }
    }
    let disk = Mounted(tempfile::tempdir().unwrap());
    run(Command::new("mount").args(["-t", "tmpfs", "-o", "size=16m", "tmpfs"]).arg(disk.0.path()), "").exits(0);
    let dir = disk.0.path().join("tables");
    let filler = disk.0.path().join("filler");

    let mut child = build(&dir).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.next().unwrap().unwrap().contains("c07-s00"));
    assert!(std::fs::write(&filler, vec![1; 17 << 20]).is_err());
    let mut message = String::new();
    child.stderr.take().unwrap().read_to_string(&mut message).unwrap();
    assert!(child.wait().unwrap().code() == Some(3) && message.contains("No space left"), "{message}");

    let refusal = run(&mut build(&dir), "").exits(3).stderr;
    assert!(refusal.contains("too little disk space") && refusal.contains("needed"), "{refusal}");
    std::fs::remove_file(filler).unwrap();
    assert_a_rerun_ends_it(&dir);
}

#[test]
fn builds_and_readers_side_by_side() {
    let dir = tempfile::tempdir().unwrap();
    let mut builds: Vec<_> = (0..3).map(|_| build(dir.path()).stdout(Stdio::piped()).spawn().unwrap()).collect();
    let position = "1:1,0:2,2:0,0:0,0:0,0:1/0:0,0:2,0:0,0:0,0:1,0:0 0-0 s";
    let query =
        || run(kauri().args(["query", position, "--reduced", "--time", "0", "--json", "--tables"]).arg(dir.path()), "");
    let mut answers = Vec::new();
    while builds.iter_mut().any(|child| child.try_wait().unwrap().is_none()) {
        answers.push(query().exits(0).json().remove(0));
    }
    let last = query().json().remove(0);
    assert!(
        last["source"] == "table"
            && answers.iter().all(|answer| answer["net"].is_null() || answer["net"] == last["net"])
    );
    let outputs = builds.into_iter().map(|child| child.wait_with_output().unwrap());
    let built = outputs
        .inspect(|output| assert!(output.status.success()))
        .map(|output| String::from_utf8(output.stdout).unwrap());
    assert_eq!(built.collect::<String>().matches("built in").count(), 4);
    assert!(files(dir.path()) == REFERENCE.0);
}

#[test]
fn a_read_only_directory_is_enough_to_read() {
    let home = tempfile::tempdir().unwrap();
    let dir = home.path().join("tables");
    let program = home.path().join("kauri");
    std::fs::create_dir(&dir).unwrap();
    REFERENCE.0.iter().for_each(|(name, bytes)| std::fs::write(dir.join(name), bytes).unwrap());
    run(Command::new("cp").arg(env!("CARGO_BIN_EXE_kauri")).arg(&program), "").exits(0);
    let set_mode = |path: &Path, mode| std::fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
    set_mode(home.path(), 0o755);
    set_mode(&dir, 0o555);
    let as_guest = |args: &str| {
        let mut command = Command::new(&program);
        // SAFETY: `geteuid` only reads the user's number. Root would ignore the permissions.
        if unsafe { libc::geteuid() } == 0 {
            command.uid(65534);
        }
        run(command.args(args.split(' ')).arg("--tables").arg(&dir), "")
    };
    for args in ["verify --sample 100", "stats", "build --cowries 7 --seeds 3"] {
        as_guest(args).exits(0);
    }
    assert!(as_guest("build --cowries 7 --seeds 4").exits(3).stderr.contains("check the permissions"));
    set_mode(&dir, 0o755);
}
