//! Looking boards up in a directory of endgame tables.

use crate::error::{FileFault, TableError};
use crate::files::codec::{BLANK, Plane, Run, SIDE};
use crate::files::file::{self, TableFile};
use crate::files::format::Kind;
use crate::files::slot::{FileSlot, Look};
use crate::files::unpacked::{self, Unpacked};
use crate::index::{TableId, locate};
use crate::lookup::Lookup;
use kauri_rules::{Board, Value};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// The most memory that decoded tiles take.
const CACHE_BYTES: u64 = 64 << 20;

/// What has been opened of one table.
#[derive(Default)]
struct Table {
    files: [FileSlot; 2],
    unpacked: OnceLock<Unpacked>,
    unpacked_distances: OnceLock<Vec<u8>>,
}

/// Table, plane, band and strip.
type TileKey = (TableId, Plane, u32, u32);

#[derive(Clone)]
struct TileBytes;

impl quick_cache::Weighter<TileKey, Arc<[u8]>> for TileBytes {
    fn weight(&self, _: &TileKey, tile: &Arc<[u8]>) -> u64 {
        tile.len() as u64 + 96
    }
}

/// The endgame tables in one directory. Safe to share between threads.
///
/// ```
/// use kauri_rules::Position;
/// use kauri_tablebase::Lookup;
///
/// let tables = kauri_tablebase::Tablebase::open("../../data/format-v1")?;
/// let (position, _) = Position::read("0:0,0:0,0:0,0:0,0:0,0:1/2:0,0:1,0:0,0:0,0:0,0:0 0-0 s", true)?;
/// assert_eq!(tables.value(&position)?.map(|value| value.net), Some(2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Tablebase {
    dir: Option<PathBuf>,
    tables: Vec<Table>,
    tiles: quick_cache::sync::Cache<TileKey, Arc<[u8]>, TileBytes>,
}

impl std::fmt::Debug for Tablebase {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tablebase").field("dir", &self.dir).finish_non_exhaustive()
    }
}

impl Tablebase {
    /// Opens a directory, which must exist. Files are read when first needed, so tables built later are found too.
    pub fn open(dir: impl AsRef<Path>) -> Result<Tablebase, TableError> {
        let dir = dir.as_ref().to_owned();
        match dir.metadata() {
            Ok(found) if found.is_dir() => Ok(Tablebase { dir: Some(dir), ..Tablebase::none() }),
            Ok(_) => Err(TableError::Io { path: dir, source: ErrorKind::NotADirectory.into() }),
            Err(source) => Err(TableError::Io { path: dir, source }),
        }
    }

    /// [`open`](Self::open) for a default directory, which no build may have made yet.
    pub fn open_or_await(dir: impl AsRef<Path>) -> Result<Tablebase, TableError> {
        match Tablebase::open(dir) {
            Err(TableError::Io { path, source }) if source.kind() == ErrorKind::NotFound => {
                Ok(Tablebase { dir: Some(path), ..Tablebase::none() })
            }
            opened => opened,
        }
    }

    /// No tables at all.
    pub fn none() -> Tablebase {
        let tiles =
            quick_cache::sync::Cache::with_weighter(CACHE_BYTES as usize / (SIDE * SIDE), CACHE_BYTES, TileBytes);
        Tablebase { dir: None, tables: TableId::all().map(|_| Table::default()).collect(), tiles }
    }

    /// The directory; empty for [`none`](Self::none).
    pub fn dir(&self) -> &Path {
        self.dir.as_deref().unwrap_or(Path::new(""))
    }

    fn required(&self, id: TableId, kind: Kind) -> Result<&TableFile, TableError> {
        self.file(id, kind, Look::Always)?.ok_or_else(|| FileFault::Missing.at(&kind.path(self.dir(), id), id))
    }

    /// Unpacks the values of the tables with up to `seeds` seeds into memory, for the fastest probes. All must be there.
    /// That takes half a byte a board: 1.2 GB for 12 cowries and 4 seeds.
    pub fn unpack(&self, cowries: u8, seeds: u8) -> Result<(), TableError> {
        self.require_values(cowries, seeds)?;
        for id in up_to(cowries, seeds)? {
            let slot = &self.tables[id.number()].unpacked;
            if slot.get().is_none() {
                let _ = slot.set(Unpacked::new(self.required(id, Kind::Values)?)?);
            }
        }
        Ok(())
    }

    /// Like [`unpack`](Self::unpack), with the distances too, for the fastest best moves and lines.
    /// That takes a further byte a board.
    pub fn unpack_with_distances(&self, cowries: u8, seeds: u8) -> Result<(), TableError> {
        self.require_values(cowries, seeds)?;
        up_to(cowries, seeds)?.try_for_each(|id| self.required(id, Kind::Distances).map(drop))?;
        self.unpack(cowries, seeds)?;
        for id in up_to(cowries, seeds)? {
            let slot = &self.tables[id.number()].unpacked_distances;
            if slot.get().is_none() {
                let values = self.required(id, Kind::Values)?;
                let _ = slot.set(unpacked::distances(values, self.required(id, Kind::Distances)?)?);
            }
        }
        Ok(())
    }

    /// Takes the pages of the files that have been read off this process's memory.
    pub fn release_pages(&self) {
        self.tables
            .iter()
            .flat_map(|table| &table.files)
            .filter_map(FileSlot::opened)
            .for_each(TableFile::release_pages);
    }

    /// The distance stored for a board, which is `None` unless its value is favourable.
    pub fn stored_distance(&self, board: &Board) -> Result<Option<u8>, TableError> {
        let Some(id) = TableId::of(board) else { return Ok(None) };
        let (row, column) = locate(board);
        if let Some(distances) = self.tables[id.number()].unpacked_distances.get() {
            return Ok(Some(distances[row * id.columns() + column]).filter(|&distance| distance > 0));
        }
        match self.entry(id, Plane::Values, row, column)?.and_then(|value| Plane::of_distances(id, value)) {
            Some(plane) => self.entry(id, plane, row, column),
            None => Ok(None),
        }
    }

    pub(crate) fn unpacked(&self, id: TableId) -> Option<&Unpacked> {
        self.tables[id.number()].unpacked.get()
    }

    pub(crate) fn file(&self, id: TableId, kind: Kind, look: Look) -> Result<Option<&TableFile>, TableError> {
        let Some(dir) = &self.dir else { return Ok(None) };
        self.tables[id.number()].files[kind as usize].get(look, || {
            let Some(file) = TableFile::open(dir, id, kind)? else { return Ok(None) };
            if kind == Kind::Distances {
                let Some(values) = self.file(id, Kind::Values, Look::Always)? else { return Ok(None) };
                file.check_pair(values)?;
            }
            file.expect_probes();
            Ok(Some(file))
        })
    }

    fn entry(&self, id: TableId, plane: Plane, row: usize, column: usize) -> Result<Option<u8>, TableError> {
        // Damage may be met only after its file has been replaced. The second try then reads the new one.
        let tile = || self.tile(id, plane, row / SIDE, column / SIDE);
        let tile = tile().or_else(|_| tile())?;
        Ok(tile.map(|tile| tile[row % SIDE * (tile.len() / SIDE) + column % SIDE]))
    }

    /// A tile as 64 rows of its own width.
    fn tile(&self, id: TableId, plane: Plane, band: usize, strip: usize) -> Result<Option<Arc<[u8]>>, TableError> {
        let key = (id, plane, band as u32, strip as u32);
        if let Some(tile) = self.tiles.get(&key) {
            return Ok(Some(tile));
        }
        let kind = if plane == Plane::Values { Kind::Values } else { Kind::Distances };
        let Some(file) = self.file(id, kind, Look::Sparingly)? else { return Ok(None) };
        let rows = Run::band(id, band);
        let width = (id.columns() - strip * SIDE).min(SIDE);
        let mut tile = BLANK;
        match plane {
            Plane::Values => file.value_tile(&rows, strip, &mut tile)?,
            Plane::Distances(nth) => {
                let Some(values) = self.tile(id, Plane::Values, band, strip)? else { return Ok(None) };
                file.distance_tile(nth, &rows, strip, &file::spread(values.chunks(width)), &mut tile)?;
            }
        }
        let mut entries = Vec::with_capacity(SIDE * width);
        tile[1..].iter().for_each(|row| entries.extend_from_slice(&row[..width]));
        let entries = Arc::<[u8]>::from(entries);
        self.tiles.insert(key, entries.clone());
        Ok(Some(entries))
    }
}

impl Lookup for Tablebase {
    fn require_values(&self, cowries: u8, seeds: u8) -> Result<(), TableError> {
        up_to(cowries, seeds)?.try_for_each(|id| self.required(id, Kind::Values).map(drop))
    }

    fn covers(&self, cowries: u8, seeds: u8) -> bool {
        TableId::new(cowries, seeds).is_some_and(|id| !matches!(self.file(id, Kind::Values, Look::Always), Ok(None)))
    }

    #[inline]
    fn board_value(&self, board: &Board) -> Result<Option<Value>, TableError> {
        let Some(id) = TableId::of(board) else { return Ok(None) };
        let unpacked = self.unpacked(id);
        if unpacked.is_none() && self.file(id, Kind::Values, Look::Sparingly)?.is_none() {
            return Ok(None);
        }
        let (row, column) = locate(board);
        let number = match unpacked {
            Some(unpacked) => Some(unpacked.value(row, column)),
            None => self.entry(id, Plane::Values, row, column)?,
        };
        Ok(number.map(|number| id.value(number)))
    }

    /// Only the favoured side's distances are stored. The other side delays, so its distance is one
    /// more than the longest among its moves that keep the value, and those are stored.
    fn board_distance(&self, board: &Board, value: Value) -> Result<Option<u16>, TableError> {
        if value.is_favourable() {
            return Ok(self.stored_distance(board)?.map(u16::from));
        }
        let Some(id) = TableId::of(board) else { return Ok(None) };
        if self.file(id, Kind::Distances, Look::Sparingly)?.is_none() {
            return Ok(None);
        }
        let mut longest = u16::from(board.can_move());
        for sown in board.playable().map(|pit| board.sow(pit)).filter(|sown| sown.won + sown.given == 0) {
            if self.board_value(&sown.board)? == Some(value.reversed()) {
                let Some(next) = self.stored_distance(&sown.board)? else { return Ok(None) };
                longest = longest.max(u16::from(next) + 1);
            }
        }
        Ok(Some(longest))
    }
}

/// The tables with these cowries, from 0 seeds up to `seeds`.
fn up_to(cowries: u8, seeds: u8) -> Result<impl Iterator<Item = TableId>, TableError> {
    let top = TableId::new(cowries, seeds).ok_or(TableError::OutOfRange { cowries, seeds })?;
    Ok(top.lower().chain([top]))
}
