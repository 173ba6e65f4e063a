//! Fractions from sources that the user names.

use ndarray::Array2;

use super::{
    AncestryParams, Cohort, Fits, MAX_K,
    fit::Fitter,
    place::{Others, only},
    solve::Solver,
};
use crate::{
    Error, Result,
    data::Groups,
    kernel::ancestry::{Derivatives, Subset},
};

/// A frequency that is 0 among its source's samples is brought within a factor of ten of that by each step.
const STEPS: usize = 5;

impl AncestryParams {
    /// Takes each of the `sources` as an unadmixed ancestry, and gives the other samples their fractions.
    /// Those do not move the frequencies, however many they are.
    pub fn fit_to_sources(&self, cohort: &Cohort, sources: &Groups) -> Result<Fits> {
        let (k, labels) = (sources.names.len(), &sources.labels);
        if !(2..=MAX_K).contains(&k) {
            return Err(Error::Data(format!(
                "supervised ancestry needs from 2 to {MAX_K} groups as sources, and has {k}"
            )));
        }
        cohort.require_memory(k..=k)?;
        let (variants, genotypes) = cohort.variants()?;
        let fitted = representatives(sources, &cohort.pcs.fitted);
        let calls = only(&genotypes, &fitted, cohort.spill)?;
        let fitter = Fitter::new(&calls, false, self.maximum_likelihood);
        let own = |sample: usize, source: usize| f32::from(labels[sample] == Some(source));
        let fractions = Array2::from_shape_fn((fitted.len(), k), |(row, source)| own(fitted[row], source));

        let mut solver = Solver::starting(fitter.calls(Subset::All), fractions.view(), &fitter.variation);
        let steps =
            (0..STEPS).map(|_| solver.step_frequencies(fitter.calls(Subset::All), Derivatives::Diagonal));
        let likelihood = steps.fold(f64::NAN, |_, latest| latest);
        let mut fit = fitter.result(&solver, likelihood);
        if let Some(others) = Others::of(cohort, &genotypes, &fitted, self.maximum_likelihood)? {
            others.place(&mut fit, &fitter.variation);
        }
        for ((sample, source), fraction) in fit.fractions.indexed_iter_mut() {
            *fraction = labels[sample].map_or(*fraction, |_| own(sample, source));
        }
        Ok(Fits { by_k: vec![fit], chosen: 0, variants, searched: fitted.len(), fitted })
    }
}

/// The `unrelated` samples of each source, or all of a source that has none of them.
fn representatives(sources: &Groups, unrelated: &[usize]) -> Vec<usize> {
    let mut has_unrelated = vec![false; sources.names.len()];
    unrelated
        .iter()
        .filter_map(|&sample| sources.labels[sample])
        .for_each(|source| has_unrelated[source] = true);
    let counts = |sample: &usize| {
        sources.labels[*sample]
            .is_some_and(|source| !has_unrelated[source] || unrelated.binary_search(sample).is_ok())
    };
    (0..sources.labels.len()).filter(counts).collect()
}
