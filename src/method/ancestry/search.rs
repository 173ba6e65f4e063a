//! Fitting a range of K, and choosing among them.

use std::{borrow::Cow, ops::RangeInclusive};

use ndarray::{Array2, Axis};
use rand::{SeedableRng, seq::index::sample};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{
    AncestryParams, Cohort, Fit, Fits,
    fit::Fitter,
    matching,
    place::{Others, only},
    solve::{Precision, Solver},
};
use crate::{
    Error, Result, Runtime,
    data::{Genotypes, pick, wording::count},
};

/// The most ancestries that are tried unasked.
pub const MAX_SEARCHED_K: usize = 20;
/// The most samples on which K is searched for unasked.
const MAX_SEARCHED_SAMPLES: usize = 5000;
/// The search ends when so many values of K in a row predict no better.
const PATIENCE: usize = 2;
/// The starts for the chosen K.
const STARTS: usize = 3;

impl<'a> Cohort<'a> {
    /// The variants to fit on, and their calls. Those that carry an axis of their own, as sex-linked
    /// loci do, would make an ancestry of it.
    pub(super) fn variants(&self) -> Result<(Vec<usize>, Cow<'a, Genotypes>)> {
        let Self { genotypes, pcs, kinship, .. } = *self;
        let mut is_used = vec![true; genotypes.variants().len()];
        if pcs.samples != genotypes.samples()
            || kinship.is_some_and(|kinship| kinship.samples != pcs.samples)
            || pcs.model.list::<f64>("pca.centres")?.len() != is_used.len()
        {
            return Err(Error::Usage(
                "ancestry needs the very genotypes that its PCs and kinship are of".into(),
            ));
        }
        pcs.regional_features.iter().for_each(|&variant| is_used[variant] = false);
        let used: Vec<usize> = (0..is_used.len()).filter(|&variant| is_used[variant]).collect();
        let genotypes = match used.len() == is_used.len() {
            true => Cow::Borrowed(genotypes),
            false => Cow::Owned(genotypes.select_variants(&used)),
        };
        Ok((used, genotypes))
    }

    /// Those of the first `count` PCs that do not rest on a few loci.
    pub(super) fn axes(&self, count: usize) -> Vec<usize> {
        (0..count).filter(|axis| !self.pcs.regional.contains(axis)).collect()
    }

    /// The most ancestries that the PCs show: one more than those that hold structure, if that was tested.
    pub fn most_ancestries(&self) -> Option<usize> {
        self.pcs.informative.map(|real| self.axes(real).len() + 1)
    }

    /// Refuses a job that would not fit in memory.
    pub(super) fn require_memory(&self, ks: RangeInclusive<usize>) -> Result<()> {
        let (samples, variants) = (self.genotypes.samples().len(), self.genotypes.variants().len());
        let calls = if self.genotypes.is_mapped() { 0 } else { self.genotypes.bytes() };
        let (working, kept) =
            (Solver::bytes(samples, variants, *ks.end()), 4 * (samples + variants) * ks.sum::<usize>());
        self.spill.memory.require(calls + working + kept as u64, "ancestry")
    }
}

impl AncestryParams {
    /// Fits each K, and chooses the one that best predicts held-out calls.
    pub fn fit(&self, cohort: &Cohort, runtime: Runtime) -> Result<Fits> {
        self.check()?;
        let ((variants, genotypes), fitted) = (cohort.variants()?, &cohort.pcs.fitted);
        let ks = self.range(cohort)?;
        cohort.require_memory(ks.clone())?;
        let searched = self.searched(fitted, runtime.seed);
        let (plain, calls) = (self.maximum_likelihood, only(&genotypes, &searched, cohort.spill)?);
        let fitter = Fitter::new(&calls, ks.start() < ks.end(), plain);
        let pcs = cohort.pcs.coordinates.select(Axis(1), &cohort.axes(cohort.pcs.coordinates.ncols()));
        let (mut by_k, chosen) = self.search(&fitter, &pcs.select(Axis(0), &searched), ks, cohort, runtime);

        let others = Others::of(cohort, &genotypes, &searched, plain)?;
        for (index, fit) in by_k.iter_mut().enumerate() {
            if index == chosen && searched.len() < fitted.len() {
                others.iter().for_each(|others| others.place(fit, &fitter.variation));
                self.extend(fit, cohort, &genotypes)?;
            } else {
                self.complete(fit, &fitter, others.as_ref());
            }
        }
        let mut known = Array2::zeros((genotypes.samples().len(), 0));
        for fit in &mut by_k {
            let order = matching::order(known.view(), fit.fractions.view());
            (fit.fractions, fit.frequencies) =
                (fit.fractions.select(Axis(1), &order), fit.frequencies.select(Axis(1), &order));
            known = fit.fractions.clone();
        }
        Ok(Fits { by_k, chosen, variants, fitted: fitted.clone(), searched: searched.len() })
    }

    fn range(&self, cohort: &Cohort) -> Result<RangeInclusive<usize>> {
        let samples = cohort.pcs.fitted.len();
        // One more than the PCs show is fitted, so that the error is seen to turn.
        let most = cohort.most_ancestries().map_or(MAX_SEARCHED_K, |most| (most + 1).min(MAX_SEARCHED_K));
        let ks = self.k.map_or(1..=most.min(samples / 2).max(2), |k| k.least..=k.most);
        if samples <= *ks.end() {
            let (k, samples) = (ks.end(), count(samples, "unrelated sample"));
            return Err(Error::Unsuitable(format!(
                "K = {k} needs more than the {samples} that ancestries can be fitted on"
            )));
        }
        Ok(ks)
    }

    fn searched(&self, fitted: &[usize], seed: u64) -> Vec<usize> {
        let most = if self.k.is_none() { MAX_SEARCHED_SAMPLES.min(fitted.len()) } else { fitted.len() };
        let mut drawn = sample(&mut Xoshiro256PlusPlus::seed_from_u64(seed), fitted.len(), most).into_vec();
        drawn.sort_unstable();
        pick(fitted, &drawn)
    }

    fn precision(&self) -> Precision {
        if self.maximum_likelihood { Precision::Exact } else { Precision::Fine }
    }

    /// The fits, and the index of the chosen one. Unasked values of K are fitted only roughly.
    fn search(
        &self,
        fitter: &Fitter,
        pcs: &Array2<f64>,
        ks: RangeInclusive<usize>,
        cohort: &Cohort,
        runtime: Runtime,
    ) -> (Vec<Fit>, usize) {
        let is_rough = self.k.is_none() && !self.maximum_likelihood;
        let precision = if is_rough { Precision::Rough } else { self.precision() };
        let restart = |best: Fit, starts: usize, precision| {
            let k = best.k();
            let others =
                (1..starts).map(|attempt| fitter.fit(pcs.view(), k, attempt, runtime.seed, Precision::Rough));
            if k > 1 { fitter.restart(best, others, precision) } else { best }
        };
        let mut fits = Vec::new();
        runtime.progress.start(ks.clone().count() as u64);
        for k in ks {
            let first = fitter.fit(pcs.view(), k, 0, runtime.seed, precision);
            fits.push(restart(first, self.restarts.unwrap_or(1), precision));
            runtime.progress.advance(1);
            if self.k.is_none() && choose(&fits, None) + PATIENCE < fits.len() {
                break;
            }
        }
        let chosen = choose(&fits, cohort.most_ancestries());
        let mut best = fits.remove(chosen);
        if is_rough {
            best = fitter.refine(best, self.precision());
        }
        if self.restarts.is_none() && !self.maximum_likelihood {
            best = restart(best, STARTS, self.precision());
        }
        fits.insert(chosen, best);
        (fits, chosen)
    }

    /// Anchors a fit's ancestries, and places the `others`.
    fn complete(&self, fit: &mut Fit, fitter: &Fitter, others: Option<&Others>) {
        if !self.maximum_likelihood {
            fitter.anchor(fit);
        }
        others.inspect(|others| others.place(fit, &fitter.variation));
    }

    /// Fits on all unrelated samples what was fitted on some. The log-likelihood stays that of the
    /// search, to compare with the other values of K.
    fn extend(&self, fit: &mut Fit, cohort: &Cohort, genotypes: &Genotypes) -> Result<()> {
        let (fitted, plain) = (&cohort.pcs.fitted, self.maximum_likelihood);
        let calls = only(genotypes, fitted, cohort.spill)?;
        let fitter = Fitter::new(&calls, false, plain);
        let start = Fit { fractions: fit.fractions.select(Axis(0), fitted), ..fit.clone() };
        *fit = Fit { log_likelihood: fit.log_likelihood, ..fitter.refine(start, self.precision()) };
        self.complete(fit, &fitter, Others::of(cohort, genotypes, fitted, plain)?.as_ref());
        Ok(())
    }
}

/// The index of the fit with the least held-out error, among those with no more than the `most` ancestries.
fn choose(fits: &[Fit], most: Option<usize>) -> usize {
    let allowed = (0..fits.len()).filter(|&index| most.is_none_or(|most| fits[index].k() <= most));
    allowed.min_by(|&a, &b| fits[a].held_out_error.total_cmp(&fits[b].held_out_error)).unwrap_or(0)
}
