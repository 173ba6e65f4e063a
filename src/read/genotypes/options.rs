use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{fileset::Fileset, regions::Regions};
use crate::{
    Error, Result,
    params::{default_from_flags, require},
};

/// Which samples, variants and calls to read.
#[derive(Clone, Debug, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Reading genotypes")]
pub struct ReadOptions {
    /// Read only the samples in this file: one id a line, or PLINK's FID and IID
    #[arg(long, value_name = "FILE")]
    pub keep: Option<PathBuf>,
    /// Leave out the samples in this file
    #[arg(long, value_name = "FILE")]
    pub remove: Option<PathBuf>,
    /// Then read only the I-th of N near-equal runs of the samples, such as 3/20
    #[arg(long, value_name = "I/N")]
    pub sample_batch: Option<String>,
    /// Read only these contigs or ranges, such as chr1,chr2:1-5000000; an index is used if there is one
    #[arg(long, value_name = "LIST", value_delimiter = ',', action = clap::ArgAction::Set)]
    pub region: Vec<String>,
    /// Read only the ranges in this BED file
    #[arg(long, value_name = "BED")]
    pub region_file: Option<PathBuf>,
    /// Leave out these contigs or ranges
    #[arg(long, value_name = "LIST", value_delimiter = ',', action = clap::ArgAction::Set)]
    pub exclude_region: Vec<String>,
    /// Leave out the ranges in this BED file
    #[arg(long, value_name = "BED")]
    pub exclude_region_file: Option<PathBuf>,
    /// Take a call as missing if it has fewer reads [default: only calls with none; 0 keeps those too]
    #[arg(long, value_name = "READS")]
    pub min_depth: Option<u32>,
    /// Take a call as missing if its DP is higher
    #[arg(long, value_name = "READS")]
    pub max_depth: Option<u32>,
    /// Take a call as missing if its GQ is lower
    #[arg(long, value_name = "GQ")]
    pub min_quality: Option<u32>,
    /// Keep variants whose FILTER is neither PASS nor `.`
    #[arg(long)]
    pub keep_filtered: bool,
    /// Read dosages (DS, GP or a .pgen's) even where there are hard calls
    #[arg(long)]
    pub dosages: bool,
}
default_from_flags!(ReadOptions);

impl ReadOptions {
    /// Checks the ranges.
    pub fn check(&self) -> Result<()> {
        let ordered = self.min_depth.unwrap_or(0) <= self.max_depth.unwrap_or(u32::MAX);
        require(ordered, "--max-depth", "at least --min-depth")?;
        self.batch()?;
        Regions::new(&self.region, None).and(Regions::new(&self.exclude_region, None)).map(drop)
    }

    /// Whether only a part of the genome is read.
    pub fn has_regions(&self) -> bool {
        !(self.region.is_empty() && self.exclude_region.is_empty())
            || self.region_file.is_some()
            || self.exclude_region_file.is_some()
    }

    /// Which run of the samples to read, from 0, and of how many.
    pub(super) fn batch(&self) -> Result<(usize, usize)> {
        let parse = |text: &str| -> Option<(usize, usize)> {
            let (number, batches) = text.split_once('/')?;
            let (number, batches): (u32, u32) = (number.parse().ok()?, batches.parse().ok()?);
            (1..=batches).contains(&number).then(|| (number as usize - 1, batches as usize))
        };
        let batch = self.sample_batch.as_deref().map_or(Some((0, 1)), parse);
        batch.ok_or_else(|| Error::Usage("--sample-batch must be like 3/20, counting from 1".into()))
    }

    /// Every file whose content decides what is read from `paths`.
    pub fn files(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let inputs = paths
            .iter()
            .flat_map(|path| Fileset::of(path).map_or_else(|| vec![path.clone()], |set| set.files));
        let lists = [&self.keep, &self.remove, &self.region_file, &self.exclude_region_file];
        inputs.chain(lists.into_iter().flatten().cloned()).collect()
    }

    /// Whether every call's depth or quality must be looked at.
    pub(super) fn masks_calls(&self) -> bool {
        self.min_depth.is_some_and(|depth| depth > 0)
            || self.max_depth.is_some()
            || self.min_quality.is_some()
    }

    /// Whether a call with this DP and GQ fails a limit. A value that is absent fails none.
    pub(super) fn masks(&self, depth: Option<f32>, quality: Option<f32>) -> bool {
        let under = |value: Option<f32>, limit: Option<u32>| {
            value.zip(limit).is_some_and(|(x, limit)| x < limit as f32)
        };
        under(depth, self.min_depth)
            || under(quality, self.min_quality)
            || depth.zip(self.max_depth).is_some_and(|(depth, limit)| depth > limit as f32)
    }
}
