//! Any input, made ready to give distances on all of its data or on a resample.

use std::borrow::Cow;

use ndarray::{ArrayView2, s};

use super::{
    Divergence, Linkage, Measure, MeasureParams, Sites, Substitution, frequencies::GroupBlocks, groups,
    linkage, variants::VariantBlocks,
};
use crate::{
    Error, Memory, Progress, Result,
    data::{
        Alignment, Dendrogram, Distances, Embedding, Features, Genotypes, Groups, Leaves, gather, pick,
        wording::{count, thousands},
    },
    method::{
        pairs,
        profiles::{self, Profiles},
        stats::{BlockSums, Sampling, equal_blocks},
    },
};

/// The most memory to spend on the distances of replicates that are measured together.
const MAX_REPLICATES_BYTES: u64 = 100 << 20;

/// The data that distances are measured on.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// A matrix, as it is.
    Distances(&'a Distances),
    /// Genotypes, and the number of blocks of neighbouring variants to resample them in.
    Genotypes(&'a Genotypes, usize),
    /// Aligned sequences.
    Alignment(&'a Alignment),
    /// The samples of a table.
    Samples(&'a Features),
    /// The genes of a table.
    Genes(&'a Features),
    /// The informative axes of an embedding, or else those that are shown.
    Embedding(&'a Embedding),
}

/// Data made ready for one measure of distance.
pub struct DistanceSource<'a> {
    data: Data<'a>,
    /// Groups between which the samples' distances are averaged.
    averaged: Option<&'a Groups>,
    /// The items that distances are between.
    pub names: &'a [String],
    /// What those are.
    pub leaves: Leaves,
    /// The measure.
    pub measure: Measure,
    /// What one of the [`units`](Self::units) is called; `None` if they cannot be resampled.
    pub unit: Option<&'static str>,
    /// The number of rows in the largest matrix that is needed.
    rows: usize,
    memory: Memory,
}

enum Data<'a> {
    Given(&'a Distances),
    Variants(VariantBlocks<'a>),
    Frequencies(GroupBlocks<'a>),
    Sites(Sites<'a>, Substitution),
    Profiles(Profiles, profiles::Metric),
}

/// The profiles on the `drawn` positions, or on all.
fn resampled<'a>(profiles: &'a Profiles, drawn: Option<&[usize]>) -> Cow<'a, Profiles> {
    let Some(drawn) = drawn else { return Cow::Borrowed(profiles) };
    let values = gather(profiles.values(), &Vec::from_iter(0..profiles.names().len()), drawn);
    let weights = pick(profiles.weights(), drawn);
    Cow::Owned(Profiles::new(profiles.names().to_vec(), values.view(), Some(&weights)))
}

impl<'a> Input<'a> {
    fn names(self) -> &'a [String] {
        match self {
            Self::Distances(distances) => &distances.names,
            Self::Genotypes(genotypes, _) => genotypes.samples(),
            Self::Alignment(alignment) => &alignment.names,
            Self::Samples(table) => &table.samples,
            Self::Genes(table) => &table.genes,
            Self::Embedding(embedding) => &embedding.samples,
        }
    }

    fn unit(self) -> Option<&'static str> {
        match self {
            Self::Distances(_) | Self::Embedding(_) => None,
            Self::Genotypes(..) => Some("block"),
            Self::Alignment(_) => Some("column"),
            Self::Samples(_) => Some("gene"),
            Self::Genes(_) => Some("sample"),
        }
    }

    fn prepare(
        self,
        groups: Option<&Groups>,
        params: &MeasureParams,
        memory: Memory,
        progress: &dyn Progress,
    ) -> Result<Data<'a>> {
        let profiles = |rows: ArrayView2<'a, f64>, weights: Option<&'a [f64]>, default| {
            let profiles = match groups {
                Some(groups) => groups::mean_profiles(rows, weights, groups),
                None => Profiles::new(self.names().to_vec(), rows, weights),
            };
            Ok(Data::Profiles(profiles, params.choose(default, "a table")?))
        };
        match (self, groups) {
            (Self::Distances(_), _) if params.distance.is_some() => {
                Err(Error::Usage("--distance does not apply to input that is distances already".into()))
            }
            (Self::Distances(distances), _) => Ok(Data::Given(distances)),
            (Self::Genotypes(genotypes, block_count), Some(groups))
                if params.named::<pairs::Metric>().is_none() =>
            {
                let divergence = params.choose(Divergence::Fst, "groups of genotypes")?;
                let (blocks, size) =
                    (equal_blocks(genotypes.variants().len(), block_count), groups.names.len());
                // The list of pairs takes as much as two matrices.
                let sums = (12 * blocks.len() * Distances::pairs(size)).min(BlockSums::BYTES);
                let bytes = 4 * Distances::bytes_for(size) + sums as u64;
                memory.require(bytes, format!("comparing {}", count(size, "group")))?;
                let sampling = Sampling::of_alleles_if(params.independent_alleles);
                Ok(Data::Frequencies(GroupBlocks::new(
                    genotypes, groups, divergence, sampling, blocks, progress,
                )))
            }
            (Self::Genotypes(genotypes, block_count), _) => {
                let metric = params.choose(pairs::Metric::Ibs, "genotypes without --of groups")?;
                Ok(Data::Variants(VariantBlocks::new(genotypes, metric, block_count)))
            }
            (Self::Alignment(alignment), _) => {
                let sites = Sites::new(alignment, params.deletion)?;
                let default = if sites.protein { Substitution::P } else { Substitution::K80 };
                match params.choose(default, "an alignment")? {
                    model if sites.protein && model != Substitution::P => {
                        Err(Error::Usage("these are proteins, and only --distance p suits them".into()))
                    }
                    model => Ok(Data::Sites(sites, model)),
                }
            }
            (Self::Samples(table), _) => {
                profiles(table.values.view(), table.gene_weights.as_deref(), profiles::Metric::Euclidean)
            }
            (Self::Genes(table), _) => {
                profiles(table.values.t(), table.sample_weights.as_deref(), profiles::Metric::Pearson)
            }
            (Self::Embedding(embedding), _) => {
                let axes = embedding.informative.filter(|&axes| axes > 0).unwrap_or(embedding.shown);
                profiles(embedding.coordinates.slice(s![.., ..axes]), None, profiles::Metric::Euclidean)
            }
        }
    }
}

impl<'a> DistanceSource<'a> {
    /// Prepares to compare the items of `input`, or the given groups of them.
    pub fn new(
        input: Input<'a>,
        groups: Option<&'a Groups>,
        params: &MeasureParams,
        memory: Memory,
        progress: &dyn Progress,
    ) -> Result<Self> {
        params.check()?;
        let data = input.prepare(groups, params, memory, progress)?;
        let averaged = groups.filter(|_| !matches!(data, Data::Frequencies(_) | Data::Profiles(..)));
        let (names, leaves) = match (groups, input) {
            (Some(groups), _) => (&groups.names[..], Leaves::Groups),
            (None, Input::Genes(_)) => (input.names(), Leaves::Genes),
            (None, _) => (input.names(), Leaves::Samples),
        };
        let rows = if averaged.is_some() { input.names().len() } else { names.len() };
        let most = params.max_leaves.unwrap_or(Distances::MAX_ITEMS);
        if rows > most {
            return Err(Error::Unsuitable(format!(
                "{} are too many to compare in pairs; --max-leaves is {}",
                count(rows, if averaged.is_some() { "sample" } else { leaves.noun() }),
                thousands(most)
            )));
        }
        let measure = match &data {
            Data::Given(_) => Measure::Given,
            Data::Variants(variants) => Measure::Genotypes(variants.metric),
            Data::Frequencies(groups) => Measure::Frequencies(groups.divergence),
            Data::Sites(_, model) => Measure::Sequences(*model),
            Data::Profiles(_, metric) => Measure::Profiles(*metric),
        };
        Ok(Self { data, averaged, names, leaves, measure, unit: input.unit(), rows, memory })
    }

    /// The number of blocks of variants, alignment columns or table columns that distances rest on.
    pub fn units(&self) -> usize {
        match &self.data {
            Data::Given(_) => 0,
            Data::Variants(variants) => variants.blocks.len(),
            Data::Frequencies(groups) => groups.blocks.len(),
            Data::Sites(sites, _) => sites.columns(),
            Data::Profiles(profiles, _) => profiles.weights().len(),
        }
    }

    /// The columns of an alignment.
    pub fn sites(&self) -> Option<&Sites<'a>> {
        if let Data::Sites(sites, _) = &self.data { Some(sites) } else { None }
    }

    /// Refuses work that holds `matrices` times the size of the distances.
    pub fn require(&self, matrices: f64) -> Result<()> {
        let needed = Distances::bytes_for(self.rows) as f64 * matrices;
        self.memory
            .require(needed as u64, format!("comparing {} in pairs", count(self.rows, self.leaves.noun())))
    }

    /// A form that takes longer to make but is quicker to resample, if there is one.
    pub(super) fn for_resampling(&self) -> Result<Option<Self>> {
        let Data::Variants(variants) = &self.data else { return Ok(None) };
        Ok(variants.summed(self.memory)?.map(|summed| Self { data: Data::Variants(summed), ..*self }))
    }

    /// How many replicates to give [`Self::measure_together`] at a time.
    pub(super) fn replicates_together(&self) -> usize {
        // Few groups have small matrices, but each replicate still has its names and its sums.
        const MAX_REPLICATES: u64 = 250;
        let fitting = MAX_REPLICATES_BYTES.min(self.memory.0 / 4) / Distances::bytes_for(self.rows).max(1);
        match self.data {
            Data::Frequencies(_) => fitting.clamp(1, MAX_REPLICATES) as usize,
            _ => usize::MAX,
        }
    }

    /// The distances on each of `draws`, if one pass over the data can give them all.
    pub(super) fn measure_together(
        &self,
        draws: impl ExactSizeIterator<Item = Vec<usize>>,
    ) -> Option<Vec<Distances>> {
        if let Data::Frequencies(groups) = &self.data { Some(groups.resampled(draws)) } else { None }
    }

    /// The same items, with `distances` that are already measured.
    pub(super) fn with<'b>(&'b self, distances: &'b Distances) -> Result<DistanceSource<'b>> {
        if let Data::Frequencies(groups) = &self.data {
            groups.divergence.check(distances)?;
        }
        Ok(DistanceSource { data: Data::Given(distances), ..*self })
    }

    /// How many replicates that each hold `matrices` times the size of the distances fit in memory at once.
    pub(super) fn fit_in_memory(&self, matrices: f64) -> usize {
        let sums =
            if matches!(self.data, Data::Variants(..)) { pairs::PairSums::bytes(self.rows) } else { 0 };
        (self.memory.0 as f64 / (Distances::bytes_for(self.rows) as f64 * matrices + sums as f64)) as usize
    }

    /// The distances on all the data.
    pub fn distances(&self, progress: &dyn Progress) -> Result<Cow<'a, Distances>> {
        self.distances_on(None, progress)
    }

    /// The distances on the `drawn` units, which are in order and may repeat, or on all.
    pub(super) fn distances_on(
        &self,
        drawn: Option<&[usize]>,
        progress: &dyn Progress,
    ) -> Result<Cow<'a, Distances>> {
        self.require(1.0)?;
        let units = || drawn.map_or_else(|| (0..self.units()).collect(), Cow::from);
        let distances = match &self.data {
            Data::Given(distances) => Cow::Borrowed(*distances),
            Data::Variants(variants) => Cow::Owned(variants.distances(drawn, self.memory, progress)?),
            Data::Frequencies(groups) => {
                let resample = drawn.and_then(|drawn| groups.resampled([drawn.to_vec()].into_iter()).pop());
                let distances = resample.unwrap_or_else(|| groups.whole.clone());
                groups.divergence.check(&distances)?;
                Cow::Owned(distances)
            }
            Data::Sites(sites, model) => Cow::Owned(sites.distances(*model, &units(), progress)?),
            Data::Profiles(profiles, metric) => {
                Cow::Owned(resampled(profiles, drawn).distances(*metric, self.memory, progress)?)
            }
        };
        Ok(match self.averaged {
            Some(groups) => Cow::Owned(groups::mean_distances(&distances, groups)),
            None => distances,
        })
    }

    /// Agglomerates the items. Profiles do so themselves, since they often need no matrix.
    pub(super) fn agglomerate(
        &self,
        drawn: Option<&[usize]>,
        by: Linkage,
        progress: &dyn Progress,
    ) -> Result<Dendrogram> {
        let Data::Profiles(profiles, metric) = &self.data else {
            self.require(1.0 + super::WORKING_SHARE)?;
            return linkage(&*self.distances_on(drawn, progress)?, by, progress);
        };
        resampled(profiles, drawn).dendrogram(*metric, by, self.memory, progress)
    }
}
