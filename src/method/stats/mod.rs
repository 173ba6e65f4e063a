//! The statistics of groups of genotypes: diversity, Fst, f3, D and isolation by distance.
//!
//! [`GroupCalls`] tallies each group at each variant, which gives its allele frequency and the
//! sampling variance of that. Every statistic is a ratio of sums of these over variants, and takes
//! its standard error from a jackknife over blocks of the genome.

mod blocks;
mod calls;
mod diversity;
mod estimate;
mod fst;
mod isolation;
mod rarefaction;
mod shortlist;
mod sums;
mod tables;
mod triples;

pub use blocks::{Blocking, equal_blocks};
pub(crate) use calls::GroupCalls;
pub use calls::Sampling;
pub use diversity::Diversity;
pub use estimate::Estimate;
pub use fst::Differentiation;
pub use isolation::{Mantel, centre, great_circle_km, mantel};
pub(crate) use sums::{BlockSums, pairs_in_tiles};
pub use tables::{GroupStats, StatsParams};
pub use triples::{Admixture, GeneFlow, Tests};
