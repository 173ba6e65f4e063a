//! The place of each node of a tree.

use crate::{
    data::{Node, Tree},
    report::{coloring::Coloring, draw::axes::extent},
};

/// A node, and the branch that leads to it.
#[derive(Clone, Debug)]
pub struct Branch {
    /// The root is its own parent.
    pub parent: usize,
    /// Its distance from the root.
    pub depth: f64,
    /// The depth of its farthest leaf.
    pub reach: f64,
    /// Its place across the tree, where leaf `i` in the order of display is at `i + 0.5`.
    pub position: f64,
    /// Its first leaf in that order.
    pub first: usize,
    /// How many leaves it holds.
    pub size: usize,
    pub support: Option<f64>,
}

/// A tree as it is drawn.
#[derive(Clone, Debug)]
pub struct TreeLayout {
    /// The root first, and each node before its children.
    pub branches: Vec<Branch>,
    /// The tree's leaves in the order of display.
    pub leaves: Vec<usize>,
    /// The branch of each of those.
    pub tips: Vec<usize>,
    /// The greatest depth, which is above zero.
    pub height: f64,
}

impl TreeLayout {
    pub fn new(tree: &Tree) -> Self {
        let mut layout = Self { branches: Vec::new(), leaves: Vec::new(), tips: Vec::new(), height: 0.0 };
        let mut pending = vec![(tree.root(), 0)];
        while let Some((index, parent)) = pending.pop() {
            let Node { children, length, support } = &tree.nodes[index];
            let depth = layout.branches.get(parent).map_or(0.0, |parent| parent.depth + length);
            let (branch, first) = (layout.branches.len(), layout.leaves.len());
            layout.branches.push(Branch {
                parent,
                depth,
                reach: depth,
                position: 0.0,
                first,
                size: 0,
                support: *support,
            });
            if children.is_empty() {
                layout.leaves.push(index);
                layout.tips.push(branch);
            }
            pending.extend(children.iter().rev().map(|&child| (child, branch)));
        }
        layout.settle();
        layout
    }

    /// Works from the leaves up, putting each node midway between its outer children.
    fn settle(&mut self) {
        // Centroid linkage can put a node above the root.
        let least = self.branches.iter().map(|branch| branch.depth).fold(0.0, f64::min);
        let mut outer = vec![[f64::MAX, f64::MIN]; self.branches.len()];
        for (slot, &tip) in self.tips.iter().enumerate() {
            self.branches[tip].size = 1;
            outer[tip] = [slot as f64 + 0.5; 2];
        }
        for index in (0..self.branches.len()).rev() {
            self.branches[index].position = outer[index][0].midpoint(outer[index][1]);
            let Branch { parent, position, size, reach, .. } = self.branches[index];
            if index > 0 {
                outer[parent] = [outer[parent][0].min(position), outer[parent][1].max(position)];
                self.branches[parent].size += size;
                self.branches[parent].reach = self.branches[parent].reach.max(reach);
            }
            self.branches[index].depth -= least;
            self.branches[index].reach -= least;
        }
        self.height = extent([0.0, self.branches[0].reach])[1];
    }

    /// For each branch, the level that all its leaves share, if they do. `leaves` is in the order of display.
    pub fn shared_levels(&self, leaves: &Coloring) -> Vec<Option<usize>> {
        let mut run_starts = vec![0; leaves.codes.len()];
        for slot in 1..run_starts.len() {
            run_starts[slot] =
                if leaves.codes[slot] == leaves.codes[slot - 1] { run_starts[slot - 1] } else { slot };
        }
        let shared = |branch: &Branch| {
            (run_starts[branch.first + branch.size - 1] <= branch.first).then(|| leaves.codes[branch.first])
        };
        self.branches.iter().map(shared).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Leaves;

    /// `((0:1,1:10):3,2:2,3:1)`
    fn four_leaves() -> Tree {
        let nodes: [(&[usize], f64); 6] =
            [(&[], 1.0), (&[], 10.0), (&[], 2.0), (&[], 1.0), (&[0, 1], 3.0), (&[4, 2, 3], 0.0)];
        let nodes =
            nodes.map(|(children, length)| Node { children: children.to_vec(), length, support: None });
        Tree { names: vec![String::new(); 4], nodes: nodes.into(), rooted: true, leaves: Leaves::Samples }
    }

    #[test]
    fn leaves_keep_their_order_and_their_distance_from_the_root() {
        let layout = TreeLayout::new(&four_leaves());
        let depths: Vec<f64> = layout.tips.iter().map(|&tip| layout.branches[tip].depth).collect();
        assert_eq!((layout.leaves, depths), (vec![0, 1, 2, 3], vec![4.0, 13.0, 2.0, 1.0]));
        assert_eq!((layout.height, layout.branches[0].position), (13.0, 2.25));
    }

    #[test]
    fn a_clade_takes_a_colour_only_if_all_its_leaves_have_it() {
        let leaves = Coloring::of_clusters("", vec![Some(0), Some(0), Some(1), Some(0)]);
        let levels = TreeLayout::new(&four_leaves()).shared_levels(&leaves);
        assert_eq!(levels, [None, Some(0), Some(0), Some(0), Some(1), Some(0)]);
    }
}
