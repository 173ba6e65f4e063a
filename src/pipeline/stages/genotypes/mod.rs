//! Stages that read, filter and write genotypes.

use crate::pipeline::StageKind;

pub(super) const KINDS: &[StageKind] = &[];
