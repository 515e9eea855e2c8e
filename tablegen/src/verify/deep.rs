//! Checking every entry of a table by whole rows, in as much memory as there is.
//!
//! The rows are taken in slices, and the table is streamed twice for each, but for the bands that no move links to it:
//!
//! 1. Every row offers its stored values and distances to the slice's boards that have a move to it. That gives those
//!    boards their values, and the distances that are not stored.
//! 2. The slice's values are compared with the stored ones. Every favourable board looks at its moves into the slice:
//!    none may be quicker than its stored distance, and over all slices one must match it.
//!
//! [`check_board`] is the plain twin, and words each fault.

use super::entry::{Probes, check_board};
use super::moves::{Kind, Moves};
use super::{Decoded, GROUP, decode, decoding_memory, open_files, rows_of};
use kauri_system::huge_vec;
use kauri_tablebase::{DISTANCES, SIDE, TableError, TableFile, TableId, Tablebase, even_position};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// The number of a value, above 9 bits of distance. For a favourable value those are 1 if a capture keeps it, else 0.
type Key = u16;
const VALUE_SHIFT: u32 = 9;
const DISTANCE_BITS: Key = (1 << VALUE_SHIFT) - 1;

/// The boards whose moves are held against the plain rules in each check.
const SAMPLE: usize = 20_000;
/// More slices than this would take too long, whatever the memory.
const MOST_SLICES: u64 = 32;

/// A move from a row of the slice.
#[derive(Clone, Copy)]
struct Edge {
    target: u32,
    source: u32,
    kind: Kind,
}

impl Edge {
    fn band(&self) -> usize {
        self.target as usize / SIDE
    }
}

struct Check<'a> {
    id: TableId,
    files: &'a [TableFile; 2],
    lower: Vec<TableFile>,
    moves: Moves,
    probes: Tablebase,
    /// Some board failed here although the plain check passes it, so a successor must fail too.
    doubt: AtomicBool,
    progress: &'a (dyn Fn(f64) + Sync),
}

type Histogram = Vec<u64>;

/// The memory that does not shrink with the slices: the decoding, the moves, and a bit for each board.
fn fixed_memory(id: TableId, moves: &Moves) -> u64 {
    decoding_memory(id) + (moves.bytes() + 8 * id.columns().div_ceil(64) * id.rows()) as u64
}

/// The further memory of one slice that has all rows.
fn all_rows_memory(id: TableId) -> u64 {
    let keys = size_of::<Key>() * id.columns();
    let edges = size_of::<Edge>() * 4 * (usize::from(id.seeds()) + 1);
    (id.rows() * (keys + edges + size_of::<Mutex<&[u8]>>())) as u64
}

/// The memory that the smallest slices take.
pub fn least_memory(id: TableId) -> u64 {
    fixed_memory(id, &Moves::new(id)) + all_rows_memory(id).div_ceil(MOST_SLICES)
}

/// Checks all entries of the table in `files`, in `memory` bytes, which are at least [`least_memory`].
/// `progress` is told each share that is done.
pub fn check(
    dir: &std::path::Path,
    files: &[TableFile; 2],
    memory: u64,
    progress: &(dyn Fn(f64) + Sync),
) -> Result<(), TableError> {
    let id = files[0].header().id;
    let lower = id.lower().map(|lower| open_files(dir, lower).map(|[values, _]| values)).collect::<Result<_, _>>()?;
    let moves = Moves::new(id);
    if let Some(board) = moves.check_sample(SAMPLE, &mut fastrand::Rng::new()) {
        let position = even_position(board);
        return Err(files[0]
            .damaged(format!("it cannot be checked: this program sows wrongly in {position}; please report this")));
    }
    let words = id.columns().div_ceil(64);
    let width = id.columns();
    let slices = all_rows_memory(id).div_ceil(memory.saturating_sub(fixed_memory(id, &moves)).max(1)) as usize;
    let rows = id.rows().div_ceil(slices);
    let share = |part: f64| progress(part / (2 * id.rows().div_ceil(rows)) as f64);
    let check = Check { id, files, lower, moves, probes: Tablebase::open(dir)?, doubt: false.into(), progress: &share };

    let mut keys = check.zeros::<Key>(rows * width)?;
    let mut matched = check.zeros::<u64>(id.rows() * words)?;
    let mut histogram = vec![0; usize::from(DISTANCE_BITS) + 1];
    for slice in (0..id.rows()).step_by(rows).map(|first| first..id.rows().min(first + rows)) {
        keys.par_chunks_mut(1 << 20).for_each(|keys| keys.fill(0));
        check.gather(&slice, &mut keys)?;
        add(&mut histogram, check.compare(&slice, &keys, &mut matched)?);
    }
    let unmatched =
        |(_, row): &(usize, &[u64])| row.iter().map(|word| word.count_ones() as usize).sum::<usize>() < width;
    for (row, matched) in matched.chunks(words).enumerate().filter(unmatched) {
        check.confirm(row, |column| matched[column / 64] >> (column % 64) & 1 == 0)?;
    }
    let summary = &files[0].header().summary;
    let longest = check_board(&Probes(&check.probes), files, &id.board_at(summary.longest))?;
    if check.doubt.into_inner() {
        Err(files[0].damaged("its entries do not all follow from their successors".into()))
    } else if histogram[..DISTANCES] != summary.distances || usize::from(longest) != summary.longest_distance() {
        Err(files[0].damaged("the distance statistics in its header are wrong".into()))
    } else {
        Ok(())
    }
}

fn add(all: &mut Histogram, more: Histogram) {
    all.iter_mut().zip(more).for_each(|(all, more)| *all += more);
}

impl Check<'_> {
    fn zeros<T: Default + Clone + Send + Sync>(&self, count: usize) -> Result<Vec<T>, TableError> {
        let short = |_| self.files[0].short_of(count * size_of::<T>());
        let mut zeros = huge_vec(count).map_err(short)?;
        zeros.par_extend(rayon::iter::repeat_n(T::default(), count));
        Ok(zeros)
    }

    /// Decodes some of a sweep's `all` bands, and gives the files' pages back.
    fn decoded(&self, bands: &[usize], all: usize) -> Result<Decoded, TableError> {
        (self.progress)(bands.len() as f64 / all as f64);
        self.files.iter().chain(&self.lower).for_each(TableFile::release_pages);
        decode(self.files, bands)
    }

    /// The key of a move to a board with this value and stored distance.
    #[inline(always)]
    fn offer(&self, value: u8, distance: u8, plies: u16) -> Key {
        let length = if distance > 0 { Key::from(distance) + plies } else { 0 };
        Key::from(self.id.values() - 1 - value) << VALUE_SHIFT | length
    }

    /// Gives each board of the slice the best key among its moves.
    fn gather(&self, slice: &Range<usize>, keys: &mut [Key]) -> Result<(), TableError> {
        let width = self.id.columns();
        let mut edges = Vec::with_capacity(slice.len() * 4 * (usize::from(self.id.seeds()) + 1));
        for source in slice.clone() {
            self.moves.of_row(source, |kind, target| {
                edges.push(Edge { target: target as u32, source: (source - slice.start) as u32, kind })
            });
        }
        edges.par_sort_unstable_by_key(|edge| edge.target);
        let rows: Vec<Mutex<&mut [Key]>> = keys.chunks_mut(width).map(Mutex::new).collect();
        let lower_width: usize = self.id.lower().map(TableId::columns).sum();
        let by_band: Vec<&[Edge]> = edges.chunk_by(|a, b| a.band() == b.band()).collect();
        let offer = |group: &[&[Edge]]| {
            let bands: Vec<usize> = group.iter().map(|edges| edges[0].band()).collect();
            let Decoded { values, distances } = self.decoded(&bands, by_band.len())?;
            let (mut lower, mut offers) = (vec![0; values.len() / width * lower_width], vec![0; width]);
            TableFile::read_side_by_side(&self.lower, &bands, &mut lower)?;
            let alike = |a: &Edge, b: &Edge| (a.target, a.kind.plies()) == (b.target, b.kind.plies());
            for (nth, edges) in
                (0..).zip(group).flat_map(|(nth, edges)| edges.chunk_by(alike).map(move |edges| (nth, edges)))
            {
                let row = nth * SIDE + edges[0].target as usize % SIDE;
                let plies = edges[0].kind.plies();
                let entries = values[row * width..].iter().zip(&distances[row * width..]);
                offers
                    .iter_mut()
                    .zip(entries)
                    .for_each(|(offer, (&value, &distance))| *offer = self.offer(value, distance, plies));
                let lower = &lower[row * lower_width..][..lower_width];
                for edge in edges {
                    let steps = self.moves.steps(edge.kind);
                    let keys = &mut **rows[edge.source as usize].lock().unwrap_or_else(PoisonError::into_inner);
                    let mut raise = |from: u32, key: Key| keys[from as usize] = key.max(keys[from as usize]);
                    steps.quiet.iter().for_each(|&[from, to]| raise(from, offers[to as usize]));
                    for step in &steps.captures {
                        raise(step.from, Key::from(step.ceiling - lower[step.to as usize]) << VALUE_SHIFT | 1);
                    }
                }
            }
            Ok(())
        };
        let faults: Vec<_> = by_band.par_chunks(GROUP).filter_map(|group| offer(group).err()).collect();
        faults.into_iter().next().map_or(Ok(()), Err)
    }

    /// Has the plain check look at the boards of a row that `fails`, unless that is none.
    fn confirm(&self, row: usize, fails: impl Fn(usize) -> bool) -> Result<(), TableError> {
        self.doubt.store(true, Relaxed);
        let mut suspects = (0..self.id.columns()).filter(|&column| fails(column));
        suspects.try_for_each(|column| {
            check_board(&Probes(&self.probes), self.files, &self.id.board(row, column)).map(drop)
        })
    }

    /// Compares the table with the slice's keys. `matched` has a bit for each board whose distance some move gives.
    fn compare(&self, slice: &Range<usize>, keys: &[Key], matched: &mut [u64]) -> Result<Histogram, TableError> {
        let width = self.id.columns();
        let words = self.id.columns().div_ceil(64);
        let keys_of = |row: usize| slice.contains(&row).then(|| &keys[(row - slice.start) * width..][..width]);
        let is_linked = |row: usize| {
            let mut is_linked = slice.contains(&row);
            self.moves.of_row(row, |_, target| is_linked |= slice.contains(&target));
            is_linked
        };
        let all = matched.par_chunks_mut(SIDE * words).enumerate();
        let mut linked: Vec<_> = all.filter(|&(band, _)| rows_of(self.id, &[band]).any(is_linked)).collect();
        let count = linked.len();
        let compare = |group: &mut [(usize, &mut [u64])]| {
            let bands: Vec<usize> = group.iter().map(|&(band, _)| band).collect();
            let matched = group.iter_mut().flat_map(|(_, matched)| matched.chunks_mut(words));
            let Decoded { values, distances } = self.decoded(&bands, count)?;
            let (mut histogram, mut least) = (vec![0; usize::from(DISTANCE_BITS) + 1], vec![0; width]);
            // 1 where a board's distance is matched, and 2 where it fails.
            let mut marks = vec![0u8; 64 * words];
            let entries = values.chunks(width).zip(distances.chunks(width));
            for ((row, matched), (values, distances)) in rows_of(self.id, &bands).zip(matched).zip(entries) {
                let mut plies = 1;
                least.fill(Key::MAX);
                self.moves.of_row(row, |kind, target| {
                    plies = kind.plies();
                    if let Some(keys) = keys_of(target) {
                        let lower =
                            |&[from, to]: &[u32; 2]| least[from as usize] = keys[to as usize].min(least[from as usize]);
                        self.moves.steps(kind).quiet.iter().for_each(lower);
                    }
                });
                for ((mark, &least), (&value, &distance)) in
                    marks.iter_mut().zip(&least).zip(values.iter().zip(distances))
                {
                    let wanted = Key::from(self.id.values() - 1 - value) << VALUE_SHIFT
                        | Key::from(distance).saturating_sub(plies);
                    *mark = u8::from(distance == 0 || least == wanted) | u8::from(distance > 0 && least < wanted) << 1;
                }
                let own = marks.iter_mut().zip(keys_of(row).unwrap_or_default()).zip(values.iter().zip(distances));
                for ((mark, &key), (&value, &distance)) in own {
                    let captures = (distance > 0) & (key & DISTANCE_BITS == 1);
                    *mark |= u8::from(captures)
                        | u8::from((key >> VALUE_SHIFT != value.into()) | (captures & (distance != 1))) << 1;
                    histogram[usize::from(std::hint::select_unpredictable(
                        distance > 0,
                        distance.into(),
                        key & DISTANCE_BITS,
                    ))] += 1;
                }
                for (word, marks) in matched.iter_mut().zip(marks.as_chunks::<64>().0) {
                    // The product gathers the low bit of each byte in the top one.
                    let bits = |eight: &[u8; 8]| {
                        (u64::from_le_bytes(*eight) & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56
                    };
                    *word |= marks.as_chunks().0.iter().rfold(0, |word, eight| word << 8 | bits(eight));
                }
                if marks.iter().fold(0, |any, mark| any | mark) > 1 {
                    self.confirm(row, |column| marks[column] > 1)?;
                }
            }
            Ok(histogram)
        };
        let groups = linked.par_chunks_mut(GROUP).map(compare);
        let mut histogram = vec![0; usize::from(DISTANCE_BITS) + 1];
        // The first fault is the same whatever the threads.
        groups
            .collect::<Vec<Result<_, TableError>>>()
            .into_iter()
            .try_for_each(|more| more.map(|more| add(&mut histogram, more)))?;
        Ok(histogram)
    }
}
