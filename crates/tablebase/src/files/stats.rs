//! What the tables in a directory hold, read from their headers.

use crate::error::TableError;
use crate::files::file::TableFile;
use crate::format::Kind;
use crate::index::{TableId, even_position};
use kauri_rules::{Position, Value};
use std::path::Path;

/// What one table holds. Every board counts, one whose mover must pass from that mover's view.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TableStats {
    /// The table.
    pub id: TableId,
    /// The boards with each value that occurs, worst first.
    pub values: Vec<(Value, u64)>,
    /// The boards at each distance.
    pub distances: Vec<u64>,
    /// A position at the greatest distance.
    pub longest: Position,
    /// The content hash.
    pub hash: String,
    /// The format version of the value file.
    pub version: u32,
    /// The size of the value file.
    pub value_bytes: u64,
    /// The size of the distance file, if there is one.
    pub distance_bytes: Option<u64>,
}

impl TableStats {
    /// One table in `dir`, if it is there.
    pub fn read(dir: &Path, id: TableId) -> Result<Option<TableStats>, TableError> {
        let Some(values) = TableFile::open(dir, id, Kind::Values)? else { return Ok(None) };
        let distances = TableFile::open(dir, id, Kind::Distances)?;
        if let Some(distances) = &distances {
            distances.check_pair(&values)?;
        }
        let summary = &values.header().summary;
        let counts = (0..id.values()).map(|number| (id.value(number), summary.values[usize::from(number)]));
        Ok(Some(TableStats {
            id,
            values: counts.filter(|&(_, boards)| boards > 0).collect(),
            distances: summary.distances[..=summary.longest_distance()].to_vec(),
            longest: even_position(id.board_at(summary.longest)),
            hash: summary.hash.to_string(),
            version: values.header().version(),
            value_bytes: values.header().file_bytes,
            distance_bytes: distances.map(|distances| distances.header().file_bytes),
        }))
    }

    /// Every table in `dir`, by cowries and then seeds.
    pub fn read_all(dir: &Path) -> Result<Vec<TableStats>, TableError> {
        TableId::all().filter_map(|id| TableStats::read(dir, id).transpose()).collect()
    }
}
