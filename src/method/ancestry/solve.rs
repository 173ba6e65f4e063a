//! Alternating Newton steps on the frequencies and on the fractions, mixed by Anderson's method.

use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

use super::{
    anderson::{Anderson, DEPTH},
    passes::{Calls, parts},
    simplex::Parabola,
    variation::{Variation, gram},
};
use crate::kernel::{
    Width,
    ancestry::{BOUND, Blocks, Derivatives, LANES, Lanes, curvatures, limits, pairs, step_frequencies},
};

/// The curvatures between ancestries change slowly, and are most of a pass's work. So they are worked
/// out in one iteration of so many.
const FULL_EVERY: usize = 6;
const MAX_ITERATIONS: usize = 1000;
/// Mixing leaves a frequency at least this share of its distance to a bound, from which it returns slowly.
const MIN_SHARE_LEFT: f32 = 0.3;

/// When the iterations stop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Precision {
    /// When an iteration moves the parameters by a tenth of their standard errors or so.
    Rough,
    /// When three in a row move them by a hundredth.
    Fine,
    /// When the log-likelihood is within about 1 of its maximum.
    Exact,
}

impl Precision {
    fn is_reached(self, gains: &[f64], parameters: usize) -> bool {
        let (window, gain) = match self {
            Self::Rough => (1, 5e-3 * parameters as f64),
            Self::Fine => (3, 1e-4 * parameters as f64),
            Self::Exact => (3, 0.01),
        };
        gains.len() >= window && gains.iter().rev().take(window).sum::<f64>() < window as f64 * gain
    }
}

/// A fit in progress.
pub(super) struct Solver {
    /// Samples × ancestries.
    pub fractions: Blocks,
    /// Variants × ancestries, of the ALT allele.
    pub frequencies: Blocks,
    /// Of each sample's curvatures, as of the last full pass.
    sample_correlations: Blocks,
    variant_correlations: Blocks,
    iterations: usize,
}

impl Solver {
    /// The most memory that a fit takes.
    pub fn bytes(samples: usize, variants: usize, k: usize) -> u64 {
        let columns = Derivatives::Full.columns(k);
        let numbers =
            (samples + variants) * ((DEPTH + 8) * k + columns) + samples * columns * (parts(samples) + 1);
        4 * numbers as u64
    }

    pub fn new(fractions: ArrayView2<f32>, frequencies: ArrayView2<f32>) -> Self {
        // There is a column even if there is no pair, so that each block has its slice.
        let correlations = |rows: usize| Blocks::zeros(rows, pairs(fractions.ncols()).count().max(1));
        Self {
            fractions: Blocks::of(fractions),
            frequencies: Blocks::of(frequencies),
            sample_correlations: correlations(fractions.nrows()),
            variant_correlations: correlations(frequencies.nrows()),
            iterations: 0,
        }
    }

    /// Begins with the frequencies that suit `fractions` by least squares. That is one step from each
    /// variant's mean, with the curvatures that are expected there.
    pub fn starting(calls: Calls, fractions: ArrayView2<f32>, variation: &Variation) -> Self {
        let (k, means) = (fractions.ncols(), variation.means.view().insert_axis(Axis(1)));
        let mut solver =
            Self::new(fractions, means.broadcast((means.nrows(), k)).expect("it has one column"));
        let weights = Blocks::of(variation.weights.view().insert_axis(Axis(1)));
        let gram = gram(fractions) * calls.subset.share();
        let cells = (0..k).map(|ancestry| (ancestry, ancestry)).chain(pairs(k));
        let products: Vec<f32> = cells.map(|cell| gram[cell] as f32).collect();
        let blocks =
            solver.frequencies.blocks_mut().zip(solver.variant_correlations.blocks_mut().zip(weights.lanes));
        calls.by_variant(
            &solver.fractions,
            Derivatives::Slopes,
            blocks,
            |sums, own, (correlations, weights)| {
                sums.extend(products.iter().map(|&product| weights * product));
                step_frequencies(Width::widest(), sums, correlations, own);
            },
        );
        solver
    }

    /// Gives the log-likelihood from before the step.
    pub fn step_frequencies(&mut self, calls: Calls, wanted: Derivatives) -> f64 {
        let blocks = self.frequencies.blocks_mut().zip(self.variant_correlations.blocks_mut());
        calls.by_variant(&self.fractions, wanted, blocks, |sums, own, correlations| {
            step_frequencies(Width::widest(), sums, correlations, own);
        })
    }

    /// `adjust` may first change the parabola of a sample, whose index it is given.
    pub fn step_fractions(
        &mut self,
        calls: Calls,
        wanted: Derivatives,
        adjust: impl Fn(usize, &mut Parabola) + Sync,
    ) {
        let (sums, k) = (calls.by_sample(&self.fractions, &self.frequencies, wanted), self.fractions.columns);
        let blocks = self.fractions.blocks_mut().zip(self.sample_correlations.blocks_mut());
        let blocks: Vec<_> = blocks.zip(sums.lanes.chunks(sums.columns)).collect();
        blocks.into_par_iter().enumerate().for_each(|(block, ((own, correlations), own_sums))| {
            let (matrix, mut parabola) =
                (curvatures(Width::widest(), k, own_sums, correlations), Parabola::flat(k));
            for lane in 0..LANES.min(sums.rows - block * LANES) {
                let Parabola { fractions, slopes, curvatures } = &mut parabola;
                for (values, columns) in [(fractions, &*own), (slopes, own_sums), (curvatures, &matrix)] {
                    values.iter_mut().zip(columns).for_each(|(value, column)| *value = column.0[lane].into());
                }
                adjust(block * LANES + lane, &mut parabola);
                parabola.climb();
                own.iter_mut()
                    .zip(&parabola.fractions)
                    .for_each(|(column, &fraction)| column.0[lane] = fraction as f32);
            }
        });
    }

    /// Iterates, and gives the log-likelihood and whether the `precision` was reached.
    pub fn run(&mut self, calls: Calls, precision: Precision) -> (f64, bool) {
        let parameters = (self.fractions.rows + self.frequencies.rows) * self.fractions.columns;
        let (mut anderson, mut is_mixed) = (Anderson::default(), false);
        let (mut gains, mut last) = (Vec::new(), f64::NEG_INFINITY);
        loop {
            let wanted = if self.iterations.is_multiple_of(FULL_EVERY) {
                Derivatives::Full
            } else {
                Derivatives::Diagonal
            };
            let likelihood = self.step_frequencies(calls, wanted);
            if std::mem::take(&mut is_mixed) && likelihood < last {
                self.set(anderson.retreat(), 0.0);
                continue;
            }
            gains.push((likelihood - std::mem::replace(&mut last, likelihood)).abs());
            if std::env::var("TRACE").is_ok() {
                eprintln!("K{} {} {likelihood:.2}", self.fractions.columns, self.iterations);
            }
            let is_done = precision.is_reached(&gains, parameters);
            if is_done || gains.len() > MAX_ITERATIONS {
                return (likelihood, is_done);
            }
            let mut change = self.fractions.lanes.clone();
            self.step_fractions(calls, wanted, |_, _| {});
            self.iterations += 1;
            change.iter_mut().zip(&self.fractions.lanes).for_each(|(from, &to)| *from = to - *from);
            let mixed = anderson.mix([&self.fractions.lanes[..], &self.frequencies.lanes].concat(), change);
            is_mixed = mixed.inspect(|mixed| self.set(mixed, MIN_SHARE_LEFT)).is_some();
        }
    }

    /// Takes the fractions and then the frequencies from `values`, within their bounds.
    fn set(&mut self, values: &[Lanes], share_left: f32) {
        let (fractions, frequencies) = values.split_at(self.fractions.lanes.len());
        for (own, &wanted) in self.frequencies.lanes.iter_mut().zip(frequencies) {
            let [low, high] = limits(*own, share_left);
            *own = wanted.max(low).min(high);
        }
        let k = self.fractions.columns;
        for (own, wanted) in self.fractions.blocks_mut().zip(fractions.chunks(k)) {
            let positive = || wanted.iter().map(|fraction| fraction.max(Lanes::splat(BOUND)));
            let sum = positive().fold(Lanes::default(), |sum, fraction| sum + fraction);
            own.iter_mut().zip(positive()).for_each(|(own, fraction)| *own = fraction / sum);
        }
    }
}
