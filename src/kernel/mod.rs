//! The vector inner loops, each tested against its plain reference.
//!
//! `simd` is the layer that they are written on. Nothing here uses the rest of the crate.
#![allow(unsafe_code)]

pub mod ancestry;
pub mod cluster;
mod coding;
pub mod genotypes;
pub mod linalg;
pub mod pca;
pub mod profiles;
mod simd;
pub mod stats;
pub mod tracts;
pub mod tree;
pub mod tsne;
pub mod vae;

pub use coding::Coding;
pub use simd::Width;
