//! The heterozygosity and the richness in alleles of each group.

use std::ops::Range;

use ndarray::{Array3, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Estimate, GroupCalls, estimate::Jackknife, rarefaction::Rarefaction};
use crate::Progress;

/// The diversity of one group, for each variant and not for each base.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Diversity {
    /// Its samples.
    pub samples: usize,
    /// The variants at which it has calls enough for `ho` and `he`.
    pub variants: usize,
    /// Observed heterozygosity: the chance that two alleles of one sample differ.
    pub ho: Estimate,
    /// Expected heterozygosity: the chance that two independent alleles differ.
    pub he: Estimate,
    /// 1 − `ho` / `he`.
    pub fis: Estimate,
    /// The alleles that a variant has in a rarefied sample, from 1 to 2.
    pub allelic_richness: Estimate,
    /// The number of alleles that a rarefied sample has and those of all other groups lack.
    pub private_alleles: Estimate,
    /// The number of alleles that were seen in this group alone.
    pub private_observed: usize,
}

/// What is summed over variants for each group.
#[derive(Clone, Copy)]
enum Term {
    Variants,
    Observed,
    Expected,
    RarefiedVariants,
    Alleles,
    Private,
    PrivateObserved,
}

/// One group's sum of each [`Term`].
#[derive(Clone, Copy, Default)]
struct Sums([f64; Term::PrivateObserved as usize + 1]);

impl Sums {
    fn add(&mut self, term: Term, x: f64) {
        self.0[term as usize] += x;
    }
}

pub(super) fn diversity(
    calls: &GroupCalls,
    rarefaction: &Rarefaction,
    jackknife: &Jackknife,
    progress: &dyn Progress,
) -> Vec<Diversity> {
    let blocks = &jackknife.blocks;
    progress.start(blocks.len() as u64);
    let of_block = |block: &Range<usize>| {
        let sums = sum_block(calls, rarefaction, block.clone());
        progress.advance(1);
        sums
    };
    let sums: Vec<Vec<Sums>> = blocks.par_iter().map(of_block).collect();
    let shape = (Sums::default().0.len(), blocks.len(), calls.groups());
    let sums = Array3::from_shape_fn(shape, |(term, block, group)| sums[block][group].0[term] as f32);
    let of = |term: Term| sums.index_axis(Axis(0), term as usize);
    let [ho, he, outbred, richness, private] = [
        (Term::Observed, Term::Variants),
        (Term::Expected, Term::Variants),
        (Term::Observed, Term::Expected),
        (Term::Alleles, Term::RarefiedVariants),
        (Term::Private, Term::RarefiedVariants),
    ]
    .map(|(numerator, denominator)| jackknife.ratios(of(numerator), of(denominator)));

    let variants = calls.genotypes.variants().len() as f64;
    let describe = |group: usize| {
        let total = |term: Term| of(term).column(group).iter().map(|&count| count as usize).sum();
        let (samples, Estimate { value, se }) = (calls.size(group), private[group]);
        let private_alleles = Estimate { value: value * variants, se: se * variants };
        let fis = Estimate { value: 1.0 - outbred[group].value, ..outbred[group] };
        // A lone sample with no heterozygous call is haploid or inbred, and says nothing of its group's diversity.
        let is_telling = samples > 1 || ho[group].value > 0.0;
        let known = |is_known: bool, estimate| if is_known { estimate } else { Estimate::UNKNOWN };
        Diversity {
            samples,
            variants: total(Term::Variants),
            ho: ho[group],
            he: known(is_telling, he[group]),
            fis: known(samples > 1, fis),
            allelic_richness: known(is_telling, richness[group]),
            private_alleles: known(is_telling && calls.groups() > 1, private_alleles),
            private_observed: total(Term::PrivateObserved),
        }
    };
    (0..calls.groups()).map(describe).collect()
}

fn sum_block(calls: &GroupCalls, rarefaction: &Rarefaction, block: Range<usize>) -> Vec<Sums> {
    let groups = calls.groups();
    let (mut reader, mut sums) = (calls.reader(0..groups), vec![Sums::default(); groups]);
    let (mut missed, mut is_rarefied) = (vec![[0.0; 2]; groups], vec![false; groups]);
    let mut missed_by_later = missed.clone();
    for variant in block.clone() {
        // For ALT and for REF: how many groups have it, and the last of them.
        let mut carriers = [(0, 0); 2];
        reader.read(variant, |group, called| {
            let tally = called.tally();
            if tally.draws >= 2.0 {
                sums[group].add(Term::Variants, 1.0);
                sums[group].add(Term::Observed, called.heterozygosity());
                sums[group].add(Term::Expected, tally.diversity().into());
            }
            missed[group] = rarefaction.missed(called, tally);
            is_rarefied[group] = tally.draws as usize >= rarefaction.alleles;
            for (carriers, has) in carriers.iter_mut().zip([tally.sum > 0.0, tally.sum < tally.draws]) {
                *carriers = if has { (carriers.0 + 1, group) } else { *carriers };
            }
        });
        for (_, group) in carriers.into_iter().filter(|&(count, _)| count == 1) {
            sums[group].add(Term::PrivateObserved, 1.0);
        }

        // An allele is private if the group's sample has it and all the others miss it (Kalinowski 2004).
        let both = |a: [f64; 2], b: [f64; 2]| [a[0] * b[0], a[1] * b[1]];
        let mut by_all = [1.0; 2];
        for group in (0..groups).rev() {
            (missed_by_later[group], by_all) = (by_all, both(by_all, missed[group]));
        }
        let mut by_earlier = [1.0; 2];
        for (group, sums) in sums.iter_mut().enumerate() {
            if is_rarefied[group] {
                let found = missed[group].map(|missed| 1.0 - missed);
                sums.add(Term::RarefiedVariants, 1.0);
                sums.add(Term::Alleles, found.iter().sum());
                sums.add(Term::Private, both(found, both(by_earlier, missed_by_later[group])).iter().sum());
            }
            by_earlier = both(by_earlier, missed[group]);
        }
    }
    calls.genotypes.done_with(block);
    sums
}
