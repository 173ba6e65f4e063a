//! The fast algorithms against naive ones, and against trees that are known.

use std::collections::BTreeSet;

use proptest::{collection::vec, prelude::*, sample::Index};

use super::{nj::TIE, *};
use crate::{
    Silent,
    data::{Dendrogram, Distances, Leaves, Merge, Tree},
    kernel::tree::seeded,
};

const LINKAGES: [Linkage; 6] = [
    Linkage::Average,
    Linkage::Weighted,
    Linkage::Single,
    Linkage::Complete,
    Linkage::Ward,
    Linkage::Centroid,
];

fn names(items: usize) -> Vec<String> {
    (0..items).map(|item| format!("t{item}")).collect()
}

/// Matrices of a few whole numbers, full of ties; of city blocks between points that repeat; and
/// of almost any numbers.
fn matrices() -> impl Strategy<Value = Distances> {
    let of_cells = |values: u16| {
        (2..48usize).prop_flat_map(move |items| {
            let cells = vec((0..values).prop_map(f32::from), Distances::pairs(items));
            cells.prop_map(move |lower| Distances { names: names(items), lower })
        })
    };
    let of_points = vec(0u8..32, 2..48).prop_map(|points| {
        Distances::from_fn(names(points.len()), |i, j| (points[i] ^ points[j]).count_ones() as f32)
    });
    prop_oneof![of_cells(3), of_points, of_cells(60_000)]
}

/// Any shape of tree, with rising heights.
fn dendrograms() -> impl Strategy<Value = Dendrogram> {
    vec((any::<[Index; 2]>(), 1u8..20), 1..60).prop_map(|steps| {
        let items = steps.len() + 1;
        let (mut open, mut height): (Vec<usize>, f64) = ((0..items).collect(), 0.0);
        let merge = |(step, (picks, rise)): (usize, ([Index; 2], u8))| {
            let [left, right] = picks.map(|pick| open.swap_remove(pick.index(open.len())));
            open.push(items + step);
            height += f64::from(rise);
            Merge { left, right, height }
        };
        Dendrogram { merges: steps.into_iter().enumerate().map(merge).collect() }
    })
}

/// Any shape of tree, with any branch lengths.
fn additive_trees() -> impl Strategy<Value = Tree> {
    (dendrograms(), vec(1u8..100, 120)).prop_map(|(shape, lengths)| {
        let mut tree = shape.to_tree(names(shape.items()), Leaves::Samples);
        tree.nodes.iter_mut().zip(lengths).for_each(|(node, length)| node.length = f64::from(length) / 7.0);
        tree
    })
}

/// Each leaf's distance to the root.
fn depths(tree: &Tree) -> Vec<f64> {
    let mut depths = vec![0.0; tree.nodes.len()];
    for (node, &parent) in tree.parents().iter().enumerate().rev() {
        depths[node] = depths[parent] + tree.nodes[node].length;
    }
    depths.truncate(tree.names.len());
    depths
}

fn paths(tree: &Tree) -> Distances {
    let parents = tree.parents();
    Distances::from_fn(tree.names.clone(), |mut a, mut b| {
        let mut length = 0.0;
        while a != b {
            let lower = if a < b { &mut a } else { &mut b };
            length += tree.nodes[*lower].length;
            *lower = parents[*lower];
        }
        length as f32
    })
}

/// With branches of positive length, equal paths mean equal unrooted trees.
fn same_paths(a: &Tree, b: &Tree) -> bool {
    paths(a).lower.iter().zip(paths(b).lower).all(|(a, b)| (a - b).abs() < 1e-3)
}

/// A square matrix with room for every node that joining will make.
fn square(distances: &Distances) -> Vec<Vec<f64>> {
    let items = distances.names.len();
    let cell = |i: usize, j: usize| if i.max(j) < items { distances.get(i, j).into() } else { 0.0 };
    (0..2 * items).map(|i| (0..2 * items).map(|j| cell(i, j)).collect()).collect()
}

/// The first pair `[older, newer]` with the least score.
fn first_least(open: &[usize], score: impl Fn(usize, usize) -> f64) -> [usize; 2] {
    let pairs = open.iter().enumerate().flat_map(|(place, &i)| open[..place].iter().map(move |&j| [j, i]));
    pairs.reduce(|best, [j, i]| if score(j, i) < score(best[0], best[1]) { [j, i] } else { best }).unwrap()
}

fn naive_linkage(distances: &Distances, linkage: Linkage) -> Dendrogram {
    let items = distances.names.len();
    let (mut d, mut open, mut sizes) = (square(distances), Vec::from_iter(0..items), vec![1.0; items]);
    let merge = |new: usize| {
        let [a, b] = first_least(&open, |j, i| d[i][j]);
        open.retain(|&k| k != a && k != b);
        for &k in &open {
            let to = [d[a][k] as f32, d[b][k] as f32];
            d[new][k] = linkage.update(to, sizes[k], [sizes[a], sizes[b]], d[a][b]).into();
            d[k][new] = d[new][k];
        }
        open.push(new);
        sizes.push(sizes[a] + sizes[b]);
        Merge { left: a, right: b, height: d[a][b] }
    };
    Dendrogram { merges: (items..2 * items - 1).map(merge).collect() }
}

/// The pairs that are joined, in order.
fn naive_joining(distances: &Distances, joining: Joining) -> Vec<Vec<usize>> {
    let items = distances.names.len();
    let (mut d, mut v, mut open) = (square(distances), square(distances), Vec::from_iter(0..items));
    let mut scale = 0.0;
    let join = |new: usize| {
        let others = (open.len() - 2) as f64;
        let u: Vec<f64> =
            d.iter().map(|row| open.iter().map(|&k| row[k]).sum::<f64>() * others.recip()).collect();
        if new == items {
            scale = u.iter().copied().fold(0.0, f64::max);
        }
        let bonus = |i: usize| if i >= items && i == new - 1 { TIE * scale } else { 0.0 };
        let [a, b] = first_least(&open, |j, i| d[i][j] - u[j] - u[i] - bonus(i));
        open.retain(|&k| k != a && k != b);
        let lean = open.iter().map(|&k| v[b][k] - v[a][k]).sum::<f64>() / (2.0 * others * v[a][b]);
        let share = if joining == Joining::Nj || v[a][b] == 0.0 { 0.5 } else { (0.5 + lean).clamp(0.0, 1.0) };
        let shifts = [d[a][b] / 2.0 + (share - 0.5) * (u[a] - u[b]), share * (1.0 - share) * v[a][b]];
        for (matrix, shift) in [&mut d, &mut v].into_iter().zip(shifts) {
            for &k in &open {
                matrix[new][k] =
                    ((share * matrix[a][k] + (1.0 - share) * matrix[b][k] - shift) as f32).into();
                matrix[k][new] = matrix[new][k];
            }
        }
        open.push(new);
        vec![a, b]
    };
    (items..(2 * items).saturating_sub(3)).map(join).collect()
}

/// Every cluster of two or more, with its diameter.
fn naive_diana(distances: &Distances) -> BTreeSet<(Vec<usize>, u32)> {
    let sum = |i: usize, set: &[usize]| set.iter().map(|&j| f64::from(distances.get(i, j))).sum::<f64>();
    let (mut clusters, mut pending) = (BTreeSet::new(), vec![Vec::from_iter(0..distances.names.len())]);
    while let Some(mut rest) = pending.pop() {
        let within = rest.iter().flat_map(|&i| rest.iter().map(move |&j| distances.get(i, j) as u32));
        clusters.insert((rest.clone(), within.max().unwrap()));
        let mut splinter = Vec::new();
        while rest.len() > 1 {
            let gain = |i| {
                sum(i, &rest) / (rest.len() - 1) as f64 - sum(i, &splinter) / splinter.len().max(1) as f64
            };
            let keenest =
                rest.iter().copied().reduce(|best, i| if gain(i) > gain(best) { i } else { best }).unwrap();
            if gain(keenest) <= 0.0 && !splinter.is_empty() {
                break;
            }
            rest.retain(|&i| i != keenest);
            splinter.push(keenest);
        }
        splinter.sort_unstable();
        pending.extend([splinter, rest].into_iter().filter(|part| part.len() > 1));
    }
    clusters
}

proptest! {
    #![proptest_config(seeded(192))]

    #[test]
    fn each_linkage_equals_the_naive_one_ties_included(distances in matrices()) {
        for method in LINKAGES {
            prop_assert_eq!(linkage(&distances, method, &Silent)?, naive_linkage(&distances, method));
        }
    }

    #[test]
    fn joining_equals_the_naive_one_ties_included(distances in matrices()) {
        for joining in [Joining::Nj, Joining::Bionj] {
            let tree = neighbour_joining(&distances, joining, &Silent)?;
            let joins = tree.nodes[tree.names.len()..tree.root()].iter().map(|node| node.children.clone());
            prop_assert_eq!(joins.collect::<Vec<_>>(), naive_joining(&distances, joining));
        }
    }

    #[test]
    fn diana_equals_the_naive_one_ties_included(distances in matrices()) {
        let mut members: Vec<Vec<usize>> = (0..distances.names.len()).map(|item| vec![item]).collect();
        let mut clusters = BTreeSet::new();
        for Merge { left, right, height } in diana(&distances, &Silent)?.merges {
            let mut both = [&members[left][..], &members[right]].concat();
            both.sort_unstable();
            clusters.insert((both.clone(), height as u32));
            members.push(both);
        }
        prop_assert_eq!(clusters, naive_diana(&distances));
    }

    #[test]
    fn joining_recovers_any_additive_tree(tree in additive_trees()) {
        for joining in [Joining::Nj, Joining::Bionj] {
            prop_assert!(same_paths(&neighbour_joining(&paths(&tree), joining, &Silent)?, &tree));
        }
    }

    #[test]
    fn upgma_recovers_any_ultrametric_tree(merges in dendrograms()) {
        let distances = paths(&merges.to_tree(names(merges.items()), Leaves::Samples));
        let found = linkage(&distances, Linkage::Average, &Silent)?;
        let sorted = |merge: &Merge| (merge.left.min(merge.right), merge.left.max(merge.right), merge.height);
        prop_assert!(found.merges.iter().map(sorted).eq(merges.merges.iter().map(sorted)));
    }

    #[test]
    fn the_midpoint_halves_the_longest_path(tree in additive_trees()) {
        let rooted = root_at_midpoint(&tree);
        prop_assert!(same_paths(&rooted, &tree) && same_paths(&hang_from_centre(&tree), &tree));
        let longest = paths(&tree).lower.into_iter().fold(0.0, f32::max);
        let deepest = depths(&rooted).into_iter().fold(0.0, f64::max);
        prop_assert!((2.0 * deepest - f64::from(longest)).abs() < 1e-3);
    }

    #[test]
    fn any_clade_can_be_the_outgroup(tree in additive_trees(), pick: Index) {
        let leaves_under = |tree: &Tree| tree.fold_up(|leaf| 1u64 << leaf, |a, b| a | b);
        let clade = leaves_under(&tree)[pick.index(tree.root())];
        let marked: Vec<bool> = (0..tree.names.len()).map(|leaf| clade >> leaf & 1 == 1).collect();
        let (rooted, misplaced) = root_at_outgroup(&root_at_midpoint(&tree), &marked);
        prop_assert!(misplaced == 0 && same_paths(&rooted, &tree));
        prop_assert!(rooted.nodes[rooted.root()].children.iter().any(|&side| leaves_under(&rooted)[side] == clade));
    }
}
