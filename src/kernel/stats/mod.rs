//! The inner loops of the statistics of groups: counting calls, and summing over variants and blocks.

mod alleles;
mod frequencies;
mod resampling;
mod terms;
#[cfg(test)]
mod tests;

pub use alleles::{Calls, Members, count_calls};
pub use frequencies::{FrequencyBatch, Tally};
pub use resampling::{jackknife, permuted_product};
pub use terms::{Terms, abba_baba, f3, hudson, nei, weir_cockerham};
