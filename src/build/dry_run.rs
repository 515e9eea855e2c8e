//! `kauri build --dry-run`.

use super::{Args, launch};
use crate::failure::Exit;
use crate::figures::{grouped, span};
use bytesize::ByteSize;
use kauri_tablegen::{BuildOptions, Cluster};
use serde_json::json;
use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

pub fn show(args: &Args, options: &BuildOptions, cluster: &dyn Cluster) -> Exit {
    let ranks = args.ranks.map_or(cluster.ranks(), |ranks| ranks as usize);
    let shared = |ranks: u32| ranks.div_ceil(args.machines.unwrap_or(1)) as usize;
    let neighbours = args.ranks.map_or(cluster.ranks_on_this_machine(), shared);
    let threads = args.threads.or(launch::threads_for_rank(neighbours)).count();
    let plan = kauri_tablegen::plan(options, threads, ranks, neighbours);
    let time: Duration = plan.tables.iter().map(|table| table.time).sum();
    let traffic: u64 = plan.tables.iter().map(|table| table.traffic).sum();
    let refusal = plan.check().err();
    let mut out = std::io::stdout().lock();
    if args.json {
        let tables = plan.tables.iter().map(|table| {
            json!({"cowries": table.id.cowries(), "seeds": table.id.seeds(), "positions": table.id.boards(),
                "memory_bytes": table.memory, "disk_bytes": table.disk, "scratch_bytes": table.scratch, "spooled": table.spooled,
                "traffic_bytes": table.traffic, "seconds": table.time.as_secs_f64()})
        });
        let object = json!({"tables": tables.collect::<Vec<_>>(), "ranks": ranks, "threads": threads,
            "memory_bytes": plan.memory(), "disk_bytes": plan.disk(), "scratch_bytes": plan.scratch(),
            "traffic_bytes": traffic, "seconds": time.as_secs_f64(), "fits": refusal.is_none(),
            "memory_available_bytes": plan.memory_available, "disk_available_bytes": plan.disk_available});
        crate::json::write_line(&mut out, &object)?;
        return Ok(ExitCode::SUCCESS);
    }
    if plan.tables.is_empty() {
        writeln!(out, "Nothing to build: every table to {} seeds is there.", options.top.seeds())?;
        return Ok(ExitCode::SUCCESS);
    }
    let size = |bytes| ByteSize(bytes).to_string();
    let available =
        |bytes: Option<u64>| bytes.map_or(String::new(), |bytes| format!(" ({} available here)", size(bytes)));
    writeln!(out, "{:<8} {:>16} {:>11} {:>11} {:>11}", "Table", "Boards", "Memory", "Disk", "Time")?;
    for table in &plan.tables {
        let boards = grouped(table.id.boards());
        let time = span(table.time);
        writeln!(
            out,
            "{:<8} {boards:>16} {:>11} {:>11} {time:>11}",
            table.id.to_string(),
            size(table.memory),
            size(table.disk)
        )?;
    }
    let each = if ranks > 1 { format!(" for each of {ranks} ranks") } else { String::new() };
    writeln!(out, "\nMemory:  {}{each}{}", size(plan.memory()), available(plan.memory_available))?;
    let scratch = if plan.scratch() > 0 {
        format!(", and {} of scratch files while building", size(plan.scratch()))
    } else {
        String::new()
    };
    writeln!(out, "Disk:    {}{scratch}{}", size(plan.disk()), available(plan.disk_available))?;
    for table in plan.tables.iter().filter(|table| !table.has_room_for_checkpoints) {
        writeln!(out, "         {} gets no checkpoints, since the disk has no room for them", table.id)?;
    }
    if ranks > 1 {
        writeln!(out, "Traffic: {} between ranks", size(traffic))?;
    }
    writeln!(out, "Time:    roughly {} on {} threads", span(time), threads * ranks)?;
    if let Some(refusal) = refusal {
        writeln!(out, "\nOn this machine the build would be refused: {}", crate::advice::build(&refusal))?;
    }
    Ok(ExitCode::SUCCESS)
}
