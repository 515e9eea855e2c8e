//! The memory that is free and in use. `None` means that the system does not say.

use std::fs::read_to_string;
use std::path::Path;

/// The number after `name` in a file of `name number` lines.
fn field(path: &Path, name: &str) -> Option<u64> {
    let text = read_to_string(path).ok()?;
    let mut lines = text.lines().map(str::split_whitespace);
    lines.find_map(|mut words| (words.next() == Some(name)).then(|| words.next()?.parse().ok())?)
}

/// Memory that can be taken without swapping, within the limits of this process's control groups.
pub fn free_memory() -> Option<u64> {
    free_memory_under(Path::new("/"))
}

fn free_memory_under(root: &Path) -> Option<u64> {
    let mut free = 1024 * field(&root.join("proc/meminfo"), "MemAvailable:")?;
    for line in read_to_string(root.join("proc/self/cgroup")).unwrap_or_default().lines() {
        let (mount, group, [limit, usage, cache]) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("sys/fs/cgroup", group, ["memory.max", "memory.current", ""]),
            [_, "memory", group] => {
                ("sys/fs/cgroup/memory", group, ["memory.limit_in_bytes", "memory.usage_in_bytes", "total_"])
            }
            _ => continue,
        };
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            let dir = root.join(mount).join(group);
            let number = |name: &str| read_to_string(dir.join(name)).ok()?.trim().parse::<u64>().ok();
            // Cached files count as used, but give way.
            let cached =
                ["active_file", "inactive_file"].map(|name| field(&dir.join("memory.stat"), &format!("{cache}{name}")));
            let used = number(usage).unwrap_or(0).saturating_sub(cached.into_iter().flatten().sum());
            free = free.min(number(limit).map_or(free, |limit| limit.saturating_sub(used)));
        }
    }
    Some(free)
}

/// The most memory this process has held.
pub fn peak_memory() -> Option<u64> {
    field(Path::new("/proc/self/status"), "VmHWM:").map(|kib| kib * 1024)
}

/// The memory this process holds, not counting mapped files.
pub fn used_memory() -> Option<u64> {
    field(Path::new("/proc/self/status"), "RssAnon:").map(|kib| kib * 1024)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_control_group_limits_memory() {
        let root = tempfile::tempdir().unwrap();
        let put = |name: &str, text: &str| {
            std::fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
            std::fs::write(root.path().join(name), text).unwrap();
        };
        assert_eq!(free_memory_under(root.path()), None);
        put("proc/meminfo", "MemTotal: 900 kB\nMemAvailable:   100 kB\n");
        assert_eq!(free_memory_under(root.path()), Some(102_400));
        put("proc/self/cgroup", "0::/job/step\n4:memory:/old\n");
        put("sys/fs/cgroup/job/step/memory.max", "max\n");
        put("sys/fs/cgroup/job/memory.max", "50000\n");
        put("sys/fs/cgroup/job/memory.current", "30000\n");
        put("sys/fs/cgroup/job/memory.stat", "anon 20000\ninactive_file 7000\nactive_file 3000\n");
        assert_eq!(free_memory_under(root.path()), Some(30_000));
        put("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "9000\n");
        assert_eq!(free_memory_under(root.path()), Some(9000));
    }
}
