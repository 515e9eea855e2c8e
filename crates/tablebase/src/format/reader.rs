//! Reading one file, wherever its bytes are. Nothing leaves here unless its checksum holds.

use super::band::{BAND, Band};
use super::block::{self, Block, Blocks, OFFSET_BYTES};
use super::bulk::{self, BlockRows, Guesses, copy_columns};
use super::header::{HEADER_BYTES, Header, Kind, Section, VERSION};
use super::model::{Alphabet, Model};
use crate::error::FileFault;
use crate::index::TableId;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

/// The size of a cache line.
const LINE: usize = 64;

/// The bytes of a file: a mapping, a buffer, or pieces that are fetched as they are needed.
///
/// A probe reads the header and the model once, and then ten bytes of the index and one block of a few hundred.
pub trait Source: Sync {
    /// The length of the file.
    fn length(&self) -> u64;

    /// The bytes in a range within that length.
    fn read(&self, range: Range<u64>) -> Result<Cow<'_, [u8]>, FileFault>;
}

impl<Bytes: AsRef<[u8]> + Sync> Source for Bytes {
    fn length(&self) -> u64 {
        self.as_ref().len() as u64
    }

    #[inline]
    fn read(&self, range: Range<u64>) -> Result<Cow<'_, [u8]>, FileFault> {
        Ok(Cow::Borrowed(&self.as_ref()[range.start as usize..range.end as usize]))
    }
}

/// One file of a table, whose header has been checked.
pub struct Reader<S> {
    source: S,
    header: Header,
    section: Section,
    blocks: Blocks,
    model: OnceLock<Model>,
    guesses: OnceLock<Guesses>,
}

#[cold]
fn bad_block(number: usize, fault: &str) -> FileFault {
    FileFault::Damaged(format!("block {number} {fault}"))
}

/// [`Source::read`], for a source that may give too little or too much.
#[inline]
fn read_exactly(source: &impl Source, range: Range<u64>) -> Result<Cow<'_, [u8]>, FileFault> {
    let bytes = source.read(range.clone())?;
    if bytes.len() as u64 != range.end - range.start {
        return Err(FileFault::Damaged(format!("its bytes from {} on are not all there", range.start)));
    }
    Ok(bytes)
}

impl<S: Source> Reader<S> {
    /// Opens what should be this file of this table, in the current format.
    pub fn open(source: S, id: TableId, kind: Kind) -> Result<Reader<S>, FileFault> {
        let start = read_exactly(&source, 0..source.length().min(HEADER_BYTES as u64))?;
        let header = Header::read(&start, source.length(), kind, id)?;
        if header.version() != VERSION {
            return Err(FileFault::Foreign(format!("it has format version {}", header.version())));
        }
        let blocks = Blocks::new(id, kind);
        header.check_sections(blocks.index_bytes())?;
        Ok(Reader {
            source,
            section: header.sections()[0],
            header,
            blocks,
            model: OnceLock::new(),
            guesses: OnceLock::new(),
        })
    }

    /// The header.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// What it reads from.
    pub fn source(&self) -> &S {
        &self.source
    }

    #[inline]
    fn model(&self) -> Result<&Model, FileFault> {
        self.model.get().map_or_else(|| self.load_model(), Ok)
    }

    #[cold]
    fn load_model(&self) -> Result<&Model, FileFault> {
        let bytes = read_exactly(&self.source, self.section.start..self.section.index_start())?;
        let alphabet = Alphabet::new(self.header.kind, self.section.symbols as usize);
        let is_intact = crc32fast::hash(&bytes) == self.section.model_checksum;
        match is_intact.then(|| Model::from_bytes(alphabet, &bytes)).flatten() {
            Some(model) => Ok(self.model.get_or_init(|| model)),
            None => Err(FileFault::Damaged("its model fails its checks".into())),
        }
    }

    /// Where the index says that a block lies.
    #[inline]
    fn place(&self, number: usize) -> Result<Range<u64>, FileFault> {
        let at = self.section.index_start() + (number * OFFSET_BYTES) as u64;
        let offsets = read_exactly(&self.source, at..at + 2 * OFFSET_BYTES as u64)?;
        let start = block::offset_from_bytes(&offsets);
        let end = block::offset_from_bytes(&offsets[OFFSET_BYTES..]);
        if start > end || end - start > block::LONGEST || end > self.header.file_bytes {
            return Err(bad_block(number, "is out of place"));
        }
        Ok(start..end)
    }

    /// Gives `read` the block that has a column of a band.
    #[inline]
    fn with_block<T>(&self, band: usize, column: usize, read: impl FnOnce(Block) -> T) -> Result<T, FileFault> {
        let number = self.blocks.number(band, column);
        let bytes = read_exactly(&self.source, self.place(number)?)?;
        let block = self.blocks.read(number, self.blocks.columns_around(column).len(), &bytes);
        block.map(read).ok_or_else(|| bad_block(number, "fails its checksum"))
    }

    /// The entry of a board, unless its row is not stored.
    #[inline]
    pub fn entry(&self, row: usize, column: usize) -> Result<Option<u8>, FileFault> {
        let band = Band::of(self.header.id, row / BAND);
        let Some(position) = band.stored.position(row % BAND) else { return Ok(None) };
        let model = self.model()?;
        self.with_block(row / BAND, column, |block| {
            Some(model.decode(block.tile(column), &band.parents()[..=position]))
        })
    }

    /// Asks the memory for a board's block, so that the waits for several overlap.
    #[inline]
    pub(crate) fn prefetch(&self, row: usize, column: usize) {
        let place = self.place(self.blocks.number(row / BAND, column));
        let mut touched = Band::of(self.header.id, row / BAND).touch();
        if let Ok(bytes) = place.and_then(|place| self.source.read(place)) {
            touched = bytes.iter().step_by(LINE).chain(bytes.last()).fold(touched, |any, byte| any | byte);
        }
        std::hint::black_box(touched);
    }

    /// Decodes the stored rows of a band into their places in `out`, whose rows begin `stride` apart.
    pub fn read_band(&self, number: usize, out: &mut [u8], stride: usize) -> Result<(), FileFault> {
        let band = Band::of(self.header.id, number);
        let row_starts: Vec<usize> = band.stored.rows().map(|row| row * stride).collect();
        let model = self.model()?;
        let guesses = self.guesses.get_or_init(|| Guesses::new(model));
        let mut rows: BlockRows = [[0; _]; _];
        for columns in self.blocks.of_band().filter(|_| !row_starts.is_empty()) {
            self.with_block(number, columns.start, |block| {
                bulk::decode(guesses, model, &block, band.parents(), &mut rows)
            })?;
            for (row, start) in rows[1..].iter().zip(&row_starts) {
                copy_columns(row, &mut out[*start..][columns.clone()]);
            }
        }
        Ok(())
    }

    /// Checks the checksums of some bands, and that no byte lies outside a block.
    pub fn check_bands(&self, bands: Range<usize>) -> Result<(), FileFault> {
        self.model()?;
        let id = self.header.id;
        let last = self.blocks.number(super::bands(id), 0) - 1;
        if self.place(0)?.start != self.section.index_start() + self.blocks.index_bytes() {
            return Err(bad_block(0, "is out of place"));
        }
        if self.place(last)?.end != self.header.file_bytes {
            return Err(bad_block(last, "is out of place"));
        }
        for band in bands {
            let is_empty = Band::of(id, band).stored.count() == 0;
            for columns in self.blocks.of_band() {
                let number = self.blocks.number(band, columns.start);
                if !is_empty {
                    self.with_block(band, columns.start, |_| {})?;
                } else if !self.place(number)?.is_empty() {
                    return Err(bad_block(number, "is out of place"));
                }
            }
        }
        Ok(())
    }
}
