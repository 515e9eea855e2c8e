#![doc = include_str!("../README.md")]

mod batch;
#[cfg(target_arch = "x86_64")]
mod braid;
mod codec;
mod encoder;
mod error;
mod file;
mod format;
mod index;
mod play;
mod probe;
mod rans;
#[cfg(target_arch = "x86_64")]
mod sheaf;
mod slot;
mod unpacked;

pub use codec::{Plane, Run, SIDE, add_hashes};
pub use encoder::Encoder;
pub use error::{TableError, shell_path, shown};
pub use file::TableFile;
pub use format::{
    DISTANCES, FileFault, HEADER_BYTES, Header, Kind, Section, Summary, VERSION, bands, index_entry, record_bytes,
};
pub use index::{COLUMNS, MAX_TABLE_SEEDS, Order, ROWS, TableId, layouts, locate};
pub use probe::{Probe, Tablebase};
pub use rans::Model;
