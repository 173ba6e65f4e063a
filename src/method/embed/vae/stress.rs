//! The one term that a compact model adds to the evidence lower bound.
//!
//! The bound says which samples lie together, but hardly how far apart: a decoder can undo any
//! stretching of the latent space. The stress of metric scaling (Kruskal 1964) settles that. A
//! sample's stress is the mean, over the others in its batch, of `(d - D)²`, where `d` is the distance
//! between their latent means and `D` that between their PCs.

use ndarray::{Array2, ArrayView2, Axis};

use super::network::{cells, cells_mut, product};
use crate::kernel::{Width, vae};

pub(super) struct Stress<'a> {
    /// Samples × axes: the points whose distances are to be kept.
    pub targets: ArrayView2<'a, f32>,
    /// The nats that one unit of stress costs.
    pub weight: f32,
}

impl Stress<'_> {
    /// The gradient of a batch's summed stress for its means.
    pub fn gradient(&self, samples: &[usize], means: &Array2<f32>) -> Array2<f32> {
        let by_axis = |points: &Array2<f32>| points.t().as_standard_layout().into_owned();
        let (targets, means) = (self.targets.select(Axis(0), samples), by_axis(means));
        let products = product(targets.view(), by_axis(&targets).view());
        let (count, mut forces) = (samples.len(), Array2::zeros(means.dim()));
        vae::stress_forces(Width::widest(), cells(&products), cells(&means), count, cells_mut(&mut forces));
        forces.reversed_axes() * (4.0 * self.weight / (count - 1).max(1) as f32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let points =
            |axes| Array2::from_shape_fn((9, axes), |(i, j)| ((i * i * 7 + j * axes * i + j) as f32).sin());
        let (targets, means) = (points(5), points(3));
        let distance = |of: &Array2<f32>, i, j| f64::from((&of.row(i) - &of.row(j)).pow2().sum()).sqrt();
        let summed = |means: &Array2<f32>| {
            let pairs = (0..9).flat_map(|i| (0..9).map(move |j| (i, j)));
            pairs
                .map(|(i, j)| 2.0 * (distance(means, i, j) - distance(&targets, i, j)).powi(2) / 8.0)
                .sum::<f64>()
        };
        let gradient =
            Stress { targets: targets.view(), weight: 2.0 }.gradient(&Vec::from_iter(0..9), &means);
        for (cell, &ours) in gradient.indexed_iter() {
            let moved = |by: f32| {
                let mut means = means.clone();
                means[cell] += by;
                summed(&means)
            };
            assert!(((moved(1e-2) - moved(-1e-2)) / 2e-2 - f64::from(ours)).abs() < 0.03);
        }
    }
}
