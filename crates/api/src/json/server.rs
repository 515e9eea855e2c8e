//! The objects that describe a server and its table files.
#![expect(missing_docs, reason = "the manual describes each field")]

use kauri_tablebase::TableStats;
use serde::Serialize;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ValueCount {
    pub net: i8,
    pub tiebreak: &'static str,
    pub count: u64,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Longest {
    pub distance: usize,
    pub position: String,
}

/// One table of `kauri stats --json` and of `GET /api/stats`.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Table {
    pub cowries: u8,
    pub seeds: u8,
    pub positions: u64,
    pub values: Vec<ValueCount>,
    pub distances: Vec<u64>,
    pub longest: Longest,
    pub value_bytes: u64,
    pub distance_bytes: Option<u64>,
    pub format_version: u32,
    pub hash: String,
}

impl Table {
    pub fn new(table: &TableStats) -> Table {
        let values = table.values.iter();
        Table {
            cowries: table.id.cowries(),
            seeds: table.id.seeds(),
            positions: table.id.boards(),
            values: values
                .map(|&(value, count)| ValueCount { net: value.net, tiebreak: value.tiebreak.name(), count })
                .collect(),
            distances: table.distances.clone(),
            longest: Longest { distance: table.distances.len() - 1, position: table.longest.to_string() },
            value_bytes: table.value_bytes,
            distance_bytes: table.distance_bytes,
            format_version: table.version,
            hash: table.hash.clone(),
        }
    }
}

/// The answer of `GET /api/limits`.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Limits {
    pub max_time: f64,
    pub max_body_bytes: usize,
    pub max_games: usize,
    pub max_plies: usize,
    pub max_certificate_bytes: usize,
    pub build_command: String,
    pub max_connections: usize,
    pub max_searches: usize,
    pub hash_bytes: usize,
    pub searches: usize,
}
