//! Every byte of a table file of the current version. `docs/formats.md` describes them.

mod band;
mod block;
mod bulk;
mod coder;
mod header;
mod model;
mod reader;
mod set;
#[cfg(test)]
mod tests;
mod writer;

pub(crate) use band::is_stored;
pub use band::{BAND, RowSet, band_rows, bands};
pub use header::{Body, HEADER_BYTES, Header, Kind, Section, VERSION};
pub use reader::{Reader, Source};
pub use set::ReaderSet;
pub use writer::{Packed, Placed, Tally, Writer, overhead_bytes, stored_hash};
