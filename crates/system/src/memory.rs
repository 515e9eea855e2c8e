//! Large buffers, and the memory that there is for them. `None` means that the system does not say.

use crate::platform;
use std::collections::TryReserveError;
use std::fs::read_to_string;
use std::path::Path;
use sysinfo::{MemoryRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// Address space that is kept for stacks and small buffers.
const KEPT_ADDRESSES: u64 = 16 << 20;

/// The number that follows `name` at the start of a line.
fn figure(path: &Path, name: &str) -> Option<u64> {
    read_to_string(path).ok()?.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok())
}

fn status(name: &str) -> Option<u64> {
    figure(Path::new("/proc/self/status"), name).map(|kib| kib << 10)
}

fn of_this_process<T>(kind: ProcessRefreshKind, read: impl FnOnce(&Process) -> Option<T>) -> Option<T> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, kind.without_tasks());
    read(system.process(pid)?)
}

/// The room below the `memory.high` of a control group and those above it. Past it the system all but stops a process.
/// `sysinfo` knows only the hard limit.
fn below_high(root: &Path, groups: &str) -> Option<u64> {
    let own = Path::new(groups.lines().find_map(|line| line.strip_prefix("0::/"))?);
    let room = |dir: &Path| {
        let held = figure(&dir.join("memory.stat"), "anon ").unwrap_or(0);
        Some(figure(&dir.join("memory.high"), "")?.saturating_sub(held))
    };
    own.ancestors().filter_map(|group| room(&root.join(group))).min()
}

/// Memory that can be taken without swapping, within this process's limits and those of its control groups.
pub fn free_memory() -> Option<u64> {
    let machine = System::new().ok().and_then(|mut system| {
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        (system.total_memory() > 0).then(|| system.available_memory())
    });
    // A group's own figure of free memory counts cached files as used, although they give way.
    let group = of_this_process(ProcessRefreshKind::nothing(), Process::cgroup_limits);
    let limits = [
        machine.or_else(platform::machine_memory),
        group.map(|group| group.total_memory.saturating_sub(group.rss)),
        read_to_string("/proc/self/cgroup").ok().and_then(|groups| below_high(Path::new("/sys/fs/cgroup"), &groups)),
        platform::address_limit().map(|limit| limit.saturating_sub(status("VmSize:").unwrap_or(0) + KEPT_ADDRESSES)),
    ];
    limits.into_iter().flatten().min()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_soft_limit_of_a_group_and_its_parents_counts() {
        let root = tempfile::tempdir().unwrap();
        for (group, high, held) in [("jobs", "9000", 8000), ("jobs/7", "max", 500), ("jobs/7/step", "4000", 500)] {
            let dir = root.path().join(group);
            std::fs::create_dir(&dir).unwrap();
            std::fs::write(dir.join("memory.high"), format!("{high}\n")).unwrap();
            std::fs::write(dir.join("memory.stat"), format!("anon_thp 1\nanon {held}\nfile 700\n")).unwrap();
        }
        assert_eq!(below_high(root.path(), "1:cpu:/x\n0::/jobs/7/step\n"), Some(1000));
        assert_eq!(below_high(&root.path().join("jobs/7"), "0::/step\n"), Some(3500));
        assert_eq!(below_high(root.path(), "0::/other\n"), None);
    }
}
