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

/// The low bit of each of 16 packed calls.
const LOW_BITS: [u32; 16] = {
    let (mut bits, mut call) = ([0; 16], 0);
    while call < 16 {
        (bits[call], call) = (1 << (2 * call), call + 1);
    }
    bits
};

/// For each packed call of `word`, the one of `values` that its code indexes.
#[inline(always)]
fn look_up(word: u64, values: [f32; 4]) -> Lanes {
    // Shown these constants, the compiler treats each lane in its own way and takes the vector apart.
    let low_bits: &[u32; 16] = std::hint::black_box(&LOW_BITS);
    let [a, b, c, d] = values;
    let mut out = Lanes::default();
    for (half, out) in out.0.as_chunks_mut::<16>().0.iter_mut().enumerate() {
        let calls = (word >> (32 * half)) as u32;
        for (out, bit) in out.iter_mut().zip(low_bits) {
            let (below, above) = if calls & bit == 0 { (a, c) } else { (b, d) };
            *out = if calls >> 1 & bit == 0 { below } else { above };
        }
    }
    out
}

#[cfg(test)]
mod tests;
