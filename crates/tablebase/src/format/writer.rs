//! Turning rows into the bytes of a file. Runs of whole bands are packed apart, in any order and on any machine.
//!
//! Every call takes all rows of its run, one after the other. The entries of rows that are not stored do not matter.

use super::band::{BAND, Band, RowSet};
use super::block::{self, Blocks, COLUMNS, OFFSET_BYTES};
use super::bulk::{BlockRows, copy_columns};
use super::coder::{Encoders, Share};
use super::header::{Body, HEADER_BYTES, Header, Kind, Section};
use super::model::{self, Alphabet, Model};
use crate::index::TableId;
use crate::summary::{ContentHash, Summary};
use std::ops::Range;

/// The entries of one band that is being written.
struct BandEntries<'a> {
    number: usize,
    band: &'static Band,
    stored_rows: Vec<&'a [u8]>,
}

impl BandEntries<'_> {
    /// The bands of a run of rows that begins a band.
    fn split(id: TableId, first_row: usize, entries: &[u8]) -> impl Iterator<Item = BandEntries<'_>> {
        assert!(first_row.is_multiple_of(BAND), "a run of rows begins a band");
        let width = id.columns();
        entries.chunks(BAND * width).zip(first_row / BAND..).map(move |(entries, number)| {
            let band = Band::of(id, number);
            let stored_rows = band.stored.rows().map(|row| &entries[row * width..][..width]).collect();
            BandEntries { number, band, stored_rows }
        })
    }

    /// Calls `each` for every stored row of some columns, with the place of each entry's symbol among those of all
    /// contexts. `rows` is working space.
    #[inline(always)]
    fn each_row(
        &self,
        alphabet: Alphabet,
        columns: Range<usize>,
        rows: &mut BlockRows,
        mut each: impl FnMut(&[u32; COLUMNS]),
    ) {
        for (position, (entries, &parents)) in self.stored_rows.iter().zip(self.band.parents()).enumerate() {
            copy_columns(&entries[columns.clone()], &mut rows[position + 1]);
            let mut slots = alphabet.contexts_of_row(rows, parents);
            for (slot, &symbol) in slots.iter_mut().zip(&rows[position + 1]) {
                *slot = slot.wrapping_mul(alphabet.symbols as u32).wrapping_add(symbol.into());
            }
            each(&slots);
        }
    }
}

/// Appends the blocks of a band, and notes where each ends.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl+bmi2", "x86_64+avx2+bmi2"))]
fn pack_band(writer: &Writer, band: &BandEntries, out: &mut Vec<u8>, ends: &mut Vec<usize>) {
    let mut rows: BlockRows = [[0; _]; _];
    let mut encoders = Encoders::new();
    let last_slot = writer.shares.len().checked_sub(1).expect("there is a symbol");
    for columns in writer.blocks.of_band() {
        if !band.stored_rows.is_empty() {
            encoders.clear();
            band.each_row(
                writer.alphabet,
                columns.clone(),
                &mut rows,
                #[inline(always)]
                |slots| {
                    let mut shares = [Share::default(); COLUMNS];
                    // The limit changes no slot, but spares a check for each.
                    shares
                        .iter_mut()
                        .zip(slots)
                        .for_each(|(share, &slot)| *share = writer.shares[last_slot.min(slot as usize)]);
                    encoders.put(&shares);
                },
            );
            let number = writer.blocks.number(band.number, columns.start);
            writer.blocks.write(number, columns.len(), out, |column, out| encoders.finish(column, out));
        }
        ends.push(out.len());
    }
}

/// What a run of rows adds to the hash of a file's stored rows.
pub fn stored_hash(id: TableId, kind: Kind, first_row: usize, entries: &[u8]) -> ContentHash {
    let mut hash = ContentHash::default();
    for (row, entries) in (first_row..).zip(entries.chunks(id.columns())) {
        if RowSet::stored(id, row / BAND).contains(row % BAND) {
            hash += match kind {
                Kind::Values => ContentHash::of_values(row, entries),
                Kind::Distances => ContentHash::of_distances(row, entries),
            };
        }
    }
    hash
}

/// About the bytes of a file that are not coded entries: its header, its index and the heads of its blocks.
pub fn overhead_bytes(id: TableId) -> u64 {
    let tiles = super::bands(id) * id.columns();
    HEADER_BYTES as u64 + 2 * Blocks::new(id, Kind::Values).index_bytes() + tiles as u64
}

/// Counts of what a sample of a file's rows holds, from which its model is made.
pub struct Tally {
    id: TableId,
    kind: Kind,
    alphabet: Alphabet,
    /// Tallies of the same file are joined by adding these.
    pub counts: Vec<u64>,
}

impl Tally {
    /// An empty tally for a file of a table whose distances go up to `longest_distance`.
    pub fn new(id: TableId, kind: Kind, longest_distance: usize) -> Tally {
        let symbols = if kind == Kind::Values { id.values().into() } else { longest_distance + 1 };
        let alphabet = Alphabet::new(kind, symbols);
        Tally { id, kind, alphabet, counts: vec![0; alphabet.contexts() * symbols] }
    }

    /// Counts a run of rows.
    pub fn add(&mut self, first_row: usize, entries: &[u8]) {
        let mut rows: BlockRows = [[0; _]; _];
        for band in BandEntries::split(self.id, first_row, entries) {
            for columns in Blocks::new(self.id, self.kind).of_band() {
                band.each_row(self.alphabet, columns.clone(), &mut rows, |slots| {
                    slots[..columns.len()].iter().for_each(|&slot| self.counts[slot as usize] += 1);
                });
            }
        }
    }
}

/// Bytes, and where in the file they go.
pub struct Placed {
    /// The offset.
    pub offset: u64,
    /// The bytes.
    pub bytes: Vec<u8>,
}

/// What is to be done once a packed run has its place in the file.
pub struct Packed {
    /// What the run adds to the hash of the stored rows.
    pub hash: ContentHash,
    index_offset: u64,
    /// Where each block ends, counted from the run's start.
    ends: Vec<usize>,
}

impl Packed {
    /// The run's part of the index, if its bytes are written at `offset`.
    pub fn index(&self, offset: u64) -> Placed {
        let bytes = self.ends.iter().flat_map(|&end| block::offset_to_bytes(offset + end as u64)).collect();
        Placed { offset: self.index_offset, bytes }
    }
}

/// Makes the parts of one file. The packed runs go one after the other from [`runs_start`](Self::runs_start) on.
pub struct Writer {
    id: TableId,
    kind: Kind,
    alphabet: Alphabet,
    blocks: Blocks,
    section: Section,
    model: Vec<u8>,
    shares: Vec<Share>,
}

impl Writer {
    /// A writer that suits what was counted. It can write any other entries too.
    pub fn new(Tally { id, kind, alphabet, counts }: Tally) -> Writer {
        let model = model::model_bytes(alphabet, &counts);
        let section = Section {
            start: HEADER_BYTES as u64,
            model_bytes: model.len() as u32,
            model_checksum: crc32fast::hash(&model),
            symbols: alphabet.symbols as u32,
        };
        let shares = Model::from_bytes(alphabet, &model).expect("a model that was just made is sound").shares();
        Writer { id, kind, alphabet, blocks: Blocks::new(id, kind), section, model, shares }
    }

    /// The offset of the first run.
    pub fn runs_start(&self) -> u64 {
        self.section.index_start() + self.blocks.index_bytes()
    }

    /// What lies between the header and the runs' parts of the index.
    pub fn preface(&self) -> Placed {
        let bytes = self.model.iter().copied().chain(block::offset_to_bytes(self.runs_start())).collect();
        Placed { offset: self.section.start, bytes }
    }

    /// The header, once all runs are written. `stored_hash` is the sum of theirs.
    pub fn header(&self, summary: &Summary, stored_hash: ContentHash, file_bytes: u64) -> Header {
        let body = Body::Version2 { section: self.section, stored_hash };
        Header { kind: self.kind, id: self.id, file_bytes, summary: summary.clone(), body }
    }

    /// Appends a run of rows to `out`, which must be empty.
    pub fn pack(&self, first_row: usize, entries: &[u8], out: &mut Vec<u8>) -> Packed {
        let mut ends = Vec::new();
        BandEntries::split(self.id, first_row, entries).for_each(|band| pack_band(self, &band, out, &mut ends));
        let earlier_offsets = 1 + self.blocks.number(first_row / BAND, 0);
        let index_offset = self.section.index_start() + (earlier_offsets * OFFSET_BYTES) as u64;
        Packed { hash: stored_hash(self.id, self.kind, first_row, entries), index_offset, ends }
    }

    /// A whole file in memory, from all rows of its table.
    pub fn whole_file(id: TableId, kind: Kind, summary: &Summary, entries: &[u8]) -> Vec<u8> {
        let mut tally = Tally::new(id, kind, entries.iter().copied().max().unwrap_or(0).into());
        tally.add(0, entries);
        let writer = Writer::new(tally);
        let mut run = Vec::new();
        let packed = writer.pack(0, entries, &mut run);
        let header = writer.header(summary, packed.hash, writer.runs_start() + run.len() as u64);
        [header.to_bytes(), writer.preface().bytes, packed.index(writer.runs_start()).bytes, run].concat()
    }
}
