//! Builds give the reference figures, and the same files however they are run.

use kauri_tablebase::{TableId, TableStats};
use kauri_tablegen::{Alone, BuildError, BuildEvent, BuildOptions, Cluster, build};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Barrier, Mutex, atomic::Ordering::Relaxed};
use std::time::Duration;

fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

/// Eight shards, and several rounds for the captures.
fn options(dir: &Path) -> BuildOptions {
    BuildOptions::new(dir, TableId::new(7, 2).unwrap())
}

fn in_store(dir: &Path, spooled: bool) -> BuildOptions {
    let mut options = options(dir);
    options.spooled = spooled;
    options
}

fn files(dir: &Path) -> BTreeMap<std::ffi::OsString, Vec<u8>> {
    let entries = std::fs::read_dir(dir).unwrap().map(Result::unwrap);
    entries.map(|file| (file.file_name(), std::fs::read(file.path()).unwrap_or_default())).collect()
}

fn built(change: impl FnOnce(&mut BuildOptions), threads: usize) -> BTreeMap<std::ffi::OsString, Vec<u8>> {
    let dir = tempfile::tempdir().unwrap();
    let mut options = options(dir.path());
    change(&mut options);
    build(&options, &pool(threads), &Alone, &mut |_| {}).unwrap();
    files(dir.path())
}

#[test]
fn reduced_tables_have_the_reference_counts() {
    let dir = tempfile::tempdir().unwrap();
    for line in include_str!("../../data/reduced-tables.jsonl").lines() {
        let expected: serde_json::Value = serde_json::from_str(line).unwrap();
        let [cowries, seeds] = ["cowries", "seeds"].map(|field| expected[field].as_u64().unwrap() as u8);
        let id = TableId::new(cowries, seeds).unwrap();
        build(&BuildOptions::new(dir.path(), id), &pool(2), &Alone, &mut |_| {}).unwrap();
        let table = TableStats::read(dir.path(), id).unwrap().unwrap();
        let values = table
            .values
            .iter()
            .map(|(value, count)| json!({"net": value.net, "tiebreak": value.tiebreak.name(), "count": count}));
        assert_eq!(
            json!({"cowries": cowries, "seeds": seeds, "positions": id.boards(), "values": values.collect::<Vec<_>>()}),
            expected
        );
    }
}

#[test]
fn threads_and_vector_instructions_change_no_byte() {
    let reference = built(|_| {}, 1);
    assert_eq!(reference.len(), 6);
    assert!(built(|_| {}, 5) == reference);
    assert!(built(|options| options.portable = true, 2) == reference);
    assert!(built(|options| options.spooled = true, 3) == reference);
    assert!(built(|options| (options.spooled, options.portable) = (true, true), 1) == reference);
}

/// Ranks as threads, to test everything about a cluster but MPI.
struct Room {
    barrier: Barrier,
    messages: Vec<Mutex<Vec<Vec<u32>>>>,
    numbers: Vec<Mutex<Vec<u64>>>,
}

struct Seat<'a>(&'a Room, usize);

impl Cluster for Seat<'_> {
    fn rank(&self) -> usize {
        self.1
    }

    fn ranks(&self) -> usize {
        self.0.messages.len()
    }

    fn ranks_on_this_machine(&self) -> usize {
        self.ranks()
    }

    fn exchange(&self, outgoing: &[Vec<u32>], incoming: &mut [Vec<u32>]) {
        *self.0.messages[self.1].lock().unwrap() = outgoing.to_vec();
        self.0.barrier.wait();
        incoming.iter_mut().zip(&self.0.messages).for_each(|(mine, sent)| *mine = sent.lock().unwrap()[self.1].clone());
        self.0.barrier.wait();
    }

    fn sum(&self, numbers: &mut [u64]) {
        *self.0.numbers[self.1].lock().unwrap() = numbers.to_vec();
        self.0.barrier.wait();
        numbers.fill(0);
        for theirs in &self.0.numbers {
            numbers
                .iter_mut()
                .zip(theirs.lock().unwrap().iter())
                .for_each(|(sum, &more)| *sum = sum.wrapping_add(more));
        }
        self.0.barrier.wait();
    }
}

/// Returns whether the build resumed from a checkpoint.
fn build_on_ranks(options: &BuildOptions, ranks: usize) -> bool {
    let (messages, numbers) = (0..ranks).map(|_| Default::default()).unzip();
    let room = &Room { barrier: Barrier::new(ranks), messages, numbers };
    let resumed = &Mutex::new(false);
    std::thread::scope(|scope| {
        for rank in 0..ranks {
            let mut report = |event: BuildEvent| *resumed.lock().unwrap() |= matches!(event, BuildEvent::Resumed(..));
            scope.spawn(move || build(options, &pool(1 + rank % 2), &Seat(room, rank), &mut report).unwrap());
        }
    });
    *resumed.lock().unwrap()
}

#[test]
fn ranks_change_no_byte_even_with_more_ranks_than_shards() {
    let reference = built(|_| {}, 1);
    for (ranks, spooled) in [(2, false), (3, false), (9, false), (2, true), (9, true)] {
        let dir = tempfile::tempdir().unwrap();
        build_on_ranks(&in_store(dir.path(), spooled), ranks);
        assert!(files(dir.path()) == reference, "{ranks} ranks");
    }
}

/// Builds with checkpoints, and stops once the top table has come this far.
fn interrupt(dir: &Path, at: f64, spooled: bool) {
    let mut options = in_store(dir, spooled);
    options.checkpoint_after = Duration::ZERO;
    let mut report = |event: BuildEvent| {
        if matches!(event, BuildEvent::Progress(id, done) if id == options.top && done >= at) {
            options.stop.store(true, Relaxed);
        }
    };
    assert!(matches!(build(&options, &pool(2), &Alone, &mut report), Err(BuildError::Interrupted)));
}

#[test]
fn a_stopped_table_resumes_within_a_quarter_of_where_it_was() {
    let reference = built(|_| {}, 1);
    for at in [0.25, 0.39, 0.5, 0.6, 0.79, 0.9, 0.99] {
        let dir = tempfile::tempdir().unwrap();
        interrupt(dir.path(), at, false);
        let mut resumed = 0.0;
        let mut report = |event: BuildEvent| {
            if let BuildEvent::Resumed(_, done) = event {
                resumed = done;
            }
        };
        build(&options(dir.path()), &pool(3), &Alone, &mut report).unwrap();
        assert!(resumed > at - 0.25 && resumed <= at + 0.03, "stopped at {at}, resumed at {resumed}");
        assert!(files(dir.path()) == reference, "stopped at {at}");
    }
}

/// The one unfinished file with this extension.
fn unfinished(dir: &Path, extension: &str) -> std::path::PathBuf {
    let files = std::fs::read_dir(dir.join(".building")).unwrap().map(|file| file.unwrap().path());
    let [path] = files
        .filter(|path| path.extension().is_some_and(|end| end == extension))
        .collect::<Vec<_>>()
        .try_into()
        .unwrap();
    path
}

#[test]
fn no_checkpoint_has_the_name_of_an_earlier_one() {
    let dir = tempfile::tempdir().unwrap();
    let mut names = Vec::new();
    let mut options = options(dir.path());
    options.checkpoint_after = Duration::ZERO;
    let mut note = |event: BuildEvent| {
        if matches!(event, BuildEvent::Checkpoint(..)) {
            let name = unfinished(dir.path(), "checkpoint");
            assert!(!names.contains(&name));
            names.push(name);
        }
    };
    build(&options, &pool(2), &Alone, &mut note).unwrap();
    assert!(names.len() > 3);
}

#[test]
fn a_checkpoint_resumes_on_another_number_of_ranks() {
    let dir = tempfile::tempdir().unwrap();
    interrupt(dir.path(), 0.7, false);
    assert!(build_on_ranks(&options(dir.path()), 3));
    assert!(files(dir.path()) == built(|_| {}, 1));
}

#[test]
fn a_checkpoint_made_with_more_memory_resumes_with_less() {
    let reference = built(|_| {}, 1);
    for (at, ranks) in [(0.25, 1), (0.45, 2), (0.6, 1), (0.7, 3), (0.9, 1), (0.99, 1)] {
        let dir = tempfile::tempdir().unwrap();
        interrupt(dir.path(), at, false);
        assert!(build_on_ranks(&in_store(dir.path(), true), ranks), "stopped at {at}");
        assert!(files(dir.path()) == reference, "stopped at {at}");
    }
}

#[test]
fn a_file_that_is_damaged_while_it_is_written_is_not_published() {
    for (extension, at) in [("passes-part", 0.8), ("distances-part", 0.94), ("values-part", 0.99)] {
        let dir = tempfile::tempdir().unwrap();
        let options = options(dir.path());
        let mut is_damaged = false;
        let mut damage = |event: BuildEvent| {
            if !is_damaged && matches!(event, BuildEvent::Progress(id, done) if id == options.top && done >= at) {
                let path = unfinished(dir.path(), extension);
                let mut bytes = std::fs::read(&path).unwrap();
                bytes[kauri_tablebase::HEADER_BYTES + 9] ^= 1;
                std::fs::write(path, bytes).unwrap();
                is_damaged = true;
            }
        };
        let error = build(&options, &pool(2), &Alone, &mut damage).unwrap_err();
        assert!(matches!(&error, BuildError::Scratch { path } if path.extension().unwrap() == extension), "{error}");
        assert_eq!(files(dir.path()).len(), 4);
        build(&options, &pool(2), &Alone, &mut |_| {}).unwrap();
        assert!(files(dir.path()) == built(|_| {}, 1));
    }
}

fn copy_all(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy_all(&entry.path(), &to.join(entry.file_name())),
            false => drop(std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

#[test]
fn a_damaged_checkpoint_is_dropped() {
    let reference = built(|_| {}, 1);
    for (name, place) in [("checkpoint", -1), ("checkpoint", -20), ("checkpoint", 90_000), ("passes-part", 50_000isize)]
    {
        let dir = tempfile::tempdir().unwrap();
        interrupt(dir.path(), 0.9, false);
        let path = unfinished(dir.path(), name);
        let mut bytes = std::fs::read(&path).unwrap();
        let at = place.rem_euclid(bytes.len() as isize) as usize;
        bytes[at] ^= 4;
        std::fs::write(&path, bytes).unwrap();
        let copy = tempfile::tempdir().unwrap();
        copy_all(dir.path(), copy.path());
        let mut was_said = false;
        let mut report = |event: BuildEvent| was_said |= matches!(event, BuildEvent::Restarted(_));
        build(&options(copy.path()), &pool(2), &Alone, &mut report).unwrap();
        assert!(was_said, "{name} {place}");
        assert!(!build_on_ranks(&options(dir.path()), 2), "{name} {place}");
        assert!(files(dir.path()) == reference, "{name} {place}");
    }
}

#[test]
fn a_checkpoint_of_the_spooled_store_resumes_in_either_unless_it_is_damaged() {
    let reference = built(|_| {}, 1);
    for (at, spooled, damaged) in [(0.6, true, None), (0.95, true, None), (0.95, false, None), (0.95, true, Some(4))] {
        let dir = tempfile::tempdir().unwrap();
        interrupt(dir.path(), at, true);
        let path = unfinished(dir.path(), "checkpoint");
        let mut bytes = std::fs::read(&path).unwrap();
        // The fifth shard, which is in a later slice.
        damaged.map(|shard| (2 * shard + 1) * bytes.len() / 16).into_iter().for_each(|at| bytes[at] ^= 1);
        std::fs::write(&path, bytes).unwrap();
        assert_eq!(build_on_ranks(&in_store(dir.path(), spooled), 1), damaged.is_none());
        assert!(files(dir.path()) == reference, "stopped at {at}");
    }
}

#[test]
fn a_damaged_scratch_file_stops_the_build_and_a_rerun_ends_it() {
    let dir = tempfile::tempdir().unwrap();
    let options = in_store(dir.path(), true);
    let mut damage = |event: BuildEvent| {
        if matches!(event, BuildEvent::Progress(id, done) if id == options.top && done >= 0.6) {
            for file in std::fs::read_dir(dir.path().join(".building")).unwrap().map(|file| file.unwrap().path()) {
                let bytes: Vec<u8> = std::fs::read(&file).unwrap().iter().map(|byte| byte | 1).collect();
                std::fs::write(file, bytes).unwrap();
            }
        }
    };
    assert!(matches!(build(&options, &pool(2), &Alone, &mut damage), Err(BuildError::Scratch { .. })));
    assert_eq!(files(dir.path()).len(), 4);
    build(&options, &pool(2), &Alone, &mut |_| {}).unwrap();
    assert!(files(dir.path()) == built(|_| {}, 1));
}
