//! What ancestries are fitted to.

use std::{borrow::Cow, ops::RangeInclusive};

use super::solve::Solver;
use crate::{
    Error, Result,
    data::{Embedding, Genotypes, Kinship, SpillPolicy},
};

/// The samples, and what is known of them.
#[derive(Clone, Copy)]
pub struct Cohort<'a> {
    /// Their calls.
    pub genotypes: &'a Genotypes,
    /// Their PCs on those calls. The ancestries are fitted on the samples that the PCs were.
    pub pcs: &'a Embedding,
    /// Their relatives.
    pub kinship: Option<&'a Kinship>,
    /// Where copies of the calls go.
    pub spill: SpillPolicy<'a>,
}

impl<'a> Cohort<'a> {
    /// The variants to fit on, and their calls. Those that carry an axis of their own, as sex-linked
    /// loci do, would make an ancestry of it.
    pub(super) fn variants(&self) -> Result<(Vec<usize>, Cow<'a, Genotypes>)> {
        let Self { genotypes, pcs, kinship, .. } = *self;
        let mut is_used = vec![true; genotypes.variants().len()];
        if pcs.samples != genotypes.samples()
            || kinship.is_some_and(|kinship| kinship.samples != pcs.samples)
            || pcs.model.list::<f64>("pca.centres")?.len() != is_used.len()
        {
            return Err(Error::Usage(
                "ancestry needs the very genotypes that its PCs and kinship are of".into(),
            ));
        }
        pcs.regional_features.iter().for_each(|&variant| is_used[variant] = false);
        let used: Vec<usize> = (0..is_used.len()).filter(|&variant| is_used[variant]).collect();
        let genotypes = match used.len() == is_used.len() {
            true => Cow::Borrowed(genotypes),
            false => Cow::Owned(genotypes.select_variants(&used)),
        };
        Ok((used, genotypes))
    }

    /// Those of the first `count` PCs that do not rest on a few loci.
    pub(super) fn axes(&self, count: usize) -> Vec<usize> {
        (0..count).filter(|axis| !self.pcs.regional.contains(axis)).collect()
    }

    /// The most ancestries that the PCs show: one more than those that hold structure, if that was tested.
    pub fn most_ancestries(&self) -> Option<usize> {
        self.pcs.informative.map(|real| self.axes(real).len() + 1)
    }

    /// Refuses a job that would not fit in memory.
    pub(super) fn require_memory(&self, ks: RangeInclusive<usize>) -> Result<()> {
        let (samples, variants) = (self.genotypes.samples().len(), self.genotypes.variants().len());
        let calls = if self.genotypes.is_mapped() { 0 } else { self.genotypes.bytes() };
        let (working, kept) =
            (Solver::bytes(samples, variants, *ks.end()), 4 * (samples + variants) * ks.sum::<usize>());
        self.spill.memory.require(calls + working + kept as u64, "ancestry")
    }
}
