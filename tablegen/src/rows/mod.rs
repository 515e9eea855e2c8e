//! Reading whole rows of finished tables, those that the files leave out too.
//!
//! One sweep through a file serves any number of rows: each stored row is offered to those that have a move to it.

mod key;
mod moves;

pub use key::{Key, Rank};
pub use moves::{MoveKind, Moves};

use kauri_tablebase::{BAND, Kind, RowSet, TableError, TableFile, TableId, band_rows};
use rayon::prelude::*;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

/// The files' pages are given back after this many bands.
const BANDS_KEPT: usize = 16;

/// What the files store of one band. All else is 0.
pub struct Stored {
    pub values: Vec<u8>,
    pub distances: Vec<u8>,
}

/// A move from a wanted row.
#[derive(Clone, Copy)]
struct Edge {
    target: u32,
    /// Its place among the wanted rows.
    source: u32,
    kind: MoveKind,
    /// Whether its captures count. They do not where the value is stored, and may then lead to rows that are not.
    with_captures: bool,
}

/// A table, with the values of those below it.
pub struct Table {
    pub id: TableId,
    pub moves: Moves,
    values: TableFile,
    distances: Option<TableFile>,
    lower: Vec<TableFile>,
}

/// The columns of all tables below this one.
pub fn lower_width(id: TableId) -> usize {
    id.lower().map(TableId::columns).sum()
}

/// Rows have fewer kinds of moves than this on average.
fn most_moves(id: TableId) -> usize {
    4 * (usize::from(id.seeds()) + 1)
}

/// The memory that reading a row takes besides the row itself.
pub fn bytes_a_row(id: TableId) -> usize {
    size_of::<Edge>() * most_moves(id) + size_of::<Mutex<&[u8]>>()
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Table {
    /// Opens the values alone.
    pub fn open(dir: &Path, id: TableId) -> Result<Table, TableError> {
        let open = |id| TableFile::require(dir, id, Kind::Values);
        let lower = id.lower().map(open).collect::<Result<_, _>>()?;
        Ok(Table { id, values: open(id)?, distances: None, lower, moves: Moves::new(id) })
    }

    pub fn open_with_distances(dir: &Path, id: TableId) -> Result<Table, TableError> {
        let table = Table::open(dir, id)?;
        let distances = TableFile::require(dir, id, Kind::Distances)?;
        distances.check_pair(&table.values)?;
        Ok(Table { distances: Some(distances), ..table })
    }

    /// The rows of a band that have their values in the file.
    pub fn rows_with_values(&self, band: usize) -> RowSet {
        self.values.stored_rows(band)
    }

    /// The rows of a band that have all their entries in the files that are open.
    pub fn whole_rows(&self, band: usize) -> RowSet {
        match &self.distances {
            None => self.values.stored_rows(band),
            Some(distances) if distances.is_current() => distances.stored_rows(band),
            Some(_) => RowSet::default(),
        }
    }

    pub fn stored(&self, band: usize) -> Result<Stored, TableError> {
        if band.is_multiple_of(BANDS_KEPT) {
            self.release_pages();
        }
        let values = self.values.band_entries(band)?;
        let distances = match &self.distances {
            Some(file) => file.band_distances(band, &values)?,
            None => vec![0; values.len()],
        };
        Ok(Stored { values, distances })
    }

    fn release_pages(&self) {
        self.lower.iter().chain([&self.values]).chain(&self.distances).for_each(TableFile::release_pages);
    }

    /// The stored values of a band in all lower tables, side by side.
    fn stored_below(&self, band: usize) -> Result<Vec<u8>, TableError> {
        let width = lower_width(self.id);
        let mut values = vec![0; BAND * width];
        let mut first_column = 0;
        for file in &self.lower {
            file.read_values(band, &mut values[first_column..], width)?;
            first_column += file.header().id.columns();
        }
        Ok(values)
    }

    /// The moves from those rows of `bands` that are not whole, by the rows that they lead to.
    fn edges(&self, bands: &[usize]) -> Vec<Edge> {
        let of_band = |(place, &band): (usize, &usize)| {
            let mut edges = Vec::new();
            let whole = self.whole_rows(band);
            let always_stored = RowSet::stored(self.id, band);
            for (at, row) in band_rows(self.id, band).enumerate().filter(|&(at, _)| !whole.contains(at)) {
                let source = (place * BAND + at) as u32;
                let with_captures = !always_stored.contains(at);
                self.moves.of_row(row, |kind, target| {
                    edges.push(Edge { target: target as u32, source, kind, with_captures })
                });
            }
            edges
        };
        let mut edges = Vec::with_capacity(bands.len() * BAND * most_moves(self.id));
        // A few bands at a time, since joining the parts takes their memory twice.
        for few in Vec::from_iter(bands.iter().enumerate()).chunks(64) {
            edges.par_extend(few.par_iter().copied().flat_map_iter(of_band));
        }
        edges.par_sort_unstable_by_key(|edge| edge.target);
        edges
    }

    /// Fills `rows`, which hold zeros, with all rows of `bands`. Those are in rising order.
    pub fn read<'a, R: Rank + 'a>(
        &self,
        bands: &[usize],
        rows: impl Iterator<Item = &'a mut [R]>,
    ) -> Result<(), TableError> {
        let rows: Vec<Mutex<&mut [R]>> = rows.map(Mutex::new).collect();
        let edges = self.edges(bands);
        let visit = |band: usize| {
            let edges_before = |band: usize| edges.partition_point(|edge| (edge.target as usize) < band * BAND);
            let edges = &edges[edges_before(band)..edges_before(band + 1)];
            let own_place = bands.binary_search(&band);
            if edges.is_empty() && own_place.is_err() {
                return Ok(());
            }
            let stored = self.stored(band)?;
            if let Ok(place) = own_place {
                self.copy(band, &stored, &rows[place * BAND..]);
            }
            if !edges.is_empty() {
                self.offer(&stored, &self.stored_below(band)?, edges, &rows);
            }
            Ok(())
        };
        let swept = crate::verify::first_fault(kauri_tablebase::bands(self.id), visit);
        self.release_pages();
        swept
    }

    /// Raises the rows of a band to what is stored of them.
    fn copy<R: Rank>(&self, band: usize, stored: &Stored, rows: &[Mutex<&mut [R]>]) {
        let id = self.id;
        let width = id.columns();
        for at in self.rows_with_values(band).rows() {
            // Where no captures count, the least distance stands in for them.
            let least = u8::from(RowSet::stored(id, band).contains(at));
            let entries = stored.values[at * width..].iter().zip(&stored.distances[at * width..]);
            for (rank, (&value, &distance)) in lock(&rows[at]).iter_mut().zip(entries) {
                *rank = R::of_entry(id, value, distance.max(least)).max(*rank);
            }
        }
    }

    /// Raises each board that has a move into a band to what that move is worth.
    fn offer<R: Rank>(&self, stored: &Stored, below: &[u8], edges: &[Edge], rows: &[Mutex<&mut [R]>]) {
        let id = self.id;
        let width = id.columns();
        let below_width = lower_width(id);
        let mut offers = vec![R::default(); width];
        for edges in edges.chunk_by(|a, b| a.target == b.target && a.kind.plies() == b.kind.plies()) {
            let at = edges[0].target as usize % BAND;
            let plies = edges[0].kind.plies();
            let entries = stored.values[at * width..].iter().zip(&stored.distances[at * width..]);
            for (offer, (&value, &distance)) in offers.iter_mut().zip(entries) {
                *offer = R::of_move_to(id, value, distance, plies);
            }
            let below = &below[at * below_width..][..below_width];
            for edge in edges {
                let steps = self.moves.steps(edge.kind);
                let row = &mut **lock(&rows[edge.source as usize]);
                let mut raise = |column: u32, rank: R| row[column as usize] = rank.max(row[column as usize]);
                steps.quiet.iter().for_each(|step| raise(step.from, offers[step.to as usize]));
                for step in steps.captures.iter().filter(|_| edge.with_captures) {
                    raise(step.from, R::of_capture(id, step.ceiling - below[step.to as usize]));
                }
            }
        }
    }
}

/// The values of all tables below one.
pub struct LowerTables {
    tables: Vec<Table>,
    width: usize,
}

impl LowerTables {
    pub fn open(dir: &Path, id: TableId) -> Result<LowerTables, TableError> {
        let tables = id.lower().map(|lower| Table::open(dir, lower)).collect::<Result<_, _>>()?;
        Ok(LowerTables { tables, width: lower_width(id) })
    }

    /// Gives `out` all rows of `bands`, which are in rising order. Each has that row of every table in turn.
    pub fn read(&self, bands: &[usize], out: &mut [u8]) -> Result<(), TableError> {
        out.par_chunks_mut(1 << 20).for_each(|part| part.fill(0));
        for table in &self.tables {
            let columns = lower_width(table.id)..lower_width(table.id) + table.id.columns();
            table.read(bands, out.chunks_mut(self.width).map(|row| &mut row[columns.clone()]))?;
        }
        Ok(())
    }
}
