//! Each sample's calls, counted so that the parts of a genome add up.

use std::{collections::BTreeMap, ops::Range};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{FilterParams, contigs};
use crate::{
    Progress,
    data::{Coding, Genotypes, pick},
    kernel::{
        Width,
        genotypes::{count_byte_samples, count_packed_samples},
    },
};

/// Each sample's calls at some variants.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SampleCounts {
    /// The number of variants.
    pub variants: usize,
    /// Each sample's missing calls.
    pub missing: Vec<u64>,
    /// Each sample's heterozygous calls.
    pub heterozygous: Vec<u64>,
}

impl SampleCounts {
    pub(super) fn zero(samples: usize) -> Self {
        Self { variants: 0, missing: vec![0; samples], heterozygous: vec![0; samples] }
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.variants += other.variants;
        self.missing.iter_mut().zip(&other.missing).for_each(|(total, more)| *total += more);
        self.heterozygous.iter_mut().zip(&other.heterozygous).for_each(|(total, more)| *total += more);
    }

    pub(super) fn called(&self, sample: usize) -> f64 {
        (self.variants as u64 - self.missing[sample]) as f64
    }

    /// The share of a sample's calls that are heterozygous; NaN if it has none.
    pub(super) fn heterozygosity(&self, sample: usize) -> f64 {
        self.heterozygous[sample] as f64 / self.called(sample)
    }
}

/// What the filters need to know of the whole genome.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Census {
    /// The counts on each contig that the contig rules look at, and on all others under the empty name.
    pub(super) groups: BTreeMap<String, SampleCounts>,
}

impl Census {
    /// Counts the calls.
    pub fn of(genotypes: &Genotypes, params: &FilterParams, progress: &dyn Progress) -> Self {
        let (variants, samples) = (genotypes.variants(), genotypes.samples().len());
        // A group is known by its contig, and the unnamed one by `None`.
        let is_named: Vec<bool> =
            variants.contigs.par_iter().map(|name| contigs::is_looked_at(name, params)).collect();
        let group =
            |variant: &usize| Some(variants.locus(*variant).0 as usize).filter(|&contig| is_named[contig]);
        let count = match genotypes.coding() {
            Coding::Packed => count_packed_samples,
            Coding::Bytes => count_byte_samples,
        };
        let add_span = |mut census: Self, span: Range<usize>| {
            let mut order: Vec<usize> = span.clone().collect();
            order.sort_by_key(group);
            for run in order.chunk_by(|a, b| group(a) == group(b)) {
                let counts =
                    census.group(group(&run[0]).map_or("", |contig| &variants.contigs[contig]), samples);
                let rows: Vec<&[u8]> = run.iter().map(|&variant| genotypes.row(variant)).collect();
                counts.variants += rows.len();
                count(Width::widest(), &rows, &mut counts.missing, &mut counts.heterozygous);
            }
            progress.advance(span.len() as u64);
            genotypes.done_with(span);
            census
        };
        progress.start(variants.len() as u64);
        genotypes.spans().fold(Self::default, add_span).reduce(Self::default, |mut all, part| {
            all.add(&part);
            all
        })
    }

    /// Adds the counts of other variants of the same samples.
    pub fn add(&mut self, other: &Self) {
        for (name, counts) in &other.groups {
            self.group(name, counts.missing.len()).add(counts);
        }
    }

    /// The counts of the given samples, in the given order.
    pub fn select_samples(mut self, samples: &[usize]) -> Self {
        for counts in self.groups.values_mut() {
            (counts.missing, counts.heterozygous) =
                (pick(&counts.missing, samples), pick(&counts.heterozygous, samples));
        }
        self
    }

    fn group(&mut self, name: &str, samples: usize) -> &mut SampleCounts {
        self.groups.entry(name.to_owned()).or_insert_with(|| SampleCounts::zero(samples))
    }

    /// The counts on the contigs that `include` accepts.
    pub(super) fn total(&self, include: impl Fn(&str) -> bool) -> SampleCounts {
        let samples = self.groups.values().next().map_or(0, |counts| counts.missing.len());
        let mut total = SampleCounts::zero(samples);
        self.groups.iter().filter(|(name, _)| include(name)).for_each(|(_, counts)| total.add(counts));
        total
    }
}
