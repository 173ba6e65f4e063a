//! Fractions and frequencies, laid out for the kernels.

use ndarray::{Array2, ArrayView2};

use super::{LANES, Lanes};
use crate::kernel::{Width, simd::vectorised};

/// A matrix with a row for each sample or variant, stored as one [`Lanes`] a column for each block
/// of rows. The last block is filled up with copies of the last row.
#[derive(Clone, Debug)]
pub struct Blocks {
    pub rows: usize,
    pub columns: usize,
    pub lanes: Vec<Lanes>,
}

impl Blocks {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { rows, columns, lanes: vec![Lanes::default(); rows.div_ceil(LANES) * columns] }
    }

    pub fn of(matrix: ArrayView2<f32>) -> Self {
        let (rows, columns) = matrix.dim();
        let column = |index: usize| {
            Lanes::from_fn(|lane| matrix[[(index / columns * LANES + lane).min(rows - 1), index % columns]])
        };
        Self { rows, columns, lanes: (0..rows.div_ceil(LANES) * columns).map(column).collect() }
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut [Lanes]> {
        self.lanes.chunks_mut(self.columns)
    }

    fn get(&self, row: usize, column: usize) -> f32 {
        self.lanes[row / LANES * self.columns + column].0[row % LANES]
    }

    pub fn matrix(&self) -> Array2<f32> {
        Array2::from_shape_fn((self.rows, self.columns), |(row, column)| self.get(row, column))
    }
}

/// How many derivatives of the log-likelihood a pass works out. Each takes in those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Derivatives {
    None,
    Slopes,
    /// The diagonal of the matrix of curvatures.
    Diagonal,
    /// The rest of it, as the [`pairs`].
    Full,
}

impl Derivatives {
    /// The sums that a pass gives for `k` ancestries.
    pub fn columns(self, k: usize) -> usize {
        [0, k, 2 * k, k * (k + 3) / 2][self as usize]
    }
}

/// The cells below the diagonal of a matrix, row by row.
pub fn pairs(k: usize) -> impl Iterator<Item = (usize, usize)> {
    (1..k).flat_map(|row| (0..row).map(move |column| (row, column)))
}

/// The side that a pass holds fixed. Each block has its `k` values, and then what the calls'
/// derivatives are multiplied by in each of the [`Derivatives::columns`].
pub struct Factors {
    pub(super) k: usize,
    pub(super) columns: usize,
    lanes: Vec<Lanes>,
}

impl Factors {
    /// With `centred`, a row's mean is taken off its multipliers. That leaves a step within the
    /// simplex as it is, and keeps the digits that tell similar ancestries apart.
    pub fn new(values: &[Lanes], k: usize, wanted: Derivatives, centred: bool) -> Self {
        let columns = wanted.columns(k);
        let mut lanes = Vec::with_capacity(values.len() / k * (k + columns));
        for block in values.chunks(k) {
            push_block(Width::widest(), block, wanted, centred, &mut lanes);
        }
        Self { k, columns, lanes }
    }

    #[inline(always)]
    pub(super) fn block(&self, index: usize) -> &[Lanes] {
        &self.lanes[index * (self.k + self.columns)..][..self.k + self.columns]
    }
}

vectorised! {
    fn push_block(values: &[Lanes], wanted: Derivatives, centred: bool, out: &mut Vec<Lanes>) {
        let mut centre = Lanes::default();
        for &value in values {
            centre = centre + value * (f32::from(centred) / values.len() as f32);
        }
        out.extend_from_slice(values);
        if wanted >= Derivatives::Slopes {
            out.extend(values.iter().map(|&value| value - centre));
        }
        if wanted >= Derivatives::Diagonal {
            out.extend(values.iter().map(|&value| (value - centre).squared()));
        }
        if wanted == Derivatives::Full {
            for (row, column) in pairs(values.len()) {
                out.push((values[row] - centre) * (values[column] - centre));
            }
        }
    }
}
