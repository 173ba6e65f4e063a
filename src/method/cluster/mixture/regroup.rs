//! Starts for a K below the best: ways to share the best mixture's components among fewer.
//!
//! Merges and splits change one group at a time, and miss a sharing that differs in several. Whole
//! sharings are cheap to compare, from the components' moments alone.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::{
    Component, Em, Fit, Mixture,
    moves::{code_length, merged},
};
use crate::method::cluster::{summary::members, task_rng};

/// The search grows with the fourth power of the components and the cube of the axes.
const MOST_COMPONENTS: usize = 16;
const MOST_AXES: usize = 32;
const RANDOM_SHARINGS: usize = 48;
const SHARINGS_TRIED: usize = 6;

impl Em<'_> {
    /// The best fit of `k` components, each of which starts as some of those of `finer`.
    pub(super) fn regrouped(&self, finer: &Mixture, k: usize, seed: u64) -> Option<Fit> {
        if finer.k() > MOST_COMPONENTS || self.tiles.axes() > MOST_AXES {
            return None;
        }
        let sharer = Sharer { parts: &finer.components, whole: self.covariance.has_products() };
        let descend = |start: usize| {
            let mut labels: Vec<usize> = (0..finer.k()).map(|part| part % k).collect();
            labels.shuffle(&mut task_rng(seed, [k, start]));
            let groups = sharer.improved(members(&labels, k));
            (groups.iter().map(|group| sharer.cost(group)).sum::<f64>(), groups)
        };
        let mut sharings: Vec<_> = (0..RANDOM_SHARINGS).into_par_iter().map(descend).collect();
        sharings.sort_by(|a, b| a.0.total_cmp(&b.0));
        sharings.dedup_by(|a, b| a.1 == b.1);
        self.best_of(sharings.par_iter().take(SHARINGS_TRIED).map(|(_, groups)| Mixture {
            components: groups.iter().map(|group| sharer.pooled(group)).collect(),
        }))
    }
}

struct Sharer<'a> {
    parts: &'a [Component],
    /// Whether a group has a whole covariance matrix.
    whole: bool,
}

impl Sharer<'_> {
    fn pooled(&self, group: &[usize]) -> Component {
        let first = self.parts[group[0]].clone();
        group[1..].iter().fold(first, |pool, &part| merged(&pool, &self.parts[part], self.whole))
    }

    fn cost(&self, group: &[usize]) -> f64 {
        code_length(&self.pooled(group))
    }

    /// Moves one part at a time to the group where it costs least, until none moves.
    fn improved(&self, mut groups: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
        for _ in 0..self.parts.len() {
            let before = groups.clone();
            for part in 0..self.parts.len() {
                if groups.iter().any(|group| group[..] == [part]) {
                    continue;
                }
                groups.iter_mut().for_each(|group| group.retain(|&other| other != part));
                let added = |group: &Vec<usize>| {
                    let pool = self.pooled(group);
                    code_length(&merged(&pool, &self.parts[part], self.whole)) - code_length(&pool)
                };
                let costs = groups.iter_mut().map(|group| (added(group), group));
                let (_, cheapest) = costs.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a group");
                cheapest.insert(cheapest.partition_point(|&other| other < part), part);
            }
            if groups == before {
                break;
            }
        }
        groups.sort();
        groups
    }
}
