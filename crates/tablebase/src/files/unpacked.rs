//! The stored rows of a file, held uncompressed in memory.

use super::file::TableFile;
use crate::error::TableError;
use crate::format::{BAND, Kind, RowSet, bands};
use kauri_system::{free_memory, huge_vec};
use rayon::prelude::*;

struct Band {
    stored: RowSet,
    /// Where its stored rows begin in the bytes.
    start: usize,
}

/// Half a byte an entry where the entries allow it, else a byte.
pub struct Unpacked {
    bands: Vec<Band>,
    bytes: Vec<u8>,
    row_bytes: usize,
    is_halved: bool,
}

impl Unpacked {
    /// Unpacks `file`. `decode` gives all rows of one of its bands.
    pub fn new(
        file: &TableFile,
        decode: impl Fn(usize) -> Result<Vec<u8>, TableError> + Sync,
    ) -> Result<Unpacked, TableError> {
        let id = file.header().id;
        let is_halved = file.header().kind == Kind::Values && id.values() <= 16;
        let row_bytes = if is_halved { id.columns().div_ceil(2) } else { id.columns() };
        let mut length = 0usize;
        let mut all = Vec::new();
        for stored in (0..bands(id)).map(|band| file.stored_rows(band)) {
            all.push(Band { stored, start: length });
            length = length.saturating_add(stored.count() * row_bytes);
        }
        let mut bytes = zeros(length).ok_or_else(|| file.short_of(length))?;

        let mut unfilled = &mut bytes[..];
        let parts: Vec<_> =
            all.iter().filter_map(|band| unfilled.split_off_mut(..band.stored.count() * row_bytes)).collect();
        parts.into_par_iter().enumerate().try_for_each(|(band, out)| {
            let entries = decode(band)?;
            for (row, out) in all[band].stored.rows().zip(out.chunks_mut(row_bytes)) {
                let entries = &entries[row * id.columns()..][..id.columns()];
                if is_halved { halve(entries, out) } else { out.copy_from_slice(entries) }
            }
            Ok::<_, TableError>(())
        })?;
        file.release_pages();
        Ok(Unpacked { bands: all, bytes, row_bytes, is_halved })
    }

    /// A board's entry, unless its row is not stored.
    #[inline]
    pub fn entry(&self, row: usize, column: usize) -> Option<u8> {
        let band = &self.bands[row / BAND];
        let row_start = band.start + band.stored.position(row % BAND)? * self.row_bytes;
        Some(match self.is_halved {
            true => self.bytes[row_start + column / 2] >> (4 * (column % 2)) & 15,
            false => self.bytes[row_start + column],
        })
    }
}

fn halve(entries: &[u8], out: &mut [u8]) {
    for (out, pair) in out.iter_mut().zip(entries.chunks(2)) {
        *out = pair[0] | pair.get(1).map_or(0, |high| high << 4);
    }
}

fn zeros(length: usize) -> Option<Vec<u8>> {
    // The system may grant more than it has, and kill the process when the pages are touched.
    if free_memory().is_some_and(|free| length as u64 > free) {
        return None;
    }
    let mut bytes = huge_vec(length).ok()?;
    bytes.resize(length, 0);
    Some(bytes)
}
