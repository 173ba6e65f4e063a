//! The chance that an allele would be missed in a smaller sample of a group (Hurlbert 1971).
//!
//! Where draws are samples, the smaller sample takes one allele from each of so many different ones.

use super::{
    GroupCalls, Sampling,
    calls::{Called, Stored},
    equal_blocks,
};
use crate::{
    data::{Coding, stats::quantile},
    kernel::stats::Tally,
};

/// The most alleles to rarefy to unasked. More would cost time, and say little more of SNPs.
const MAX_USUAL_ALLELES: usize = 10;
/// The most that may be asked for.
pub(super) const MAX_ALLELES: usize = 50;

pub(super) struct Rarefaction {
    pub alleles: usize,
    /// `n` choose `k`, for `k` up to `alleles`.
    binomials: Vec<Vec<f64>>,
    /// The same over 2^k: the ways to take `k` of `n` heterozygotes, times the chance that all give one allele.
    of_heterozygotes: Vec<Vec<f64>>,
}

impl Rarefaction {
    /// Rarefies to `alleles`, or to what the smallest group has at nine variants in ten.
    pub fn new(calls: &GroupCalls, alleles: Option<usize>) -> Self {
        let alleles = alleles.unwrap_or_else(|| usual_alleles(calls));
        let ploidy = if calls.genotypes.coding() == Coding::Bytes { Coding::MAX_PLOIDY.into() } else { 2 };
        let draws =
            |group| calls.size(group) * if calls.sampling[group] == Sampling::Alleles { ploidy } else { 1 };
        let most = (0..calls.groups()).map(draws).max().unwrap_or(0);
        let mut binomials = vec![vec![0.0; alleles + 1]; most + 1];
        binomials.iter_mut().for_each(|row| row[0] = 1.0);
        for (n, k) in (1..=most).flat_map(|n| (1..=alleles).map(move |k| (n, k))) {
            binomials[n][k] = binomials[n - 1][k - 1] + binomials[n - 1][k];
        }
        let halved = |row: &Vec<f64>| row.iter().zip(0..).map(|(ways, k)| ways / 2_f64.powi(k)).collect();
        let of_heterozygotes = binomials.iter().map(halved).collect();
        Self { alleles, binomials, of_heterozygotes }
    }

    /// The chance of missing ALT, and that of missing REF. A group with too few draws gives all it has.
    #[inline]
    pub fn missed(&self, called: Called, tally: Tally) -> [f64; 2] {
        if tally.sum == 0.0 || tally.sum == tally.draws {
            return [tally.sum == 0.0, tally.sum == tally.draws].map(f64::from);
        }
        let draws = tally.draws as usize;
        let taken = self.alleles.min(draws);
        // The ways to take some draws that are pure for one allele, and the rest from those that are mixed.
        let ways = |pure: usize, mixed: &[f64]| -> f64 {
            let (pure, mixed) = (&self.binomials[pure][..=taken], &mixed[..=taken]);
            (0..taken + 1).map(|k| pure[taken - k] * mixed[k]).sum()
        };
        let ways = match (called.sampling, called.calls) {
            (Sampling::Alleles, _) => {
                let alternate = tally.sum.round() as usize;
                [draws - alternate, alternate].map(|pure| self.binomials[pure][taken])
            }
            (Sampling::Samples, Stored::Diploid { reference, mixed, alternate }) => {
                [reference, alternate].map(|pure| ways(pure as usize, &self.of_heterozygotes[mixed as usize]))
            }
            (Sampling::Samples, Stored::Bytes { .. }) => {
                mixed_ways(called, taken).map(|(pure, mixed)| ways(pure, &mixed))
            }
        };
        ways.map(|ways| ways / self.binomials[draws][taken])
    }
}

/// For REF and for ALT: the samples that have no other allele; and for each `k`, the sum over all
/// sets of `k` mixed samples of the chance that each gives that allele.
fn mixed_ways(called: Called, taken: usize) -> [(usize, [f64; MAX_ALLELES + 1]); 2] {
    let mut sides = [(0, [0.0; MAX_ALLELES + 1]); 2];
    sides.iter_mut().for_each(|(_, mixed)| mixed[0] = 1.0);
    called.for_each(|share, _, samples| {
        let share = share as f64 / f64::from(Coding::BYTE_SCALE);
        for ((pure, mixed), chance) in sides.iter_mut().zip([1.0 - share, share]).filter(|_| samples > 0) {
            if chance == 1.0 {
                *pure += 1;
            } else if chance > 0.0 {
                (1..=taken).rev().for_each(|k| mixed[k] += chance * mixed[k - 1]);
            }
        }
    });
    sides
}

/// Groups of one sample have no say, since they would bring all others down to two alleles.
fn usual_alleles(calls: &GroupCalls) -> usize {
    const PROBES: usize = 200;
    let groups: Vec<usize> = (0..calls.groups()).filter(|&group| calls.size(group) > 1).collect();
    let (mut draws, mut reader) = (vec![Vec::new(); groups.len()], calls.reader(groups));
    for probe in equal_blocks(calls.genotypes.variants().len(), PROBES) {
        reader.read(probe.start, |group, called| draws[group].push(f64::from(called.tally().draws)));
    }
    let fewest = draws.into_iter().map(|draws| quantile(draws, 0.1) as usize).min();
    fewest.unwrap_or(0).clamp(2, MAX_USUAL_ALLELES)
}
