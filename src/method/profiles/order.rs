//! Turning a tree's branches so that neighbouring leaves are alike.

use std::ops::Range;

use ndarray::{Array2, Axis, s};
use rayon::prelude::*;

use super::{Metric, ProfileLinkage, Profiles};
use crate::{
    Memory, Progress, Result,
    data::{Dendrogram, Distances},
    kernel::{Width, profiles::min_plus},
};

impl Profiles {
    /// The most leaves that are put in the optimal order, whose cost grows as their cube.
    pub const MAX_ORDERED: usize = 5000;

    /// [`Self::dendrogram`], with its branches turned to give the least total distance between
    /// neighbouring leaves (Bar-Joseph, Gifford and Jaakkola 2001). Past [`Self::MAX_ORDERED`] leaves,
    /// each merge only joins its branches at their nearest ends (Gruvaeus and Wainer 1972).
    pub fn ordered_dendrogram(
        &self,
        metric: Metric,
        linkage: impl Into<ProfileLinkage>,
        memory: Memory,
        progress: &dyn Progress,
    ) -> Result<Dendrogram> {
        let (mut tree, distances) = self.link(metric, linkage.into(), memory, progress)?;
        if self.len() <= Self::MAX_ORDERED {
            memory.require(5 * self.matrix_bytes(), "the optimal order of the leaves")?;
            let distances = distances.map_or_else(|| self.distances(metric, memory, progress), Ok)?;
            order_optimally(&mut tree, &distances);
        } else {
            let prepared = self.prepare(metric);
            join_nearest_ends(&mut tree, |a, b| prepared.between(a, b));
        }
        Ok(tree)
    }
}

/// Turns the branches so that the one whose leaves have the lower mean rank comes first.
pub(super) fn follow_ranks(tree: &mut Dendrogram, ranks: &[f64]) {
    let mut totals: Vec<(f64, f64)> = ranks.iter().map(|&rank| (rank, 1.0)).collect();
    for merge in &mut tree.merges {
        let (left, right) = (totals[merge.left], totals[merge.right]);
        if left.0 / left.1 > right.0 / right.1 {
            (merge.left, merge.right) = (merge.right, merge.left);
        }
        totals.push((left.0 + right.0, left.1 + right.1));
    }
}

/// The places of each cluster's leaves in the tree's present order, and the leaf in each place.
pub(super) fn spans(tree: &Dendrogram) -> (Vec<Range<usize>>, Vec<usize>) {
    let mut spans = vec![0..1; tree.items()];
    for merge in &tree.merges {
        spans.push(0..spans[merge.left].len() + spans[merge.right].len());
    }
    for (index, merge) in tree.merges.iter().enumerate().rev() {
        let span = spans[tree.items() + index].clone();
        let middle = span.start + spans[merge.left].len();
        (spans[merge.left], spans[merge.right]) = (span.start..middle, middle..span.end);
    }
    let mut leaves = vec![0; tree.items()];
    (0..tree.items()).for_each(|leaf| leaves[spans[leaf].start] = leaf);
    (spans, leaves)
}

pub(super) fn join_nearest_ends(tree: &mut Dendrogram, distance: impl Fn(usize, usize) -> f32) {
    let items = tree.items();
    let mut ends: Vec<[usize; 2]> = (0..items).map(|leaf| [leaf; 2]).collect();
    let mut reversed = vec![false; 2 * items - 1];
    for merge in &tree.merges {
        let (left, right) = (ends[merge.left], ends[merge.right]);
        let gaps = [(1, 0), (0, 0), (1, 1), (0, 1)].map(|(a, b)| (distance(left[a], right[b]), a, b));
        let (_, a, b) = gaps.into_iter().fold(gaps[0], |best, gap| if gap.0 < best.0 { gap } else { best });
        (reversed[merge.left], reversed[merge.right]) = (a == 0, b == 1);
        ends.push([left[1 - a], right[1 - b]]);
    }
    for (index, merge) in tree.merges.iter_mut().enumerate().rev() {
        if reversed[items + index] {
            (merge.left, merge.right) = (merge.right, merge.left);
            reversed[merge.left] ^= true;
            reversed[merge.right] ^= true;
        }
    }
}

pub(super) fn order_optimally(tree: &mut Dendrogram, distances: &Distances) {
    let mut paths = Paths::new(tree, distances);
    tree.merges.iter().for_each(|merge| paths.join([merge.left, merge.right]));
    let items = tree.items();
    let Some(root) = tree.merges.last() else { return };
    let cost = |[first, last]: [usize; 2]| paths.costs[[first, last]];
    // The places of each cluster's first and last leaf, found from the root down.
    let mut ends = vec![[0; 2]; 2 * items - 1];
    ends[2 * items - 2] = cheapest(paths.spans[root.left].clone(), paths.spans[root.right].clone(), cost);
    for (index, merge) in tree.merges.iter_mut().enumerate().rev() {
        let [first, last] = ends[items + index];
        if !paths.spans[merge.left].contains(&first) {
            (merge.left, merge.right) = (merge.right, merge.left);
        }
        let through = |[a, b]: [usize; 2]| cost([first, a]) + paths.distances[[a, b]] + cost([last, b]);
        let [a, b] = cheapest(paths.far_side(merge.left, first), paths.far_side(merge.right, last), through);
        (ends[merge.left], ends[merge.right]) = ([first, a], [b, last]);
    }
}

fn cheapest(firsts: Range<usize>, seconds: Range<usize>, cost: impl Fn([usize; 2]) -> f32) -> [usize; 2] {
    let pairs = firsts.flat_map(|first| seconds.clone().map(move |second| [first, second]));
    pairs.map(|pair| (cost(pair), pair)).min_by(|a, b| a.0.total_cmp(&b.0)).expect("a cluster has leaves").1
}

/// The dynamic programme. Leaves are indexed by their places in the tree's original order, in which
/// each cluster is a range.
struct Paths {
    spans: Vec<Range<usize>>,
    /// Where each cluster's second branch begins.
    middles: Vec<usize>,
    distances: Array2<f32>,
    /// The shortest path between two leaves through all those under the node where they meet.
    costs: Array2<f32>,
}

impl Paths {
    fn new(tree: &Dendrogram, distances: &Distances) -> Self {
        let ((spans, leaves), items) = (spans(tree), tree.items());
        let middles = spans[..items].iter().chain(tree.merges.iter().map(|merge| &spans[merge.right]));
        let by_place = ndarray::Zip::from(ndarray::indices((items, items)));
        Self {
            middles: middles.map(|span| span.start).collect(),
            distances: by_place.par_map_collect(|(a, b)| distances.get(leaves[a], leaves[b])),
            costs: Array2::zeros((items, items)),
            spans,
        }
    }

    /// Where a path through `cluster` can end if it begins at `place`.
    fn far_side(&self, cluster: usize, place: usize) -> Range<usize> {
        let (span, middle) = (&self.spans[cluster], self.middles[cluster]);
        if span.len() > 1 && place >= middle { span.start..middle } else { middle..span.end }
    }

    /// Each branch of a cluster, with the far side from it.
    fn sides(&self, cluster: usize) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let (span, middle) = (&self.spans[cluster], self.middles[cluster]);
        let branches = [span.start..middle, middle..span.end].into_iter().filter(|branch| !branch.is_empty());
        branches.map(move |branch| (branch.clone(), self.far_side(cluster, branch.start)))
    }

    /// Finds the costs from every leaf of one cluster to every leaf of the other.
    fn join(&mut self, mut pair: [usize; 2]) {
        const ROWS: usize = 16;
        // The larger cluster gives the columns, along which the kernel is vectorised.
        pair.sort_by_key(|&cluster| self.spans[cluster].len());
        let ([small, large], width) = (pair, Width::widest());
        let columns = self.spans[large].clone();
        let local = |range: &Range<usize>| range.start - columns.start..range.end - columns.start;
        for (starts, exits) in self.sides(small).collect::<Vec<_>>() {
            let mut found = Array2::from_elem((starts.len(), columns.len()), f32::INFINITY);
            let within = self.costs.slice(s![starts.clone(), exits.clone()]);
            let bands = found.axis_chunks_iter_mut(Axis(0), ROWS).into_par_iter();
            bands.zip(within.axis_chunks_iter(Axis(0), ROWS)).for_each(|(mut found, within)| {
                let mut entered = found.to_owned();
                let across = self.distances.slice(s![exits.clone(), columns.clone()]);
                min_plus(width, entered.view_mut(), within, across);
                for (ends, entries) in self.sides(large) {
                    let so_far = entered.slice(s![.., local(&entries)]);
                    let onward = self.costs.slice(s![entries, ends.clone()]);
                    min_plus(width, found.slice_mut(s![.., local(&ends)]), so_far, onward);
                }
            });
            self.costs.slice_mut(s![starts.clone(), columns.clone()]).assign(&found);
            self.costs.slice_mut(s![columns.clone(), starts]).assign(&found.t());
        }
    }
}
