//! The inner loops of the admixture model, in which a call has the expected ALT fraction
//! `h = Σ q p` over the ancestries.
//!
//! Both halves of a fit need the same sums: the slope and curvature of the log-likelihood in one
//! side's values, with the other side fixed. They are taken a tile of 64 × 64 calls at a time, as a
//! product that gives `h`, each call's derivatives in `h`, and a product with the fixed side.

mod blocks;
mod derivatives;
mod newton;
mod panel;
mod sums;

pub use blocks::{Blocks, Derivatives, Factors, pairs};
pub use newton::{curvatures, limits, step_frequencies};
pub use panel::{CallRows, PANEL_SAMPLES, Subset, held_out_samples};
pub use sums::{add_by_sample, add_by_variant};

use super::simd::Vector;

/// The samples or variants in a block.
pub const LANES: usize = 64;
/// One number for each sample or variant of a block.
pub type Lanes = Vector<f32, LANES>;

/// How near 0 and 1 a frequency or a fraction may come, as in ADMIXTURE.
pub const BOUND: f32 = 1e-5;

#[cfg(test)]
mod tests;
