//! The rows with the greatest dot products, from tiles of a matrix product that is never kept whole.

use std::sync::Mutex;

use ndarray::{Array2, ArrayView2, Axis, s};
use rayon::prelude::*;

use super::shortlist::Shortlist;
use crate::{
    Progress,
    kernel::{Width, linalg::product_into, profiles::reaching},
};

/// A tile of this side stays in a core's cache.
const SIDE: usize = 384;

/// Each row's neighbours among the other rows. A product is computed once and offered both ways.
pub fn among(rows: ArrayView2<f32>, progress: &dyn Progress) -> Vec<Shortlist> {
    let bands: Vec<ArrayView2<f32>> = rows.axis_chunks_iter(Axis(0), SIDE).collect();
    let lists: Vec<_> =
        bands.iter().map(|band| Mutex::new(vec![Shortlist::default(); band.nrows()])).collect();
    let lock = |band: usize| lists[band].lock().expect("no task panics");
    progress.start((bands.len() * (bands.len() + 1) / 2) as u64);
    // By diagonals, so that tasks which run side by side seldom want the same band.
    let tiles: Vec<_> =
        (0..bands.len()).flat_map(|gap| (gap..bands.len()).map(move |band| (band, band - gap))).collect();
    tiles.into_par_iter().with_max_len(16).for_each_init(Tile::new, |tile, (band, other)| {
        tile.multiply(bands[band], bands[other]);
        let mut ours = lock(band);
        let mut theirs = (band != other).then(|| lock(other));
        let ids = [band * SIDE, other * SIDE];
        tile.offer(
            &mut ours,
            theirs.as_mut().map(|theirs| &mut theirs[..]),
            |row| ids[0] + row,
            |column| ids[1] + column,
        );
        progress.advance(1);
    });
    (0..bands.len()).flat_map(|band| std::mem::take(&mut *lock(band))).collect()
}

/// The neighbours among `rows` of each of `queries`, other than itself. Both come with their ids.
pub fn of(
    queries: ArrayView2<f32>,
    query_ids: &[usize],
    rows: ArrayView2<f32>,
    ids: &[usize],
) -> Vec<Shortlist> {
    let empty = || vec![Shortlist::default(); query_ids.len()];
    let bands = rows.axis_chunks_iter(Axis(0), SIDE).into_par_iter().zip(ids.par_chunks(SIDE));
    let share = ids.len().div_ceil(SIDE) / (2 * rayon::current_num_threads());
    let search = |(mut tile, mut lists): (Tile, Vec<Shortlist>), (band, ids): (ArrayView2<f32>, &[usize])| {
        tile.multiply(queries, band);
        tile.offer(&mut lists, None, |row| query_ids[row], |column| ids[column]);
        (tile, lists)
    };
    let partial = bands.with_min_len(share).fold(|| (Tile::new(), empty()), search).map(|(_, lists)| lists);
    partial.reduce_with(|a, b| a.into_iter().zip(b).map(|(a, b)| a.joined(b)).collect()).unwrap_or_else(empty)
}

struct Tile {
    products: Array2<f32>,
    columns: usize,
}

impl Tile {
    fn new() -> Self {
        Self { products: Array2::zeros((0, SIDE)), columns: 0 }
    }

    fn multiply(&mut self, rows: ArrayView2<f32>, columns: ArrayView2<f32>) {
        if self.products.nrows() < rows.nrows() {
            self.products = Array2::zeros((rows.nrows(), SIDE));
        }
        self.columns = columns.nrows();
        product_into(self.products.slice_mut(s![..rows.nrows(), ..self.columns]), rows, columns.t());
    }

    /// Offers each product to its row's list, and to its column's if those are given.
    fn offer(
        &self,
        rows: &mut [Shortlist],
        mut columns: Option<&mut [Shortlist]>,
        row_id: impl Fn(usize) -> usize,
        column_id: impl Fn(usize) -> usize,
    ) {
        let mut floors = [f32::INFINITY; SIDE];
        floors
            .iter_mut()
            .zip(columns.as_deref().unwrap_or_default())
            .for_each(|(floor, list)| *floor = list.floor());
        let (width, mut found) = (Width::widest(), Vec::with_capacity(SIDE));
        for (row, (list, products)) in rows.iter_mut().zip(self.products.outer_iter()).enumerate() {
            let products = &products.to_slice().expect("rows are contiguous")[..self.columns];
            reaching(width, products, list.floor(), &floors, &mut found);
            for &column in found.iter().filter(|&&column| column_id(column) != row_id(row)) {
                list.offer(products[column], column_id(column));
                if let Some(columns) = &mut columns {
                    columns[column].offer(products[column], row_id(row));
                    floors[column] = columns[column].floor();
                }
            }
        }
    }
}
