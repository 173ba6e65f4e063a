//! Reading, filtering and writing genotypes, and finding relatives.

mod filter;
mod import;
mod kinship;
mod prune;
mod read;
mod recipe;
mod scatter;

use std::{collections::HashSet, path::Path};

use clap::Args;

pub use self::{
    filter::Filter,
    kinship::FindRelatives,
    prune::Prune,
    read::{ReadGenotypes, tell as tell_reading},
    recipe::{GenotypeOptions, PruneOptions},
};
use self::{
    import::WritePlink,
    recipe::{CensusCommand, ImportCommand, KinshipCommand, PartCommand},
    scatter::{PartParams, Parts, ReadParts, TakeCensus, WritePart},
};
use super::recipe::{Analysis, Command};
use crate::{
    Result,
    data::{FilterStep, Genotypes, Kinship, Removal, Removals, wording::some_of},
    pipeline::{Context, Kind, Output, StageKind, Taken, View},
    read::genotypes::read_list,
};

pub const ANALYSIS: Analysis = Analysis {
    stages: &[
        StageKind::of::<ReadGenotypes>(),
        StageKind::of::<Filter>(),
        StageKind::of::<Prune>(),
        StageKind::of::<FindRelatives>(),
        StageKind::of::<WritePlink>(),
        StageKind::of::<TakeCensus>(),
        StageKind::of::<WritePart>(),
        StageKind::of::<ReadParts>(),
    ],
    commands: &[
        Command::of::<ImportCommand>(),
        Command::of::<KinshipCommand>(),
        Command::of::<CensusCommand>(),
        Command::of::<PartCommand>(),
    ],
    only_for: &[(Kind::of::<Genotypes>(), |flags| {
        PruneOptions::augment_args(GenotypeOptions::augment_args(flags))
    })],
    columns: &[
        ("read", &["fid"]),
        ("filter", &["missing_rate", "heterozygosity"]),
        ("relatives", &["inbreeding", "relatives", "family"]),
    ],
    ..Analysis::NONE
};

impl Taken for Genotypes {
    const NOUN: &str = "genotypes";
}

impl Output for Genotypes {
    fn views() -> Vec<View> {
        vec![View::new(Self::samples)]
    }

    fn is_worth_caching(&self, max_bytes: u64) -> bool {
        // Calls that stay in their file are found again sooner than a large copy is written.
        self.bytes() <= if self.is_mapped() { max_bytes.min(128 << 20) } else { max_bytes }
    }
}

impl Taken for Kinship {
    const NOUN: &str = "kinship";
}

impl Output for Kinship {}

/// Whether each of `samples` is named in the file that `flag` gave.
pub fn listed(path: &Path, flag: &str, samples: &[String], context: &mut Context) -> Result<Vec<bool>> {
    let known: HashSet<&str> = samples.iter().map(String::as_str).collect();
    let names = read_list(path, &known)?;
    let unknown = some_of(names.iter().filter(|name| !known.contains(name.as_str())));
    if !unknown.is_empty() {
        context.warning(format!("{flag} names samples that are not among those analysed: {unknown}."));
    }
    let names: HashSet<&String> = names.iter().collect();
    Ok(samples.iter().map(|sample| names.contains(sample)).collect())
}

/// Writes `<stage>.filters.tsv`, and keeps its rows for the figure.
fn write_filters(context: &mut Context, removals: &Removals) -> Result<()> {
    context.filters(removals.0.iter().map(|removal| FilterStep {
        noun: removal.unit.noun().to_owned(),
        reason: removal.step.clone(),
        removed: removal.removed,
        remaining: removal.remaining,
    }));
    context.table("filters", &removals.table())
}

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
