//! The top of a parabola over fractions that sum to 1.

use ndarray::Array2;

use crate::kernel::ancestry::{BOUND, pairs};

/// A move this small is not made.
const TOLERANCE: f64 = 1e-6;
/// No more of a curvature than this is put down to noise.
const MAX_DISCOUNT: f64 = 0.8;
const MAX_MOVES_AN_ANCESTRY: usize = 20;

/// One sample's log-likelihood, to second order about its fractions.
pub(super) struct Parabola {
    pub fractions: Vec<f64>,
    pub slopes: Vec<f64>,
    /// Less the second derivatives, row by row.
    pub curvatures: Vec<f64>,
}

impl Parabola {
    /// With equal fractions of `k` ancestries.
    pub fn flat(k: usize) -> Self {
        Self { fractions: vec![1.0 / k as f64; k], slopes: vec![0.0; k], curvatures: vec![0.0; k * k] }
    }

    /// The curvature along an exchange of one ancestry for another; always above 0.
    #[inline]
    fn between(&self, a: usize, b: usize) -> f64 {
        let at = |row: usize, column: usize| self.curvatures[row * self.fractions.len() + column];
        (at(a, a) + at(b, b) - 2.0 * at(a, b)).max(1e-12)
    }

    /// Takes `exposure` times the frequencies' `noise` out of the curvatures. A sample that had no part
    /// in that noise sees it as differences between the ancestries which it lacks, and so seems admixed.
    pub fn discount(&mut self, noise: &Array2<f64>, exposure: f64) {
        let k = self.fractions.len();
        let allowed = |(a, b)| {
            MAX_DISCOUNT * self.between(a, b) / (noise[[a, a]] + noise[[b, b]] - 2.0 * noise[[a, b]])
        };
        let scale = pairs(k).map(allowed).fold(exposure, f64::min);
        for ((row, column), noise) in noise.indexed_iter() {
            self.curvatures[row * k + column] -= scale * noise;
            self.slopes[row] += scale * noise * self.fractions[column];
        }
    }

    /// Moves the fractions to the top, and the slopes with them. Each move gives to the steepest
    /// ancestry, from the one for which that gains most (Fan, Chen and Lin 2005).
    pub fn climb(&mut self) {
        let k = self.fractions.len();
        for _ in 0..MAX_MOVES_AN_ANCESTRY * k {
            let to = (1..k)
                .fold(0, |best, other| if self.slopes[other] > self.slopes[best] { other } else { best });
            let (mut best_gain, mut from, mut amount) = (0.0, to, 0.0);
            for (other, spare) in
                self.fractions.iter().map(|fraction| fraction - f64::from(BOUND)).enumerate()
            {
                if spare <= TOLERANCE {
                    continue;
                }
                let (slope, curvature) = (self.slopes[to] - self.slopes[other], self.between(to, other));
                let step = (slope / curvature).min(spare);
                let gain = step * (slope - 0.5 * curvature * step);
                if step > TOLERANCE && gain > best_gain {
                    (best_gain, from, amount) = (gain, other, step);
                }
            }
            if from == to {
                return;
            }
            self.fractions[to] += amount;
            self.fractions[from] -= amount;
            let changes = self.curvatures[to * k..].iter().zip(&self.curvatures[from * k..]);
            self.slopes
                .iter_mut()
                .zip(changes)
                .for_each(|(slope, (to, from))| *slope -= amount * (to - from));
        }
    }
}

#[test]
fn the_top_is_the_nearest_point_of_the_simplex() {
    // The parabola is less the squared distance from (0.9, 0.5, -0.4).
    let slopes = [0.9, 0.5, -0.4].map(|x| x - 1.0 / 3.0).to_vec();
    let curvatures = Array2::eye(3).into_iter().collect();
    let mut parabola = Parabola { slopes, curvatures, ..Parabola::flat(3) };
    parabola.climb();
    assert!(parabola.fractions.iter().zip([0.7, 0.3, 0.0]).all(|(found, top)| (found - top).abs() < 1e-4));
}
