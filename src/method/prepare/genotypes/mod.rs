//! Choosing the samples and variants to analyse.

mod census;
mod contigs;
mod filter;
mod frequency;

pub use census::{Census, SampleCounts};
pub use filter::{FilterParams, Quality, filter, filter_part};
