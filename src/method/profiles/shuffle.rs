//! Checking modules against the same genes in shuffled order.
//!
//! The test that finds a module assumes normal noise. Where noise has heavy tails, or is greater in
//! some samples, the genes that happen to peak in one sample correlate as well as a module's do. So do
//! shuffled genes, which tells such a module from a real one.

use ndarray::{Array2, ArrayView2, Axis};
use rand::{SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::{data::stats::median, kernel::linalg::product};

/// A module is chance if shuffled genes fit its profile this often, for each real gene that does.
const MAX_CHANCE_SHARE: f64 = 0.4;
/// A profile with more of its variance than this in one sample has no replicate to bear it out.
const MAX_IN_ONE_SAMPLE: f32 = 0.6;
/// The table is shuffled until about this many genes have been tried,
const SHUFFLED_GENES: usize = 20_000;
/// or this many cells.
const SHUFFLED_CELLS: usize = 2_000_000;

/// Whether each module rests on several samples, and has far more genes near its profile than shuffling leaves there. `units` is
/// genes × samples, each row centred and of length 1. If `either_sign`, a mirrored gene fits too.
pub(super) fn beat_shuffling(units: ArrayView2<f32>, modules: &[Vec<usize>], either_sign: bool) -> Vec<bool> {
    let fit = |r: f32| if either_sign { r.abs() } else { r };
    let mut profiles = Array2::<f32>::zeros((modules.len(), units.ncols()));
    for (genes, mut profile) in modules.iter().zip(profiles.rows_mut()) {
        for gene in genes.iter().map(|&gene| units.row(gene)) {
            profile.scaled_add(if either_sign { profile.dot(&gene).signum() } else { 1.0 }, &gene);
        }
    }
    // A gene is near if it fits as well as the module's middle gene fits the others.
    let products = product(profiles.view(), units.t()).mapv(fit);
    let bar = |(module, genes): (usize, &Vec<usize>)| {
        let squares = f64::from(profiles.row(module).pow2().sum());
        let without_itself = |with: f64| (with - 1.0) / (squares - 2.0 * with + 1.0).sqrt();
        let r = median(genes.iter().map(|&gene| without_itself(products[[module, gene]].into())));
        (r * squares.sqrt() * (1.0 - 1e-5)) as f32
    };
    let bars: Vec<f32> = modules.iter().enumerate().map(bar).collect();
    let near = |products: Array2<f32>| -> Vec<usize> {
        let rows = products.rows().into_iter().zip(&bars);
        rows.map(|(row, &bar)| row.iter().filter(|&&product| fit(product) >= bar).count()).collect()
    };

    let rounds = SHUFFLED_GENES.div_ceil(units.nrows()).min(SHUFFLED_CELLS.div_ceil(units.len()));
    let spreads = sample_spreads(units);
    let round = |seed: usize| near(product(profiles.view(), shuffled(units, &spreads, seed as u64).t()));
    let by_round: Vec<Vec<usize>> = (0..rounds).into_par_iter().map(round).collect();
    let is_real = |(module, observed): (usize, usize)| {
        let expected = by_round.iter().map(|near| near[module]).sum::<usize>() as f64 / rounds as f64;
        // Poisson's log-likelihood ratio must pay for the search, which tried about every pair of genes.
        let observed = observed as f64;
        let evidence = observed * (observed / expected).ln() - (observed - expected);
        let squares = profiles.row(module).pow2();
        let is_replicated =
            squares.fold(0.0, |most, &one| one.max(most)) <= MAX_IN_ONE_SAMPLE * squares.sum();
        is_replicated
            && expected < MAX_CHANCE_SHARE * observed
            && evidence > 2.0 * (units.nrows() as f64).ln()
    };
    near(products).into_iter().enumerate().map(is_real).collect()
}

/// How widely a typical gene strays in each sample.
fn sample_spreads(units: ArrayView2<f32>) -> Vec<f32> {
    let spread = |sample: ndarray::ArrayView1<f32>| {
        median(sample.iter().filter(|&&x| x != 0.0).map(|x| x.abs().into())).max(1e-6) as f32
    };
    units.axis_iter(Axis(1)).into_par_iter().map(spread).collect()
}

/// Each gene's values in another order. A noisy sample stays noisy.
fn shuffled(units: ArrayView2<f32>, spreads: &[f32], seed: u64) -> Array2<f32> {
    let (mut rng, spreads) = (Xoshiro256PlusPlus::seed_from_u64(seed), ndarray::aview1(spreads));
    let mut genes = &units / &spreads;
    for mut gene in genes.rows_mut() {
        gene.as_slice_mut().expect("rows are contiguous").shuffle(&mut rng);
        gene *= &spreads;
        gene -= gene.mean().unwrap_or_default();
        gene /= gene.dot(&gene).sqrt().max(f32::MIN_POSITIVE);
    }
    genes
}
