//! What kauri asks of the operating system beyond the standard library. This crate is not a stable interface.
//!
//! `unix.rs` has the calls for Unix systems, and `windows.rs` the same functions for Windows.

mod allocator;
mod control_group;
mod memory;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
mod quoting;

pub use allocator::{Allocator, exit_on_refused_memory};
pub use memory::{free_memory, huge_vec, peak_memory, used_memory};
pub use platform::{
    LOCKS_ARE_REMOVABLE, ProcessGroup, advise_huge_pages, cores, drop_cache, expect_probes, is_at, is_stdout,
    lower_priority, read_at, release_pages, shell, spare_address_space, stop_signals, survive_file_limits,
};
pub use quoting::quoted;

/// The name of this machine.
pub fn machine() -> String {
    sysinfo::System::host_name().unwrap_or_default()
}
