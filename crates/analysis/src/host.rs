//! What the core needs from the program around it.

use kauri_prover::HashTable;
use kauri_tablebase::Lookup;
use std::time::Duration;

/// Tables, a clock, a stop signal and memory. `kauri-solver` gives those of a real machine.
pub trait Host: Send + Sync + std::fmt::Debug {
    /// The endgame tables.
    fn tables(&self) -> &dyn Lookup;

    /// Those that a search may probe, at a great many positions.
    fn tables_for_search(&self) -> &dyn Lookup {
        self.tables()
    }

    /// The time since any fixed moment.
    fn now(&self) -> Duration;

    /// Whether all work is to stop now. A host without threads needs this, since nobody can set [`Limits::stop`](crate::Limits::stop) there.
    fn is_stopped(&self) -> bool {
        false
    }

    /// A hash table of `bytes`, or a smaller one if memory is short for `count` of them.
    fn hash_table(&self, bytes: usize, _count: usize) -> HashTable {
        HashTable::new(bytes)
    }
}
