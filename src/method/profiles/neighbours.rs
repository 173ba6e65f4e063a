//! The rows with the greatest dot products, from a matrix product that is never kept.

use std::{array::from_fn, ops::Range, sync::Mutex};

use ndarray::{Array2, Axis};
use rayon::prelude::*;

use super::shortlist::Shortlist;
use crate::{
    Progress,
    kernel::{
        Width,
        profiles::{Block, COLUMNS, Columns, ROWS, reaching},
    },
};

/// A band of this many rows stays in a core's cache.
const BAND: usize = 8 * COLUMNS;

/// Rows with ids, held both as they are and interleaved in panels.
pub struct Rows {
    values: Array2<f32>,
    panels: Vec<Vec<Columns>>,
    ids: Vec<usize>,
}

/// A row whose neighbours are sought, and a product that enough of them are known to reach.
pub type RowQuery = (usize, f32);

impl Rows {
    /// Each row's id is its index.
    pub fn new(values: Array2<f32>) -> Self {
        let interleave = |rows: ndarray::ArrayView2<f32>| {
            (0..rows.ncols())
                .map(|at| Columns::from_fn(|row| rows.get((row, at)).copied().unwrap_or(0.0)))
                .collect()
        };
        let panels = values.axis_chunks_iter(Axis(0), COLUMNS).into_par_iter().map(interleave).collect();
        Self { ids: (0..values.nrows()).collect(), values, panels }
    }

    pub fn get(&self, row: usize) -> &[f32] {
        self.values.row(row).to_slice().expect("rows are contiguous")
    }

    pub fn set(&mut self, row: usize, id: usize, values: &[f32]) {
        self.ids[row] = id;
        self.values.row_mut(row).assign(&ndarray::aview1(values));
        let panel = &mut self.panels[row / COLUMNS];
        panel.iter_mut().zip(values).for_each(|(columns, &x)| columns.0[row % COLUMNS] = x);
    }

    /// Moves the last row into the place of this one, and returns its id.
    pub fn remove(&mut self, row: usize) -> usize {
        let last = self.ids.len() - 1;
        let (id, values) = (self.ids[last], self.get(last).to_vec());
        self.set(row, id, &values);
        self.ids.pop();
        id
    }

    /// Each row's neighbours among the others. A product is computed once and offered both ways.
    pub fn all_neighbours(&self, progress: &dyn Progress) -> Vec<Shortlist> {
        let queries: Vec<RowQuery> = (0..self.ids.len()).map(|row| (row, f32::NEG_INFINITY)).collect();
        let bands: Vec<&[RowQuery]> = queries.chunks(BAND).collect();
        let lists: Vec<_> =
            bands.iter().map(|band| Mutex::new(vec![Shortlist::default(); band.len()])).collect();
        let lock = |band: usize| lists[band].lock().expect("no task panics");
        progress.start((bands.len() * (bands.len() + 1) / 2) as u64);
        // By diagonals, so that tasks which run side by side seldom want the same band.
        let tiles = (0..bands.len()).flat_map(|gap| (gap..bands.len()).map(move |band| (band, band - gap)));
        tiles.par_bridge().for_each(|(band, other)| {
            let mut ours = lock(band);
            let mut theirs = (band != other).then(|| lock(other));
            let columns = other * BAND..other * BAND + bands[other].len();
            let column_lists = theirs.as_mut().map_or(&mut [][..], |theirs| &mut theirs[..]);
            self.scan(bands[band], &mut ours, columns, column_lists);
            progress.advance(1);
        });
        (0..bands.len()).flat_map(|band| std::mem::take(&mut *lock(band))).collect()
    }

    /// The neighbours of some rows. A list does not depend on the order of the offers, and so not on
    /// how the work is shared out.
    pub fn neighbours(&self, queries: &[RowQuery]) -> Vec<Shortlist> {
        let share = self.ids.len().div_ceil(rayon::current_num_threads()).next_multiple_of(BAND);
        let search_from = |first: usize| {
            let mut lists = vec![Shortlist::default(); queries.len()];
            self.scan(queries, &mut lists, first..self.ids.len().min(first + share), &mut []);
            lists
        };
        let join = |a: Vec<Shortlist>, b| a.into_iter().zip(b).map(|(a, b)| a.joined(b)).collect();
        let shares = (0..self.ids.len()).into_par_iter().step_by(share);
        shares.map(search_from).reduce_with(join).unwrap_or_default()
    }

    /// Offers the products of the searched rows with those in `columns` to the former's `lists`, and
    /// to the latter's `column_lists` unless that is empty.
    fn scan(
        &self,
        queries: &[RowQuery],
        lists: &mut [Shortlist],
        columns: Range<usize>,
        column_lists: &mut [Shortlist],
    ) {
        let (width, mut block) = (Width::widest(), Block::default());
        let vectors = |queries: &[RowQuery]| from_fn(|row| self.get(queries[row.min(queries.len() - 1)].0));
        let vectors: Vec<[&[f32]; ROWS]> = queries.chunks(ROWS).map(vectors).collect();
        let mut column_lists = column_lists.chunks_mut(COLUMNS);
        for first in columns.clone().step_by(COLUMNS) {
            let (ids, others) =
                (&self.ids[first..columns.end.min(first + COLUMNS)], column_lists.next().unwrap_or_default());
            let mut column_floors =
                Columns::from_fn(|column| others.get(column).map_or(f32::INFINITY, Shortlist::floor));
            for ((queries, lists), vectors) in queries.chunks(ROWS).zip(lists.chunks_mut(ROWS)).zip(&vectors)
            {
                block.multiply(width, vectors, &self.panels[first / COLUMNS]);
                let floors =
                    from_fn(|row| lists.get(row).map_or(0.0, |list| list.floor().max(queries[row].1)));
                let hits = reaching(width, &block, &floors, &column_floors);
                for (((&(row, _), list), products), hits) in queries.iter().zip(lists).zip(&block.0).zip(hits)
                {
                    let hits = set_bits(hits & ((1 << ids.len()) - 1));
                    for column in hits.filter(|&column| first + column != row) {
                        list.offer(products.0[column], ids[column]);
                        if let Some(other) = others.get_mut(column) {
                            other.offer(products.0[column], self.ids[row]);
                            column_floors.0[column] = other.floor();
                        }
                    }
                }
            }
        }
    }
}

fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
