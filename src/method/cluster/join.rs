//! From components to clusters: those that no gap separates are joined (after Hennig 2010).

use ndarray::{Array2, ArrayView2};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::{
    Component,
    border::Border,
    summary::{members, rows_of},
};
use crate::data::stats::distinct;

/// The border between each two components, from the one with the least gap.
pub(super) struct Borders {
    components: usize,
    pairs: Vec<([usize; 2], Border)>,
}

impl Borders {
    /// `labels` gives each point's component.
    pub fn new(points: ArrayView2<f64>, labels: &[usize], components: &[Component]) -> Self {
        let k = components.len();
        let groups: Vec<Array2<f64>> = members(labels, k).iter().map(|rows| rows_of(points, rows)).collect();
        let (empty, filled): (Vec<usize>, Vec<usize>) = (0..k).partition(|&one| groups[one].is_empty());
        let pairs = filled
            .par_iter()
            .enumerate()
            .flat_map_iter(|(end, &b)| filled[..end].iter().map(move |&a| [a, b]));
        let mut pairs: Vec<_> =
            pairs.map(|pair| (pair, Border::between(pair.map(|one| groups[one].view())))).collect();
        // A component that is no sample's likeliest is part of the one nearest to it.
        for a in empty {
            let distance = |b: &usize| (&components[a].mean - &components[*b].mean).pow2().sum();
            let nearest = filled.iter().min_by(|b, c| distance(b).total_cmp(&distance(c)));
            pairs.extend(nearest.map(|&b| ([a, b], Border::NONE)));
        }
        pairs.sort_by(|a, b| a.1.gap.total_cmp(&b.1.gap));
        Self { components: k, pairs }
    }

    /// How many were tested.
    pub fn count(&self) -> usize {
        self.pairs.len()
    }

    /// For components that are known to be distinct.
    pub fn all_gaps(components: usize) -> Self {
        Self { components, pairs: Vec::new() }
    }

    /// Each component's cluster, where a border holds if its evidence is `enough`. Joining stops at
    /// `min_clusters`.
    pub fn joined(&self, enough: f64, min_clusters: usize) -> Vec<usize> {
        let mut sets = UnionFind::new(self.components);
        let mut spare = self.components.saturating_sub(min_clusters);
        let mut join = |sets: &mut UnionFind<usize>, [a, b]: [usize; 2]| {
            let is_new = spare > 0 && sets.union(a, b);
            spare -= usize::from(is_new);
            is_new
        };
        let (steps, level): (Vec<_>, Vec<_>) =
            self.pairs.iter().copied().partition(|(_, border)| border.step.abs() >= enough);
        for (pair, _) in level.into_iter().take_while(|(_, border)| border.gap < enough) {
            join(&mut sets, pair);
        }
        // A sparse group beside one dense group is its fringe. Between two, as hybrids are between
        // their species, it must not make them one, and so stays apart.
        loop {
            let slopes = steps.iter().map(|&([a, b], border)| {
                (if border.step > 0.0 { [a, b] } else { [b, a] }.map(|one| sets.find(one)), border.gap)
            });
            let slopes: Vec<_> = slopes.filter(|([low, high], _)| low != high).collect();
            let has_one_peak =
                |[low, high]: [usize; 2]| slopes.iter().all(|(other, _)| other[0] != low || other[1] == high);
            let mut fringes = slopes.iter().filter(|&&(pair, gap)| gap < enough && has_one_peak(pair));
            if !fringes.any(|&(pair, _)| join(&mut sets, pair)) {
                return distinct(sets.into_labeling()).1;
            }
        }
    }

    /// The borders between different `clusters`: the two clusters, the lower first, and the evidence.
    pub fn among<'a>(&'a self, clusters: &'a [usize]) -> impl Iterator<Item = ([usize; 2], Border)> + 'a {
        self.pairs.iter().filter_map(|&(pair, border)| {
            let [a, b] = pair.map(|component| clusters[component]);
            (a != b).then_some(([a.min(b), a.max(b)], border))
        })
    }
}
