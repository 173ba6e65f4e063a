//! The data as a likelihood sees them, and the model of them that has no latent variable.

use std::f64::consts::{LN_2, TAU};

use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use statrs::function::gamma::ln_gamma;

use super::{
    Matrix,
    observed::{FeatureSummary, Observed},
};
use crate::{
    data::{Counts, Features, pick, stats},
    kernel::{
        Width,
        vae::{self, Tile},
    },
};

/// How one sample's value at one variant or gene is modelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Likelihood {
    /// A dosage, as two draws of an allele.
    Binomial,
    /// A log value, with a variance for each gene.
    Gaussian,
    /// A count, with a size factor for each sample and a dispersion for each gene.
    NegativeBinomial,
}

impl Likelihood {
    pub(super) fn apply(self, tile: Tile) {
        match self {
            Self::Binomial => vae::binomial(Width::widest(), tile),
            Self::Gaussian => vae::gaussian(Width::widest(), tile),
            Self::NegativeBinomial => vae::negative_binomial(Width::widest(), tile),
        }
    }

    pub(super) fn has_spread(self) -> bool {
        self != Self::Binomial
    }
}

/// Where one feature's parameters start.
#[derive(Clone, Copy, Debug)]
pub(super) struct Start {
    pub bias: f64,
    /// The log variance or log dispersion.
    pub spread: f64,
    /// One sample's Fisher information about the linear predictor.
    pub information: f64,
}

/// What a decoder is to reproduce.
pub(super) struct Target {
    pub likelihood: Likelihood,
    pub observed: Observed,
    /// Each sample's log size factor, for counts.
    pub offsets: Option<Vec<f32>>,
    /// Each sample's share of the loss that no parameter changes.
    pub constants: Vec<f64>,
    /// From the training samples.
    pub starts: Vec<Start>,
    /// For the Gaussian, each gene's mean and standard deviation, by which it was standardised.
    pub units: Option<Array2<f64>>,
}

impl Target {
    /// The target for `samples` of the matrix, of which `training` gives the positions to learn from.
    pub fn new(matrix: Matrix, samples: &[usize], training: &[usize]) -> Self {
        match matrix {
            Matrix::Genotypes(genotypes, _) => {
                Self::of_calls(Observed::of_genotypes(genotypes, samples), samples, training)
            }
            Matrix::Table(Features { counts: Some(counts), .. }) => {
                Self::of_counts(counts, samples, training)
            }
            Matrix::Table(table) => Self::of_values(table, samples, training),
        }
    }

    fn of_calls(observed: Observed, samples: &[usize], training: &[usize]) -> Self {
        let start = |FeatureSummary { count, mean, .. }| {
            // Half an allele of each kind keeps the logit finite.
            let p = (count * mean + 0.5) / (2.0 * count + 1.0);
            Start { bias: (p / (1.0 - p)).ln(), spread: 0.0, information: 2.0 * p * (1.0 - p) }
        };
        let starts = observed.moments(training).into_iter().map(start).collect();
        let constants = constants(&observed, samples, |g| ln_gamma(g + 1.0) + ln_gamma(3.0 - g) - LN_2);
        Self { likelihood: Likelihood::Binomial, observed, offsets: None, constants, starts, units: None }
    }

    fn of_counts(counts: &Counts, samples: &[usize], training: &[usize]) -> Self {
        let values = counts.values.select(Axis(0), samples);
        let sizes = Array1::from(pick(&counts.size_factors, samples)).mapv(|size| size as f32);
        let normalised = Observed::of_values(&values / &sizes.view().insert_axis(Axis(1)));
        let start = |FeatureSummary { count, mean, variance }| {
            let mean = mean + 0.5 / count.max(1.0);
            let dispersion = ((variance - mean) / (mean * mean)).clamp(0.005, 50.0);
            Start { bias: mean.ln(), spread: dispersion.ln(), information: mean / (1.0 + dispersion * mean) }
        };
        let starts = normalised.moments(training).into_iter().map(start).collect();
        let observed = Observed::of_values(values);
        let constant = |y: f64| if y > 0.0 { ln_gamma(y + 1.0) - y * y.ln() + y } else { 0.0 };
        let constants = constants(&observed, samples, constant);
        let offsets = Some(sizes.iter().map(|size| size.ln()).collect());
        Self { likelihood: Likelihood::NegativeBinomial, observed, offsets, constants, starts, units: None }
    }

    fn of_values(table: &Features, samples: &[usize], training: &[usize]) -> Self {
        let units = units(table, &pick(samples, training));
        let standard =
            |(row, gene)| ((table.values[[samples[row], gene]] - units[[gene, 0]]) / units[[gene, 1]]) as f32;
        let values = Array2::from_shape_fn((samples.len(), table.genes.len()), standard);
        let per_gene = units.column(1).mapv(|sd| sd.ln() + 0.5 * TAU.ln());
        let constant = |row| {
            Iterator::zip(row, &per_gene).filter(|(x, _): &(&f32, _)| !x.is_nan()).map(|(_, c)| c).sum()
        };
        let constants = values.rows().into_iter().map(|row| constant(row.into_iter())).collect();
        Self {
            likelihood: Likelihood::Gaussian,
            starts: vec![Start { bias: 0.0, spread: 0.0, information: 1.0 }; values.ncols()],
            observed: Observed::of_values(values),
            offsets: None,
            constants,
            units: Some(units),
        }
    }
}

fn constants(observed: &Observed, samples: &[usize], term: impl Fn(f64) -> f64 + Sync) -> Vec<f64> {
    (0..samples.len()).into_par_iter().map(|sample| observed.sum_of(sample, &term)).collect()
}

/// Genes × (mean, standard deviation) over the `training` samples. A gene that hardly varies among
/// them borrows a little from the typical one, so that one held-out value cannot swamp the loss.
pub(super) fn units(table: &Features, training: &[usize]) -> Array2<f64> {
    let of_gene = |gene: usize| {
        let values = training.iter().map(|&sample| table.values[[sample, gene]]);
        let present = Array1::from_iter(values.filter(|value| !value.is_nan()));
        present.mean().map_or((0.0, 0.0), |mean| (mean, present.var(0.0)))
    };
    let moments: Vec<(f64, f64)> = (0..table.genes.len()).into_par_iter().map(of_gene).collect();
    let varying: Vec<f64> = moments.iter().map(|&(_, variance)| variance).filter(|&v| v > 0.0).collect();
    let typical = if varying.is_empty() { 1.0 } else { stats::median(varying) };
    let floor = 0.1 * typical / training.len() as f64;
    Array2::from(
        moments.iter().map(|&(mean, variance)| [mean, (variance + floor).sqrt()]).collect::<Vec<_>>(),
    )
}
