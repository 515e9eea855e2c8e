//! Looking many boards up at once, so that each block is decoded once.

use crate::error::TableError;
use crate::files::codec::{BLANK, Run, SIDE};
use crate::files::directory::Tablebase;
use crate::files::file::TableFile;
use crate::files::format::Kind;
use crate::files::slot::Look;
#[cfg(target_arch = "x86_64")]
use crate::files::wide_decoder::{FEWEST_TILES, TILES, WideDecoder};
use crate::index::{TableId, locate};
use kauri_rules::{Board, Value};
use rayon::prelude::*;

/// The boards that are located before any of them is read, so that their cache misses overlap.
const AHEAD: usize = 256;
/// A task takes the boards of this many bands.
const BANDS: u16 = 512;

/// A board that waits for its block.
#[derive(Clone, Copy)]
struct Wanted {
    id: TableId,
    band: u16,
    strip: u16,
    row: u8,
    column: u8,
    /// Its place in the batch.
    index: u32,
    /// The number of its value, once that is read.
    number: Option<u8>,
}

impl Wanted {
    /// Sorts by task, then by strip, then by band.
    fn key(&self) -> u64 {
        let task = u64::from(self.id.cowries()) << 24 | u64::from(self.id.seeds()) << 16 | u64::from(self.band / BANDS);
        task << 32 | u64::from(self.strip) << 16 | u64::from(self.band)
    }
}

/// Reads the blocks of one strip that can be decoded side by side, and leaves the others.
#[cfg(target_arch = "x86_64")]
fn read_together<'a>(
    file: &TableFile,
    blocks: &mut Vec<(&'a Run, &'a mut [Wanted])>,
    decoder: &mut Option<WideDecoder>,
) -> Result<(), TableError> {
    let mut full: Vec<_> = blocks.extract_if(.., |(band, _)| decoder.is_some() && band.len == SIDE).collect();
    blocks.extend(full.drain(full.len() - if full.len() % TILES < FEWEST_TILES { full.len() % TILES } else { 0 }..));
    for group in full.chunks_mut(TILES) {
        let Some(decoder) = decoder else { break };
        let bands = std::array::from_fn(|tile| group[tile % group.len()].0);
        let strip = group[0].1[0].strip;
        file.value_tiles(bands, strip.into(), decoder)?;
        for (tile, (_, boards)) in group.iter_mut().enumerate() {
            boards
                .iter_mut()
                .for_each(|board| board.number = Some(decoder.get(tile, board.row.into(), board.column.into())));
        }
    }
    Ok(())
}

/// Reads the boards of one task.
fn read(file: &TableFile, wanted: &mut [Wanted]) -> Result<(), TableError> {
    let id = wanted[0].id;
    let mut tile = BLANK;
    let bands: Vec<std::cell::OnceCell<Run>> = vec![Default::default(); BANDS.into()];
    let band = |number: u16| bands[usize::from(number % BANDS)].get_or_init(|| Run::band(id, number.into()));
    #[cfg(target_arch = "x86_64")]
    let mut decoder = (wanted.len() >= FEWEST_TILES).then(|| WideDecoder::new(id.values())).flatten();
    for of_strip in wanted.chunk_by_mut(|a, b| a.strip == b.strip) {
        let blocks = &mut Vec::from_iter(
            of_strip.chunk_by_mut(|a, b| a.band == b.band).map(|boards| (band(boards[0].band), boards)),
        );
        #[cfg(target_arch = "x86_64")]
        read_together(file, blocks, &mut decoder)?;
        for (band, boards) in blocks {
            file.value_tile(band, boards[0].strip.into(), &mut tile)?;
            boards
                .iter_mut()
                .for_each(|board| board.number = Some(tile[usize::from(board.row) + 1][usize::from(board.column)]));
        }
    }
    Ok(())
}

impl Tablebase {
    /// Sets each of `values` to what [`board_value`](crate::Lookup::board_value) gives for the board with its index, on the
    /// threads of the current rayon pool. There may be at most 2³² of them.
    pub fn board_values(
        &self,
        board: impl Fn(usize) -> Board + Sync,
        values: &mut [Option<Value>],
    ) -> Result<(), TableError> {
        let look_up = |(part, values): (usize, &mut [Option<Value>])| {
            let place =
                |index: usize| Some(board(index)).and_then(|board| Some((TableId::of(&board)?, locate(&board))));
            let places: Vec<_> = (part * AHEAD..).take(values.len()).map(place).collect();
            let mut wanted = Vec::new();
            for ((value, place), index) in values.iter_mut().zip(places).zip((part * AHEAD) as u32..) {
                *value = place.and_then(|(id, (row, column))| Some(id.value(self.unpacked(id)?.value(row, column))));
                if let Some((id, (row, column))) = place.filter(|_| value.is_none()) {
                    let [band, strip] = [row, column].map(|n| (n / SIDE) as u16);
                    let [row, column] = [row, column].map(|n| (n % SIDE) as u8);
                    wanted.push(Wanted { id, band, strip, row, column, index, number: None });
                }
            }
            wanted
        };
        let mut wanted: Vec<Wanted> = values.par_chunks_mut(AHEAD).enumerate().flat_map_iter(look_up).collect();
        wanted.par_sort_unstable_by_key(Wanted::key);
        wanted.par_chunk_by_mut(|a, b| a.key() >> 32 == b.key() >> 32).try_for_each(|task| {
            self.file(task[0].id, Kind::Values, Look::Sparingly)?.map_or(Ok(()), |file| read(file, task))
        })?;
        wanted
            .iter()
            .for_each(|board| values[board.index as usize] = board.number.map(|number| board.id.value(number)));
        Ok(())
    }
}
