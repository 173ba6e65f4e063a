//! Statistics of groups.

use super::recipe::Analysis;

pub const ANALYSIS: Analysis = Analysis::NONE;
