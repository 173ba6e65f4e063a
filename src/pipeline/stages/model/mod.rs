//! Stages that save a model and place new samples on it.

mod save;

pub use save::SaveModel;

use crate::pipeline::StageKind;

pub(super) const KINDS: &[StageKind] = &[StageKind::of::<SaveModel>()];
