//! Looking boards up in a directory of endgame tables.

use super::file::TableFile;
use super::slot::{FileSlot, Look};
use super::unpacked::Unpacked;
use crate::entries::{self, Entries, Found, Place};
use crate::error::{FileFault, TableError};
use crate::format::Kind;
use crate::index::TableId;
use crate::lookup::{Entry, Lookup};
use kauri_rules::{Board, Value};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// What has been opened of one table, by [`Kind`].
#[derive(Default)]
struct Table {
    files: [FileSlot; 2],
    unpacked: [OnceLock<Unpacked>; 2],
}

/// The endgame tables in one directory. Safe to share between threads.
///
/// ```
/// use kauri_rules::Position;
/// use kauri_tablebase::Lookup;
///
/// let tables = kauri_tablebase::Tablebase::open("../../data/format-v2")?;
/// let (position, _) = Position::read("0:0,0:0,0:0,0:0,0:0,0:1/2:0,0:1,0:0,0:0,0:0,0:0 0-0 s", true)?;
/// assert_eq!(tables.value(&position)?.map(|value| value.net), Some(2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Tablebase {
    dir: Option<PathBuf>,
    tables: Vec<Table>,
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
        Tablebase { dir: None, tables: TableId::all().map(|_| Table::default()).collect() }
    }

    /// The directory; empty for [`none`](Self::none).
    pub fn dir(&self) -> &Path {
        self.dir.as_deref().unwrap_or(Path::new(""))
    }

    fn required(&self, id: TableId, kind: Kind) -> Result<&TableFile, TableError> {
        self.file(id, kind, Look::Always)?.ok_or_else(|| FileFault::Missing.at(&kind.path(self.dir(), id), id))
    }

    /// Unpacks the values of the tables with up to `seeds` seeds into memory, for the fastest probes. All must be there.
    pub fn unpack(&self, cowries: u8, seeds: u8) -> Result<(), TableError> {
        self.require_values(cowries, seeds)?;
        TableId::up_to(cowries, seeds)?.try_for_each(|id| self.unpack_file(id, Kind::Values))
    }

    /// Like [`unpack`](Self::unpack), with the distances too, for the fastest best moves and lines.
    pub fn unpack_with_distances(&self, cowries: u8, seeds: u8) -> Result<(), TableError> {
        self.require_values(cowries, seeds)?;
        TableId::up_to(cowries, seeds)?.try_for_each(|id| self.required(id, Kind::Distances).map(drop))?;
        self.unpack(cowries, seeds)?;
        TableId::up_to(cowries, seeds)?.try_for_each(|id| self.unpack_file(id, Kind::Distances))
    }

    fn unpack_file(&self, id: TableId, kind: Kind) -> Result<(), TableError> {
        let slot = &self.tables[id.number()].unpacked[kind as usize];
        if slot.get().is_some() {
            return Ok(());
        }
        let values = self.required(id, Kind::Values)?;
        let file = self.required(id, kind)?;
        let unpacked = Unpacked::new(file, |band| match kind == Kind::Values || file.is_current() {
            true => file.band_entries(band),
            false => file.band_distances(band, &values.band_entries(band)?),
        })?;
        values.release_pages();
        slot.get_or_init(|| unpacked);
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

    #[inline]
    fn unpacked(&self, id: TableId, kind: Kind) -> Option<&Unpacked> {
        self.tables[id.number()].unpacked[kind as usize].get()
    }

    #[inline]
    fn file(&self, id: TableId, kind: Kind, look: Look) -> Result<Option<&TableFile>, TableError> {
        let Some(dir) = &self.dir else { return Ok(None) };
        self.tables[id.number()].files[kind as usize].get(look, || self.open_file(dir, id, kind))
    }

    #[cold]
    fn open_file(&self, dir: &Path, id: TableId, kind: Kind) -> Result<Option<TableFile>, TableError> {
        // The values are opened first, as a build replaces them last.
        let values = if kind == Kind::Distances { self.file(id, Kind::Values, Look::Always)? } else { None };
        let Some(file) = TableFile::open(dir, id, kind)? else { return Ok(None) };
        if kind == Kind::Distances {
            let Some(values) = values else { return Ok(None) };
            file.check_pair(values)?;
        }
        file.expect_probes();
        Ok(Some(file))
    }

    #[inline]
    fn find_in_file(&self, kind: Kind, place: Place) -> Result<Found, TableError> {
        let id = place.id;
        let Some(values) = self.file(id, Kind::Values, Look::Sparingly)? else { return Ok(Found::NoFile) };
        if kind == Kind::Values {
            return values.value(place).map(Found::from);
        }
        let Some(distances) = self.file(id, Kind::Distances, Look::Sparingly)? else { return Ok(Found::NoFile) };
        distances.distance(values, place).map(Found::from)
    }
}

impl Entries for Tablebase {
    #[inline]
    fn find(&self, kind: Kind, place: Place) -> Result<Found, TableError> {
        if let Some(unpacked) = self.unpacked(place.id, kind) {
            let is_stored = |&entry: &u8| kind == Kind::Values || entry > 0;
            return Ok(unpacked.entry(place.row, place.column).filter(is_stored).into());
        }
        // Damage may be met only after its file has been replaced. The second try then reads the new one.
        self.find_in_file(kind, place).or_else(|_| self.find_in_file(kind, place))
    }

    #[inline]
    fn prefetch(&self, kind: Kind, place: Place) {
        if let Some(unpacked) = self.unpacked(place.id, kind) {
            std::hint::black_box(unpacked.entry(place.row, place.column));
        } else if let Some(file) = self.tables[place.id.number()].files[kind as usize].opened() {
            file.prefetch(place);
        }
    }
}

impl Lookup for Tablebase {
    fn require_values(&self, cowries: u8, seeds: u8) -> Result<(), TableError> {
        TableId::up_to(cowries, seeds)?.try_for_each(|id| self.required(id, Kind::Values).map(drop))
    }

    fn covers(&self, cowries: u8, seeds: u8) -> bool {
        TableId::new(cowries, seeds).is_some_and(|id| !matches!(self.file(id, Kind::Values, Look::Always), Ok(None)))
    }

    fn is_quick(&self, cowries: u8) -> bool {
        let is_slow = |id: TableId| {
            let file = self.tables[id.number()].files[Kind::Values as usize].opened();
            file.is_some_and(|file| !file.is_current()) && self.unpacked(id, Kind::Values).is_none()
        };
        !TableId::all().any(|id| id.cowries() == cowries && is_slow(id))
    }

    fn board_value(&self, board: &Board) -> Result<Option<Value>, TableError> {
        entries::value(self, board)
    }

    fn board_entry(&self, board: &Board) -> Result<Option<Entry>, TableError> {
        entries::entry(self, board)
    }
}
