//! The objects that describe a server and its table files. The program fills them in.
#![expect(missing_docs, reason = "the manual describes each field")]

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
