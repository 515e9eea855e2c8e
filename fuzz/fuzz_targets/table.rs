//! A changed table file gives the right answers or errors. With its checksums made valid again it may give anything
//! but a panic, and the deep check passes it only if all its answers are right.
#![no_main]

use kauri_solver::{Position, Side, Tables};
use kauri_tablebase::{HEADER_BYTES, Header, Kind, Probe, SIDE, TableId, bands, index_entry};
use kauri_tablegen::{Depth, Verifier};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../data/format-v1");

fn id() -> TableId {
    TableId::new(2, 1).unwrap()
}

fn positions() -> impl Iterator<Item = Position> {
    let boards = (0..id().rows()).flat_map(|row| (0..id().columns()).map(move |column| id().board(row, column)));
    boards.map(|board| Position::from_board(board, [30, 29], Side::South))
}

static RIGHT: LazyLock<Vec<Option<Probe>>> = LazyLock::new(|| {
    let tables = Tables::open(FIXTURE).unwrap();
    positions().map(|position| tables.probe(&position).unwrap()).collect()
});

/// A copy of the fixture, to be changed.
static DIR: LazyLock<PathBuf> = LazyLock::new(|| {
    let dir = std::env::temp_dir().join(format!("kauri-fuzz-{}", std::process::id()));
    std::fs::create_dir_all(&dir).unwrap();
    for file in std::fs::read_dir(FIXTURE).unwrap().flatten() {
        std::fs::copy(file.path(), dir.join(file.file_name())).unwrap();
    }
    dir
});

fn number<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

/// Makes the checksums valid, as far as the fields still say where things are.
fn repair(bytes: &mut [u8], kind: Kind) -> Option<()> {
    let (fields, checksum) = bytes.get_mut(..HEADER_BYTES)?.split_last_chunk_mut()?;
    *checksum = crc32fast::hash(fields).to_le_bytes();
    let mut header = Header::from_bytes(bytes).ok()?;
    header.file_bytes = bytes.len() as u64;
    for (plane, section) in kind.planes(id()).into_iter().zip(&mut header.sections) {
        let model = bytes.get(section.start as usize..)?.get(..section.model_bytes as usize)?;
        section.model_checksum = crc32fast::hash(model);
        assert!(id().columns() <= SIDE, "each band has one block");
        for band in 0..bands(id()) {
            let record = section.record(id(), band) as usize;
            let first = u64::from_le_bytes(number(bytes, record)?) as usize;
            let end = u32::from_le_bytes(number(bytes, record + 8)?) as usize;
            let entry = index_entry(id(), plane, band, 0, end, bytes.get(first..)?.get(..end)?);
            bytes.get_mut(record + 8..record + 16)?.copy_from_slice(&entry);
        }
    }
    bytes[..HEADER_BYTES].copy_from_slice(&header.to_bytes());
    Some(())
}

/// Which files to change, whether to repair them, a length to cut them to, and the bytes to set.
type Change = ([bool; 2], bool, Option<u16>, Vec<(u16, u8)>);

libfuzzer_sys::fuzz_target!(|change: Change| {
    let (chosen, repaired, length, edits) = change;
    for (kind, chosen) in [Kind::Values, Kind::Distances].into_iter().zip(chosen) {
        let mut bytes = std::fs::read(kind.path(Path::new(FIXTURE), id())).unwrap();
        if chosen {
            let all = bytes.len();
            edits.iter().for_each(|&(at, byte)| bytes[usize::from(at) % all] = byte);
            bytes.truncate(length.map_or(all, usize::from));
            repaired.then(|| repair(&mut bytes, kind));
        }
        std::fs::write(kind.path(&DIR, id()), bytes).unwrap();
    }
    let passed = Verifier::new(&DIR, Depth::Deep, None).check(id(), &|_| {}).unwrap().faults.is_empty();
    let _ = kauri_tablebase::TableStats::read_all(&DIR);
    let packed = Tables::open(&*DIR).unwrap();
    let unpacked = Tables::open(&*DIR).unwrap();
    assert!(unpacked.unpack_with_distances(2, 1).is_ok() || !passed);
    for (number, (position, right)) in positions().zip(RIGHT.iter()).enumerate().step_by(7) {
        let tables = [&packed, &unpacked][number % 2];
        match tables.probe(&position) {
            Ok(found) => assert!(found == *right || (repaired && !passed)),
            Err(_) => assert!(!passed),
        }
        if number % 5 == 0 {
            assert!(tables.analyse(&position).is_ok() || !passed);
        }
    }
});
