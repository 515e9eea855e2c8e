//! What kauri asks of the operating system beyond the standard library. This crate is not a stable interface.
//!
//! `unix.rs` has all the Unix-only code of the workspace, and `windows.rs` the same functions for Windows.

mod memory;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

pub use memory::{free_memory, huge_vec, peak_memory, used_memory};
pub use platform::{
    Family, LOCKS_ARE_REMOVABLE, advise_huge_pages, cores, drop_cache, expect_probes, is_at, lower_priority,
    on_refused_memory, read_at, release_pages, shell, spare_address_space, survive_file_limits,
};

/// The name of this machine.
pub fn machine() -> String {
    sysinfo::System::host_name().unwrap_or_default()
}
