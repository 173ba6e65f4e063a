//! Files to data, one module a format.

pub mod alignment;
pub mod distances;
mod foreign;
pub mod format;
pub mod genes;
pub mod genetic_map;
pub mod genotypes;
pub mod model;
pub mod open;
pub mod sheet;
pub mod table;
