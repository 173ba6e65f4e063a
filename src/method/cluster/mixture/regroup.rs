//! A start for a K below the best: the best way to share the best mixture's components among fewer.
//!
//! Merges and splits change one group at a time, and miss a sharing that differs in several. But a
//! group's cost follows from its components' moments, so all sharings can be compared.

use rayon::prelude::*;

use super::{
    Component, Em, Fit, Mixture,
    moves::{code_length, merged},
};

/// The work is 3 to the power of the components, and grows with the cube of the axes.
const MAX_COMPONENTS: usize = 12;
const MAX_AXES: usize = 32;

impl Em<'_> {
    /// A fit of `k` components, each of which starts as some of those of `finer`.
    pub(super) fn regrouped(&self, finer: &Mixture, k: usize) -> Option<Fit> {
        if finer.k() > MAX_COMPONENTS || self.tiles.axes() > MAX_AXES {
            return None;
        }
        let pooled = |set: usize| -> Option<Component> {
            let mut parts =
                (0..finer.k()).filter(|part| set >> part & 1 == 1).map(|part| &finer.components[part]);
            let first = parts.next()?.clone();
            Some(parts.fold(first, |pool, part| merged(&pool, part, self.covariance.has_products())))
        };
        let cost = |set: usize| pooled(set).map_or(f64::INFINITY, |pool| code_length(&pool));
        let costs: Vec<f64> = (0..1 << finer.k()).into_par_iter().map(cost).collect();
        let components = cheapest_partition(&costs, k).into_iter().map(pooled).collect::<Option<_>>()?;
        self.best_of(rayon::iter::once(Mixture { components }))
    }
}

/// The `k` sets, as bit masks, that hold each item once at the least sum of `costs[set]`.
fn cheapest_partition(costs: &[f64], k: usize) -> Vec<usize> {
    // Each layer has, for every set, its least cost in one more group, and the last such group.
    let mut layers: Vec<Vec<(f64, usize)>> = vec![costs.iter().copied().zip(0..).collect()];
    for fewer in 0..k - 1 {
        let divide = |set: usize| {
            let groups = std::iter::successors(Some(set), |&group| (group > 0).then(|| (group - 1) & set));
            let totals = groups.map(|group| (costs[group] + layers[fewer][set ^ group].0, group));
            totals.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a set is its own subset")
        };
        layers.push((0..costs.len()).map(divide).collect());
    }
    let mut rest = costs.len() - 1;
    let take_group = |layer: &Vec<(f64, usize)>| {
        let (_, group) = layer[rest];
        rest ^= group;
        group
    };
    layers.iter().rev().map(take_group).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cheapest_partition_need_not_hold_the_cheapest_set() {
        let mut costs = [9.0; 16];
        (costs[0], costs[0b0011], costs[0b0101], costs[0b1010]) = (f64::INFINITY, 0.0, 2.0, 2.0);
        let mut groups = cheapest_partition(&costs, 2);
        groups.sort_unstable();
        assert_eq!(groups, [0b0101, 0b1010]);
    }
}
