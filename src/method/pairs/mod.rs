//! Comparing every pair of samples by their genotypes.

mod distance;
mod kinship;
mod rare;
mod sweep;

pub use distance::{Metric, PairSums, distances};
pub use kinship::{KinshipParams, Relatives, SampleVariance, Verdict, relatives};
