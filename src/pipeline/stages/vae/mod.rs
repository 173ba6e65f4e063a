//! Stages that train a VAE and draw from it.

mod generate;
mod notes;
mod train;

pub use generate::Generate;
pub use train::TrainVae;

use crate::pipeline::StageKind;

pub(super) const KINDS: &[StageKind] = &[StageKind::of::<TrainVae>(), StageKind::of::<Generate>()];
