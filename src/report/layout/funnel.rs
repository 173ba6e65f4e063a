//! The filters of all stages, in order.

use std::collections::HashSet;

use crate::{data::Record, report::Study};

/// One filter's effect.
pub struct Step<'a> {
    pub stage: &'a str,
    pub reason: &'a str,
    pub removed: usize,
    pub remaining: usize,
}

impl Step<'_> {
    pub fn before(&self) -> usize {
        self.removed + self.remaining
    }
}

/// The filters of `samples`, `variants` or `genes`.
pub fn steps<'a>(study: &'a Study, unit: &str) -> Vec<Step<'a>> {
    let of_stage = |record: &&'a Record| {
        let table = record.table("filters")?;
        let (units, reasons) = (table.column("unit")?.as_text()?, table.column("step")?.as_text()?);
        let (removed, remaining) =
            (table.column("removed")?.as_numbers()?, table.column("remaining")?.as_numbers()?);
        let rows = (0..table.rows()).filter(|&row| units[row].as_deref() == Some(unit));
        Some(rows.map(|row| Step {
            stage: &record.stage,
            reason: reasons[row].as_deref().unwrap_or_default(),
            removed: removed[row] as usize,
            remaining: remaining[row] as usize,
        }))
    };
    // A stage's table may repeat the filters of those before it.
    let mut seen = HashSet::new();
    let steps = study.results.records.iter().filter_map(of_stage).flatten();
    steps.filter(|step| seen.insert((step.reason, step.removed, step.remaining))).collect()
}
