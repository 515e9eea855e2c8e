//! Planted faults: a damaged table gives errors, never a wrong answer, and `verify` finds each one.

use kauri_rules::{Position, Side};
use kauri_tablebase::*;
use kauri_tablegen::{Alone, BuildEvent, BuildOptions, Depth, Verifier, build};
use std::path::{Path, PathBuf};

fn id() -> TableId {
    TableId::new(2, 2).unwrap()
}

fn fixture(version: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../data/format-v{version}"))
}

fn copy_of(version: u32) -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    for file in std::fs::read_dir(fixture(version)).unwrap().map(Result::unwrap) {
        std::fs::write(dir.path().join(file.file_name()), std::fs::read(file.path()).unwrap()).unwrap();
    }
    dir
}

fn fresh(top: TableId) -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    let pool = rayon::ThreadPoolBuilder::new().build().unwrap();
    build(&BuildOptions::new(dir.path(), top), &pool, &Alone, &mut |_| {}).unwrap();
    dir
}

fn position(index: usize) -> Position {
    Position::from_board(id().board(index / id().columns(), index % id().columns()), [29, 29], Side::South)
}

fn probes(dir: &Path, step: usize) -> Vec<Result<Option<Probe>, TableError>> {
    let tables = Tablebase::open(dir).unwrap();
    (0..id().boards() as usize).step_by(step).map(|index| tables.probe(&position(index))).collect()
}

fn faults(dir: &Path, depth: Depth) -> Vec<String> {
    let verdict = Verifier::new(dir, depth, Some(1 << 30)).check(id(), &|_| {}).unwrap();
    verdict.faults.iter().map(ToString::to_string).collect()
}

/// Puts each of `versions` in the place of one file in turn, in tables of this format version.
fn assert_all_caught(format: u32, versions: impl Fn(&[u8]) -> Vec<Vec<u8>>) {
    let dir = copy_of(format);
    let right: Vec<_> = probes(dir.path(), 151).into_iter().map(Result::unwrap).collect();
    for kind in Kind::BOTH {
        let path = kind.path(dir.path(), id());
        let name = kind.name(id());
        let sound = std::fs::read(&path).unwrap();
        for (number, bytes) in versions(&sound).into_iter().enumerate() {
            std::fs::write(&path, bytes).unwrap();
            for (found, right) in probes(dir.path(), 151).into_iter().zip(&right) {
                match found {
                    Ok(probe) => assert_eq!(&probe, right, "{name}, version {number}"),
                    Err(error) => {
                        assert!(error.to_string().contains(&name) && error.to_string().contains("kauri build"))
                    }
                }
            }
            assert!(
                faults(dir.path(), Depth::Files).iter().any(|fault| fault.contains(&name)),
                "{name}, version {number}"
            );
        }
        std::fs::write(&path, sound).unwrap();
    }
    assert_eq!(faults(dir.path(), Depth::Deep), [""; 0]);
}

fn flipped(sound: &[u8], at: usize) -> Vec<u8> {
    [&sound[..at], &[sound[at] ^ 1 << (at % 8)], &sound[at + 1..]].concat()
}

#[test]
fn a_flipped_bit_in_any_byte() {
    assert_all_caught(2, |sound| (0..sound.len()).map(|at| flipped(sound, at)).collect());
}

#[test]
fn a_flipped_bit_in_any_region_of_format_version_1() {
    assert_all_caught(1, |sound| {
        let header = Header::from_bytes(sound).unwrap();
        let indexes = header.sections().iter().flat_map(|section| section.index_start()..section.index_start() + 60);
        let places = (0..64).chain(indexes.map(|at| at as usize)).chain((64..sound.len()).step_by(97));
        places.chain([HEADER_BYTES - 1, sound.len() - 1]).map(|at| flipped(sound, at)).collect()
    });
}

#[test]
fn any_other_length() {
    for format in [1, 2] {
        assert_all_caught(format, |sound| {
            let lengths = (0..24).chain((24..sound.len()).step_by(97)).chain([HEADER_BYTES, sound.len() - 1]);
            let cut = lengths.map(|length| sound[..length].to_vec());
            cut.chain([[sound, &[0]].concat(), vec![0; sound.len()]]).collect()
        });
    }
}

fn first_section(header: &mut Header) -> &mut Section {
    match &mut header.body {
        Body::Version1(sections) => &mut sections[0],
        Body::Version2 { section, .. } => section,
    }
}

#[test]
fn absurd_header_fields_under_a_valid_checksum() {
    let changes: [fn(&mut Header); 9] = [
        |header| header.file_bytes = u64::MAX,
        |header| first_section(header).start = u64::MAX - 3,
        |header| first_section(header).model_bytes = u32::MAX,
        |header| first_section(header).symbols = u32::MAX,
        |header| first_section(header).symbols = 0,
        |header| header.summary.longest = u64::MAX,
        |header| header.summary.values.fill(u64::MAX),
        |header| header.id = TableId::new(12, 10).unwrap(),
        |header| header.id = TableId::new(2, 1).unwrap(),
    ];
    for format in [1, 2] {
        assert_all_caught(format, |sound| {
            let changed = |change: fn(&mut Header)| {
                let mut header = Header::from_bytes(sound).unwrap();
                change(&mut header);
                [&header.to_bytes(), &sound[HEADER_BYTES..]].concat()
            };
            changes.map(changed).into()
        });
    }
}

/// Decodes one file, lets `change` at its entries, and writes it with valid checksums.
fn rewrite(dir: &Path, id: TableId, kind: Kind, change: impl FnOnce(&mut [u8])) {
    let file = TableFile::require(dir, id, kind).unwrap();
    let summary = file.header().summary.clone();
    let mut entries: Vec<u8> = (0..bands(id)).flat_map(|band| file.band_entries(band).unwrap()).collect();
    drop(file);
    change(&mut entries);
    std::fs::write(kind.path(dir, id), Writer::whole_file(id, kind, &summary, &entries)).unwrap();
}

fn is_stored(id: TableId, index: usize) -> bool {
    let row = index / id.columns();
    RowSet::stored(id, row / BAND).contains(row % BAND)
}

#[test]
fn the_hashes_do_not_depend_on_the_compression() {
    let dir = copy_of(2);
    let path = Kind::Distances.path(dir.path(), id());
    let before = std::fs::read(&path).unwrap();
    // An entry that is not stored widens the alphabet.
    let unstored = (0..).find(|&index| !is_stored(id(), index)).unwrap();
    rewrite(dir.path(), id(), Kind::Distances, |distances| distances[unstored] = 200);
    assert_ne!(before, std::fs::read(&path).unwrap());
    assert_eq!(faults(dir.path(), Depth::Deep), [""; 0]);
}

#[test]
fn a_wrong_value_or_distance_under_valid_checksums() {
    // Eleven bands, so that it can be checked in slices.
    let id = TableId::new(4, 1).unwrap();
    let dir = fresh(id);
    let faults = |depth: Depth, memory: Option<u64>| {
        let verdict = Verifier::new(dir.path(), depth, memory).check(id, &|_| {}).unwrap();
        verdict.faults.iter().map(ToString::to_string).collect::<Vec<_>>()
    };
    let least_memory = Some(Verifier::new(dir.path(), Depth::Deep, None).least_memory(id));
    assert_eq!(faults(Depth::Deep, least_memory), [""; 0]);
    let mut rng = fastrand::Rng::with_seed(5);
    let mut named_exactly = 0;
    for round in 0..24 {
        let kind = Kind::BOTH[round % 2];
        let sound = std::fs::read(kind.path(dir.path(), id)).unwrap();
        let index = std::iter::repeat_with(|| rng.usize(..id.boards() as usize)).find(|&at| is_stored(id, at)).unwrap();
        rewrite(dir.path(), id, kind, |entries| match kind {
            Kind::Values => entries[index] = (entries[index] + rng.u8(1..4)) % 4,
            Kind::Distances if round == 1 => entries[index] = 0,
            Kind::Distances if round % 4 == 1 => entries[index] -= 1,
            Kind::Distances => entries[index] += 1,
        });
        assert!(faults(Depth::Files, None)[0].contains("not the published"));
        assert!(faults(Depth::Deep, least_memory)[0].contains("but its successors give"), "in slices");
        // The first board to fail is the changed one, or one that leads to it.
        for depth in [Depth::Deep, Depth::Sample { boards: 150_000, seed: 1 }] {
            let fault = &faults(depth, None)[0];
            assert!(fault.contains("c04-s01.") && fault.contains("but its successors give"), "{fault}");
            let position = even_position(id.board_at(index as u64)).to_string();
            named_exactly += usize::from(fault.contains(&position) && fault.contains(&kind.name(id)));
        }
        std::fs::write(kind.path(dir.path(), id), sound).unwrap();
    }
    assert!(named_exactly >= 12, "{named_exactly}");
}

/// The tables must pass the deep check, and answer as new ones do, also unpacked.
fn assert_whole(dir: &Path) {
    let verifier = Verifier::new(dir, Depth::Deep, None);
    assert_eq!(verifier.tables(None).len(), 3);
    for id in verifier.tables(None) {
        let verdict = verifier.check(id, &|_| {}).unwrap();
        assert!(verdict.faults.is_empty() && verdict.published && verdict.boards_checked == id.boards(), "{verdict:?}");
    }
    let new = fresh(id());
    let [right, found, unpacked] = [new.path(), dir, dir].map(|dir| Tablebase::open(dir).unwrap());
    unpacked.unpack_with_distances(2, 2).unwrap();
    for index in 0..id().boards() {
        let board = id().board_at(index);
        let entry = right.board_entry(&board).unwrap();
        assert!(entry.is_some_and(|entry| entry.distance.is_some()));
        assert_eq!(unpacked.board_entry(&board).unwrap(), entry);
        assert!(index % 3 > 0 || found.board_entry(&board).unwrap() == entry);
    }
}

#[test]
fn tables_of_every_format_version_open_whole() {
    assert_whole(&fixture(1));
    assert_whole(&fixture(2));
}

#[test]
fn tables_of_both_versions_work_together() {
    let newer: [&[&str]; 3] = [
        &["c02-s00.values", "c02-s00.distances", "c02-s01.values", "c02-s01.distances"],
        &["c02-s02.values", "c02-s02.distances"],
        // As after a kill between the two renamings of a table.
        &["c02-s00.distances", "c02-s01.distances", "c02-s02.distances"],
    ];
    for names in newer {
        let dir = copy_of(1);
        for name in names {
            std::fs::write(dir.path().join(name), std::fs::read(fixture(2).join(name)).unwrap()).unwrap();
        }
        assert_whole(dir.path());
    }
    let dir = copy_of(1);
    std::fs::write(dir.path().join("c02-s02.values"), std::fs::read(fixture(2).join("c02-s02.values")).unwrap())
        .unwrap();
    assert!(faults(dir.path(), Depth::Files)[0].contains("older format"));
    assert!(probes(dir.path(), 151).iter().all(Result::is_err));
}

#[test]
fn a_build_replaces_old_tables_one_at_a_time() {
    let dir = copy_of(1);
    let versions = || TableStats::read_all(dir.path()).unwrap().iter().map(|table| table.version).collect::<Vec<_>>();
    let pool = rayon::ThreadPoolBuilder::new().build().unwrap();
    let mut seen = vec![versions()];
    let mut report = |event: BuildEvent| {
        if matches!(event, BuildEvent::Finished { .. }) {
            seen.push(versions());
        }
        assert!(probes(dir.path(), 1511).into_iter().all(|probe| probe.unwrap().unwrap().distance.is_some()));
    };
    build(&BuildOptions::new(dir.path(), id()), &pool, &Alone, &mut report).unwrap();
    assert_eq!(seen, [[1, 1, 1], [2, 1, 1], [2, 2, 1], [2, 2, 2]]);
    assert_whole(dir.path());
}

#[test]
fn tables_in_buffers_answer_as_those_in_a_directory() {
    let mut buffers = ReaderSet::default();
    for id in id().lower().chain([id()]) {
        let [values, distances] = Kind::BOTH.map(|kind| std::fs::read(kind.path(&fixture(2), id)).unwrap());
        assert!(buffers.require_values(2, 2).is_err());
        buffers.add(id, values, Some(distances)).unwrap();
    }
    let found = (0..id().boards() as usize).map(|index| buffers.probe(&position(index)).unwrap());
    assert!(found.eq(probes(&fixture(2), 1).into_iter().map(Result::unwrap)));
}

#[test]
fn a_board_that_rests_on_a_missing_table_has_no_value() {
    let dir = tempfile::tempdir().unwrap();
    let top = TableId::new(4, 2).unwrap();
    let built = fresh(top);
    for kind in Kind::BOTH {
        std::fs::copy(kind.path(built.path(), top), kind.path(dir.path(), top)).unwrap();
    }
    let [whole, gapped] = [built.path(), dir.path()].map(|dir| Tablebase::open(dir).unwrap());
    let mut unknown = 0;
    for position in (0..top.boards()).step_by(7).map(|index| even_position(top.board_at(index))) {
        let probe = gapped.probe(&position).unwrap();
        assert!(probe.is_none() || probe == whole.probe(&position).unwrap());
        let best = gapped.best_move(&position).unwrap();
        let worth = |best| whole.probe_move(&position, &position.try_play(best).unwrap()).unwrap();
        assert!(best.is_none_or(|best| worth(best) == probe));
        unknown += usize::from(probe.is_none());
    }
    assert!(unknown > 0);
}
