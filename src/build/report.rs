//! What `kauri build` shows: progress, a line for each table, and a query to try.

use crate::failure::{Failure, note};
use crate::figures::{bits_a_board, grouped, progress_bar, span};
use crate::options::DirFlag;
use bytesize::ByteSize;
use indicatif::ProgressBar;
use kauri_rules::shown;
use kauri_solver::{Position, Tables};
use kauri_tablebase::{TableId, TableStats};
use kauri_tablegen::{BuildEvent, BuildOptions};
use serde_json::json;
use std::io::{self, Write};
use std::time::Instant;

pub struct Report {
    json: bool,
    bar: ProgressBar,
    started: Instant,
    /// Boards in the tables finished so far.
    built: u64,
    peak_memory: Option<u64>,
    /// A failure to print does not stop the build; it is reported at the end.
    unprinted: Option<io::Error>,
}

impl Report {
    pub fn new(json: bool) -> Report {
        Report {
            json,
            bar: ProgressBar::hidden(),
            started: Instant::now(),
            built: 0,
            peak_memory: None,
            unprinted: None,
        }
    }

    fn note(&self, line: &str) {
        self.bar.suspend(|| note(line));
    }

    /// Prints the result for one table, as `text` or as `fields` after the table's own.
    fn table(&mut self, id: TableId, text: &str, mut fields: serde_json::Value) {
        fields["cowries"] = json!(id.cowries());
        fields["seeds"] = json!(id.seeds());
        fields["positions"] = json!(id.boards());
        let printed = self.bar.suspend(|| match self.json {
            true => crate::json::write_line(&mut io::stdout(), &fields),
            false => writeln!(io::stdout(), "{id} {:>15} boards  {text}", grouped(id.boards())),
        });
        self.unprinted = self.unprinted.take().or(printed.err());
    }

    fn advance(&self, id: TableId, share: f64) {
        self.bar.set_message(id.to_string());
        self.bar.set_position(self.built + (share * id.boards() as f64) as u64);
    }

    pub fn event(&mut self, event: &BuildEvent) {
        match *event {
            BuildEvent::Waiting => self.note("another build is using this directory; waiting for it to end"),
            BuildEvent::Skipped(id) => self.table(id, "already built, skipped", json!({"status": "skipped"})),
            BuildEvent::Replacing(fault) => {
                self.note(&format!("{}; rebuilding the table", fault.summary()));
            }
            BuildEvent::Upgrading(id) => self.note(&format!("{id} has an older format; rebuilding the table")),
            BuildEvent::Planned(plan) => {
                self.bar = progress_bar(plan.tables.iter().map(|table| table.id.boards()).sum(), true);
                self.started = Instant::now();
            }
            BuildEvent::Resumed(id, share) => {
                self.note(&format!("{id}: resuming from a checkpoint at {:.0}%", 100.0 * share));
                self.advance(id, share);
                self.bar.reset_eta();
            }
            BuildEvent::Restarted(id) => self
                .note(&format!("{id}: its checkpoint is damaged or of another version, so the table is begun again")),
            BuildEvent::Checkpoint(id, share) => {
                self.note(&format!("{id}: checkpoint written at {:.0}%", 100.0 * share))
            }
            BuildEvent::Progress(id, share) => self.advance(id, share),
            BuildEvent::Finished { id, elapsed, bytes: [values, distances], peak_memory, scratch, traffic } => {
                self.built += id.boards();
                self.peak_memory = peak_memory;
                let text = format!(
                    "built in {:>9}  {:>10}  ({:.2} + {:.2} bits a board)",
                    span(elapsed),
                    ByteSize(values + distances).to_string(),
                    bits_a_board(id, values),
                    bits_a_board(id, distances)
                );
                let fields = json!({"status": "built", "seconds": elapsed.as_secs_f64(), "value_bytes": values,
                    "distance_bytes": distances, "peak_memory_bytes": peak_memory, "scratch_bytes": scratch,
                    "traffic_bytes": traffic});
                self.table(id, &text, fields);
            }
        }
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }

    /// Ends a build that went well.
    pub fn summary(self, options: &BuildOptions, flag: &DirFlag) -> Result<(), Failure> {
        self.unprinted.map_or(Ok(()), Err)?;
        if self.json {
            return Ok(());
        }
        let mut out = io::stdout().lock();
        writeln!(out)?;
        if self.built > 0 {
            let elapsed = self.started.elapsed();
            let rate = self.built as f64 / elapsed.as_secs_f64() / 1e6;
            let memory = self.peak_memory.map_or(String::new(), |peak| format!(", in {} of memory", ByteSize(peak)));
            writeln!(
                out,
                "Built {} boards in {}: {rate:.1} million a second{memory}.",
                grouped(self.built),
                span(elapsed)
            )?;
        }
        writeln!(out, "The tables to {} seeds are in {}", options.top.seeds(), shown(&options.dir))?;
        let Some(TableStats { longest: position, .. }) = TableStats::read(&options.dir, options.top)? else {
            return Ok(());
        };
        let command = crate::advice::query_command(&position, &flag.repeated());
        writeln!(out, "\nTry the position that takes longest:\n  {command}")?;
        if let Some(answer) = answer(&Tables::open(&options.dir)?, &position)? {
            writeln!(out, "  {answer}")?;
        }
        Ok(())
    }
}

fn answer(tables: &Tables, position: &Position) -> Result<Option<String>, Failure> {
    let mut end = *position;
    let analysis = tables.analyse(position)?;
    for &played in &analysis.line {
        end = end.try_play(played).map_or(end, |sowing| sowing.position);
    }
    Ok(end.winner().zip(analysis.line.first()).map(|(winner, first)| {
        format!("({winner} wins; best play starts with {first} and decides the game in {} plies.)", analysis.line.len())
    }))
}
