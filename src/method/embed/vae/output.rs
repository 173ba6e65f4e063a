//! The decoder's last layer: a generalised linear model for each variant or gene.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, concatenate, s};
use rayon::prelude::*;

use super::{
    likelihood::{Start, Target},
    model::{Head, Scored, Steps},
    network::{Weights, cells, cells_mut},
    observed::{padded, tiles},
};
use crate::kernel::{
    Width,
    vae::{self, Accum, AdamStep, Tile, multiply},
};

/// The precision of the normal prior that holds a log variance or dispersion near its start.
const SPREAD_PRECISION: f32 = 2.0;

/// The layer's parameters for one block of features.
#[derive(Clone)]
struct Shard {
    features: Range<usize>,
    /// Features × units.
    weights: Weights,
    bias: Weights,
    spread: Weights,
}

/// The layer, with the data that it is scored against.
#[derive(Clone)]
pub(super) struct Output<'a> {
    shared: Shared<'a>,
    blocks: Vec<Shard>,
}

#[derive(Clone)]
struct Shared<'a> {
    target: &'a Target,
    /// For each unit, the precision of the prior on its weights, as a share of what the training
    /// samples tell of them; empty for no prior.
    ridge: Vec<f32>,
    training: usize,
}

impl<'a> Output<'a> {
    /// The model with no latent variable, fitted to the `training` samples.
    pub fn baseline(target: &'a Target, training: &[usize]) -> Self {
        let mut baseline = Self::unfitted(target, training.len());
        if target.likelihood.has_spread() {
            baseline.settle(training);
        }
        baseline
    }

    /// A layer with no units, at the target's starting values, for so many `training` samples.
    pub fn unfitted(target: &'a Target, training: usize) -> Self {
        let block = |features: Range<usize>| {
            let starts = &target.starts[features.clone()];
            let column = |of: fn(&Start) -> f64| {
                Weights::new(Array2::from_shape_fn((starts.len(), 1), |(row, _)| of(&starts[row]) as f32))
            };
            let (bias, spread) = (column(|start| start.bias), column(|start| start.spread));
            Shard { weights: Weights::zeros(features.len(), 0), features, bias, spread }
        };
        let blocks = target.observed.blocks().into_iter().map(block).collect();
        Self { shared: Shared { target, ridge: Vec::new(), training }, blocks }
    }

    /// Moves from moment estimates to the optimum. Otherwise a network would gain on the baseline by
    /// finding better dispersions, with no structure to find.
    fn settle(&mut self, training: &[usize]) {
        const STEPS: usize = 100;
        let batches: Vec<&[usize]> =
            training.chunks(training.len().div_ceil(training.len().div_ceil(256))).collect();
        for (count, samples) in batches.iter().cycle().take(STEPS).enumerate() {
            let head = AdamStep::new(0.1 * (1.0 - count as f64 / STEPS as f64).powi(2), 0.99, count + 1);
            self.score(
                Array2::zeros((samples.len(), 0)).view(),
                samples,
                Some(Steps { networks: None, head }),
            );
        }
    }

    /// A layer that starts as this baseline, with zero weights on `units` inputs.
    pub fn widened(&self, units: usize, ridge: Vec<f32>) -> Self {
        let block = |block: &Shard| Shard {
            features: block.features.clone(),
            weights: Weights::zeros(block.features.len(), units),
            bias: Weights::new(block.bias.values.clone()),
            spread: Weights::new(block.spread.values.clone()),
        };
        Self {
            shared: Shared { ridge, ..self.shared.clone() },
            blocks: self.blocks.iter().map(block).collect(),
        }
    }

    /// Raises all variances or dispersions by one factor for as long as `held_out_loss` falls. Those
    /// fitted to few samples are too small, since the means were fitted to the same ones.
    pub fn calibrate(&mut self, mut held_out_loss: impl FnMut(&mut Self) -> f64) {
        const STEP: f32 = 0.15;
        if !self.shared.target.likelihood.has_spread() {
            return;
        }
        let shift =
            |output: &mut Self, by: f32| output.blocks.iter_mut().for_each(|block| block.spread.values += by);
        let mut lowest = held_out_loss(self);
        for _ in 0..30 {
            shift(self, STEP);
            match held_out_loss(self) {
                loss if loss < lowest => lowest = loss,
                _ => return shift(self, -STEP),
            }
        }
    }

    /// The weights, bias and spread, each with one row a feature.
    pub fn parameters(&self) -> [Array2<f32>; 3] {
        let joined = |of: fn(&Shard) -> &Weights| {
            let parts: Vec<_> = self.blocks.iter().map(|block| of(block).values.view()).collect();
            concatenate(Axis(0), &parts).expect("blocks have the same columns")
        };
        [joined(|block| &block.weights), joined(|block| &block.bias), joined(|block| &block.spread)]
    }
}

impl Head for Output<'_> {
    fn score(&mut self, units: ArrayView2<f32>, samples: &[usize], steps: Option<Steps>) -> Scored {
        let mut by_sample = Array2::zeros((padded(samples.len()), units.ncols()));
        by_sample.slice_mut(s![..samples.len(), ..]).assign(&units);
        let by_unit = by_sample.t().as_standard_layout().into_owned();
        let pass = Pass { shared: &self.shared, samples, by_sample, by_unit, steps };
        let parts: Vec<_> =
            self.blocks.par_iter_mut().with_max_len(1).map(|block| pass.over(block)).collect();

        let mut losses: Vec<f64> =
            samples.iter().map(|&sample| self.shared.target.constants[sample]).collect();
        let mut gradient = Array2::zeros(pass.by_unit.dim());
        for (part_losses, part_gradient) in parts {
            losses.iter_mut().zip(part_losses).for_each(|(loss, part)| *loss += part);
            gradient += &part_gradient;
        }
        Scored {
            losses,
            gradient: gradient.slice(s![.., ..samples.len()]).t().as_standard_layout().into_owned(),
        }
    }

    fn weights(&mut self) -> Vec<&mut Weights> {
        let all = self.blocks.iter_mut();
        all.flat_map(|block| [&mut block.weights, &mut block.bias, &mut block.spread]).collect()
    }
}

/// One batch's pass over the blocks. Each tile is scored and trained while it is in the cache.
struct Pass<'a> {
    shared: &'a Shared<'a>,
    samples: &'a [usize],
    by_sample: Array2<f32>,
    by_unit: Array2<f32>,
    steps: Option<Steps>,
}

impl Pass<'_> {
    /// Each sample's loss, and the gradient as units × samples.
    fn over(&self, block: &mut Shard) -> (Vec<f64>, Array2<f32>) {
        let (target, (units, lanes)) = (self.shared.target, self.by_unit.dim());
        let mut batch = target.observed.batch(self.samples);
        let mut predictors = Array2::zeros((Tile::ROWS, lanes));
        let mut for_spread = vec![0.0; if target.likelihood.has_spread() { Tile::ROWS * lanes } else { 0 }];
        let mut for_weights = Array2::zeros((Tile::ROWS, units));
        let (mut losses, mut tile_losses) = (vec![0.0; lanes], vec![0.0; lanes]);
        let mut gradient = Array2::zeros((units, lanes));
        for tile in tiles(&block.features) {
            let rows = tile.start - block.features.start..tile.end - block.features.start;
            let weights = block.weights.values.slice(s![rows.clone(), ..]);
            let ([_, means, squares], [next, ..]) =
                (block.weights.tile_from(rows.start), block.weights.tile_from(rows.end));
            let ahead = if self.steps.is_some() { means } else { next };
            self.predict(weights, predictors.slice_mut(s![..rows.len(), ..]), ahead);
            tile_losses.fill(0.0);
            target.likelihood.apply(Tile {
                values: batch.read(tile),
                predictors: &mut cells_mut(&mut predictors)[..rows.len() * lanes],
                bias: &cells(&block.bias.values)[rows.clone()],
                spread: &cells(&block.spread.values)[rows.clone()],
                spread_gradient: &mut for_spread,
                losses: &mut tile_losses,
            });
            losses.iter_mut().zip(&tile_losses).for_each(|(loss, &part)| *loss += f64::from(part));
            let Some(Steps { networks, head: step }) = self.steps else { continue };

            let slopes = predictors.slice(s![..rows.len(), ..]);
            if networks.is_some() {
                multiply(Width::widest(), gradient.view_mut(), Accum::Add, weights.t(), slopes, [squares]);
            }
            let filled = for_weights.slice_mut(s![..rows.len(), ..]);
            multiply(Width::widest(), filled, Accum::Replace, slopes, self.by_sample.view(), [next]);
            self.train_weights(block, rows.clone(), cells_mut(&mut for_weights), step);
            block.bias.update(
                rows.start,
                &row_sums(cells(&predictors), rows.len(), lanes)[..rows.len()],
                step,
            );
            if target.likelihood.has_spread() {
                self.train_spread(block, rows.clone(), row_sums(&for_spread, rows.len(), lanes), step);
            }
        }
        (losses, gradient)
    }

    fn predict(&self, weights: ArrayView2<f32>, mut predictors: ArrayViewMut2<f32>, ahead: &[f32]) {
        multiply(
            Width::widest(),
            predictors.view_mut(),
            Accum::Replace,
            weights,
            self.by_unit.view(),
            [ahead],
        );
        if let Some(offsets) = &self.shared.target.offsets {
            for mut row in predictors.rows_mut() {
                row.iter_mut().zip(self.samples).for_each(|(cell, &sample)| *cell += offsets[sample]);
            }
        }
    }

    fn train_weights(&self, block: &mut Shard, rows: Range<usize>, gradient: &mut [f32], step: AdamStep) {
        let (ridge, units) = (&self.shared.ridge, self.by_unit.nrows());
        let gradient = &mut gradient[..rows.len() * units];
        if !ridge.is_empty() {
            let starts = &self.shared.target.starts[block.features.start + rows.start..];
            let weights = cells(&block.weights.values)[rows.start * units..].chunks_exact(units);
            for ((gradient, weights), start) in gradient.chunks_exact_mut(units).zip(weights).zip(starts) {
                let information = start.information as f32 * self.samples.len() as f32;
                for ((gradient, weight), ridge) in gradient.iter_mut().zip(weights).zip(ridge) {
                    *gradient += information * ridge * weight;
                }
            }
        }
        block.weights.update(rows.start, gradient, step);
    }

    fn train_spread(
        &self,
        block: &mut Shard,
        rows: Range<usize>,
        mut gradient: [f32; Tile::ROWS],
        step: AdamStep,
    ) {
        let precision = SPREAD_PRECISION * self.samples.len() as f32 / self.shared.training as f32;
        for (gradient, row) in gradient.iter_mut().zip(rows.clone()) {
            let start = self.shared.target.starts[block.features.start + row].spread as f32;
            *gradient += precision * (block.spread.values[[row, 0]] - start);
        }
        block.spread.update(rows.start, &gradient[..rows.len()], step);
    }
}

fn row_sums(tile: &[f32], rows: usize, lanes: usize) -> [f32; Tile::ROWS] {
    let mut sums = [0.0; Tile::ROWS];
    vae::row_sums(Width::widest(), &tile[..rows * lanes], &mut sums[..rows]);
    sums
}
