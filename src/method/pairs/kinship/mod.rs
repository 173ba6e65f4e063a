//! Close relatives, and an unrelated set.
//!
//! Kinship is KING-robust (Manichaikul et al. 2010), with each sample's measured variance in place of
//! its heterozygosity where the two differ.

mod counts;
mod cutoff;
mod search;
mod variance;

use petgraph::unionfind::UnionFind;
use serde::{Deserialize, Serialize};

use self::cutoff::Cutoff;
pub use self::variance::SampleVariance;
use crate::{
    Memory, Progress, Result,
    data::{Coding, Genotypes, Kinship, RelatedPair, labels, pick, stats::median},
    params::{default_from_flags, require},
};

/// The fewest samples that axes are fitted on in place of everyone.
const MIN_UNRELATED: usize = 10;

/// A family with this much less heterozygosity than its distance from others predicts is all that was
/// sampled of its population, as a clonal lineage is.
const ISOLATED: f64 = 0.1;
/// So many members stand for such a family: enough to be a cluster, and too few to outweigh the rest.
const REPRESENTATIVES: usize = 5;
/// Polyploids and dosages have no screen, so past this many the pairs would take minutes.
const MAX_BYTE_SAMPLES: usize = 20_000;

/// Which pairs count as relatives.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Relatives")]
pub struct KinshipParams {
    /// Pairs with a higher kinship are relatives [default: 0.0884, second degree, or higher if the
    /// variants are too few to tell]
    #[arg(long, value_name = "KINSHIP", allow_negative_numbers = true)]
    pub min_kinship: Option<f64>,
    /// Compare every pair on every variant, instead of only those that pass a screen
    #[arg(long)]
    pub exact_kinship: bool,
}
default_from_flags!(KinshipParams);

impl KinshipParams {
    /// Checks the ranges.
    pub fn check(&self) -> Result<()> {
        require(self.min_kinship.is_none_or(|cutoff| cutoff < 0.5), "--min-kinship", "under 0.5")
    }
}

/// Whether relatives are set aside, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The samples to fit on are unrelated, but for a few of each family that is a population of its own.
    Separated,
    /// Chance alone would make some samples look like duplicates.
    TooFewVariants,
    /// The calls are polyploid or dosages, and the samples too many to compare.
    TooManySamples,
    /// Too few samples are unrelated.
    TooFewUnrelated,
    /// So many pairs are related that they are not listed.
    TooManyPairs,
}

/// The outcome of a search for relatives.
#[derive(Clone, Debug)]
pub struct Relatives {
    /// The pairs, and the samples to fit axes on.
    pub kinship: Kinship,
    /// The cutoff for samples that are called as well as most.
    pub cutoff: f64,
    /// Whether the samples to fit on are unrelated, or everyone.
    pub verdict: Verdict,
    /// What was measured of each sample.
    pub samples: Vec<SampleVariance>,
    /// The median inbreeding coefficient of the unrelated samples.
    pub inbreeding: f64,
}

/// Finds the related pairs, in memory that grows with the samples and not with their pairs.
pub fn relatives(
    genotypes: &Genotypes,
    params: &KinshipParams,
    memory: Memory,
    progress: &dyn Progress,
) -> Result<Relatives> {
    params.check()?;
    let samples = genotypes.samples().len();
    let measured_on = (2 * search::first_look(samples)).min(genotypes.variants().len());
    let variances = variance::measure(genotypes, measured_on, memory)?;
    let excess: Vec<f64> = variances.iter().map(|sample| sample.excess).collect();
    // Without a screen, the variants that are compared grow fewer as the samples grow more.
    let few = (genotypes.coding() == Coding::Bytes)
        .then(|| genotypes.select_variants(&counts::spaced(genotypes.variants().len(), measured_on)));
    let compared = few.as_ref().filter(|_| !params.exact_kinship).unwrap_or(genotypes);
    let cutoff = match params.min_kinship {
        Some(given) => Cutoff::fixed(given, &excess),
        None => Cutoff::above_noise(compared, &excess)?,
    };
    let pairs = match genotypes.coding() {
        _ if cutoff.typical >= 0.5 => Err(Verdict::TooFewVariants),
        Coding::Bytes if samples > MAX_BYTE_SAMPLES && !params.exact_kinship => Err(Verdict::TooManySamples),
        Coding::Bytes => Ok(search::among_bytes(compared, cutoff, memory, progress)?),
        Coding::Packed if params.exact_kinship => {
            Ok(search::exhaustively(genotypes, cutoff, memory, progress)?)
        }
        Coding::Packed => search::screened(genotypes, cutoff, memory, progress)?.ok_or(Verdict::TooManyPairs),
    };

    let mut verdict = pairs.as_ref().err().copied().unwrap_or(Verdict::Separated);
    let mut pairs = pairs.unwrap_or_default();
    // Mixed tubes resemble each other, as averages do, so only a repeat of one means anything.
    let is_mixed = |pair: &RelatedPair| pair.samples.iter().any(|&sample| variances[sample].is_mixed);
    pairs.retain(|pair| {
        params.min_kinship.is_some() || !is_mixed(pair) || pair.kinship > RelatedPair::DUPLICATE
    });
    let unrelated = unrelated_set(variances.iter().map(|sample| !sample.is_mixed).collect(), &pairs);
    let typical = |of: fn(&SampleVariance) -> f64| {
        median(
            variances
                .iter()
                .zip(&unrelated)
                .filter(|(_, unrelated)| **unrelated)
                .map(|(sample, _)| of(sample)),
        )
    };
    let inbreeding = typical(|sample| sample.inbreeding);
    let noise = relative_noise(&variances, typical(|sample| sample.noise), variance::tolerance(measured_on));

    let mut kinship = Kinship { samples: genotypes.samples().to_vec(), pairs, unrelated, noise };
    if kinship.unrelated.iter().filter(|&&unrelated| unrelated).count() < samples.min(MIN_UNRELATED) {
        kinship.unrelated.fill(true);
        verdict = Verdict::TooFewUnrelated;
    }
    for family in kinship.families() {
        let own = median(family.iter().map(|&sample| variances[sample].inbreeding));
        let represented = family.iter().filter(|&&sample| kinship.unrelated[sample]).count();
        if family.len() >= REPRESENTATIVES && own > inbreeding + ISOLATED && own < variance::MAX_DRIFT {
            let aside: Vec<usize> = family.into_iter().filter(|&sample| !kinship.unrelated[sample]).collect();
            for place in counts::spaced(aside.len(), REPRESENTATIVES.saturating_sub(represented)) {
                kinship.unrelated[aside[place]] = true;
            }
        }
    }
    Ok(Relatives { kinship, cutoff: cutoff.typical, verdict, samples: variances, inbreeding })
}

/// Each sample's noise over the typical one's; 1 where the difference is within `tolerance`.
fn relative_noise(variances: &[SampleVariance], typical: f64, tolerance: f64) -> Vec<f64> {
    let ratios = variances.iter().map(|sample| sample.noise.max(0.5) / typical.max(0.5));
    let stands_out = |(ratio, sample): (f64, &SampleVariance)| {
        if !sample.noise.is_nan() && ratio.ln().abs() > tolerance { ratio } else { 1.0 }
    };
    ratios.zip(variances).map(stands_out).collect()
}

impl Kinship {
    /// Every sample but the duplicates: one of each clone stays.
    pub fn one_of_each_clone(&self) -> Vec<bool> {
        let duplicates = self.pairs.iter().filter(|pair| pair.kinship > RelatedPair::DUPLICATE);
        unrelated_set(vec![true; self.samples.len()], &duplicates.copied().collect::<Vec<_>>())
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
fn unrelated_set(eligible: Vec<bool>, pairs: &[RelatedPair]) -> Vec<bool> {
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
