//! The first layer of a full-width encoder, which reads every variant or gene.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, Axis, concatenate, s};
use rayon::prelude::*;

use super::{
    network::{Random, Weights, cells, cells_mut},
    observed::{Batch, Observed, padded, tiles},
};
use crate::kernel::{
    Width,
    vae::{self, Accum, AdamStep, Tile, multiply},
};

/// Data as the layer reads them: `(value - centre) * scale`, and 0 where missing.
pub(super) struct Centred<'a> {
    pub observed: &'a Observed,
    pub centres: Vec<f32>,
    pub scale: f32,
}

impl Centred<'_> {
    /// Features × samples.
    fn read<'b>(&self, batch: &'b mut Batch, tile: Range<usize>, samples: usize) -> ArrayView2<'b, f32> {
        let cells = batch.read(tile.clone());
        vae::standardise(Width::widest(), cells, &self.centres[tile.clone()], self.scale);
        let view = ArrayView2::from_shape((tile.len(), padded(samples)), &*cells).expect("a whole tile");
        view.slice_move(s![.., ..samples])
    }
}

pub(super) struct WideInput<'a> {
    pub data: &'a Centred<'a>,
    /// Each block's features, and their weights as features × units.
    blocks: Vec<(Range<usize>, Weights)>,
    pub bias: Weights,
}

impl<'a> WideInput<'a> {
    pub fn new(data: &'a Centred<'a>, units: usize, random: &mut Random) -> Self {
        let block = |block: Range<usize>| {
            (block.clone(), Weights::random(block.len(), units, data.observed.features(), random))
        };
        Self {
            data,
            blocks: data.observed.blocks().into_iter().map(block).collect(),
            bias: Weights::zeros(1, units),
        }
    }

    /// Samples × units.
    pub fn forward(&self, samples: &[usize]) -> Array2<f32> {
        let zeros = || Array2::zeros((samples.len(), self.bias.values.len()));
        let of_block = |(block, weights): &(Range<usize>, Weights)| {
            let (mut batch, mut sums) = (self.data.observed.batch(samples), zeros());
            for tile in tiles(block) {
                let rows = tile.start - block.start..tile.end - block.start;
                let ([next, ..], inputs) =
                    (weights.tile_from(rows.end), self.data.read(&mut batch, tile, samples.len()));
                multiply(
                    Width::widest(),
                    sums.view_mut(),
                    Accum::Add,
                    inputs.t(),
                    weights.values.slice(s![rows, ..]),
                    [next],
                );
            }
            sums
        };
        let parts: Vec<_> = self.blocks.par_iter().with_max_len(1).map(of_block).collect();
        let mut output = parts.iter().fold(zeros(), |sums, part| sums + part);
        vae::elu(Width::widest(), cells_mut(&mut output), cells(&self.bias.values));
        output
    }

    /// Takes a step down the `gradient` of what [`Self::forward`] gave.
    pub fn backward(
        &mut self,
        samples: &[usize],
        output: &Array2<f32>,
        mut gradient: Array2<f32>,
        step: AdamStep,
    ) {
        vae::elu_backward(Width::widest(), cells_mut(&mut gradient), cells(output));
        self.bias.update_as_bias(&gradient, step);
        self.blocks.par_iter_mut().with_max_len(1).for_each(|(block, weights)| {
            let mut batch = self.data.observed.batch(samples);
            let mut for_weights = Array2::zeros((Tile::ROWS, gradient.ncols()));
            for tile in tiles(block) {
                let inputs = self.data.read(&mut batch, tile.clone(), samples.len());
                let (filled, ahead) = (
                    for_weights.slice_mut(s![..tile.len(), ..]),
                    weights.tile_from(tile.start - block.start),
                );
                multiply(Width::widest(), filled, Accum::Replace, inputs, gradient.view(), ahead);
                let filled = &cells(&for_weights)[..tile.len() * gradient.ncols()];
                weights.update(tile.start - block.start, filled, step);
            }
        });
    }

    pub fn weights(&mut self) -> impl Iterator<Item = &mut Weights> {
        self.blocks.iter_mut().map(|(_, weights)| weights).chain([&mut self.bias])
    }

    /// Features × units, for values that are centred but not scaled.
    pub fn matrix(&self) -> Array2<f32> {
        let parts: Vec<_> = self.blocks.iter().map(|(_, weights)| weights.values.view()).collect();
        concatenate(Axis(0), &parts).expect("blocks have the same columns") * self.data.scale
    }
}
