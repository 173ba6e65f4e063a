//! Exact nearest neighbours.

use ndarray::ArrayView2;
use rayon::prelude::*;

pub use crate::kernel::cluster::Neighbour;
use crate::kernel::{
    Width,
    cluster::{Boxes, LANES, Tiles, nearest_to_tile, spatial_order},
};

/// For each row, the `k` nearest other rows (or all, if there are fewer), nearest first.
pub fn nearest(points: ArrayView2<f64>, k: usize) -> Vec<Vec<Neighbour>> {
    let mut all = vec![Vec::new(); points.nrows()];
    let k = k.min(points.nrows().saturating_sub(1));
    if k == 0 {
        return all;
    }
    let order = spatial_order(points, LANES);
    let tiles = Tiles::of_rows(points, &order);
    let boxes = Boxes::around(&tiles);
    let search = |tile| nearest_to_tile(Width::widest(), &tiles, &boxes, tile, k);
    let found: Vec<_> = (0..tiles.count()).into_par_iter().flat_map_iter(search).collect();
    for (mut neighbours, &row) in found.into_iter().zip(&order) {
        neighbours.iter_mut().for_each(|neighbour| neighbour.index = order[neighbour.index]);
        all[row] = neighbours;
    }
    all
}
