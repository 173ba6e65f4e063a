//! The science: data in, data out. Nothing here opens a file or prints.

mod agglomerate;
pub mod association;
pub mod cluster;
pub mod embed;
mod kmeans;
pub mod pairs;
pub mod prepare;
pub mod profiles;
pub mod project;
pub mod tree;
