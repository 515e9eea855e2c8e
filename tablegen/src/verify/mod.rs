//! Checking tables: their files, their content hash, and their entries against the rules.

mod deep;
mod entry;
mod moves;

use crate::published;
use entry::{Probes, check_board};
use kauri_rules::shown;
use kauri_system::free_memory;
use kauri_tablebase::{
    FileFault, Header, Kind, Plane, SIDE, Summary, TableError, TableFile, TableId, Tablebase, add_hashes, bands,
};
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// Bands whose checksums are checked before their pages are given back.
const SWEEP: usize = 256;
/// What a deep check may take where the system does not say what is free.
const FALLBACK_MEMORY: u64 = 4 << 30;
/// Bands that are decoded together.
const GROUP: usize = 16;

/// The program and its models.
const FIXED_MEMORY: usize = 40 << 20;
/// The decoded blocks that probes keep, and the pages of the files that they touch before those are given back.
const SAMPLE_MEMORY: u64 = 128 << 20;

/// What it takes to decode a table on the current rayon pool.
fn decoding_memory(id: TableId) -> u64 {
    (FIXED_MEMORY + rayon::current_num_threads() * 3 * GROUP * SIDE * id.columns()) as u64
}

/// The rows of some bands, one after the other.
struct Decoded {
    values: Vec<u8>,
    /// 0 where none is stored.
    distances: Vec<u8>,
}

fn bands_of_group(id: TableId, group: usize) -> Vec<usize> {
    Vec::from_iter(group * GROUP..bands(id).min((group + 1) * GROUP))
}

/// `bands` are in rising order.
fn decode_values(file: &TableFile, bands: &[usize]) -> Result<Vec<u8>, TableError> {
    let id = file.header().id;
    let mut values = vec![0; rows_of(id, bands).count() * id.columns()];
    file.read_value_bands(bands, &mut values, id.columns())?;
    Ok(values)
}

/// `bands` are in rising order.
fn decode([value_file, distance_file]: &[TableFile; 2], bands: &[usize]) -> Result<Decoded, TableError> {
    let id = value_file.header().id;
    let values = decode_values(value_file, bands)?;
    let mut distances = Vec::with_capacity(values.len());
    for (&band, values) in bands.iter().zip(values.chunks(SIDE * id.columns())) {
        distances.extend(distance_file.read_distances(band, values)?);
    }
    Ok(Decoded { values, distances })
}

fn rows_of(id: TableId, bands: &[usize]) -> impl Iterator<Item = usize> {
    bands.iter().flat_map(move |band| band * SIDE..id.rows().min((band + 1) * SIDE))
}

/// Both files of a table, if they belong together and claim the published content.
pub(crate) fn open_pair(dir: &Path, id: TableId) -> Result<[TableFile; 2], TableError> {
    let files = open_files(dir, id)?;
    check_published(&files[0], &files[0].header().summary)?;
    Ok(files)
}

fn open_files(dir: &Path, id: TableId) -> Result<[TableFile; 2], TableError> {
    let values = TableFile::require(dir, id, Kind::Values)?;
    let distances = TableFile::require(dir, id, Kind::Distances)?;
    distances.check_pair(&values)?;
    Ok([values, distances])
}

fn check_published(values: &TableFile, summary: &Summary) -> Result<(), TableError> {
    match published::hash(values.header().id).filter(|&expected| expected != summary.hash_text()) {
        Some(expected) => Err(values.damaged(format!(
            "with its distances it has the content hash {}, not the published {expected}",
            summary.hash_text()
        ))),
        None => Ok(()),
    }
}

/// The first error of `check` over `0..count`, whatever the threads.
fn first_fault(count: usize, check: impl Fn(usize) -> Result<(), TableError> + Sync) -> Result<(), TableError> {
    (0..count).into_par_iter().find_map_first(|at| check(at).err()).map_or(Ok(()), Err)
}

fn check_checksums(file: &TableFile) -> Result<(), TableError> {
    let bands = bands(file.header().id);
    first_fault(bands.div_ceil(SWEEP), |sweep| {
        let checked = file.check_blocks(sweep * SWEEP..bands.min((sweep + 1) * SWEEP));
        file.release_pages();
        checked
    })
}

/// Checks every checksum of a table, without decoding it.
pub(crate) fn check_files(dir: &Path, id: TableId) -> Result<(), TableError> {
    open_pair(dir, id)?.iter().try_for_each(check_checksums)
}

/// Checks every checksum in the sections written so far.
pub(crate) fn check_unfinished(path: &Path, header: &Header) -> Result<(), TableError> {
    check_checksums(&TableFile::open_unfinished(path, header)?)
}

/// Checks that a file that was just written has this header, and passes every checksum.
pub(crate) fn check_written(path: &Path, header: &Header) -> Result<(), TableError> {
    let file = TableFile::open_at(path.to_owned(), header.id, header.kind)?;
    if file.header() != header {
        return Err(file.damaged("its header is not the one that was written".into()));
    }
    check_checksums(&file)
}

/// How far to check a table's entries against the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Not at all: structure, checksums and content hash only.
    Files,
    /// This many random boards of each table.
    Sample {
        /// How many.
        boards: u64,
        /// The same seed draws the same boards.
        seed: u64,
    },
    /// Every board.
    Deep,
}

/// What checking one table found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// Each names its file, and its position where there is one.
    pub faults: Vec<TableError>,
    /// The hash of the decoded content, if the files could be read and there are distances.
    pub hash: Option<String>,
    /// Whether a published hash exists to compare it with.
    pub published: bool,
    /// The boards found to agree with the rules; 0 after a fault among them.
    pub boards_checked: u64,
}

/// Checks the tables of one directory, on the current rayon pool.
pub struct Verifier {
    dir: PathBuf,
    depth: Depth,
    preferred_memory: u64,
    most_memory: Option<u64>,
}

impl Verifier {
    /// A check takes up to `memory` bytes. By default that is two thirds of what is free, or all of it if need be.
    pub fn new(dir: &Path, depth: Depth, memory: Option<u64>) -> Verifier {
        let free = free_memory();
        let preferred_memory = memory.or(free.map(|free| free / 3 * 2)).unwrap_or(FALLBACK_MEMORY);
        Verifier { dir: dir.to_owned(), depth, preferred_memory, most_memory: memory.or(free) }
    }

    /// The most memory that a check may take, if known.
    pub fn most_memory(&self) -> Option<u64> {
        self.most_memory
    }

    /// The least memory in which a table can be checked.
    pub fn least_memory(&self, id: TableId) -> u64 {
        match self.depth {
            Depth::Files => decoding_memory(id),
            Depth::Sample { .. } => decoding_memory(id) + SAMPLE_MEMORY,
            Depth::Deep => deep::least_memory(id),
        }
    }

    /// The tables that have a file here, and those below them, which ought to have.
    ///
    /// With `seeds`, those up to that many instead, for each count of cowries that has a file, or else for 12.
    pub fn tables(&self, seeds: Option<u8>) -> Vec<TableId> {
        let is_present = |id: &TableId| self.has(*id, Kind::Values) || self.has(*id, Kind::Distances);
        let mut tops: Vec<TableId> = TableId::all().filter(is_present).collect();
        if let Some(seeds) = seeds {
            let cowries = if tops.is_empty() { vec![12] } else { tops.iter().map(|top| top.cowries()).collect() };
            tops = cowries.into_iter().filter_map(|cowries| TableId::new(cowries, seeds)).collect();
        }
        TableId::all().filter(|id| tops.iter().any(|top| top.cowries() == id.cowries() && top >= id)).collect()
    }

    fn has(&self, id: TableId, kind: Kind) -> bool {
        kind.path(&self.dir, id).exists()
    }

    /// Whether no table with as many cowries has distances. Such a set is whole.
    fn has_only_values(&self, id: TableId) -> bool {
        !TableId::all().any(|other| other.cowries() == id.cowries() && self.has(other, Kind::Distances))
    }

    /// A message for each file that is named like a table and would never be read as one.
    pub fn strays(&self) -> Vec<String> {
        let names: Vec<String> =
            TableId::all().flat_map(|id| [Kind::Values.name(id), Kind::Distances.name(id)]).collect();
        let mut strays: Vec<String> = (std::fs::read_dir(&self.dir).into_iter().flatten().flatten())
            .filter(|file| file.path().extension().is_some_and(|end| end == "values" || end == "distances"))
            .filter(|file| !names.iter().any(|name| file.file_name() == name.as_str()))
            .map(|file| {
                format!(
                    "{} is never read: tables have names like c12-s04.values\n  rename or remove it",
                    shown(&file.path())
                )
            })
            .collect();
        strays.sort();
        strays
    }

    /// The calls of `progress` for a table add up to about this.
    pub fn work(&self, id: TableId) -> u64 {
        match self.depth {
            Depth::Files => id.boards(),
            Depth::Sample { boards, .. } => id.boards() + SAMPLE_COST * boards,
            Depth::Deep => id.boards() * (1 + DEEP_COST),
        }
    }

    /// Checks one table. An error says that the check could not be made, for want of memory or of distances.
    pub fn check(&self, id: TableId, progress: &(dyn Fn(u64) + Sync)) -> Result<Verdict, TableError> {
        let least = self.least_memory(id);
        if self.most_memory.is_some_and(|most| most < least) {
            return Err(FileFault::NoMemory(least as usize).at(&Kind::Values.path(&self.dir, id), id));
        }
        let mut verdict = if !self.has_only_values(id) {
            self.find_faults(id, self.preferred_memory.max(least), progress)
        } else if self.depth == Depth::Files {
            let faults = check_values_alone(&self.dir, id, progress).err().into_iter().collect();
            Verdict { faults, hash: None, published: false, boards_checked: 0 }
        } else {
            // Values alone can agree with their successors and still be wrong, all round a cycle.
            return Err(missing(&self.dir, id, Kind::Distances));
        };
        match verdict.faults.iter().position(TableError::is_want_of_memory) {
            Some(at) => Err(verdict.faults.swap_remove(at)),
            None => Ok(verdict),
        }
    }

    fn find_faults(&self, id: TableId, memory: u64, progress: &(dyn Fn(u64) + Sync)) -> Verdict {
        let mut verdict =
            Verdict { faults: Vec::new(), hash: None, published: published::hash(id).is_some(), boards_checked: 0 };
        let mut readable = Vec::new();
        for kind in [Kind::Values, Kind::Distances] {
            match TableFile::require(&self.dir, id, kind).and_then(|file| check_checksums(&file).map(|()| file)) {
                Ok(file) => readable.push(file),
                Err(fault) => verdict.faults.push(fault),
            }
        }
        let Ok(files) = <[TableFile; 2]>::try_from(readable) else { return verdict };
        let found = match files[1].check_pair(&files[0]).and_then(|()| content(&files, progress)) {
            Ok(found) => found,
            Err(fault) => return Verdict { faults: vec![fault], ..verdict },
        };
        verdict.hash = Some(found.hash_text());
        match self.check_rules(&files, memory, progress) {
            Ok(boards) => verdict.boards_checked = boards,
            Err(fault) => verdict.faults.push(fault),
        }
        let claimed = &files[0].header().summary;
        verdict.faults.extend(check_published(&files[0], &found).err().or_else(|| {
            ((found.hash, found.values) != (claimed.hash, claimed.values)).then(|| {
                files[0].damaged("with its distances it does not have the content that its header states".into())
            })
        }));
        verdict
    }

    /// Returns the number of boards checked.
    fn check_rules(
        &self,
        files: &[TableFile; 2],
        memory: u64,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<u64, TableError> {
        let id = files[0].header().id;
        match self.depth {
            Depth::Files => Ok(0),
            Depth::Deep => {
                let progress = |share: f64| progress((share * (DEEP_COST * id.boards()) as f64) as u64);
                deep::check(&self.dir, files, memory, &progress).map(|()| id.boards())
            }
            Depth::Sample { boards, seed } => {
                let tables = Tablebase::open(&self.dir)?;
                first_fault(boards.div_ceil(256) as usize, |batch| {
                    let mut rng = fastrand::Rng::with_seed(seed ^ (batch as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
                    let count = (boards - 256 * batch as u64).min(256);
                    for _ in 0..count {
                        check_board(&Probes(&tables), files, &id.board_at(rng.u64(..id.boards())))?;
                    }
                    tables.release_pages();
                    progress(SAMPLE_COST * count);
                    Ok(())
                })?;
                Ok(boards)
            }
        }
    }
}

/// What checking a board against the rules costs, in boards decoded: in order, and at random.
const DEEP_COST: u64 = 3;
const SAMPLE_COST: u64 = 10_000;

/// Decodes a whole table, for its content hash and its value counts.
fn content(files: &[TableFile; 2], progress: &(dyn Fn(u64) + Sync)) -> Result<Summary, TableError> {
    let id = files[0].header().id;
    let group = |group: usize| {
        let bands = bands_of_group(id, group);
        let Decoded { values, distances } = decode(files, &bands)?;
        let (mut summary, mut plane) = (Box::<Summary>::default(), vec![0; id.columns()]);
        for (row, (values, distances)) in
            rows_of(id, &bands).zip(values.chunks(id.columns()).zip(distances.chunks(id.columns())))
        {
            summary.hash = add_hashes(summary.hash, Plane::Values.hash(row, values));
            values.iter().for_each(|&value| summary.values[usize::from(value)] += 1);
            for nth in 0..=id.seeds() {
                let wanted = id.values() - 1 - nth;
                for (entry, (&value, &distance)) in plane.iter_mut().zip(values.iter().zip(distances)) {
                    *entry = if value == wanted { distance } else { 0 };
                }
                summary.hash = add_hashes(summary.hash, Plane::Distances(nth).hash(row, &plane));
            }
        }
        if group.is_multiple_of(4) {
            files.iter().for_each(TableFile::release_pages);
        }
        progress(values.len() as u64);
        Ok(summary)
    };
    let summary =
        (0..bands(id).div_ceil(GROUP)).into_par_iter().map(group).try_reduce(Box::default, |mut all, more| {
            all.hash = add_hashes(all.hash, more.hash);
            all.values.iter_mut().zip(more.values).for_each(|(all, more)| *all += more);
            Ok(all)
        });
    summary.map(|summary| *summary)
}

/// Checks a value file's checksums, and that it decodes to the counts in its header. The content hash covers the
/// distances too, so only the header's claim of it is compared with the published one.
fn check_values_alone(dir: &Path, id: TableId, progress: &(dyn Fn(u64) + Sync)) -> Result<(), TableError> {
    let file = TableFile::require(dir, id, Kind::Values)?;
    let claimed = &file.header().summary;
    check_checksums(&file)?;
    check_published(&file, claimed)?;
    let counts = Mutex::new(Summary::default().values);
    first_fault(bands(id).div_ceil(GROUP), |group| {
        let values = decode_values(&file, &bands_of_group(id, group))?;
        file.release_pages();
        let mut own = Summary::default().values;
        values.iter().for_each(|&value| own[usize::from(value)] += 1);
        let mut counts = counts.lock().unwrap_or_else(PoisonError::into_inner);
        counts.iter_mut().zip(own).for_each(|(all, more)| *all += more);
        progress(values.len() as u64);
        Ok(())
    })?;
    if counts.into_inner().unwrap_or_else(PoisonError::into_inner) != claimed.values {
        return Err(file.damaged("it does not have the values that its header counts".into()));
    }
    Ok(())
}

/// The error for a table file that should be in `dir` and is not.
fn missing(dir: &Path, id: TableId, kind: Kind) -> TableError {
    FileFault::Missing.at(&kind.path(dir, id), id)
}
