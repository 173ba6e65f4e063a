//! Each kernel against the textbook formula, at every width.

use ndarray::{Array1, Array2, ArrayView1, s};
use proptest::prelude::*;

use super::*;
use crate::kernel::Width;

/// Coordinates on a coarse grid, so that distances tie.
fn points() -> impl Strategy<Value = Array2<f64>> {
    (4..100_usize, 1..6_usize).prop_flat_map(|(n, axes)| {
        prop::collection::vec(-9..9, n * axes)
            .prop_map(move |cells| Array2::from_shape_fn((n, axes), |(i, j)| f64::from(cells[i * axes + j])))
    })
}

fn squared_distance(a: ArrayView1<f64>, b: ArrayView1<f64>) -> f64 {
    (&a - &b).pow2().sum()
}

fn close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-6 * (1.0 + b.abs()) + 1e-4
}

/// A diagonal Gaussian, a full Gaussian and a full t, centred on the first points.
fn densities(points: &Array2<f64>) -> Vec<Density> {
    let axes = points.ncols();
    let density = |k: usize| Density {
        mean: points.row(k).to_vec(),
        inverse_scales: (0..axes).map(|axis| 0.2 + 0.1 * (axis + k) as f64).collect(),
        factor: (0..k.min(1) * axes * (axes - 1) / 2).map(|i| (i as f64).sin()).collect(),
        log_peak: -(k as f64),
        freedom: (k == 2).then_some(6.0),
    };
    (0..3).map(density).collect()
}

/// The squared Mahalanobis distance and the log density.
fn plain_density(density: &Density, point: ArrayView1<f64>) -> (f64, f64) {
    let mut factor = density.factor.iter();
    let mut z: Vec<f64> = Vec::new();
    for axis in 0..point.len() {
        let explained: f64 = z.iter().map(|z| z * factor.next().unwrap_or(&0.0)).sum();
        z.push((point[axis] - density.mean[axis] - explained) * density.inverse_scales[axis]);
    }
    let q: f64 = z.iter().map(|z| z * z).sum();
    let fall = density.freedom.map_or(q, |freedom| (freedom + point.len() as f64) * (q / freedom).ln_1p());
    (q, density.log_peak - fall / 2.0)
}

proptest! {
    #![proptest_config(crate::kernel::tree::seeded(16))]

    #[test]
    fn exp_and_ln_match_the_standard_library(x in 0.0..199.0_f64) {
        prop_assert!((Lanes::splat(-x).exp().0[7] / (-x).exp() - 1.0).abs() < 1e-13);
        prop_assert!((Lanes::splat(x.exp()).ln().0[7] - x).abs() < 1e-13);
    }

    #[test]
    fn points_go_to_the_first_nearest_centre(points in points()) {
        let (tiles, centres) = (Tiles::new(points.view()), points.slice(s![..3, ..]));
        let nearest = |point: ArrayView1<f64>| {
            let distances = centres.rows().into_iter().map(|centre| squared_distance(point, centre));
            distances.zip(0_u32..).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
        };
        let (distances, expected): (Vec<f64>, Vec<u32>) = points.rows().into_iter().map(nearest).unzip();
        for width in Width::available() {
            let (mut labels, mut moved) = (vec![0; points.nrows()], Vec::new());
            let total = reassign(width, &tiles, centres.as_slice().unwrap(), &mut labels, &mut moved);
            prop_assert_eq!((total, &labels), (distances.iter().sum(), &expected));
            prop_assert_eq!(moved.len(), expected.iter().filter(|&&label| label > 0).count());

            let (mut after, mut sum) = (vec![Lanes::splat(f64::MAX); tiles.count()], 0.0);
            for centre in centres.rows() {
                sum = approach(width, &tiles, centre.as_slice().unwrap(), &after.clone(), &mut after);
            }
            prop_assert_eq!(sum, total);
        }
    }

    #[test]
    fn the_e_step_follows_bayes_rule(points in points()) {
        let (tiles, densities, (n, axes)) = (Tiles::new(points.view()), densities(&points), points.dim());
        let plain = Array2::from_shape_fn((n, 3), |(i, k)| plain_density(&densities[k], points.row(i)));
        let totals: Array1<f64> = plain.rows().into_iter().map(|row| row.map(|p| p.1.exp()).sum()).collect();
        let r = Array2::from_shape_fn((n, 3), |(i, k)| plain[[i, k]].1.exp() / totals[i]);
        let q = plain.column(2).map(|p| p.0);
        let w = &r.column(2) * (6.0 + axes as f64) / (&q + 6.0);
        let offsets = &points - &points.row(2);
        let scatter = (&offsets.t() * &w).dot(&offsets);
        for (width, products) in Width::available().flat_map(|width| [(width, false), (width, true)]) {
            let sums = accumulate(width, &tiles, 0..tiles.count(), &densities, Wanted { products, tails: true });
            let moments = &sums.moments[2];
            prop_assert!(close(sums.log_likelihood, totals.ln().sum()));
            prop_assert!(close(sums.moments[0].count, r.column(0).sum()) && close(moments.weight, w.sum()));
            prop_assert!(close(moments.distance, r.column(2).dot(&q)));
            prop_assert!(close(moments.tails[0], r.column(2).dot(&(&q / 3.0 + 1.0).ln())));
            prop_assert!(moments.first.iter().zip(w.dot(&offsets)).all(|(&a, b)| close(a, b)));
            let second = scatter.indexed_iter().filter(|((i, j), _)| i == j || products && j < i);
            prop_assert!(moments.second.iter().zip(second).all(|(&a, (_, &b))| close(a, b)));

            let (mut rows, mut distances) = (vec![1.0; n * 3], vec![0.0; n]);
            classify(width, &tiles, 0, &densities, &mut rows, &mut distances);
            prop_assert!(rows.iter().zip(&r).all(|(a, b)| (a - b).abs() < 1e-7));
            prop_assert!(close(distances[3], plain.row(3).fold(f64::MAX, |least, p| least.min(p.0))));
        }
    }

    #[test]
    fn neighbours_are_those_of_a_full_search(points in points(), k in 1..4_usize) {
        let order = spatial_order(points.view(), LANES);
        let tiles = Tiles::of_rows(points.view(), &order);
        let boxes = Boxes::around(&tiles);
        for width in Width::available() {
            let found = (0..tiles.count()).flat_map(|tile| nearest_to_tile(width, &tiles, &boxes, tile, k));
            for (found, &row) in found.zip(&order) {
                let mut all: Vec<f64> =
                    points.rows().into_iter().map(|other| squared_distance(points.row(row), other)).collect();
                all.sort_by(f64::total_cmp);
                let true_distance = |n: &Neighbour| squared_distance(points.row(row), points.row(order[n.index]));
                prop_assert_eq!(found.iter().map(true_distance).collect::<Vec<_>>(), &all[1..=k]);
            }
        }
    }
}
