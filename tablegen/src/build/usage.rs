//! The memory that this process holds. `None` means that the system does not say.
//!
//! `sysinfo` has neither figure: it knows no peak, and counts mapped files as held.

fn status(name: &str) -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix(name)?.strip_suffix("kB"))?;
    Some(1024 * kib.trim().parse::<u64>().ok()?)
}

/// The most so far.
pub fn peak_memory() -> Option<u64> {
    status("VmHWM:")
}

/// The present amount, not counting mapped files.
pub fn used_memory() -> Option<u64> {
    status("RssAnon:")
}
