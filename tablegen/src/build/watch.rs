//! Following a table's progress.

use super::{BuildEvent, BuildOptions};
use crate::error::BuildError;
use kauri_system::used_memory;
use kauri_tablebase::TableId;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// Whether a table takes `limit` or longer, by its forecast or because a `share` of it took `elapsed`.
/// The pace alone would be late to show it, since the first steps are the quickest.
pub fn is_long(limit: Duration, forecast: Duration, share: f64, elapsed: Duration) -> bool {
    forecast >= limit || elapsed >= limit.mul_f64(share)
}

/// Follows a table's progress, and stops it when asked to or when it outgrows its memory.
pub struct Watch<'a> {
    pub id: TableId,
    pub options: &'a BuildOptions,
    pub cap: Option<u64>,
    pub report: &'a mut dyn FnMut(BuildEvent),
    pub done: f64,
}

impl Watch<'_> {
    pub fn reach(&mut self, done: f64) -> Result<(), BuildError> {
        self.done = done;
        (self.report)(BuildEvent::Progress(self.id, done.min(1.0)));
        if self.options.stop.load(Relaxed) {
            return Err(BuildError::Interrupted);
        }
        match self.cap.zip(used_memory()).filter(|(cap, used)| used > cap) {
            Some((available, needed)) => Err(BuildError::Memory { id: self.id, needed, available }),
            None => Ok(()),
        }
    }

    /// Counts boards, of which the whole table is worth `share`.
    pub fn boards(&mut self, share: f64) -> impl FnMut(u64) -> Result<(), BuildError> {
        move |boards| self.reach(self.done + share * boards as f64 / self.id.boards() as f64)
    }

    /// Follows a job that is worth `share` and says what part of it is done.
    pub fn job(&mut self, share: f64) -> impl FnMut(f64) -> Result<(), BuildError> {
        let start = self.done;
        move |part| self.reach(start + share * part)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_long_by_its_forecast_or_by_its_pace() {
        let long = |forecast, share, elapsed| {
            is_long(Duration::from_secs(90), Duration::from_secs(forecast), share, Duration::from_secs(elapsed))
        };
        assert!(long(160, 0.1, 8), "a quick start");
        assert!(long(50, 0.1, 10), "a slow machine");
        assert!(!long(50, 0.1, 8));
    }
}
