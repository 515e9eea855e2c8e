//! Large buffers, and the memory that there is for them. `None` means that the system does not say.

use crate::control_group::{self, figure};
use crate::platform;
use std::collections::TryReserveError;
use std::path::Path;
use sysinfo::{MemoryRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// Address space that is kept for stacks and small buffers.
const KEPT_ADDRESSES: u64 = 16 << 20;

fn status(name: &str) -> Option<u64> {
    figure(Path::new("/proc/self/status"), name).map(|kib| kib << 10)
}

fn of_this_process<T>(kind: ProcessRefreshKind, read: impl FnOnce(&Process) -> Option<T>) -> Option<T> {
    let mut system = System::new().ok()?;
    let pid = sysinfo::get_current_pid().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, kind.without_tasks());
    read(system.process(pid)?)
}

/// What the machine can give without swapping.
fn free_in_machine() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    // On macOS `available_memory` counts the pages that programs are using. Elsewhere the two figures are equal.
    let unused = system.total_memory().saturating_sub(system.used_memory());
    (system.total_memory() > 0).then(|| unused.min(system.available_memory()))
}

/// Memory that can be taken without swapping, within this process's limits and those of its control groups.
pub fn free_memory() -> Option<u64> {
    let machine = free_in_machine().or_else(platform::machine_memory);
    let addresses_taken = || status("VmSize:").unwrap_or(0) + KEPT_ADDRESSES;
    let addresses = platform::address_limit().map(|limit| limit.saturating_sub(addresses_taken()));
    [machine, control_group::room(), addresses].into_iter().flatten().min()
}

/// The most memory that this process has held.
pub fn peak_memory() -> Option<u64> {
    status("VmHWM:").or_else(platform::peak_memory)
}

/// The memory that this process holds, not counting mapped files.
pub fn used_memory() -> Option<u64> {
    match cfg!(windows) {
        // There, this figure is the process's private memory.
        true => of_this_process(ProcessRefreshKind::nothing().with_memory(), |process| Some(process.virtual_memory())),
        false => status("RssAnon:"),
    }
}

/// An empty vector with room for `capacity` items, on huge pages where the system gives them.
pub fn huge_vec<T>(capacity: usize) -> Result<Vec<T>, TryReserveError> {
    let mut items = Vec::new();
    items.try_reserve_exact(capacity)?;
    platform::advise_huge_pages(items.spare_capacity_mut());
    Ok(items)
}
