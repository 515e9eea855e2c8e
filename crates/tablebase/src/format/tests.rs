use super::*;
use crate::error::FileFault;
use crate::index::{ROWS, TableId};
use crate::summary::Summary;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

fn summary_of(id: TableId) -> Summary {
    let mut summary = Summary::default();
    summary.values[0] = id.boards();
    summary.distances[0] = id.boards();
    summary
}

/// Entries that mostly repeat the one above, as real ones do. One in `surprise` is drawn anew.
fn entries(id: TableId, symbols: u8, surprise: u32, rng: &mut fastrand::Rng) -> Vec<u8> {
    let mut entries = vec![0; id.boards() as usize];
    for at in 0..entries.len() {
        let above = at.checked_sub(id.columns()).filter(|_| rng.u32(..surprise) > 0);
        entries[at] = above.map_or(rng.u8(..symbols), |above| entries[above]);
    }
    entries
}

/// Both decoders must give the entries of the stored rows, and no others.
fn assert_holds(file: Vec<u8>, id: TableId, kind: Kind, entries: &[u8]) {
    let reader = Reader::open(file, id, kind).unwrap();
    reader.check_bands(0..bands(id)).unwrap();
    let width = id.columns();
    for band in 0..bands(id) {
        let mut decoded = vec![u8::MAX; BAND * width];
        reader.read_band(band, &mut decoded, width).unwrap();
        for (row, decoded) in band_rows(id, band).zip(decoded.chunks(width)) {
            let is_stored = 2 * ROWS.unrank(id.cowries(), row)[..6].iter().sum::<u8>() >= id.cowries();
            for column in 0..width {
                let expected = is_stored.then_some(entries[row * width + column]);
                assert_eq!(reader.entry(row, column).unwrap(), expected, "{id} {row} {column}");
                assert_eq!(decoded[column], expected.unwrap_or(u8::MAX), "{id} {row} {column}");
            }
        }
    }
}

#[test]
fn entries_come_back_one_by_one_and_by_bands() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (cowries, seeds) in [(1, 0), (1, 4), (3, 2), (4, 1), (7, 0)] {
        let id = TableId::new(cowries, seeds).unwrap();
        for (kind, symbols) in [(Kind::Values, id.values()), (Kind::Distances, 1), (Kind::Distances, 255)] {
            for surprise in [1, 4, 1000] {
                let entries = entries(id, symbols, surprise, &mut rng);
                assert_holds(Writer::whole_file(id, kind, &summary_of(id), &entries), id, kind, &entries);
            }
        }
    }
}

#[test]
fn a_model_of_other_entries_codes_any_in_runs_of_any_order() {
    let mut rng = fastrand::Rng::with_seed(2);
    let id = TableId::new(6, 1).unwrap();
    let run_boards = 3 * BAND * id.columns();
    // Every symbol is then as unlikely as can be, so the tiles are the longest.
    let entries: Vec<u8> = (0..id.boards()).map(|_| rng.u8(1..)).collect();
    let mut tally = Tally::new(id, Kind::Distances, 255);
    (0..20).for_each(|_| tally.add(0, &vec![0; entries.len()]));
    let writer = Writer::new(tally);
    let mut file = vec![0; writer.runs_start() as usize];
    let mut parts = vec![writer.preface()];
    for (number, run) in entries.chunks(run_boards).enumerate() {
        let mut bytes = Vec::new();
        parts.push(writer.pack(number * 3 * BAND, run, &mut bytes).index(file.len() as u64));
        file.extend(bytes);
    }
    let header = writer.header(&summary_of(id), Default::default(), file.len() as u64);
    parts.push(Placed { offset: 0, bytes: header.to_bytes() });
    parts.iter().rev().for_each(|part| file[part.offset as usize..][..part.bytes.len()].copy_from_slice(&part.bytes));
    assert_holds(file, id, Kind::Distances, &entries);
}

#[test]
fn any_stream_decodes_alike_in_both_decoders() {
    let mut rng = fastrand::Rng::with_seed(3);
    let id = TableId::new(4, 1).unwrap();
    let mut tally = Tally::new(id, Kind::Distances, 99);
    tally.add(0, &entries(id, 100, 3, &mut rng));
    let alphabet = model::Alphabet::new(Kind::Distances, 100);
    let model = model::Model::from_bytes(alphabet, &model::model_bytes(alphabet, &tally.counts)).unwrap();
    let guesses = bulk::Guesses::new(&model);
    let blocks = block::Blocks::new(id, Kind::Distances);
    let parents = band::Band::of(id, 0).parents();
    for _ in 0..50 {
        let mut bytes = Vec::new();
        blocks.write(0, block::COLUMNS, &mut bytes, |_, out| {
            let length = rng.usize(..100);
            out.extend((0..length).map(|_| if rng.bool() { u8::MAX } else { rng.u8(..) }));
            length
        });
        let block = blocks.read(0, block::COLUMNS, &bytes).unwrap();
        let mut rows = [[0; _]; _];
        bulk::decode(&guesses, &model, &block, parents, &mut rows);
        for (column, tile) in block.tiles().enumerate() {
            let count = rng.usize(1..=parents.len());
            assert_eq!(model.decode(tile, &parents[..count]), rows[count][column]);
        }
    }
}

/// A file in pieces of a kilobyte, of which one may be missing.
struct Pieces {
    pieces: Vec<Option<Vec<u8>>>,
    length: u64,
    bytes_read: AtomicU64,
}

impl Source for Pieces {
    fn length(&self) -> u64 {
        self.length
    }

    fn read(&self, range: Range<u64>) -> Result<Cow<'_, [u8]>, FileFault> {
        self.bytes_read.fetch_add(range.end - range.start, Relaxed);
        let byte = |at: u64| self.pieces[at as usize / 1024].as_ref().map(|piece| piece[at as usize % 1024]);
        range.map(byte).collect::<Option<Vec<u8>>>().map(Cow::Owned).ok_or(FileFault::Missing)
    }
}

#[test]
fn a_file_in_pieces_is_read_as_far_as_it_is_there() {
    let id = TableId::new(4, 2).unwrap();
    let entries = entries(id, id.values(), 4, &mut fastrand::Rng::with_seed(4));
    let file = Writer::whole_file(id, Kind::Values, &summary_of(id), &entries);
    let mut pieces: Vec<_> = file.chunks(1024).map(|piece| Some(piece.to_vec())).collect();
    *pieces.iter_mut().nth_back(1).unwrap() = None;
    let reader =
        Reader::open(Pieces { pieces, length: file.len() as u64, bytes_read: 0.into() }, id, Kind::Values).unwrap();
    let mut missing = 0;
    for (board, &expected) in entries.iter().enumerate().step_by(37) {
        reader.source().bytes_read.store(0, Relaxed);
        match reader.entry(board / id.columns(), board % id.columns()) {
            Ok(found) => assert!(found.is_none_or(|found| found == expected)),
            Err(FileFault::Missing) => missing += 1,
            Err(other) => panic!("{other:?}"),
        }
        assert!(board == 0 || reader.source().bytes_read.load(Relaxed) < 1500, "only the first probe reads the model");
    }
    assert!((1..entries.len() / 37 / 4).contains(&missing), "{missing}");
}
