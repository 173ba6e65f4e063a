use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// A symmetric matrix of distances between named items.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Distances {
    /// The items.
    pub names: Vec<String>,
    /// The lower triangle by rows: (1,0), (2,0), (2,1), (3,0), ...
    pub lower: Vec<f32>,
}

impl Distances {
    /// The most items that a matrix may have.
    pub const MAX_ITEMS: usize = 200_000;
    /// The greatest distance allowed, which leaves the methods room to add distances up.
    pub const GREATEST: f32 = 1e30;

    /// The number of pairs among `items`, which is also where that row begins in `lower`.
    pub fn pairs(items: usize) -> usize {
        items * items.saturating_sub(1) / 2
    }

    /// The bytes that a matrix of `items` takes.
    pub fn bytes_for(items: usize) -> u64 {
        4 * Self::pairs(items) as u64
    }

    /// A matrix of zeros.
    pub fn zeros(names: Vec<String>) -> Self {
        let mut lower = vec![0.0; Self::pairs(names.len())];
        crate::kernel::tree::prefer_huge_pages(&mut lower);
        Self { names, lower }
    }

    /// The matrix of `distance(i, j)` for each `j < i`, computed on all threads.
    pub fn from_fn(names: Vec<String>, distance: impl Fn(usize, usize) -> f32 + Sync) -> Self {
        let mut matrix = Self::zeros(names);
        matrix.rows_mut().into_par_iter().enumerate().for_each(|(i, row)| {
            row.iter_mut().enumerate().for_each(|(j, cell)| *cell = distance(i, j));
        });
        matrix
    }

    /// The distance between items `i` and `j`.
    pub fn get(&self, i: usize, j: usize) -> f32 {
        if i == j { 0.0 } else { self.lower[Self::pairs(i.max(j)) + i.min(j)] }
    }

    /// The distances from item `i` to those before it.
    pub fn row(&self, i: usize) -> &[f32] {
        &self.lower[Self::pairs(i)..][..i]
    }

    /// Each item's [`row`](Self::row), to fill.
    pub fn rows_mut(&mut self) -> Vec<&mut [f32]> {
        let mut rest = &mut self.lower[..];
        (0..self.names.len()).map(|i| rest.split_off_mut(..i).expect("the triangle is whole")).collect()
    }

    /// Each item's sum of distances.
    pub fn row_sums(&self) -> Vec<f64> {
        const BANDS: usize = 8;
        let items = self.names.len();
        let sum_band = |band: usize| {
            let mut sums = vec![0.0; items];
            for i in (band..items).step_by(BANDS) {
                let row = self.row(i);
                sums.iter_mut().zip(row).for_each(|(sum, &d)| *sum += f64::from(d));
                let (chunks, rest) = row.as_chunks::<8>();
                let add = |lanes: [f64; 8], chunk: &[f32; 8]| {
                    std::array::from_fn(|k| lanes[k] + f64::from(chunk[k]))
                };
                let lanes = chunks.iter().fold([0.0; 8], add);
                sums[i] += lanes.into_iter().chain(rest.iter().map(|&d| f64::from(d))).sum::<f64>();
            }
            sums
        };
        let bands: Vec<Vec<f64>> = (0..BANDS).into_par_iter().map(sum_band).collect();
        (0..items).map(|i| bands.iter().map(|sums| sums[i]).sum()).collect()
    }

    /// The first pair whose distance is NaN, or beyond [`Distances::GREATEST`].
    pub fn undefined_pair(&self) -> Option<(&str, &str)> {
        let is_defined = |d: &f32| d.abs() <= Self::GREATEST;
        // Without a short circuit, the test of a row is vectorised.
        let is_sound = |i: &usize| self.row(*i).iter().fold(true, |sound, d| sound & is_defined(d));
        let i = (0..self.names.len()).into_par_iter().find_first(|i| !is_sound(i))?;
        let j = self.row(i).iter().position(|d| !is_defined(d))?;
        Some((&self.names[j], &self.names[i]))
    }

    /// The bytes that the matrix takes.
    pub fn bytes(&self) -> u64 {
        size_of_val(&self.lower[..]) as u64
    }
}
