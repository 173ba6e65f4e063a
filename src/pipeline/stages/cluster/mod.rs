//! Stages that cluster samples.

use crate::pipeline::StageKind;

pub(super) const KINDS: &[StageKind] = &[];
