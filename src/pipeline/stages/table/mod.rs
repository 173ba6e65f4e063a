//! Stages for expression tables and sample sheets.

mod normalise;
mod read;
mod sheet;
mod top_genes;

pub use normalise::Normalise;
pub use read::ReadTable;
pub use sheet::JoinSheet;
pub use top_genes::TopGenes;

use crate::pipeline::StageKind;

pub(super) const KINDS: &[StageKind] = &[
    StageKind::of::<ReadTable>(),
    StageKind::of::<Normalise>(),
    StageKind::of::<TopGenes>(),
    StageKind::of::<JoinSheet>(),
];
