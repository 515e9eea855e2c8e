//! Tables as mapped files of any version, and a directory of them.

mod directory;
mod file;
mod slot;
mod stats;
mod unpacked;
mod v1;

pub use directory::Tablebase;
pub use file::TableFile;
