//! Agglomerative clustering, by the generic algorithm of Müllner (2011).
//!
//! Each cluster waits in a queue under a lower bound on the distance to its nearest neighbour, and is
//! measured again only when that bound is the least of all. So the merges are those of the naive
//! method, in the same order, even where heights fall. The measuring is left to [`Clusters`].

mod lance_williams;
pub(crate) mod triangle;

use std::{cmp::Ordering, collections::BinaryHeap};

pub use lance_williams::{Linkage, linkage};

use crate::{
    Progress,
    data::{Dendrogram, Merge},
};

/// A way to measure clusters, which are numbered as in a [`Dendrogram`].
pub(crate) trait Clusters {
    /// Called before each cluster leaves the queue, to add any that were held back.
    fn top_up(&mut self, _forest: &mut Forest) {}

    /// The nearest neighbour of a live cluster and its distance, if that is no more than the bound.
    /// Otherwise it queues the cluster again under a better bound.
    fn confirm(&mut self, first: Queued, forest: &mut Forest) -> Option<(usize, f64)>;

    /// Measures and queues `merged`, the cluster that `merge` has just made.
    fn merge(&mut self, merge: Merge, merged: usize, forest: &mut Forest);
}

/// Merges the nearest two clusters until one is left. `forest` holds the items, queued.
pub(crate) fn agglomerate(
    mut clusters: impl Clusters,
    mut forest: Forest,
    progress: &dyn Progress,
) -> Dendrogram {
    let items = forest.parents.len();
    let mut merges = Vec::with_capacity(items - 1);
    while merges.len() + 1 < items {
        clusters.top_up(&mut forest);
        let first = forest.queue.pop().expect("two clusters are left");
        if forest.is_live(first.cluster)
            && let Some((other, height)) = clusters.confirm(first, &mut forest)
        {
            let (left, right, merged) =
                (other.min(first.cluster), other.max(first.cluster), forest.parents.len());
            (forest.parents[left], forest.parents[right]) = (merged, merged);
            forest.parents.push(merged);
            clusters.merge(Merge { left, right, height }, merged, &mut forest);
            merges.push(Merge { left, right, height });
            progress.advance(1);
        }
    }
    Dendrogram { merges }
}

/// The clusters so far, and their queue.
pub(crate) struct Forest {
    /// For each cluster, one that it has become part of, or itself.
    parents: Vec<usize>,
    queue: BinaryHeap<Queued>,
}

impl Forest {
    pub fn new(items: usize) -> Self {
        Self { parents: (0..items).collect(), queue: BinaryHeap::new() }
    }

    /// Whether a cluster is yet to be merged.
    pub fn is_live(&self, cluster: usize) -> bool {
        self.parents[cluster] == cluster
    }

    /// The live cluster that holds this one.
    pub fn root(&mut self, mut cluster: usize) -> usize {
        while !self.is_live(cluster) {
            self.parents[cluster] = self.parents[self.parents[cluster]];
            cluster = self.parents[cluster];
        }
        cluster
    }

    /// An infinite bound means that the cluster has no neighbour to offer, and leaves it out.
    pub fn enqueue(&mut self, cluster: usize, bound: f64) {
        self.queue.extend(bound.is_finite().then_some(Queued { bound, cluster }));
    }

    pub fn least_bound(&self) -> Option<f64> {
        self.queue.peek().map(|first| first.bound)
    }
}

/// A cluster and its bound. The least bound, and then the oldest cluster, is first out of a heap.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Queued {
    pub bound: f64,
    pub cluster: usize,
}

impl Eq for Queued {}

impl Ord for Queued {
    fn cmp(&self, other: &Self) -> Ordering {
        other.bound.total_cmp(&self.bound).then(other.cluster.cmp(&self.cluster))
    }
}

impl PartialOrd for Queued {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
