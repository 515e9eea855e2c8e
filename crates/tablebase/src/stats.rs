//! What a table holds, by its headers.

use crate::format::Header;
use crate::index::{TableId, even_position};
use kauri_rules::{Position, Value};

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
    pub(crate) fn new(values: &Header, distances: Option<&Header>) -> TableStats {
        let Header { id, summary, .. } = values;
        let counts = (0..id.values()).map(|number| (id.value(number), summary.values[usize::from(number)]));
        TableStats {
            id: *id,
            values: counts.filter(|&(_, boards)| boards > 0).collect(),
            distances: summary.distances[..=summary.longest_distance()].to_vec(),
            longest: even_position(id.board_at(summary.longest)),
            hash: summary.hash.to_string(),
            version: values.version(),
            value_bytes: values.file_bytes,
            distance_bytes: distances.map(|distances| distances.file_bytes),
        }
    }
}
