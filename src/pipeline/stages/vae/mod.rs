//! Stages for the VAE.

use crate::pipeline::StageKind;

pub(super) const KINDS: &[StageKind] = &[];
