//! The fit for one K, from one start or several.

use ndarray::{Array1, ArrayView2, Axis};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{
    Fit, Restart,
    anchor::anchors,
    matching,
    passes::Calls,
    solve::{Precision, Solver},
    start,
    variation::{HeldOut, Variation},
};
use crate::{
    data::Genotypes,
    kernel::ancestry::{Blocks, Derivatives, Subset},
};

/// Fits ancestries to all the samples of some genotypes.
pub(super) struct Fitter<'a> {
    genotypes: &'a Genotypes,
    pub variation: Variation,
    /// What measures each fit's error, if anything does.
    held_out: Option<HeldOut>,
    /// Whether it is plain maximum likelihood.
    plain: bool,
}

impl<'a> Fitter<'a> {
    pub fn new(genotypes: &'a Genotypes, holds_out: bool, plain: bool) -> Self {
        let (variation, held_out) = (Variation::of(genotypes), holds_out.then(|| HeldOut::of(genotypes)));
        Self { genotypes, variation, held_out, plain }
    }

    pub fn calls(&self, subset: Subset) -> Calls<'a> {
        Calls { genotypes: self.genotypes, subset }
    }

    /// One fit, from a start on the samples' `pcs`. If calls are held out, it first converges without
    /// them and measures its error, and then goes on with all calls, which takes few iterations more.
    pub fn fit(
        &self,
        pcs: ArrayView2<f64>,
        k: usize,
        attempt: usize,
        seed: u64,
        precision: Precision,
    ) -> Fit {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed ^ (k as u64) << 32 ^ (attempt as u64) << 48);
        let first = self.calls(if self.held_out.is_some() { Subset::Training } else { Subset::All });
        let mut solver =
            Solver::starting(first, start::fractions(pcs, k, attempt, &mut rng).view(), &self.variation);
        let held_out_error = self.held_out.as_ref().map_or(f64::NAN, |held_out| {
            solver.run(first, if precision == Precision::Rough { precision } else { Precision::Fine });
            held_out.error(
                self.calls(Subset::HeldOut).log_likelihood(&solver.fractions, self.predictors(&solver)),
            )
        });
        Fit { held_out_error, ..self.finish(solver, precision) }
    }

    fn finish(&self, mut solver: Solver, precision: Precision) -> Fit {
        let (log_likelihood, converged) = solver.run(self.calls(Subset::All), precision);
        Fit { converged, ..self.result(&solver, log_likelihood) }
    }

    pub fn result(&self, solver: &Solver, log_likelihood: f64) -> Fit {
        let (fractions, frequencies) = (solver.fractions.matrix(), solver.frequencies.matrix());
        let dispersion =
            self.variation.explained(fractions.view(), frequencies.view(), Subset::All).dispersion;
        Fit {
            noise: self.variation.noise(fractions.view(), dispersion),
            dispersion,
            fractions,
            frequencies,
            log_likelihood,
            held_out_error: f64::NAN,
            converged: true,
            anchored: 0,
            restarts: Vec::new(),
        }
    }

    /// Takes a fit further.
    pub fn refine(&self, fit: Fit, precision: Precision) -> Fit {
        let refined = self.finish(Solver::new(fit.fractions.view(), fit.frequencies.view()), precision);
        Fit { held_out_error: fit.held_out_error, restarts: fit.restarts, ..refined }
    }

    /// The likeliest of `best` and of the further `starts`, with how the others compare.
    pub fn restart(&self, mut best: Fit, starts: impl Iterator<Item = Fit>, precision: Precision) -> Fit {
        let mut losers = Vec::new();
        for mut fit in starts {
            // A start that is on its way to the same ancestries need not be followed there.
            if matching::differ(best.fractions.view(), fit.fractions.view()) {
                fit = self.refine(fit, precision);
            }
            if fit.log_likelihood > best.log_likelihood {
                std::mem::swap(&mut fit, &mut best);
            }
            losers.push((fit.log_likelihood, fit.fractions));
        }
        let compared = losers.into_iter().map(|(likelihood, fractions)| Restart {
            shortfall: best.log_likelihood - likelihood,
            differs: matching::differ(best.fractions.view(), fractions.view()),
        });
        Fit { restarts: compared.collect(), ..best }
    }

    /// Moves the ancestries onto their unadmixed samples, and the fractions to suit.
    pub fn anchor(&self, fit: &mut Fit) {
        let information = self.variation.information(fit.frequencies.view());
        let before = fit.frequencies.clone();
        for (ancestry, anchor) in anchors(fit, &information).into_iter().enumerate() {
            if let Some(anchor) = anchor {
                fit.frequencies.column_mut(ancestry).assign(&before.dot(&anchor));
                fit.anchored += 1;
            }
        }
        if fit.anchored > 0 {
            // The fractions move little, so one Newton step is enough.
            let mut solver = Solver::new(fit.fractions.view(), fit.frequencies.view());
            solver.step_fractions(self.calls(Subset::All), Derivatives::Full, |_, _| {});
            fit.fractions = solver.fractions.matrix();
            fit.noise = self.variation.noise(fit.fractions.view(), fit.dispersion);
        }
    }

    /// The frequencies that predict held-out calls. Those of small or similar populations are mostly
    /// noise, and predict worse than the mean does, however well the samples are told apart. So they
    /// are shrunk toward the mean by their share of noise (James and Stein 1961).
    fn predictors(&self, solver: &Solver) -> Blocks {
        if self.plain {
            return solver.frequencies.clone();
        }
        let (fractions, frequencies) = (solver.fractions.matrix(), solver.frequencies.matrix());
        let kept =
            self.variation.explained(fractions.view(), frequencies.view(), Subset::Training).reliability
                as f32;
        let shares: Array1<f64> = fractions.mapv(f64::from).sum_axis(Axis(0)) / fractions.nrows() as f64;
        let means = frequencies.dot(&shares.mapv(|share| share as f32)).insert_axis(Axis(1));
        Blocks::of((frequencies * kept + means * (1.0 - kept)).view())
    }
}
