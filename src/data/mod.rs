//! The values that pass between readers, methods and writers.

mod alignment;
mod archive;
mod clustering;
mod dendrogram;
mod distances;
mod embedding;
mod features;
mod genotypes;
mod heatmap;
mod kinship;
pub(crate) mod labels;
mod mapped;
mod record;
mod sheet;
pub mod stats;
mod table;
mod tree;
mod variants;
pub mod wording;

pub use alignment::*;
pub use archive::*;
pub use clustering::*;
pub use dendrogram::*;
pub use distances::*;
pub use embedding::*;
pub use features::*;
pub use genotypes::*;
pub use heatmap::*;
pub use kinship::*;
pub use mapped::*;
pub use record::*;
pub use sheet::*;
pub use table::*;
pub use tree::*;
pub use variants::*;
