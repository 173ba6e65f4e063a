//! Products of coded genotypes with thin matrices, in integer dot products.
//!
//! Calls are expanded a tile at a time to one byte each, on the scale of [`Coding::Bytes`], and the
//! thin matrix is rounded to 16 bits. The sums over a tile are exact, so every [`Width`] gives the
//! same bits.
//!
//! [`Coding::Bytes`]: super::Coding::Bytes
//! [`Width`]: super::Width

mod dots;
mod products;
mod sums;

pub use products::{Row, SampleWeights, add_over_variants, over_samples};
pub use sums::{add_byte_totals, add_levels, masked_counts};

/// The columns of a thin matrix.
pub const COLUMNS: usize = 16;
/// The most terms in one integer sum: 256 × 240 × 32,639 fits in 32 bits.
pub const DEPTH: usize = 256;
/// One row of a thin matrix.
pub type ThinRow = [f32; COLUMNS];

#[cfg(test)]
mod tests;
