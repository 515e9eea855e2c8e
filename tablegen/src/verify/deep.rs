//! Checking every entry of a table by whole rows, in as much memory as there is.
//!
//! The bands are taken in slices, and the table is streamed twice for each, but for the bands that no move links to it:
//!
//! 1. The slice is read whole, with the values of the same rows in the lower tables.
//! 2. Every stored board looks at its moves into the slice. None may be better than its entry, and over all slices one
//!    must match it.
//!
//! [`check_board`] is the plain twin, and words each fault.

use super::entry::check_board;
use super::{Files, decoding_memory};
use crate::rows::{self, Key, LowerTables, MoveKind, Moves, Rank, Stored, Table};
use kauri_system::huge_vec;
use kauri_tablebase::{
    BAND, ContentHash, DISTANCES, Summary, TableError, TableId, Tablebase, band_rows, bands, even_position,
};
use rayon::prelude::*;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The boards whose moves are held against the plain rules in each check.
const SAMPLE: usize = 20_000;
/// More slices than this would take too long, whatever the memory.
const MOST_SLICES: u64 = 32;
/// The bits of a board's mark: some move matches its entry, or one is better.
const MATCHED: u8 = 1;
const FAILS: u8 = 2;

/// The memory that does not shrink with the slices: the decoding, the moves, and a bit for so many rows' boards.
fn fixed_memory(id: TableId, stored_rows: usize) -> u64 {
    let moves: usize = id.lower().chain([id]).map(Moves::most_bytes).sum();
    decoding_memory(id) + (moves + 8 * id.columns().div_ceil(64) * stored_rows) as u64
}

/// The further memory of one slice that has all rows.
fn all_rows_memory(id: TableId) -> u64 {
    (id.rows() * (size_of::<Key>() * id.columns() + rows::lower_width(id) + rows::bytes_a_row(id))) as u64
}

/// The memory that the smallest slices take, in a file that stores so many rows.
pub fn least_memory(id: TableId, stored_rows: usize) -> u64 {
    fixed_memory(id, stored_rows) + all_rows_memory(id).div_ceil(MOST_SLICES)
}

/// Some bands, whole.
struct Slice {
    rows: Range<usize>,
    keys: Vec<Key>,
    /// For each row, the values of all lower tables side by side.
    below: Vec<u8>,
}

struct Check<'a> {
    id: TableId,
    files: &'a Files,
    table: Table,
    probes: Tablebase,
    /// Some board failed here although the plain check passes it, so a successor must fail too.
    doubt: AtomicBool,
}

/// Checks all entries of the table in `files`, in `memory` bytes, which are at least [`least_memory`].
/// `progress` is told each share that is done.
pub fn check(dir: &Path, files: &Files, memory: u64, progress: &(dyn Fn(f64) + Sync)) -> Result<(), TableError> {
    let id = files.values.header().id;
    let lower = LowerTables::open(dir, id)?;
    let table = Table::open_with_distances(dir, id)?;
    if let Some(board) = table.moves.check_sample(SAMPLE, &mut fastrand::Rng::new()) {
        let position = even_position(board);
        let fault = format!("it cannot be checked: this program sows wrongly in {position}; please report this");
        return Err(files.values.damaged(fault));
    }
    let check = Check { id, files, table, probes: Tablebase::open(dir)?, doubt: false.into() };

    let words = id.columns().div_ceil(64);
    let stored_rows = |band: usize| check.table.rows_with_values(band).count();
    let spare = memory.saturating_sub(fixed_memory(id, (0..bands(id)).map(stored_rows).sum()));
    let slices = all_rows_memory(id).div_ceil(spare.max(1)) as usize;
    let all_bands = Vec::from_iter(0..bands(id));
    let slices = all_bands.chunks(bands(id).div_ceil(slices));
    let half_a_slice = 0.5 / slices.len() as f64;
    let most_rows = slices.clone().next().map_or(0, |first| first.len() * BAND);
    let keys = check.zeros(most_rows * id.columns())?;
    let mut slice = Slice { rows: 0..0, keys, below: check.zeros(most_rows * rows::lower_width(id))? };
    // For each stored board, whether some move has matched its entry.
    let mut matched: Vec<Vec<u64>> = (0..bands(id)).map(|band| vec![0; stored_rows(band) * words]).collect();
    let mut found = Summary::default();
    for own_bands in slices {
        slice.rows = own_bands[0] * BAND..band_rows(id, own_bands[own_bands.len() - 1]).end;
        slice.keys.par_chunks_mut(1 << 20).for_each(|keys| keys.fill(Key::default()));
        check.table.read(own_bands, slice.keys.chunks_mut(id.columns()))?;
        lower.read(own_bands, &mut slice.below)?;
        found.add(&check.summary(&slice));
        progress(half_a_slice);
        let compare = |(band, matched): (usize, &mut Vec<u64>)| {
            progress(half_a_slice / bands(id) as f64);
            check.compare(&slice, band, matched).err()
        };
        // The first fault is the same whatever the threads.
        matched.par_iter_mut().enumerate().find_map_first(compare).map_or(Ok(()), Err)?;
    }
    check.confirm_unmatched(&matched)?;
    check.header_states(&found)
}

impl Check<'_> {
    fn zeros<T: Default + Clone + Send + Sync>(&self, count: usize) -> Result<Vec<T>, TableError> {
        let short = |_| self.files.values.short_of(count * size_of::<T>());
        let mut zeros = huge_vec(count).map_err(short)?;
        zeros.par_extend(rayon::iter::repeat_n(T::default(), count));
        Ok(zeros)
    }

    /// The content hash and the counts of a slice.
    fn summary(&self, slice: &Slice) -> Summary {
        let id = self.id;
        let width = id.columns();
        let of_band = |(band, keys): (usize, &[Key])| {
            let mut summary = Box::<Summary>::default();
            let mut counts = vec![[0u32; DISTANCES]; id.values().into()];
            let mut values = vec![0; width];
            let mut distances = vec![0; width];
            for (row, keys) in (slice.rows.start + band * BAND..).zip(keys.chunks(width)) {
                for ((value, distance), key) in values.iter_mut().zip(&mut distances).zip(keys) {
                    *value = key.value();
                    *distance = key.distance(id) as u8;
                }
                summary.hash += ContentHash::of_boards(id, row, &values, &distances);
                for (&value, &distance) in values.iter().zip(&distances) {
                    counts[usize::from(value)][usize::from(distance)] += 1;
                }
            }
            for (value, counts) in counts.iter().enumerate() {
                for (distance, &count) in counts.iter().enumerate() {
                    summary.values[value] += u64::from(count);
                    summary.distances[distance] += u64::from(count);
                }
            }
            summary
        };
        let bands = slice.keys[..slice.rows.len() * width].par_chunks(BAND * width).enumerate();
        *bands.map(of_band).reduce(Box::default, |mut all, more| {
            all.add(&more);
            all
        })
    }

    /// Has the plain check look at the boards of a row that are suspect.
    fn confirm(&self, row: usize, is_suspect: impl Fn(usize) -> bool) -> Result<(), TableError> {
        self.doubt.store(true, Relaxed);
        let mut suspects = (0..self.id.columns()).filter(|&column| is_suspect(column));
        suspects.try_for_each(|column| check_board(&self.probes, self.files, &self.id.board(row, column)).map(drop))
    }

    fn confirm_unmatched(&self, matched: &[Vec<u64>]) -> Result<(), TableError> {
        let width = self.id.columns();
        for (band, matched) in matched.iter().enumerate() {
            for (at, matched) in self.table.rows_with_values(band).rows().zip(matched.chunks(width.div_ceil(64))) {
                if matched.iter().map(|word| word.count_ones() as usize).sum::<usize>() < width {
                    self.confirm(band * BAND + at, |column| matched[column / 64] >> (column % 64) & 1 == 0)?;
                }
            }
        }
        Ok(())
    }

    fn header_states(&self, found: &Summary) -> Result<(), TableError> {
        let stated = &self.files.values.header().summary;
        let longest = check_board(&self.probes, self.files, &self.id.board_at(stated.longest))?;
        let fault = if self.doubt.load(Relaxed) {
            "its entries do not all follow from their successors"
        } else if found.hash != stated.hash || found.values != stated.values {
            "with its distances it does not have the content that its header states"
        } else if found.distances != stated.distances || usize::from(longest) != stated.longest_distance() {
            "the distance statistics in its header are wrong"
        } else {
            return Ok(());
        };
        Err(self.files.values.damaged(fault.into()))
    }

    /// Sets each of `best` to the key of its board's best move among `moves`, which lead into the slice.
    fn best_moves(&self, slice: &Slice, moves: &[(MoveKind, usize)], best: &mut [Key], captured: &mut [u8]) {
        let id = self.id;
        let below_width = rows::lower_width(id);
        // First the least key among the successors, and one more than the value of the best capture.
        best.fill(Key::NONE);
        captured.fill(0);
        for &(kind, target) in moves {
            let keys = &slice.keys[(target - slice.rows.start) * id.columns()..][..id.columns()];
            let below = &slice.below[(target - slice.rows.start) * below_width..][..below_width];
            let steps = self.table.moves.steps(kind);
            for step in &steps.quiet {
                best[step.from as usize] = keys[step.to as usize].min(best[step.from as usize]);
            }
            for step in &steps.captures {
                let value = step.ceiling - below[step.to as usize];
                captured[step.from as usize] = captured[step.from as usize].max(value + 1);
            }
        }
        let plies = moves.first().map_or(1, |(kind, _)| kind.plies());
        for (best, &captured) in best.iter_mut().zip(&*captured) {
            let quiet = if *best == Key::NONE { Key::default() } else { best.before(id, plies) };
            let capture = if captured == 0 { Key::default() } else { Key::of_capture(id, captured - 1) };
            *best = quiet.max(capture);
        }
    }

    /// Compares the stored boards of a band with their moves into the slice.
    fn compare(&self, slice: &Slice, band: usize, matched: &mut [u64]) -> Result<(), TableError> {
        let id = self.id;
        let width = id.columns();
        let words = width.div_ceil(64);
        let moves_of = |at: usize| {
            let mut moves = Vec::new();
            self.table.moves.of_row(band * BAND + at, |kind, target| moves.push((kind, target)));
            moves.retain(|(_, target)| slice.rows.contains(target));
            moves
        };
        let stored_rows = self.table.rows_with_values(band);
        let moves: Vec<_> = stored_rows.rows().map(moves_of).collect();
        let is_own = slice.rows.contains(&(band * BAND));
        if !is_own && moves.iter().all(Vec::is_empty) {
            return Ok(());
        }
        let Stored { values, distances } = self.table.stored(band)?;
        let mut best = vec![Key::default(); width];
        let mut captured = vec![0; width];
        let mut marks = vec![0; 64 * words];
        for ((at, moves), matched) in stored_rows.rows().zip(&moves).zip(matched.chunks_mut(words)) {
            let row = band * BAND + at;
            let is_whole = self.table.whole_rows(band).contains(at);
            let entries = Entries { id, is_whole, values: &values[at * width..], distances: &distances[at * width..] };
            if is_own && !is_whole {
                // The slice has filled this row in, which must have changed nothing that is stored.
                entries.mark(&slice.keys[(row - slice.rows.start) * width..][..width], &mut marks);
                if marks[..width].iter().any(|&mark| mark != MATCHED) {
                    self.confirm(row, |column| marks[column] != MATCHED)?;
                }
            } else if moves.is_empty() {
                continue;
            }
            self.best_moves(slice, moves, &mut best, &mut captured);
            entries.mark(&best, &mut marks);
            matched.iter_mut().zip(marks.as_chunks().0).for_each(|(word, marks)| *word |= matched_bits(marks));
            if marks.iter().fold(0, |any, mark| any | mark) & FAILS != 0 {
                self.confirm(row, |column| marks[column] == FAILS)?;
            }
        }
        Ok(())
    }
}

/// What is stored of one row.
struct Entries<'a> {
    id: TableId,
    /// If not, a distance of 0 is one that is not stored.
    is_whole: bool,
    values: &'a [u8],
    distances: &'a [u8],
}

impl Entries<'_> {
    /// Marks each board by how its key compares with its entry, as far as that is stored.
    fn mark(&self, keys: &[Key], marks: &mut [u8]) {
        let entries = self.values.iter().zip(self.distances);
        for ((mark, &key), (&value, &distance)) in marks.iter_mut().zip(keys).zip(entries) {
            let entry = Key::of_entry(self.id, value, distance);
            let key = if self.is_whole || distance > 0 { key } else { key.without_distance() };
            *mark = MATCHED * u8::from(key == entry) + FAILS * u8::from(key > entry);
        }
    }
}

/// The [`MATCHED`] bit of each mark.
fn matched_bits(marks: &[u8; 64]) -> u64 {
    // The product gathers the low bit of each byte in the top one.
    let gather = |eight: u64| (eight & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    marks.as_chunks().0.iter().rfold(0, |word, &eight| word << 8 | gather(u64::from_le_bytes(eight)))
}
