//! Exact average linkage without a distance matrix.
//!
//! The mean correlation between two clusters is the dot product of their mean standardised rows.
//! Each cluster keeps a short list of neighbours and a ceiling on its similarity to all the rest.
//! A merge only averages similarities, so ceilings stay true, and the best entry of a list is the
//! nearest cluster for as long as it is above the ceiling. Clusters whose lists fall below it are
//! searched again in batches, as one matrix product. The queue holds similarities negated.

use std::collections::BTreeSet;

use ndarray::Array2;

use super::{neighbours::Rows, shortlist::Shortlist};
use crate::{
    Progress,
    data::{Dendrogram, Merge},
    kernel::{Width, profiles::dot},
    method::agglomerate::{Clusters, Forest, Queued, agglomerate},
};

/// Similarities this close are ties, since a product depends on the order of its sums.
const ROUNDING: f32 = 2e-7;

pub fn average_linkage(units: Array2<f32>, progress: &dyn Progress) -> Dendrogram {
    let items = units.nrows();
    let means = Rows::new(units);
    let lists = means.all_neighbours(progress);
    let clusters = (0..items).map(|row| MeanRow { row, size: 1.0, ..MeanRow::default() }).collect();
    let mut clusters = MeanRows { means, clusters, unlisted: BTreeSet::new(), merged_since_search: 0 };
    let mut forest = Forest::new(items);
    for (item, list) in lists.into_iter().enumerate() {
        clusters.set_list(item, list, f32::NEG_INFINITY, &mut forest);
    }
    progress.start(items as u64 - 1);
    let (mut tree, mut highest) = (agglomerate(clusters, forest, progress), 0.0_f64);
    // Only rounding could make a height fall.
    for merge in &mut tree.merges {
        highest = highest.max(merge.height);
        merge.height = highest;
    }
    tree
}

/// What is kept for one cluster.
#[derive(Clone, Default)]
struct MeanRow {
    row: usize,
    size: f32,
    list: Shortlist,
    /// The greatest similarity to any cluster that holds none of the listed ones.
    ceiling: f32,
}

struct MeanRows {
    /// The live clusters' mean rows.
    means: Rows,
    clusters: Vec<MeanRow>,
    /// Clusters that are held back from the queue until they are searched, under their ceilings.
    unlisted: BTreeSet<Queued>,
    merged_since_search: usize,
}

impl MeanRows {
    fn mean(&self, cluster: usize) -> &[f32] {
        self.means.get(self.clusters[cluster].row)
    }

    /// Queues the cluster if its new list names its nearest neighbour, and else holds it for a search.
    fn set_list(&mut self, cluster: usize, list: Shortlist, ceiling: f32, forest: &mut Forest) {
        let ceiling = ceiling.max(list.floor());
        (self.clusters[cluster].list, self.clusters[cluster].ceiling) = (list, ceiling);
        match list.entries().next() {
            Some((best, _)) if best + ROUNDING >= ceiling => forest.enqueue(cluster, (-best).into()),
            _ => drop(self.unlisted.insert(Queued { bound: (-ceiling).into(), cluster })),
        }
    }

    /// Makes the list of `cluster` from the live clusters that hold the neighbours of `sources`.
    fn relist(&mut self, cluster: usize, sources: &[usize], ceiling: f32, forest: &mut Forest) {
        let entries = sources.iter().flat_map(|&source| self.clusters[source].list.entries());
        let mut neighbours: Vec<usize> = entries.map(|(_, neighbour)| forest.root(neighbour)).collect();
        neighbours.sort_unstable();
        neighbours.dedup();
        let mut list = Shortlist::default();
        for other in neighbours.into_iter().filter(|&other| other != cluster) {
            list.offer(dot(Width::widest(), self.mean(cluster), self.mean(other)), other);
        }
        self.set_list(cluster, list, ceiling, forest);
    }

    /// Searches for the waiting clusters that may be needed soonest. The batch is in proportion to
    /// the merges that the last one allowed, so that little is wasted where lists go stale quickly.
    fn search(&mut self, forest: &mut Forest) {
        let size = (2 * std::mem::take(&mut self.merged_since_search)).clamp(32, 512);
        let batch: Vec<usize> =
            std::iter::from_fn(|| self.unlisted.pop_last()).take(size).map(|top| top.cluster).collect();
        // The old list shows that enough neighbours are this similar, so others can be skipped.
        let search =
            |&cluster: &usize| (self.clusters[cluster].row, self.clusters[cluster].list.floor() - 1e-4);
        let lists = self.means.neighbours(&Vec::from_iter(batch.iter().map(search)));
        for (cluster, list) in batch.into_iter().zip(lists) {
            self.set_list(cluster, list, f32::NEG_INFINITY, forest);
        }
    }
}

impl Clusters for MeanRows {
    /// Searches until no cluster that is held back could beat the first in the queue.
    fn top_up(&mut self, forest: &mut Forest) {
        while let Some(held) = self.unlisted.last()
            && forest.least_bound().is_none_or(|least| (held.bound as f32) < least as f32 - ROUNDING)
        {
            self.search(forest);
        }
    }

    fn confirm(&mut self, Queued { bound, cluster }: Queued, forest: &mut Forest) -> Option<(usize, f64)> {
        let nearest =
            self.clusters[cluster].list.entries().next().filter(|&(_, other)| forest.is_live(other));
        if nearest.is_none() {
            self.relist(cluster, &[cluster], self.clusters[cluster].ceiling, forest);
        }
        nearest.map(|(_, other)| (other, 1.0 + bound))
    }

    fn merge(&mut self, merge: Merge, merged: usize, forest: &mut Forest) {
        let pair = [merge.left, merge.right];
        let [a, b] = pair.map(|cluster| self.clusters[cluster].clone());
        for (cluster, ceiling) in pair.into_iter().zip([a.ceiling, b.ceiling]) {
            self.unlisted.remove(&Queued { bound: (-ceiling).into(), cluster });
        }
        let size = a.size + b.size;
        let blend = |x: f32, y: f32| (a.size * x + b.size * y) / size;
        let (row, freed) = (a.row.min(b.row), a.row.max(b.row));
        let mean: Vec<f32> =
            self.mean(pair[0]).iter().zip(self.mean(pair[1])).map(|(&x, &y)| blend(x, y)).collect();
        self.means.set(row, merged, &mean);
        self.clusters[self.means.remove(freed)].row = freed;
        self.clusters.push(MeanRow { row, size, ..MeanRow::default() });
        self.merged_since_search += 1;
        self.relist(merged, &pair, blend(a.ceiling, b.ceiling), forest);
    }
}
