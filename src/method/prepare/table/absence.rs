//! Gaps that stand for too little to detect.
//!
//! A mass spectrometer misses a few values at random, and all that lie below its limit. A protein
//! that is found in one group and never in another differs between them, which gaps would hide.
//! Each gene is judged on its own, so filling cannot make samples of one condition look like groups.

use ndarray::{Array1, Array2, ArrayView2, Axis, Zip};
use serde::{Deserialize, Serialize};
use statrs::distribution::{Binomial, DiscreteCDF};

use crate::data::stats::{ascending, mean, quantile};

/// The share of a table's values that lie below its limit of detection.
const BELOW_LIMIT: f64 = 0.01;
/// Any value may be missed this often, however complete the abundant genes are.
const MIN_CHANCE_RATE: f64 = 0.01;
/// A gene's gaps are not chance if so many are less likely than this.
const SIGNIFICANCE: f64 = 0.01;

/// What a missing value stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gaps {
    /// Nothing is known of it
    Unknown,
    /// Too little to detect, in a gene that has more gaps than chance explains
    Low,
}

/// The value that each gene of samples × genes has where it is absent, or infinity if its gaps stay.
/// `None` if none is filled: by default, unless the faint genes have far more gaps than the abundant ones.
pub(super) fn levels(values: ArrayView2<f64>, gaps: Option<Gaps>) -> Option<Array1<f64>> {
    let missing = values.fold_axis(Axis(0), 0_u64, |count, x| count + u64::from(x.is_nan()));
    if gaps == Some(Gaps::Unknown) || missing.sum() == 0 {
        return None;
    }
    let samples = values.nrows() as u64;
    let by_level = ascending(&values.map_axis(Axis(0), |gene| mean(gene.iter().copied())).to_vec());
    let quarter = by_level.len().div_ceil(4);
    let [faint, abundant] = [&by_level[..quarter], &by_level[by_level.len() - quarter..]]
        .map(|genes| mean(genes.iter().map(|&gene| missing[gene] as f64 / samples as f64)));
    let follow_level = quarter >= 10 && faint > 2.0 * abundant + 0.05;
    if gaps.is_none() && !follow_level {
        return None;
    }
    let chance = Binomial::new(abundant.max(MIN_CHANCE_RATE), samples).ok()?;
    let most_by_chance = (0..samples).find(|&count| chance.sf(count) < SIGNIFICANCE)?;
    let limit = quantile(values.iter().copied(), BELOW_LIMIT);
    let least = values.fold_axis(Axis(0), limit, |least, &x| least.min(x));
    let level = |&least: &f64, &missing: &u64| if missing > most_by_chance { least } else { f64::INFINITY };
    Some(Zip::from(&least).and(&missing).map_collect(level)).filter(|all| all.iter().any(|x| x.is_finite()))
}

/// Fills the gaps of the genes that have a level.
pub(super) fn fill(values: &mut Array2<f64>, levels: &Array1<f64>) {
    values.zip_mut_with(levels, |x, &level| {
        if x.is_nan() && level.is_finite() {
            *x = level;
        }
    });
}
