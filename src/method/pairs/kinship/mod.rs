//! Close relatives, and an unrelated set.
//!
//! Kinship is KING-robust (Manichaikul et al. 2010), with each sample's measured variance in place of
//! its heterozygosity where the two differ.

mod counts;
mod cutoff;
mod search;
mod unrelated;
mod variance;

use serde::{Deserialize, Serialize};

use self::cutoff::Cutoff;
pub use self::variance::SampleVariance;
use crate::{
    Memory, Progress, Result,
    data::{Coding, Genotypes, Kinship, RelatedPair, stats::median},
    params::{default_from_flags, require},
};

/// The kinship of half siblings. Where chance reaches it, pairs above it are suspected but not listed.
const SUSPECTED: f64 = 0.125;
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
    /// How far from it the coefficients of ordinary samples lie.
    pub spread: f64,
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
    let search = |cutoff: Cutoff| -> Result<_> {
        Ok(match genotypes.coding() {
            _ if cutoff.typical >= 0.5 => Err(Verdict::TooFewVariants),
            Coding::Bytes if samples > MAX_BYTE_SAMPLES && !params.exact_kinship => {
                Err(Verdict::TooManySamples)
            }
            Coding::Bytes => Ok(search::among_bytes(compared, cutoff, memory, progress)?),
            Coding::Packed if params.exact_kinship => {
                Ok(search::exhaustively(genotypes, cutoff, memory, progress)?)
            }
            Coding::Packed => {
                search::screened(genotypes, cutoff, memory, progress)?.ok_or(Verdict::TooManyPairs)
            }
        })
    };
    let pairs = search(cutoff)?;

    let mut verdict = pairs.as_ref().err().copied().unwrap_or(Verdict::Separated);
    let mut pairs = pairs.unwrap_or_default();
    // Mixed tubes resemble each other, as averages do, so only a repeat of one means anything.
    let is_mixed = |pair: &RelatedPair| pair.samples.iter().any(|&sample| variances[sample].is_mixed);
    pairs.retain(|pair| {
        params.min_kinship.is_some() || !is_mixed(pair) || pair.kinship > RelatedPair::DUPLICATE
    });
    let eligible: Vec<bool> = variances.iter().map(|sample| !sample.is_mixed).collect();
    let mut unrelated = unrelated::choose(&eligible, &pairs);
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
    let tolerance = variance::tolerance(measured_on);
    let spread = variance::usual_spread(&variances);
    let noise = relative_noise(&variances, typical(|sample| sample.noise), tolerance.max(spread.ln_1p()));

    // Listing a pair needs proof, but leaving one of it out of the fit costs little.
    if params.min_kinship.is_none() && verdict == Verdict::Separated && cutoff.typical > SUSPECTED {
        let excess = with_inbreeding(&variances, inbreeding);
        let suspected = search(Cutoff::fixed(SUSPECTED, &excess))?.unwrap_or_default();
        unrelated = unrelated::thinned(unrelated, &suspected);
    }
    let mut kinship = Kinship { samples: genotypes.samples().to_vec(), pairs, unrelated, noise };
    if unrelated::count(&kinship.unrelated) < samples.min(unrelated::MIN_UNRELATED) {
        kinship.unrelated.fill(true);
        verdict = Verdict::TooFewUnrelated;
    }
    unrelated::represent_isolated_families(&mut kinship, &variances, inbreeding + tolerance);
    Ok(Relatives { kinship, cutoff: cutoff.typical, verdict, samples: variances, inbreeding, spread })
}

/// Each sample's excess of variance, if those that were taken for outbred are as inbred as the typical one.
fn with_inbreeding(variances: &[SampleVariance], inbreeding: f64) -> Vec<f64> {
    let inbreeding = if inbreeding > 0.0 { inbreeding.min(variance::MAX_DRIFT) } else { 0.0 };
    let excess = |sample: &SampleVariance| match sample.excess {
        0.0 => sample.heterozygosity * 2.0 * inbreeding / (1.0 - inbreeding),
        measured => measured,
    };
    variances.iter().map(excess).collect()
}

/// Each sample's noise over the typical one's; 1 where the difference is within `tolerance`.
fn relative_noise(variances: &[SampleVariance], typical: f64, tolerance: f64) -> Vec<f64> {
    let ratios = variances.iter().map(|sample| sample.noise.max(0.5) / typical.max(0.5));
    let stands_out = |(ratio, sample): (f64, &SampleVariance)| {
        if !sample.noise.is_nan() && ratio.ln().abs() > tolerance { ratio } else { 1.0 }
    };
    ratios.zip(variances).map(stands_out).collect()
}
