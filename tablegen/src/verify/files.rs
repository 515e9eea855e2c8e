//! Checking table files without the rules: their checksums, and their content against its hashes.

use crate::published;
use kauri_tablebase::{
    BAND, Body, ContentHash, Header, Kind, Summary, TableError, TableFile, TableId, bands, stored_hash,
};
use rayon::prelude::*;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

/// Bands that are checked before their pages are given back.
const SWEEP: usize = 32;

/// Both files of a table.
pub struct Files {
    pub values: TableFile,
    pub distances: TableFile,
}

impl Files {
    /// The files, if they belong together and claim the published content.
    pub fn open(dir: &Path, id: TableId) -> Result<Files, TableError> {
        let values = TableFile::require(dir, id, Kind::Values)?;
        let distances = TableFile::require(dir, id, Kind::Distances)?;
        distances.check_pair(&values)?;
        check_claims(&values)?;
        check_claims(&distances)?;
        Ok(Files { values, distances })
    }

    /// Checks every checksum, without decoding.
    pub fn check_checksums(&self) -> Result<(), TableError> {
        check_checksums(&self.values)?;
        check_checksums(&self.distances)
    }

    pub fn are_current(&self) -> bool {
        self.values.is_current() && self.distances.is_current()
    }
}

/// The first error of `check` over `0..count`, whatever the threads.
pub fn first_fault(count: usize, check: impl Fn(usize) -> Result<(), TableError> + Sync) -> Result<(), TableError> {
    (0..count).into_par_iter().find_map_first(|at| check(at).err()).map_or(Ok(()), Err)
}

pub fn check_checksums(file: &TableFile) -> Result<(), TableError> {
    let bands = bands(file.header().id);
    first_fault(bands.div_ceil(SWEEP), |sweep| {
        let checked = file.check_bands(sweep * SWEEP..bands.min((sweep + 1) * SWEEP));
        file.release_pages();
        checked
    })
}

/// Checks that a file that was just written has this header, and passes every checksum.
pub fn check_written(path: &Path, header: &Header) -> Result<(), TableError> {
    let file = TableFile::open_at(path.to_owned(), header.id, header.kind)?;
    if file.header() != header {
        return Err(file.damaged("its header is not the one that was written".into()));
    }
    check_checksums(&file)
}

/// Checks that the hashes in a file's header are the published ones.
pub fn check_claims(file: &TableFile) -> Result<(), TableError> {
    match published::mismatch(file.header()) {
        Some(wrong) => {
            Err(file.damaged(format!("it has the content hash {}, not the published {}", wrong.found, wrong.expected)))
        }
        None => Ok(()),
    }
}

/// Adds up what `of_band` finds in each band of some files.
fn survey(
    files: &[&TableFile],
    progress: &(dyn Fn(u64) + Sync),
    of_band: impl Fn(usize, &mut Summary) -> Result<(), TableError> + Sync,
) -> Result<Summary, TableError> {
    let id = files[0].header().id;
    let all = Mutex::new(Summary::default());
    first_fault(bands(id), |band| {
        let mut own = Summary::default();
        of_band(band, &mut own)?;
        all.lock().unwrap_or_else(PoisonError::into_inner).add(&own);
        if band.is_multiple_of(SWEEP) {
            files.iter().for_each(|file| file.release_pages());
        }
        progress((files.len() * BAND * id.columns() / 2) as u64);
        Ok(())
    })?;
    Ok(all.into_inner().unwrap_or_else(PoisonError::into_inner))
}

fn count_values(values: &[u8], summary: &mut Summary) {
    values.iter().for_each(|&value| summary.values[usize::from(value)] += 1);
}

/// Decodes one file, which must have what its header states. Distances of format version 1 cannot be read alone.
pub fn check_alone(file: &TableFile, progress: &(dyn Fn(u64) + Sync)) -> Result<(), TableError> {
    let Header { id, kind, summary, body, .. } = file.header();
    let found = survey(&[file], progress, |band, found| {
        let entries = file.band_entries(band)?;
        match body {
            Body::Version1(_) => count_values(&entries, found),
            Body::Version2 { .. } => found.hash = stored_hash(*id, *kind, band * BAND, &entries),
        }
        Ok(())
    })?;
    match body {
        Body::Version1(_) if found.values != summary.values => {
            Err(file.damaged("it does not have the values that its header counts".into()))
        }
        Body::Version2 { stored_hash, .. } if found.hash != *stored_hash => {
            Err(file.damaged("it does not have the content hash that its header states".into()))
        }
        _ => check_claims(file),
    }
}

/// Decodes both files of a table, which must have what their headers state.
pub fn check_content(files: &Files, progress: &(dyn Fn(u64) + Sync)) -> Result<(), TableError> {
    if files.distances.is_current() {
        check_alone(&files.values, progress)?;
        return check_alone(&files.distances, progress);
    }
    let Header { id, summary, .. } = files.values.header();
    let found = survey(&[&files.values, &files.distances], progress, |band, found| {
        let values = files.values.band_entries(band)?;
        let distances = files.distances.band_distances(band, &values)?;
        count_values(&values, found);
        let rows = values.chunks(id.columns()).zip(distances.chunks(id.columns()));
        for (row, (values, distances)) in (band * BAND..).zip(rows) {
            found.hash += ContentHash::of_boards(*id, row, values, distances);
        }
        Ok(())
    })?;
    if found.hash != summary.hash || found.values != summary.values {
        let fault = "with its distances it does not have the content hash that its header states";
        return Err(files.values.damaged(fault.into()));
    }
    check_claims(&files.values)
}
