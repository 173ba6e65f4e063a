//! Fractions for the samples that the ancestries were not fitted on.

use std::borrow::Cow;

use ndarray::{Array2, ArrayView2, Axis};

use super::{Cohort, Fit, passes::Calls, solve::Solver, variation::Variation};
use crate::{
    Result,
    data::{Coding, Genotypes, SpillPolicy},
    kernel::{
        Width,
        ancestry::{Derivatives, Subset},
        genotypes::{count_byte_samples, count_packed_samples},
    },
};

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

/// The samples of a cohort that a fit leaves out.
pub(super) struct Others<'a> {
    fitted: &'a [usize],
    others: Vec<usize>,
    genotypes: Genotypes,
    /// How much of the frequencies' noise each one meets; `None` to make no allowance for it.
    exposures: Option<Vec<f64>>,
}

impl<'a> Others<'a> {
    /// `None` if there are none. `genotypes` are the cohort's, at the variants that are used.
    pub fn of(
        cohort: &Cohort,
        genotypes: &Genotypes,
        fitted: &'a [usize],
        plain: bool,
    ) -> Result<Option<Self>> {
        let is_fitted = |sample: &usize| fitted.binary_search(sample).is_ok();
        let others: Vec<usize> = (0..genotypes.samples().len()).filter(|sample| !is_fitted(sample)).collect();
        if others.is_empty() {
            return Ok(None);
        }
        // A relative of a fitted sample shares its part in that noise.
        let mut in_fit = vec![0.0; genotypes.samples().len()];
        for pair in cohort.kinship.iter().flat_map(|kinship| &kinship.pairs) {
            for [sample, relative] in [pair.samples, [pair.samples[1], pair.samples[0]]] {
                in_fit[sample] += if is_fitted(&relative) { 2.0 * pair.kinship } else { 0.0 };
            }
        }
        let genotypes = genotypes.select_samples(&others, cohort.spill)?;
        let exposure = |(&sample, rate): (&usize, f64)| rate * (1.0 - f64::min(in_fit[sample], 1.0));
        let exposures = (!plain).then(|| others.iter().zip(call_rates(&genotypes)).map(exposure).collect());
        Ok(Some(Self { fitted, others, genotypes, exposures }))
    }

    /// Gives `fit`, which has the fitted samples' fractions, those of all samples.
    pub fn place(&self, fit: &mut Fit, variation: &Variation) {
        let (k, calls) = (fit.k(), Calls { genotypes: &self.genotypes, subset: Subset::All });
        let frequencies = match self.exposures {
            Some(_) => smoothed(fit.frequencies.view(), fit.fractions.view(), variation),
            None => fit.frequencies.clone(),
        };
        let mut placed = Array2::from_elem((self.others.len(), k), 1.0 / k as f32);
        let mut solver = Solver::new(placed.view(), frequencies.view());
        for _ in 0..MAX_STEPS {
            solver.step_fractions(calls, Derivatives::Full, |sample, parabola| {
                self.exposures.iter().for_each(|exposures| parabola.discount(&fit.noise, exposures[sample]));
            });
            let moves = std::mem::replace(&mut placed, solver.fractions.matrix()) - &placed;
            if moves.iter().all(|change| change.abs() < TOLERANCE) {
                break;
            }
        }
        let mut all = Array2::zeros((self.fitted.len() + self.others.len(), k));
        for (samples, fractions) in [(self.fitted, &fit.fractions), (&self.others, &placed)] {
            samples.iter().zip(fractions.rows()).for_each(|(&sample, row)| all.row_mut(sample).assign(&row));
        }
        fit.fractions = all;
    }
}

/// The frequencies, had each ancestry one more allele of the mean frequency. An allele that its few
/// samples happen to lack would otherwise be proof of admixture.
fn smoothed(frequencies: ArrayView2<f32>, fractions: ArrayView2<f32>, variation: &Variation) -> Array2<f32> {
    let alleles = fractions.sum_axis(Axis(0)) * 2.0;
    (&frequencies * &alleles + variation.means.view().insert_axis(Axis(1))) / (alleles + 1.0)
}

fn call_rates(genotypes: &Genotypes) -> Vec<f64> {
    let (mut missing, variants) = (vec![0; genotypes.samples().len()], genotypes.variants().len());
    let count = if genotypes.coding() == Coding::Packed { count_packed_samples } else { count_byte_samples };
    let (mut rows, mut heterozygous) = (genotypes.rows(), missing.clone());
    while let batch @ [_, ..] = &rows.by_ref().take(255).collect::<Vec<_>>()[..] {
        count(Width::widest(), batch, &mut missing, &mut heterozygous);
    }
    missing.into_iter().map(|missing| 1.0 - missing as f64 / variants as f64).collect()
}
