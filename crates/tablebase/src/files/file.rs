//! One table file of any version, mapped into memory.

use super::v1;
use crate::entries::Place;
use crate::error::{FileFault, TableError};
use crate::format::{Header, Kind, Reader, RowSet, VERSION, band_rows};
use crate::index::TableId;
use memmap2::Mmap;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::SystemTime;

enum Format {
    Version1(v1::Reader),
    Version2(Reader<Mmap>),
}

impl Format {
    fn open(map: Mmap, id: TableId, kind: Kind) -> Result<Format, FileFault> {
        let header = Header::read(&map, map.len() as u64, kind, id)?;
        match header.version() {
            VERSION => Reader::open(map, id, kind).map(Format::Version2),
            _ => v1::Reader::new(map, header).map(Format::Version1),
        }
    }
}

/// An open file whose header has been checked.
pub struct TableFile {
    path: PathBuf,
    format: Format,
    modified: Option<SystemTime>,
    is_damaged: AtomicBool,
}

impl TableFile {
    /// Opens one file of a table, or gives `None` if it is not in `dir`.
    pub fn open(dir: &Path, id: TableId, kind: Kind) -> Result<Option<TableFile>, TableError> {
        let path = kind.path(dir, id);
        match path.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(source) => return Err(TableError::Io { path, source }),
            // Opening a named pipe would wait for ever.
            Ok(found) if !found.is_file() => {
                return Err(FileFault::Foreign("it is not a plain file".into()).at(&path, id));
            }
            Ok(_) => {}
        }
        TableFile::open_at(path, id, kind).map(Some)
    }

    /// Opens a file of a table under any name.
    pub fn open_at(path: PathBuf, id: TableId, kind: Kind) -> Result<TableFile, TableError> {
        let io = |source| TableError::Io { path: path.clone(), source };
        let file = std::fs::File::open(&path).map_err(io)?;
        // SAFETY: a build never changes a published file; it renames a new one over it. The manual
        // says that other programs must not write to a table in use.
        let map = unsafe { Mmap::map(&file) }.map_err(io)?;
        let format = Format::open(map, id, kind).map_err(|fault| fault.at(&path, id))?;
        let modified = file.metadata().and_then(|file| file.modified()).ok();
        Ok(TableFile { path, format, modified, is_damaged: false.into() })
    }

    /// [`open`](Self::open), with a missing file an error.
    pub fn require(dir: &Path, id: TableId, kind: Kind) -> Result<TableFile, TableError> {
        TableFile::open(dir, id, kind)?.ok_or_else(|| FileFault::Missing.at(&kind.path(dir, id), id))
    }

    /// The header.
    pub fn header(&self) -> &Header {
        match &self.format {
            Format::Version1(reader) => &reader.header,
            Format::Version2(reader) => reader.header(),
        }
    }

    fn map(&self) -> &Mmap {
        match &self.format {
            Format::Version1(reader) => &reader.map,
            Format::Version2(reader) => reader.source(),
        }
    }

    /// Whether it has the format that this program writes. An older one is over thirty times slower to probe.
    pub fn is_current(&self) -> bool {
        matches!(self.format, Format::Version2(_))
    }

    #[cold]
    fn error(&self, fault: FileFault) -> TableError {
        self.is_damaged.store(true, Relaxed);
        fault.at(&self.path, self.header().id)
    }

    /// The error for damage found in this file.
    pub fn damaged(&self, reason: String) -> TableError {
        self.error(FileFault::Damaged(reason))
    }

    /// The error for want of this many bytes of memory.
    pub fn short_of(&self, bytes: usize) -> TableError {
        FileFault::NoMemory(bytes).at(&self.path, self.header().id)
    }

    /// Whether damage was found in it, and another file has its name now.
    #[inline]
    pub(crate) fn is_repaired(&self) -> bool {
        self.is_damaged.load(Relaxed) && self.path.metadata().is_ok_and(|named| named.modified().ok() != self.modified)
    }

    /// Checks that this distance file was written with these values.
    pub fn check_pair(&self, values: &TableFile) -> Result<(), TableError> {
        self.header().check_pair(values.header()).map_err(|fault| self.error(fault))
    }

    /// Tells the system that reads are scattered, so that it fetches no more than is asked for.
    pub(crate) fn expect_probes(&self) {
        kauri_system::expect_probes(self.map());
    }

    /// Takes the pages read so far off this process's memory. They are fetched again when needed.
    pub fn release_pages(&self) {
        // SAFETY: the mapping is a shared one of a file, so the same bytes come back.
        unsafe { kauri_system::release_pages(self.map()) };
    }

    /// Checks the checksums of some bands, and that no byte lies between their blocks.
    pub fn check_bands(&self, bands: Range<usize>) -> Result<(), TableError> {
        let checked = match &self.format {
            Format::Version1(reader) => reader.check_bands(bands),
            Format::Version2(reader) => reader.check_bands(bands),
        };
        checked.map_err(|fault| self.error(fault))
    }

    /// The rows of a band that it has entries in.
    pub fn stored_rows(&self, band: usize) -> RowSet {
        match self.format {
            Format::Version1(_) => RowSet::all(self.header().id, band),
            Format::Version2(_) => RowSet::stored(self.header().id, band),
        }
    }

    /// The number of a board's value in a value file, if it is stored.
    #[inline]
    pub(crate) fn value(&self, Place { row, column, is_stored, .. }: Place) -> Result<Option<u8>, TableError> {
        let value = match &self.format {
            Format::Version1(reader) => reader.values_around(row, column).map(|around| Some(around.value)),
            Format::Version2(_) if !is_stored => Ok(None),
            Format::Version2(reader) => reader.entry(row, column),
        };
        value.map_err(|fault| self.error(fault))
    }

    /// A board's distance in a distance file, if it is stored.
    #[inline]
    pub(crate) fn distance(
        &self,
        values: &TableFile,
        Place { row, column, is_stored, .. }: Place,
    ) -> Result<Option<u8>, TableError> {
        let distance = match (&self.format, &values.format) {
            (Format::Version2(_), _) if !is_stored => Ok(None),
            (Format::Version2(reader), _) => reader.entry(row, column),
            (Format::Version1(reader), Format::Version1(value_reader)) => {
                let around = value_reader.values_around(row, column).map_err(|fault| values.error(fault))?;
                reader.distance(&around, row, column)
            }
            // The values have been repaired since this file was opened.
            (Format::Version1(_), Format::Version2(_)) => self.header().check_pair(values.header()).map(|()| None),
        };
        distance.map_err(|fault| self.error(fault))
    }

    #[inline]
    pub(crate) fn prefetch(&self, place: Place) {
        if let Format::Version2(reader) = &self.format
            && place.is_stored
        {
            reader.prefetch(place.row, place.column);
        }
    }

    /// Decodes the stored rows of a band of a value file into their places in `out`, whose rows begin `stride` apart.
    pub fn read_values(&self, band: usize, out: &mut [u8], stride: usize) -> Result<(), TableError> {
        let read = match &self.format {
            Format::Version1(reader) => reader.read_values(band, out, stride),
            Format::Version2(reader) => reader.read_band(band, out, stride),
        };
        read.map_err(|fault| self.error(fault))
    }

    /// All rows of a band; those that are not stored have zeros. Not for distances of format version 1.
    pub fn band_entries(&self, band: usize) -> Result<Vec<u8>, TableError> {
        let id = self.header().id;
        let mut values = vec![0; band_rows(id, band).len() * id.columns()];
        self.read_values(band, &mut values, id.columns())?;
        Ok(values)
    }

    /// All rows of a band of a distance file, given their values. A board whose distance is not stored has 0.
    pub fn band_distances(&self, band: usize, values: &[u8]) -> Result<Vec<u8>, TableError> {
        let mut distances = vec![0; values.len()];
        let read = match &self.format {
            Format::Version1(reader) => reader.read_distances(band, values, &mut distances),
            Format::Version2(reader) => reader.read_band(band, &mut distances, self.header().id.columns()),
        };
        read.map_err(|fault| self.error(fault))?;
        Ok(distances)
    }
}
