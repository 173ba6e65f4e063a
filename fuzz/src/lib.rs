//! The fuzz targets share their bodies with the seeded tests that CI runs.

#[path = "../../tests/cli/damage/parsers.rs"]
pub mod parsers;
