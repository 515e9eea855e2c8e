//! A changed table file gives the right answers or errors. With its checksums made valid again it may give anything
//! but a panic, and the deep check passes it only if all its answers are right.
#![no_main]

mod changes;

use changes::{Change, RIGHT, fixture, id, positions};
use kauri_solver::Tables;
use kauri_tablebase::Kind;
use kauri_tablegen::{Depth, Verifier};
use std::path::PathBuf;
use std::sync::LazyLock;

/// A copy of the fixture, to be changed.
static DIR: LazyLock<PathBuf> = LazyLock::new(|| {
    let dir = std::env::temp_dir().join(format!("kauri-fuzz-{}", std::process::id()));
    std::fs::create_dir_all(&dir).unwrap();
    for file in std::fs::read_dir(fixture(2)).unwrap().flatten() {
        std::fs::copy(file.path(), dir.join(file.file_name())).unwrap();
    }
    dir
});

libfuzzer_sys::fuzz_target!(|input: (bool, Change)| {
    let (is_old, change) = input;
    for kind in Kind::BOTH {
        std::fs::write(kind.path(&DIR, id()), change.file(if is_old { 1 } else { 2 }, kind)).unwrap();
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
