//! A table held uncompressed in memory.

use crate::error::TableError;
use crate::files::codec::SIDE;
use crate::files::file::TableFile;
use kauri_system::{free_memory, huge_vec};
use rayon::prelude::*;

/// The bands that are decoded together.
const BANDS: usize = 16;

/// Half a byte a board where the values allow it, else a byte.
pub struct Unpacked {
    bytes: Vec<u8>,
    columns: usize,
    halved: bool,
}

impl Unpacked {
    pub fn new(file: &TableFile) -> Result<Unpacked, TableError> {
        let id = file.header().id;
        let columns = id.columns();
        let halved = id.values() <= 16;
        let band_bytes = (SIDE * columns) >> u8::from(halved);
        let mut bytes = room(file, band_bytes)?;
        bytes.par_chunks_mut(BANDS * band_bytes).enumerate().try_for_each(|(group, out)| {
            let bands = group * BANDS..group * BANDS + out.len() / band_bytes;
            if !halved {
                return file.read_value_bands(&Vec::from_iter(bands), out, columns);
            }
            let mut values = vec![0; 2 * out.len()];
            file.read_value_bands(&Vec::from_iter(bands), &mut values, columns)?;
            out.iter_mut().zip(values.as_chunks().0).for_each(|(out, [low, high])| *out = low | high << 4);
            Ok(())
        })?;
        file.release_pages();
        Ok(Unpacked { bytes, columns, halved })
    }

    #[inline]
    pub fn value(&self, row: usize, column: usize) -> u8 {
        let board = row * self.columns + column;
        if self.halved { self.bytes[board / 2] >> (4 * (board % 2)) & 15 } else { self.bytes[board] }
    }
}

/// The stored distances, a byte a board by row and column.
pub fn distances(values: &TableFile, file: &TableFile) -> Result<Vec<u8>, TableError> {
    let id = file.header().id;
    let mut bytes = room(file, SIDE * id.columns())?;
    bytes.truncate(id.rows() * id.columns());
    bytes.par_chunks_mut(SIDE * id.columns()).enumerate().try_for_each(|(band, out)| {
        values.read_values(band, out, id.columns())?;
        let distances = file.read_distances(band, out)?;
        out.copy_from_slice(&distances);
        Ok(())
    })?;
    [values, file].into_iter().for_each(TableFile::release_pages);
    Ok(bytes)
}

fn room(file: &TableFile, band_bytes: usize) -> Result<Vec<u8>, TableError> {
    let length = file.header().id.rows().div_ceil(SIDE).saturating_mul(band_bytes);
    // The system may grant more than it has, and kill the process when the pages are touched.
    let fits = free_memory().is_none_or(|free| length as u64 <= free);
    let bytes = fits.then(|| huge_vec(length).ok()).flatten();
    let mut bytes = bytes.ok_or_else(|| file.short_of(length))?;
    bytes.resize(length, 0);
    Ok(bytes)
}
