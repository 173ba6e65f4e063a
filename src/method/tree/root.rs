//! Moving the root of a tree, and cutting a tree by the paths within its clades.

use crate::data::{Dendrogram, Merge, Node, Tree};

/// A point on the branch above `node`, `height` away from it.
#[derive(Clone, Copy)]
struct Point {
    node: usize,
    height: f64,
}

/// The tree rooted halfway along its longest path.
pub fn root_at_midpoint(tree: &Tree) -> Tree {
    root_at(tree, midpoint(tree))
}

/// The tree rooted halfway along the branch that best parts the leaves marked in `outgroup` from the
/// others, and the number of leaves that this leaves on the wrong side.
pub fn root_at_outgroup(tree: &Tree, outgroup: &[bool]) -> (Tree, usize) {
    let marked = tree.fold_up(|leaf| usize::from(outgroup[leaf]), |a, b| a + b);
    let sizes = tree.fold_up(|_| 1, |a, b| a + b);
    let misplaced = |node: usize| {
        let if_below = marked[tree.root()] - marked[node] + sizes[node] - marked[node];
        if_below.min(tree.names.len() - if_below)
    };
    let node = (0..tree.root()).min_by_key(|&node| misplaced(node)).expect("a tree has a branch");
    let mut rooted = root_at(tree, Point { node, height: 0.0 });
    let sides = rooted.nodes[rooted.root()].children.clone();
    let length: f64 = sides.iter().map(|&side| rooted.nodes[side].length).sum();
    sides.iter().for_each(|&side| rooted.nodes[side].length = length / 2.0);
    (rooted, misplaced(node))
}

/// The same unrooted tree, starting from the inner node nearest its midpoint, which draws best.
pub fn hang_from_centre(tree: &Tree) -> Tree {
    let Point { node, height } = midpoint(tree);
    let is_nearer = node >= tree.names.len() && height < tree.nodes[node].length / 2.0;
    let top = if is_nearer { node } else { tree.parents()[node] };
    Tree { rooted: false, ..hang(tree, &neighbours(tree), top) }
}

/// The merges of a rooted tree, each as high as the longest path between two leaves under it.
pub(super) fn by_diameter(tree: &Tree) -> Dendrogram {
    let depths = depths(tree);
    let through = |node: usize| depth_through(tree, &depths, node);
    let merge = |node: &Node| {
        let [left, right] = node.children[..] else { unreachable!("a rooted tree is binary") };
        Merge { left, right, height: through(left) + through(right) }
    };
    Dendrogram { merges: tree.nodes[tree.names.len()..].iter().map(merge).collect() }
}

/// The longest path from each node down to a leaf.
fn depths(tree: &Tree) -> Vec<f64> {
    let mut depths = Vec::with_capacity(tree.nodes.len());
    for node in &tree.nodes {
        let paths = node.children.iter().map(|&child| depth_through(tree, &depths, child));
        depths.push(paths.fold(0.0, f64::max));
    }
    depths
}

/// The longest path from a node's parent down through it. A negative branch counts as nothing.
fn depth_through(tree: &Tree, depths: &[f64], node: usize) -> f64 {
    depths[node] + tree.nodes[node].length.max(0.0)
}

fn midpoint(tree: &Tree) -> Point {
    let depths = depths(tree);
    let through = |node: usize| depth_through(tree, &depths, node);
    let deepest_first = |node: &Node| {
        let mut children = node.children.clone();
        children.sort_by(|&a, &b| through(b).total_cmp(&through(a)));
        children
    };
    let forks = tree.nodes[tree.names.len()..].iter().map(deepest_first);
    let paths = forks.map(|children| (children[0], through(children[0]) + through(children[1])));
    let (mut node, longest) = paths.max_by(|a, b| a.1.total_cmp(&b.1)).expect("a tree has a fork");
    while depths[node] > longest / 2.0 {
        node = deepest_first(&tree.nodes[node])[0];
    }
    Point { node, height: longest / 2.0 - depths[node] }
}

/// Each node's neighbours, with the lengths of the branches to them.
type Neighbours = Vec<Vec<(usize, f64)>>;

fn neighbours(tree: &Tree) -> Neighbours {
    let mut neighbours = vec![Vec::new(); tree.nodes.len()];
    for (child, &parent) in tree.parents().iter().enumerate() {
        neighbours[child].push((parent, tree.nodes[child].length));
        neighbours[parent].push((child, tree.nodes[child].length));
    }
    neighbours
}

fn root_at(tree: &Tree, Point { node, height }: Point) -> Tree {
    let mut neighbours = neighbours(tree);
    let (root, parent) = (neighbours.len(), tree.parents()[node]);
    let ends = [(node, height), (parent, tree.nodes[node].length - height)];
    for ((end, length), other) in ends.into_iter().zip([parent, node]) {
        neighbours[end].retain(|&(neighbour, _)| neighbour != other);
        neighbours[end].push((root, length));
    }
    neighbours.push(ends.to_vec());
    hang(tree, &neighbours, root)
}

/// The tree as seen from `top`, with smaller clades first and without a former root that no longer
/// forks.
fn hang(tree: &Tree, neighbours: &Neighbours, top: usize) -> Tree {
    let leaves = tree.names.len();
    let mut visits = vec![(top, usize::MAX, 0.0)];
    for visit in 0..neighbours.len() {
        let (node, parent, _) = visits[visit];
        let below = neighbours[node].iter().filter(|&&(next, _)| next != parent);
        visits.extend(below.map(|&(next, length)| (next, node, length)));
    }

    let mut nodes = vec![Node::default(); leaves];
    // Each old node's size, first leaf and new number.
    let mut clades = vec![(1, 0, 0); neighbours.len()];
    for &(node, parent, length) in visits.iter().rev() {
        let below = neighbours[node].iter().filter(|&&(next, _)| next != parent);
        let mut below: Vec<(usize, usize, usize)> = below.map(|&(next, _)| clades[next]).collect();
        below.sort_unstable();
        clades[node] = match below[..] {
            [] => (1, node, node),
            [only] => only,
            _ => {
                nodes.push(Node { children: below.iter().map(|clade| clade.2).collect(), ..Node::default() });
                let first = below.iter().fold(leaves, |first, clade| first.min(clade.1));
                (below.iter().map(|clade| clade.0).sum(), first, nodes.len() - 1)
            }
        };
        nodes[clades[node].2].length += length;
    }
    Tree { names: tree.names.clone(), nodes, rooted: true, leaves: tree.leaves }
}
