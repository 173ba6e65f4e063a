//! Dosages at neighbouring variants as a multivariate Gaussian, which allows for linkage without phase.

use std::ops::Range;

use ndarray::{aview_mut2, aview1};

use super::{LANES, Lanes, look_up};
use crate::kernel::{
    Coding, Width,
    linalg::product_into,
    simd::{Vector, keep_in_lanes, ln, unless_missing, vectorised},
};

/// The variants that one Gaussian scores.
pub const BLOCK: usize = 16;
/// The variants before them on which it conditions.
pub const CONTEXT: usize = 32;
/// Its dimensions.
pub const SPAN: usize = CONTEXT + BLOCK;
/// The passes of Gauss-Seidel that impute missing calls.
const SWEEPS: usize = 2;

/// A number for each variant of a span.
pub type Row = Vector<f32, SPAN>;
/// A number for each pair of them.
pub type Matrix = [Row; SPAN];
/// A batch's dosages at them; NaN where missing.
pub type Block = [Lanes; SPAN];

/// A Gaussian as a chain of regressions, each variant on those before it.
pub struct Regression {
    mean: Row,
    /// Row `i` has the variance of residual `i` on the diagonal. To the left of it are the weights that,
    /// with a weight of one for variant `i`, give that residual.
    rows: Matrix,
}

impl Regression {
    /// `covariance` must be positive definite.
    pub fn new(width: Width, mean: Row, mut covariance: Matrix) -> Self {
        eliminate(width, &mut covariance);
        Self { mean, rows: covariance }
    }
}

/// The sum of `weights[i] * values[i]`, for each of `values`.
#[inline(always)]
fn combine(weights: &Row, values: &[Lanes]) -> Lanes {
    // Two sums, so that an addition need not wait for the one before.
    let (mut even, mut odd) = (Lanes::default(), Lanes::default());
    let (pairs, rest) = values.as_chunks::<2>();
    for (values, weights) in pairs.iter().zip(weights.0.as_chunks::<2>().0) {
        keep_in_lanes();
        (even, odd) = (even + values[0] * weights[0], odd + values[1] * weights[1]);
    }
    if let [last] = rest {
        even = even + *last * weights.0[values.len() - 1];
    }
    even + odd
}

/// 1 for a call and 0 for a missing one.
#[inline(always)]
fn called(dosages: Lanes) -> Lanes {
    dosages.map(|dosage| unless_missing(dosage, 1.0))
}

/// The dosages less `mean`, and 0 where missing.
#[inline(always)]
fn centre(block: &Block, mean: &Row) -> Block {
    let mut centred = *block;
    for (dosages, mean) in centred.iter_mut().zip(mean.0) {
        keep_in_lanes();
        *dosages = dosages.map(|dosage| unless_missing(dosage, dosage - mean));
    }
    centred
}

/// Moves one of the block's own variants, in the lanes where it is `missing`, to its likeliest value under
/// this Gaussian, and returns the precision of that value. The two give the density without the variant.
/// That is exact unless a sample also lacks a variant that is linked to it.
#[inline(always)]
fn integrate_out(
    gaussian: &Regression,
    own: usize,
    missing: Lanes,
    precisions: &[f32; BLOCK],
    residuals: &mut [Lanes; BLOCK],
) -> f32 {
    let weight =
        |later: usize| if later == own { 1.0 } else { gaussian.rows[CONTEXT + later].0[CONTEXT + own] };
    let (mut slope, mut curvature) = (Lanes::default(), 0.0);
    for later in own..BLOCK {
        keep_in_lanes();
        slope = slope + residuals[later] * (weight(later) * precisions[later]);
        curvature += weight(later) * weight(later) * precisions[later];
    }
    let step = slope * missing * (1.0 / curvature);
    for (later, residual) in residuals.iter_mut().enumerate().skip(own) {
        keep_in_lanes();
        *residual = *residual - step * weight(later);
    }
    curvature
}

vectorised! {
    /// The dosages of packed calls.
    pub fn unpack(calls: &[u64]) -> Block {
        let mut block = [Lanes::default(); SPAN];
        for (dosages, &word) in block.iter_mut().zip(calls) {
            keep_in_lanes();
            *dosages = look_up(word, Coding::PACKED_DOSAGES);
        }
        block
    }

    /// The mean and covariance of the samples whose `members` lane is 1, and not 0. There must be two.
    /// A missing call is left out of the mean, and then taken to equal it.
    pub fn moments(blocks: &[Block], members: &[Lanes]) -> (Row, Matrix) {
        let mut mean = Row::default();
        for (variant, mean) in mean.0.iter_mut().enumerate() {
            let (mut sum, mut count) = (Lanes::default(), Lanes::default());
            for (block, &members) in blocks.iter().zip(members) {
                keep_in_lanes();
                sum = sum + block[variant].zip(members, |dosage, member| unless_missing(dosage, dosage * member));
                count = count + called(block[variant]) * members;
            }
            *mean = sum.sum() / count.sum().max(1.0);
        }
        let mut deviations = Vec::with_capacity(SPAN * blocks.len());
        for (variant, mean) in mean.0.into_iter().enumerate() {
            for (block, &members) in blocks.iter().zip(members) {
                keep_in_lanes();
                deviations.push(block[variant].zip(members, |dosage, member| unless_missing(dosage, (dosage - mean) * member)).0);
            }
        }
        let deviations = aview1(deviations.as_flattened()).into_shape_with_order((SPAN, blocks.len() * LANES));
        let deviations = deviations.expect("each variant has a row");
        let mut products = [[0.0; SPAN]; SPAN];
        product_into(aview_mut2(&mut products), deviations, deviations.t());
        let samples: f32 = members.iter().map(|members| members.sum()).sum();
        let mut covariance = [Row::default(); SPAN];
        for (row, products) in covariance.iter_mut().zip(products) {
            keep_in_lanes();
            *row = Vector(products) * (1.0 / (samples - 1.0));
        }
        (mean, covariance)
    }

    /// Gaussian elimination, which leaves each multiplier in the place that it clears.
    fn eliminate(rows: &mut Matrix) {
        for pivot in 0..SPAN {
            let inverse = 1.0 / rows[pivot].0[pivot];
            let mut row = rows[pivot];
            row.0[pivot] += 1.0;
            for below in &mut rows[pivot + 1..] {
                keep_in_lanes();
                *below = *below - row * (below.0[pivot] * inverse);
            }
        }
    }

    /// The inverse of the covariance.
    pub fn precision(gaussian: &Regression) -> Matrix {
        let mut inverse = [Row::default(); SPAN];
        for (variant, row) in gaussian.rows.iter().enumerate() {
            let mut weights = *row;
            weights.0[variant..].fill(0.0);
            weights.0[variant] = 1.0;
            let scaled = weights * (1.0 / row.0[variant]);
            for (sum, &weight) in inverse.iter_mut().zip(&weights.0[..=variant]) {
                keep_in_lanes();
                *sum = *sum + scaled * weight;
            }
        }
        inverse
    }

    /// The block with each missing call moved towards its expectation, given the sample's other calls.
    pub fn impute(block: &Block, mean: &Row, precision: &Matrix) -> Block {
        let mut centred = centre(block, mean);
        for _ in 0..SWEEPS {
            for (variant, row) in precision.iter().enumerate() {
                let missing = Lanes::splat(1.0) - called(block[variant]);
                if Lanes::default().any_below(&missing) {
                    centred[variant] = centred[variant] - missing * combine(row, &centred) * (1.0 / row.0[variant]);
                }
            }
        }
        for (dosages, mean) in centred.iter_mut().zip(mean.0) {
            keep_in_lanes();
            *dosages = *dosages + mean;
        }
        centred
    }

    /// The log density of the calls in each of `windows`, which are ranges of the block's last [`BLOCK`]
    /// variants, given the variants before them. Each call adds `offset`.
    ///
    /// `filled` is `block` with nothing missing. A sample's covariance is `scale` times the Gaussian's.
    pub fn log_densities(
        gaussian: &Regression,
        block: &Block,
        filled: &Block,
        scale: &Lanes,
        offset: f32,
        windows: &[Range<usize>],
    ) -> Vec<Lanes> {
        let (rows, centred) = (&gaussian.rows, centre(filled, &gaussian.mean));
        let (mut residuals, mut precisions) = ([Lanes::default(); BLOCK], [0.0; BLOCK]);
        for (own, variant) in (CONTEXT..SPAN).enumerate() {
            residuals[own] = centred[variant] + combine(&rows[variant], &centred[..variant]);
            precisions[own] = 1.0 / rows[variant].0[variant];
        }
        // All of a variant's deviance but its squared residual.
        let mut constants = [scale.map(ln) - 2.0 * offset; BLOCK];
        for own in 0..BLOCK {
            let is_called = called(block[CONTEXT + own]);
            if is_called.any_below(&Lanes::splat(1.0)) {
                let missing = Lanes::splat(1.0) - is_called;
                let curvature = integrate_out(gaussian, own, missing, &precisions, &mut residuals);
                constants[own] = constants[own] * is_called + missing * ln(curvature);
            }
        }
        let (inverse_scale, mut densities) = (Lanes::splat(1.0) / *scale, Vec::with_capacity(windows.len()));
        for window in windows {
            let mut deviance = Lanes::default();
            for own in window.clone() {
                keep_in_lanes();
                deviance = deviance + residuals[own].squared() * inverse_scale * precisions[own] + constants[own] - ln(precisions[own]);
            }
            densities.push(deviance * -0.5);
        }
        densities
    }

    /// The sum of the matrices, each times its weight.
    pub fn weighted_sum(terms: &[(f32, &Matrix)]) -> Matrix {
        let mut sum = [Row::default(); SPAN];
        for &(weight, matrix) in terms {
            for (sum, row) in sum.iter_mut().zip(matrix) {
                keep_in_lanes();
                *sum = *sum + *row * weight;
            }
        }
        sum
    }
}
