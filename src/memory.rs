use sysinfo::{MemoryRefreshKind, System};

use crate::{Error, Result};

/// The bytes of memory that a job may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory(pub u64);

impl Memory {
    /// No limit.
    pub const UNLIMITED: Self = Self(u64::MAX);

    /// All the memory of this machine, or of the container that the process runs in.
    pub fn of_machine() -> Self {
        let Ok(mut system) = System::new() else { return Self::UNLIMITED };
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        match system.total_memory() {
            0 => Self::UNLIMITED,
            total => Self(system.cgroup_limits().map_or(total, |limits| limits.total_memory)),
        }
    }

    /// Refuses `job` if it needs more than this.
    pub fn require(self, needed: u64, job: impl Into<String>) -> Result<()> {
        if needed <= self.0 {
            return Ok(());
        }
        Err(Error::TooLarge { job: job.into(), needed, allowed: self.0 })
    }
}
