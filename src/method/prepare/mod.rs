//! Filters and transforms that come before an analysis.
pub mod genotypes;
pub mod table;
