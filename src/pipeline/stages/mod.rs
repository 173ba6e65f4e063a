//! The stages, one thin file each: it calls a reader or a method, writes files and takes notes.

pub mod cluster;
pub mod genotypes;
pub mod model;
pub mod pca;
pub mod report;
mod samples;
pub mod table;
pub mod tree;
pub mod tsne;
pub mod vae;

pub use samples::{Samples, sample_table};

use super::StageKind;

/// Every kind of stage that a plan may name.
pub(super) fn kinds() -> impl Iterator<Item = &'static StageKind> {
    const SAMPLES: &[StageKind] = &[StageKind::of::<Samples>()];
    [
        genotypes::KINDS,
        table::KINDS,
        pca::KINDS,
        vae::KINDS,
        tsne::KINDS,
        cluster::KINDS,
        tree::KINDS,
        model::KINDS,
        SAMPLES,
        report::KINDS,
    ]
    .into_iter()
    .flatten()
}
