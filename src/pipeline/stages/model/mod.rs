//! Stages that save a model and place new samples on it.

mod notes;
mod project;
mod save;

pub use project::Project;
pub use save::SaveModel;

use crate::pipeline::StageKind;

pub(super) const KINDS: &[StageKind] = &[StageKind::of::<SaveModel>(), StageKind::of::<Project>()];
