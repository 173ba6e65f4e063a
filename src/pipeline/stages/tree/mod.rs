//! Stages for distances and trees.

mod build;
mod colours;
mod distance;
mod inputs;
mod notes;
mod read;

pub use build::BuildTree;
pub use colours::ColourTrees;
pub use distance::MeasureDistances;
pub use read::{ReadAlignment, ReadDistances};

use crate::pipeline::StageKind;

pub(super) const KINDS: &[StageKind] = &[
    StageKind::of::<ReadAlignment>(),
    StageKind::of::<ReadDistances>(),
    StageKind::of::<MeasureDistances>(),
    StageKind::of::<BuildTree>(),
    StageKind::of::<ColourTrees>(),
];
