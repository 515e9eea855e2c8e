//! `kauri verify`.

mod proof;

use crate::advice;
use crate::failure::{Exit, FOUND, Failure};
use crate::figures::{grouped, progress_bar, span};
use crate::options::{self, TablesFlag, ThreadsFlag};
use kauri_tablegen::{Depth, Verdict, Verifier};
use kauri_tablegen::{TableId, shown};
use serde_json::json;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;

#[derive(clap::Args)]
pub struct Args {
    /// Check this proof instead of the tables; "-" is stdin, and a name that ends in .zst is compressed
    #[arg(long, value_name = "FILE", conflicts_with_all = ["deep", "sample", "memory"])]
    certificate: Option<std::path::PathBuf>,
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
    tables: TablesFlag,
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
    let hash = if verdict.published { "published hash" } else { "no published hash to compare" };
    let rules = match depth {
        Depth::Files => String::new(),
        Depth::Sample { .. } => format!(", {} random boards agree with the rules", grouped(verdict.boards_checked)),
        Depth::Deep => format!(", all {} boards agree with the rules", grouped(verdict.boards_checked)),
    };
    writeln!(out, "{id}  ok     checksums, {hash}{rules}")
}

pub fn run(args: &Args) -> Exit {
    if let Some(path) = &args.certificate {
        return proof::run(path, args.json);
    }
    let (tables, pool, started) = (args.tables.open()?, args.threads.pool()?, Instant::now());
    let depth = match args.sample {
        Some(boards) => Depth::Sample { boards, seed: args.seed },
        None if args.deep => Depth::Deep,
        None => Depth::Files,
    };
    let verifier = Verifier::new(tables.dir(), depth, args.memory);
    let (ids, strays) = (verifier.tables(), verifier.strays());
    if ids.is_empty() && strays.is_empty() {
        let (dir, flag) = (shown(tables.dir()), args.tables.repeated());
        return Err(Failure::Resource(format!("there are no tables in {dir}\n  build them with: kauri build{flag}")));
    }
    let bar = progress_bar(ids.iter().map(|&id| verifier.work(id)).sum(), false);
    let mut faults = strays.len();
    for &id in &ids {
        bar.set_message(id.to_string());
        let verdict = pool.install(|| verifier.check(id, &|work| bar.inc(work)));
        faults += verdict.faults.len();
        bar.suspend(|| show(id, &verdict, depth, args.json))?;
    }
    bar.finish_and_clear();
    let mut out = io::stdout().lock();
    for stray in strays {
        match args.json {
            true => crate::json::write_line(
                &mut out,
                &json!({"cowries": null, "seeds": null, "ok": false, "faults": [stray]}),
            ),
            false => writeln!(out, "other    FAULT  {stray}"),
        }?;
    }
    if !args.json {
        writeln!(out, "\nTables checked: {}. Faults: {faults}. Time: {}.", ids.len(), span(started.elapsed()))?;
    }
    Ok(if faults > 0 { ExitCode::from(FOUND) } else { ExitCode::SUCCESS })
}
