//! Ancestry fractions.

use super::recipe::Analysis;

pub const ANALYSIS: Analysis = Analysis::NONE;
