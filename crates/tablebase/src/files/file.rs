//! One table file, mapped into memory. Nothing leaves here unless its checksum holds.

use crate::error::{FileFault, TableError};
use crate::files::codec::{self, BLANK, Plane, Run, SIDE, Tile};
use crate::files::format::{self, Header, Kind};
use crate::files::rans::Model;
#[cfg(target_arch = "x86_64")]
use crate::files::wide_decoder::{FEWEST_TILES, TILES, WideDecoder};
use crate::index::TableId;
use memmap2::Mmap;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::SystemTime;

/// An open file whose header has been checked.
pub struct TableFile {
    path: PathBuf,
    map: Mmap,
    header: Header,
    strips: Vec<Run>,
    models: Vec<OnceLock<Model>>,
    modified: Option<SystemTime>,
    is_damaged: AtomicBool,
}

impl TableFile {
    /// Opens one file of a table, or gives `None` if it is not in `dir`.
    pub fn open(dir: &Path, id: TableId, kind: Kind) -> Result<Option<TableFile>, TableError> {
        let path = kind.path(dir, id);
        match path.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(source) => return Err(TableError::Io { path, source }),
            // Opening a named pipe would wait for ever.
            Ok(found) if !found.is_file() => {
                return Err(FileFault::Foreign("it is not a plain file".into()).at(&path, id));
            }
            Ok(_) => {}
        }
        TableFile::open_at(path, id, kind).map(Some)
    }

    /// Opens a whole file of a table under any name.
    pub fn open_at(path: PathBuf, id: TableId, kind: Kind) -> Result<TableFile, TableError> {
        TableFile::map(path, id, |bytes| Header::read(bytes, kind, id))
    }

    /// Opens a file that is still being written, with the header that its writer holds.
    pub fn open_unfinished(path: &Path, header: &Header) -> Result<TableFile, TableError> {
        TableFile::map(path.to_owned(), header.id, |bytes| match bytes.len() as u64 >= header.file_bytes {
            true => Ok(header.clone()),
            false => Err(FileFault::Damaged("it is cut short".into())),
        })
    }

    fn map(
        path: PathBuf,
        id: TableId,
        header: impl Fn(&[u8]) -> Result<Header, FileFault>,
    ) -> Result<TableFile, TableError> {
        let io = |source| TableError::Io { path: path.clone(), source };
        let file = std::fs::File::open(&path).map_err(io)?;
        // SAFETY: a build never changes a published file; it renames a new one over it. The manual
        // says that other programs must not write to a table in use.
        let map = unsafe { Mmap::map(&file) }.map_err(io)?;
        let header = header(&map).map_err(|fault| fault.at(&path, id))?;
        let models = header.sections.iter().map(|_| OnceLock::new()).collect();
        let modified = file.metadata().and_then(|file| file.modified()).ok();
        Ok(TableFile { path, map, header, strips: Run::strips(id), models, modified, is_damaged: false.into() })
    }

    /// [`open`](Self::open), with a missing file an error.
    pub fn require(dir: &Path, id: TableId, kind: Kind) -> Result<TableFile, TableError> {
        TableFile::open(dir, id, kind)?.ok_or_else(|| FileFault::Missing.at(&kind.path(dir, id), id))
    }

    /// The header.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The error for damage found in this file.
    pub fn damaged(&self, reason: String) -> TableError {
        self.is_damaged.store(true, Relaxed);
        FileFault::Damaged(reason).at(&self.path, self.header.id)
    }

    /// Whether damage was found in it, and another file has its name now.
    #[inline]
    pub(crate) fn is_repaired(&self) -> bool {
        self.is_damaged.load(Relaxed) && self.path.metadata().is_ok_and(|named| named.modified().ok() != self.modified)
    }

    /// Checks that this distance file was written with these values.
    pub fn check_pair(&self, values: &TableFile) -> Result<(), TableError> {
        if self.header.summary == values.header.summary {
            return Ok(());
        }
        Err(self.damaged(format!("it does not belong to the {} beside it", Kind::Values.name(self.header.id))))
    }

    /// Tells the system that reads are scattered, so that it fetches no more than is asked for.
    pub(crate) fn expect_probes(&self) {
        kauri_system::expect_probes(&self.map);
    }

    /// Takes the pages read so far off this process's memory. They are fetched again when needed.
    pub fn release_pages(&self) {
        // SAFETY: the mapping is a shared one of a file, so the same bytes come back.
        unsafe { kauri_system::release_pages(&self.map) };
    }

    fn section(plane: Plane) -> usize {
        usize::from(plane.number().saturating_sub(1))
    }

    fn model(&self, plane: Plane) -> Result<&Model, TableError> {
        let slot = &self.models[Self::section(plane)];
        let section = &self.header.sections[Self::section(plane)];
        if let Some(model) = slot.get() {
            return Ok(model);
        }
        let packed = &self.map[section.start as usize..][..section.model_bytes as usize];
        let symbols = section.symbols as usize;
        let bytes = 2 * plane.contexts(self.header.id) * Model::stride(symbols);
        let model = Some(packed)
            .filter(|packed| crc32fast::hash(packed) == section.model_checksum)
            .and_then(|packed| zstd::bulk::decompress(packed, bytes).ok())
            .filter(|unpacked| unpacked.len() == bytes)
            .and_then(|unpacked| Model::from_bytes(symbols, &unpacked))
            .ok_or_else(|| self.damaged(format!("the model of section {} fails its checks", Self::section(plane))))?;
        Ok(slot.get_or_init(|| model))
    }

    fn bad_block(&self, plane: Plane, band: usize, strip: usize, fault: &str) -> TableError {
        self.damaged(format!("block {} of section {} {fault}", band * self.strips.len() + strip, Self::section(plane)))
    }

    /// Where a block lies, once its checksum holds.
    fn block(&self, plane: Plane, band: usize, strip: usize) -> Result<Range<usize>, TableError> {
        let id = self.header.id;
        let record = self.header.sections[Self::section(plane)].record(id, band) as usize;
        let (words, _) = self.map[record..][..format::record_bytes(id)].as_chunks::<8>();
        let end = |entry: usize| if entry == 0 { 0 } else { u64::from_le_bytes(words[entry]) as u32 as usize };
        let first = usize::try_from(u64::from_le_bytes(words[0])).unwrap_or(usize::MAX);
        let place = first.saturating_add(end(strip))..first.saturating_add(end(strip + 1));
        match self.map.get(place.clone()) {
            Some(block) if format::index_entry(id, plane, band, strip, end(strip + 1), block) == words[strip + 1] => {
                Ok(place)
            }
            _ => Err(self.bad_block(plane, band, strip, "fails its checksum")),
        }
    }

    /// Checks the checksums of some bands in every plane, and that no byte lies between their blocks.
    pub fn check_blocks(&self, bands: Range<usize>) -> Result<(), TableError> {
        let id = self.header.id;
        let last_strip = self.strips.len() - 1;
        for (number, plane) in self.header.kind.planes(id).into_iter().take(self.models.len()).enumerate() {
            self.model(plane)?;
            let mut end = match bands.start {
                0 => self.header.sections[number].record(id, format::bands(id)) as usize,
                first => self.block(plane, first - 1, last_strip)?.end,
            };
            for (band, strip) in bands.clone().flat_map(|band| (0..=last_strip).map(move |strip| (band, strip))) {
                let place = self.block(plane, band, strip)?;
                if std::mem::replace(&mut end, place.end) != place.start {
                    return Err(self.bad_block(plane, band, strip, "is out of place"));
                }
            }
            let next = self.header.sections.get(number + 1).map_or(self.header.file_bytes, |next| next.start);
            if bands.end == format::bands(id) && end as u64 != next {
                return Err(self.damaged(format!("section {number} does not end where the next begins")));
            }
        }
        Ok(())
    }

    /// Decodes one tile of a value file.
    pub(crate) fn value_tile(&self, band: &Run, strip: usize, tile: &mut Tile) -> Result<(), TableError> {
        let block = &self.map[self.block(Plane::Values, band.number, strip)?];
        let whole =
            codec::decode_values(self.header.id, self.model(Plane::Values)?, block, band, &self.strips[strip], tile);
        whole.then_some(()).ok_or_else(|| self.bad_block(Plane::Values, band.number, strip, "cannot be decoded"))
    }

    /// Decodes the tiles of full bands in one strip of a value file.
    #[cfg(target_arch = "x86_64")]
    pub(crate) fn value_tiles(
        &self,
        bands: [&Run; TILES],
        strip: usize,
        decoder: &mut WideDecoder,
    ) -> Result<(), TableError> {
        let mut blocks = bands.map(|band| (&[][..], band));
        for (block, band) in &mut blocks {
            *block = &self.map[self.block(Plane::Values, band.number, strip)?];
        }
        if decoder.decode(self.header.id.values(), self.model(Plane::Values)?, blocks, &self.strips[strip]) {
            return Ok(());
        }
        // The plain decoder names the block.
        bands.iter().try_for_each(|band| self.value_tile(band, strip, &mut BLANK.clone()))?;
        Err(self.bad_block(Plane::Values, bands[0].number, strip, "cannot be decoded"))
    }

    /// Decodes one tile of a distance file, given the same tile's values.
    pub(crate) fn distance_tile(
        &self,
        nth: u8,
        band: &Run,
        strip: usize,
        values: &Tile,
        tile: &mut Tile,
    ) -> Result<(), TableError> {
        let plane = Plane::Distances(nth);
        let value = self.header.id.values() - 1 - nth;
        let block = &self.map[self.block(plane, band.number, strip)?];
        let whole = codec::decode_distances(self.model(plane)?, block, band, values, value, tile);
        whole.then_some(()).ok_or_else(|| self.bad_block(plane, band.number, strip, "cannot be decoded"))
    }

    /// Decodes a band of a value file. Its rows go to `out`, each `stride` after the one before.
    pub fn read_values(&self, band: usize, out: &mut [u8], stride: usize) -> Result<(), TableError> {
        let band = Run::band(self.header.id, band);
        let mut tile = BLANK;
        for strip in &self.strips {
            self.value_tile(&band, strip.number, &mut tile)?;
            for (row, out) in tile[1..=band.len].iter().zip(out.chunks_mut(stride)) {
                out[strip.range()].copy_from_slice(&row[..strip.len]);
            }
        }
        Ok(())
    }

    /// The error for want of this many bytes of memory.
    pub fn short_of(&self, bytes: usize) -> TableError {
        TableError::OutOfMemory { path: self.path().into(), bytes }
    }

    /// [`read_values`](Self::read_values) for several bands in rising order, which is quicker.
    pub fn read_value_bands(&self, bands: &[usize], out: &mut [u8], stride: usize) -> Result<(), TableError> {
        #[cfg(target_arch = "x86_64")]
        let done = self.read_wide(bands, out, stride)?;
        #[cfg(not(target_arch = "x86_64"))]
        let done = 0;
        (done..bands.len()).try_for_each(|at| self.read_values(bands[at], &mut out[at * SIDE * stride..], stride))
    }

    /// Decodes the first bands side by side, as far as that pays. Returns their number.
    #[cfg(target_arch = "x86_64")]
    fn read_wide(&self, bands: &[usize], out: &mut [u8], stride: usize) -> Result<usize, TableError> {
        let id = self.header.id;
        let mut done = 0;
        let full = &bands[..bands.partition_point(|&band| band < id.rows() / SIDE)];
        let Some(mut decoder) = (full.len() >= FEWEST_TILES).then(|| WideDecoder::new(id.values())).flatten() else {
            return Ok(0);
        };
        for bands in full.chunks(TILES).filter(|bands| bands.len() >= FEWEST_TILES) {
            let runs: Vec<Run> = bands.iter().map(|&band| Run::band(id, band)).collect();
            for strip in &self.strips {
                self.value_tiles(std::array::from_fn(|tile| &runs[tile % runs.len()]), strip.number, &mut decoder)?;
                for y in 0..SIDE {
                    for (row, tile) in decoder.rows(y)[..runs.len()].iter().zip(done..) {
                        out[(tile * SIDE + y) * stride..][strip.range()].copy_from_slice(&row[..strip.len]);
                    }
                }
            }
            done += runs.len();
        }
        Ok(done)
    }

    /// Decodes the same bands of several value files. Each row of `out` has that row of every file in turn.
    pub fn read_side_by_side(files: &[TableFile], bands: &[usize], out: &mut [u8]) -> Result<(), TableError> {
        let stride = files.iter().map(|file| file.header.id.columns()).sum();
        let read = |column: usize, file: &TableFile| {
            file.read_value_bands(bands, &mut out[column..], stride).map(|()| column + file.header.id.columns())
        };
        files.iter().try_fold(0, read).map(drop)
    }

    /// Decodes a band of a distance file, given its values. Boards whose distance is not stored get 0.
    pub fn read_distances(&self, band: usize, values: &[u8]) -> Result<Vec<u8>, TableError> {
        let id = self.header.id;
        let (band, mut tile, mut out) = (Run::band(id, band), BLANK, vec![0; values.len()]);
        for strip in &self.strips {
            let value_tile = spread(values.chunks(id.columns()).map(|row| &row[strip.range()]));
            for nth in 0..=id.seeds() {
                self.distance_tile(nth, &band, strip.number, &value_tile, &mut tile)?;
                for (row, out) in tile[1..].iter().zip(out.chunks_mut(id.columns())) {
                    out[strip.range()].iter_mut().zip(row).for_each(|(out, distance)| *out |= distance);
                }
            }
        }
        Ok(out)
    }
}

/// A tile with these rows.
pub(crate) fn spread<'a>(rows: impl Iterator<Item = &'a [u8]>) -> Tile {
    let mut tile = BLANK;
    tile[1..=SIDE].iter_mut().zip(rows).for_each(|(row, entries)| row[..entries.len()].copy_from_slice(entries));
    tile
}
