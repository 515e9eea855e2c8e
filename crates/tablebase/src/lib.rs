#![doc = include_str!("../README.md")]

mod error;
#[cfg(feature = "files")]
mod files;
mod index;
mod lookup;

pub use error::{FileFault, TableError};
#[cfg(feature = "files")]
pub use files::*;
pub use index::{COLUMNS, MAX_TABLE_SEEDS, Order, ROWS, TableId, even_position, layouts, locate};
pub use lookup::{Lookup, NoTables, Probe};
