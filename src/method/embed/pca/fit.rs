//! From a standardised matrix to loadings, scores and a verdict on each axis.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};

use super::{
    Component,
    matrix::{SampleTotals, Standardised, in_order, pieces},
    noise::{BlockScores, Residuals, Spike},
    region::Genome,
    solve::{self, Wanted},
    weighted::Weighted,
};
use crate::{
    Progress, Result,
    data::{Kinship, pick},
    kernel::pca::COLUMNS,
};

/// The parts whose disagreement measures the noise: few enough that linkage seldom joins two, and a
/// prime, since a table's layout may repeat. With fewer features than this, structure could fill every
/// axis and leave no noise to compare with, so there is no test.
pub(super) const PARTS: usize = 31;
/// After so many axes of noise in a row, one that passes the test does so by chance.
const MAX_MISSES: usize = 3;

/// Axes on the scale of `Z`: a score is `z · loadings`, and loadings have unit length.
pub(super) struct Fitted {
    /// Features × axes.
    pub loadings: Array2<f64>,
    /// Samples × axes.
    pub scores: Array2<f64>,
    /// With each eigenvalue the fitted samples' sum of squared scores.
    pub components: Vec<Component>,
    /// How many axes are written.
    pub shown: usize,
}

pub(super) struct Fitting<'a, M> {
    pub matrix: &'a M,
    pub totals: &'a SampleTotals,
    pub fitted: &'a [usize],
    pub kinship: Option<&'a Kinship>,
    pub genome: Option<Genome<'a>>,
    /// The degrees of freedom that went with a table's batches.
    pub removed_freedom: usize,
}

impl<M: Standardised> Fitting<'_, M> {
    pub fn run(&self, wanted: Wanted, seed: u64, progress: &dyn Progress) -> Result<Fitted> {
        // A missing call has no noise, since it stands at the mean.
        let mut noise = self.totals.call_rates.clone();
        self.kinship.inspect(|kinship| noise *= &ArrayView1::from(&kinship.noise));
        let problem = Weighted::new(self.matrix, self.fitted, &noise);
        progress.start(0);
        let vectors = solve::eigenvectors(&problem, wanted, seed, progress)?;
        let mut fit = Fitted {
            loadings: Array2::zeros((self.matrix.features(), vectors.ncols())),
            scores: Array2::zeros((self.matrix.samples(), vectors.ncols())),
            components: Vec::new(),
            shown: wanted.shown.min(vectors.ncols()),
        };
        // The shown axes are finished on their own, so that the others cannot change them.
        let batches = [0..fit.shown, fit.shown..vectors.ncols()];
        let mut spikes = Vec::new();
        for batch in batches.iter().filter(|batch| !batch.is_empty()) {
            for axes in pieces(batch.clone(), COLUMNS) {
                spikes.extend(self.finish(&problem, vectors.view(), axes, &mut fit));
            }
            let (judged, noise) = self.judge(&problem, &mut spikes, vectors.view(), fit.loadings.view());
            for (axis, mut component) in judged.into_iter().enumerate().skip(batch.start) {
                self.predict(&mut component, axis, spikes[axis], noise.noise_along(vectors.column(axis)));
                fit.components.push(component);
            }
        }
        self.matrix.allow_for_gaps(fit.loadings.view(), &self.totals.call_rates, &mut fit.scores);
        if let Some(kinship) = self.kinship {
            place_relatives(kinship, &fit.components, &mut fit.scores);
        }
        self.settle(&mut fit, batches);
        Ok(fit)
    }

    /// One more pass gives the loadings and scores of `axes`, and the noise along them.
    fn finish(
        &self,
        problem: &Weighted<M>,
        vectors: ArrayView2<f64>,
        axes: Range<usize>,
        fit: &mut Fitted,
    ) -> Vec<Spike> {
        let operand = self.matrix.prepare(problem.scatter(vectors.slice(s![.., axes.clone()])).view());
        let so_far = vectors.slice(s![.., ..axes.end]).to_owned();
        let scaling = self.matrix.scaling();
        let varying = scaling.varying() as f64;
        let mut loadings = fit.loadings.slice_mut(s![.., axes.clone()]);
        let mut scores = fit.scores.slice_mut(s![.., axes]);
        let testify = |share, back: ArrayView2<f64>| {
            BlockScores::new(share, so_far.view(), problem.gather(back).view())
        };
        let run = |&part: &_| {
            let (there, back) = self.matrix.round_trip(part, &operand);
            let count = scaling.scales.slice_axis(Axis(0), part).iter().filter(|&&scale| scale > 0.0).count();
            (there, testify(count as f64 / varying, back.view()), back)
        };
        // A narrow table is not tested, and so is not worth dividing finely.
        let count = if self.matrix.features() < PARTS { 2 } else { PARTS };
        let (parts, mut testimonies, mut first_half) = (self.matrix.parts(count), Vec::new(), None);
        in_order(&parts, 8 * scores.len(), run, |&part, (there, testimony, back)| {
            loadings.slice_axis_mut(Axis(0), part).assign(&there);
            scores += &back;
            testimonies.push(testimony);
            if testimonies.len() == parts.len() / 2
                && self.genome.as_ref().is_some_and(Genome::has_few_contigs)
            {
                first_half = Some((testimonies.iter().map(|part| part.share).sum(), scores.to_owned()));
            }
        });
        let halves = first_half.map(|(share, first)| {
            [testify(share, first.view()), testify(1.0 - share, (&scores - &first).view())]
        });
        let lengths = loadings.fold_axis(Axis(0), 0.0, |sum, x| sum + x * x).mapv(f64::sqrt);
        loadings /= &lengths;
        scores /= &lengths;
        (0..lengths.len())
            .map(|column| Spike::from_testimony(&testimonies, halves.as_ref(), column))
            .collect()
    }

    /// Tests each axis against what the earlier ones leave. Returns what the real axes leave, too.
    fn judge(
        &self,
        problem: &Weighted<M>,
        spikes: &mut [Spike],
        vectors: ArrayView2<f64>,
        loadings: ArrayView2<f64>,
    ) -> (Vec<Component>, Residuals) {
        let mut residuals = Residuals::new(
            (&self.totals.squares * problem.weights.pow2()).select(Axis(0), self.fitted),
            self.removed_freedom,
        );
        let mut noise = residuals.clone();
        let (mut components, mut misses) = (Vec::new(), 0);
        for (axis, (spike, vector)) in spikes.iter_mut().zip(vectors.columns()).enumerate() {
            spike.sample_noise = residuals.noise_along(vector);
            residuals.take_out(vector, spike.eigenvalue);
            let signal = 1.0 - spike.sample_noise / spike.eigenvalue;
            let region = self.genome.as_ref().and_then(|genome| {
                genome.region(loadings.column(axis), self.matrix.scaling().centres.view(), signal)
            });
            let is_first = !components.iter().any(|component: &Component| component.real);
            let real = region.is_none()
                && misses < MAX_MISSES
                && spike.is_real(self.fitted.len().saturating_sub(1 + self.removed_freedom + axis), is_first);
            if real {
                (noise, misses) = (residuals.clone(), 0);
            } else if region.is_none() {
                misses += 1;
            }
            components.push(Component { real, region, ..Component::default() });
        }
        (components, noise)
    }

    /// Works out how new samples fare on an axis, given the `noise` that the real axes leave. An axis
    /// of noise is not corrected: there a new sample does belong near the origin.
    fn predict(&self, component: &mut Component, axis: usize, mut spike: Spike, noise: f64) {
        let (left, features) = ((self.fitted.len() - 1 - axis) as f64, self.matrix.scaling().varying());
        spike.sample_noise = spike.sample_noise.min(noise);
        if component.region.is_some() {
            // The parts disagree about a region by its nature, so `ν` is that of independent variants.
            spike.loading_noise = spike.sample_noise * left / features as f64;
        }
        let has_signal = features >= PARTS && (component.real || component.region.is_some());
        component.shrinkage = spike.shrinkage().filter(|_| has_signal).unwrap_or(1.0);
        component.noise = spike.loading_noise / left / component.shrinkage.powi(2);
    }

    /// Fixes each axis's sign and eigenvalue, and orders each batch by those eigenvalues.
    fn settle(&self, fit: &mut Fitted, batches: [Range<usize>; 2]) {
        // The sum of squares, had no value been missing.
        let whole: f64 =
            self.fitted.iter().map(|&i| self.totals.squares[i] / self.totals.call_rates[i]).sum();
        let mut signs = Array1::ones(fit.components.len());
        for (axis, component) in fit.components.iter_mut().enumerate() {
            let scores = fit.scores.column(axis).select(Axis(0), self.fitted);
            component.eigenvalue = scores.dot(&scores);
            component.variance_fraction = (component.eigenvalue / whole).min(1.0);
            signs[axis] = sign(scores.view());
        }
        fit.scores *= &signs;
        fit.loadings *= &signs;
        let mut order: Vec<usize> = (0..fit.components.len()).collect();
        for batch in batches {
            order[batch]
                .sort_by(|&a, &b| fit.components[b].eigenvalue.total_cmp(&fit.components[a].eigenvalue));
        }
        if !order.is_sorted() {
            fit.components = pick(&fit.components, &order);
            fit.scores = fit.scores.select(Axis(1), &order).as_standard_layout().into_owned();
            fit.loadings = fit.loadings.select(Axis(1), &order).as_standard_layout().into_owned();
        }
    }
}

/// The sign that makes the score farthest from 0 positive; of near ties, the first.
fn sign(scores: ArrayView1<f64>) -> f64 {
    let farthest = scores.fold(0.0, |farthest: f64, score| farthest.max(score.abs()));
    scores.iter().find(|score| score.abs() >= 0.999 * farthest).map_or(1.0, |score| score.signum())
}

/// Corrects the scores of samples that were left out of the fit. A stranger's score is shrunk by
/// `ρ`, but a relative with kinship `φ` to a fitted sample also gets `2φ` of the part `1 - ρ` that the
/// sample added to its own score. So a duplicate stays on its twin.
fn place_relatives(kinship: &Kinship, components: &[Component], scores: &mut Array2<f64>) {
    let mut inherited = Array2::<f64>::zeros(scores.dim());
    let mut shares = vec![0.0; scores.nrows()];
    for pair in &kinship.pairs {
        let [a, b] = pair.samples;
        for (placed, fitted) in [(a, b), (b, a)] {
            if !kinship.unrelated[placed] && kinship.unrelated[fitted] {
                inherited.row_mut(placed).scaled_add(2.0 * pair.kinship, &scores.row(fitted));
                shares[placed] += 2.0 * pair.kinship;
            }
        }
    }
    for sample in (0..scores.nrows()).filter(|&sample| !kinship.unrelated[sample]) {
        for (axis, &Component { shrinkage, .. }) in components.iter().enumerate() {
            let inherited = inherited[[sample, axis]] / f64::max(shares[sample], 1.0);
            scores[[sample, axis]] = (scores[[sample, axis]] - (1.0 - shrinkage) * inherited) / shrinkage;
        }
    }
}
