//! What the tables in a directory hold, read from their headers.

use kauri_rules::{Board, Position, Side, Value};
use kauri_tablebase::{Kind, TableError, TableFile, TableId};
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
    /// The size of the value file.
    pub value_bytes: u64,
    /// The size of the distance file, if there is one.
    pub distance_bytes: Option<u64>,
}

/// A board as a position with South to move and the other seeds shared out evenly.
pub(crate) fn position_of(board: Board) -> Position {
    let stored = 60 - board.seed_count();
    Position::from_board(board, [stored.div_ceil(2), stored / 2], Side::South)
}

/// The board at row × columns + column.
pub(crate) fn board_at(id: TableId, index: u64) -> Board {
    let columns = id.columns() as u64;
    id.board((index / columns) as usize, (index % columns) as usize)
}

/// A position of one table that has its greatest distance.
pub fn longest(dir: &Path, id: TableId) -> Result<Position, TableError> {
    Ok(position_of(board_at(id, TableFile::require(dir, id, Kind::Values)?.header().summary.longest)))
}

/// One table in `dir`, if it is there.
pub fn table_stats(dir: &Path, id: TableId) -> Result<Option<TableStats>, TableError> {
    let Some(values) = TableFile::open(dir, id, Kind::Values)? else { return Ok(None) };
    let distances = TableFile::open(dir, id, Kind::Distances)?;
    distances.iter().try_for_each(|distances| distances.check_pair(&values))?;
    let summary = &values.header().summary;
    let counts = (0..id.values()).map(|number| (id.value(number), summary.values[usize::from(number)]));
    Ok(Some(TableStats {
        id,
        values: counts.filter(|&(_, boards)| boards > 0).collect(),
        distances: summary.distances[..=summary.longest_distance()].to_vec(),
        longest: position_of(board_at(id, summary.longest)),
        hash: summary.hash_text(),
        value_bytes: values.header().file_bytes,
        distance_bytes: distances.map(|distances| distances.header().file_bytes),
    }))
}

/// Every table in `dir`, by cowries and then seeds.
pub fn stats(dir: &Path) -> Result<Vec<TableStats>, TableError> {
    TableId::all().filter_map(|id| table_stats(dir, id).transpose()).collect()
}
