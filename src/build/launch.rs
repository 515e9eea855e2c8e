//! Running a build alone, or as one rank of an MPI job.

use crate::failure::{Exit, Failure};
use kauri_tablegen::{Alone, Cluster};

/// Set by Open MPI's `mpirun`, by MPICH's, and by Slurm's `srun` with PMI or PMIx.
const LAUNCHER_VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMIX_RANK"];

/// Runs `job` on the ranks that were launched together with this process.
pub fn with_cluster(job: impl FnOnce(&dyn Cluster) -> Exit) -> Exit {
    if LAUNCHER_VARIABLES.iter().any(|name| std::env::var_os(name).is_some()) { as_rank(job) } else { job(&Alone) }
}

#[cfg(not(feature = "mpi"))]
fn as_rank(_: impl FnOnce(&dyn Cluster) -> Exit) -> Exit {
    Err(Failure::Input(
        "this kauri was started by an MPI launcher but built without MPI\n  \
         start it on its own, or reinstall it with: cargo install --path . --features mpi"
            .into(),
    ))
}

#[cfg(feature = "mpi")]
fn as_rank(job: impl FnOnce(&dyn Cluster) -> Exit) -> Exit {
    let mpi = kauri_tablegen::Mpi::join().ok_or_else(|| Failure::Resource("cannot start MPI".into()))?;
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
pub fn threads_for_rank(cluster: &dyn Cluster) -> usize {
    let allowed = std::thread::available_parallelism().map_or(1, usize::from);
    #[cfg(unix)]
    // SAFETY: `sysconf` only reads a setting.
    let cores = usize::try_from(unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) }).unwrap_or(allowed);
    #[cfg(not(unix))]
    let cores = allowed;
    allowed.min(cores / cluster.ranks_on_this_machine()).max(1)
}
