//! Tables as files: the format for reader and writer, and a directory of them.

mod batch;
mod codec;
mod directory;
mod encoder;
mod file;
mod format;
mod rans;
mod slot;
mod stats;
mod unpacked;
#[cfg(target_arch = "x86_64")]
mod wide_decoder;
#[cfg(target_arch = "x86_64")]
mod wide_encoder;

pub use codec::{Plane, Run, SIDE, add_hashes};
pub use directory::Tablebase;
pub use encoder::Encoder;
pub use file::TableFile;
pub use format::{DISTANCES, HEADER_BYTES, Header, Kind, Section, Summary, VERSION, bands, index_entry, record_bytes};
pub use rans::Model;
pub use stats::TableStats;
