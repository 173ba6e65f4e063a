//! The science: data in, data out. Nothing here opens a file or prints.

mod agglomerate;
pub mod ancestry;
pub mod association;
pub mod cluster;
pub mod embed;
pub mod genes;
mod kmeans;
pub mod pairs;
pub mod prepare;
pub mod profiles;
pub mod project;
pub mod stats;
pub mod tracts;
pub mod tree;
