//! Distances between groups of samples, from their allele frequencies.

use std::ops::Range;

use ndarray::{Array2, Array3, ArrayViewMut2, Axis, s};
use rayon::prelude::*;

use crate::{
    Error, Progress, Result,
    data::{Coding, Distances, Genotypes, Groups, labels::members},
    kernel::{
        Width,
        linalg::add_product,
        tree::{Calls, Members, count_calls},
    },
};

/// A measure of how far two groups' allele frequencies have moved apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Divergence {
    /// Hudson's Fst, as a ratio of sums over variants (Bhatia et al. 2013).
    Fst,
    /// Nei's (1972) standard distance.
    Nei,
}

/// For each block of variants and each ordered pair of groups, sums over the variants called in both.
pub struct GroupSums {
    names: Vec<String>,
    pub divergence: Divergence,
    /// Each is `[across, within]` × groups × groups, where a pair's entry and its mirror image add
    /// up to the pair's whole. For Fst they sum the chance that two alleles differ, when drawn across
    /// the groups and within the first; for Nei's distance, the chance that they are alike.
    blocks: Vec<Array3<f64>>,
}

/// What one group's calls at one variant add up to, with each call as its ALT fraction.
#[derive(Clone, Copy, Default)]
struct Tally {
    calls: f64,
    sum: f64,
    squares: f64,
}

impl Tally {
    /// The chance that alleles from two different samples of the group differ. Unlike two alleles of
    /// one sample, they are independent at any ploidy and any inbreeding. A lone sample has only its own.
    fn diversity(self) -> f64 {
        let Self { calls, sum, squares } = self;
        if calls < 2.0 {
            4.0 * sum * (1.0 - sum)
        } else {
            2.0 * (sum * (calls - sum) - (sum - squares)) / (calls * (calls - 1.0))
        }
    }
}

/// Tallies the groups at one variant after another.
#[derive(Clone)]
struct Counter<'a> {
    genotypes: &'a Genotypes,
    members: &'a [Vec<usize>],
    masks: &'a [Members],
    row: Vec<Calls>,
    counts: Vec<[u32; 3]>,
}

impl Counter<'_> {
    fn tally(&mut self, variant: usize, mut each: impl FnMut(usize, Tally)) {
        let row = self.genotypes.row(variant);
        if self.genotypes.coding() == Coding::Bytes {
            let groups = self.members.iter().enumerate();
            return groups.for_each(|(group, samples)| each(group, tally_bytes(row, samples)));
        }
        bytemuck::cast_slice_mut(&mut self.row)[..row.len()].copy_from_slice(row);
        count_calls(Width::widest(), &self.row, self.masks, &mut self.counts);
        for (group, counts) in self.counts.iter().enumerate() {
            let [missing, mixed, reference] = counts.map(f64::from);
            let calls = self.members[group].len() as f64 - missing;
            let alternate = calls - mixed - reference;
            each(group, Tally { calls, sum: alternate + mixed / 2.0, squares: alternate + mixed / 4.0 });
        }
    }
}

fn tally_bytes(row: &[u8], samples: &[usize]) -> Tally {
    let called = samples.iter().map(|&sample| row[sample]).filter(|&call| call != Coding::BYTE_MISSING);
    let [calls, sum, squares] =
        called.map(u64::from).fold([0; 3], |[calls, sum, squares], x| [calls + 1, sum + x, squares + x * x]);
    let scale = f64::from(Coding::BYTE_SCALE);
    Tally { calls: calls as f64, sum: sum as f64 / scale, squares: squares as f64 / (scale * scale) }
}

impl GroupSums {
    /// The bytes that the sums take.
    pub fn bytes(groups: usize, blocks: usize) -> u64 {
        16 * (groups as u64).pow(2) * (blocks as u64 + 2)
    }

    /// Sums each block of variants.
    pub fn new(
        genotypes: &Genotypes,
        groups: &Groups,
        divergence: Divergence,
        blocks: &[Range<usize>],
        progress: &dyn Progress,
    ) -> Self {
        let members = members(&groups.labels, groups.names.len());
        let masks: Vec<Members> = members.iter().map(|samples| Members::new(samples)).collect();
        let row = vec![Calls::default(); genotypes.samples().len().div_ceil(256)];
        let counter =
            Counter { genotypes, members: &members, masks: &masks, row, counts: vec![[0; 3]; masks.len()] };
        progress.start(blocks.len() as u64);
        let sum = |block: &Range<usize>| {
            let sums = sum_block(counter.clone(), block.clone(), divergence);
            genotypes.done_with(block.clone());
            progress.advance(1);
            sums
        };
        Self { names: groups.names.clone(), divergence, blocks: blocks.par_iter().map(sum).collect() }
    }

    /// The number of blocks.
    pub fn blocks(&self) -> usize {
        self.blocks.len()
    }

    /// The distances on the given blocks, which may repeat. A negative estimate of Fst becomes 0.
    pub fn distances(&self, blocks: &[usize]) -> Result<Distances> {
        let mut sums = Array3::<f64>::zeros((2, self.names.len(), self.names.len()));
        blocks.iter().for_each(|&block| sums += &self.blocks[block]);
        let distances = Distances::from_fn(self.names.clone(), |a, b| {
            let across = sums[[0, a, b]] + sums[[0, b, a]];
            let within = [sums[[1, a, b]], sums[[1, b, a]]];
            let distance = match self.divergence {
                Divergence::Fst => 1.0 - (within[0] + within[1]) / 2.0 / across,
                Divergence::Nei => ((within[0] * within[1]).sqrt() / across).ln(),
            };
            if distance <= 0.0 { 0.0 } else { distance as f32 }
        });
        let Some((a, b)) = distances.undefined_pair() else { return Ok(distances) };
        let cause = match self.divergence {
            Divergence::Fst => "no variant that is called in both varies in them",
            Divergence::Nei => "they share no allele",
        };
        Err(Error::Unsuitable(format!("the groups {a} and {b} have no distance, since {cause}")))
    }
}

fn sum_block(mut counter: Counter, block: Range<usize>, divergence: Divergence) -> Array3<f64> {
    const BATCH: usize = 256;
    let groups = counter.members.len();
    let mut sums = Array3::zeros((2, groups, groups));
    let most_needed = if divergence == Divergence::Fst { 2 } else { 1 };
    let needed: Vec<f64> =
        counter.members.iter().map(|samples| samples.len().clamp(1, most_needed) as f64).collect();
    for start in block.clone().step_by(BATCH) {
        let variants = start..block.end.min(start + BATCH);
        // Variants × groups, and 0 where a group has too few calls.
        let [mut alt, mut reference, mut within, mut called] =
            [(); 4].map(|()| Array2::zeros((variants.len(), groups)));
        for (row, variant) in variants.enumerate() {
            counter.tally(variant, |group, tally| {
                if tally.calls >= needed[group] {
                    let (cell, p) = ([row, group], tally.sum / tally.calls);
                    (alt[cell], reference[cell], called[cell]) = (p, 1.0 - p, 1.0);
                    within[cell] = match divergence {
                        Divergence::Fst => tally.diversity(),
                        Divergence::Nei => p * p + (1.0 - p) * (1.0 - p),
                    };
                }
            });
        }
        let add =
            |sums: ArrayViewMut2<f64>, a: &Array2<f64>, b: &Array2<f64>| add_product(sums, a.t(), b.view());
        add(sums.index_axis_mut(Axis(0), 1), &within, &called);
        match divergence {
            Divergence::Fst => add(sums.slice_mut(s![0, .., ..]), &alt, &reference),
            Divergence::Nei => {
                for frequencies in [&alt, &reference] {
                    add(sums.slice_mut(s![0, .., ..]), &(frequencies / 2.0), frequencies);
                }
            }
        }
    }
    sums
}
