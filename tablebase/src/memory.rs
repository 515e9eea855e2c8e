//! Large buffers, and the memory that there is for them.

use std::collections::TryReserveError;
use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// Memory that can be taken without swapping, within the limits of this process's control groups; `None` if the
/// system does not say.
pub fn free_memory() -> Option<u64> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, nothing);
    // A group's own figure of free memory counts cached files as used, although they give way.
    let group = system.process(pid).and_then(sysinfo::Process::cgroup_limits);
    let in_group = group.map_or(u64::MAX, |group| group.total_memory.saturating_sub(group.rss));
    (system.total_memory() > 0).then(|| system.available_memory().min(in_group))
}

/// Asks for huge pages under `items`, where the system has them. It helps only before they are first touched.
pub fn advise_huge_pages<T>(items: &[T]) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = items.as_ptr().cast::<u8>().cast_mut();
        let skipped = start.align_offset(HUGE_PAGE);
        if let Some(length) = size_of_val(items).checked_sub(skipped) {
            let (start, length) = (start.wrapping_add(skipped).cast(), length / HUGE_PAGE * HUGE_PAGE);
            // SAFETY: the range lies within `items`, and this advice neither reads nor writes it.
            let _ = unsafe { rustix::mm::madvise(start, length, rustix::mm::Advice::LinuxHugepage) };
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = items;
}

/// An empty vector with room for `capacity` items, on huge pages where the system gives them.
pub fn huge_vec<T>(capacity: usize) -> Result<Vec<T>, TryReserveError> {
    let mut items = Vec::new();
    items.try_reserve_exact(capacity)?;
    advise_huge_pages(items.spare_capacity_mut());
    Ok(items)
}
