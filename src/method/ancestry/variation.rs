//! How much the calls vary, and how much of that a fit explains.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::{
    data::{Coding, Genotypes},
    kernel::{
        Width,
        ancestry::{BOUND, Subset, held_out_samples},
        genotypes::allele_counts,
        linalg::{product, solve_positive},
    },
};

/// Variation is measured in binomial variances: a call adds `(g - 2c)² / 2c(1 - c)`, for a mean ALT
/// fraction of `c`.
pub(super) struct Variation {
    /// Each variant's `c`.
    pub means: Array1<f32>,
    /// Each variant's call rate over `c(1 - c) / 2`, or 0 if it does not vary.
    pub weights: Array1<f32>,
    /// The variants that vary.
    varying: usize,
    /// Their calls.
    calls: f64,
    total: f64,
}

/// How a fit divides the variation.
#[derive(Clone, Copy)]
pub(super) struct Explained {
    /// The variance of a call about its expectation.
    pub dispersion: f64,
    /// The share of the differences between the ancestries' frequencies that is not noise.
    pub reliability: f64,
}

/// The number of calls in a row, the sum of their ALT fractions, and that of their squares.
fn moments(coding: Coding, row: &[u8], samples: usize) -> [f64; 3] {
    if coding == Coding::Packed {
        let [alt, _, mixed, reference] = allele_counts(Width::widest(), row, samples).map(f64::from);
        return [alt + mixed + reference, alt + mixed / 2.0, alt + mixed / 4.0];
    }
    let called = row.iter().filter(|&&byte| byte != Coding::BYTE_MISSING).map(|&byte| u64::from(byte));
    let [count, sum, squares] =
        called.fold([0; 3], |[count, sum, squares], x| [count + 1, sum + x, squares + x * x]);
    let scale = f64::from(Coding::BYTE_SCALE);
    [count as f64, sum as f64 / scale, squares as f64 / scale / scale]
}

impl Variation {
    pub fn of(genotypes: &Genotypes) -> Self {
        let samples = genotypes.samples().len();
        let (mut means, mut weights, mut calls, mut total) = (Vec::new(), Vec::new(), 0.0, 0.0);
        for [count, sum, squares] in genotypes.map_rows(|row| moments(genotypes.coding(), row, samples)) {
            let mean = sum / count.max(1.0);
            let precision = if 0.0 < mean && mean < 1.0 { 2.0 / (mean * (1.0 - mean)) } else { 0.0 };
            means.push((mean as f32).clamp(BOUND, 1.0 - BOUND));
            weights.push((precision * count / samples as f64) as f32);
            calls += if precision > 0.0 { count } else { 0.0 };
            total += precision * (squares - sum * mean);
        }
        let varying = weights.iter().filter(|&&weight| weight > 0.0).count();
        Self { means: means.into(), weights: weights.into(), varying, calls, total }
    }

    /// Ancestries × ancestries: the curvatures that a typical sample is expected to have.
    pub fn information(&self, frequencies: ArrayView2<f32>) -> Array2<f64> {
        let departures = &frequencies - &self.means.view().insert_axis(Axis(1));
        let weighted = &departures * &self.weights.view().insert_axis(Axis(1));
        product(departures.t(), weighted.view()).mapv(f64::from)
    }

    /// The part of that which is the frequencies' own noise, if they were fitted to these `fractions`.
    pub fn noise(&self, fractions: ArrayView2<f32>, dispersion: f64) -> Array2<f64> {
        let identity = Array2::<f64>::eye(fractions.ncols());
        let inverse = solve_positive((gram(fractions) + &identity * 1e-3).view(), identity.view());
        inverse.unwrap_or(identity) * (dispersion * self.varying as f64)
    }

    /// For a fit to a `subset` of the calls.
    pub fn explained(
        &self,
        fractions: ArrayView2<f32>,
        frequencies: ArrayView2<f32>,
        subset: Subset,
    ) -> Explained {
        let (samples, k) = fractions.dim();
        let explained = (self.information(frequencies) * gram(fractions)).sum();
        // Each parameter explains as much as one call varies, though there be no structure.
        let parameters = ((k - 1) * (self.varying + samples)) as f64 / subset.share();
        let free = (self.calls - self.varying as f64 - parameters).max(1.0);
        let dispersion = ((self.total - explained) / free).clamp(0.05, 2.0);
        Explained { dispersion, reliability: (1.0 - dispersion * parameters / explained.max(1e-9)).max(0.0) }
    }
}

/// Ancestries × ancestries: the sums over samples of the products of their fractions.
pub(super) fn gram(fractions: ArrayView2<f32>) -> Array2<f64> {
    let fractions = fractions.mapv(f64::from);
    fractions.t().dot(&fractions)
}

/// The calls that are held out.
pub(super) struct HeldOut {
    count: f64,
    /// Their log-likelihood if each were predicted exactly.
    saturated: f64,
}

impl HeldOut {
    pub fn of(genotypes: &Genotypes) -> Self {
        const STEPS: f32 = (Coding::BYTE_SCALE / 2) as f32;
        let (coding, samples) = (genotypes.coding(), genotypes.samples().len());
        let mut counts = [0_u64; Coding::BYTE_SCALE as usize + 2];
        for (variant, row) in genotypes.rows().enumerate() {
            for dosage in held_out_samples(variant, samples).map(|sample| coding.dosage(row, sample)) {
                // A missing call is counted first.
                counts[(dosage * STEPS + 1.5) as usize] += 1;
            }
        }
        let exact = |dosage: f64| if dosage > 0.0 { dosage * (dosage / 2.0).ln() } else { 0.0 };
        let dosages = (0..).map(|step| f64::from(step) / f64::from(STEPS));
        let terms = dosages.zip(&counts[1..]).map(|(g, &count)| count as f64 * (exact(g) + exact(2.0 - g)));
        Self { count: counts[1..].iter().sum::<u64>() as f64, saturated: terms.sum() }
    }

    /// The mean binomial deviance, halved as ADMIXTURE reports it, of calls with this log-likelihood.
    pub fn error(&self, log_likelihood: f64) -> f64 {
        (self.saturated - log_likelihood) / self.count
    }
}
