//! The analyses, one folder each: its stages, flags, findings, figures, panel and part of the model.

pub mod ancestry;
pub mod cluster;
pub mod commands;
pub mod genes;
pub mod genotypes;
pub mod heatmap;
pub mod input;
pub mod model;
pub mod pca;
pub mod recipe;
pub mod report;
pub mod sheet;
pub mod stats;
pub mod table;
pub mod tracts;
pub mod tree;
pub mod tsne;
pub mod vae;

use std::{io::Read, path::Path};

use self::recipe::Analysis;
use crate::{
    Error, Result,
    data::Archive,
    method::project::{ProjectParams, Projector},
    pipeline::{Plan, StageKind},
    read::open,
};

/// Every analysis, in the order in which `run` adds them.
const ALL: &[Analysis] = &[
    input::ANALYSIS,
    genotypes::ANALYSIS,
    table::ANALYSIS,
    sheet::ANALYSIS,
    pca::ANALYSIS,
    vae::ANALYSIS,
    tsne::ANALYSIS,
    cluster::ANALYSIS,
    ancestry::ANALYSIS,
    model::ANALYSIS,
    tree::ANALYSIS,
    stats::ANALYSIS,
    tracts::ANALYSIS,
    heatmap::ANALYSIS,
    genes::ANALYSIS,
    report::ANALYSIS,
];

/// The largest plan file, some hundred times what `popscape plan` prints.
const MAX_PLAN_BYTES: usize = 4 << 20;

/// Every kind of stage that a plan may name.
pub fn stage_kinds() -> Vec<StageKind> {
    ALL.iter().flat_map(|analysis| analysis.stages).copied().collect()
}

impl Plan {
    /// Reads a plan file.
    pub fn read(path: &Path) -> Result<Self> {
        let mut text = String::new();
        open::text(path)?
            .take(MAX_PLAN_BYTES as u64 + 1)
            .read_to_string(&mut text)
            .map_err(Error::io(path))?;
        if text.len() > MAX_PLAN_BYTES {
            return Err(Error::in_file(path, "a plan may hold 4 MiB at most; is this the right file?"));
        }
        Self::from_toml(&text, path)
    }

    /// Reads a plan from TOML text; errors name `path`.
    pub fn from_toml(text: &str, path: &Path) -> Result<Self> {
        Self::parse(text, path, &stage_kinds())
    }
}

impl<'a> Projector<'a> {
    /// Unpacks a model and checks that its parts fit together.
    pub fn new(archive: &'a Archive, params: ProjectParams) -> Result<Self> {
        let placers = ALL.iter().filter_map(|analysis| (analysis.placer)(archive).transpose());
        Self::with_placers(archive, params, placers.collect::<Result<_>>()?)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_stage_reads_back_its_defaults_and_leaves_the_reserved_keys_alone() {
        let kinds = super::stage_kinds();
        kinds.iter().for_each(|kind| kind.assert_fits_a_plan(&kinds));
    }
}
