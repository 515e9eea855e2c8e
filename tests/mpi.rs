//! Builds under Open MPI's `mpirun`, on this machine alone.
#![cfg(feature = "mpi")]

mod common;

use common::{files, run, tables};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

const SHARED_MEMORY: &str = "--mca pml ob1 --mca btl self,vader";
const TCP: &str = "--mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include 127.0.0.1/8";

/// `wrapper` is a shell command that each rank runs first.
fn mpirun(ranks: usize, transport: &str, wrapper: &str, dir: &Path) -> Command {
    let mut command = Command::new("mpirun");
    command.args(["--allow-run-as-root", "--oversubscribe", "--timeout", "240", "--mca", "mpi_yield_when_idle", "1"]);
    command.args(["-n", &ranks.to_string()]).args(transport.split(' '));
    command.args(["sh", "-c", &format!("{wrapper}\nexec \"$@\""), "sh", env!("CARGO_BIN_EXE_kauri")]);
    command.args(["build", "--seeds", "1", "--tables"]).arg(dir);
    command
}

#[test]
fn any_ranks_and_transport_give_the_threaded_files() {
    for (ranks, transport, threads) in [
        (1, SHARED_MEMORY, "1"),
        (2, SHARED_MEMORY, "2"),
        (3, SHARED_MEMORY, "1"),
        (4, SHARED_MEMORY, "1"),
        (2, TCP, "1"),
        (3, TCP, "1"),
    ] {
        let dir = tempfile::tempdir().unwrap();
        let output = run(mpirun(ranks, transport, "", dir.path()).args(["--threads", threads]), "").exits(0);
        assert_eq!(output.stdout.matches("built in").count(), 2, "only rank 0 reports");
        assert!(files(dir.path()) == files(tables()), "{ranks} ranks, {transport}");
    }
}

#[test]
fn a_killed_rank_ends_the_job_and_a_rerun_resumes() {
    let home = tempfile::tempdir().unwrap();
    let dir = home.path().join("tables");
    let mut job = mpirun(3, SHARED_MEMORY, "echo $$ > pid$OMPI_COMM_WORLD_RANK", &dir);
    let mut job = job
        .args(["--checkpoint-after", "0"])
        .current_dir(&home)
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut notes = BufReader::new(job.stderr.take().unwrap()).lines().map(Result::unwrap);
    notes.find(|line| line.contains("c12-s01: checkpoint written")).unwrap();
    let rank = std::fs::read_to_string(home.path().join("pid1")).unwrap();
    // SAFETY: this only sends a signal, to a process that this test started.
    unsafe { libc::kill(rank.trim().parse().unwrap(), libc::SIGKILL) };
    assert!(notes.collect::<String>().contains("rank 1"));
    assert!(!job.wait().unwrap().success());
    assert_eq!(files(&dir).keys().collect::<Vec<_>>(), [".building", "c12-s00.distances", "c12-s00.values"]);

    assert!(run(&mut mpirun(2, TCP, "", &dir), "").exits(0).stderr.contains("resuming from a checkpoint"));
    assert!(files(&dir) == files(tables()));
}

#[test]
fn one_rank_short_of_disk_or_memory_ends_the_job_with_one_message() {
    for (shortage, cause) in
        [("ulimit -f 3000", "free some disk space"), ("set -- \"$@\" --memory 5MiB", "too little memory")]
    {
        let dir = tempfile::tempdir().unwrap();
        let wrapper = format!("if [ $OMPI_COMM_WORLD_RANK = 1 ]; then {shortage}; fi");
        let message = run(&mut mpirun(2, TCP, &wrapper, dir.path()), "").exits(3).stderr;
        assert!(
            message.matches("error: rank").count() == 1 && message.contains("rank 1") && message.contains(cause),
            "{message}"
        );
        let reference = files(tables());
        assert!(files(dir.path()).iter().all(|(name, bytes)| name.starts_with('.') || reference[name] == *bytes));
    }
}

#[test]
fn a_world_smaller_than_the_launcher_announced_is_refused() {
    let dir = tempfile::tempdir().unwrap();
    // As under the launcher of another library, which this one does not join.
    let mut alone = common::kauri();
    alone.env("PMI_SIZE", "3").args(["build", "--tables"]).arg(dir.path());
    assert!(run(&mut alone, "").exits(2).stderr.contains("started 3 tasks, but MPI joined 1"));
    assert!(files(dir.path()).is_empty());
}
