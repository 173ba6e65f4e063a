//! Stages for principal components.

use crate::pipeline::StageKind;

pub(super) const KINDS: &[StageKind] = &[];
