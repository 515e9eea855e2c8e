//! `kauri verify`.

mod proof;

use crate::advice;
use crate::failure::{Exit, FOUND, Failure, even_if_unread};
use crate::figures::{grouped, progress_bar, span};
use crate::options::{self, DirFlag, ThreadsFlag};
use bytesize::ByteSize;
use kauri_rules::shown;
use kauri_tablebase::{MAX_TABLE_SEEDS, TableId};
use kauri_tablegen::{Depth, Verdict, Verifier};
use serde_json::json;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;

#[derive(clap::Args)]
pub struct Args {
    /// Check this proof instead of the tables; "-" is stdin, and it may be compressed with zstd
    #[arg(long, value_name = "FILE", conflicts_with_all = ["deep", "sample", "memory", "seeds"])]
    certificate: Option<std::path::PathBuf>,
    /// Check the tables up to this many seeds, all of which must be there [default: all that are there]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=i64::from(MAX_TABLE_SEEDS)))]
    seeds: Option<u8>,
    /// Check every value and distance against its successors
    #[arg(long)]
    deep: bool,
    /// Check this many random boards of each table against their successors, instead of all
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1_000_000_000_000))]
    sample: Option<u64>,
    /// The seed that draws the sample
    #[arg(long, default_value_t = 1, requires = "sample")]
    seed: u64,
    /// The most memory for a deep check; with less it takes longer [default: two thirds of what is free]
    #[arg(long, value_name = "SIZE", value_parser = options::size)]
    memory: Option<u64>,
    /// Print one JSON object a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tables: DirFlag,
    #[command(flatten)]
    threads: ThreadsFlag,
}

fn show(id: TableId, verdict: &Verdict, depth: Depth, json: bool) -> io::Result<()> {
    let mut out = io::stdout().lock();
    if json {
        let faults: Vec<String> = verdict.faults.iter().map(advice::table).collect();
        let object = json!({"cowries": id.cowries(), "seeds": id.seeds(), "ok": faults.is_empty(), "faults": faults,
            "hash": verdict.hash, "hash_published": verdict.published, "positions_checked": verdict.boards_checked});
        return crate::json::write_line(&mut out, &object);
    }
    if !verdict.faults.is_empty() {
        return verdict.faults.iter().try_for_each(|fault| writeln!(out, "{id}  FAULT  {}", advice::table(fault)));
    }
    let hash = match verdict.hash {
        None => "values; there are no distances",
        Some(_) if verdict.published => "published hash",
        Some(_) => "no published hash to compare",
    };
    let rules = match depth {
        Depth::Files => String::new(),
        Depth::Sample { .. } => format!(", {} random boards agree with the rules", grouped(verdict.boards_checked)),
        Depth::Deep => format!(", all {} boards agree with the rules", grouped(verdict.boards_checked)),
    };
    writeln!(out, "{id}  ok     checksums, {hash}{rules}")
}

fn show_stray(stray: &str, json: bool) -> io::Result<()> {
    let mut out = io::stdout().lock();
    match json {
        true => {
            crate::json::write_line(&mut out, &json!({"cowries": null, "seeds": null, "ok": false, "faults": [stray]}))
        }
        false => writeln!(out, "other    FAULT  {stray}"),
    }
}

/// Refuses before any work if a table cannot be checked within the cap.
fn check_memory(verifier: &Verifier, ids: &[TableId]) -> Result<(), Failure> {
    let largest = ids.iter().copied().max_by_key(|&id| verifier.least_memory(id));
    match largest.zip(verifier.most_memory()) {
        Some((id, most)) if verifier.least_memory(id) > most => Err(Failure::Resource(format!(
            "too little memory to check {id}: {} needed, {} available\n  raise --memory, lower --threads, or use --sample",
            ByteSize(verifier.least_memory(id)),
            ByteSize(most)
        ))),
        _ => Ok(()),
    }
}

pub fn run(args: &Args) -> Exit {
    if let Some(path) = &args.certificate {
        return proof::run(path, args.json);
    }
    let tables = args.tables.open()?;
    let pool = args.threads.pool()?;
    let started = Instant::now();
    let depth = match args.sample {
        Some(boards) => Depth::Sample { boards, seed: args.seed },
        None if args.deep => Depth::Deep,
        None => Depth::Files,
    };
    let verifier = Verifier::new(tables.dir(), depth, args.memory);
    let ids = verifier.tables(args.seeds);
    let strays = verifier.strays();
    if ids.is_empty() && strays.is_empty() {
        let dir = shown(tables.dir());
        let flag = args.tables.repeated();
        return Err(Failure::Resource(format!("there are no tables in {dir}\n  build them with: kauri build{flag}")));
    }
    pool.install(|| check_memory(&verifier, &ids))?;
    let bar = progress_bar(ids.iter().map(|&id| verifier.work(id)).sum(), false);
    let mut faults = strays.len();
    for &id in &ids {
        bar.set_message(id.to_string());
        let verdict = pool.install(|| verifier.check(id, &|work| bar.inc(work)))?;
        faults += verdict.faults.len();
        even_if_unread(bar.suspend(|| show(id, &verdict, depth, args.json)))?;
    }
    bar.finish_and_clear();
    for stray in strays {
        even_if_unread(show_stray(&stray, args.json))?;
    }
    if !args.json {
        let time = span(started.elapsed());
        even_if_unread(writeln!(io::stdout(), "\nTables checked: {}. Faults: {faults}. Time: {time}.", ids.len()))?;
    }
    Ok(if faults > 0 { ExitCode::from(FOUND) } else { ExitCode::SUCCESS })
}
