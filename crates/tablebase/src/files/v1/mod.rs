//! Reading format version 1, which stores the values of all boards, and the distances of the favoured ones.

mod rans;
mod tile;

use crate::error::FileFault;
use crate::format::{BAND, Header, Kind};
use crate::index::{COLUMNS, ROWS, TableId};
use memmap2::Mmap;
use rans::Model;
use std::ops::Range;
use std::sync::OnceLock;
use tile::{BLANK, DISTANCE_CONTEXTS, Run, SIDE, Tile};

/// One file of a table, whose header has been checked.
pub struct Reader {
    pub map: Mmap,
    pub header: Header,
    /// The columns of each tile of a row.
    strips: Vec<Run>,
    /// One for each section.
    models: Vec<OnceLock<Model>>,
}

/// The number of tiles from top to bottom.
fn tile_rows(id: TableId) -> usize {
    id.rows().div_ceil(SIDE)
}

/// The length of the index record of a row of tiles: the offset of its first block, and an entry for each.
fn record_bytes(id: TableId) -> usize {
    8 + 8 * id.columns().div_ceil(SIDE)
}

impl Reader {
    pub fn new(map: Mmap, header: Header) -> Result<Reader, FileFault> {
        let id = header.id;
        header.check_sections((tile_rows(id) * record_bytes(id)) as u64)?;
        let strips = (0..id.columns().div_ceil(SIDE)).map(|strip| Run::new(COLUMNS, id.seeds(), strip)).collect();
        let models = header.sections().iter().map(|_| OnceLock::new()).collect();
        Ok(Reader { map, header, strips, models })
    }

    fn rows(&self, tile_row: usize) -> Run {
        Run::new(ROWS, self.header.id.cowries(), tile_row)
    }

    /// The rows of tiles that some bands have.
    fn tile_rows_of(&self, bands: Range<usize>) -> Range<usize> {
        bands.start * BAND / SIDE..tile_rows(self.header.id).min(bands.end * BAND / SIDE)
    }

    fn model(&self, number: usize) -> Result<&Model, FileFault> {
        if let Some(model) = self.models[number].get() {
            return Ok(model);
        }
        let section = &self.header.sections()[number];
        let packed = &self.map[section.start as usize..section.index_start() as usize];
        let symbols = section.symbols as usize;
        let contexts = if self.header.kind == Kind::Values { symbols.pow(4) } else { DISTANCE_CONTEXTS };
        let is_intact = crc32fast::hash(packed) == section.model_checksum;
        match is_intact.then(|| Model::unpack(contexts, symbols, packed)).flatten() {
            Some(model) => Ok(self.models[number].get_or_init(|| model)),
            None => Err(FileFault::Damaged(format!("the model of section {number} fails its checks"))),
        }
    }

    fn bad_block(&self, section: usize, tile_row: usize, strip: usize, fault: &str) -> FileFault {
        FileFault::Damaged(format!("block {} of section {section} {fault}", tile_row * self.strips.len() + strip))
    }

    fn record_start(&self, section: usize, tile_row: usize) -> usize {
        self.header.sections()[section].index_start() as usize + tile_row * record_bytes(self.header.id)
    }

    /// Where a block lies, once its checksum holds.
    fn block(&self, section: usize, tile_row: usize, strip: usize) -> Result<Range<usize>, FileFault> {
        let id = self.header.id;
        let (words, _) = self.map[self.record_start(section, tile_row)..][..record_bytes(id)].as_chunks();
        let word = |at: usize| u64::from_le_bytes(words[at]);
        let first = usize::try_from(word(0)).unwrap_or(usize::MAX);
        let start = if strip == 0 { 0 } else { word(strip) as u32 as usize };
        let end = word(strip + 1) as u32 as usize;
        let place = first.saturating_add(start)..first.saturating_add(end);
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(&[id.cowries(), id.seeds(), self.header.kind as u8 + section as u8]);
        checksum.update(&(tile_row as u32).to_le_bytes());
        checksum.update(&(strip as u32).to_le_bytes());
        let block = self.map.get(place.clone()).inspect(|block| checksum.update(block));
        if block.is_none() || u64::from(checksum.finalize()) != word(strip + 1) >> 32 {
            return Err(self.bad_block(section, tile_row, strip, "fails its checksum"));
        }
        Ok(place)
    }

    /// Checks the checksums of some bands in every section, and that no byte lies between their blocks.
    pub fn check_bands(&self, bands: Range<usize>) -> Result<(), FileFault> {
        let all = tile_rows(self.header.id);
        let wanted = self.tile_rows_of(bands);
        let last_strip = self.strips.len() - 1;
        for section in 0..self.models.len() {
            self.model(section)?;
            let mut end = match wanted.start {
                0 => self.record_start(section, all),
                first => self.block(section, first - 1, last_strip)?.end,
            };
            for tile_row in wanted.clone() {
                for strip in 0..=last_strip {
                    let place = self.block(section, tile_row, strip)?;
                    if place.start != end {
                        return Err(self.bad_block(section, tile_row, strip, "is out of place"));
                    }
                    end = place.end;
                }
            }
            let next = self.header.sections().get(section + 1).map_or(self.header.file_bytes, |next| next.start);
            if wanted.end == all && end as u64 != next {
                return Err(FileFault::Damaged(format!("section {section} does not end where the next begins")));
            }
        }
        Ok(())
    }

    fn value_tile(&self, rows: &Run, strip: usize) -> Result<Tile, FileFault> {
        let block = &self.map[self.block(0, rows.number, strip)?];
        let tile =
            tile::decode_values(self.model(0)?, self.header.id.values().into(), block, rows, &self.strips[strip]);
        tile.ok_or_else(|| self.bad_block(0, rows.number, strip, "cannot be decoded"))
    }

    /// The distances of the boards of a tile that have a favourable `value`.
    fn distance_tile(&self, value: u8, rows: &Run, strip: usize, values: &Tile) -> Result<Tile, FileFault> {
        let section = usize::from(self.header.id.values() - 1 - value);
        let block = &self.map[self.block(section, rows.number, strip)?];
        let tile = tile::decode_distances(self.model(section)?, block, rows, values, value);
        tile.ok_or_else(|| self.bad_block(section, rows.number, strip, "cannot be decoded"))
    }

    /// The values of the tile that has a board.
    pub fn values_around(&self, row: usize, column: usize) -> Result<ValueTile, FileFault> {
        let rows = self.rows(row / SIDE);
        let tile = self.value_tile(&rows, column / SIDE)?;
        Ok(ValueTile { value: tile[row % SIDE + 1][column % SIDE + 1], rows, tile })
    }

    /// The distance of a board, if it is favoured.
    pub fn distance(&self, around: &ValueTile, row: usize, column: usize) -> Result<Option<u8>, FileFault> {
        if !self.header.id.is_favourable(around.value) {
            return Ok(None);
        }
        let tile = self.distance_tile(around.value, &around.rows, column / SIDE, &around.tile)?;
        Ok(Some(tile[row % SIDE + 1][column % SIDE + 1]))
    }

    /// Decodes a band of values into `out`, whose rows begin `stride` apart.
    pub fn read_values(&self, band: usize, out: &mut [u8], stride: usize) -> Result<(), FileFault> {
        for (tile_row, out) in self.tile_rows_of(band..band + 1).zip(out.chunks_mut(SIDE * stride)) {
            let rows = self.rows(tile_row);
            for strip in &self.strips {
                let tile = self.value_tile(&rows, strip.number)?;
                for (row, out) in tile[1..=rows.len].iter().zip(out.chunks_mut(stride)) {
                    out[strip.number * SIDE..][..strip.len].copy_from_slice(&row[1..=strip.len]);
                }
            }
        }
        Ok(())
    }

    /// Decodes a band of distances into `out`, which holds zeros.
    pub fn read_distances(&self, band: usize, values: &[u8], out: &mut [u8]) -> Result<(), FileFault> {
        let id = self.header.id;
        let width = id.columns();
        let halves = values.chunks(SIDE * width).zip(out.chunks_mut(SIDE * width));
        for (tile_row, (values, out)) in self.tile_rows_of(band..band + 1).zip(halves) {
            let rows = self.rows(tile_row);
            for strip in &self.strips {
                let first = strip.number * SIDE;
                let mut value_tile = BLANK;
                for (row, values) in value_tile[1..].iter_mut().zip(values.chunks(width)) {
                    row[1..=strip.len].copy_from_slice(&values[first..][..strip.len]);
                }
                for value in (0..id.values()).filter(|&value| id.is_favourable(value)) {
                    let tile = self.distance_tile(value, &rows, strip.number, &value_tile)?;
                    for (row, out) in tile[1..].iter().zip(out.chunks_mut(width)) {
                        out[first..].iter_mut().zip(&row[1..]).for_each(|(out, distance)| *out |= distance);
                    }
                }
            }
        }
        Ok(())
    }
}

/// The value of a board, with those that its distance is decoded by.
pub struct ValueTile {
    pub value: u8,
    rows: Run,
    tile: Tile,
}
