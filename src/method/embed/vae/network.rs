//! Weights with their optimiser's state, and stacks of dense layers.

use ndarray::{Array2, ArrayView2, Axis};
use rand::Rng;

use crate::kernel::{
    Width,
    vae::{self, Accum, AdamStep, Tile},
};

pub(super) type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// The cells of a matrix that this module made.
pub(super) fn cells(matrix: &Array2<f32>) -> &[f32] {
    matrix.as_slice().expect("standard layout")
}

pub(super) fn cells_mut(matrix: &mut Array2<f32>) -> &mut [f32] {
    matrix.as_slice_mut().expect("standard layout")
}

/// `a b`.
pub(super) fn product(a: ArrayView2<f32>, b: ArrayView2<f32>) -> Array2<f32> {
    let mut out = Array2::zeros((a.nrows(), b.ncols()));
    vae::multiply(Width::widest(), out.view_mut(), Accum::Replace, a, b, []);
    out
}

/// A matrix that Adam trains.
#[derive(Clone, Debug)]
pub(super) struct Weights {
    pub values: Array2<f32>,
    pub mean_gradient: Vec<f32>,
    mean_square: Vec<f32>,
}

impl Weights {
    pub fn new(values: Array2<f32>) -> Self {
        Self { mean_gradient: vec![0.0; values.len()], mean_square: vec![0.0; values.len()], values }
    }

    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self::new(Array2::zeros((rows, columns)))
    }

    /// Uniform values that keep the variance of `inputs` unit inputs.
    pub fn random(rows: usize, columns: usize, inputs: usize, random: &mut Random) -> Self {
        let limit = (3.0 / inputs as f32).sqrt();
        Self::new(Array2::from_shape_simple_fn((rows, columns), || {
            limit * (2.0 * random.r#gen::<f32>() - 1.0)
        }))
    }

    /// The values and both moments of up to a tile's rows, for fetching ahead.
    pub fn tile_from(&self, first_row: usize) -> [&[f32]; 3] {
        let [start, end] =
            [0, Tile::ROWS].map(|rows| ((first_row + rows) * self.values.ncols()).min(self.values.len()));
        [cells(&self.values), &self.mean_gradient, &self.mean_square].map(|cells| &cells[start..end])
    }

    /// Takes a step for the rows that `gradient` covers, from `first_row` on.
    pub fn update(&mut self, first_row: usize, gradient: &[f32], step: AdamStep) {
        let start = first_row * self.values.ncols();
        let (means, squares) = (&mut self.mean_gradient[start..], &mut self.mean_square[start..]);
        vae::adam(Width::widest(), step, gradient, &mut cells_mut(&mut self.values)[start..], means, squares);
    }

    /// As a bias: takes a step down the gradient of the rows that it was added to.
    pub fn update_as_bias(&mut self, gradient: &Array2<f32>, step: AdamStep) {
        self.update(0, gradient.sum_axis(Axis(0)).as_slice().expect("a new vector"), step);
    }
}

#[derive(Clone, Debug)]
pub(super) struct Layer {
    /// Inputs × outputs.
    pub weights: Weights,
    /// One row.
    pub bias: Weights,
}

/// Dense layers with exponential linear units between them.
#[derive(Clone, Debug)]
pub(super) struct Stack {
    pub layers: Vec<Layer>,
    /// Whether the last layer has such units too.
    pub ends_in_elu: bool,
}

impl Stack {
    /// Random layers from `sizes[0]` inputs on. A last layer without units starts at zero.
    pub fn new(sizes: &[usize], ends_in_elu: bool, random: &mut Random) -> Self {
        let layer = |(index, pair): (usize, &[usize])| Layer {
            weights: match ends_in_elu || index + 2 < sizes.len() {
                true => Weights::random(pair[0], pair[1], pair[0], random),
                false => Weights::zeros(pair[0], pair[1]),
            },
            bias: Weights::zeros(1, pair[1]),
        };
        Self { layers: sizes.windows(2).enumerate().map(layer).collect(), ends_in_elu }
    }

    fn has_units(&self, layer: usize) -> bool {
        self.ends_in_elu || layer + 1 < self.layers.len()
    }

    /// The input, then each layer's output, one row a sample.
    pub fn forward(&self, input: Array2<f32>) -> Activations {
        let mut activations = Activations(vec![input]);
        for (index, Layer { weights, bias }) in self.layers.iter().enumerate() {
            let mut output = product(activations.output(), weights.values.view());
            match self.has_units(index) {
                true => vae::elu(Width::widest(), cells_mut(&mut output), cells(&bias.values)),
                false => output += &bias.values,
            }
            activations.0.push(output);
        }
        activations
    }

    /// Takes a step down the output's `gradient`, and returns the gradient for the input.
    pub fn backward(&mut self, seen: &Activations, mut gradient: Array2<f32>, step: AdamStep) -> Array2<f32> {
        for index in (0..self.layers.len()).rev() {
            if self.has_units(index) {
                vae::elu_backward(Width::widest(), cells_mut(&mut gradient), cells(&seen.0[index + 1]));
            }
            let Layer { weights, bias } = &mut self.layers[index];
            let for_input = product(gradient.view(), weights.values.t());
            weights.update(0, cells(&product(seen.0[index].t(), gradient.view())), step);
            bias.update_as_bias(&gradient, step);
            gradient = for_input;
        }
        gradient
    }

    pub fn weights(&mut self) -> impl Iterator<Item = &mut Weights> {
        self.layers.iter_mut().flat_map(|layer| [&mut layer.weights, &mut layer.bias])
    }
}

/// What a [`Stack`] was given, and what each layer made of it.
pub(super) struct Activations(Vec<Array2<f32>>);

impl Activations {
    pub fn input(&self) -> &Array2<f32> {
        &self.0[0]
    }

    pub fn output(&self) -> ArrayView2<'_, f32> {
        self.0[self.0.len() - 1].view()
    }
}
