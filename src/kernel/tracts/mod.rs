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
    let mut out = Lanes::default();
    for half in 0..2 {
        let calls = (word >> (32 * half)) as u32;
        for lane in 0..LANES / 2 {
            let (low, high) = (calls & 1 << (2 * lane) != 0, calls & 2 << (2 * lane) != 0);
            let (below, above) =
                (if low { values[1] } else { values[0] }, if low { values[3] } else { values[2] });
            out.0[half * LANES / 2 + lane] = if high { above } else { below };
        }
    }
    out
}

#[cfg(test)]
mod tests;
