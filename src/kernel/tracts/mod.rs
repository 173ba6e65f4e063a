//! Hidden Markov models along the genome. Each lane of a vector is a sample.

mod gaussian;
mod hmm;
mod mosaic;
mod runs;

pub use gaussian::{
    BLOCK, Block, CONTEXT, Matrix, Regression, Row, SPAN, impute, log_densities, moments, precision, unpack,
    weighted_sum,
};
pub use mosaic::{Mosaic, log_likelihoods, pair_posteriors, pairs, to_likelihoods};
pub use runs::{RunChain, RunSite, find_runs};

use super::simd::Vector;

/// The samples of a batch. Their packed calls at one variant fill a `u64`.
pub const LANES: usize = 32;

/// A number for each sample of a batch.
pub type Lanes = Vector<f32, LANES>;

/// For each packed call of `word`, the one of `values` that its code indexes.
#[inline(always)]
fn look_up(word: u64, values: [f32; 4]) -> Lanes {
    let [a, b, c, d] = [values[0].to_bits(), values[1].to_bits(), values[2].to_bits(), values[3].to_bits()];
    let mut out = Lanes::default();
    for (half, out) in out.0.as_chunks_mut::<16>().0.iter_mut().enumerate() {
        let calls = (word >> (32 * half)) as u32;
        for (lane, out) in out.iter_mut().enumerate() {
            // Masks keep the lanes together, where an index or an `if` would take them apart.
            let code = calls >> (2 * lane);
            let (low, high) = ((code & 1).wrapping_neg(), (code >> 1 & 1).wrapping_neg());
            *out = f32::from_bits(a ^ (a ^ b) & low ^ ((a ^ c) ^ (a ^ b ^ c ^ d) & low) & high);
        }
    }
    out
}

#[cfg(test)]
mod tests;
