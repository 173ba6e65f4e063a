//! Fractions for the samples that the ancestries were not fitted on.
//!
//! The frequencies hold the fitted samples' noise, which a stranger does not share. Its likelihood
//! takes every allele that a few samples happened to lack for proof of admixture. Least squares
//! can allow for that noise exactly, so strangers are placed by it, as new samples are.

use std::borrow::Cow;

use ndarray::Array2;

use super::{
    Cohort, Fit,
    passes::Calls,
    solve::Solver,
    variation::{Variation, mean_fractions},
};
use crate::{
    Result,
    data::{Coding, Genotypes, SpillPolicy},
    kernel::{
        Width,
        ancestry::{Derivatives, Subset},
        genotypes::{count_byte_samples, count_packed_samples},
    },
};

/// A sample with this much of its genome in the fit, such as a clone, is placed as if it had been fitted.
const AS_IF_FITTED: f64 = 0.75;
const MAX_STEPS: usize = 30;
/// The steps end when they move no fraction by more than this. Newton's next would be far smaller.
const TOLERANCE: f32 = 2e-3;

/// The calls of some `samples`, which are in order.
pub(super) fn only<'a>(
    genotypes: &'a Genotypes,
    samples: &[usize],
    spill: SpillPolicy,
) -> Result<Cow<'a, Genotypes>> {
    if samples.len() == genotypes.samples().len() {
        return Ok(Cow::Borrowed(genotypes));
    }
    genotypes.select_samples(samples, spill).map(Cow::Owned)
}

/// Samples that are placed in one way.
struct Part {
    samples: Vec<usize>,
    genotypes: Genotypes,
    /// For least squares, each one's call rate and the share of its genome that is in the fit.
    strangers: Option<Vec<(f64, f64)>>,
}

/// The samples of a cohort that a fit leaves out.
pub(super) struct Others<'a> {
    fitted: &'a [usize],
    parts: Vec<Part>,
}

impl<'a> Others<'a> {
    /// `genotypes` are the cohort's, at the variants that are used. If `plain`, all are placed by likelihood.
    pub fn of(cohort: &Cohort, genotypes: &Genotypes, fitted: &'a [usize], plain: bool) -> Result<Self> {
        let is_fitted = |sample: &usize| fitted.binary_search(sample).is_ok();
        let mut in_fit = vec![0.0; genotypes.samples().len()];
        for pair in cohort.kinship.iter().flat_map(|kinship| &kinship.pairs) {
            for [sample, relative] in [pair.samples, [pair.samples[1], pair.samples[0]]] {
                in_fit[sample] += if is_fitted(&relative) { 2.0 * pair.kinship } else { 0.0 };
            }
        }
        let others = (0..in_fit.len()).filter(|sample| !is_fitted(sample));
        let (close, strangers): (Vec<_>, _) =
            others.partition(|&sample| plain || in_fit[sample] >= AS_IF_FITTED);
        let mut parts = Vec::new();
        for (samples, are_strangers) in [(close, false), (strangers, true)] {
            if !samples.is_empty() {
                let genotypes = genotypes.select_samples(&samples, cohort.spill)?;
                let shares = samples.iter().map(|&sample| in_fit[sample]);
                let strangers = are_strangers.then(|| call_rates(&genotypes).zip(shares).collect());
                parts.push(Part { samples, genotypes, strangers });
            }
        }
        Ok(Self { fitted, parts })
    }

    /// Gives `fit`, which has the fitted samples' fractions, those of all samples.
    pub fn place(&self, fit: &mut Fit, variation: &Variation) {
        let placed: usize = self.parts.iter().map(|part| part.samples.len()).sum();
        let mut all = Array2::zeros((self.fitted.len() + placed, fit.k()));
        let parts = self.parts.iter().map(|part| (&part.samples[..], part.fractions(fit, variation)));
        for (samples, fractions) in parts.chain([(self.fitted, fit.fractions.clone())]) {
            samples.iter().zip(fractions.rows()).for_each(|(&sample, row)| all.row_mut(sample).assign(&row));
        }
        fit.fractions = all;
    }
}

impl Part {
    fn fractions(&self, fit: &Fit, variation: &Variation) -> Array2<f32> {
        let (calls, mean) =
            (Calls { genotypes: &self.genotypes, subset: Subset::All }, mean_fractions(fit.fractions.view()));
        let mut fractions =
            Array2::from_shape_fn((self.samples.len(), fit.k()), |(_, ancestry)| mean[ancestry]);
        let mut solver = Solver::new(fractions.view(), fit.frequencies.view());
        if let Some(strangers) = &self.strangers {
            // Least squares is one step from the mean fractions, with the curvatures that are expected there.
            let information = variation.information(fit.frequencies.view()) / variation.call_rate;
            solver.step_fractions(calls, Derivatives::Diagonal, |sample, parabola| {
                let (call_rate, in_fit) = strangers[sample];
                parabola.curvatures = information.iter().map(|cell| cell * call_rate).collect();
                parabola.discount(&fit.noise, call_rate / variation.call_rate * (1.0 - in_fit));
            });
            return solver.fractions.matrix();
        }
        for _ in 0..MAX_STEPS {
            solver.step_fractions(calls, Derivatives::Full, |_, _| {});
            let moves = std::mem::replace(&mut fractions, solver.fractions.matrix()) - &fractions;
            if moves.iter().all(|change| change.abs() < TOLERANCE) {
                break;
            }
        }
        fractions
    }
}

fn call_rates(genotypes: &Genotypes) -> impl Iterator<Item = f64> + use<> {
    let (mut missing, variants) = (vec![0; genotypes.samples().len()], genotypes.variants().len());
    let count = if genotypes.coding() == Coding::Packed { count_packed_samples } else { count_byte_samples };
    let (mut rows, mut heterozygous) = (genotypes.rows(), missing.clone());
    while let batch @ [_, ..] = &rows.by_ref().take(255).collect::<Vec<_>>()[..] {
        count(Width::widest(), batch, &mut missing, &mut heterozygous);
    }
    missing.into_iter().map(move |missing| 1.0 - missing as f64 / variants as f64)
}
