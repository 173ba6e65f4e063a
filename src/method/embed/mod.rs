//! Placing samples on a few axes.
pub mod pca;
pub mod tsne;
pub mod vae;
