#![doc = include_str!("../README.md")]

mod entries;
mod error;
#[cfg(feature = "files")]
mod files;
mod format;
mod index;
mod lookup;
mod stats;
mod summary;

pub use error::{FileFault, TableError};
#[cfg(feature = "files")]
pub use files::*;
pub use format::*;
pub use index::{COLUMNS, MAX_TABLE_SEEDS, Order, ROWS, TableId, even_position, layouts, locate};
pub use lookup::{Entry, Lookup, NoTables, Probe};
pub use stats::TableStats;
pub use summary::{ContentHash, DISTANCES, Summary};
