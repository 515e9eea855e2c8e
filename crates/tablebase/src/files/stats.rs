//! What the tables in a directory hold, read from their headers.

use crate::error::TableError;
use crate::files::file::TableFile;
use crate::format::Kind;
use crate::index::TableId;
use crate::stats::TableStats;
use std::path::Path;

impl TableStats {
    /// One table in `dir`, if it is there.
    pub fn read(dir: &Path, id: TableId) -> Result<Option<TableStats>, TableError> {
        let Some(values) = TableFile::open(dir, id, Kind::Values)? else { return Ok(None) };
        let distances = TableFile::open(dir, id, Kind::Distances)?;
        if let Some(distances) = &distances {
            distances.check_pair(&values)?;
        }
        Ok(Some(TableStats::new(values.header(), distances.as_ref().map(TableFile::header))))
    }

    /// Every table in `dir`, by cowries and then seeds.
    pub fn read_all(dir: &Path) -> Result<Vec<TableStats>, TableError> {
        TableId::all().filter_map(|id| TableStats::read(dir, id).transpose()).collect()
    }
}
