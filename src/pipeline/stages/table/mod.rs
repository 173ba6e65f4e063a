//! Stages for expression tables and sample sheets.

mod association;
mod heatmap;
mod normalise;
mod outliers;
mod read;
mod sheet;
mod top_genes;

pub use association::Associate;
pub use heatmap::{ClusterTable, Partitions};
pub use normalise::Normalise;
pub use outliers::MarkOutliers;
pub use read::ReadTable;
pub use sheet::JoinSheet;
pub use top_genes::TopGenes;

use crate::pipeline::StageKind;

pub(super) const KINDS: &[StageKind] = &[
    StageKind::of::<ReadTable>(),
    StageKind::of::<Normalise>(),
    StageKind::of::<TopGenes>(),
    StageKind::of::<JoinSheet>(),
    StageKind::of::<Associate>(),
    StageKind::of::<MarkOutliers>(),
    StageKind::of::<ClusterTable>(),
];
