//! What uneven depth leaves behind once counts are divided by their size factors.
//!
//! A transform bends most near zero, so low counts come out lower in a shallow library than in a deep
//! one. The bias depends only on a gene's mean, while biology is a gene's own. So each gene is
//! regressed on depth, and only what it shares with the genes of similar mean is taken out.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::{
    data::stats::{ascending, median},
    kernel::linalg::{add_product, product, solve_positive},
};

/// The least number of genes of similar mean over which the trend is averaged.
const MIN_WINDOW: usize = 100;
/// The bias is judged on this many of the most variable genes, as the PCA sees them.
const JUDGED_GENES: usize = 500;

/// A parabola in the logarithm of the size factor, for each gene.
#[derive(Clone, Debug)]
pub(super) struct DepthTrend {
    /// The least and the greatest size factor that it was fitted on.
    pub range: [f64; 2],
    /// The three coefficients × genes.
    pub coefficients: Array2<f64>,
}

impl DepthTrend {
    /// The trend of transformed counts, samples × genes. `None` if it is too weak to give a PC.
    pub fn fit(values: ArrayView2<f64>, factors: &[f64]) -> Option<Self> {
        let (samples, genes) = values.dim();
        if genes < 2 * MIN_WINDOW || samples <= 3 {
            return None;
        }
        let range = [f64::min, f64::max].map(|end| factors.iter().copied().fold(factors[0], end));
        let design = powers(factors, range);
        let gram = product(design.t(), design.view());
        let (means, variances) = (values.mean_axis(Axis(0))?, values.var_axis(Axis(0), 0.0));
        let mut own = solve_positive(gram.view(), product(design.t(), values).view())?;
        own.row_mut(0).scaled_add(-1.0, &means);
        let coefficients = shared_by_neighbours(&own, &ascending(means.as_slice()?));

        // An axis stands out from noise once its sum of squares passes variance × sqrt(cells).
        let by_variance = ascending(variances.as_slice()?);
        let judged = &by_variance[by_variance.len().saturating_sub(JUDGED_GENES)..];
        let bias = product(design.view(), coefficients.select(Axis(1), judged).view());
        let edge = median(judged.iter().map(|&gene| variances[gene])) * (bias.len() as f64).sqrt();
        (bias.pow2().sum() > edge).then_some(Self { range, coefficients })
    }

    /// Takes the trend out of samples × genes.
    pub fn remove(&self, values: &mut Array2<f64>, factors: &[f64]) {
        add_product(values.view_mut(), (-powers(factors, self.range)).view(), self.coefficients.view());
    }
}

/// Samples × 3: one, the logarithm of the size factor, and its square.
fn powers(factors: &[f64], [least, greatest]: [f64; 2]) -> Array2<f64> {
    Array2::from_shape_fn((factors.len(), 3), |(sample, power)| {
        factors[sample].max(least).min(greatest).ln().powi(power as i32)
    })
}

/// The running mean of the columns of `own`, along `order`. A gene that is not in it gets zeros.
fn shared_by_neighbours(own: &Array2<f64>, order: &[usize]) -> Array2<f64> {
    let mut sums = Array2::zeros((own.nrows(), order.len() + 1));
    sums.slice_mut(s![.., 1..]).assign(&own.select(Axis(1), order));
    sums.accumulate_axis_inplace(Axis(1), |&before, sum| *sum += before);
    let reach = MIN_WINDOW.max(order.len() / 20) / 2;
    let mut shared = Array2::zeros(own.dim());
    for (place, &gene) in order.iter().enumerate() {
        let (start, end) = (place.saturating_sub(reach), order.len().min(place + reach + 1));
        let sum: Array1<f64> = &sums.column(end) - &sums.column(start);
        shared.column_mut(gene).assign(&(sum / (end - start) as f64));
    }
    shared
}
