//! Marker genes and gene sets.

use super::recipe::Analysis;

pub const ANALYSIS: Analysis = Analysis::NONE;
