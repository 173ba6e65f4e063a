//! Families, and the samples to fit on.

use petgraph::unionfind::UnionFind;

use super::{SampleVariance, counts::spaced, variance::MAX_DRIFT};
use crate::data::{Kinship, RelatedPair, labels, pick, stats::median};

/// The fewest samples that axes are fitted on in place of everyone.
pub(super) const MIN_UNRELATED: usize = 10;

/// So many members stand for a family that is a population: enough to be a cluster, and too few to outweigh the rest.
const REPRESENTATIVES: usize = 5;

impl Kinship {
    /// Every sample but the duplicates: one of each clone stays.
    pub fn one_of_each_clone(&self) -> Vec<bool> {
        let duplicates = self.pairs.iter().filter(|pair| pair.kinship > RelatedPair::DUPLICATE);
        choose(&vec![true; self.samples.len()], &duplicates.copied().collect::<Vec<_>>())
    }

    /// The groups that chains of related pairs make, the largest first.
    pub fn families(&self) -> Vec<Vec<usize>> {
        let mut sets = UnionFind::new(self.samples.len());
        for pair in &self.pairs {
            sets.union(pair.samples[0], pair.samples[1]);
        }
        let mut groups = labels::members(&sets.into_labeling(), self.samples.len());
        groups.retain(|group| group.len() > 1);
        pick(&groups, &labels::largest_first(&groups))
    }
}

/// Takes samples greedily, those with the fewest relatives first: both parents rather than their child.
pub(super) fn choose(eligible: &[bool], pairs: &[RelatedPair]) -> Vec<bool> {
    let samples = eligible.len();
    let mut relatives = vec![Vec::new(); samples];
    for &RelatedPair { samples: [a, b], .. } in pairs {
        relatives[a].push(b);
        relatives[b].push(a);
    }
    let mut order: Vec<usize> = (0..samples).collect();
    order.sort_by_key(|&sample| relatives[sample].len());
    let mut taken = vec![false; samples];
    for sample in order {
        taken[sample] = eligible[sample] && !relatives[sample].iter().any(|&relative| taken[relative]);
    }
    taken
}

pub(super) fn count(chosen: &[bool]) -> usize {
    chosen.iter().filter(|&&is_chosen| is_chosen).count()
}

/// The `chosen` samples, less one of each `suspected` pair. If that leaves under a third of them,
/// what looked like families are the populations, and all stay.
pub(super) fn thinned(chosen: Vec<bool>, suspected: &[RelatedPair]) -> Vec<bool> {
    let fewer = choose(&chosen, suspected);
    if count(&fewer) >= count(&chosen).div_ceil(3).max(MIN_UNRELATED) { fewer } else { chosen }
}

/// Takes a few members of each isolated family back into the fit. A family with much less
/// heterozygosity than its distance from others predicts, which is an inbreeding coefficient over
/// `isolated`, is all that was sampled of its population, as a clonal lineage is.
pub(super) fn represent_isolated_families(
    kinship: &mut Kinship,
    variances: &[SampleVariance],
    isolated: f64,
) {
    for family in kinship.families().into_iter().filter(|family| family.len() >= REPRESENTATIVES) {
        let own = median(family.iter().map(|&sample| variances[sample].inbreeding));
        if (isolated..MAX_DRIFT).contains(&own) {
            let (fitted, aside): (Vec<usize>, Vec<usize>) =
                family.iter().partition(|&&sample| kinship.unrelated[sample]);
            for place in spaced(aside.len(), REPRESENTATIVES.saturating_sub(fitted.len())) {
                kinship.unrelated[aside[place]] = true;
            }
        }
    }
}
