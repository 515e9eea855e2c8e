//! The reader of the current format alone, which is far quicker to fuzz than `table`.
#![no_main]

mod changes;

use changes::{Change, RIGHT, fixture, id, positions};
use kauri_tablebase::{BAND, Kind, Lookup, Reader, ReaderSet};

libfuzzer_sys::fuzz_target!(|change: Change| {
    let [values, distances] = Kind::BOTH.map(|kind| change.file(2, kind));
    for (kind, bytes) in Kind::BOTH.into_iter().zip([&values, &distances]) {
        let Ok(reader) = Reader::open(bytes, id(), kind) else { continue };
        let width = id().columns();
        let mut band = vec![0; BAND * width];
        if reader.check_bands(0..1).and_then(|()| reader.read_band(0, &mut band, width)).is_ok() {
            let alone = |row: usize| reader.entry(row, row % width).unwrap().unwrap_or(0);
            assert!((0..id().rows()).all(|row| alone(row) == band[row * width + row % width]));
        }
    }
    let mut tables = ReaderSet::default();
    for lower in id().lower() {
        tables.add(lower, std::fs::read(Kind::Values.path(&fixture(2), lower)).unwrap(), None).unwrap();
    }
    if tables.add(id(), values, Some(distances)).is_ok() {
        for (position, right) in positions().zip(RIGHT.iter()).step_by(13) {
            assert!(tables.probe(&position).map_or(true, |found| found == *right) || change.is_repaired);
            let _ = tables.best_move(&position);
        }
    }
});
