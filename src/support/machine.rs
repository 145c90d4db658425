//! The memory and the disk that a job can count on. Only Unix tells them.

use std::path::Path;

/// The machine's memory in bytes, or the limit of a container or a Slurm job if that is lower.
#[cfg(unix)]
pub(crate) fn memory_bytes() -> Option<u64> {
    use std::fs;

    // SAFETY: `sysconf` only reads its argument.
    let [pages, page_size] =
        [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) } as u64);
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let own_group = groups.lines().find_map(|line| line.strip_prefix("0::/")).unwrap_or_default();
    let limit = |group: &Path| {
        fs::read_to_string(Path::new("/sys/fs/cgroup").join(group).join("memory.max"))
            .ok()?
            .trim()
            .parse()
            .ok()
    };
    Some(Path::new(own_group).ancestors().filter_map(limit).fold(pages.saturating_mul(page_size), u64::min))
}

/// The free bytes on the disk of a folder, which need not exist yet.
#[cfg(unix)]
pub(crate) fn free_disk_bytes(folder: &Path) -> Option<u64> {
    let disk =
        std::path::absolute(folder).ok()?.ancestors().find_map(|path| rustix::fs::statvfs(path).ok())?;
    Some(disk.f_bavail * disk.f_frsize)
}

#[cfg(not(unix))]
pub(crate) fn memory_bytes() -> Option<u64> {
    None
}

#[cfg(not(unix))]
pub(crate) fn free_disk_bytes(_: &Path) -> Option<u64> {
    None
}
