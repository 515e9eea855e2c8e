//! What building a table takes. The constants are measured; `docs/performance.md` has the comparison.

use super::BuildOptions;
use crate::retro::Sharding;
use kauri_tablebase::{MAX_TABLE_SEEDS, TableId, overhead_bytes};
use std::time::Duration;

/// The program, its libraries, models and buffers.
const FIXED_BYTES: f64 = 16e6;
/// The share of the cap that a build plans to use.
const HEADROOM: f64 = 0.97;
/// What MPI adds to that.
const MPI_BYTES: f64 = 16e6;
/// The frontier and the next one, at their largest.
const FRONTIER_BYTES_A_BOARD: f64 = 0.17;
/// With counts in place of states: the next frontier as a log, by seeds. Distances shrink as seeds grow, so frontiers swell.
const LOG_BYTES_A_BOARD: [f64; MAX_TABLE_SEEDS as usize + 1] =
    [0.03, 0.03, 0.03, 0.03, 0.03, 0.044, 0.056, 0.068, 0.08, 0.092, 0.104];
/// The scratch files with the distances of the passes, and with the lower tables.
const KEPT_BYTES_A_BOARD: f64 = 0.35;
/// The further scratch files with counts, and the time against that with states.
const SPOOL_BYTES_A_BOARD: f64 = 0.8;
const SPOOLED_SLOWDOWN: f64 = 2.0;
/// A round of this many updates a board holds almost any frontier's, which is the fastest.
const ROUND_UPDATES_A_BOARD: f64 = 0.04;
const SMALLEST_ROUND: f64 = (1 << 16) as f64;
/// Larger rounds than this, over a rank's threads, gain little.
const LARGEST_ROUND: f64 = (1 << 28) as f64;
/// Every move but a pass becomes an update.
const UPDATES_A_BOARD: f64 = 3.13;
const CHECKPOINT_BYTES_A_BOARD: f64 = 0.66;
/// Of one thread on the machine of `docs/performance.md`.
const NANOSECONDS_A_BOARD: f64 = 42.0;
/// The coded values and distances by seeds, without index and header. Above 7 seeds they are extrapolated.
const BITS_A_BOARD: [f64; MAX_TABLE_SEEDS as usize + 1] = [1.37, 2.70, 2.94, 2.93, 3.01, 2.98, 3.0, 3.0, 3.0, 3.0, 3.0];

/// What building one table is expected to take.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Forecast {
    /// The table.
    pub id: TableId,
    /// Bytes of memory for each rank.
    pub memory: u64,
    /// Bytes of the finished files.
    pub disk: u64,
    /// Bytes of scratch files and checkpoints.
    pub scratch: u64,
    /// Whether there is too little memory for a byte a board, so that scratch files are used.
    pub spooled: bool,
    /// Whether the disk can hold checkpoints too.
    pub has_room_for_checkpoints: bool,
    /// Bytes sent between ranks, in all.
    pub traffic: u64,
    /// A rough time, which takes threads and ranks to scale perfectly.
    pub time: Duration,
    /// Updates that a thread posts in a round.
    pub(super) round: usize,
}

fn scratch_bytes_a_board(spooled: bool) -> f64 {
    KEPT_BYTES_A_BOARD + if spooled { SPOOL_BYTES_A_BOARD } else { 0.0 }
}

impl Forecast {
    pub(super) fn new(id: TableId, options: &BuildOptions, threads: usize, ranks: usize, cap: Option<u64>) -> Forecast {
        let [bytes, spooled] = [false, true].map(|spooled| Forecast::of(id, options, (threads, ranks), cap, spooled));
        let is_needed =
            cap.is_some_and(|cap| bytes.memory as f64 > HEADROOM * cap as f64) && spooled.memory < bytes.memory;
        // The table without seeds has boards that are lost from the start, which counts cannot say. It is small.
        if id.seeds() > 0 && (is_needed || options.spooled) { spooled } else { bytes }
    }

    /// The disk space that it takes at its peak, beyond its finished files.
    pub(super) fn further_disk(&self) -> u64 {
        // The logs are gone before the files are written, and are larger.
        self.scratch.saturating_sub(if self.spooled { self.disk } else { 0 })
    }

    pub(super) fn forgo_checkpoints(&mut self) {
        self.has_room_for_checkpoints = false;
        self.scratch = (scratch_bytes_a_board(self.spooled) * self.id.boards() as f64) as u64;
    }

    pub(super) fn of(
        id: TableId,
        options: &BuildOptions,
        (threads, ranks): (usize, usize),
        cap: Option<u64>,
        spooled: bool,
    ) -> Forecast {
        let sharding = Sharding::new(id);
        let boards = id.boards() as f64;
        let seeds = f64::from(id.seeds());
        let held = sharding.of_rank(0, ranks).map(|shard| sharding.boards(shard)).sum::<usize>() as f64;
        let threads = threads as f64;
        let away = 1.0 - 1.0 / ranks as f64;

        let edges = held / id.columns() as f64 * (8.0 * (UPDATES_A_BOARD * (seeds + 1.0) + 3.5) + 8.0);
        let captures = 3000.0 * seeds * id.columns() as f64 / 4.0;
        let model_counts = 700.0 * f64::from(id.values()).powi(3) + 1.7e6;
        let each_thread = 3.0 * sharding.boards(0) as f64 + 100.0 * sharding.shards() as f64 + model_counts;
        let fixed = FIXED_BYTES + if ranks > 1 { MPI_BYTES } else { 0.0 } + captures + threads * each_thread;
        let needed = edges
            + fixed
            + match spooled {
                // Each thread makes a shard's states at a time, and the log has a place for each shard and distance.
                true => {
                    held * (0.375 + LOG_BYTES_A_BOARD[usize::from(id.seeds())] + 3000.0 / sharding.boards(0) as f64)
                        + 5e6
                        + threads * 3.0 * sharding.boards(0) as f64
                }
                false => held * (1.0 + FRONTIER_BYTES_A_BOARD),
            };
        // An update that leaves its rank is also held in a message at each end.
        let bytes_a_round_update = 4.0 * threads * (1.0 + 2.5 * away);
        let spare = cap.map_or(f64::MAX, |cap| 0.999 * HEADROOM * cap as f64 - needed);
        let round = ((held * ROUND_UPDATES_A_BOARD).min(LARGEST_ROUND) / threads)
            .min(spare / bytes_a_round_update)
            .max(SMALLEST_ROUND);

        let pace = NANOSECONDS_A_BOARD * if spooled { SPOOLED_SLOWDOWN } else { 1.0 };
        let checkpoints = |time| if time >= options.checkpoint_after { 2.0 * CHECKPOINT_BYTES_A_BOARD } else { 0.0 };
        let time = Duration::from_secs_f64(boards * pace * 1e-9 / (threads * ranks as f64));
        let bits = BITS_A_BOARD[usize::from(id.seeds())];
        Forecast {
            id,
            memory: (needed + round * bytes_a_round_update) as u64,
            disk: (boards * bits / 8.0) as u64 + 2 * overhead_bytes(id),
            // The old checkpoint stays until the new one is whole.
            scratch: (boards * (checkpoints(time) + scratch_bytes_a_board(spooled))) as u64,
            spooled,
            has_room_for_checkpoints: true,
            traffic: (4.0 * UPDATES_A_BOARD * boards * away) as u64,
            time,
            round: round as usize,
        }
    }
}
