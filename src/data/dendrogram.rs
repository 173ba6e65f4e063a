use serde::{Deserialize, Serialize};

use super::{Leaves, Node, Tree, labels::renumbered};

/// The merges of a hierarchical clustering, numbered as in scipy: with `n` items, clusters
/// `0..n` are the items and merge `i` makes cluster `n + i`.
///
/// ```
/// use popscape::data::{Dendrogram, Merge};
///
/// let merges = vec![Merge { left: 1, right: 2, height: 1.0 }, Merge { left: 0, right: 3, height: 4.0 }];
/// assert_eq!(Dendrogram { merges }.cut_into(2), [1, 0, 0]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dendrogram {
    /// One fewer than the items, each after those that made its two clusters.
    pub merges: Vec<Merge>,
}

/// Two clusters that become one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Merge {
    /// The cluster that is drawn first.
    pub left: usize,
    /// The other.
    pub right: usize,
    /// The distance between them.
    pub height: f64,
}

impl Dendrogram {
    /// The number of items.
    pub fn items(&self) -> usize {
        self.merges.len() + 1
    }

    /// The tree in which each node stands at half its merge height, so that the path between two
    /// leaves is as long as the distance at which they merge. Where centroid linkage merges lower
    /// than it did before, a branch is negative.
    pub fn to_tree(&self, names: Vec<String>, leaves: Leaves) -> Tree {
        let items = self.items();
        assert_eq!(names.len(), items);
        let height = |node: usize| node.checked_sub(items).map_or(0.0, |merge| self.merges[merge].height);
        let mut nodes = vec![Node::default(); items];
        for merge in &self.merges {
            let children = vec![merge.left, merge.right];
            children.iter().for_each(|&child| nodes[child].length = (merge.height - height(child)) / 2.0);
            nodes.push(Node { children, ..Node::default() });
        }
        Tree { names, nodes, rooted: true, leaves }
    }

    /// Each item's cluster, from 0 and largest first, when there are `k` clusters (or one an item,
    /// if `k` is more than the items).
    pub fn cut_into(&self, k: usize) -> Vec<usize> {
        let peaks = self.peaks();
        let mut order: Vec<usize> = (0..peaks.len()).collect();
        order.sort_by(|&a, &b| peaks[a].total_cmp(&peaks[b]));
        let mut made = vec![false; peaks.len()];
        order.iter().take(self.items().saturating_sub(k)).for_each(|&merge| made[merge] = true);
        self.clusters(&made)
    }

    /// Each item's cluster, from 0 and largest first, when no merge above `height` is made.
    pub fn cut_at(&self, height: f64) -> Vec<usize> {
        // Heights come from `f32` distances, in which 0.1 lies above the `f64` 0.1.
        self.clusters(&self.peaks().iter().map(|&peak| peak as f32 <= height as f32).collect::<Vec<_>>())
    }

    /// The greatest height in or under each merge, which never falls towards the root.
    pub fn peaks(&self) -> Vec<f64> {
        let mut peaks = vec![f64::NEG_INFINITY; self.items()];
        for merge in &self.merges {
            peaks.push(merge.height.max(peaks[merge.left]).max(peaks[merge.right]));
        }
        peaks.split_off(self.items())
    }

    fn clusters(&self, made: &[bool]) -> Vec<usize> {
        let items = self.items();
        let mut tops: Vec<usize> = (0..items + self.merges.len()).collect();
        for (index, merge) in self.merges.iter().enumerate().rev().filter(|&(index, _)| made[index]) {
            tops[merge.left] = tops[items + index];
            tops[merge.right] = tops[items + index];
        }
        renumbered(&tops[..items], tops.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_never_splits_a_cluster_under_a_lower_merge() {
        let merges = [(0, 1, 3.0), (2, 5, 2.0), (3, 4, 2.5), (6, 7, 9.0)];
        let merges = merges.map(|(left, right, height)| Merge { left, right, height }).to_vec();
        let dendrogram = Dendrogram { merges };
        assert_eq!(dendrogram.cut_at(2.7), [1, 2, 3, 0, 0]);
        assert_eq!(dendrogram.cut_into(4), [1, 2, 3, 0, 0]);
        assert_eq!(dendrogram.cut_into(2), [0, 0, 0, 1, 1]);
        assert_eq!(dendrogram.cut_into(9), [0, 1, 2, 3, 4]);
    }
}
