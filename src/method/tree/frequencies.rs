//! Distances between groups of samples, from their allele frequencies.

use std::ops::Range;

use ndarray::Array2;

use crate::{
    Error, Progress, Result, Silent,
    data::{Distances, Genotypes, Groups, labels::members},
    kernel::{
        linalg::par_product,
        stats::{hudson, nei},
    },
    method::stats::{BlockSums, GroupCalls, Sampling, pairs_in_tiles},
};

/// A measure of how far two groups' allele frequencies have moved apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Divergence {
    /// Hudson's Fst, as a ratio of sums over variants (Bhatia et al. 2013).
    Fst,
    /// Nei's (1972) standard distance.
    Nei,
}

impl Divergence {
    /// The distance, given the sum of each of the kernel's terms. A negative estimate becomes 0.
    fn distance(self, sum: impl Fn(usize) -> f64) -> f32 {
        let distance = match self {
            Self::Fst => sum(0) / sum(1),
            Self::Nei => ((sum(1) * sum(2)).sqrt() / sum(0)).ln(),
        };
        if distance <= 0.0 { 0.0 } else { distance as f32 }
    }

    /// How many of the terms it reads.
    fn terms(self) -> usize {
        if self == Self::Fst { 2 } else { 3 }
    }

    /// Refuses distances of which one is undefined.
    pub(super) fn check(self, distances: &Distances) -> Result<()> {
        let Some((a, b)) = distances.undefined_pair() else { return Ok(()) };
        let cause = match self {
            Self::Fst => "no variant that is called in both varies in them",
            Self::Nei => "they share no allele",
        };
        Err(Error::Unsuitable(format!("the groups {a} and {b} have no distance, since {cause}")))
    }
}

/// Groups of genotypes in blocks of variants.
pub(super) struct GroupBlocks<'a> {
    calls: GroupCalls<'a>,
    pub divergence: Divergence,
    pub blocks: Vec<Range<usize>>,
    /// The distances on all the blocks.
    pub whole: Distances,
}

impl<'a> GroupBlocks<'a> {
    pub fn new(
        genotypes: &'a Genotypes,
        groups: &Groups,
        divergence: Divergence,
        sampling: Sampling,
        blocks: Vec<Range<usize>>,
        progress: &dyn Progress,
    ) -> Self {
        let calls = GroupCalls::new(genotypes, members(&groups.labels, groups.names.len()), sampling);
        let mut whole = Distances::zeros(groups.names.clone());
        let made = Self { calls, divergence, blocks, whole: whole.clone() };
        made.sum(progress, |places, sums| {
            let totals = Vec::from_iter((0..divergence.terms()).map(|term| sums.totals(term)));
            for (pair, &place) in places.iter().enumerate() {
                whole.lower[place] = divergence.distance(|term| totals[term][pair]);
            }
        });
        Self { whole, ..made }
    }

    /// Hands `take` the sums of one chunk of pairs after another, with their places in a matrix.
    fn sum(&self, progress: &dyn Progress, mut take: impl FnMut(&[usize], BlockSums)) {
        let terms = if self.divergence == Divergence::Fst { hudson } else { nei };
        self.calls.sum(
            terms,
            &pairs_in_tiles(self.whole.names.len()),
            &self.blocks,
            progress,
            |pairs, sums| {
                take(
                    &Vec::from_iter(pairs.iter().map(|&[a, b]| Distances::pairs(b as usize) + a as usize)),
                    sums,
                );
            },
        );
    }

    /// The distances on each of several draws of blocks, from one pass over the genotypes. To keep
    /// every block's sums for later draws would take kilobytes for each pair.
    pub fn resampled(&self, draws: impl ExactSizeIterator<Item = Vec<usize>>) -> Vec<Distances> {
        let mut times = Array2::<f32>::zeros((self.blocks.len(), draws.len()));
        for (replicate, drawn) in draws.enumerate() {
            drawn.into_iter().for_each(|block| times[[block, replicate]] += 1.0);
        }
        let mut replicates = vec![self.whole.clone(); times.ncols()];
        self.sum(&Silent, |places, sums| {
            let terms = 0..self.divergence.terms();
            let totals = Vec::from_iter(terms.map(|term| par_product(sums.of_term(term).t(), times.view())));
            for (replicate, distances) in replicates.iter_mut().enumerate() {
                for (pair, &place) in places.iter().enumerate() {
                    distances.lower[place] =
                        self.divergence.distance(|term| totals[term][[pair, replicate]].into());
                }
            }
        });
        replicates
    }
}
