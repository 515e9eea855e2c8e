//! Checking tables: their files, their content hash, and their entries against the rules.

mod deep;
mod entry;
mod files;

pub(crate) use files::{Files, check_written, first_fault};

use crate::published;
use entry::check_board;
use kauri_rules::shown;
use kauri_system::free_memory;
use kauri_tablebase::{BAND, FileFault, Kind, TableError, TableFile, TableId, Tablebase, bands};
use std::path::{Path, PathBuf};

/// What a deep check may take where the system does not say what is free.
const FALLBACK_MEMORY: u64 = 4 << 30;
/// The program and its models.
const FIXED_MEMORY: usize = 40 << 20;
/// The pages of the files that probes touch before those are given back.
const SAMPLE_MEMORY: u64 = 128 << 20;
/// What checking a board against the rules costs, in boards decoded: in order, and at random.
const DEEP_COST: u64 = 3;
const SAMPLE_COST: u64 = 1000;

/// What it takes to decode a table on the current rayon pool: some bands for each thread, and their pages.
fn decoding_memory(id: TableId) -> u64 {
    (FIXED_MEMORY + rayon::current_num_threads() * 16 * BAND * id.columns()) as u64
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
    /// The content hash, if both files are there and have the content that goes with it.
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
            Depth::Deep => deep::least_memory(id, self.stored_rows(id)),
        }
    }

    /// The rows that a table's values store; all, if they cannot be read.
    fn stored_rows(&self, id: TableId) -> usize {
        match TableFile::open(&self.dir, id, Kind::Values) {
            Ok(Some(file)) => (0..bands(id)).map(|band| file.stored_rows(band).count()).sum(),
            _ => id.rows(),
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
            let progress = |work: u64| progress(2 * work);
            let checked = self.intact(id, Kind::Values).and_then(|values| files::check_alone(&values, &progress));
            let faults = checked.err().into_iter().collect();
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

    /// A file that passes all its checksums.
    fn intact(&self, id: TableId, kind: Kind) -> Result<TableFile, TableError> {
        let file = TableFile::require(&self.dir, id, kind)?;
        files::check_checksums(&file)?;
        Ok(file)
    }

    fn find_faults(&self, id: TableId, memory: u64, progress: &(dyn Fn(u64) + Sync)) -> Verdict {
        let mut verdict = Verdict { faults: Vec::new(), hash: None, published: published::has(id), boards_checked: 0 };
        let files = match (self.intact(id, Kind::Values), self.intact(id, Kind::Distances)) {
            (Ok(values), Ok(distances)) => Files { values, distances },
            (values, distances) => {
                return Verdict { faults: values.err().into_iter().chain(distances.err()).collect(), ..verdict };
            }
        };
        if let Err(fault) = files.distances.check_pair(&files.values) {
            return Verdict { faults: vec![fault], ..verdict };
        }
        let content = files::check_content(&files, progress);
        verdict.hash = content.is_ok().then(|| files.values.header().summary.hash.to_string());
        match self.check_rules(&files, memory, progress) {
            Ok(boards) => verdict.boards_checked = boards,
            Err(fault) => verdict.faults.push(fault),
        }
        verdict.faults.extend(content.err());
        verdict.faults.dedup_by_key(|fault| fault.summary());
        verdict
    }

    /// Returns the number of boards checked.
    fn check_rules(&self, files: &Files, memory: u64, progress: &(dyn Fn(u64) + Sync)) -> Result<u64, TableError> {
        let id = files.values.header().id;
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
                        check_board(&tables, files, &id.board_at(rng.u64(..id.boards())))?;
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

/// The error for a table file that should be in `dir` and is not.
fn missing(dir: &Path, id: TableId, kind: Kind) -> TableError {
    FileFault::Missing.at(&kind.path(dir, id), id)
}
