//! What keeps two builds of one directory apart.
//!
//! A file lock does so on one machine, and the system frees it when its holder is killed. But some shared disks grant
//! it once on every machine. So the holder also makes a *claim*: a file that names its machine, and keeps changing.

use super::scratch::{FOLDER, sweep_all};
use crate::error::{BuildError, writing};
use kauri_system::{LOCKS_ARE_REMOVABLE, is_at};
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

const LOCK: &str = "lock";
const CLAIM: &str = "claim";
/// Another machine's claim lapses when it has not changed for this long. The clocks need not agree.
const LAPSE: Duration = Duration::from_secs(60);

struct Claim {
    path: PathBuf,
    renewer: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

/// Tries for a claim, while its machine's lock is held.
struct Claimant {
    path: PathBuf,
    machine: String,
    lapse: Duration,
    /// The other claim as last seen, and since when it has been so.
    seen: Option<(Vec<u8>, Instant)>,
}

impl Claimant {
    /// Removes a claim that has lapsed, or that was made on this machine: its maker would still hold the lock.
    fn clear(&mut self) -> io::Result<()> {
        let text = fs::read(&self.path)?;
        let since = self.seen.take().filter(|(seen, _)| *seen == text).map_or_else(Instant::now, |(_, since)| since);
        if text.starts_with(format!("{}\n", self.machine).as_bytes()) || since.elapsed() >= self.lapse {
            return fs::remove_file(&self.path);
        }
        self.seen = Some((text, since));
        Ok(())
    }

    fn claim(&mut self) -> io::Result<Option<Claim>> {
        self.clear().or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
        let mut file = match File::create_new(&self.path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(None),
            created => created?,
        };
        let mut claim = Claim { path: self.path.clone(), renewer: None };
        let machine = self.machine.clone();
        let pause = self.lapse / 12;
        let mut renew = move || {
            file.rewind()?;
            file.write_all(format!("{machine}\n{:016x}\n", fastrand::u64(..)).as_bytes())?;
            file.sync_data()
        };
        renew()?;
        let (sender, ended) = mpsc::channel();
        let renewer = std::thread::Builder::new().stack_size(64 << 10).spawn(move || {
            while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let _ = renew();
            }
        })?;
        claim.renewer = Some((sender, renewer));
        Ok(Some(claim))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if let Some((sender, renewer)) = self.renewer.take() {
            drop(sender);
            let _ = renewer.join();
        }
        let _ = fs::remove_file(&self.path);
    }
}

/// The sole right to write to a directory of tables.
pub struct BuildLock {
    tables: PathBuf,
    claim: Option<Claim>,
    _lock: File,
}

impl BuildLock {
    /// Waits for any other build to end, calling `waiting` once if there is one.
    pub fn acquire(tables: &Path, stop: &AtomicBool, waiting: &mut dyn FnMut()) -> Result<BuildLock, BuildError> {
        let dir = tables.join(FOLDER);
        let mut waiting = Some(waiting);
        let path = dir.join(LOCK);
        let mut claimant =
            Claimant { path: dir.join(CLAIM), machine: kauri_system::machine(), lapse: LAPSE, seen: None };
        while !stop.load(Relaxed) {
            fs::create_dir_all(&dir).map_err(writing(tables))?;
            let lock = match File::options().write(true).create(true).truncate(false).open(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound && !dir.exists() => continue,
                opened => opened.map_err(writing(&path))?,
            };
            match lock.try_lock() {
                // A build that ends removes the file, so the one just locked may no longer be the lock.
                Ok(()) if !is_at(&lock, &path) => continue,
                Ok(()) => match claimant.claim() {
                    Ok(None) => {}
                    Ok(claim) => {
                        sweep_all(tables);
                        return Ok(BuildLock { tables: tables.to_owned(), claim, _lock: lock });
                    }
                    Err(error) if error.kind() == ErrorKind::NotFound => continue,
                    Err(error) => return Err(writing(&claimant.path)(error)),
                },
                Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(source)) => return Err(BuildError::Lock { path, source }),
            }
            waiting.take().into_iter().for_each(|waiting| waiting());
            std::thread::sleep(Duration::from_millis(100));
        }
        Err(BuildError::Interrupted)
    }
}

impl Drop for BuildLock {
    fn drop(&mut self) {
        sweep_all(&self.tables);
        self.claim = None;
        let dir = self.tables.join(FOLDER);
        if LOCKS_ARE_REMOVABLE && fs::remove_file(dir.join(LOCK)).is_ok() {
            // This fails, rightly, while a checkpoint is there.
            let _ = fs::remove_dir(dir);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_claim_holds_against_another_machine_until_it_lapses() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join(CLAIM);
        let on = |machine: &str, lapse| Claimant { path: path.clone(), machine: machine.into(), lapse, seen: None };
        let held = on("one", Duration::from_millis(12)).claim().unwrap().unwrap();
        let mut other = on("other", LAPSE);
        assert!(other.claim().unwrap().is_none());
        let first = other.seen.clone().unwrap();
        while other.seen.as_ref().unwrap().0 == first.0 {
            assert!(other.claim().unwrap().is_none() && first.1.elapsed() < LAPSE / 2, "it is renewed");
        }
        assert!(other.seen.as_ref().unwrap().1 > first.1, "which starts the wait anew");
        drop(held);
        assert!(other.claim().unwrap().is_some());

        for (machine, lapse, is_taken) in
            [("one", LAPSE, true), ("other", LAPSE, false), ("other", Duration::ZERO, true)]
        {
            fs::write(&path, "one\n0\n").unwrap();
            assert_eq!(on(machine, lapse).claim().unwrap().is_some(), is_taken, "{machine}, after a kill");
        }
    }
}
