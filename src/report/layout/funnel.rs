//! The filters of all stages, in order.

use std::collections::HashSet;

use crate::{data::FilterStep, report::Study};

/// The filters of each `sample`, `variant` or `gene`, with the names of their stages.
pub fn steps<'a>(study: &'a Study, noun: &str) -> Vec<(&'a str, &'a FilterStep)> {
    let records = study.results.records.iter();
    let steps = records.flat_map(|record| record.filters.iter().map(|step| (record.stage.as_str(), step)));
    // A stage may repeat the filters of those before it.
    let mut seen = HashSet::new();
    steps.filter(|(_, step)| step.noun == noun && seen.insert(*step)).collect()
}
