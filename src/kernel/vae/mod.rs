//! The inner loops of the autoencoders.
//!
//! A *tile* is a few variants or genes by the samples of one batch, row by row. Its rows are padded
//! to a multiple of [`LANES`] with NaN, which also marks a missing value.

mod likelihood;
mod network;
mod product;
mod stress;
mod tiles;

pub(crate) use super::linalg::Accum;
pub(crate) use likelihood::{Tile, binomial, gaussian, intercepts, negative_binomial};
pub(crate) use network::{AdamStep, adam, elu, elu_backward};
pub(crate) use product::multiply;
pub(crate) use stress::stress_forces;
pub(crate) use tiles::{CALLS_PER_WORD, add_moments, pack_words, row_sums, standardise, unpack_words};

/// The samples that one vector holds.
pub(crate) const LANES: usize = 16;

#[cfg(test)]
mod tests;
