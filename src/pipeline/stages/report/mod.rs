//! Stages that draw.

use crate::pipeline::StageKind;

pub(super) const KINDS: &[StageKind] = &[];
