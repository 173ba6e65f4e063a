//! Memberships and sums of squares of a labelling.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};

pub(super) use crate::data::labels::members;

/// The column of each row's first highest value.
pub(super) fn most_probable(memberships: ArrayView2<f64>) -> Vec<usize> {
    let highest = |row: ArrayView1<f64>| {
        row.iter().enumerate().fold((0, f64::MIN), |best, (k, &p)| if p > best.1 { (k, p) } else { best }).0
    };
    memberships.rows().into_iter().map(highest).collect()
}

/// Memberships of 0 and 1.
pub(super) fn certain(labels: &[usize], k: usize) -> Array2<f64> {
    Array2::from_shape_fn((labels.len(), k), |(point, cluster)| f64::from(labels[point] == cluster))
}

/// Points × clusters, from points × components and each component's cluster.
pub(super) fn summed(responsibilities: ArrayView2<f64>, clusters: &[usize]) -> Array2<f64> {
    let k = clusters.iter().max().map_or(0, |last| last + 1);
    let mut memberships = Array2::zeros((responsibilities.nrows(), k));
    for (mut sums, shares) in memberships.rows_mut().into_iter().zip(responsibilities.rows()) {
        clusters
            .iter()
            .zip(shares)
            .for_each(|(&cluster, share)| sums[cluster] = f64::min(sums[cluster] + share, 1.0));
    }
    memberships
}

/// The within-cluster sum of squares.
pub(super) fn wcss(points: ArrayView2<f64>, labels: &[usize], k: usize) -> f64 {
    let (points, axes) = (points.as_standard_layout(), points.ncols());
    let rows = || points.as_slice().unwrap_or_default().chunks_exact(axes).zip(labels);
    let (mut means, mut sizes) = (vec![0.0; k * axes], vec![0.0_f64; k]);
    for (row, &label) in rows() {
        sizes[label] += 1.0;
        means[label * axes..].iter_mut().zip(row).for_each(|(sum, x)| *sum += x);
    }
    means.iter_mut().enumerate().for_each(|(cell, mean)| *mean /= sizes[cell / axes]);
    let squares = |(row, &label): (&[f64], &usize)| -> f64 {
        row.iter().zip(&means[label * axes..]).map(|(x, mean)| (x - mean).powi(2)).sum()
    };
    rows().map(squares).sum()
}

/// What merging two clusters, each a mean and a size, adds to that sum.
pub(super) fn ward_cost([(a, m), (b, n)]: [(ArrayView1<f64>, f64); 2]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>() * m * n / (m + n)
}

/// The given rows, in standard layout.
pub(super) fn rows_of(points: ArrayView2<f64>, rows: &[usize]) -> Array2<f64> {
    points.select(Axis(0), rows).as_standard_layout().into_owned()
}
