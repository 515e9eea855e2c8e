//! Running a build alone, or as one rank of an MPI job.

use crate::failure::{Exit, Failure};
use kauri_tablegen::{Alone, Cluster};

/// Slurm numbers the steps of batch scripts and interactive shells from here. They are one process, whatever the job has.
const SPECIAL_STEPS: usize = 0xffff_fff0;

/// How many processes a launcher says that it has started.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Launched {
    Exactly(usize),
    /// PMIx alone gives no size, but only this process's rank.
    AtLeast(usize),
}

/// Open MPI's `mpirun` and MPICH's come first, since either may run inside a Slurm job.
fn launched(variable: impl Fn(&str) -> Option<String>, own_pid: u32) -> Launched {
    let number = |name| variable(name)?.trim().parse::<usize>().ok();
    let is_script = number("SLURM_STEP_ID").map_or(number("SLURM_JOB_ID").is_some(), |step| step >= SPECIAL_STEPS);
    // `srun --pty` gives a terminal to one task. What a shell there starts is no task itself.
    let is_typed = number("SLURM_PTY_PORT").is_some() && number("SLURM_TASK_PID") != Some(own_pid as usize);
    let tasks = number("SLURM_STEP_NUM_TASKS").or(number("SLURM_NTASKS")).filter(|_| !is_script && !is_typed);
    match (number("OMPI_COMM_WORLD_SIZE").or(number("PMI_SIZE")).or(tasks), number("PMIX_RANK")) {
        (None, Some(rank)) if !is_typed => Launched::AtLeast(rank.saturating_add(1)),
        (size, _) => Launched::Exactly(size.unwrap_or(1)),
    }
}

/// Runs `job` on the ranks that were launched together with this process.
pub fn with_cluster(job: impl FnOnce(&dyn Cluster) -> Exit) -> Exit {
    match launched(|name| std::env::var(name).ok(), std::process::id()) {
        Launched::Exactly(0 | 1) => job(&Alone),
        Launched::AtLeast(1) if cfg!(not(feature = "mpi")) => job(&Alone),
        launched => as_rank(launched, job),
    }
}

#[cfg(not(feature = "mpi"))]
fn as_rank(_: Launched, _: impl FnOnce(&dyn Cluster) -> Exit) -> Exit {
    Err(Failure::Input(
        "this kauri was started as one of several tasks, but built without MPI\n  \
         start one task, or reinstall it with: cargo install --path . --features mpi"
            .into(),
    ))
}

#[cfg(feature = "mpi")]
fn as_rank(launched: Launched, job: impl FnOnce(&dyn Cluster) -> Exit) -> Exit {
    let no_threads =
        "cannot start MPI with MPI_THREAD_FUNNELED\n  use an MPI library that was built with thread support";
    let mpi = kauri_tablegen::Mpi::join().ok_or_else(|| Failure::Resource(no_threads.into()))?;
    let (Launched::Exactly(tasks) | Launched::AtLeast(tasks)) = launched;
    if mpi.ranks() < tasks || (mpi.ranks() > tasks && launched == Launched::Exactly(tasks)) {
        return Err(Failure::Input(format!(
            "the launcher started {tasks} tasks, but MPI joined {} of them\n  \
             use the mpirun of the library that kauri was built with, or srun with --mpi=pmix",
            mpi.ranks()
        )));
    }
    // The other ranks may be waiting for this one, so any failure must end them all.
    let failure = match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| job(&mpi))) {
        Ok(Err(Failure::Input(message) | Failure::Resource(message))) => message,
        Ok(exit) => return exit,
        Err(_) => "an internal fault; please report it".into(),
    };
    crate::failure::note(&format!("error: rank {}: {failure}", mpi.rank()));
    mpi.abort(crate::failure::RESOURCE)
}

/// Waits for the rank that failed to end the job, so that its message is the only one.
pub fn await_the_end(cluster: &dyn Cluster) {
    cluster.sum(&mut [0]);
}

/// The cores this process may use, but no more than its share of the machine's.
pub fn threads_for_rank(neighbours: usize) -> usize {
    let allowed = std::thread::available_parallelism().map_or(1, usize::from);
    allowed.min(kauri_system::cores().unwrap_or(allowed) / neighbours).max(1)
}

#[cfg(test)]
mod tests {
    use super::Launched::{AtLeast, Exactly};
    use super::*;

    #[test]
    fn each_launcher_is_understood() {
        for (variables, expected) in [
            ("", Exactly(1)),
            ("PMI_SIZE=1 PMIX_RANK=0", Exactly(1)),
            ("PMIX_RANK=2", AtLeast(3)),
            ("SLURM_NTASKS=4", Exactly(4)),
            ("SLURM_JOB_ID=9 SLURM_NTASKS=4", Exactly(1)),
            ("SLURM_JOB_ID=9 SLURM_NTASKS=4 SLURM_STEP_ID=4294967290 SLURM_STEP_NUM_TASKS=1", Exactly(1)),
            ("SLURM_JOB_ID=9 SLURM_NTASKS=4 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2 PMIX_RANK=0", Exactly(2)),
            ("SLURM_JOB_ID=9 SLURM_NTASKS=2 SLURM_STEP_ID=0 OMPI_COMM_WORLD_SIZE=16", Exactly(16)),
            ("SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=4000 SLURM_TASK_PID=70 PMIX_RANK=0", Exactly(1)),
            ("SLURM_STEP_ID=1 SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=4000 SLURM_TASK_PID=77", Exactly(4)),
            ("SLURM_STEP_ID=0 SLURM_PTY_PORT=4000 SLURM_TASK_PID=70 OMPI_COMM_WORLD_SIZE=4", Exactly(4)),
            ("SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=4000 SLURM_TASK_PID=70 PMI_SIZE=3", Exactly(3)),
        ] {
            let variable = |name: &str| {
                variables.split(' ').find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.into()))
            };
            assert_eq!(launched(variable, 77), expected, "{variables}");
        }
    }
}
