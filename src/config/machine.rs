//! How much memory the hub has to live in.

use std::{fs, path::Path};

/// The least of the machine's memory and the limits on this process, in megabytes. `None` where the
/// system does not say.
pub fn memory_mb() -> Option<u64> {
    let machine_kb = number_in("/proc/meminfo", "MemTotal:");
    let process = number_in("/proc/self/limits", "Max data size");
    let older_group = number_in("/sys/fs/cgroup/memory/memory.limit_in_bytes", "");
    let limits = [
        machine_kb.map(|kb| kb << 10),
        process,
        group_limit(),
        older_group,
    ];
    limits.into_iter().flatten().min().map(|bytes| bytes >> 20)
}

/// What a container or a service manager allows, which any group above this one may narrow.
fn group_limit() -> Option<u64> {
    let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
    let own = groups.lines().find_map(|line| line.strip_prefix("0::/"))?;
    let own = Path::new("/sys/fs/cgroup").join(own);
    own.ancestors()
        .filter_map(|group| number_in(group.join("memory.max"), ""))
        .min()
}

/// The number that follows the label. `None` also for a word such as "max" or "unlimited".
fn number_in(file: impl AsRef<Path>, label: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    let (_, rest) = text.split_once(label)?;
    rest.split_whitespace().next()?.parse().ok()
}
