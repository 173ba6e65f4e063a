//! Common variants with no two in strong linkage disequilibrium.

use std::collections::VecDeque;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Window, background::background_r2, frequency::Frequency, linkage::Loaded};
use crate::{
    Progress, Result,
    data::{Genotypes, Unit},
    kernel::Width,
    params::{default_from_flags, require},
};

/// The variants of one contig that one task prunes.
const SEGMENT: usize = 1 << 14;

/// Which variants kinship, PCA and the VAE see.
#[derive(Clone, Debug, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Pruning")]
pub struct PruneParams {
    /// The lowest minor allele frequency for kinship, PCA and the VAE
    #[arg(long, value_name = "SHARE", default_value_t = 0.01)]
    pub min_maf: f64,
    /// The fewest copies of the minor allele for them
    #[arg(long, value_name = "COPIES", default_value_t = 3)]
    pub min_mac: u32,
    /// How far apart linked variants may be, such as 500kb or 50snps
    #[arg(long, value_name = "SIZE", default_value = "500kb")]
    pub ld_window: Window,
    /// Of two variants with a higher r², drop the rarer [default: 0.2, or what distant variants reach]
    #[arg(long, value_name = "R2")]
    pub ld_r2: Option<f64>,
    /// Keep linked variants
    #[arg(long)]
    pub no_prune: bool,
}
default_from_flags!(PruneParams);

impl PruneParams {
    /// The r² limit, unless one is given or distant variants reach a higher one.
    pub const USUAL_R2: f64 = 0.2;

    /// Checks the ranges.
    pub fn check(&self) -> Result<()> {
        require((0.0..=0.5).contains(&self.min_maf), "--min-maf", "between 0 and 0.5")?;
        require(self.ld_r2.is_none_or(|r2| (0.0..=1.0).contains(&r2)), "--ld-r2", "between 0 and 1")
    }

    pub(super) fn is_common(&self, frequency: Frequency) -> bool {
        let copies = frequency.minor_count();
        copies > 0.0 && copies >= f64::from(self.min_mac) && frequency.minor_frequency() >= self.min_maf
    }

    /// The r² limit for `samples`, given the [`probes`](super::probes) of the genome; `None` if
    /// nothing is to be pruned.
    pub fn limit(&self, samples: &[String], probes: &Genotypes) -> Result<Option<f64>> {
        if self.no_prune || self.ld_r2.is_some() {
            return Ok(self.ld_r2.filter(|_| !self.no_prune));
        }
        let background = background_r2(probes, samples, self)?.unwrap_or(0.0);
        Ok(Some(((background * 100.0).ceil() / 100.0).max(Self::USUAL_R2)))
    }

    /// Keeps the common variants, and prunes them to r² of at most `limit`. It may leave none.
    pub fn prune(
        &self,
        genotypes: &Genotypes,
        limit: Option<f64>,
        progress: &dyn Progress,
    ) -> Result<Genotypes> {
        self.check()?;
        Ok(self.keep(genotypes, &self.choose(genotypes, limit, progress)))
    }

    /// The variants that [`prune`](Self::prune) keeps.
    pub fn choose(&self, genotypes: &Genotypes, limit: Option<f64>, progress: &dyn Progress) -> Choice {
        let frequencies = Frequency::of_all(genotypes);
        let common: Vec<usize> =
            (0..frequencies.len()).filter(|&variant| self.is_common(frequencies[variant])).collect();
        let count = common.len();
        let kept = match limit {
            Some(limit) => {
                Pruner::new(genotypes, &frequencies, self.ld_window, limit).prune(common, progress)
            }
            None => common,
        };
        Choice { common: count, kept, limit }
    }

    /// The chosen variants, with a record of what went.
    pub fn keep(&self, genotypes: &Genotypes, choice: &Choice) -> Genotypes {
        let mut kept = genotypes.select_variants(&choice.kept);
        let rare = format!(
            "with a minor allele under {}% or {} copies",
            (self.min_maf * 100.0) as f32,
            self.min_mac
        );
        kept.removals.push(
            rare,
            Some("--min-maf, --min-mac"),
            Unit::Variant,
            genotypes.variants().len(),
            choice.common,
        );
        if let Some(limit) = choice.limit {
            let linked = format!("linked to another (r² over {limit} within {})", self.ld_window);
            kept.removals.push(
                linked,
                Some("--ld-r2, --no-prune"),
                Unit::Variant,
                choice.common,
                choice.kept.len(),
            );
        }
        kept
    }
}

/// The outcome of pruning.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// The number of common variants.
    pub common: usize,
    /// Those of them that are kept, in order.
    pub kept: Vec<usize>,
    /// The r² limit in force.
    pub limit: Option<f64>,
}

#[derive(Clone, Copy)]
struct Candidate {
    variant: usize,
    contig: u32,
    /// Its position or its rank, as the window counts.
    at: u64,
}

struct Pruner<'a> {
    genotypes: &'a Genotypes,
    frequencies: &'a [Frequency],
    window: Window,
    /// The greatest distance of two candidates in one window.
    reach: u64,
    limit: f64,
}

impl<'a> Pruner<'a> {
    fn new(genotypes: &'a Genotypes, frequencies: &'a [Frequency], window: Window, limit: f64) -> Self {
        let reach = match window {
            Window::Bases(bases) => bases,
            Window::Variants(variants) => variants.saturating_sub(1),
        };
        Self { genotypes, frequencies, window, reach, limit }
    }

    fn prune(&self, mut variants: Vec<usize>, progress: &dyn Progress) -> Vec<usize> {
        let locus = |variant: usize| self.genotypes.variants().locus(variant);
        let by_position = matches!(self.window, Window::Bases(_));
        // Position 0 means that the place is not known, so that nothing is known to be near.
        let mut kept: Vec<usize> =
            variants.extract_if(.., |&mut variant| by_position && locus(variant).1 == 0).collect();
        variants.sort_by_key(|&variant| locus(variant));
        let candidate = |(&variant, rank): (&usize, u64)| {
            let (contig, position) = locus(variant);
            Candidate { variant, contig, at: if by_position { position } else { rank } }
        };
        let candidates: Vec<Candidate> = variants.iter().zip(0..).map(candidate).collect();
        progress.start(candidates.len() as u64);
        let contigs = candidates.par_chunk_by(|a, b| a.contig == b.contig);
        kept.par_extend(
            contigs.flat_map_iter(|contig| self.prune_contig(contig, progress)).map(|kept| kept.variant),
        );
        kept.sort_unstable();
        kept
    }

    /// Prunes segments side by side, and then what is left within reach of each seam.
    fn prune_contig(&self, contig: &[Candidate], progress: &dyn Progress) -> Vec<Candidate> {
        let prune_segment = |segment: &[Candidate]| {
            let kept = self.sweep(segment);
            progress.advance(segment.len() as u64);
            kept
        };
        let size = contig.len().div_ceil(contig.len().div_ceil(SEGMENT));
        let segments: Vec<Vec<Candidate>> = contig.par_chunks(size).map(prune_segment).collect();
        let join = |mut kept: Vec<Candidate>, next: Vec<Candidate>| {
            let (last, first) = (kept[kept.len() - 1].at, next[0].at);
            let mut seam =
                kept.split_off(kept.partition_point(|candidate| first - candidate.at > self.reach));
            let (near, far) =
                next.split_at(next.partition_point(|candidate| candidate.at - last <= self.reach));
            seam.extend(near);
            kept.extend(self.sweep(&seam));
            kept.extend(far);
            kept
        };
        segments.into_iter().reduce(join).unwrap_or_default()
    }

    /// Sets each variant against those kept in its window, nearest first. Of a pair over the limit
    /// the rarer goes, or the later if they are as common.
    fn sweep(&self, candidates: &[Candidate]) -> Vec<Candidate> {
        let (width, mut kept, mut spare) = (Width::widest(), Vec::new(), Vec::new());
        let frequency = |candidate: Candidate| self.frequencies[candidate.variant].minor_frequency();
        let mut window: VecDeque<(Candidate, Loaded)> = VecDeque::new();
        for (index, &new) in candidates.iter().enumerate() {
            while let Some((old, calls)) = window.pop_front_if(|(old, _)| new.at - old.at > self.reach) {
                kept.push(old);
                spare.push(calls);
            }
            let calls = spare.pop().unwrap_or_default().load(self.genotypes, new.variant);
            if index % 64 == 63 || index + 1 == candidates.len() {
                let oldest = window
                    .front()
                    .map_or(new, |(old, _)| *old)
                    .variant
                    .min(candidates[index / 64 * 64].variant);
                self.genotypes.done_with(oldest.min(new.variant)..new.variant + 1);
            }
            let mut unseen = window.len();
            loop {
                match window.range(..unseen).rposition(|(_, old)| calls.r2(width, old) > self.limit) {
                    None => break window.push_back((new, calls)),
                    Some(linked) if frequency(new) <= frequency(window[linked].0) => break spare.push(calls),
                    Some(linked) => {
                        spare.extend(window.remove(linked).map(|(_, calls)| calls));
                        unseen = linked;
                    }
                }
            }
        }
        kept.extend(window.into_iter().map(|(candidate, _)| candidate));
        kept
    }
}
