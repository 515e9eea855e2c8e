//! The memory that Linux's control groups leave this process.

use std::fs::read_to_string;
use std::path::Path;

/// Where one version of control groups keeps its figures.
struct Version {
    /// The controller in `/proc/self/cgroup`, and its folder.
    controller: &'static str,
    /// The files with limits. Past `memory.high` the system all but stops a process.
    limits: &'static [&'static str],
    /// The lines of `memory.stat` for memory that cannot give way, as cached files can.
    held: [&'static str; 2],
}

const VERSIONS: [Version; 2] = [
    Version { controller: "", limits: &["memory.max", "memory.high"], held: ["anon ", "shmem "] },
    Version { controller: "memory", limits: &["memory.limit_in_bytes"], held: ["total_rss ", "total_shmem "] },
];

/// The number that follows `name` at the start of a line.
pub fn figure(path: &Path, name: &str) -> Option<u64> {
    let text = read_to_string(path).ok()?;
    let rest = text.lines().find_map(|line| line.strip_prefix(name))?;
    rest.split_whitespace().next()?.parse().ok()
}

impl Version {
    /// The group of this process, given the text of `/proc/self/cgroup`.
    fn own_group<'a>(&self, groups: &'a str) -> Option<&'a Path> {
        groups.lines().find_map(|line| {
            let (_, rest) = line.split_once(':')?;
            let (controllers, group) = rest.split_once(":/")?;
            controllers.split(',').any(|name| name == self.controller).then_some(Path::new(group))
        })
    }

    fn room_in(&self, group: &Path) -> Option<u64> {
        let limit = self.limits.iter().filter_map(|name| figure(&group.join(name), "")).min()?;
        let held = self.held.iter().filter_map(|name| figure(&group.join("memory.stat"), name)).sum();
        Some(limit.saturating_sub(held))
    }
}

/// The least room in this process's group and those above it. Each counts what all its own members hold.
fn room_under(root: &Path, groups: &str) -> Option<u64> {
    let room = |version: &Version| {
        let root = root.join(version.controller);
        version.own_group(groups)?.ancestors().filter_map(|group| version.room_in(&root.join(group))).min()
    };
    VERSIONS.iter().filter_map(room).min()
}

/// `None` if no group sets a limit.
pub fn room() -> Option<u64> {
    room_under(Path::new("/sys/fs/cgroup"), &read_to_string("/proc/self/cgroup").ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(root: &Path, group: &str, files: &[(&str, &str)]) {
        std::fs::create_dir_all(root.join(group)).unwrap();
        files.iter().for_each(|(name, text)| std::fs::write(root.join(group).join(name), text).unwrap());
    }

    #[test]
    fn each_limit_is_set_against_what_its_own_group_holds() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path();
        let crowded = "anon_thp 1\nanon 5000\nfile 3700\nshmem 3000\n";
        write(root, "jobs", &[("memory.max", "9000\n"), ("memory.high", "max\n"), ("memory.stat", crowded)]);
        write(root, "jobs/7", &[("memory.max", "max\n"), ("memory.stat", "anon 500\n")]);
        write(root, "jobs/7/step", &[("memory.high", "4000\n"), ("memory.stat", "anon 500\nfile 700\n")]);
        assert_eq!(room_under(root, "1:cpu:/x\n0::/jobs/7/step\n"), Some(1000));
        assert_eq!(room_under(&root.join("jobs/7"), "0::/step\n"), Some(3500));
        assert_eq!(room_under(root, "0::/other\n"), None);

        let held = "rss 1\ntotal_rss 600\ntotal_rss_huge 9\ntotal_shmem 100\n";
        write(root, "memory/job", &[("memory.limit_in_bytes", "2000\n"), ("memory.stat", held)]);
        assert_eq!(room_under(root, "4:memory:/job/step\n0::/other\n"), Some(1300));
    }
}
