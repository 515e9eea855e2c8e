//! Entries for the deep check, from a bounded cache of whole decoded bands.

use super::entry::Entries;
use kauri_rules::{Board, Value};
use kauri_tablebase::{COLUMNS, ROWS, SIDE, TableError, TableFile, TableId};
use std::sync::Arc;

/// The values of a band, and its stored distances.
type Band = [Vec<u8>; 2];

pub fn decode_band([values, distances]: &[TableFile; 2], band: usize) -> Result<Band, TableError> {
    let id = values.header().id;
    let mut decoded = vec![0; (id.rows() - band * SIDE).min(SIDE) * id.columns()];
    values.read_values(band, &mut decoded, id.columns())?;
    let distances = distances.read_distances(band, &decoded)?;
    Ok([decoded, distances])
}

#[derive(Clone)]
struct BandBytes;

impl quick_cache::Weighter<(TableId, usize), Arc<Band>> for BandBytes {
    fn weight(&self, _: &(TableId, usize), band: &Arc<Band>) -> u64 {
        2 * band[0].len() as u64 + 200
    }
}

pub struct BandCache(quick_cache::sync::Cache<(TableId, usize), Arc<Band>, BandBytes>);

impl BandCache {
    pub fn new(bytes: u64) -> BandCache {
        BandCache(quick_cache::sync::Cache::with_weighter(1 << 16, bytes, BandBytes))
    }

    /// One thread's view of the tables in `files`, which go by seeds.
    pub fn reader<'a>(&'a self, files: &'a [&'a [TableFile; 2]]) -> Reader<'a> {
        Reader { cache: self, files, rows: vec![None; RECENT], filled: Vec::new() }
    }
}

/// A row's boards lead to few rows, so a reader remembers this many.
const RECENT: usize = 1024;

#[derive(Clone)]
struct Row {
    key: u128,
    band: Arc<Band>,
    start: usize,
}

pub struct Reader<'a> {
    cache: &'a BandCache,
    files: &'a [&'a [TableFile; 2]],
    rows: Vec<Option<Row>>,
    filled: Vec<usize>,
}

impl Reader<'_> {
    /// Lets the cache free the bands that this reader has used.
    pub fn let_go(&mut self) {
        self.filled.drain(..).for_each(|slot| self.rows[slot] = None);
    }

    #[cold]
    fn fetch(&self, board: &Board, key: u128) -> Result<Row, TableError> {
        let files = self.files[usize::from(board.seed_count())];
        let (id, row) = (files[0].header().id, ROWS.rank(&board.cowries()));
        let band =
            self.cache.0.get_or_insert_with(&(id, row / SIDE), || decode_band(files, row / SIDE).map(Arc::new))?;
        Ok(Row { key, band, start: row % SIDE * id.columns() })
    }

    #[inline(always)]
    fn entry(&mut self, board: &Board, part: usize) -> Result<u8, TableError> {
        let key = board.row_key();
        let slot =
            ((key as u64 ^ ((key >> 64) as u64).rotate_left(4)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 54) as usize;
        let column = COLUMNS.rank(&board.seeds());
        if let Some(row) = self.rows[slot].as_ref().filter(|row| row.key == key) {
            return Ok(row.band[part][row.start + column]);
        }
        let row = self.fetch(board, key)?;
        let entry = row.band[part][row.start + column];
        if self.rows[slot].replace(row).is_none() {
            self.filled.push(slot);
        }
        Ok(entry)
    }
}

impl Entries for Reader<'_> {
    #[inline(always)]
    fn value(&mut self, board: &Board) -> Result<Value, TableError> {
        let id = self.files[usize::from(board.seed_count())][0].header().id;
        Ok(id.value(self.entry(board, 0)?))
    }

    #[inline(always)]
    fn distance(&mut self, board: &Board) -> Result<u16, TableError> {
        Ok(self.entry(board, 1)?.into())
    }
}
