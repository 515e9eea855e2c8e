//! A block is the tiles of one band in up to 32 columns, under one checksum. The index says where each block ends.
//!
//! ```text
//! CRC-32 (4 bytes) | the length of each tile (a byte each) | the tiles
//! ```

use super::band::bands;
use super::header::Kind;
use crate::index::TableId;
use std::ops::Range;

/// The columns of a full block.
pub const COLUMNS: usize = 32;
/// The length of an offset in the index.
pub const OFFSET_BYTES: usize = 5;
const CHECKSUM_BYTES: usize = 4;
/// No block is longer.
pub const LONGEST: u64 = (CHECKSUM_BYTES + COLUMNS * 256) as u64;

pub fn offset_to_bytes(offset: u64) -> impl Iterator<Item = u8> {
    offset.to_le_bytes().into_iter().take(OFFSET_BYTES)
}

#[inline]
pub fn offset_from_bytes(bytes: &[u8]) -> u64 {
    let mut padded = [0; 8];
    padded[..OFFSET_BYTES].copy_from_slice(&bytes[..OFFSET_BYTES]);
    u64::from_le_bytes(padded)
}

/// How the blocks of one file are numbered and checked.
#[derive(Clone, Copy)]
pub struct Blocks {
    columns: usize,
    bands: usize,
    /// Sets this file's checksums apart from those of any other.
    salt: u32,
}

impl Blocks {
    pub fn new(id: TableId, kind: Kind) -> Blocks {
        let salt = crc32fast::hash(&[kind as u8, id.cowries(), id.seeds()]);
        Blocks { columns: id.columns(), bands: bands(id), salt }
    }

    /// The number of the block that has a column of a band.
    #[inline]
    pub fn number(self, band: usize, column: usize) -> usize {
        band * self.columns.div_ceil(COLUMNS) + column / COLUMNS
    }

    /// The columns of the block that has this one.
    #[inline]
    pub fn columns_around(self, column: usize) -> Range<usize> {
        let first = column - column % COLUMNS;
        first..self.columns.min(first + COLUMNS)
    }

    /// The columns of each block of a band.
    pub fn of_band(self) -> impl Iterator<Item = Range<usize>> {
        (0..self.columns).step_by(COLUMNS).map(move |first| self.columns_around(first))
    }

    /// The length of the index: where the first block begins, and where each ends.
    pub fn index_bytes(self) -> u64 {
        (OFFSET_BYTES * (self.number(self.bands, 0) + 1)) as u64
    }

    /// It depends on the block's number too, so a block in the wrong place fails.
    #[inline]
    fn checksum(self, number: usize, content: &[u8]) -> [u8; CHECKSUM_BYTES] {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.salt ^ number as u32);
        hasher.update(content);
        hasher.finalize().to_le_bytes()
    }

    /// Appends a block. `append_tile` appends its tile with a number, and returns that tile's length.
    #[inline(always)]
    pub fn write(
        self,
        number: usize,
        tiles: usize,
        out: &mut Vec<u8>,
        mut append_tile: impl FnMut(usize, &mut Vec<u8>) -> usize,
    ) {
        let start = out.len();
        let content = start + CHECKSUM_BYTES;
        out.resize(content + tiles, 0);
        for at in 0..tiles {
            let length = append_tile(at, out);
            out[content + at] = length.try_into().expect("a tile has at most 128 entries of 15 bits");
        }
        let checksum = self.checksum(number, &out[content..]);
        out[start..content].copy_from_slice(&checksum);
    }

    /// The block with this number and so many tiles, if its checksum holds and its lengths add up.
    #[inline]
    pub fn read(self, number: usize, tiles: usize, bytes: &[u8]) -> Option<Block<'_>> {
        let (checksum, content) = bytes.split_first_chunk()?;
        let (lengths, tiles) = content.split_at_checked(tiles)?;
        let is_sound = self.checksum(number, content) == *checksum && total(lengths) == tiles.len();
        is_sound.then_some(Block { lengths, tiles })
    }
}

#[inline]
fn total(lengths: &[u8]) -> usize {
    lengths.iter().copied().map(u16::from).sum::<u16>().into()
}

/// A block that has passed its checks.
pub struct Block<'a> {
    lengths: &'a [u8],
    tiles: &'a [u8],
}

impl<'a> Block<'a> {
    /// The stream of each column.
    pub fn tiles(&self) -> impl Iterator<Item = &'a [u8]> {
        let mut rest = self.tiles;
        self.lengths.iter().filter_map(move |&length| rest.split_off(..length.into()))
    }

    /// The stream of a column that the block has.
    #[inline]
    pub fn tile(&self, column: usize) -> &'a [u8] {
        let at = column % COLUMNS;
        &self.tiles[total(&self.lengths[..at])..][..self.lengths[at].into()]
    }
}
