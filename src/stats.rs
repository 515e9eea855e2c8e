//! `kauri stats`.

use crate::failure::{Exit, note};
use crate::figures::{bits_a_board, grouped};
use crate::options::DirFlag;
use bytesize::ByteSize;
use kauri_rules::shown;
use kauri_tablebase::{TableStats, VERSION};
use std::io::{self, Write};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tables: DirFlag,
}

fn describe(out: &mut impl Write, table: &TableStats) -> io::Result<()> {
    let id = table.id;
    let boards = table.id.boards() as f64;
    writeln!(out, "{id}: cowries {}, seeds {}, {} boards", id.cowries(), id.seeds(), grouped(id.boards()))?;
    writeln!(out, "  {:>4}  {:<9} {:>16} {:>7}", "Net", "Tie-break", "Boards", "Share")?;
    for &(value, count) in table.values.iter().rev() {
        let net = if value.net == 0 { "0".into() } else { format!("{:+}", value.net) };
        writeln!(
            out,
            "  {net:>4}  {:<9} {:>16} {:>6.1}%",
            value.tiebreak.name(),
            grouped(count),
            100.0 * count as f64 / boards
        )?;
    }
    let sum: f64 = table.distances.iter().enumerate().map(|(distance, &count)| distance as f64 * count as f64).sum();
    writeln!(out, "  Distance:  mean {:.1}, longest {} in {}", sum / boards, table.distances.len() - 1, table.longest)?;
    let size = |bytes: u64| format!("{}, {:.2} bits a board", ByteSize(bytes), bits_a_board(id, bytes));
    writeln!(out, "  Values:    {}", size(table.value_bytes))?;
    writeln!(
        out,
        "  Distances: {}",
        table.distance_bytes.map_or("the file is missing; kauri build restores it".into(), size)
    )?;
    if table.version < VERSION {
        writeln!(out, "  Format:    version {}, which is slow to probe; kauri build renews it", table.version)?;
    }
    writeln!(out, "  Hash:      {}\n", table.hash)
}

pub fn run(args: &Args) -> Exit {
    let tables = args.tables.open()?;
    let mut out = io::stdout().lock();
    let all = TableStats::read_all(tables.dir())?;
    for table in &all {
        if args.json {
            crate::json::write_line(&mut out, &kauri_api::json::Table::new(table))
        } else {
            describe(&mut out, table)
        }?;
    }
    if all.is_empty() {
        note(&format!(
            "there are no tables in {}; build them with: kauri build{}",
            shown(tables.dir()),
            args.tables.repeated()
        ));
    }
    Ok(ExitCode::SUCCESS)
}
