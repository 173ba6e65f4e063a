//! What shapes a compact model's latent space besides the evidence lower bound.
//!
//! Two terms act on the means of a batch. One is t-SNE's objective (van der Maaten and Hinton 2008),
//! with each sample's affinity shared among its three nearest in the batch, on the PCs. Batches are
//! drawn afresh, so no fixed set of neighbours can harden into a clump. The other is a weak pull
//! towards the leading PCs, which gives every seed the same arrangement.

use ndarray::{Array2, Axis};

use super::network::{cells, cells_mut, product};
use crate::kernel::{
    Width,
    vae::{self, NEIGHBOURS},
};

/// The spread of a batch in the units of the t kernel, over the square root of its size.
const SPREAD: f32 = 2.0;

pub(super) struct LayoutLoss {
    /// Samples × axes: where neighbours are sought. `None` leaves the pull alone.
    pub points: Option<Array2<f32>>,
    /// Samples × latent axes: where the means are pulled.
    pub anchors: Array2<f32>,
    /// The weight of the pull, beside 1 for the neighbours.
    pub pull: f32,
    /// The weight of both terms, in nats a sample.
    pub weight: f32,
}

impl LayoutLoss {
    /// The gradient for the means of a batch.
    pub fn gradient(&self, samples: &[usize], means: &Array2<f32>) -> Array2<f32> {
        let mut gradient = (means - self.anchors.select(Axis(0), samples)) * self.pull;
        if let Some(points) = self.points.as_ref().filter(|_| samples.len() > NEIGHBOURS) {
            let points = points.select(Axis(0), samples);
            let products = product(points.view(), by_axis(&points).view());
            let neighbours = vae::nearest(Width::widest(), cells(&products), samples.len());
            gradient += &neighbour_gradient(&neighbours, means).t();
        }
        gradient * self.weight
    }
}

fn by_axis(points: &Array2<f32>) -> Array2<f32> {
    points.t().as_standard_layout().into_owned()
}

/// The gradient, as axes × samples, of `n KL(P ‖ Q)` for the means brought to a fixed spread. So the
/// term has no say in the size of the picture.
fn neighbour_gradient(neighbours: &[[usize; NEIGHBOURS]], means: &Array2<f32>) -> Array2<f32> {
    let count = means.nrows();
    let centred = by_axis(&(means - means.sum_axis(Axis(0)) / count as f32));
    let squares = centred.pow2().sum() + 1e-12;
    let scale = SPREAD * count as f32 * (2.0 / squares).sqrt();
    let points = &centred * scale;

    let mut forces = Array2::zeros(points.dim());
    let normaliser = vae::repulsion(Width::widest(), cells(&points), count, cells_mut(&mut forces));
    forces *= -(count as f32) / normaliser;
    let (at, pulls) = (cells(&points), cells_mut(&mut forces));
    for (i, j) in (0..count).flat_map(|i| neighbours[i].map(|j| (i, j))) {
        let gaps = || (0..at.len()).step_by(count).map(|axis| (axis, at[axis + i] - at[axis + j]));
        let strength = 0.5 / NEIGHBOURS as f32 / (1.0 + gaps().map(|(_, gap)| gap * gap).sum::<f32>());
        for (axis, gap) in gaps() {
            pulls[axis + i] += strength * gap;
            pulls[axis + j] -= strength * gap;
        }
    }
    let outward = (&forces * &centred).sum() / squares;
    (forces - centred * outward) * (4.0 * scale)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn objective(neighbours: &[[usize; NEIGHBOURS]], means: &Array2<f64>) -> f64 {
        let n = means.nrows();
        let centred = means - means.mean_axis(Axis(0)).unwrap();
        let points = &centred * (f64::from(SPREAD) * n as f64 * (2.0 / centred.pow2().sum()).sqrt());
        let q = |i: usize, j: usize| 1.0 / (1.0 + (&points.row(i) - &points.row(j)).pow2().sum());
        let total: f64 = (0..n).flat_map(|i| (0..i).map(move |j| 2.0 * q(i, j))).sum();
        (0..n).flat_map(|i| neighbours[i].map(|j| -(q(i, j) / total).ln() / NEIGHBOURS as f64)).sum()
    }

    #[test]
    fn the_neighbour_gradient_matches_finite_differences() {
        let means = Array2::from_shape_fn((9, 3), |(i, j)| ((i * i * 7 + j * 13 * i + j) as f64).sin());
        let neighbours: Vec<_> = (0..9).map(|i| [1, 2, 5].map(|offset| (i + offset) % 9)).collect();
        let gradient = neighbour_gradient(&neighbours, &means.mapv(|x| x as f32));
        for ((axis, sample), &ours) in gradient.indexed_iter() {
            let moved = |by: f64| {
                let mut means = means.clone();
                means[[sample, axis]] += by;
                objective(&neighbours, &means)
            };
            assert!(((moved(1e-5) - moved(-1e-5)) / 2e-5 - f64::from(ours)).abs() < 1e-3);
        }
    }
}
