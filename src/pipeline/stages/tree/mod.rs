//! Stages for distances and trees.

use crate::pipeline::StageKind;

pub(super) const KINDS: &[StageKind] = &[];
