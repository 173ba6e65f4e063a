//! Groups of samples as the leaves of a tree, for data without allele frequencies.

use ndarray::{Array2, ArrayView2};

use crate::data::{Distances, Groups};

/// The samples of each group, in order.
pub(super) fn members(groups: &Groups) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); groups.names.len()];
    for (sample, label) in groups.labels.iter().enumerate() {
        label.inspect(|&group| members[group].push(sample));
    }
    members
}

/// Groups × columns: the mean of each group's rows, over those that are not missing.
pub(super) fn mean_profiles(rows: ArrayView2<f64>, groups: &Groups) -> Array2<f64> {
    let mut sums = Array2::<f64>::zeros((groups.names.len(), rows.ncols()));
    let mut counts = sums.clone();
    for ((sample, column), value) in rows.indexed_iter().filter(|(_, value)| !value.is_nan()) {
        if let Some(group) = groups.labels[sample] {
            sums[[group, column]] += value;
            counts[[group, column]] += 1.0;
        }
    }
    sums / counts
}

/// The mean distance from the samples of each group to those of each other.
pub(super) fn mean_distances(distances: &Distances, groups: &Groups) -> Distances {
    let members = members(groups);
    Distances::from_fn(groups.names.clone(), |a, b| {
        let pairs = members[a].iter().flat_map(|&i| members[b].iter().map(move |&j| distances.get(i, j)));
        (pairs.map(f64::from).sum::<f64>() / (members[a].len() * members[b].len()) as f64) as f32
    })
}
