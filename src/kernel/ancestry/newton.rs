//! Newton steps for a block of rows at once.

use super::{BOUND, Derivatives, Lanes, pairs};
use crate::kernel::simd::vectorised;

/// Added to the diagonal, so that a value which no call depends on stays where it is.
const RIDGE: f32 = 1e-2;
const SWEEPS: usize = 8;
/// The log-likelihood is far from a parabola near a bound, so one step leaves at least this share
/// of the distance to it.
const MIN_SHARE_LEFT: f32 = 0.1;

/// How low and how high a step may take frequencies, if it leaves this share of the way to 0 and to 1.
#[inline(always)]
pub fn limits(frequencies: Lanes, share_left: f32) -> [Lanes; 2] {
    let low = frequencies * share_left;
    [low.max(Lanes::splat(BOUND)), (low + (1.0 - share_left)).min(Lanes::splat(1.0 - BOUND))]
}

vectorised! {
    /// The `k` × `k` matrix of curvatures from a pass's `sums`. A full pass also renews the
    /// `correlations`, which otherwise stand in for the cells that it would have given.
    pub fn curvatures<S: Simd>(_simd: S, k: usize, sums: &[Lanes], correlations: &mut [Lanes]) -> Vec<Lanes> {
        let mut matrix = vec![Lanes::default(); k * k];
        let is_full = sums.len() == Derivatives::Full.columns(k);
        for ancestry in 0..k {
            matrix[ancestry * (k + 1)] = sums[k + ancestry] + RIDGE;
        }
        for (index, (row, column)) in pairs(k).enumerate() {
            let scale = (matrix[row * (k + 1)] * matrix[column * (k + 1)]).map(f32::sqrt);
            if is_full {
                correlations[index] = sums[2 * k + index] / scale;
            }
            matrix[row * k + column] = correlations[index] * scale;
            matrix[column * k + row] = matrix[row * k + column];
        }
        matrix
    }

    /// Moves `frequencies` to the top of the parabola that `sums` and `correlations` describe, within
    /// the bounds, by coordinate descent. The sums are used up.
    pub fn step_frequencies<S: Simd>(_simd: S, sums: &mut [Lanes], correlations: &mut [Lanes], frequencies: &mut [Lanes]) {
        let k = frequencies.len();
        let matrix = curvatures(S::WIDTH, k, sums, correlations);
        let (slopes, mut ranges) = (&mut sums[..k], Vec::with_capacity(k));
        for (ancestry, &frequency) in frequencies.iter().enumerate() {
            let [low, high] = limits(frequency, MIN_SHARE_LEFT);
            ranges.push([low, high, Lanes::splat(1.0) / matrix[ancestry * (k + 1)]]);
        }
        for _ in 0..SWEEPS {
            for (ancestry, [low, high, inverse]) in ranges.iter().enumerate() {
                let moved = (frequencies[ancestry] + slopes[ancestry] * *inverse).max(*low).min(*high);
                let step = moved - std::mem::replace(&mut frequencies[ancestry], moved);
                for (slope, &curvature) in slopes.iter_mut().zip(&matrix[ancestry * k..]) {
                    *slope = *slope - curvature * step;
                }
            }
        }
    }
}
