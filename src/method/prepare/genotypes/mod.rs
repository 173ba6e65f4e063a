//! Choosing the samples and variants to analyse.

mod background;
mod census;
mod contigs;
mod filter;
mod frequency;
mod linkage;
mod prune;
mod sweep;
mod window;

pub use background::probes;
pub use census::{Census, SampleCounts};
pub use filter::{FilterParams, Quality, filter, filter_part, filter_sparing};
pub use prune::{Choice, PruneParams};
pub use window::Window;
