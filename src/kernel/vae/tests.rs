//! Each kernel against its textbook formula, at every width.

use ndarray::{Array2, ShapeBuilder};
use proptest::{collection::vec, prelude::*};
use statrs::{
    distribution::{Discrete, NegativeBinomial},
    function::gamma::{digamma, ln_gamma},
};

use super::*;
use crate::kernel::{Coding, Width};

const SAMPLES: usize = 2 * LANES;

fn close(ours: f32, expected: f64, tolerance: f64) -> bool {
    (f64::from(ours) - expected).abs() <= tolerance * (1.0 + expected.abs())
}

/// Rows of (predictor, value) cells, a tenth of the values missing.
fn cells(value: impl Strategy<Value = f32>) -> impl Strategy<Value = Vec<Vec<(f32, f32)>>> {
    vec(vec((-8f32..8.0, prop_oneof![9 => value, 1 => Just(f32::NAN)]), SAMPLES), 1..=Tile::ROWS)
}

/// `reference(predictor, value)` gives the loss and the gradients for the predictor and the spread.
fn check_likelihood(
    kernel: fn(Width, Tile),
    rows: &[Vec<(f32, f32)>],
    spread: f32,
    reference: impl Fn(f64, f64) -> [f64; 3],
) {
    let (start, values): (Vec<f32>, Vec<f32>) = rows.concat().into_iter().unzip();
    let expected = |cell: usize| match values[cell] {
        value if value.is_nan() => [0.0; 3],
        value => reference(f64::from(start[cell]) + 0.5, f64::from(value)),
    };
    for width in Width::available() {
        let (mut predictors, mut for_spread) = (start.clone(), vec![0.0; start.len()]);
        let mut losses = [0.0; SAMPLES];
        let tile = Tile {
            values: &values,
            predictors: &mut predictors,
            bias: &vec![0.5; rows.len()],
            spread: &vec![spread; rows.len()],
            spread_gradient: &mut for_spread,
            losses: &mut losses,
        };
        kernel(width, tile);
        for cell in 0..values.len() {
            assert!(close(predictors[cell], expected(cell)[1], 1e-3), "{width:?} {}", predictors[cell]);
            assert!(close(for_spread[cell], expected(cell)[2], 1e-3), "{width:?} {}", for_spread[cell]);
        }
        for (sample, &loss) in losses.iter().enumerate() {
            let sum = (sample..values.len()).step_by(SAMPLES).map(|cell| expected(cell)[0]).sum();
            assert!(close(loss, sum, 1e-3), "{width:?} {loss} {sum}");
        }
    }
}

proptest! {
    #![proptest_config(crate::kernel::tree::seeded(24))]

    #[test]
    fn binomial_is_the_cross_entropy_of_two_draws(rows in cells((0..=4).prop_map(|n| n as f32 / 2.0))) {
        check_likelihood(binomial, &rows, 0.0, |logit, dosage| {
            let p = 1.0 / (1.0 + (-logit).exp());
            [-dosage * p.ln() - (2.0 - dosage) * (1.0 - p).ln(), 2.0 * p - dosage, 0.0]
        });
    }

    #[test]
    fn intercepts_give_the_frequencies(variants in vec(([5f32..11.0, 5f32..11.0, 5f32..11.0], 0f32..=1.0), 1..40)) {
        let shares = [0.5, 0.3, 0.2];
        let predictors: Vec<f32> = (0..3).flat_map(|point| variants.iter().map(move |(logits, _)| logits[point])).collect();
        let frequencies: Vec<f32> = variants.iter().map(|&(_, frequency)| frequency).collect();
        for width in Width::available() {
            for ((logits, frequency), bias) in variants.iter().zip(intercepts(width, &predictors, &shares, &frequencies)) {
                let mean: f32 = logits.iter().zip(shares).map(|(logit, share)| share / (1.0 + (-logit - bias).exp())).sum();
                prop_assert!((mean - frequency).abs() < 1e-3, "{mean} {frequency}");
            }
        }
    }

    #[test]
    fn gaussian_is_the_normal_density(rows in cells(-5f32..5.0), spread in -3f32..3.0) {
        let variance = f64::from(spread).exp();
        check_likelihood(gaussian, &rows, spread, |mean, value| {
            let square = (value - mean).powi(2) / variance;
            [0.5 * (square + variance.ln()), (mean - value) / variance, 0.5 * (1.0 - square)]
        });
    }

    #[test]
    fn negative_binomial_is_statrs_density(rows in cells((-1f32..9.0).prop_map(|x| x.exp().floor())), spread in -5f32..3.0) {
        let r = (-f64::from(spread)).exp();
        check_likelihood(negative_binomial, &rows, spread, |log_mean, y| {
            let mean = log_mean.exp();
            let left_out = ln_gamma(y + 1.0) - y * y.max(1.0).ln() + y;
            let loss = -NegativeBinomial::new(r, r / (r + mean)).unwrap().ln_pmf(y as u64) - left_out;
            let residual = (mean - y) / (r + mean);
            [loss, r * residual, r * (digamma(y + r) - digamma(r) + (r / (r + mean)).ln() + residual)]
        });
    }

    #[test]
    fn adam_starts_by_moving_each_weight_by_the_rate(gradient in vec(prop_oneof![-9f32..-0.1, 0.1f32..9.0], 1..150)) {
        for width in Width::available() {
            let [mut weights, mut means, mut squares] = [(); 3].map(|()| vec![0.0; gradient.len()]);
            for count in 1..=3 {
                adam(width, AdamStep::new(0.5, 0.99, count), &gradient, &mut weights, &mut means, &mut squares);
            }
            prop_assert!(weights.iter().zip(&gradient).all(|(&w, g)| close(w, f64::from(-1.5 * g.signum()), 2e-3)));
        }
    }

    #[test]
    fn products_match_ndarray(rows in 1..20usize, depth in 0..9usize, columns in prop_oneof![1..70usize, Just(128)], across: bool) {
        let a = Array2::from_shape_fn((rows, depth).set_f(across), |(i, k)| (i * 3 + k) as f32);
        let b = Array2::from_shape_fn((depth, columns), |(k, j)| k as f32 - j as f32);
        for width in Width::available() {
            let mut out = Array2::ones((rows, columns));
            multiply(width, out.view_mut(), Accum::Replace, a.view(), b.view(), [&[0.0; 99]]);
            multiply(width, out.view_mut(), Accum::Add, a.view(), b.view(), []);
            prop_assert_eq!(out, a.dot(&b) * 2.0);
        }
    }

    #[test]
    fn elu_and_its_slope(inputs in vec(-80f32..80.0, 1..150)) {
        for width in Width::available() {
            let (mut outputs, mut slopes) = (vec![0.0; inputs.len()], vec![1.0; inputs.len()]);
            elu(width, &mut outputs, &inputs);
            elu_backward(width, &mut slopes, &outputs);
            for (index, x) in inputs.iter().map(|&x| f64::from(x)).enumerate() {
                assert!(close(outputs[index], if x > 0.0 { x } else { x.exp_m1() }, 1e-6));
                prop_assert!(close(slopes[index], x.min(0.0).exp(), 1e-6));
            }
        }
    }

    #[test]
    fn words_give_back_the_dosages_and_their_sums(rows in vec(vec(any::<u8>(), SAMPLES / 4), 1..=CALLS_PER_WORD)) {
        for width in Width::available() {
            let mut words = [0; SAMPLES];
            rows.iter().enumerate().for_each(|(slot, row)| pack_words(width, row, slot, &mut words));
            let words: Vec<u32> = (0..SAMPLES).map(|s| words[s % 4 * (SAMPLES / 4) + s / 4]).collect();
            let mut tile = vec![0.0; rows.len() * SAMPLES];
            unpack_words(width, &words, &mut tile);
            let (mut moments, mut sums) = (vec![[0.0; 3]; rows.len()], vec![0.0; rows.len()]);
            add_moments(width, &tile, &mut moments);
            let mut centred = tile.clone();
            standardise(width, &mut centred, &vec![1.0; rows.len()], 0.5);
            row_sums(width, &centred, &mut sums);
            for (index, row) in rows.iter().enumerate() {
                let dosages: Vec<f32> = (0..SAMPLES).map(|s| Coding::Packed.dosage(row, s)).collect();
                prop_assert_eq!(format!("{:?}", &tile[index * SAMPLES..][..SAMPLES]), format!("{dosages:?}"));
                let power = |n| dosages.iter().filter(|d| !d.is_nan()).map(|&d| f64::from(d).powi(n)).sum::<f64>();
                prop_assert_eq!(moments[index], [power(0), power(1), power(2)]);
                prop_assert_eq!(f64::from(sums[index]), (power(1) - power(0)) / 2.0);
            }
        }
    }

    #[test]
    fn stress_forces_match_brute_force_even_where_points_coincide(points in vec([-4i8..4, -4i8..4, -4i8..4], 1..90)) {
        // The points are the first two coordinates, and their targets the last two.
        let count = points.len();
        let all = Array2::from_shape_fn((3, count), |(axis, point)| f32::from(points[point][axis]));
        let targets = all.slice(ndarray::s![1.., ..]);
        let products = Vec::from_iter(targets.t().dot(&targets));
        let gap = |i: usize, j: usize, axis: usize| f64::from(points[i][axis] - points[j][axis]);
        let force = |i, j| match gap(i, j, 0).hypot(gap(i, j, 1)) {
            0.0 => 0.0,
            distance => (1.0 - gap(i, j, 1).hypot(gap(i, j, 2)) / distance) * gap(i, j, 1),
        };
        for width in Width::available() {
            let mut forces = vec![0.0; 2 * count];
            stress_forces(width, &products, &all.as_slice().unwrap()[..2 * count], count, &mut forces);
            for i in 0..count {
                let expected: f64 = (0..count).map(|j| force(i, j)).sum();
                prop_assert!((f64::from(forces[count + i]) - expected).abs() < 0.015 * count as f64);
            }
        }
    }
}
