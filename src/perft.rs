//! `kauri perft`.

use crate::failure::{Exit, Failure};
use crate::options::ThreadsFlag;
use kauri_solver::{Move, Position, perft};
use rayon::prelude::*;
use std::io::Write;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// Number of sowings, at most 24
    #[arg(value_parser = clap::value_parser!(u32).range(0..=24))]
    depth: u32,
    /// Position to count from
    #[arg(default_value = "start")]
    position: Vec<String>,
    /// Allow fewer than 12 cowries or 60 seeds
    #[arg(long)]
    reduced: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: ThreadsFlag,
}

/// Splits the top of the tree among the threads.
fn count(position: &Position, depth: u32) -> u64 {
    if depth < 10 {
        return perft(position, depth);
    }
    position.sowings().par_bridge().map(|(_, sowing)| count(&sowing.position, depth - 1)).sum()
}

pub fn run(args: &Args) -> Exit {
    let (position, _) = Position::read(&args.position.join(" "), args.reduced)
        .map_err(|error| Failure::Input(crate::advice::position(&error)))?;
    let counts: Vec<(Move, u64)> = args.threads.pool()?.install(|| {
        let first = position.sowings().filter(|_| args.depth > 0);
        first.map(|(played, sowing)| (played, count(&sowing.position, args.depth - 1))).collect()
    });
    let total = if args.depth == 0 { 1 } else { counts.iter().map(|(_, paths)| paths).sum() };
    let mut out = std::io::stdout().lock();
    if args.json {
        let moves: Vec<_> =
            counts.iter().map(|(m, paths)| serde_json::json!({"move": m.letter(), "paths": paths})).collect();
        let object =
            serde_json::json!({"position": position.to_string(), "depth": args.depth, "moves": moves, "paths": total});
        crate::json::write_line(&mut out, &object)?;
    } else {
        for (played, paths) in counts {
            writeln!(out, "{played} {paths}")?;
        }
        writeln!(out, "{total}")?;
    }
    Ok(ExitCode::SUCCESS)
}
