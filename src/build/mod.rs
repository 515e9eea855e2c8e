//! `kauri build`.

mod dry_run;
mod launch;
mod report;

use crate::failure::{Exit, Failure};
use crate::interrupt::{self, INTERRUPTED};
use crate::options::{self, DirFlag, ThreadsFlag};
use kauri_tablebase::{MAX_TABLE_SEEDS, TableId};
use kauri_tablegen::{BuildError, BuildOptions, Cluster};
use report::Report;
use std::process::ExitCode;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Args {
    /// Build every table with up to this many seeds on the board
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(0..=i64::from(MAX_TABLE_SEEDS)))]
    seeds: u8,
    /// Cowries on the board; fewer than 12 make a reduced game
    #[arg(long, value_name = "C", default_value_t = 12, value_parser = clap::value_parser!(u8).range(1..=12))]
    cowries: u8,
    /// The most memory to use, for each rank, such as 8GiB [default: what is free]
    #[arg(long, value_name = "SIZE", value_parser = options::size)]
    memory: Option<u64>,
    /// Forecast memory, disk and time, and build nothing
    #[arg(long)]
    dry_run: bool,
    /// Forecast for this many MPI ranks
    #[arg(long, value_name = "P", requires = "dry_run", value_parser = clap::value_parser!(u32).range(1..=1 << 20))]
    ranks: Option<u32>,
    /// The machines, each like this one, that those ranks share [default: 1]
    #[arg(long, value_name = "M", requires = "ranks", value_parser = clap::value_parser!(u32).range(1..=1 << 20))]
    machines: Option<u32>,
    /// Write checkpoints of a table that is expected to take at least this long [default: 90]
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds)]
    checkpoint_after: Option<Duration>,
    /// Use no vector instructions in the retrograde analysis
    #[arg(long)]
    portable: bool,
    /// Print one JSON object a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tables: DirFlag,
    #[command(flatten)]
    threads: ThreadsFlag,
}

impl From<BuildError> for Failure {
    fn from(error: BuildError) -> Failure {
        Failure::Resource(crate::advice::build(&error))
    }
}

pub fn run(args: &Args) -> Exit {
    let top = TableId::new(args.cowries, args.seeds).ok_or_else(|| Failure::Input("there is no such table".into()))?;
    let mut options = BuildOptions::new(args.tables.dir()?, top);
    options.memory = args.memory;
    options.portable = args.portable;
    options.checkpoint_after = args.checkpoint_after.unwrap_or(options.checkpoint_after);
    launch::with_cluster(|cluster| match args.dry_run {
        true if cluster.rank() == 0 => dry_run::show(args, &options, cluster),
        true => Ok(ExitCode::SUCCESS),
        false => build(args, options, cluster),
    })
}

fn build(args: &Args, mut options: BuildOptions, cluster: &dyn Cluster) -> Exit {
    // Under MPI the launcher ends the job. A build is safe from any signal; this only tidies up sooner.
    if cluster.ranks() == 1 {
        options.stop = interrupt::stop_flag()?;
    }
    kauri_system::survive_file_limits();
    let pool = args.threads.or(launch::threads_for_rank(cluster.ranks_on_this_machine())).pool()?;
    let mut report = Report::new(args.json);
    let built = kauri_tablegen::build(&options, &pool, cluster, &mut |event| report.event(&event));
    report.clear();
    match built {
        Err(error @ BuildError::Interrupted) => {
            crate::failure::note(&error.to_string());
            return Ok(ExitCode::from(INTERRUPTED));
        }
        Err(BuildError::Elsewhere) => launch::await_the_end(cluster),
        built => built?,
    }
    if cluster.rank() == 0 {
        report.summary(&options, &args.tables)?;
    }
    Ok(ExitCode::SUCCESS)
}
