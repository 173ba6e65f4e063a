//! Naming what was found in a table: marker genes, and the gene sets that a list is enriched in.

mod enrichment;
mod index;
mod markers;

pub use enrichment::{Enriched, GeneSets, best_set};
pub use index::GeneIndex;
pub use markers::{Marker, markers};
