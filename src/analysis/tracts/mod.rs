//! Tracts along the genome.

use super::recipe::Analysis;

pub const ANALYSIS: Analysis = Analysis::NONE;
