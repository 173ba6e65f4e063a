//! All the distances among a set of profiles.

use ndarray::{Array2, ArrayView2, s};
use rayon::prelude::*;

use super::{Metric, Profiles, metric::standardised, profile_metric::ProfileMetric, rank::Sorted};
use crate::{
    Memory, Progress, Result,
    data::{Distances, wording::thousands},
    kernel::{linalg::product_into, profiles::LANES},
};

impl Profiles {
    /// The distance between every two profiles. Two that share no position count as uncorrelated
    /// or, for the metrics of differences, as far apart as any two.
    pub fn distances(&self, metric: Metric, memory: Memory, progress: &dyn Progress) -> Result<Distances> {
        memory.require(self.matrix_bytes(), self.matrix_description())?;
        let mut distances = Distances::zeros(self.names.clone());
        progress.start(distances.lower.len() as u64);
        let units = self.unit_rows(metric);
        let prepared = units.is_none().then(|| self.prepare(metric));
        let band = if prepared.is_some() { LANES } else { (self.len() / 16).clamp(32, 256) };
        distances.rows_mut().par_chunks_mut(band).with_max_len(1).enumerate().for_each(|(index, rows)| {
            units.iter().for_each(|units| by_products(units.view(), metric, index * band, rows));
            prepared.iter().for_each(|prepared| by_metric(prepared, index * band, rows));
            progress.advance(rows.iter().map(|row| row.len() as u64).sum());
        });
        if !metric.is_correlation() && self.has_gaps() {
            let farthest = distances.lower.par_iter().copied().reduce(|| f32::MIN_POSITIVE, f32::max);
            let undefined = distances.lower.par_iter_mut().filter(|distance| distance.is_nan());
            undefined.for_each(|distance| *distance = farthest);
        }
        Ok(distances)
    }

    pub(super) fn matrix_bytes(&self) -> u64 {
        4 * Distances::pairs(self.len()) as u64
    }

    pub(super) fn matrix_description(&self) -> String {
        format!("the matrix of distances among {} rows", thousands(self.len()))
    }

    /// Rows whose dot products are the correlations, which exist only if no cell is missing.
    pub(super) fn unit_rows(&self, metric: Metric) -> Option<Array2<f32>> {
        if !metric.is_correlation() || metric == Metric::Kendall || self.has_gaps() {
            return None;
        }
        let roots: Vec<f64> = self.weights.iter().map(|weight| weight.sqrt()).collect();
        let mut units = Array2::zeros(self.values.dim());
        units.outer_iter_mut().into_par_iter().enumerate().for_each(|(index, mut unit)| {
            let mut row = self.row(index).to_vec();
            if metric == Metric::Spearman {
                let sorted = Sorted::new(&row);
                sorted.rank(&sorted, &self.weights, &mut row);
            }
            let values = standardised(&row, &self.weights, metric.is_centred()).zip(&roots);
            unit.iter_mut().zip(values).for_each(|(unit, (x, root))| *unit = (x * root) as f32);
        });
        Some(units)
    }
}

/// Fills the triangle's rows from `first` on with tiles of the product.
fn by_products(units: ArrayView2<f32>, metric: Metric, first: usize, rows: &mut [&mut [f32]]) {
    const COLUMNS: usize = 512;
    let end = first + rows.len();
    let mut tile = Array2::zeros((rows.len(), COLUMNS));
    for start in (0..end).step_by(COLUMNS) {
        let others = units.slice(s![start..end.min(start + COLUMNS), ..]);
        product_into(tile.slice_mut(s![.., ..others.nrows()]), units.slice(s![first..end, ..]), others.t());
        for (row, products) in rows.iter_mut().zip(tile.outer_iter()) {
            let cells = row.iter_mut().skip(start).zip(products.to_slice().unwrap_or_default());
            cells.for_each(|(cell, &r)| *cell = metric.of_correlation(r));
        }
    }
}

/// Fills the triangle's rows from `first` on, a few panels at a time so that those stay in cache.
pub(super) fn by_metric(prepared: &ProfileMetric, first: usize, rows: &mut [&mut [f32]]) {
    let queries: Vec<_> =
        (first..first + rows.len()).map(|row| prepared.query(prepared.profile(row))).collect();
    let stride = LANES * (400 / prepared.profile(first).len().max(1)).max(1);
    for start in (0..first + rows.len()).step_by(stride) {
        for (row, query) in rows.iter_mut().zip(&queries).filter(|(row, _)| row.len() > start) {
            let end = row.len().min(start + stride);
            prepared.measure(query, start, &mut row[start..end]);
        }
    }
}
