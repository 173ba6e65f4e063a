//! Exact average linkage without a distance matrix.
//!
//! The mean correlation between two clusters is the dot product of their mean standardised rows.
//! Each cluster keeps a short list of neighbours and a ceiling on its similarity to all the rest.
//! A merge only averages similarities, so ceilings stay true, and a list proves its best entry the
//! nearest for as long as that is above the ceiling. Clusters whose lists no longer do are searched
//! again in batches, as one matrix product.

use std::collections::{BTreeSet, BinaryHeap};

use ndarray::Array2;

use super::{
    neighbours::Rows,
    shortlist::{Bounded, Shortlist},
};
use crate::{
    Progress,
    data::{Dendrogram, Merge},
    kernel::{Width, profiles::dot},
};

/// Similarities this close are ties, since a product depends on the order of its sums.
const ROUNDING: f32 = 2e-7;

pub fn average_linkage(units: Array2<f32>, progress: &dyn Progress) -> Dendrogram {
    let items = units.nrows();
    let means = Rows::new(units);
    let lists = means.all_neighbours(progress);
    let mut forest = Forest {
        means,
        clusters: (0..items)
            .map(|item| Cluster { row: item, parent: item, size: 1.0, ..Cluster::default() })
            .collect(),
        listed: BinaryHeap::new(),
        unlisted: BTreeSet::new(),
        merged_since_search: 0,
    };
    lists.into_iter().enumerate().for_each(|(item, list)| forest.adopt(item, list, f32::NEG_INFINITY));
    progress.start(items as u64 - 1);
    let mut height = 0.0_f64;
    let merge = |_| {
        let (similarity, pair) = forest.nearest();
        forest.merge(pair);
        progress.advance(1);
        height = height.max(1.0 - f64::from(similarity));
        Merge { left: pair[0].min(pair[1]), right: pair[0].max(pair[1]), height }
    };
    Dendrogram { merges: (1..items).map(merge).collect() }
}

#[derive(Clone, Default)]
struct Cluster {
    row: usize,
    /// A cluster that it has become part of, or itself.
    parent: usize,
    size: f32,
    list: Shortlist,
    /// No cluster that holds none of the listed ones is more similar.
    ceiling: f32,
}

struct Forest {
    /// The live clusters' mean rows.
    means: Rows,
    clusters: Vec<Cluster>,
    /// Clusters whose lists named their nearest when last looked at.
    listed: BinaryHeap<Bounded>,
    /// Clusters that wait for a search, under their ceilings.
    unlisted: BTreeSet<Bounded>,
    merged_since_search: usize,
}

impl Forest {
    fn is_live(&self, cluster: usize) -> bool {
        self.clusters[cluster].parent == cluster
    }

    fn root(&mut self, mut cluster: usize) -> usize {
        while !self.is_live(cluster) {
            self.clusters[cluster].parent = self.clusters[self.clusters[cluster].parent].parent;
            cluster = self.clusters[cluster].parent;
        }
        cluster
    }

    fn mean(&self, cluster: usize) -> &[f32] {
        self.means.get(self.clusters[cluster].row)
    }

    /// Gives a cluster its list, and a place in the queue that suits it.
    fn adopt(&mut self, cluster: usize, list: Shortlist, ceiling: f32) {
        let ceiling = ceiling.max(list.floor());
        (self.clusters[cluster].list, self.clusters[cluster].ceiling) = (list, ceiling);
        match list.entries().next() {
            Some((bound, _)) if bound + ROUNDING >= ceiling => self.listed.push(Bounded { bound, cluster }),
            _ => drop(self.unlisted.insert(Bounded { bound: ceiling, cluster })),
        }
    }

    /// Lists, for `cluster`, what has become of the neighbours of `sources`.
    fn relist(&mut self, cluster: usize, sources: &[usize], ceiling: f32) {
        let mut neighbours: Vec<usize> = sources
            .iter()
            .flat_map(|&source| self.clusters[source].list.entries().map(|entry| entry.1))
            .collect();
        neighbours.iter_mut().for_each(|neighbour| *neighbour = self.root(*neighbour));
        neighbours.sort_unstable();
        neighbours.dedup();
        let mut list = Shortlist::default();
        for other in neighbours.into_iter().filter(|&other| other != cluster) {
            list.offer(dot(Width::widest(), self.mean(cluster), self.mean(other)), other);
        }
        self.adopt(cluster, list, ceiling);
    }

    /// Searches for the waiting clusters that may be needed soonest. The batch is in proportion to
    /// the merges that the last one allowed, so that little is wasted where lists go stale quickly.
    fn search(&mut self) {
        let size = (2 * std::mem::take(&mut self.merged_since_search)).clamp(32, 512);
        let batch: Vec<usize> =
            std::iter::from_fn(|| self.unlisted.pop_last()).take(size).map(|top| top.cluster).collect();
        // A full list shows how similar the neighbours are at the least.
        let search =
            |&cluster: &usize| (self.clusters[cluster].row, self.clusters[cluster].list.floor() - 1e-4);
        let lists = self.means.neighbours(&Vec::from_iter(batch.iter().map(search)));
        batch.into_iter().zip(lists).for_each(|(cluster, list)| self.adopt(cluster, list, f32::NEG_INFINITY));
    }

    /// The most similar two clusters.
    fn nearest(&mut self) -> (f32, [usize; 2]) {
        loop {
            let best = self.listed.peek().map_or(f32::NEG_INFINITY, |top| top.bound);
            if self.unlisted.last().is_some_and(|top| top.bound > best + ROUNDING || self.listed.is_empty()) {
                self.search();
                continue;
            }
            let Bounded { bound, cluster } = self.listed.pop().expect("two clusters are left");
            let nearest = self.clusters[cluster].list.entries().next().map(|(_, other)| other);
            match nearest.filter(|&other| self.is_live(other)) {
                _ if !self.is_live(cluster) => {}
                Some(other) => return (bound, [cluster, other]),
                None => self.relist(cluster, &[cluster], self.clusters[cluster].ceiling),
            }
        }
    }

    fn merge(&mut self, pair: [usize; 2]) {
        let merged = self.clusters.len();
        let [a, b] = pair.map(|cluster| self.clusters[cluster].clone());
        for (cluster, bound) in pair.into_iter().zip([a.ceiling, b.ceiling]) {
            self.clusters[cluster].parent = merged;
            self.unlisted.remove(&Bounded { bound, cluster });
        }
        let size = a.size + b.size;
        let blend = |x: f32, y: f32| (a.size * x + b.size * y) / size;
        let (row, freed) = (a.row.min(b.row), a.row.max(b.row));
        let mean: Vec<f32> =
            self.means.get(a.row).iter().zip(self.means.get(b.row)).map(|(&x, &y)| blend(x, y)).collect();
        self.means.set(row, merged, &mean);
        self.clusters[self.means.remove(freed)].row = freed;
        self.clusters.push(Cluster { row, parent: merged, size, ..Cluster::default() });
        self.merged_since_search += 1;
        self.relist(merged, &pair, blend(a.ceiling, b.ceiling));
    }
}
