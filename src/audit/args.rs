//! The flags of `kauri audit`.

use crate::options::{self, SearchFlags, TablesFlag, ThreadsFlag};
use clap::value_parser;
use kauri_solver::Level;
use std::path::PathBuf;
use std::time::Duration;

pub const MAX_POSITIONS: u32 = 1_000_000;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Kind {
    /// Table and mid-game positions in turn
    Both,
    /// Random boards that the tables cover
    Table,
    /// Positions from quick games, proved by search
    Midgame,
    /// Mid-game positions that take a long search to prove
    Hard,
}

#[derive(clap::Args)]
pub struct Args {
    /// The UGI program to measure: a path, or a shell command line. Give two to compare them
    #[arg(long = "engine", value_name = "COMMAND", required = true)]
    pub engines: Vec<String>,
    /// A UGI option to set in each; may be repeated
    #[arg(long = "option", value_name = "NAME=VALUE", value_parser = option)]
    pub options: Vec<(String, String)>,
    /// Its time for each move [default: 100, unless --depth or --nodes is given]
    #[arg(long, value_name = "MILLISECONDS", value_parser = value_parser!(u64).range(1..=86_400_000))]
    pub movetime: Option<u64>,
    /// Its depth limit for each move
    #[arg(long, value_name = "PLIES", value_parser = value_parser!(u32).range(1..))]
    pub depth: Option<u32>,
    /// Its node limit for each move
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub nodes: Option<u64>,
    /// How long to wait for an answer, beyond --movetime, before calling it a hang
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = options::seconds)]
    pub timeout: Duration,
    /// Ask about the won positions of this file, one a line, instead of a sample; "-" is stdin
    #[arg(long, value_name = "FILE", conflicts_with_all = ["count", "sample", "games"])]
    pub positions: Option<PathBuf>,
    /// The size of the sample
    #[arg(long, value_name = "N", default_value = "100", value_parser = value_parser!(u32).range(1..=i64::from(MAX_POSITIONS)))]
    pub count: u32,
    /// Where the sample comes from
    #[arg(long, value_name = "KIND", default_value = "both")]
    pub sample: Kind,
    /// Chooses the sample, or the openings of the games and a level's choices
    #[arg(long, value_name = "N", default_value = "1")]
    pub seed: u64,
    /// Play this many whole games against it instead
    #[arg(long, value_name = "N", conflicts_with_all = ["count", "sample"], value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub games: Option<u32>,
    /// The file that the games are added to
    #[arg(long, value_name = "FILE", default_value = "audit-games.txt", requires = "games")]
    pub records: PathBuf,
    /// Random plies at the start of each pair of games
    #[arg(long, value_name = "PLIES", default_value = "2", requires = "games", value_parser = value_parser!(u8).range(..=20))]
    pub opening: u8,
    /// kauri's own time for each move of a game [default: 0.1, unless --judge-nodes is given]
    #[arg(long, value_name = "SECONDS", requires = "games", value_parser = options::seconds)]
    pub own_time: Option<Duration>,
    /// Play the games at this level, from 1 to 6, instead of kauri's best
    #[arg(long, value_name = "N", requires = "games", conflicts_with = "own_time")]
    pub level: Option<Level>,
    /// Search budget for judging each position; 0 uses tables, book and rules only [default: 1, or 0.1 with --games]
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds, allow_negative_numbers = true)]
    pub time: Option<Duration>,
    /// Judge each position with this many nodes, on one thread and with no time limit, so that a run repeats exactly
    #[arg(long, value_name = "N", conflicts_with = "time", value_parser = value_parser!(u64).range(1..))]
    pub judge_nodes: Option<u64>,
    /// Also give a row for each position, as with two engines
    #[arg(long, conflicts_with = "games")]
    pub rows: bool,
    /// Allow positions with fewer than 12 cowries or 60 seeds in --positions
    #[arg(long)]
    pub reduced: bool,
    /// Exit with code 1 if it throws a win away
    #[arg(long)]
    pub strict: bool,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub search: SearchFlags,
    #[command(flatten)]
    pub tables: TablesFlag,
    #[command(flatten)]
    pub threads: ThreadsFlag,
}

impl Args {
    pub fn move_time(&self) -> Option<u64> {
        self.movetime.or((self.depth.is_none() && self.nodes.is_none()).then_some(100))
    }
}

fn option(text: &str) -> Result<(String, String), String> {
    let pair = text.split_once('=').filter(|(name, _)| !name.trim().is_empty() && !text.contains(char::is_control));
    pair.map(|(name, value)| (name.trim().into(), value.trim().into()))
        .ok_or("expected NAME=VALUE, such as hash=64".into())
}
