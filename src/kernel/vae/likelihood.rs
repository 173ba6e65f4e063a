//! Negative log-likelihoods and their gradients, less the terms that depend on the data alone.

use super::LANES;
use crate::kernel::simd::{exp, larger, ln, smaller, unless_missing, vectorised};

/// A tile of observations, with the decoder's predictions for it.
pub struct Tile<'a> {
    /// What was observed.
    pub values: &'a [f32],
    /// The linear predictors without their bias; replaced by the gradient of the loss.
    pub predictors: &'a mut [f32],
    /// Each row's bias.
    pub bias: &'a [f32],
    /// Each row's log variance or log dispersion; the binomial has none.
    pub spread: &'a [f32],
    /// Each cell's gradient for its row's spread; the binomial leaves it alone.
    pub spread_gradient: &'a mut [f32],
    /// Each sample's loss, which is added to.
    pub losses: &'a mut [f32],
}

impl Tile<'_> {
    /// The most rows that a tile may have.
    pub const ROWS: usize = 64;
}

/// Applies `cell(prepare(spread), predictor, value)`, which gives a loss and its gradients for the
/// predictor and the spread, to each value that is present.
#[inline(always)]
fn sweep<P: Copy>(tile: Tile, prepare: impl Fn(f32) -> P, cell: impl Fn(P, f32, f32) -> [f32; 3]) {
    let samples = tile.losses.len();
    for (row, (&bias, &spread)) in tile.bias.iter().zip(tile.spread).enumerate() {
        let prepared = prepare(spread);
        let values = &tile.values[row * samples..][..samples];
        let predictors = &mut tile.predictors[row * samples..][..samples];
        let spread_gradient = &mut tile.spread_gradient[row * samples..][..samples];
        for sample in 0..samples {
            let [loss, for_predictor, for_spread] = cell(prepared, predictors[sample] + bias, values[sample]);
            tile.losses[sample] += unless_missing(values[sample], loss);
            predictors[sample] = unless_missing(values[sample], for_predictor);
            spread_gradient[sample] = unless_missing(values[sample], for_spread);
        }
    }
}

/// What Stirling's formula leaves of `ln Γ(x)`, and `ψ(x) - ln x`. Both shrink as `x` grows, so
/// differences of them keep the precision that differences of `ln Γ` lose.
#[inline(always)]
fn gamma_remainders(x: f32) -> (f32, f32) {
    let small = x < 3.0;
    let shifted = if small { x + 3.0 } else { x };
    let inverse = 1.0 / shifted;
    let square = inverse * inverse;
    let stirling = inverse * (1.0 / 12.0 - square * (1.0 / 360.0 - square * (1.0 / 1260.0)));
    let digamma = -0.5 * inverse - square * (1.0 / 12.0 - square * (1.0 / 120.0 - square * (1.0 / 252.0)));

    // Γ(x + 3) = x (x + 1) (x + 2) Γ(x) carries both back to a small x.
    let rising = x * (x + 1.0) * (x + 2.0);
    let ratio = ln(shifted / x);
    let stirling_shift = (x - 0.5) * ratio + ln(shifted * shifted * shifted / rising) - 3.0;
    let digamma_shift = ratio - (x * (3.0 * x + 6.0) + 2.0) / rising;
    (stirling + if small { stirling_shift } else { 0.0 }, digamma + if small { digamma_shift } else { 0.0 })
}

vectorised! {
    /// Dosages as two draws with a logit of `x`: the loss is `2 ln(1 + e^x) - dosage x`.
    pub fn binomial(tile: Tile) {
        assert!(tile.bias.len() <= Tile::ROWS);
        let vectors = tile.losses.len() / LANES;
        let values = tile.values.as_chunks::<LANES>().0;
        let predictors = tile.predictors.as_chunks_mut::<LANES>().0;
        for (vector, losses) in tile.losses.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            // Each factor 1 + e^-|x| is at most 2, so one logarithm serves all the rows.
            let mut product = [1.0; LANES];
            let mut linear = [0.0; LANES];
            for (row, &bias) in tile.bias.iter().enumerate() {
                let dosages = values[row * vectors + vector];
                let mut cells = predictors[row * vectors + vector];
                for lane in 0..LANES {
                    let (x, dosage) = (cells[lane] + bias, dosages[lane]);
                    let factor = 1.0 + unless_missing(dosage, exp(-x.abs()));
                    // 2p = 1 ± (2 / factor - 1), with the sign of x.
                    let expected = 1.0 + (2.0 / factor - 1.0).copysign(x);
                    product[lane] *= factor;
                    linear[lane] += unless_missing(dosage, x.abs() + (1.0 - dosage) * x);
                    cells[lane] = unless_missing(dosage, expected - dosage);
                }
                predictors[row * vectors + vector] = cells;
            }
            for lane in 0..LANES {
                losses[lane] += 2.0 * ln(product[lane]) + linear[lane];
            }
        }
    }

    /// For each variant, the bias at which its frequency, averaged over some points by their `shares`, is
    /// the one given. `predictors` has a row for each point, of logits without the bias.
    pub fn intercepts(predictors: &[f32], shares: &[f32], frequencies: &[f32]) -> Vec<f32> {
        let logit = |p: f32| ln(larger(p, 1e-5) / larger(1.0 - p, 1e-5));
        let rows = || predictors.chunks_exact(frequencies.len()).zip(shares);
        let mut bias: Vec<f32> = frequencies.iter().map(|&p| logit(p)).collect();
        for (row, share) in rows() {
            bias.iter_mut().zip(row).for_each(|(bias, predictor)| *bias -= share * predictor);
        }
        // Newton's method on the logit of the mean, which is nearly linear in the bias.
        for _ in 0..4 {
            let (mut means, mut slopes) = (vec![0.0; bias.len()], vec![1e-12; bias.len()]);
            for (row, share) in rows() {
                for (((mean, slope), bias), predictor) in means.iter_mut().zip(&mut slopes).zip(&bias).zip(row) {
                    let p = 1.0 / (1.0 + exp(-bias - predictor));
                    *mean += share * p;
                    *slope += share * p * (1.0 - p);
                }
            }
            for (((bias, &mean), slope), &wanted) in bias.iter_mut().zip(&means).zip(&slopes).zip(frequencies) {
                let step = (logit(wanted) - logit(mean)) * mean * (1.0 - mean) / slope;
                *bias += smaller(larger(step, -2.0), 2.0);
            }
        }
        bias
    }

    /// Values as normal, with the predictor as their mean and the spread as their log variance.
    pub fn gaussian(tile: Tile) {
        sweep(
            tile,
            #[inline(always)]
            |log_variance| (log_variance, exp(-log_variance)),
            #[inline(always)]
            |(log_variance, precision), mean, value| {
                let slope = (mean - value) * precision;
                let square = slope * (mean - value);
                [0.5 * (square + log_variance), slope, 0.5 * (1.0 - square)]
            },
        );
    }

    /// Counts as negative binomial, with the predictor as their log mean and the spread as their log
    /// dispersion. The loss is in saddle-point form, whose terms stay small for large counts; it
    /// leaves out `ln y! - y ln y + y`.
    pub fn negative_binomial(tile: Tile) {
        sweep(
            tile,
            #[inline(always)]
            |log_dispersion| (exp(-log_dispersion), gamma_remainders(exp(-log_dispersion))),
            #[inline(always)]
            |(size, (size_stirling, size_digamma)), log_mean, count| {
                let mean = exp(log_mean);
                let (stirling, digamma) = gamma_remainders(count + size);
                let ratio = (count + size) / (mean + size);
                let log_ratio = ln(ratio);
                let deviance = count * ln(larger(count, 1e-6) / (mean * ratio)) - size * log_ratio;
                let loss = deviance + 0.5 * ln((count + size) / size) - stirling + size_stirling;
                let residual = 1.0 - ratio;
                [loss, size * residual, size * (log_ratio + digamma - size_digamma + residual)]
            },
        );
    }
}
