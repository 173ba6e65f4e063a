use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::{Error, Result};

/// The bytes of memory that a job may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory(pub u64);

impl Memory {
    /// No limit.
    pub const UNLIMITED: Self = Self(u64::MAX);

    /// All the memory of this machine, or less if a container, a scheduler or `ulimit -v` says so.
    pub fn of_machine() -> Self {
        // Code, thread stacks, the allocator's reserves and mapped files take addresses too.
        let addressable = address_space_limit().map(|limit| limit / 2);
        physical_limit().into_iter().chain(addressable).min().map_or(Self::UNLIMITED, Self)
    }

    /// Refuses `job` if it needs more than this.
    pub fn require(self, needed: u64, job: impl Into<String>) -> Result<()> {
        if needed <= self.0 {
            return Ok(());
        }
        Err(Error::TooLarge { job: job.into(), needed, allowed: self.0 })
    }
}

/// The threads that fit in the half of `ulimit -v` that is not for data. Beside each one's stack,
/// glibc reserves 64 MiB of addresses for its heap.
pub(crate) fn max_threads() -> usize {
    const BYTES_PER_THREAD: u64 = 80 << 20;
    address_space_limit().map_or(usize::MAX, |limit| (limit / 2 / BYTES_PER_THREAD).max(1) as usize)
}

/// The least of the machine's memory and the limits of the root cgroup and of this process's own.
fn physical_limit() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let own = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes_specifics(
            ProcessesToUpdate::Some(&[pid]),
            false,
            ProcessRefreshKind::nothing(),
        );
        system.process(pid)?.cgroup_limits()
    });
    let cgroups = own.into_iter().chain(system.cgroup_limits()).map(|limits| limits.total_memory);
    cgroups.chain([system.total_memory()]).filter(|&bytes| bytes > 0).min()
}

/// What `ulimit -v` allows, on Linux.
fn address_space_limit() -> Option<u64> {
    let limits = std::fs::read_to_string("/proc/self/limits").ok()?;
    let soft_and_hard = limits.lines().find_map(|line| line.strip_prefix("Max address space"))?;
    soft_and_hard.split_whitespace().next()?.parse().ok()
}
