//! Finds structure in genotypes and gene expression.
//!
//! From a VCF to a neighbour-joining tree:
//!
//! ```
//! use popscape::{
//!     Memory, Silent,
//!     data::SpillPolicy,
//!     method::{
//!         pairs::{Metric, distances},
//!         prepare::genotypes::{FilterParams, filter},
//!         tree::{Joining, neighbour_joining},
//!     },
//!     read::genotypes::{ReadOptions, read},
//!     write::tree::newick,
//! };
//!
//! let vcf = ["test-data/genotypes/kg500.vcf.gz".into()];
//! let (genotypes, _) = read(&vcf, &ReadOptions::default(), SpillPolicy::unlimited(), &Silent)?;
//! let (genotypes, _) = filter(&genotypes, &FilterParams::default(), SpillPolicy::unlimited(), &Silent)?;
//! let ibs = distances(&genotypes, Metric::Ibs, Memory::of_machine(), &Silent)?;
//! let tree = neighbour_joining(&ibs, Joining::Nj, &Silent)?;
//! assert_eq!(tree.names.len(), 500);
//! newick::write(&mut std::io::stdout(), &tree)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Methods run on the current rayon pool. PCA, k-means and the mixtures also implement linfa's
//! traits, and [`pipeline`] runs whole plans as the command does.
//!
//! The layers import one way: [`cli`] → [`pipeline`] → [`read`], [`method`], [`write`](mod@write),
//! [`report`] → [`data`], [`kernel`].

pub mod cli;
pub mod data;
mod error;
pub mod kernel;
mod memory;
pub mod method;
pub mod params;
pub mod pipeline;
mod progress;
pub mod read;
pub mod report;
pub mod write;

pub use error::{Error, Result};
pub use memory::Memory;
pub use progress::{Progress, Silent};
