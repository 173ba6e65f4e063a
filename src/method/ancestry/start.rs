//! First fractions: a simplex fitted round the samples on their leading PCs.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use rand::{Rng, seq::index::sample};

use super::simplex::Parabola;
use crate::kernel::linalg::solve_positive;

const ROUNDS: usize = 10;

/// `k` corners, each the point farthest from the span of those before it.
fn extremes(points: ArrayView2<f64>, k: usize) -> Array2<f64> {
    let (mut residuals, mut chosen) = (points.to_owned(), Vec::new());
    while chosen.len() < k {
        let lengths = residuals.map_axis(Axis(1), |row| row.dot(&row));
        let free = (0..lengths.len()).filter(|index| !chosen.contains(index));
        let farthest = free.max_by(|&a, &b| lengths[a].total_cmp(&lengths[b])).expect("k ≤ samples");
        let direction = residuals.row(farthest).to_owned();
        for mut row in residuals.rows_mut() {
            let along =
                if chosen.is_empty() { 1.0 } else { row.dot(&direction) / (lengths[farthest] + 1e-12) };
            row.scaled_add(-along, &direction);
        }
        chosen.push(farthest);
    }
    points.select(Axis(0), &chosen)
}

/// Moves each point's `fractions` to the mixture of the `corners` that is nearest to it.
fn project(points: ArrayView2<f64>, corners: &Array2<f64>, fractions: &mut Array2<f64>) {
    let curvatures = corners.dot(&corners.t());
    let slopes = points.dot(&corners.t()) - fractions.dot(&curvatures);
    let mut parabola =
        Parabola { curvatures: curvatures.into_iter().collect(), ..Parabola::flat(corners.nrows()) };
    for (mut fractions, slopes) in fractions.rows_mut().into_iter().zip(slopes.rows()) {
        fractions.assign_to(&mut parabola.fractions[..]);
        slopes.assign_to(&mut parabola.slopes[..]);
        parabola.climb();
        fractions.assign(&ArrayView1::from(&parabola.fractions));
    }
}

/// Fractions of `k` ancestries for samples with these `pcs`. The first `attempt` starts from extreme
/// samples on `k - 1` axes. The others start from random samples on more axes, to find other optima.
pub(super) fn fractions(pcs: ArrayView2<f64>, k: usize, attempt: usize, rng: &mut impl Rng) -> Array2<f32> {
    let axes = (k - 1 + 2 * attempt.min(1)).min(pcs.ncols());
    let points = pcs.slice_axis(Axis(1), (..axes).into());
    let mut corners = match attempt {
        0 => extremes(points, k),
        _ => points.select(Axis(0), &sample(rng, points.nrows(), k).into_vec()),
    };
    let mut fractions = Array2::from_elem((points.nrows(), k), 1.0 / k as f64);
    project(points, &corners, &mut fractions);
    for _ in 0..ROUNDS {
        // The ridge keeps a corner that no sample uses where it is.
        let gram = fractions.t().dot(&fractions) + Array2::<f64>::eye(k) * 1e-3;
        let sums = fractions.t().dot(&points) + &corners * 1e-3;
        corners = solve_positive(gram.view(), sums.view()).unwrap_or(corners);
        project(points, &corners, &mut fractions);
    }
    fractions.mapv(|fraction| fraction as f32)
}
