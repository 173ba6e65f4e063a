//! Stages that read, filter and write genotypes.

mod filter;
mod import;
mod kinship;
mod prune;
mod read;
mod scatter;

pub use filter::Filter;
pub use import::WritePlink;
pub use kinship::FindRelatives;
pub use prune::Prune;
pub use read::ReadGenotypes;
pub(super) use read::tell as tell_reading;
pub use scatter::{PartParams, Parts, ReadParts, TakeCensus, WritePart};

use crate::{
    data::Removal,
    pipeline::{Context, StageKind},
};

pub(super) const KINDS: &[StageKind] = &[
    StageKind::of::<ReadGenotypes>(),
    StageKind::of::<Filter>(),
    StageKind::of::<Prune>(),
    StageKind::of::<FindRelatives>(),
    StageKind::of::<WritePlink>(),
    StageKind::of::<TakeCensus>(),
    StageKind::of::<WritePart>(),
    StageKind::of::<ReadParts>(),
];

/// Tells of each filter that took something.
fn tell_removals(context: &mut Context, removals: &[Removal]) {
    for removal in removals.iter().filter(|removal| removal.removed > 0) {
        let text = format!("Left out {}.", removal.phrase());
        match &removal.flag {
            Some(flag) => context.decision(text, flag),
            None => context.finding(text),
        }
    }
}

/// What each filter took, of those that took something.
fn phrases(removals: &[Removal]) -> Vec<String> {
    removals.iter().filter(|removal| removal.removed > 0).map(Removal::phrase).collect()
}
