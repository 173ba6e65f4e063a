//! Each group's calls at a variant, as independent draws from its gene pool.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    data::{Coding, Genotypes},
    kernel::{
        Width,
        stats::{Calls, Members, Tally, count_calls},
    },
};

const SCALE: u64 = Coding::BYTE_SCALE as u64;

/// What counts as one independent draw from a group's gene pool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sampling {
    /// A sample. This holds at any ploidy and any inbreeding, and for pseudo-haploid calls.
    #[default]
    Samples,
    /// An allele, as the textbooks and most programs have it. This holds under random mating.
    Alleles,
}

impl Sampling {
    /// Alleles if they are taken as `independent`, and else samples.
    pub fn of_alleles_if(independent: bool) -> Self {
        if independent { Self::Alleles } else { Self::Samples }
    }
}

/// Genotypes whose samples are in groups.
pub(crate) struct GroupCalls<'a> {
    pub(super) genotypes: &'a Genotypes,
    members: Vec<Vec<usize>>,
    masks: Vec<Members>,
    /// Each sample's ploidy, if the calls are bytes.
    ploidies: Vec<u8>,
    /// What a draw is in each group.
    pub(super) sampling: Vec<Sampling>,
}

impl<'a> GroupCalls<'a> {
    /// A group of one sample has only that sample's alleles to draw on, whatever the `sampling`.
    pub fn new(genotypes: &'a Genotypes, members: Vec<Vec<usize>>, sampling: Sampling) -> Self {
        let sampling_of =
            |samples: &Vec<usize>| if samples.len() == 1 { Sampling::Alleles } else { sampling };
        Self {
            genotypes,
            masks: members.iter().map(|samples| Members::new(samples)).collect(),
            ploidies: if genotypes.coding() == Coding::Bytes { ploidies(genotypes) } else { Vec::new() },
            sampling: members.iter().map(sampling_of).collect(),
            members,
        }
    }

    pub(super) fn groups(&self) -> usize {
        self.members.len()
    }

    pub(super) fn size(&self, group: usize) -> usize {
        self.members[group].len()
    }

    /// A reader of some of the groups, for one thread.
    pub(super) fn reader(&self, groups: impl IntoIterator<Item = usize>) -> GroupReader<'_> {
        let groups: Vec<usize> = groups.into_iter().collect();
        GroupReader {
            calls: self,
            masks: groups.iter().map(|&group| &self.masks[group]).collect(),
            row: vec![Calls::default(); self.genotypes.samples().len().div_ceil(256)],
            counts: vec![[0; 3]; groups.len()],
            groups,
        }
    }
}

/// The ploidy that each sample's calls show.
fn ploidies(genotypes: &Genotypes) -> Vec<u8> {
    let none = || vec![[false; 256]; genotypes.samples().len()];
    let mark = |mut seen: Vec<[bool; 256]>, span: std::ops::Range<usize>| {
        for variant in span.clone() {
            seen.iter_mut()
                .zip(genotypes.row(variant))
                .for_each(|(seen, &call)| seen[usize::from(call)] = true);
        }
        genotypes.done_with(span);
        seen
    };
    let join = |mut seen: Vec<[bool; 256]>, more: Vec<[bool; 256]>| {
        seen.as_flattened_mut().iter_mut().zip(more.as_flattened()).for_each(|(seen, more)| *seen |= more);
        seen
    };
    let seen = genotypes.spans().fold(none, mark).reduce(none, join);
    seen.iter().map(|seen| Coding::ploidy((0..=u8::MAX).filter(|&call| seen[usize::from(call)]))).collect()
}

/// Goes through some groups at one variant after another.
pub(super) struct GroupReader<'a> {
    calls: &'a GroupCalls<'a>,
    groups: Vec<usize>,
    masks: Vec<&'a Members>,
    row: Vec<Calls>,
    counts: Vec<[u32; 3]>,
}

impl GroupReader<'_> {
    /// Gives `visit` the place of each group in the reader's list, and its calls.
    #[inline]
    pub fn read(&mut self, variant: usize, mut visit: impl FnMut(usize, Called)) {
        let GroupCalls { genotypes, members, ploidies, sampling, .. } = self.calls;
        let (row, groups) = (genotypes.row(variant), self.groups.iter().enumerate());
        if genotypes.coding() == Coding::Bytes {
            return groups.for_each(|(place, &group)| {
                let calls = Stored::Bytes { row, members: &members[group], ploidies };
                visit(place, Called { calls, sampling: sampling[group] });
            });
        }
        bytemuck::cast_slice_mut(&mut self.row)[..row.len()].copy_from_slice(row);
        count_calls(Width::widest(), &self.row, &self.masks, &mut self.counts);
        for ((place, &group), &[missing, mixed, reference]) in groups.zip(&self.counts) {
            let alternate = members[group].len() as u32 - missing - mixed - reference;
            let calls = Stored::Diploid { reference, mixed, alternate };
            visit(place, Called { calls, sampling: sampling[group] });
        }
    }
}

/// One group at one variant.
#[derive(Clone, Copy)]
pub(super) struct Called<'a> {
    pub calls: Stored<'a>,
    pub sampling: Sampling,
}

#[derive(Clone, Copy)]
pub(super) enum Stored<'a> {
    /// How many samples have each genotype.
    Diploid {
        reference: u32,
        mixed: u32,
        alternate: u32,
    },
    Bytes {
        row: &'a [u8],
        members: &'a [usize],
        ploidies: &'a [u8],
    },
}

impl Called<'_> {
    /// Gives `visit` each kind of call: its ALT share as a byte, its ploidy, and how many samples have it.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(u64, u64, u64)) {
        match self.calls {
            Stored::Diploid { reference, mixed, alternate } => {
                visit(0, 2, reference.into());
                visit(SCALE / 2, 2, mixed.into());
                visit(SCALE, 2, alternate.into());
            }
            Stored::Bytes { row, members, ploidies } => {
                for &sample in members {
                    visit(
                        row[sample].into(),
                        ploidies[sample].into(),
                        (row[sample] != Coding::BYTE_MISSING).into(),
                    );
                }
            }
        }
    }

    #[inline(always)]
    pub fn tally(self) -> Tally {
        let [mut draws, mut sum, mut squares] = [0; 3];
        match self.sampling {
            Sampling::Samples => self.for_each(|share, _, samples| {
                (draws, sum, squares) =
                    (draws + samples, sum + samples * share, squares + samples * share * share);
            }),
            Sampling::Alleles => {
                self.for_each(|share, ploidy, samples| {
                    (draws, sum) = (draws + samples * ploidy, sum + samples * ploidy * share);
                });
                squares = SCALE * sum;
            }
        }
        let scaled = |sum: u64, scale: u64| (sum as i64 as f64 * (1.0 / scale as f64)) as f32;
        let sum = scaled(sum, SCALE);
        // The square of a lone draw is taken afresh, so that its scatter is exactly 0.
        let squares = if draws == 1 { sum * sum } else { scaled(squares, SCALE * SCALE) };
        Tally { draws: scaled(draws, 1), sum, squares }
    }

    /// The chance that two alleles of one sample differ.
    #[inline]
    pub fn heterozygosity(self) -> f64 {
        let (mut called, mut sum) = (0, 0.0);
        self.for_each(|share, ploidy, samples| {
            let (share, ploidy) = (share as f64 / SCALE as f64, ploidy as f64);
            sum += samples as f64 * (2.0 * share * (1.0 - share) * ploidy / (ploidy - 1.0));
            called += samples;
        });
        sum / called as f64
    }
}
