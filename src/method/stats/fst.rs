//! Fst between each two groups.

use serde::{Deserialize, Serialize};

use super::{Estimate, GroupCalls, Sampling, equal_blocks, estimate::Jackknife, pairs_in_tiles};
use crate::{
    Progress,
    data::Distances,
    kernel::stats::{hudson, weir_cockerham},
};

/// Sums that need no standard error are cut only to share them among threads.
const TASKS: usize = 16;

/// How far apart two groups are.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Differentiation {
    /// Hudson's Fst, as a ratio of sums (Bhatia et al. 2013). It may be negative.
    pub fst: Estimate,
    /// Weir and Cockerham's (1984) estimate.
    pub weir_cockerham: f64,
    /// The mean squared difference of their allele frequencies, less what sampling adds.
    pub f2: f64,
    /// The variants at which both have calls enough for `fst`.
    pub variants: usize,
}

/// Where two different groups are in a lower triangle by rows.
pub(super) fn place_of_pair(a: usize, b: usize) -> usize {
    Distances::pairs(a.max(b)) + a.min(b)
}

/// The lower triangle of pairs, by rows.
pub(super) fn differentiation(
    calls: &mut GroupCalls,
    jackknife: &Jackknife,
    progress: &dyn Progress,
) -> Vec<Differentiation> {
    let blocks = &jackknife.blocks;
    let pairs = pairs_in_tiles(calls.groups());
    let place = |[a, b]: [u32; 2]| place_of_pair(a as usize, b as usize);
    let unknown =
        Differentiation { fst: Estimate::UNKNOWN, weir_cockerham: f64::NAN, f2: f64::NAN, variants: 0 };
    let mut all = vec![unknown; pairs.len()];
    calls.sum(hudson, &pairs, blocks, progress, |pairs, sums| {
        let (fst, f2, variants) =
            (jackknife.ratios(sums.of_term(0), sums.of_term(1)), sums.totals(0), sums.totals(2));
        for (i, &pair) in pairs.iter().enumerate() {
            let (f2, variants) = (f2[i] / variants[i], variants[i] as usize);
            all[place(pair)] = Differentiation { fst: fst[i], f2, variants, ..unknown };
        }
    });

    // Weir and Cockerham's analysis of variance is of samples, lone ones too.
    let of_samples = vec![Sampling::Samples; calls.groups()];
    let usual = std::mem::replace(&mut calls.sampling, of_samples);
    let tasks = equal_blocks(calls.genotypes.variants().len(), TASKS);
    calls.sum(weir_cockerham, &pairs, &tasks, progress, |pairs, sums| {
        for ((&pair, between), total) in pairs.iter().zip(sums.totals(0)).zip(sums.totals(1)) {
            all[place(pair)].weir_cockerham = between / total;
        }
    });
    calls.sampling = usual;
    all
}
