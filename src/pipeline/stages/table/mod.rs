//! Stages for expression tables and sample sheets.

use crate::pipeline::StageKind;

pub(super) const KINDS: &[StageKind] = &[];
