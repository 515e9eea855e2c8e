//! Planted faults: a damaged table gives errors, never a wrong answer, and `verify` finds each one.

use kauri_rules::{Position, Side};
use kauri_tablebase::*;
use kauri_tablegen::{Alone, BuildOptions, Depth, Verifier, build};
use std::path::Path;

const KINDS: [Kind; 2] = [Kind::Values, Kind::Distances];

/// Two bands by two strips.
fn id() -> TableId {
    TableId::new(2, 2).unwrap()
}

fn fresh() -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    let pool = rayon::ThreadPoolBuilder::new().build().unwrap();
    build(&BuildOptions::new(dir.path(), id()), &pool, &Alone, &mut |_| {}).unwrap();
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
    faults_in(dir, depth, 1 << 30)
}

/// Those of a deep check in the most slices.
fn faults_in_slices(dir: &Path) -> Vec<String> {
    faults_in(dir, Depth::Deep, Verifier::new(dir, Depth::Deep, None).least_memory(id()))
}

fn faults_in(dir: &Path, depth: Depth, memory: u64) -> Vec<String> {
    let verdict = Verifier::new(dir, depth, Some(memory)).check(id(), &|_| {}).unwrap();
    verdict.faults.iter().map(ToString::to_string).collect()
}

/// Puts each of `versions` in the place of one file in turn.
fn assert_all_caught(versions: impl Fn(&[u8]) -> Vec<Vec<u8>>) {
    let dir = fresh();
    let right: Vec<_> = probes(dir.path(), 151).into_iter().map(Result::unwrap).collect();
    for kind in KINDS {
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

#[test]
fn a_flipped_bit_in_any_region() {
    assert_all_caught(|sound| {
        let sections = Header::from_bytes(sound).unwrap().sections;
        let indexes = sections.iter().flat_map(|section| section.record(id(), 0)..section.record(id(), 2) + 12);
        let places = (0..64).chain(indexes.map(|at| at as usize)).chain((64..sound.len()).step_by(41));
        let flip = |at: usize| [&sound[..at], &[sound[at] ^ 1 << (at % 8)], &sound[at + 1..]].concat();
        places.chain([HEADER_BYTES - 1, sound.len() - 1]).map(flip).collect()
    });
}

#[test]
fn any_other_length() {
    assert_all_caught(|sound| {
        let lengths = (0..24).chain((24..sound.len()).step_by(97)).chain([HEADER_BYTES, sound.len() - 1]);
        lengths.map(|length| sound[..length].to_vec()).chain([[sound, &[0]].concat(), vec![0; sound.len()]]).collect()
    });
}

#[test]
fn absurd_header_fields_under_a_valid_checksum() {
    assert_all_caught(|sound| {
        let changes: [fn(&mut Header); 9] = [
            |header| header.file_bytes = u64::MAX,
            |header| header.sections[0].start = u64::MAX - 3,
            |header| header.sections[0].model_bytes = u32::MAX,
            |header| header.sections[0].symbols = u32::MAX,
            |header| header.sections[0].symbols = 0,
            |header| header.summary.longest = u64::MAX,
            |header| header.summary.values.fill(u64::MAX),
            |header| header.id = TableId::new(12, 10).unwrap(),
            |header| header.id = TableId::new(2, 1).unwrap(),
        ];
        let changed = |change: fn(&mut Header)| {
            let mut header = Header::from_bytes(sound).unwrap();
            change(&mut header);
            [&header.to_bytes(), &sound[HEADER_BYTES..]].concat()
        };
        changes.map(changed).into()
    });
}

/// Decodes the table, lets `change` at its values and distances, and writes it with valid checksums.
fn rewrite(dir: &Path, change: impl FnOnce(&mut [u8], &mut [u8])) {
    let (id, width) = (id(), id().columns());
    let files = KINDS.map(|kind| TableFile::require(dir, id, kind).unwrap());
    let (mut values, mut distances) = (vec![0; id.boards() as usize], Vec::new());
    for (band, values) in values.chunks_mut(SIDE * width).enumerate() {
        files[0].read_values(band, values, width).unwrap();
        distances.extend(files[1].read_distances(band, values).unwrap());
    }
    change(&mut values, &mut distances);
    for mut header in files.map(|file| file.header().clone()) {
        let mut bytes = vec![0; HEADER_BYTES];
        for (plane, section) in header.kind.planes(id).into_iter().zip(&mut header.sections) {
            let of_plane =
                |(&value, &distance)| if Plane::of_distances(id, value) == Some(plane) { distance } else { 0 };
            let (symbols, entries) = match plane {
                Plane::Values => (id.values().into(), values.clone()),
                Plane::Distances(_) => (200, values.iter().zip(&distances).map(of_plane).collect()),
            };
            let model = Model::from_counts(symbols, &vec![0; plane.contexts(id) * Model::stride(symbols)]);
            let (placed, packed) = Section::new(bytes.len() as u64, symbols, &model).unwrap();
            *section = placed;
            bytes.extend(packed);
            let mut blocks = Vec::new();
            for (band, entries) in entries.chunks(SIDE * width).enumerate() {
                let first = blocks.len();
                bytes.extend((section.record(id, bands(id)) + first as u64).to_le_bytes());
                for strip in Run::strips(id) {
                    let start = blocks.len();
                    Encoder::new(plane, symbols).encode(&model, entries, &Run::band(id, band), &strip, &mut blocks);
                    bytes.extend(index_entry(id, plane, band, strip.number, blocks.len() - first, &blocks[start..]));
                }
            }
            bytes.extend(blocks);
        }
        header.file_bytes = bytes.len() as u64;
        bytes[..HEADER_BYTES].copy_from_slice(&header.to_bytes());
        std::fs::write(header.kind.path(dir, id), bytes).unwrap();
    }
}

#[test]
fn the_content_hash_does_not_depend_on_the_compression() {
    let dir = fresh();
    let before = std::fs::read(Kind::Values.path(dir.path(), id())).unwrap();
    rewrite(dir.path(), |_, _| {});
    assert_eq!(faults_in_slices(dir.path()), [""; 0]);
    assert_ne!(before, std::fs::read(Kind::Values.path(dir.path(), id())).unwrap());
    assert_eq!(faults(dir.path(), Depth::Deep), [""; 0]);
}

#[test]
fn a_wrong_value_or_distance_under_valid_checksums() {
    let mut rng = fastrand::Rng::with_seed(5);
    let mut named_exactly = 0;
    for round in 0..24 {
        let dir = fresh();
        let kind = KINDS[round % 2];
        let mut index = 0;
        rewrite(dir.path(), |values, distances| {
            index = std::iter::repeat_with(|| rng.usize(..values.len()))
                .find(|&at| kind == Kind::Values || distances[at] > 0)
                .unwrap();
            match kind {
                Kind::Values => values[index] = (values[index] + rng.u8(1..6)) % 6,
                Kind::Distances if round % 4 == 1 && distances[index] > 1 => distances[index] -= 1,
                Kind::Distances => distances[index] += 1,
            }
            distances[index] = distances[index].max(1);
        });
        assert!(faults(dir.path(), Depth::Files)[0].contains("content hash"));
        assert!(faults_in_slices(dir.path())[0].contains("but its successors give"), "in slices");
        // The first board to fail is the changed one, or one with a move into it.
        for depth in [Depth::Deep, Depth::Sample { boards: 60_000, seed: 1 }] {
            let fault = &faults(dir.path(), depth)[0];
            assert!(fault.contains("c02-s02.") && fault.contains("but its successors give"), "{fault}");
            named_exactly +=
                usize::from(fault.contains(&position(index).to_string()) && fault.contains(&kind.name(id())));
        }
    }
    assert!(named_exactly >= 16, "{named_exactly}");
}

#[test]
fn tables_of_format_version_1_still_open_whole() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("../data/format-v1");
    let verifier = Verifier::new(&fixture, Depth::Deep, None);
    assert_eq!(verifier.tables(None).len(), 3);
    for id in verifier.tables(None) {
        let verdict = verifier.check(id, &|_| {}).unwrap();
        assert!(verdict.faults.is_empty() && verdict.published && verdict.boards_checked == id.boards(), "{verdict:?}");
    }
    let dir = fresh();
    assert!(
        probes(&fixture, 1).into_iter().map(Result::unwrap).eq(probes(dir.path(), 1).into_iter().map(Result::unwrap))
    );
}
