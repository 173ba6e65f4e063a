//! Common variants with no two in strong linkage disequilibrium.

use serde::{Deserialize, Serialize};

use super::{Window, background::background_r2, frequency::Frequency, sweep::Pruner};
use crate::{
    Progress, Result,
    data::{Genotypes, Unit},
    params::{default_from_flags, require},
};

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
