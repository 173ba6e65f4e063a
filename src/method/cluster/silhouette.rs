//! Silhouettes (Rousseeuw 1987), and the coarser levels of clusters that they reveal.

use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

use super::summary::{members, ward_cost};
use crate::kernel::{
    Width,
    cluster::{Lanes, Tiles, add_row, approach},
};

/// The cost is quadratic, so silhouettes are measured among this many samples at most.
pub(super) const MAX_SAMPLES: usize = 2000;

/// The distances among some of the points.
pub(super) struct SilhouetteSample {
    rows: Vec<usize>,
    distances: Vec<Vec<f32>>,
}

/// For each cluster, its sampled points and the sum of their distances to every sampled point.
#[derive(Clone)]
pub(super) struct ClusterDistances(Vec<(Vec<usize>, Vec<f32>)>);

/// Groups of clusters.
#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    /// Each cluster's group, from 0.
    pub groups: Vec<usize>,
    /// The samples' mean silhouette among those groups.
    pub silhouette: f64,
}

impl Level {
    /// The number of groups.
    pub fn k(&self) -> usize {
        self.groups.iter().max().map_or(0, |last| last + 1)
    }
}

impl SilhouetteSample {
    pub fn new(points: ArrayView2<f64>, rows: Vec<usize>) -> Self {
        let tiles = Tiles::of_rows(points, &rows);
        let far = vec![Lanes::splat(f64::MAX); tiles.count()];
        // Silhouettes are ratios, so any unit will do that keeps distances within an f32.
        let unit = points.iter().fold(0.0, |most: f64, x| most.max(x.abs())).recip();
        let from = |point: usize| {
            let mut squares = far.clone();
            approach(Width::widest(), &tiles, &tiles.point(point).collect::<Vec<_>>(), &far, &mut squares);
            let mut row = Vec::with_capacity(squares.len() * far[0].0.len());
            squares.iter().for_each(|lanes| row.extend(lanes.0.map(|x| ((x * unit * unit) as f32).sqrt())));
            row
        };
        Self { distances: (0..rows.len()).into_par_iter().map(from).collect(), rows }
    }

    /// `labels` are those of all the points.
    pub fn by_labels(&self, labels: &[usize], k: usize) -> ClusterDistances {
        let labels: Vec<usize> = self.rows.iter().map(|&row| labels[row]).collect();
        let sum = |group: Vec<usize>| {
            let mut sums = vec![0.0; labels.len()];
            group.iter().for_each(|&point| add_row(Width::widest(), &mut sums, &self.distances[point]));
            (group, sums)
        };
        ClusterDistances(members(&labels, k).into_iter().map(sum).collect())
    }
}

impl ClusterDistances {
    /// The sum of the silhouettes of one cluster's points; NaN if there is no other cluster.
    fn total(&self, cluster: usize) -> f64 {
        let (group, within) = &self.0[cluster];
        let others =
            || self.0.iter().enumerate().filter(|(other, (group, _))| *other != cluster && !group.is_empty());
        let silhouette = |&point: &usize| {
            let own = within[point] / (group.len() - 1) as f32;
            let next =
                others().map(|(_, (group, sums))| sums[point] / group.len() as f32).fold(f32::NAN, f32::min);
            let is_zero = !next.is_nan() && (group.len() == 1 || own.max(next) == 0.0);
            if is_zero { 0.0 } else { (next - own) / own.max(next) }
        };
        group.iter().map(silhouette).map(f64::from).sum()
    }

    /// The mean silhouette of each cluster.
    pub fn by_cluster(&self) -> Vec<f64> {
        (0..self.0.len()).map(|cluster| self.total(cluster) / self.0[cluster].0.len() as f64).collect()
    }

    /// The mean silhouette of all points.
    pub fn mean(&self) -> f64 {
        (0..self.0.len()).map(|cluster| self.total(cluster)).sum::<f64>() / self.0[0].1.len() as f64
    }
    /// Merges clusters by Ward's rule on their `means`, and returns the levels whose silhouette beats
    /// that of the level on either side, from the coarsest.
    pub fn levels(mut self, mut means: Array2<f64>, sizes: &[usize]) -> Vec<Level> {
        let mut sizes: Vec<f64> = sizes.iter().map(|&size| size.max(1) as f64).collect();
        let mut groups: Vec<usize> = (0..sizes.len()).collect();
        let mut all = vec![Level { groups: groups.clone(), silhouette: self.mean() }];
        while sizes.len() > 2 {
            let (kept, gone) = cheapest_merge(means.view(), &sizes);
            let share = sizes[gone] / (sizes[kept] + sizes[gone]);
            let step = (&means.row(gone) - &means.row(kept)) * share;
            means.row_mut(kept).scaled_add(1.0, &step);
            means.remove_index(Axis(0), gone);
            sizes[kept] += sizes.remove(gone);
            let (points, sums) = self.0.remove(gone);
            self.0[kept].0.extend(points);
            add_row(Width::widest(), &mut self.0[kept].1, &sums);
            for group in &mut groups {
                *group = if *group == gone { kept } else { *group - usize::from(*group > gone) };
            }
            all.push(Level { groups: groups.clone(), silhouette: self.mean() });
        }
        let beats = |level: usize, other: usize| {
            all.get(other).is_none_or(|other| all[level].silhouette > other.silhouette)
        };
        let peaks = (1..all.len()).rev().filter(|&level| beats(level, level - 1) && beats(level, level + 1));
        peaks.map(|level| all[level].clone()).collect()
    }
}

fn cheapest_merge(means: ArrayView2<f64>, sizes: &[f64]) -> (usize, usize) {
    let cost =
        |(a, b): (usize, usize)| (ward_cost([a, b].map(|group| (means.row(group), sizes[group]))), (a, b));
    let pairs = (0..sizes.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
    pairs.map(cost).min_by(|a, b| a.0.total_cmp(&b.0)).expect("two clusters").1
}
