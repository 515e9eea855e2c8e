//! The hidden folder where unfinished files live, and the lock that keeps two builds apart.

use crate::error::{BuildError, writing};
use kauri_tablebase::{Kind, TableId};
use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

const FOLDER: &str = ".building";
const LOCK: &str = "lock";
const SPOOL: &str = "scratch";

/// Where one table's unfinished files are.
#[derive(Clone)]
pub struct Scratch {
    dir: PathBuf,
    id: TableId,
}

impl Scratch {
    pub fn new(tables: &Path, id: TableId) -> Scratch {
        Scratch { dir: tables.join(FOLDER), id }
    }

    pub fn table_file(&self, kind: Kind) -> PathBuf {
        kind.path(&self.dir, self.id).with_extension(["values-part", "distances-part"][kind as usize])
    }

    /// A file that is of no use once its build has ended.
    pub fn spool(&self, name: &str) -> PathBuf {
        self.dir.join(format!("{}.{name}.{SPOOL}", self.id))
    }

    /// The checkpoint.
    pub fn checkpoint(&self) -> PathBuf {
        self.dir.join(format!("{}.checkpoint", self.id))
    }

    /// A checkpoint being written.
    pub fn next_checkpoint(&self) -> PathBuf {
        self.checkpoint().with_extension("checkpoint-part")
    }

    /// Removes what a later build cannot go on from. What cannot be removed now is tried again then.
    pub fn sweep(&self) {
        let _ = fs::remove_file(self.next_checkpoint());
        let _ = fs::remove_file(self.table_file(Kind::Values));
        if !self.checkpoint().exists() {
            let _ = fs::remove_file(self.table_file(Kind::Distances));
        }
    }

    /// Removes everything.
    pub fn clear(&self) {
        let _ = fs::remove_file(self.checkpoint());
        self.sweep();
    }
}

/// The size of the unfinished files, which a build reuses or removes.
pub fn bytes_in(tables: &Path) -> u64 {
    let files = fs::read_dir(tables.join(FOLDER)).into_iter().flatten().flatten();
    files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
}

/// The sole right to write to a directory of tables. The system frees the lock of a killed process.
pub struct BuildLock {
    tables: PathBuf,
    _lock: File,
}

impl BuildLock {
    /// Waits for any other build to end, calling `waiting` once if there is one.
    pub fn acquire(tables: &Path, stop: &AtomicBool, waiting: &mut dyn FnMut()) -> Result<BuildLock, BuildError> {
        let (dir, mut waiting) = (tables.join(FOLDER), Some(waiting));
        let path = dir.join(LOCK);
        while !stop.load(Relaxed) {
            fs::create_dir_all(&dir).map_err(writing(tables))?;
            let lock = match File::options().write(true).create(true).truncate(false).open(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound && !dir.exists() => continue,
                opened => opened.map_err(writing(&path))?,
            };
            match lock.try_lock() {
                // A build that ends removes the file, so the one just locked may no longer be the lock.
                Ok(()) if is_at(&lock, &path) => {
                    let lock = BuildLock { tables: tables.to_owned(), _lock: lock };
                    lock.sweep();
                    return Ok(lock);
                }
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => {
                    waiting.take().into_iter().for_each(|waiting| waiting());
                    std::thread::sleep(Duration::from_millis(100));
                }
                Err(TryLockError::Error(error)) => return Err(writing(&path)(error)),
            }
        }
        Err(BuildError::Interrupted)
    }

    fn sweep(&self) {
        let files = fs::read_dir(self.tables.join(FOLDER)).into_iter().flatten().flatten().map(|file| file.path());
        files
            .filter(|path| path.extension().is_some_and(|end| end == SPOOL))
            .for_each(|path| drop(fs::remove_file(path)));
        for scratch in TableId::all().map(|id| Scratch::new(&self.tables, id)) {
            // A checkpoint's distances are gone once they have been published.
            if scratch.table_file(Kind::Distances).exists() { scratch.sweep() } else { scratch.clear() }
        }
    }
}

impl Drop for BuildLock {
    fn drop(&mut self) {
        self.sweep();
        let dir = self.tables.join(FOLDER);
        if cfg!(unix) && fs::remove_file(dir.join(LOCK)).is_ok() {
            // This fails, rightly, while a checkpoint is there.
            let _ = fs::remove_dir(dir);
        }
    }
}

#[cfg(unix)]
fn is_at(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    file.metadata().is_ok_and(|held| path.metadata().is_ok_and(|named| held.ino() == named.ino()))
}

/// Elsewhere the lock file is never removed.
#[cfg(not(unix))]
fn is_at(_: &File, _: &Path) -> bool {
    true
}

/// The space on the disk where `dir` is or would be.
pub fn free_disk(dir: &Path) -> Option<u64> {
    std::path::absolute(dir).ok()?.ancestors().find_map(|dir| fs4::available_space(dir).ok())
}
