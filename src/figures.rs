//! Numbers and progress as the commands show them.

use indicatif::{ProgressBar, ProgressState, ProgressStyle};
use kauri_solver::Bounded;
use kauri_tablebase::TableId;
use std::time::Duration;

/// `1,352,078`.
pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// `1 seed`, `2 seeds`: a count with the right one of two words.
pub fn counted(count: impl Into<u64>, one: &str, many: &str) -> String {
    let count = count.into();
    format!("{} {}", grouped(count), if count == 1 { one } else { many })
}

/// `+2`, `0` or `-4`.
pub fn signed(number: i8) -> String {
    if number == 0 { "0".to_owned() } else { format!("{number:+}") }
}

/// `4`, or `2 to 8`: the proved bounds alone.
pub fn range(seeds: Bounded, show: impl Fn(i8) -> String) -> String {
    seeds.exact().map_or_else(|| format!("{} to {}", show(seeds.low), show(seeds.high)), &show)
}

/// `4` for a proved cost, and `~3.5` for a guess.
pub fn cost(seeds: Bounded) -> String {
    seeds.estimate().map_or(seeds.low.to_string(), |guess| format!("~{guess:.1}"))
}

/// `3.2 s`, `14.5 min` or `2.1 h`.
pub fn span(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ ..120.0 => format!("{seconds:.1} s"),
        seconds @ ..7200.0 => format!("{:.1} min", seconds / 60.0),
        seconds => format!("{:.1} h", seconds / 3600.0),
    }
}

pub fn bits_a_board(id: TableId, bytes: u64) -> f64 {
    8.0 * bytes as f64 / id.boards() as f64
}

/// A bar on stderr, drawn only if that is a terminal. If the work is `in_boards`, it shows the rate.
pub fn progress_bar(work: u64, in_boards: bool) -> ProgressBar {
    let rate = move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        if in_boards {
            let _ = write!(out, "{:.1} M boards/s, ", state.per_sec() / 1e6);
        }
    };
    let style = ProgressStyle::with_template("{msg} [{wide_bar}] {percent:>3}%  {rate}{eta} left");
    ProgressBar::new(work)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).with_key("rate", rate).progress_chars("=> "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_and_worded() {
        assert_eq!(counted(1u8, "ply", "plies"), "1 ply");
        assert_eq!(counted(1_002_030u32, "node", "nodes"), "1,002,030 nodes");
    }
}
