//! The place of each node of a tree.

use crate::{
    data::Tree,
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

/// A tree as it is drawn. One without a root gets one halfway along its longest path.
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

/// A step in the walk out from the root.
struct Visit {
    node: usize,
    /// The node of the tree that it is reached from.
    from: usize,
    /// That node's branch in the layout.
    parent: usize,
    length: f64,
    support: Option<f64>,
}

impl TreeLayout {
    pub fn new(tree: &Tree) -> Self {
        let mut parents = vec![tree.root(); tree.nodes.len()];
        for (index, node) in tree.nodes.iter().enumerate() {
            node.children.iter().for_each(|&child| parents[child] = index);
        }
        // Crosses the branch above `lower`, in either direction.
        let cross = |lower: usize, node, from, parent| {
            let length = tree.nodes[lower].length;
            let length = if tree.rooted { length } else { length.max(0.0) };
            Visit { node, from, parent, length, support: tree.nodes[lower].support }
        };
        let mut layout = Self { branches: Vec::new(), leaves: Vec::new(), tips: Vec::new(), height: 0.0 };
        let mut pending = match midpoint(tree).filter(|_| !tree.rooted) {
            None => {
                vec![Visit { node: tree.root(), from: tree.root(), parent: 0, length: 0.0, support: None }]
            }
            Some((lower, offset)) => {
                layout.push(0, 0.0, None);
                let up = cross(lower, parents[lower], lower, 0);
                let up = Visit { length: up.length - offset, support: None, ..up };
                vec![up, Visit { length: offset, ..cross(lower, lower, parents[lower], 0) }]
            }
        };
        while let Some(Visit { node, from, parent, length, support }) = pending.pop() {
            let branch = layout.push(parent, length, support);
            if node < tree.names.len() {
                layout.leaves.push(node);
                layout.tips.push(branch);
            }
            if node != tree.root() && parents[node] != from {
                pending.push(cross(node, parents[node], node, branch));
            }
            let children = tree.nodes[node].children.iter().rev().filter(|&&child| child != from);
            pending.extend(children.map(|&child| cross(child, child, node, branch)));
        }
        layout.settle();
        layout
    }

    fn push(&mut self, parent: usize, length: f64, support: Option<f64>) -> usize {
        let depth = self.branches.get(parent).map_or(0.0, |parent| parent.depth) + length;
        let first = self.leaves.len();
        self.branches.push(Branch { parent, depth, reach: depth, position: 0.0, first, size: 0, support });
        self.branches.len() - 1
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

/// The middle of the longest path between leaves: the node below it, and how far above that it lies.
fn midpoint(tree: &Tree) -> Option<(usize, f64)> {
    let mut heights = vec![0.0; tree.nodes.len()];
    let mut deepest: Vec<Option<usize>> = vec![None; tree.nodes.len()];
    let (mut longest, mut apex) = (0.0, None);
    for (index, node) in tree.nodes.iter().enumerate() {
        for &child in &node.children {
            let height = heights[child] + tree.nodes[child].length.max(0.0);
            if deepest[index].is_some() && heights[index] + height > longest {
                (longest, apex) = (heights[index] + height, Some(index));
            }
            if deepest[index].is_none() || height > heights[index] {
                (heights[index], deepest[index]) = (height, Some(child));
            }
        }
    }
    let mut descent = std::iter::successors(deepest[apex?], |&node| deepest[node]);
    descent.find(|&node| heights[node] <= longest / 2.0).map(|node| (node, longest / 2.0 - heights[node]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Leaves, Node};

    fn tree(nodes: &[(&[usize], f64)], rooted: bool) -> Tree {
        let nodes: Vec<Node> = nodes
            .iter()
            .map(|&(children, length)| Node { children: children.to_vec(), length, support: Some(length) })
            .collect();
        let names = nodes.iter().filter(|node| node.children.is_empty()).map(|_| String::new()).collect();
        Tree { names, nodes, rooted, leaves: Leaves::Samples }
    }

    /// `((0:1,1:10):3,2:2,3:1)`
    const FOUR: &[(&[usize], f64)] =
        &[(&[], 1.0), (&[], 10.0), (&[], 2.0), (&[], 1.0), (&[0, 1], 3.0), (&[4, 2, 3], 0.0)];

    #[test]
    fn an_unrooted_tree_is_rooted_halfway_along_its_longest_path() {
        let layout = TreeLayout::new(&tree(FOUR, false));
        let depths: Vec<f64> = layout.tips.iter().map(|&tip| layout.branches[tip].depth).collect();
        assert_eq!(layout.leaves, [1, 0, 2, 3]);
        assert_eq!(depths, [7.5, 3.5, 7.5, 6.5]);
        let pair = &layout.branches[layout.branches[layout.tips[2]].parent];
        assert_eq!((pair.size, pair.support), (2, Some(3.0)), "support stays with its split");
    }

    #[test]
    fn a_rooted_tree_keeps_its_order() {
        let tree = tree(FOUR, true);
        let layout = TreeLayout::new(&tree);
        assert_eq!(layout.leaves, tree.leaf_order());
        assert_eq!((layout.height, layout.branches[0].position), (13.0, 2.25));
    }
}
