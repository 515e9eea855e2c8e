//! The hidden folder where unfinished files live.

use kauri_tablebase::{Kind, TableId};
use std::fs;
use std::path::{Path, PathBuf};

pub const FOLDER: &str = ".building";
const SPOOL: &str = "scratch";
const CHECKPOINT: &str = "checkpoint";
const NEXT_CHECKPOINT: &str = "checkpoint-part";

/// The files in `dir` with this extension.
fn listed(dir: &Path, extension: &str) -> impl Iterator<Item = PathBuf> {
    let files = fs::read_dir(dir).into_iter().flatten().flatten().map(|file| file.path());
    files.filter(move |path| path.extension().is_some_and(|end| end == extension))
}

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

    /// The distances that the passes have found so far.
    pub fn distances(&self) -> PathBuf {
        self.dir.join(format!("{}.passes-part", self.id))
    }

    /// A file that is of no use once its build has ended.
    pub fn spool(&self, name: &str) -> PathBuf {
        self.dir.join(format!("{}.{name}.{SPOOL}", self.id))
    }

    /// No two checkpoints have the same stamp. A network file system may go on showing a name's old file for a while.
    pub fn checkpoint(&self, stamp: u64) -> PathBuf {
        self.dir.join(format!("{}.{stamp}.{CHECKPOINT}", self.id))
    }

    /// A checkpoint being written.
    pub fn next_checkpoint(&self, stamp: u64) -> PathBuf {
        self.checkpoint(stamp).with_extension(NEXT_CHECKPOINT)
    }

    fn own(&self, extension: &str) -> impl Iterator<Item = PathBuf> {
        listed(&self.dir, extension).filter(|path| path.file_prefix().is_some_and(|id| *id == *self.id.to_string()))
    }

    /// The stamp of the latest checkpoint.
    pub fn latest(&self) -> Option<u64> {
        self.own(CHECKPOINT).filter_map(|path| path.with_extension("").extension()?.to_str()?.parse().ok()).max()
    }

    /// Removes every checkpoint but `kept`.
    pub fn keep_only(&self, kept: Option<u64>) {
        let kept = kept.map(|stamp| self.checkpoint(stamp));
        let others = self.own(CHECKPOINT).chain(self.own(NEXT_CHECKPOINT)).filter(|path| Some(path) != kept.as_ref());
        others.for_each(|path| drop(fs::remove_file(path)));
    }

    /// Removes what a later build cannot go on from. What cannot be removed now is tried again then.
    pub fn sweep(&self) {
        self.keep_only(self.latest());
        Kind::BOTH.into_iter().for_each(|kind| drop(fs::remove_file(self.table_file(kind))));
        if self.latest().is_none() {
            let _ = fs::remove_file(self.distances());
        }
    }

    /// Removes everything.
    pub fn clear(&self) {
        self.keep_only(None);
        self.sweep();
    }
}

/// [`Scratch::sweep`] for all tables, when no build is running.
pub fn sweep_all(tables: &Path) {
    listed(&tables.join(FOLDER), SPOOL).for_each(|path| drop(fs::remove_file(path)));
    TableId::all().for_each(|id| Scratch::new(tables, id).sweep());
}

/// The size of the unfinished files, which a build reuses or removes.
pub fn bytes_in(tables: &Path) -> u64 {
    let files = fs::read_dir(tables.join(FOLDER)).into_iter().flatten().flatten();
    files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
}

/// The space on the disk where `dir` is or would be.
pub fn free_disk(dir: &Path) -> Option<u64> {
    std::path::absolute(dir).ok()?.ancestors().find_map(|dir| fs4::available_space(dir).ok())
}
