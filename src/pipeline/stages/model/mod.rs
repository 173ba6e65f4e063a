//! Stages that save models and place new samples.

use crate::pipeline::StageKind;

pub(super) const KINDS: &[StageKind] = &[];
