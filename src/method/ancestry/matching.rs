//! Which ancestries of one fit are those of another.

use ndarray::{Array2, ArrayView2, Axis};

/// Two fits differ if some ancestry of one is less correlated than this with its like in the other.
const MIN_CORRELATION: f32 = 0.9;

/// The cosine of the angle between each column of `a` and each of `b`.
fn cosines(a: ArrayView2<f32>, b: ArrayView2<f32>) -> Array2<f32> {
    let lengths = |of: ArrayView2<f32>| of.pow2().sum_axis(Axis(0)).sqrt();
    a.t().dot(&b) / lengths(a).insert_axis(Axis(1)) / lengths(b)
}

/// The order of the columns of `fractions` that puts each where its like is in `known`, which may
/// have fewer. Those left over follow, largest first.
pub(super) fn order(known: ArrayView2<f32>, fractions: ArrayView2<f32>) -> Vec<usize> {
    let cosines = cosines(known, fractions);
    let mut pairs: Vec<_> = cosines.indexed_iter().collect();
    pairs.sort_by(|a, b| b.1.total_cmp(a.1));
    let mut matches = vec![None; known.ncols()];
    for ((old, new), _) in pairs {
        if matches[old].is_none() && !matches.contains(&Some(new)) {
            matches[old] = Some(new);
        }
    }
    let sizes = fractions.sum_axis(Axis(0));
    let mut rest: Vec<usize> = (0..sizes.len()).filter(|&new| !matches.contains(&Some(new))).collect();
    rest.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
    matches.into_iter().flatten().chain(rest).collect()
}

/// Whether two fits for one K have other ancestries, and not just in another order.
pub(super) fn differ(a: ArrayView2<f32>, b: ArrayView2<f32>) -> bool {
    let centred = |of: ArrayView2<f32>| &of - of.sum_axis(Axis(0)) / of.nrows() as f32;
    let correlations = cosines(centred(a).view(), centred(b).view());
    order(a, b).into_iter().enumerate().any(|pair| correlations[pair] < MIN_CORRELATION)
}

#[test]
fn a_divided_ancestry_leaves_its_number_to_the_larger_part() {
    let of = |labels: [usize; 4], k| {
        Array2::from_shape_fn((4, k), |(row, column)| f32::from(labels[row] == column))
    };
    let three = of([0, 2, 2, 1], 3);
    assert_eq!(order(of([0, 0, 0, 1], 2).view(), three.view()), [2, 1, 0]);
    assert!(!differ(three.view(), of([1, 0, 0, 2], 3).view()));
    assert!(differ(three.view(), of([0, 0, 2, 1], 3).view()));
}
