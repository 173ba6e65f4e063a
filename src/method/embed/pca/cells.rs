//! A dense table as a standardised matrix.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Slice, Zip, parallel::prelude::*, s};

use super::matrix::{SampleTotals, Scaling, Standardised, coverage};
use crate::kernel::linalg::product;

pub(crate) struct TableMatrix<'a> {
    /// Samples × genes, as given.
    values: ArrayView2<'a, f64>,
    /// Genes × samples.
    standardised: Array2<f64>,
    scaling: Scaling,
}

impl<'a> TableMatrix<'a> {
    /// Centres each gene of a table of samples × genes, and scales it to unit variance if asked.
    pub fn new(values: ArrayView2<'a, f64>, unit_variance: bool) -> Self {
        let mut standardised = values.t().as_standard_layout().into_owned();
        let genes = standardised.axis_iter_mut(Axis(0)).into_par_iter().map(|mut gene| {
            let described @ [centre, scale, _] = describe(gene.view(), unit_variance);
            gene.mapv_inplace(|x| if x.is_nan() { 0.0 } else { (x - centre) * scale });
            described
        });
        let scaling = Scaling::of(&genes.collect::<Vec<_>>());
        Self { values, standardised, scaling }
    }
}

/// A gene's centre, scale and call rate.
fn describe(gene: ArrayView1<f64>, unit_variance: bool) -> [f64; 3] {
    let present = || gene.iter().copied().filter(|x| !x.is_nan());
    let count = present().count() as f64;
    let centre = present().sum::<f64>() / count.max(1.0);
    let first = present().next();
    let scale = if present().all(|x| Some(x) == first) {
        0.0
    } else if unit_variance {
        ((count - 1.0) / present().map(|x| (x - centre).powi(2)).sum::<f64>()).sqrt()
    } else {
        1.0
    };
    [centre, scale, count / gene.len() as f64]
}

/// The share of the varying genes that a sample has.
pub(crate) fn call_rate(sample: ArrayView1<f64>, scaling: &Scaling) -> f64 {
    let present = sample.iter().zip(&scaling.scales).filter(|&(x, &scale)| !x.is_nan() && scale > 0.0);
    present.count() as f64 / scaling.varying() as f64
}

/// One sample's scores on `axes` (axes × genes), by regressing what is left of its values on each
/// axis in turn, as in NIPALS (Wold 1966). With no value missing this is the plain projection.
pub(crate) fn scores_of(sample: ArrayView1<f64>, scaling: &Scaling, axes: ArrayView2<f64>) -> Array1<f64> {
    let present = sample.mapv(|x| f64::from(!x.is_nan()));
    let mut left =
        ((&sample - &scaling.centres) * &scaling.scales).mapv(|z| if z.is_nan() { 0.0 } else { z });
    let rate = call_rate(sample, scaling);
    let regress = |axis: ArrayView1<f64>| {
        let seen = &axis * &present;
        let score = seen.dot(&left) / coverage(axis.dot(&axis) - seen.dot(&seen), rate);
        left.scaled_add(-score, &seen);
        score
    };
    axes.rows().into_iter().map(regress).collect()
}

impl Standardised for TableMatrix<'_> {
    type Operand = Array2<f64>;
    const RESOLUTION: f64 = 1e-13;

    fn samples(&self) -> usize {
        self.values.nrows()
    }

    fn scaling(&self) -> &Scaling {
        &self.scaling
    }

    fn block(&self, genes: Range<usize>, samples: Range<usize>) -> Array2<f64> {
        self.standardised.slice(s![genes, samples]).to_owned()
    }

    /// Genes are dealt out in turn, since neighbours in a table often belong together.
    fn parts(&self, count: usize) -> Vec<Slice> {
        let parts = count.min(self.features()) as isize;
        (0..parts).map(|first| Slice::new(first, None, parts)).collect()
    }

    fn prepare(&self, thin: ArrayView2<f64>) -> Self::Operand {
        thin.to_owned()
    }

    fn round_trip(&self, part: Slice, x: &Self::Operand) -> (Array2<f64>, Array2<f64>) {
        let rows = self.standardised.slice_axis(Axis(0), part);
        let there = product(rows, x.view());
        let back = product(rows.t(), there.view());
        (there, back)
    }

    fn sample_totals(&self) -> SampleTotals {
        let mut squares = Array1::zeros(self.samples());
        for gene in self.standardised.rows() {
            squares.zip_mut_with(&gene, |sum: &mut f64, z| *sum += z * z);
        }
        let call_rates = Zip::from(self.values.rows()).par_map_collect(|row| call_rate(row, &self.scaling));
        SampleTotals { squares, call_rates }
    }

    fn allow_for_gaps(&self, loadings: ArrayView2<f64>, call_rates: &Array1<f64>, scores: &mut Array2<f64>) {
        let axes = loadings.t().as_standard_layout().into_owned();
        Zip::from(scores.rows_mut()).and(self.values.rows()).and(call_rates).par_for_each(
            |mut scores, sample, &rate| {
                if rate < 1.0 {
                    scores.assign(&scores_of(sample, &self.scaling, axes.view()));
                }
            },
        );
    }
}
