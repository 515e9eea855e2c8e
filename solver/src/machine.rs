//! Real tables, a real clock and real memory, as the core wants them.

use crate::tables::Tables;
use kauri_analysis::Host;
use kauri_prover::HashTable;
use kauri_system::{advise_huge_pages, free_memory};
use kauri_tablebase::Lookup;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The [`Host`] of a machine with an operating system.
#[derive(Debug)]
pub struct Machine {
    tables: Arc<Tables>,
    epoch: Instant,
}

impl Machine {
    /// The host that has these tables.
    pub fn with(tables: Arc<Tables>) -> Arc<dyn Host> {
        Arc::new(Machine { tables, epoch: Instant::now() })
    }
}

impl Host for Machine {
    fn tables(&self) -> &dyn Lookup {
        &self.tables.files
    }

    fn now(&self) -> Duration {
        self.epoch.elapsed()
    }

    fn hash_table(&self, bytes: usize, count: usize) -> HashTable {
        let spare = free_memory().and_then(|free| usize::try_from(free / 4 * 3 / count as u64).ok());
        let hash = HashTable::new(bytes.min(spare.unwrap_or(bytes)));
        advise_huge_pages(hash.memory());
        hash
    }
}
