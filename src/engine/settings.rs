//! The engine's options.

use kauri_solver::{Level, Opponent, SolverOptions, Tables, printable};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

const HASH_MIB: RangeInclusive<u64> = 1..=1 << 20;
const THREADS: RangeInclusive<u64> = 1..=1024;
const UNPACK_SEEDS: RangeInclusive<u64> = 0..=10;
const OVERHEAD_MS: RangeInclusive<u64> = 0..=10_000;
const MULTI_PV: RangeInclusive<u64> = 1..=6;
/// Level 0 is the best play.
const LEVELS: RangeInclusive<u64> = 0..=*Level::NUMBERS.end() as u64;
/// Clients keep such numbers in 32 bits with a sign.
pub const SEEDS: RangeInclusive<u64> = 0..=i32::MAX as u64;

pub struct Settings {
    pub tables: Arc<Tables>,
    pub solver: SolverOptions,
    pub unpack: u8,
    pub overhead: Duration,
    /// The moves that get an `info` line.
    pub multi_pv: usize,
    /// Who chooses the moves in place of the solver.
    pub opponent: Option<Opponent>,
    seed: u64,
}

/// Whether the solver that is there can be kept after an option has changed.
#[derive(PartialEq)]
pub enum Change {
    KeepsSolver,
    NeedsNewSolver,
}

fn spin(name: &str, value: &str, range: RangeInclusive<u64>) -> Result<u64, String> {
    let wrong = || format!("{name} must be a whole number from {} to {}", range.start(), range.end());
    value.parse().ok().filter(|number| range.contains(number)).ok_or_else(wrong)
}

fn open_tables(value: &str) -> Result<Tables, String> {
    match value {
        "" | "<empty>" => Ok(Tables::none()),
        dir => Tables::open(dir).map_err(|error| format!("tables: {}", error.summary())),
    }
}

impl Settings {
    pub fn new(tables: Arc<Tables>, solver: SolverOptions, level: Option<Level>, seed: u64) -> Settings {
        let opponent = level.map(|level| Opponent::new(level, seed));
        Settings { tables, solver, unpack: 0, overhead: Duration::from_millis(10), multi_pv: 1, opponent, seed }
    }

    fn level(&self) -> Option<Level> {
        self.opponent.as_ref().map(Opponent::level)
    }

    fn start_opponent(&mut self, level: Option<Level>) {
        self.opponent = level.map(|level| Opponent::new(level, self.seed));
    }

    /// The `option` lines.
    pub fn describe(&self) -> Vec<String> {
        let spin = |name: &str, now: u64, range: RangeInclusive<u64>| {
            format!("option name {name} type spin default {now} min {} max {}", range.start(), range.end())
        };
        let dir = printable(&self.tables.dir().to_string_lossy(), usize::MAX);
        vec![
            spin("hash", self.solver.hash_bytes as u64 >> 20, HASH_MIB),
            spin("threads", self.solver.threads as u64, THREADS),
            spin("unpack", self.unpack.into(), UNPACK_SEEDS),
            spin("overhead", self.overhead.as_millis() as u64, OVERHEAD_MS),
            spin("multipv", self.multi_pv as u64, MULTI_PV),
            spin("level", self.level().map_or(0, Level::number).into(), LEVELS),
            spin("seed", self.seed, SEEDS),
            format!("option name book type check default {}", self.solver.book),
            format!("option name tables type string default {}", if dir.is_empty() { "<empty>" } else { &dir }),
        ]
    }

    pub fn set(&mut self, name: &str, value: &str) -> Result<Change, String> {
        match name {
            "hash" => {
                self.solver.hash_bytes = usize::try_from(spin(name, value, HASH_MIB)? << 20).unwrap_or(usize::MAX)
            }
            "threads" => self.solver.threads = spin(name, value, THREADS)? as usize,
            "unpack" => self.unpack = spin(name, value, UNPACK_SEEDS)? as u8,
            "book" => self.solver.book = value.to_lowercase().parse().map_err(|_| "book must be true or false")?,
            "tables" => self.tables = Arc::new(open_tables(value)?),
            _ => return self.set_play(name, value).map(|()| Change::KeepsSolver),
        }
        Ok(Change::NeedsNewSolver)
    }

    fn set_play(&mut self, name: &str, value: &str) -> Result<(), String> {
        match name {
            "overhead" => self.overhead = Duration::from_millis(spin(name, value, OVERHEAD_MS)?),
            "multipv" => self.multi_pv = spin(name, value, MULTI_PV)? as usize,
            "level" => self.start_opponent(Level::new(spin(name, value, LEVELS)? as u8)),
            "seed" => {
                self.seed = spin(name, value, SEEDS)?;
                self.start_opponent(self.level());
            }
            _ => return Err(format!("there is no option \"{name}\"")),
        }
        Ok(())
    }
}
