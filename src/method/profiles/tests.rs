//! The fast paths against definitions written out plainly.

use ndarray::Array2;
use proptest::{prelude::*, test_runner::RngSeed};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{
    metric::{correlation, shared},
    *,
};
use crate::{
    Silent,
    data::{Distances, Leaves},
    kernel::Width,
    method::prepare::table::Centre,
};

fn any_metric() -> impl Strategy<Value = Metric> {
    proptest::sample::select(<Metric as clap::ValueEnum>::value_variants())
}

/// Weighted rows about a few shared patterns, rounded to `step` so that values tie.
fn table(seed: u64, shape: (usize, usize), missing: f64, step: f64) -> Profiles {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let patterns = Array2::from_shape_fn((3, shape.1), |_| rng.gen_range(-1.0..1.0));
    let weights: Vec<f64> = (0..shape.1).map(|_| rng.gen_range(0.2..2.0)).collect();
    let values = Array2::from_shape_fn(shape, |(row, at)| match rng.gen_bool(missing) {
        true => f64::NAN,
        false => ((patterns[[row % 3, at]] + rng.gen_range(0.0_f64..1.0)) / step).round() * step,
    });
    Profiles::new((0..shape.0).map(|row| row.to_string()).collect(), values.view(), Some(&weights))
}

fn plain(metric: Metric, x: &[f64], y: &[f64], weights: &[f64]) -> f64 {
    let cells: Vec<[f64; 3]> = shared(x, y, weights).collect();
    let mean = |size: fn(f64) -> f64| {
        cells.iter().map(|[w, x, y]| w * size(x - y)).sum::<f64>()
            / cells.iter().map(|cell| cell[0]).sum::<f64>()
    };
    let signs = |a: [f64; 3], b: [f64; 3]| {
        [1, 2].map(|side| f64::from(i8::from(a[side] > b[side]) - i8::from(a[side] < b[side])))
    };
    let r = match metric {
        Metric::MeanSquared => return mean(|d| d * d),
        Metric::CityBlock => return mean(f64::abs),
        Metric::Euclidean => return (mean(|d| d * d) * weights.iter().sum::<f64>()).sqrt(),
        Metric::Spearman => {
            let rank = |a, side: usize| cells.iter().map(|&b| b[0] * signs(a, b)[side]).sum();
            correlation(cells.iter().map(|&a| [a[0], rank(a, 0), rank(a, 1)]), true)
        }
        Metric::Kendall => {
            let pairs = cells
                .iter()
                .flat_map(|&a| cells.iter().map(move |&b| [a[0] * b[0], signs(a, b)[0], signs(a, b)[1]]));
            correlation(pairs, false)
        }
        _ => correlation(cells.iter().copied(), metric.is_centred()),
    };
    1.0 - if metric.is_absolute() { r.abs() } else { r }
}

/// Replays a dendrogram, and checks that each merge is of the nearest two clusters at their distance.
fn assert_greedy(tree: &Dendrogram, distance: impl Fn(&[usize], &[usize]) -> f64) {
    let mut clusters: Vec<Vec<usize>> = (0..tree.items()).map(|item| vec![item]).collect();
    for merge in &tree.merges {
        let live: Vec<&Vec<usize>> = clusters.iter().filter(|members| !members.is_empty()).collect();
        let pairs = (0..live.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let least = pairs.map(|(a, b)| distance(live[a], live[b])).fold(f64::INFINITY, f64::min);
        let [left, right] = [merge.left, merge.right].map(|cluster| std::mem::take(&mut clusters[cluster]));
        assert!((merge.height - least).abs() < 1e-5 && (distance(&left, &right) - least).abs() < 1e-5);
        clusters.push([left, right].concat());
    }
}

fn path_length(tree: &Dendrogram, distances: &Distances) -> f32 {
    let order = tree.to_tree(distances.names.clone(), Leaves::Genes).leaf_order();
    order.windows(2).map(|pair| distances.get(pair[0], pair[1])).sum()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 24, ..ProptestConfig::default() })]

    #[test]
    fn every_width_gives_the_defined_distance(seed: u64, metric in any_metric(), positions in 1..150_usize) {
        let profiles = table(seed, (19, positions), 0.3, 0.25);
        let mut prepared = profiles.prepare(metric);
        let expected: Vec<f64> = (0..19).map(|row| plain(metric, profiles.row(0), profiles.row(row), &profiles.weights)).collect();
        for width in Width::available() {
            prepared.width = width;
            for (found, &expected) in prepared.all(profiles.row(0)).into_iter().zip(&expected) {
                prop_assert!((f64::from(found) - expected).abs() < 1e-5 || (found.is_nan() && expected.is_nan()));
            }
        }
    }

    #[test]
    fn every_width_gives_the_rank_correlations_of_equal_weights(seed: u64, positions in 1..40_usize) {
        let profiles = Profiles { weights: vec![1.0; positions], ..table(seed, (19, positions), 0.3, 0.25) };
        for metric in [Metric::Spearman, Metric::Kendall] {
            let mut prepared = profiles.prepare(metric);
            prepared.retain(&Vec::from_iter(1..19));
            for width in Width::available() {
                prepared.width = width;
                for (found, row) in prepared.all(profiles.row(0)).into_iter().zip(1..) {
                    let expected = plain(metric, profiles.row(0), profiles.row(row), &profiles.weights);
                    prop_assert!((f64::from(found) - expected).abs() < 1e-6);
                }
            }
        }
    }

    #[test]
    fn the_matrix_has_the_defined_distances(seed: u64, metric in any_metric(), has_gaps: bool, positions in 1..9_usize) {
        let profiles = table(seed, (40, positions), if has_gaps { 0.3 } else { 0.0 }, 0.25);
        let distances = profiles.distances(metric, Memory::UNLIMITED, &Silent)?;
        let farthest = distances.lower.iter().copied().fold(0.0, f32::max);
        for (a, b) in (0..40).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let expected = plain(metric, profiles.row(a), profiles.row(b), &profiles.weights) as f32;
            let expected = if expected.is_nan() { farthest } else { expected };
            prop_assert!((distances.get(a, b) - expected).abs() < 1e-5);
        }
    }

    #[test]
    fn centroid_linkage_merges_the_nearest_means(seed: u64, metric in any_metric()) {
        let profiles = table(seed, (22, 8), 0.1, 1e-9);
        let centroid = |members: &[usize]| -> Vec<f64> {
            (0..8).map(|at| crate::data::stats::mean(members.iter().map(|&row| profiles.values[[row, at]]))).collect()
        };
        let tree = profiles.dendrogram(metric, Linkage::Centroid, Memory::UNLIMITED, &Silent)?;
        assert_greedy(&tree, |a, b| plain(metric, &centroid(a), &centroid(b), &profiles.weights));
    }

    #[test]
    fn average_linkage_needs_no_matrix_even_with_ties(seed: u64, rows in 2..45_usize, positions in 2..7_usize) {
        let profiles = table(seed, (rows, positions), 0.0, 0.5);
        let distances = profiles.distances(Metric::Pearson, Memory::UNLIMITED, &Silent)?;
        let tree = average::average_linkage(profiles.unit_rows(Metric::Pearson).unwrap(), &Silent);
        assert_greedy(&tree, |a, b| {
            crate::data::stats::mean(a.iter().flat_map(|&a| b.iter().map(move |&b| (a, b))).map(|(a, b)| distances.get(a, b).into()))
        });
    }

    #[test]
    fn no_turning_of_branches_beats_the_optimal_order(seed: u64, rows in 2..10_usize) {
        let profiles = table(seed, (rows, 5), 0.0, 1e-3);
        let distances = profiles.distances(Metric::CityBlock, Memory::UNLIMITED, &Silent)?;
        let mut tree = agglomerate::linkage(&distances, Linkage::Complete, &Silent)?;
        let turned = |turns: u32| {
            let mut tree = tree.clone();
            let merges = tree.merges.iter_mut().enumerate().filter(|(index, _)| turns >> index & 1 == 1);
            merges.for_each(|(_, merge)| std::mem::swap(&mut merge.left, &mut merge.right));
            path_length(&tree, &distances)
        };
        let least = (0..1 << (rows - 1)).map(turned).fold(f32::INFINITY, f32::min);
        order::order_optimally(&mut tree, &distances);
        prop_assert!(path_length(&tree, &distances) < least + 1e-5);
    }
}

#[test]
fn joining_nearest_ends_sorts_points_on_a_line() {
    let places = [7.0_f32, 0.0, 15.0, 3.0, 31.0, 1.0, 33.0, 8.5];
    let distances = Distances::from_fn(vec![String::new(); 8], |a, b| (places[a] - places[b]).abs());
    let mut tree = agglomerate::linkage(&distances, Linkage::Average, &Silent).unwrap();
    order::join_nearest_ends(&mut tree, |a, b| distances.get(a, b));
    assert_eq!(path_length(&tree, &distances), 33.0);
}

#[test]
fn k_means_the_map_and_the_modules_find_planted_patterns() {
    let profiles = table(1, (60, 80), 0.05, 1e-3);
    let planted: Vec<usize> = (0..60).map(|row| row % 3).collect();
    for centre in [Centre::Mean, Centre::Median] {
        assert_eq!(profiles.k_means(3, Metric::Pearson, centre, 5, 1, &Silent).unwrap(), planted);
    }
    let map = profiles.self_organising_map("3x2".parse().unwrap(), Metric::Pearson, 1, &Silent);
    assert!((0..60).all(|a| (0..60).all(|b| map.labels[a] != map.labels[b] || a % 3 == b % 3)));
    let tree = profiles.dendrogram(Metric::Pearson, Linkage::Average, Memory::UNLIMITED, &Silent).unwrap();
    let numbers: Vec<_> = planted.iter().map(|pattern| Some(pattern + 1)).collect();
    assert_eq!(
        profiles
            .modules(&tree, Metric::Pearson, ModuleRules { min_size: 10, checked: true, removed_freedom: 0 })
            .labels,
        numbers
    );
}
