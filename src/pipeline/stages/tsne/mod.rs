//! The stage for t-SNE.

use crate::pipeline::StageKind;

pub(super) const KINDS: &[StageKind] = &[];
