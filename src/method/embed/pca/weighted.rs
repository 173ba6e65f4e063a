//! The matrix whose eigenvectors are sought.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::matrix::{Standardised, in_order, pieces};
use crate::kernel::linalg::{add_product, product};

/// The samples or features in one dense block.
const BLOCK: usize = 512;

/// The fitted samples' columns of `Z`, each divided by the root of its noise. Otherwise an inbred
/// sample takes an axis of its own, and a weak axis is lost among differences in coverage.
pub(super) struct Weighted<'a, M> {
    pub matrix: &'a M,
    pub fitted: &'a [usize],
    /// A weight for every sample; 0 for one that is not fitted.
    pub weights: Array1<f64>,
}

impl<'a, M: Standardised> Weighted<'a, M> {
    pub fn new(matrix: &'a M, fitted: &'a [usize], noise: &Array1<f64>) -> Self {
        let mut weights = Array1::zeros(matrix.samples());
        fitted.iter().for_each(|&sample| weights[sample] = noise[sample].sqrt().recip());
        Self { matrix, fitted, weights }
    }

    /// From a row for each fitted sample to a weighted row for every sample.
    pub fn scatter(&self, thin: ArrayView2<f64>) -> Array2<f64> {
        let mut all = Array2::zeros((self.weights.len(), thin.ncols()));
        for (&sample, row) in self.fitted.iter().zip(thin.rows()) {
            all.row_mut(sample).scaled_add(self.weights[sample], &row);
        }
        all
    }

    /// From a row for every sample to a weighted row for each fitted sample.
    pub fn gather(&self, all: ArrayView2<f64>) -> Array2<f64> {
        let mut thin = Array2::zeros((self.fitted.len(), all.ncols()));
        for (&sample, mut row) in self.fitted.iter().zip(thin.rows_mut()) {
            row.scaled_add(self.weights[sample], &all.row(sample));
        }
        thin
    }

    /// `Z' Z x`, in one pass over the features.
    pub fn apply(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let operand = self.matrix.prepare(self.scatter(x).view());
        let mut total = Array2::zeros((self.weights.len(), x.ncols()));
        let run = |&part: &_| self.matrix.round_trip(part, &operand).1;
        in_order(&self.matrix.tasks(), 8 * total.len(), run, |_, back| total += &back);
        self.gather(total.view())
    }

    /// `Z' Z`, the relationship matrix.
    pub fn between_samples(&self) -> Array2<f64> {
        let samples = self.matrix.samples();
        let all = sum_of_squares(self.matrix.features(), samples, |rows| self.matrix.block(rows, 0..samples));
        self.gather(self.gather(all.view()).t())
    }

    /// `Z Z'`, the covariance of the features.
    pub fn between_features(&self) -> Array2<f64> {
        let features = self.matrix.features();
        sum_of_squares(self.matrix.samples(), features, |samples| {
            (self.matrix.block(0..features, samples.clone()) * self.weights.slice(s![samples]))
                .reversed_axes()
        })
    }

    /// `Z' loadings`.
    pub fn scores(&self, loadings: ArrayView2<f64>) -> Array2<f64> {
        let mut all = Array2::zeros((self.weights.len(), loadings.ncols()));
        let bands: Vec<_> = pieces(0..self.weights.len(), BLOCK).collect();
        in_order(
            &bands,
            8 * BLOCK * loadings.ncols(),
            |samples| product(self.matrix.block(0..self.matrix.features(), samples.clone()).t(), loadings),
            |samples, scores| all.slice_axis_mut(Axis(0), samples.clone().into()).assign(&scores),
        );
        self.gather(all.view())
    }
}

/// `A' A`, where `A` has `rows` rows of `side` values and is given in blocks of rows.
fn sum_of_squares(
    rows: usize,
    side: usize,
    block: impl Fn(std::ops::Range<usize>) -> Array2<f64> + Sync,
) -> Array2<f64> {
    let tasks: Vec<_> = pieces(0..rows, 8 * BLOCK).collect();
    let mut total = Array2::zeros((side, side));
    let run = |task: &std::ops::Range<usize>| {
        let mut sum = Array2::zeros((side, side));
        for block in pieces(task.clone(), BLOCK).map(&block) {
            add_product(sum.view_mut(), block.t(), block.view());
        }
        sum
    };
    in_order(&tasks, 8 * side * side, run, |_, sum| total += &sum);
    total
}
