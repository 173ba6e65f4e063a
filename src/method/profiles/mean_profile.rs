//! The linkage of Eisen et al. (1998): a cluster's profile is the mean of its members' at each
//! position, and the metric is applied to those profiles.
//!
//! No matrix is kept. A cluster lists its nearest among the clusters older than itself. Those only
//! ever vanish, so the first that is still there is the nearest, and a row is measured again only
//! if its whole list has gone by the time that it might be needed.

use rayon::prelude::*;

use super::{Metric, Profiles, matrix::by_metric, profile_metric::ProfileMetric, shortlist::Shortlist};
use crate::{
    Progress,
    data::{Dendrogram, Merge, pick},
    kernel::profiles::LANES,
    method::agglomerate::{Clusters, Forest, Queued, agglomerate},
};

/// The similarity of profiles that share no position.
const UNRELATED: f32 = f32::MIN;

pub fn mean_profile_linkage(profiles: &Profiles, metric: Metric, progress: &dyn Progress) -> Dendrogram {
    let (items, mut forest) = (profiles.len(), Forest::new(profiles.len()));
    progress.start(2 * items as u64);
    let (slots, present) = ((0..items).collect(), vec![Vec::new(); items]);
    let mut clusters =
        MeanProfiles { prepared: profiles.prepare(metric), slots, present, lists: Vec::new(), live: items };
    let list_band = |first: usize| -> Vec<Shortlist> {
        let mut rows: Vec<Vec<f32>> = (first..items.min(first + LANES)).map(|row| vec![0.0; row]).collect();
        by_metric(&clusters.prepared, first, &mut rows.iter_mut().map(Vec::as_mut_slice).collect::<Vec<_>>());
        progress.advance(rows.len() as u64);
        rows.iter().map(|row| clusters.shortlist(0, row, &forest)).collect()
    };
    clusters.lists =
        (0..items).into_par_iter().step_by(LANES).with_max_len(1).flat_map_iter(list_band).collect();
    (0..items).for_each(|item| clusters.enqueue(item, &mut forest));
    let (mut tree, mut highest) = (agglomerate(clusters, forest, progress), 0.0_f64);
    // Unrelated clusters merge at the greatest height so far.
    for merge in &mut tree.merges {
        merge.height = if merge.height == f64::from(-UNRELATED) { highest } else { merge.height };
        highest = highest.max(merge.height);
    }
    tree
}

struct MeanProfiles<'a> {
    prepared: ProfileMetric<'a>,
    /// The cluster of each of those profiles, oldest first; some have been merged away.
    slots: Vec<usize>,
    /// For each cluster, how many members have a value at each position; empty for a single profile.
    present: Vec<Vec<f64>>,
    /// Each cluster's nearest older ones. Similarity is distance negated.
    lists: Vec<Shortlist>,
    live: usize,
}

impl MeanProfiles<'_> {
    /// The nearest live clusters, given the distances to the slots from `first` on.
    fn shortlist(&self, first: usize, distances: &[f32], forest: &Forest) -> Shortlist {
        let mut list = Shortlist::default();
        for (distance, &cluster) in distances.iter().zip(&self.slots[first..]) {
            let similarity = if distance.is_finite() { -distance } else { UNRELATED };
            if similarity > list.floor() && forest.is_live(cluster) {
                list.offer(similarity, cluster);
            }
        }
        list
    }

    fn slot(&self, cluster: usize) -> usize {
        self.slots.partition_point(|&older| older < cluster)
    }

    /// Measures a cluster against all older ones.
    fn search(&self, cluster: usize, forest: &Forest) -> Shortlist {
        let slot = self.slot(cluster);
        let query = self.prepared.query(self.prepared.profile(slot));
        let stride = LANES * (4000 / self.prepared.profile(slot).len().max(1)).max(1);
        let search_from = |first: usize| {
            let mut distances = vec![0.0; stride.min(slot - first)];
            self.prepared.measure(&query, first, &mut distances);
            self.shortlist(first, &distances, forest)
        };
        let lists = (0..slot).into_par_iter().step_by(stride).map(search_from);
        lists.reduce(Shortlist::default, Shortlist::joined)
    }

    fn first_live(&self, cluster: usize, forest: &Forest) -> Option<(f32, usize)> {
        self.lists[cluster].entries().find(|&(_, other)| forest.is_live(other))
    }

    fn enqueue(&self, cluster: usize, forest: &mut Forest) {
        let best = self.first_live(cluster, forest).map_or(self.lists[cluster].floor(), |(best, _)| best);
        forest.enqueue(cluster, (-best).into());
    }
}

impl Clusters for MeanProfiles<'_> {
    fn confirm(&mut self, Queued { bound, cluster }: Queued, forest: &mut Forest) -> Option<(usize, f64)> {
        let meets_bound = |similarity: f32| f64::from(-similarity) <= bound;
        match self.first_live(cluster, forest) {
            Some((similarity, other)) if meets_bound(similarity) => {
                return Some((other, (-similarity).into()));
            }
            None if meets_bound(self.lists[cluster].floor()) => {
                self.lists[cluster] = self.search(cluster, forest)
            }
            _ => {}
        }
        self.enqueue(cluster, forest);
        None
    }

    fn merge(&mut self, merge: Merge, merged: usize, forest: &mut Forest) {
        let positions = self.prepared.profile(0).len();
        let (mut sums, mut present) = (vec![0.0; positions], vec![0.0; positions]);
        for cluster in [merge.left, merge.right] {
            let members = std::mem::take(&mut self.present[cluster]);
            let profile = self.prepared.profile(self.slot(cluster));
            for (at, x) in profile.iter().enumerate().filter(|(_, x)| !x.is_nan()) {
                let members = members.get(at).unwrap_or(&1.0);
                sums[at] += members * x;
                present[at] += members;
            }
        }
        self.prepared.push(sums.iter().zip(&present).map(|(sum, members)| sum / members).collect());
        self.slots.push(merged);
        self.present.push(present);
        self.live -= 1;
        if self.slots.len() > self.live + self.live / 16 + LANES {
            let kept: Vec<usize> =
                (0..self.slots.len()).filter(|&slot| forest.is_live(self.slots[slot])).collect();
            self.prepared.retain(&kept);
            self.slots = pick(&self.slots, &kept);
        }
        self.lists.push(self.search(merged, forest));
        self.enqueue(merged, forest);
    }
}
