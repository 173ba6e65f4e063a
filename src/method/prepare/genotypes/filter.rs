//! The filters that every analysis of genotypes shares.

use serde::{Deserialize, Serialize};

use super::{Census, contigs, frequency::Frequency};
use crate::{
    Progress, Result,
    data::{Genotypes, Removals, SpillPolicy, Unit, wording::some_of},
    params::{default_from_flags, require},
};

/// How far a locus reaches from its first SNP, in bases: further than a pair of RAD reads.
const LOCUS_LENGTH: u64 = 1000;

/// Which samples and variants to analyse.
#[derive(Clone, Debug, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Filtering genotypes")]
pub struct FilterParams {
    /// Drop a sample if more than this share of its calls is missing
    #[arg(long, value_name = "SHARE", default_value_t = 0.5)]
    pub max_sample_missing: f64,
    /// Then drop a variant if more than this share of its calls is missing
    #[arg(long, value_name = "SHARE", default_value_t = 0.2)]
    pub max_variant_missing: f64,
    /// The sex and organelle contigs to leave out: a list such as 23,24,MT, or `none`; `auto` takes X, Y, Z, W, M
    /// and MT, and 23 to 26 if the calls show that they are haploid
    #[arg(long, value_name = "LIST", value_delimiter = ',', action = clap::ArgAction::Set, default_value = "auto")]
    pub sex_contigs: Vec<String>,
    /// Keep the best-called SNP of each RAD locus: up to 1 kb of one contig
    #[arg(long)]
    pub one_per_locus: bool,
}
default_from_flags!(FilterParams);

impl FilterParams {
    /// Parameters that drop nothing.
    pub fn none() -> Self {
        Self {
            max_sample_missing: 1.0,
            max_variant_missing: 1.0,
            sex_contigs: vec!["none".into()],
            one_per_locus: false,
        }
    }

    /// Checks the ranges.
    pub fn check(&self) -> Result<()> {
        require((0.0..=1.0).contains(&self.max_sample_missing), "--max-sample-missing", "between 0 and 1")?;
        require((0.0..=1.0).contains(&self.max_variant_missing), "--max-variant-missing", "between 0 and 1")
    }
}

/// How well each sample is called, on the contigs that are analysed and before any variant is dropped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quality {
    /// The share of its calls that is missing.
    pub missing_rate: Vec<f64>,
    /// The share of the others that is heterozygous.
    pub heterozygosity: Vec<f64>,
    /// Whether it passes the filter.
    pub kept: Vec<bool>,
    left_out: Vec<String>,
}

impl Quality {
    /// Judges the samples on the counts of a whole genome.
    pub fn of(census: &Census, params: &FilterParams) -> Self {
        let left_out = contigs::left_out(census, params);
        let counts = census.total(|contig| !left_out.iter().any(|name| name == contig));
        let missing_rate: Vec<f64> =
            counts.missing.iter().map(|&missing| missing as f64 / counts.variants.max(1) as f64).collect();
        Self {
            heterozygosity: (0..missing_rate.len()).map(|sample| counts.heterozygosity(sample)).collect(),
            kept: missing_rate.iter().map(|&rate| rate <= params.max_sample_missing).collect(),
            missing_rate,
            left_out,
        }
    }
}

/// Drops sex chromosomes, then poorly called samples, then poorly called variants.
pub fn filter(
    genotypes: &Genotypes,
    params: &FilterParams,
    spill: SpillPolicy,
    progress: &dyn Progress,
) -> Result<(Genotypes, Quality)> {
    filter_sparing(genotypes, params, &[], spill, progress)
}

/// As [`filter`], but the `spared` samples stay if they have any call.
pub fn filter_sparing(
    genotypes: &Genotypes,
    params: &FilterParams,
    spared: &[usize],
    spill: SpillPolicy,
    progress: &dyn Progress,
) -> Result<(Genotypes, Quality)> {
    params.check()?;
    let mut quality = Quality::of(&Census::of(genotypes, params, progress), params);
    spared.iter().for_each(|&sample| quality.kept[sample] |= quality.missing_rate[sample] < 1.0);
    let filtered = filter_part(genotypes, &quality, params, spill)?;
    if filtered.variants().is_empty() {
        return Err(filtered.removals.nothing_left(Unit::Variant));
    }
    Ok((filtered, quality))
}

/// Filters some variants of a genome, given the quality of its samples. It may leave no variant.
pub fn filter_part(
    genotypes: &Genotypes,
    quality: &Quality,
    params: &FilterParams,
    spill: SpillPolicy,
) -> Result<Genotypes> {
    let mut removals = genotypes.removals.clone();
    let variants = genotypes.variants();
    let mut kept: Vec<usize> = (0..variants.len()).collect();
    if !quality.left_out.is_empty() {
        let is_out: Vec<bool> = variants.contigs.iter().map(|name| quality.left_out.contains(name)).collect();
        kept.retain(|&variant| !is_out[variants.locus(variant).0 as usize]);
        let step = format!("on sex or organelle contigs ({})", some_of(&quality.left_out));
        removals.push(step, Some("--sex-contigs"), Unit::Variant, variants.len(), kept.len());
    }
    let mut filtered =
        if kept.len() < variants.len() { genotypes.select_variants(&kept) } else { genotypes.clone() };

    let samples: Vec<usize> = (0..quality.kept.len()).filter(|&sample| quality.kept[sample]).collect();
    let step = over_missing(params.max_sample_missing);
    removals.push(step, Some("--max-sample-missing"), Unit::Sample, quality.kept.len(), samples.len());
    if samples.is_empty() {
        return Err(removals.nothing_left(Unit::Sample));
    } else if samples.len() < quality.kept.len() {
        filtered = filtered.select_samples(&samples, spill)?;
    }

    let is_complete = samples.iter().all(|&sample| quality.missing_rate[sample] == 0.0);
    let kept = well_called(&filtered, is_complete, params, &mut removals);
    if kept.len() < filtered.variants().len() {
        filtered = filtered.select_variants(&kept);
    }
    filtered.removals = removals;
    Ok(filtered)
}

fn over_missing(limit: f64) -> String {
    format!("with over {}% of calls missing", (limit * 100.0) as f32)
}

fn well_called(
    genotypes: &Genotypes,
    is_complete: bool,
    params: &FilterParams,
    removals: &mut Removals,
) -> Vec<usize> {
    let (variants, samples) = (genotypes.variants(), genotypes.samples().len());
    let may_drop = params.one_per_locus || (!is_complete && params.max_variant_missing < 1.0);
    let frequencies = if may_drop { Frequency::of_all(genotypes) } else { Vec::new() };
    let passes = |&variant: &usize| {
        !may_drop || frequencies[variant].missing_rate(samples) <= params.max_variant_missing
    };
    let mut kept: Vec<usize> = (0..variants.len()).filter(passes).collect();
    let step = over_missing(params.max_variant_missing);
    removals.push(step, Some("--max-variant-missing"), Unit::Variant, variants.len(), kept.len());
    if params.one_per_locus {
        let before = kept.len();
        kept = best_of_each_locus(genotypes, kept, &frequencies);
        removals.push(
            "beside a better one of their locus",
            Some("--one-per-locus"),
            Unit::Variant,
            before,
            kept.len(),
        );
    }
    kept
}

/// The best is polymorphic, then the most called, then the first. Its frequency plays no further
/// part, which would bias the spectrum.
fn best_of_each_locus(
    genotypes: &Genotypes,
    mut candidates: Vec<usize>,
    frequencies: &[Frequency],
) -> Vec<usize> {
    let locus = |variant: usize| genotypes.variants().locus(variant);
    // Position 0 means that the place is not known, so that nothing is known to be near.
    let mut best: Vec<usize> = candidates.extract_if(.., |&mut variant| locus(variant).1 == 0).collect();
    candidates.sort_by_key(|&variant| locus(variant));
    let merit = |&&variant: &&usize| (frequencies[variant].minor_count() > 0.0, frequencies[variant].called);
    let mut rest = &candidates[..];
    while let Some(&first) = rest.first() {
        let (contig, start) = locus(first);
        let last = (contig, start.saturating_add(LOCUS_LENGTH - 1));
        let (members, later) = rest.split_at(rest.partition_point(|&variant| locus(variant) <= last));
        best.extend(members.iter().rev().max_by_key(merit));
        rest = later;
    }
    best.sort_unstable();
    best
}
