//! A changed table file gives the right answers or errors. With its checksums made valid again it may give anything
//! but a panic, and the deep check passes it only if all its answers are right.
#![no_main]

use kauri_solver::{Position, Side, Tables};
use kauri_tablebase::{Body, HEADER_BYTES, Header, Kind, Probe, TableId};
use kauri_tablegen::{Depth, Verifier};
use libfuzzer_sys::arbitrary::{self, Arbitrary};
use std::path::PathBuf;
use std::sync::LazyLock;

fn fixture(version: usize) -> PathBuf {
    format!("{}/../data/format-v{version}", env!("CARGO_MANIFEST_DIR")).into()
}

/// It has one block.
fn id() -> TableId {
    TableId::new(2, 1).unwrap()
}

fn positions() -> impl Iterator<Item = Position> {
    (0..id().boards()).map(|index| Position::from_board(id().board_at(index), [30, 29], Side::South))
}

static RIGHT: LazyLock<Vec<Option<Probe>>> = LazyLock::new(|| {
    let tables = Tables::open(fixture(2)).unwrap();
    positions().map(|position| tables.probe(&position).unwrap()).collect()
});

/// A copy of the fixture, to be changed.
static DIR: LazyLock<PathBuf> = LazyLock::new(|| {
    let dir = std::env::temp_dir().join(format!("kauri-fuzz-{}", std::process::id()));
    std::fs::create_dir_all(&dir).unwrap();
    for file in std::fs::read_dir(fixture(2)).unwrap().flatten() {
        std::fs::copy(file.path(), dir.join(file.file_name())).unwrap();
    }
    dir
});

/// Makes the checksums of the header and the models valid, and that of the block in format version 2.
fn repair(bytes: &mut [u8], kind: Kind) -> Option<()> {
    let (fields, checksum) = bytes.get_mut(..HEADER_BYTES)?.split_last_chunk_mut()?;
    *checksum = crc32fast::hash(fields).to_le_bytes();
    let mut header = Header::from_bytes(bytes).ok()?;
    header.file_bytes = bytes.len() as u64;
    let sections = match &mut header.body {
        Body::Version1(sections) => &mut sections[..],
        Body::Version2 { section, .. } => {
            let block = bytes.get_mut(section.index_start() as usize..)?.get_mut(10..)?;
            let (checksum, content) = block.split_first_chunk_mut()?;
            let mut hasher = crc32fast::Hasher::new_with_initial(crc32fast::hash(&[kind as u8, 2, 1]));
            hasher.update(content);
            *checksum = hasher.finalize().to_le_bytes();
            std::slice::from_mut(section)
        }
    };
    for section in sections {
        section.model_checksum = crc32fast::hash(bytes.get(section.start as usize..section.index_start() as usize)?);
    }
    bytes[..HEADER_BYTES].copy_from_slice(&header.to_bytes());
    Some(())
}

#[derive(Debug, Arbitrary)]
struct Change {
    is_version_1: bool,
    /// Which of the two files to change.
    files: [bool; 2],
    is_repaired: bool,
    cut_to: Option<u16>,
    /// Places counted from the end, and the bytes to put there.
    edits: Vec<(u16, u8)>,
}

libfuzzer_sys::fuzz_target!(|change: Change| {
    for (kind, is_changed) in Kind::BOTH.into_iter().zip(change.files) {
        let mut bytes = std::fs::read(kind.path(&fixture(if change.is_version_1 { 1 } else { 2 }), id())).unwrap();
        if is_changed {
            let all = bytes.len();
            change.edits.iter().for_each(|&(at, byte)| bytes[all - 1 - usize::from(at) % all] = byte);
            bytes.truncate(change.cut_to.map_or(all, usize::from));
            change.is_repaired.then(|| repair(&mut bytes, kind));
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
            Ok(found) => assert!(found == *right || (change.is_repaired && !passed)),
            Err(_) => assert!(!passed),
        }
        if number % 5 == 0 {
            assert!(tables.analyse(&position).is_ok() || !passed);
        }
    }
});
