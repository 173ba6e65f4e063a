//! The linkage of Eisen et al. (1998): a cluster's profile is the mean of its members' at each
//! position, and the metric is applied to those profiles.
//!
//! No matrix is kept. A cluster lists its nearest among the clusters older than itself. Those only
//! ever vanish, so the first that is still there is the nearest, and a row is measured again only
//! if its whole list has gone by the time that it might be needed.

use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::{
    Metric, Profiles,
    matrix::by_ruler,
    ruler::ProfileMetric,
    shortlist::{Bounded, Shortlist},
};
use crate::{
    Progress,
    data::{Dendrogram, Merge, pick},
    kernel::profiles::LANES,
};

/// The similarity of profiles that share no position.
const UNRELATED: f32 = f32::MIN;

pub fn centroid_linkage(profiles: &Profiles, metric: Metric, progress: &dyn Progress) -> Dendrogram {
    progress.start(2 * profiles.len() as u64);
    let mut clusters = Centroids::new(profiles, metric, progress);
    let mut merges: Vec<Merge> = Vec::with_capacity(profiles.len());
    let mut highest = 0.0_f64;
    for _ in 1..profiles.len() {
        let (similarity, left, right) = clusters.nearest();
        let height = if similarity == UNRELATED { highest } else { -f64::from(similarity) };
        highest = highest.max(height);
        merges.push(Merge { left, right, height });
        clusters.merge([left, right]);
        progress.advance(1);
    }
    Dendrogram { merges }
}

struct Centroids<'a> {
    ruler: ProfileMetric<'a>,
    /// The cluster in each of the ruler's slots, by age; some have been merged away.
    slots: Vec<usize>,
    /// By cluster, like the rest.
    is_live: Vec<bool>,
    /// How many members have a value at each position; empty for a single profile.
    present: Vec<Vec<f64>>,
    /// Similarity is distance negated.
    lists: Vec<Shortlist>,
    queue: BinaryHeap<Bounded>,
    live: usize,
}

impl<'a> Centroids<'a> {
    fn new(profiles: &'a Profiles, metric: Metric, progress: &dyn Progress) -> Self {
        let items = profiles.len();
        let mut clusters = Self {
            ruler: profiles.ruler(metric),
            slots: (0..items).collect(),
            is_live: vec![true; items],
            present: vec![Vec::new(); items],
            lists: Vec::new(),
            queue: BinaryHeap::new(),
            live: items,
        };
        let list_band = |first: usize| -> Vec<Shortlist> {
            let mut rows: Vec<Vec<f32>> =
                (first..items.min(first + LANES)).map(|row| vec![0.0; row]).collect();
            by_ruler(&clusters.ruler, first, &mut rows.iter_mut().map(Vec::as_mut_slice).collect::<Vec<_>>());
            progress.advance(rows.len() as u64);
            rows.iter().map(|row| clusters.shortlist(0, row)).collect()
        };
        clusters.lists =
            (0..items).into_par_iter().step_by(LANES).with_max_len(1).flat_map_iter(list_band).collect();
        (0..items).for_each(|cluster| clusters.enqueue(cluster));
        clusters
    }

    /// The nearest live clusters, given the distances to the slots from `first` on.
    fn shortlist(&self, first: usize, distances: &[f32]) -> Shortlist {
        let mut list = Shortlist::default();
        for (distance, &cluster) in distances.iter().zip(&self.slots[first..]) {
            let similarity = if distance.is_finite() { -distance } else { UNRELATED };
            if similarity > list.floor() && self.is_live[cluster] {
                list.offer(similarity, cluster);
            }
        }
        list
    }

    fn slot(&self, cluster: usize) -> usize {
        self.slots.partition_point(|&older| older < cluster)
    }

    /// Measures a cluster against all older ones.
    fn search(&self, cluster: usize) -> Shortlist {
        let slot = self.slot(cluster);
        let query = self.ruler.query(self.ruler.profile(slot));
        let stride = LANES * (4000 / self.ruler.profile(slot).len().max(1)).max(1);
        let search_from = |first: usize| {
            let mut distances = vec![0.0; stride.min(slot - first)];
            self.ruler.measure(&query, first, &mut distances);
            self.shortlist(first, &distances)
        };
        (0..slot)
            .into_par_iter()
            .step_by(stride)
            .map(search_from)
            .reduce(Shortlist::default, Shortlist::joined)
    }

    fn first_live(&self, cluster: usize) -> Option<(f32, usize)> {
        self.lists[cluster].entries().find(|&(_, other)| self.is_live[other])
    }

    fn enqueue(&mut self, cluster: usize) {
        let bound =
            self.first_live(cluster).map_or(self.lists[cluster].floor(), |(similarity, _)| similarity);
        if bound > f32::NEG_INFINITY {
            self.queue.push(Bounded { bound, cluster });
        }
    }

    /// The similarity of the nearest two clusters, the older and the newer.
    fn nearest(&mut self) -> (f32, usize, usize) {
        loop {
            let Bounded { bound, cluster } = self.queue.pop().expect("two clusters are left");
            match self.first_live(cluster) {
                _ if !self.is_live[cluster] => continue,
                Some((similarity, other)) if similarity >= bound => return (similarity, other, cluster),
                None if self.lists[cluster].floor() >= bound => self.lists[cluster] = self.search(cluster),
                _ => {}
            }
            self.enqueue(cluster);
        }
    }

    fn merge(&mut self, pair: [usize; 2]) {
        let positions = self.ruler.profile(0).len();
        let (mut sums, mut present) = (vec![0.0; positions], vec![0.0; positions]);
        for cluster in pair {
            let members = std::mem::take(&mut self.present[cluster]);
            for (at, x) in
                self.ruler.profile(self.slot(cluster)).iter().enumerate().filter(|(_, x)| !x.is_nan())
            {
                let members = members.get(at).unwrap_or(&1.0);
                sums[at] += members * x;
                present[at] += members;
            }
            self.is_live[cluster] = false;
        }
        let merged = self.is_live.len();
        self.ruler.push(sums.iter().zip(&present).map(|(sum, members)| sum / members).collect());
        self.slots.push(merged);
        self.is_live.push(true);
        self.present.push(present);
        self.live -= 1;
        if self.slots.len() > self.live + self.live / 16 + LANES {
            let kept: Vec<usize> =
                (0..self.slots.len()).filter(|&slot| self.is_live[self.slots[slot]]).collect();
            self.ruler.retain(&kept);
            self.slots = pick(&self.slots, &kept);
        }
        self.lists.push(self.search(merged));
        self.enqueue(merged);
    }
}
