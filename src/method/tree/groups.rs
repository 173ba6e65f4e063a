//! Groups of samples as the leaves of a tree, for data without allele frequencies.

use ndarray::ArrayView2;

use crate::{
    data::{
        Distances, Groups,
        labels::{group_sums, members},
    },
    method::profiles::Profiles,
};

/// The mean of each group's rows, over those that are not missing.
pub(super) fn mean_profiles(rows: ArrayView2<f64>, weights: Option<&[f64]>, groups: &Groups) -> Profiles {
    let [sums, counts] = group_sums(rows, &groups.labels, groups.names.len());
    Profiles::new(groups.names.clone(), (sums / counts).view(), weights)
}

/// The mean distance from the samples of each group to those of each other.
pub(super) fn mean_distances(distances: &Distances, groups: &Groups) -> Distances {
    let members = members(&groups.labels, groups.names.len());
    Distances::from_fn(groups.names.clone(), |a, b| {
        let pairs = members[a].iter().flat_map(|&i| members[b].iter().map(move |&j| distances.get(i, j)));
        (pairs.map(f64::from).sum::<f64>() / (members[a].len() * members[b].len()) as f64) as f32
    })
}
