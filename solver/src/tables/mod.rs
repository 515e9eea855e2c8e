//! A directory of endgame tables.

pub(crate) mod codec;
pub(crate) mod error;
pub(crate) mod file;
pub(crate) mod format;
pub(crate) mod index;
pub(crate) mod rans;
mod unpacked;

pub use error::TableError;

use crate::board::Board;
use crate::{Outcome, Position, Value};
use codec::{BLANK, Plane, Run, SIDE};
use file::TableFile;
use format::Kind;
use index::{TableId, locate};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use unpacked::Unpacked;

/// The most memory that decoded tiles take.
const CACHE_BYTES: u64 = 64 << 20;

/// What the tables say of a position, for the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Probe {
    /// Who wins, given the stores.
    pub outcome: Outcome,
    /// The net and the tie-break.
    pub value: Value,
    /// Sowings to the next capture; `None` if a file that this takes is missing.
    pub distance: Option<u16>,
}

/// What has been opened of one table.
#[derive(Default)]
struct Slot {
    files: [OnceLock<Box<TableFile>>; 2],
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
/// use kauri_solver::{Position, Tables};
///
/// let tables = Tables::open("tables")?;
/// // No table reaches the opening, and the tables never guess.
/// assert_eq!(tables.probe(&Position::START)?, None);
/// # Ok::<(), kauri_solver::TableError>(())
/// ```
pub struct Tables {
    dir: Option<PathBuf>,
    slots: Vec<Slot>,
    tiles: quick_cache::sync::Cache<TileKey, Arc<[u8]>, TileBytes>,
}

impl std::fmt::Debug for Tables {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tables").field("dir", &self.dir).finish_non_exhaustive()
    }
}

impl Tables {
    /// Opens a directory. Files are read when first needed, so tables built later are found too.
    /// A directory that does not exist holds no tables.
    pub fn open(dir: impl AsRef<Path>) -> Result<Tables, TableError> {
        let dir = dir.as_ref().to_owned();
        match dir.metadata() {
            Ok(found) if !found.is_dir() => {
                Err(TableError::Io { path: dir, source: std::io::ErrorKind::NotADirectory.into() })
            }
            Err(source) if source.kind() != std::io::ErrorKind::NotFound => Err(TableError::Io { path: dir, source }),
            _ => Ok(Tables { dir: Some(dir), ..Tables::none() }),
        }
    }

    /// No tables at all.
    pub fn none() -> Tables {
        let tiles =
            quick_cache::sync::Cache::with_weighter(CACHE_BYTES as usize / (SIDE * SIDE), CACHE_BYTES, TileBytes);
        Tables { dir: None, slots: TableId::all().map(|_| Slot::default()).collect(), tiles }
    }

    /// The directory; empty for [`none`](Self::none).
    pub fn dir(&self) -> &Path {
        self.dir.as_deref().unwrap_or(Path::new(""))
    }

    /// Whether there is a value file for boards with this many cowries and seeds.
    /// A damaged one counts, and gives an error when probed.
    pub fn covers(&self, cowries: u8, seeds: u8) -> bool {
        TableId::new(cowries, seeds).is_some_and(|id| !matches!(self.file(id, Kind::Values), Ok(None)))
    }

    /// Unpacks the values of the tables with up to `seeds` seeds into memory, for the fastest probes.
    /// That takes half a byte a board: 1.2 GB for 12 cowries and 4 seeds.
    pub fn unpack(&self, cowries: u8, seeds: u8) -> Result<(), TableError> {
        for id in TableId::all().filter(|id| id.cowries() == cowries && id.seeds() <= seeds) {
            let slot = &self.slots[id.number()].unpacked;
            if let (None, Some(file)) = (slot.get(), self.file(id, Kind::Values)?) {
                let _ = slot.set(Unpacked::new(file)?);
            }
        }
        Ok(())
    }

    /// Like [`unpack`](Self::unpack), with the distances too, for the fastest best moves and lines.
    /// That takes a further byte a board.
    pub fn unpack_with_distances(&self, cowries: u8, seeds: u8) -> Result<(), TableError> {
        self.unpack(cowries, seeds)?;
        for id in TableId::all().filter(|id| id.cowries() == cowries && id.seeds() <= seeds) {
            let slot = &self.slots[id.number()].unpacked_distances;
            if let (None, Some(values), Some(file)) =
                (slot.get(), self.file(id, Kind::Values)?, self.file(id, Kind::Distances)?)
            {
                let _ = slot.set(unpacked::distances(values, file)?);
            }
        }
        Ok(())
    }

    /// The value of a position, or `None` if no table covers it.
    pub fn value(&self, position: &Position) -> Result<Option<Value>, TableError> {
        self.board_value(&position.board())
    }

    /// The value and distance of a position, or `None` if no table covers it.
    pub fn probe(&self, position: &Position) -> Result<Option<Probe>, TableError> {
        let Some(value) = self.value(position)? else { return Ok(None) };
        let distance = self.distance(&position.board(), value)?;
        Ok(Some(Probe { outcome: value.outcome(position.lead()), value, distance }))
    }

    /// The value of any board for its mover, who may have to pass.
    #[doc(hidden)]
    #[inline]
    pub fn board_value(&self, board: &Board) -> Result<Option<Value>, TableError> {
        let Some(id) = TableId::of(board) else { return Ok(None) };
        let (row, column) = locate(board);
        Ok(match self.slots[id.number()].unpacked.get() {
            Some(unpacked) => Some(unpacked.value(row, column)),
            None => self.entry(id, Plane::Values, row, column)?,
        }
        .map(|number| id.value(number)))
    }

    /// The distance stored for a board, which is `None` unless its value is favourable.
    #[doc(hidden)]
    pub fn stored_distance(&self, board: &Board) -> Result<Option<u8>, TableError> {
        let Some(id) = TableId::of(board) else { return Ok(None) };
        let (row, column) = locate(board);
        if let Some(distances) = self.slots[id.number()].unpacked_distances.get() {
            return Ok(Some(distances[row * id.columns() + column]).filter(|&distance| distance > 0));
        }
        match self.entry(id, Plane::Values, row, column)?.and_then(|value| Plane::of_distances(id, value)) {
            Some(plane) => self.entry(id, plane, row, column),
            None => Ok(None),
        }
    }

    /// Only the favoured side's distances are stored. The other side delays, so its distance is one
    /// more than the longest among its moves that keep the value, and those are stored.
    fn distance(&self, board: &Board, value: Value) -> Result<Option<u16>, TableError> {
        if value.is_favourable() {
            return Ok(self.stored_distance(board)?.map(u16::from));
        }
        let Some(id) = TableId::of(board) else { return Ok(None) };
        if self.file(id, Kind::Distances)?.is_none() {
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

    fn file(&self, id: TableId, kind: Kind) -> Result<Option<&TableFile>, TableError> {
        let slot = &self.slots[id.number()].files[kind as usize];
        let (None, Some(dir)) = (slot.get(), &self.dir) else { return Ok(slot.get().map(Box::as_ref)) };
        let Some(file) = TableFile::open(dir, id, kind)? else { return Ok(None) };
        if kind == Kind::Distances {
            let Some(values) = self.file(id, Kind::Values)? else { return Ok(None) };
            file.check_pair(values)?;
        }
        file.expect_probes();
        Ok(Some(slot.get_or_init(|| Box::new(file))))
    }

    fn entry(&self, id: TableId, plane: Plane, row: usize, column: usize) -> Result<Option<u8>, TableError> {
        let tile = self.tile(id, plane, row / SIDE, column / SIDE)?;
        Ok(tile.map(|tile| tile[row % SIDE * (tile.len() / SIDE) + column % SIDE]))
    }

    /// A tile as 64 rows of its own width.
    fn tile(&self, id: TableId, plane: Plane, band: usize, strip: usize) -> Result<Option<Arc<[u8]>>, TableError> {
        let key = (id, plane, band as u32, strip as u32);
        if let Some(tile) = self.tiles.get(&key) {
            return Ok(Some(tile));
        }
        let kind = if plane == Plane::Values { Kind::Values } else { Kind::Distances };
        let Some(file) = self.file(id, kind)? else { return Ok(None) };
        let (rows, width, mut tile) = (Run::band(id, band), (id.columns() - strip * SIDE).min(SIDE), BLANK);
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
