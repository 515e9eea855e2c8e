//! Looking boards up in a directory of endgame tables.

use crate::codec::{BLANK, Plane, Run, SIDE};
use crate::error::TableError;
use crate::file::{self, TableFile};
use crate::format::{FileFault, Kind};
use crate::index::{MAX_TABLE_SEEDS, TableId, locate};
use crate::slot::{FileSlot, Look};
use crate::unpacked::{self, Unpacked};
use kauri_rules::{Board, Outcome, Position, Value};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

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
    /// Opens a directory. Files are read when first needed, so tables built later are found too.
    /// A directory that does not exist holds no tables.
    pub fn open(dir: impl AsRef<Path>) -> Result<Tablebase, TableError> {
        let dir = dir.as_ref().to_owned();
        match dir.metadata() {
            Ok(found) if !found.is_dir() => {
                Err(TableError::Io { path: dir, source: std::io::ErrorKind::NotADirectory.into() })
            }
            Err(source) if source.kind() != std::io::ErrorKind::NotFound => Err(TableError::Io { path: dir, source }),
            _ => Ok(Tablebase { dir: Some(dir), ..Tablebase::none() }),
        }
    }

    /// [`open`](Self::open), but a directory that does not exist is an error.
    pub fn open_strict(dir: impl AsRef<Path>) -> Result<Tablebase, TableError> {
        let path = dir.as_ref();
        path.metadata().map_err(|source| TableError::Io { path: path.to_owned(), source })?;
        Tablebase::open(path)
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

    /// Whether there is a value file for boards with this many cowries and seeds.
    /// A damaged one counts, and gives an error when probed.
    pub fn covers(&self, cowries: u8, seeds: u8) -> bool {
        TableId::new(cowries, seeds).is_some_and(|id| !matches!(self.file(id, Kind::Values, Look::Always), Ok(None)))
    }

    /// The most seeds of any table for this many cowries.
    pub fn largest(&self, cowries: u8) -> Option<u8> {
        (0..=MAX_TABLE_SEEDS).rfind(|&seeds| self.covers(cowries, seeds))
    }

    /// An error unless every value file up to `seeds` seeds is there.
    pub fn require_values(&self, cowries: u8, seeds: u8) -> Result<(), TableError> {
        self.require(Kind::Values, cowries, seeds)
    }

    /// An error unless every distance file up to `seeds` seeds is there, with its values.
    pub fn require_distances(&self, cowries: u8, seeds: u8) -> Result<(), TableError> {
        self.require_values(cowries, seeds).and_then(|()| self.require(Kind::Distances, cowries, seeds))
    }

    fn require(&self, kind: Kind, cowries: u8, seeds: u8) -> Result<(), TableError> {
        let top = TableId::new(cowries, seeds).ok_or(TableError::OutOfRange { cowries, seeds })?;
        top.lower().chain([top]).try_for_each(|id| {
            let missing = || FileFault::Missing.at(&kind.path(self.dir(), id), id);
            self.file(id, kind, Look::Always)?.map(drop).ok_or_else(missing)
        })
    }

    /// Unpacks the values of the tables with up to `seeds` seeds into memory, for the fastest probes.
    /// That takes half a byte a board: 1.2 GB for 12 cowries and 4 seeds.
    pub fn unpack(&self, cowries: u8, seeds: u8) -> Result<(), TableError> {
        for id in TableId::all().filter(|id| id.cowries() == cowries && id.seeds() <= seeds) {
            let slot = &self.tables[id.number()].unpacked;
            if let (None, Some(file)) = (slot.get(), self.file(id, Kind::Values, Look::Always)?) {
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
            let slot = &self.tables[id.number()].unpacked_distances;
            if let (None, Some(values), Some(file)) =
                (slot.get(), self.file(id, Kind::Values, Look::Always)?, self.file(id, Kind::Distances, Look::Always)?)
            {
                let _ = slot.set(unpacked::distances(values, file)?);
            }
        }
        Ok(())
    }

    /// The value of a position, or `None` if no table covers it.
    #[inline]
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
    #[inline]
    pub fn board_value(&self, board: &Board) -> Result<Option<Value>, TableError> {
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

    /// Only the favoured side's distances are stored. The other side delays, so its distance is one
    /// more than the longest among its moves that keep the value, and those are stored.
    fn distance(&self, board: &Board, value: Value) -> Result<Option<u16>, TableError> {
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
