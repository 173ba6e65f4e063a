//! A mixture's components, checked against the genotypes: one population may have taken two, and
//! one component may hold two populations.

use std::collections::BTreeSet;

use ndarray::{Array2, Axis, s};
use rayon::prelude::*;

use super::{
    Component, Covariance, KRange, Mixture, Points,
    gaps::touching,
    partition::Partition,
    substructure::{is_one_population, populations},
    summary::{members, most_probable},
};
use crate::data::Genotypes;

/// Joins components between which there is neither a gap nor a difference in ancestry. A mixture
/// spends such components on a population that is wider or more skewed than its model allows.
pub(super) fn join(partition: &mut Partition, points: &Points, genotypes: &Genotypes) {
    let Partition { mixture, memberships, settled, .. } = partition;
    let mut tested = BTreeSet::new();
    loop {
        let groups = members(&most_probable(memberships.view()), mixture.k());
        let pairs = touching(points.values.view(), &groups).into_iter();
        let mut pairs: Vec<_> = pairs.map(|[a, b]| ([a, b], [&groups[a][..], &groups[b]].concat())).collect();
        pairs.retain(|(_, both)| !tested.contains(both));
        let is_one = |(_, both): &(_, Vec<usize>)| is_one_population(genotypes, both);
        let Some(first) = pairs.par_iter().with_max_len(1).position_first(is_one) else { break };
        let ([kept, gone], both) = pairs.remove(first);
        tested.extend(pairs.into_iter().take(first).map(|(_, both)| both));

        let weight = mixture.components[kept].weight + mixture.components.remove(gone).weight;
        let covariance = settled.covariance.unwrap_or(Covariance::Diagonal);
        let whole = Mixture::of_groups(points.values.view(), &[both], covariance).components.remove(0);
        mixture.components[kept] = Component { weight, ..whole };
        let shares = memberships.column(gone).to_owned();
        memberships.column_mut(kept).scaled_add(1.0, &shares);
        memberships.remove_index(Axis(1), gone);
    }
    settled.k = Some(KRange::only(mixture.k()));
}

/// Replaces each component that holds several populations by those. Returns, for each of the
/// clusters that result, which part of a divided component it is.
pub(super) fn divide(
    partition: &mut Partition,
    points: &Points,
    genotypes: &Genotypes,
) -> Vec<Option<usize>> {
    let Partition { mixture, memberships, settled, .. } = partition;
    let groups = members(&most_probable(memberships.view()), mixture.k());
    let found: Vec<_> =
        groups.par_iter().with_max_len(1).map(|group| populations(genotypes, group)).collect();
    let covariance = settled.covariance.unwrap_or(Covariance::Diagonal);
    let mut divided = Array2::zeros((memberships.nrows(), found.iter().map(Array2::ncols).sum()));
    let (mut components, mut origins) = (Vec::new(), Vec::new());
    for (parent, (within, group)) in found.iter().zip(&groups).enumerate() {
        let (whole, parts) = (&mixture.components[parent], within.ncols());
        let mut columns = divided.slice_mut(s![.., origins.len()..origins.len() + parts]);
        if parts == 1 {
            columns.fill(1.0);
            components.push(whole.clone());
            origins.push(None);
        } else {
            let own = points.values.select(Axis(0), group);
            let gaussians =
                Mixture::of_groups(own.view(), &members(&most_probable(within.view()), parts), covariance);
            // Samples of other components have no place on this one's own PCs.
            columns.assign(&gaussians.responsibilities(points.values.view()));
            group.iter().zip(within.rows()).for_each(|(&sample, row)| columns.row_mut(sample).assign(&row));
            let scaled = |part: Component| Component { weight: part.weight * whole.weight, ..part };
            components.extend(gaussians.components.into_iter().map(scaled));
            origins.extend((0..parts).map(Some));
        }
        columns *= &memberships.column(parent).insert_axis(Axis(1));
    }
    (*mixture, *memberships) = (Mixture { components }, divided);
    origins
}
