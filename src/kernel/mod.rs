//! The vector inner loops, each beside its plain reference.
#![allow(unsafe_code)]

pub mod linalg;
mod width;

pub use width::Width;
pub(crate) use width::vectorised;
pub mod cluster;
pub mod genotypes;
pub mod pca;
pub mod profiles;
pub mod tree;
pub mod tsne;
pub mod vae;
