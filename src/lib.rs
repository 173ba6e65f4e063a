//! Finds structure in genotypes and gene expression.
//!
//! The functions at the top of the crate are the commands' own steps, with their defaults. From a
//! VCF to clusters and a neighbour-joining tree:
//!
//! ```
//! use popscape::{Runtime, TreeMethod};
//!
//! let runtime = Runtime::default();
//! let data = popscape::open(&["test-data/genotypes/kg500.vcf.gz"], runtime)?;
//! let data = popscape::prepare(&data, runtime)?;
//! let pcs = popscape::pca(&data, &Default::default(), runtime)?;
//! let clusters = popscape::cluster(&data, &pcs, &Default::default(), runtime)?;
//! assert!(clusters.k >= 5);
//! let tree = popscape::tree(&data, TreeMethod::Nj, &Default::default(), runtime)?;
//! popscape::write::tree::newick::write(&mut std::io::stdout(), &tree)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For finer control, [`read`], [`method`] and [`write`](mod@write) have each step on its own, and
//! [`pipeline`] runs whole plans as the command does. PCA, k-means and the mixtures also implement
//! linfa's traits. Everything runs on the current rayon pool.

mod analysis;
#[doc(hidden)]
pub mod cli;
pub mod data;
mod error;
mod kernel;
mod library;
mod memory;
pub mod method;
mod params;
pub mod pipeline;
mod progress;
pub mod read;
mod report;
mod runtime;
pub mod write;

pub use error::{Error, Result};
pub use library::{Dataset, Prepared, cluster, heatmap, open, pca, prepare, tree, vae};
pub use memory::Memory;
pub use method::{
    cluster::ClusterParams,
    embed::{pca::PcaParams, vae::VaeParams},
    profiles::HeatmapParams,
    tree::{TreeMethod, TreeParams},
};
pub use progress::{Progress, Silent};
pub use runtime::{Estimator, Runtime};
