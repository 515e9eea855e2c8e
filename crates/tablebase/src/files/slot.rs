//! One file of a directory, opened when first needed, and again when it has been rebuilt after damage.

use crate::error::TableError;
use crate::files::file::TableFile;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};
use std::time::Instant;

/// For how many nanoseconds a probe takes a missing file to be missing still. Building a table takes longer.
const MISSING_FOR: u64 = 1_000_000;

/// Whether a file that was missing a moment ago is looked for again.
#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Always,
    Sparingly,
}

#[derive(Default)]
pub struct FileSlot {
    /// With the slot of the file that may replace it. A replaced file stays open, since a reader may be in it.
    file: OnceLock<Box<(TableFile, FileSlot)>>,
    missing_until: AtomicU64,
}

fn now() -> u64 {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    EPOCH.elapsed().as_nanos() as u64
}

impl FileSlot {
    /// The file that was opened first, if any.
    pub fn opened(&self) -> Option<&TableFile> {
        self.file.get().map(|opened| &opened.0)
    }

    /// The file, opened by `open` unless it is open already. An error is never remembered.
    #[inline]
    pub fn get(
        &self,
        look: Look,
        open: impl FnOnce() -> Result<Option<TableFile>, TableError>,
    ) -> Result<Option<&TableFile>, TableError> {
        let mut slot = self;
        while let Some((file, next)) = slot.file.get().map(Box::as_ref) {
            if !file.is_repaired() {
                return Ok(Some(file));
            }
            slot = next;
        }
        let now = now();
        if look == Look::Sparingly && now < self.missing_until.load(Relaxed) {
            return Ok(None);
        }
        let opened = open();
        self.missing_until.store(if let Ok(None) = opened { now + MISSING_FOR } else { 0 }, Relaxed);
        Ok(opened?.map(|file| &slot.file.get_or_init(|| Box::new((file, FileSlot::default()))).0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::Cell;

    #[test]
    fn a_missing_file_is_looked_for_once_a_period_unless_the_caller_insists() {
        let slot = FileSlot::default();
        let looks = Cell::new(0);
        let started = now();
        let get = |look| slot.get(look, || Ok(None).inspect(|_| looks.set(looks.get() + 1))).unwrap().is_none();
        assert!((0..10_000).all(|_| get(Look::Sparingly)));
        assert!((1..=1 + (now() - started) / MISSING_FOR).contains(&looks.replace(0)));
        assert!(get(Look::Always) && looks.get() == 1);
        std::thread::sleep(std::time::Duration::from_nanos(MISSING_FOR));
        assert!(get(Look::Sparingly) && looks.get() == 2);
    }
}
