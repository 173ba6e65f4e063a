//! The genes that mark each cluster or group, and the gene sets that lists of genes are enriched in.

mod figure;
mod markers;
mod sets;

use clap::Args;

pub use self::sets::{GeneSetOptions, write_enrichment};
use self::{markers::FindMarkers, sets::ReadGeneSets};
use super::recipe::{Analysis, InRun, RunPart, Source};
use crate::{
    Result,
    data::{Clustering, Features},
    method::genes::GeneSets,
    pipeline::{Kind, Plan, StageKind},
    read::format::Format,
};

pub const ANALYSIS: Analysis = Analysis {
    stages: &[StageKind::of::<ReadGeneSets>(), StageKind::of::<FindMarkers>()],
    in_run: RunPart::of::<FindMarkers>(),
    only_for: &[(Kind::of::<Features>(), FindMarkers::augment_args)],
    ..Analysis::NONE
};

impl InRun for FindMarkers {
    fn add_to_run(&self, plan: &mut Plan, source: &Source) -> Result<()> {
        if source.format != Format::Table {
            return Ok(());
        }
        let (clusters, sets) = (plan.giving::<Clustering>().next(), plan.giving::<GeneSets>().next());
        for (name, groups) in [("markers", clusters), ("group-markers", source.sheet)] {
            if let Some(groups) = groups {
                plan.add(name, self.clone(), [source.data, groups].into_iter().chain(sets));
            }
        }
        Ok(())
    }
}
