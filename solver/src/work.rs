//! Proving a position however long it takes, with the progress kept in a directory.

use crate::machine::Machine;
use crate::tables::Tables;
use kauri_analysis::{Analysis, Limits, SolverOptions};
use kauri_rules::{Position, Side};
use kauri_solving::{Journal, Journals, SolveError, SolveProgress, Solving, Stall, Topic, WritingProgress};
use std::fs::{File, TryLockError};
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A tree of subproblems, and what is proved of them.
///
/// ```
/// use kauri_solver::{Limits, Position, Side, SolverOptions, Tables, Work};
///
/// let mut work = Work::new(Tables::none().into(), &SolverOptions::default());
/// let position = Position::START.play_line("f")?;
/// assert_eq!(work.solve(&position, &Limits::default(), &mut |_| {})?.winner(), Some(Side::North));
/// let mut certificate = Vec::new();
/// work.write_certificate(&position, &Limits::default(), &mut certificate, &mut |_| {})?;
/// assert!(certificate.ends_with(b"\nend\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Work {
    solving: Solving,
    /// The directory, until its files for margins are first needed.
    dir_for_margins: Option<PathBuf>,
}

impl Work {
    /// Work that is kept in memory only. The hash tables of all threads together have `options.hash_bytes`.
    ///
    /// With `options.book`, the book's moves and results spare the search for them.
    pub fn new(tables: Arc<Tables>, options: &SolverOptions) -> Work {
        Work { solving: Solving::new(Machine::with(tables), options), dir_for_margins: None }
    }

    /// Work that goes on from the files in `dir`, and adds the result of each job to them.
    pub fn open(tables: Arc<Tables>, options: &SolverOptions, dir: impl AsRef<Path>) -> Result<Work, SolveError> {
        let dir = dir.as_ref();
        std::fs::create_dir_all(dir).map_err(SolveError::using(dir))?;
        let mut work = Work::new(tables, options);
        work.open_journals(dir, Topic::Winners)?;
        work.dir_for_margins = Some(dir.to_owned());
        Ok(work)
    }

    fn open_journals(&mut self, dir: &Path, topic: Topic) -> Result<(), SolveError> {
        let prefix = if topic == Topic::Margins { "margin-" } else { "" };
        let proved = self.open_journal(dir.join(format!("{prefix}proved.txt")), topic)?;
        let open = self.open_journal(dir.join(format!("{prefix}open.txt")), topic)?;
        self.solving.keep_in(topic, Journals { proved, open });
        Ok(())
    }

    /// Opens or creates a file, locks it, and takes in its findings.
    fn open_journal(&mut self, path: PathBuf, topic: Topic) -> Result<Journal, SolveError> {
        let failed = SolveError::using(&path);
        // Windows cannot shorten a file that is open to append. The lock keeps other writers out instead.
        let mut file =
            File::options().read(true).write(true).create(true).truncate(false).open(&path).map_err(&failed)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Err(SolveError::locked(&path)),
            Err(TryLockError::Error(error)) => return Err(failed(error)),
            Ok(()) => {}
        }
        let contents = self.solving.read(&path, &file)?;
        if file.metadata().map_err(&failed)?.len() > contents.whole_bytes {
            file.set_len(contents.whole_bytes).map_err(&failed)?;
        }
        file.seek(SeekFrom::End(0)).map_err(failed)?;
        Journal::new(path, Box::new(file), topic, &contents)
    }

    /// The bytes of a book that holds what these work files prove. The `book` example calls this.
    #[doc(hidden)]
    pub fn book_from(files: &[impl AsRef<Path>]) -> Result<Vec<u8>, SolveError> {
        let mut work = Work::new(Tables::none().into(), &SolverOptions::default());
        let mut contents = Vec::new();
        for path in files.iter().map(AsRef::as_ref) {
            contents.push(work.solving.read(path, File::open(path).map_err(SolveError::using(path))?)?);
        }
        Ok(work.solving.into_book(&contents))
    }

    /// Works until the position is proved, or `limits.time` or `limits.stop` ends it. `progress` follows each job.
    ///
    /// With `limits.margin` it goes on until the bounds on the net meet.
    ///
    /// Only the moves that the proof needs have outcomes. A line of a work file that is found to be false is an error.
    pub fn solve(
        &mut self,
        position: &Position,
        limits: &Limits,
        progress: &mut (dyn FnMut(SolveProgress) + Send),
    ) -> Result<Analysis, SolveError> {
        if let Some(dir) = self.dir_for_margins.clone().filter(|_| limits.margin) {
            self.open_journals(&dir, Topic::Margins)?;
            self.dir_for_margins = None;
        }
        self.solving.solve(position, limits, progress)
    }

    /// Who wins a position, if the work so far has proved it.
    pub fn winner(&self, position: &Position) -> Option<Side> {
        self.solving.winner(position)
    }

    /// The search that the limits ended in the last call of [`solve`](Self::solve), if the position was not proved.
    pub fn stall(&self) -> Option<Stall> {
        self.solving.stall()
    }

    /// Writes the certificate of a position that [`solve`](Self::solve) has proved. Beyond the tables, that takes about
    /// as long again. `progress` is told the share that is done. With `limits.margin` it has both bounds on the net.
    ///
    /// The same work, tables and version give the same bytes, if `hash_bytes` has 256 MiB for each thread.
    pub fn write_certificate(
        &self,
        position: &Position,
        limits: &Limits,
        out: impl Write,
        progress: &mut dyn FnMut(f64),
    ) -> Result<(), SolveError> {
        self.write_certificate_with_progress(position, limits, out, &mut |so_far| progress(so_far.share))
    }

    /// [`write_certificate`](Self::write_certificate), also reporting its size so far and a forecast of it.
    pub fn write_certificate_with_progress(
        &self,
        position: &Position,
        limits: &Limits,
        out: impl Write,
        progress: &mut dyn FnMut(WritingProgress),
    ) -> Result<(), SolveError> {
        self.solving.write_certificate(position, limits, out, progress)
    }
}
