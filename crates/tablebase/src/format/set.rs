//! Tables that are read without a file system.

use super::header::Kind;
use super::reader::{Reader, Source};
use crate::entries::{self, Entries, Found, Place};
use crate::error::{FileFault, TableError};
use crate::index::TableId;
use crate::lookup::{Entry, Lookup};
use crate::stats::TableStats;
use kauri_rules::{Board, Value};
use std::path::Path;

struct Table<S> {
    values: Reader<S>,
    distances: Option<Reader<S>>,
}

/// Tables of the current format, whose bytes come from any [`Source`].
///
/// ```
/// use kauri_rules::Position;
/// use kauri_tablebase::{Lookup, ReaderSet, TableId};
///
/// let mut tables = ReaderSet::default();
/// for id in (0..=2).filter_map(|seeds| TableId::new(2, seeds)) {
///     tables.add(id, std::fs::read(format!("../../data/format-v2/{id}.values"))?, None)?;
/// }
/// let (position, _) = Position::read("0:0,0:0,0:0,0:0,0:0,0:1/2:0,0:1,0:0,0:0,0:0,0:0 0-0 s", true)?;
/// assert_eq!(tables.value(&position)?.map(|value| value.net), Some(2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ReaderSet<S>(Vec<Option<Box<Table<S>>>>);

fn naming(id: TableId, kind: Kind) -> impl Fn(FileFault) -> TableError {
    move |fault| fault.at(Path::new(&kind.name(id)), id)
}

impl<S> Default for ReaderSet<S> {
    fn default() -> ReaderSet<S> {
        ReaderSet(TableId::all().map(|_| None).collect())
    }
}

impl<S: Source + Send> ReaderSet<S> {
    /// Adds a table. Only its headers are read now.
    pub fn add(&mut self, id: TableId, values: S, distances: Option<S>) -> Result<(), TableError> {
        let values = Reader::open(values, id, Kind::Values).map_err(naming(id, Kind::Values))?;
        let open_distances = |source| {
            let distances = Reader::open(source, id, Kind::Distances)?;
            distances.header().check_pair(values.header())?;
            Ok(distances)
        };
        let distances = distances.map(open_distances).transpose().map_err(naming(id, Kind::Distances))?;
        self.0[id.number()] = Some(Box::new(Table { values, distances }));
        Ok(())
    }

    /// What each table holds, by cowries and then seeds.
    pub fn stats(&self) -> impl Iterator<Item = TableStats> {
        let tables = self.0.iter().flatten();
        tables.map(|table| TableStats::new(table.values.header(), table.distances.as_ref().map(Reader::header)))
    }

    fn reader(&self, id: TableId, kind: Kind) -> Option<&Reader<S>> {
        let table = self.0[id.number()].as_ref()?;
        match kind {
            Kind::Values => Some(&table.values),
            Kind::Distances => table.distances.as_ref(),
        }
    }
}

impl<S: Source + Send> Entries for ReaderSet<S> {
    fn find(&self, kind: Kind, place: Place) -> Result<Found, TableError> {
        let Some(reader) = self.reader(place.id, kind) else { return Ok(Found::NoFile) };
        reader.entry(place.row, place.column).map(Found::from).map_err(naming(place.id, kind))
    }

    fn prefetch(&self, kind: Kind, place: Place) {
        if let Some(reader) = self.reader(place.id, kind).filter(|_| place.is_stored) {
            reader.prefetch(place.row, place.column);
        }
    }
}

impl<S: Source + Send> Lookup for ReaderSet<S> {
    fn covers(&self, cowries: u8, seeds: u8) -> bool {
        TableId::new(cowries, seeds).is_some_and(|id| self.0[id.number()].is_some())
    }

    fn require_values(&self, cowries: u8, seeds: u8) -> Result<(), TableError> {
        match TableId::up_to(cowries, seeds)?.find(|id| self.0[id.number()].is_none()) {
            Some(id) => Err(naming(id, Kind::Values)(FileFault::Missing)),
            None => Ok(()),
        }
    }

    fn board_value(&self, board: &Board) -> Result<Option<Value>, TableError> {
        entries::value(self, board)
    }

    fn board_entry(&self, board: &Board) -> Result<Option<Entry>, TableError> {
        entries::entry(self, board)
    }
}
