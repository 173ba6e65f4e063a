//! What PCA asks of its input.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, Slice};
use rayon::prelude::*;

/// How each feature is standardised: `z = (x - centre) × scale`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Scaling {
    pub centres: Array1<f64>,
    /// 0 for a feature that does not vary.
    pub scales: Array1<f64>,
    /// The share of the fitted samples that have the feature.
    pub call_rates: Array1<f64>,
}

impl Scaling {
    /// From each feature's centre, scale and call rate.
    pub fn of(features: &[[f64; 3]]) -> Self {
        let field = |index: usize| features.iter().map(|feature| feature[index]).collect();
        Self { centres: field(0), scales: field(1), call_rates: field(2) }
    }

    /// The number of features that vary.
    pub fn varying(&self) -> usize {
        self.scales.iter().filter(|&&scale| scale > 0.0).count()
    }
}

/// Each sample's sums over the features that vary.
pub(crate) struct SampleTotals {
    /// The sum of its squared standardised values.
    pub squares: Array1<f64>,
    /// The share of those features that it has.
    pub call_rates: Array1<f64>,
}

/// A matrix `Z` of features × samples that yields standardised blocks, with 0 where a value is
/// missing. A thin matrix has at most [`COLUMNS`](crate::kernel::pca::COLUMNS) columns.
pub(crate) trait Standardised: Sync {
    /// A thin matrix of samples × columns, ready for [`Standardised::round_trip`].
    type Operand: Sync;
    /// An eigenvalue below this share of the first is rounding error.
    const RESOLUTION: f64;

    fn samples(&self) -> usize;

    fn scaling(&self) -> &Scaling;

    fn features(&self) -> usize {
        self.scaling().scales.len()
    }

    fn block(&self, features: Range<usize>, samples: Range<usize>) -> Array2<f64>;

    /// A division of the features into about `count` parts whose noise is close to independent.
    fn parts(&self, count: usize) -> Vec<Slice>;

    /// The parts that a pass shares out among threads. Each ends in a sum over all the samples, as
    /// costly as some 200 features, so they are few and large.
    fn tasks(&self) -> Vec<Slice> {
        let features = self.features();
        self.parts(features.div_ceil(1024).min(16).max(features / 4096).next_multiple_of(2).min(64))
    }

    fn prepare(&self, thin: ArrayView2<f64>) -> Self::Operand;

    /// `Z x` and `Z' Z x`, for the rows of `Z` in `part`.
    fn round_trip(&self, part: Slice, x: &Self::Operand) -> (Array2<f64>, Array2<f64>);

    fn sample_totals(&self) -> SampleTotals;

    /// Turns `scores = Z' loadings` into least-squares scores on the values that each sample has.
    /// An axis's result depends on no later axis.
    fn allow_for_gaps(&self, loadings: ArrayView2<f64>, call_rates: &Array1<f64>, scores: &mut Array2<f64>);
}

/// The share of an axis that a sample's values cover, kept from falling so far below the sample's
/// call rate that dividing by it would blow noise up.
pub(crate) fn coverage(missed: f64, call_rate: f64) -> f64 {
    (1.0 - missed).max(call_rate / 4.0)
}

/// Runs tasks on all threads and takes their results in order, holding only as many at once as
/// there are threads or as fit in a few megabytes.
pub(crate) fn in_order<I: Sync, T: Send>(
    tasks: &[I],
    bytes_each: usize,
    run: impl Fn(&I) -> T + Sync,
    mut take: impl FnMut(&I, T),
) {
    let threads = rayon::current_num_threads();
    let wave = ((32 << 20) / bytes_each.max(1) / threads).max(1) * threads;
    for tasks in tasks.chunks(wave) {
        let results: Vec<T> = tasks.par_iter().with_max_len(1).map(&run).collect();
        tasks.iter().zip(results).for_each(|(task, result)| take(task, result));
    }
}

/// `range` in pieces of `size`.
pub(crate) fn pieces(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(size).map(move |start| start..range.end.min(start + size))
}
