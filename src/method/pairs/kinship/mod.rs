//! Close relatives by the KING-robust estimator (Manichaikul et al. 2010), and an unrelated set.

mod noise;
mod search;

use serde::{Deserialize, Serialize};

use self::noise::Cutoff;
use crate::{
    Memory, Progress, Result,
    data::{Coding, Genotypes, Kinship, RelatedPair},
    kernel::genotypes::Overlap,
    params::{default_from_flags, require},
};

/// The fewest samples that axes are fitted on in place of everyone.
const MIN_UNRELATED: usize = 10;

/// Which pairs count as relatives.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Relatives")]
pub struct KinshipParams {
    /// Pairs with a higher KING kinship are relatives [default: 0.0884, second degree, or higher if the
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
    /// No two samples of the unrelated set are relatives.
    Separated,
    /// KING needs diploid calls.
    NotDiploid,
    /// KING needs heterozygous calls.
    NoHeterozygotes,
    /// Under half of the samples, or too few, are unrelated.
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
}

/// KING-robust kinship; NaN if either sample has no heterozygous call.
fn king(overlap: Overlap) -> f64 {
    let squares = f64::from(overlap.adjacent()) + 4.0 * f64::from(overlap.opposite);
    match overlap.fewer_heterozygous() {
        0 => f64::NAN,
        heterozygous => 0.5 - squares / (4.0 * f64::from(heterozygous)),
    }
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
    let everyone = |pairs, cutoff, verdict| {
        Ok(Relatives { kinship: Kinship { pairs, unrelated: vec![true; samples] }, cutoff, verdict })
    };
    if genotypes.coding() == Coding::Bytes {
        return everyone(Vec::new(), f64::NAN, Verdict::NotDiploid);
    }
    let information = search::information(genotypes);
    if information.iter().all(|&heterozygous| heterozygous == 0) {
        return everyone(Vec::new(), f64::NAN, Verdict::NoHeterozygotes);
    }
    let cutoff = params
        .min_kinship
        .map_or_else(|| Cutoff::above_noise(genotypes), |given| Ok(Cutoff::fixed(given)))?;
    let pairs = match params.exact_kinship {
        true => Some(search::exhaustively(genotypes, cutoff, memory, progress)?),
        false => search::screened(genotypes, &information, cutoff, memory, progress)?,
    };
    let Some(pairs) = pairs else { return everyone(Vec::new(), cutoff.typical, Verdict::TooManyPairs) };
    let unrelated = unrelated_set(samples, &pairs);
    let left = unrelated.iter().filter(|&&unrelated| unrelated).count();
    if left < samples && (2 * left < samples || left < MIN_UNRELATED) {
        return everyone(pairs, cutoff.typical, Verdict::TooFewUnrelated);
    }
    Ok(Relatives {
        kinship: Kinship { pairs, unrelated },
        cutoff: cutoff.typical,
        verdict: Verdict::Separated,
    })
}

/// Takes samples greedily, those with the fewest relatives first: both parents rather than their child.
fn unrelated_set(samples: usize, pairs: &[RelatedPair]) -> Vec<bool> {
    let mut relatives = vec![Vec::new(); samples];
    for &RelatedPair { samples: [a, b], .. } in pairs {
        relatives[a].push(b);
        relatives[b].push(a);
    }
    let mut order: Vec<usize> = (0..samples).collect();
    order.sort_by_key(|&sample| relatives[sample].len());
    let mut taken = vec![false; samples];
    for sample in order {
        taken[sample] = !relatives[sample].iter().any(|&relative| taken[relative]);
    }
    taken
}
