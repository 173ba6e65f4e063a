/// Where a long computation reports how far it has come.
pub trait Progress: Sync {
    /// Begins a phase of `total` steps; 0 if their number is not known.
    fn start(&self, total: u64);
    /// Counts finished steps. Any thread may call it.
    fn advance(&self, steps: u64);
}

/// Reports nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silent;

impl Progress for Silent {
    fn start(&self, _: u64) {}
    fn advance(&self, _: u64) {}
}
