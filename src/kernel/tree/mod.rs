//! The inner loops of tree building, and of the distances between sequences.

mod pages;
mod rows;
mod sites;

pub use pages::*;
pub use rows::*;
pub use sites::*;

/// The settings of a property test that tries the same cases every time.
#[cfg(test)]
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
