//! Items divided into groups by their labels.

use std::cmp::Reverse;

use ndarray::{Array2, ArrayView2};

/// The items that have each of `k` labels, in order. A label may be optional.
pub fn members(labels: &[impl Copy + Into<Option<usize>>], k: usize) -> Vec<Vec<usize>> {
    let mut groups = vec![Vec::new(); k];
    for (item, &label) in labels.iter().enumerate() {
        label.into().inspect(|&label| groups[label].push(item));
    }
    groups
}

/// The indexes of the groups from the largest down. Of two equals, the one with the earlier item is first.
pub fn largest_first(groups: &[Vec<usize>]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..groups.len()).collect();
    order.sort_by_cached_key(|&group| (Reverse(groups[group].len()), groups[group].iter().min()));
    order
}

/// The same groups, numbered from 0 in the order of [`largest_first`]. Every label is below `k`.
pub fn renumbered(labels: &[usize], k: usize) -> Vec<usize> {
    let mut numbers = vec![0; k];
    largest_first(&members(labels, k)).into_iter().zip(0..).for_each(|(old, new)| numbers[old] = new);
    super::pick(&numbers, labels)
}

/// Groups × columns: the sum of the values that are present in each group's rows, and their number.
pub fn group_sums(
    rows: ArrayView2<f64>,
    labels: &[impl Copy + Into<Option<usize>>],
    k: usize,
) -> [Array2<f64>; 2] {
    let [mut sums, mut counts] = [(); 2].map(|()| Array2::zeros((k, rows.ncols())));
    for (row, &label) in rows.rows().into_iter().zip(labels) {
        let Some(label) = label.into() else { continue };
        sums.row_mut(label).zip_mut_with(&row, |sum, x| *sum += if x.is_nan() { 0.0 } else { *x });
        counts.row_mut(label).zip_mut_with(&row, |count, x| *count += f64::from(u8::from(!x.is_nan())));
    }
    [sums, counts]
}
