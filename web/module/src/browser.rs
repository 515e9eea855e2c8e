//! A browser's tables and clock, as the core wants them.

use crate::tables::{self, Manifest, Opened, Pieces};
use crate::worker::{self, Kind};
use kauri_analysis::Host;
use kauri_tablebase::{Lookup, NoTables, TableError};
use std::fmt;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

/// The tables that answers may come from.
#[derive(Clone, Copy)]
pub enum Reach {
    All,
    /// Only those that are held whole.
    Small,
    None,
}

/// The [`Host`] of a worker. A search probes only the tables that it holds whole, since a fetch takes as long as
/// thousands of nodes.
pub struct Browser {
    manifest: Manifest,
    reach: Mutex<Reach>,
    in_pieces: OnceLock<Opened<Pieces>>,
    whole: OnceLock<Opened<Vec<u8>>>,
}

impl fmt::Debug for Browser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Browser").field("manifest", &self.manifest).finish_non_exhaustive()
    }
}

/// Has the page forget the pieces that it keeps, unless the fault is only that one could not be fetched.
pub fn report(fault: &TableError) {
    if !matches!(fault, TableError::Missing { .. }) {
        worker::send(Kind::Damage, fault.summary().as_bytes());
    }
}

fn reported<S>(opened: Opened<S>) -> Opened<S> {
    opened.faults.iter().for_each(report);
    opened
}

impl Browser {
    pub fn new(manifest: Manifest) -> Browser {
        Browser { manifest, reach: Mutex::new(Reach::All), in_pieces: OnceLock::new(), whole: OnceLock::new() }
    }

    pub fn set_reach(&self, reach: Reach) {
        *self.reach.lock().unwrap_or_else(PoisonError::into_inner) = reach;
    }

    fn reach(&self) -> Reach {
        *self.reach.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn in_pieces(&self) -> &Opened<Pieces> {
        self.in_pieces.get_or_init(|| reported(tables::in_pieces(&self.manifest)))
    }
}

impl Host for Browser {
    fn tables(&self) -> &dyn Lookup {
        match self.reach() {
            Reach::All => &self.in_pieces().tables,
            Reach::Small | Reach::None => self.tables_for_search(),
        }
    }

    fn tables_for_search(&self) -> &dyn Lookup {
        if let Reach::None = self.reach() {
            return &NoTables;
        }
        &self.whole.get_or_init(|| reported(tables::whole(&self.manifest))).tables
    }

    fn now(&self) -> Duration {
        worker::now()
    }

    fn is_stopped(&self) -> bool {
        worker::is_stopped()
    }
}
