//! The emissions: for each block of variants, a Gaussian for each pair of sources.
//!
//! A sample with one chromosome from each of two sources has the sum of their haplotypes' means and
//! covariances. Both can be had from unphased references.

use std::{cell::OnceCell, ops::Range};

use super::{
    calibration::Calibration,
    markers::{Markers, Segment},
};
use crate::{
    kernel::{
        Width,
        tracts::{
            BLOCK, Block, Lanes, Matrix, Regression, Row, SPAN, impute, log_densities, moments, pairs,
            precision, to_likelihoods, unpack, weighted_sum,
        },
    },
    method::tracts::panel::{Calls, Panel},
};

/// The weight of a source's own covariance. The rest goes to the mean of all the sources'.
const OWN_WEIGHT: f32 = 0.5;
/// What is added to a haplotype's variance, for wrong calls and haplotypes that no reference has.
const RIDGE: f32 = 0.01;
/// The packed calls beyond the ends of a contig: alike in every sample, so that they tell nothing.
const BEYOND: u64 = u64::MAX;

/// The references of every source.
pub(super) struct References<'a> {
    pub panels: Vec<Panel<'a>>,
    /// Each source's inbreeding coefficient.
    pub inbreeding: Vec<f32>,
    pub pairs: Vec<[usize; 2]>,
    /// For each source, 1 in the lanes that hold a sample.
    members: Vec<Vec<Lanes>>,
    /// What each covariance is multiplied by. It falls with the distance between the variants, and the
    /// faster the fewer references there are, since their chance correlations are then larger.
    taper: Matrix,
}

/// The mean and covariance of one source's dosages, and how many samples they rest on.
struct Moments {
    mean: Row,
    covariance: Matrix,
    samples: f32,
}

/// A panel's calls in a segment.
struct SegmentCalls {
    batches: Vec<Vec<u64>>,
    is_complete: bool,
}

impl SegmentCalls {
    fn read(panel: &Panel, segment: &Segment) -> Self {
        let present: Vec<usize> = segment.variants.iter().flatten().copied().collect();
        let before = segment.variants.iter().take_while(|variant| variant.is_none()).count();
        let pad = |words: Vec<u64>| {
            let mut padded = vec![BEYOND; segment.variants.len()];
            padded[before..][..words.len()].copy_from_slice(&words);
            padded
        };
        let Calls { batches, counts } = panel.read(present.into_iter());
        let is_complete = counts.iter().all(|counts| counts.called as usize == panel.samples.len());
        Self { batches: batches.into_iter().map(pad).collect(), is_complete }
    }

    /// Each batch's dosages in one block and its context.
    fn dosages(&self, block: usize) -> impl Iterator<Item = Block> {
        self.batches.iter().map(move |words| unpack(Width::widest(), &words[block * BLOCK..][..SPAN]))
    }
}

/// The references in one block.
pub(super) struct ReferenceBlock {
    /// For each source and batch, the dosages with none missing.
    pub filled: Vec<Vec<Block>>,
    /// Made when a call is first found missing.
    imputer: OnceCell<Imputer>,
}

/// The Gaussian of all the sources together. Calls that are imputed by it favour no source.
struct Imputer {
    mean: Row,
    precision: Matrix,
}

impl Imputer {
    fn fill(&self, dosages: &Block) -> Block {
        impute(Width::widest(), dosages, &self.mean, &self.precision)
    }
}

impl<'a> References<'a> {
    pub fn new(panels: Vec<Panel<'a>>, markers: &Markers) -> Self {
        let fewest = panels.iter().map(|panel| panel.samples.len()).min().unwrap_or(1) as f32;
        Self {
            inbreeding: markers.inbreeding.clone(),
            pairs: pairs(panels.len()),
            members: panels.iter().map(|panel| panel.lanes(0.0, |_| 1.0)).collect(),
            taper: std::array::from_fn(|i| Row::from_fn(|j| (-(i.abs_diff(j) as f32) / fewest).exp())),
            panels,
        }
    }

    /// The references in each block of a segment.
    pub fn blocks(&self, segment: &Segment) -> impl Iterator<Item = ReferenceBlock> {
        let calls: Vec<SegmentCalls> =
            self.panels.iter().map(|panel| SegmentCalls::read(panel, segment)).collect();
        (0..segment.blocks.len()).map(move |block| {
            let mut filled: Vec<Vec<Block>> =
                calls.iter().map(|calls| calls.dosages(block).collect()).collect();
            let imputer = OnceCell::new();
            if !calls.iter().all(|calls| calls.is_complete) {
                let imputer = imputer.get_or_init(|| self.imputer(&filled));
                filled.iter_mut().flatten().for_each(|dosages| *dosages = imputer.fill(dosages));
            }
            ReferenceBlock { filled, imputer }
        })
    }

    fn imputer(&self, dosages: &[Vec<Block>]) -> Imputer {
        let sources = moments_of(dosages, &self.members);
        let share = 1.0 / sources.len() as f32;
        let mean = sources.iter().fold(Row::default(), |sum, source| sum + source.mean * share);
        let terms: Vec<_> = sources.iter().map(|source| (share, &source.covariance)).collect();
        let mut covariance = self.regularised(&terms, 2.0);
        // An admixed sample's mean varies half as much as the sources' means do.
        for apart in sources.iter().map(|source| source.mean - mean) {
            covariance.iter_mut().zip(apart.0).for_each(|(row, by)| *row = *row + apart * (by * share / 2.0));
        }
        Imputer {
            mean,
            precision: precision(Width::widest(), &Regression::new(Width::widest(), mean, covariance)),
        }
    }

    /// A weighted sum of covariances, tapered, with the ridge of so many `haplotypes`.
    fn regularised(&self, terms: &[(f32, &Matrix)], haplotypes: f32) -> Matrix {
        let mut sum = weighted_sum(Width::widest(), terms);
        for (variant, (row, taper)) in sum.iter_mut().zip(&self.taper).enumerate() {
            *row = *row * *taper;
            row.0[variant] += haplotypes * RIDGE;
        }
        sum
    }

    /// The Gaussian of each pair of sources, from the references whose `members` lane is 1.
    pub fn gaussians(&self, block: &ReferenceBlock, members: &[Vec<Lanes>]) -> Vec<Regression> {
        let sources = moments_of(&block.filled, members);
        // An inbred source's dosages vary up to twice as much as the sum of two haplotypes.
        let per_haplotype = |source: usize| 0.5 / (1.0 + self.inbreeding[source]);
        let of_pair = |&[a, b]: &[usize; 2]| {
            // The error of a source's mean adds to the spread about it.
            let error = if a == b { 1.0 } else { 0.5 };
            let spread =
                [a, b].map(|source| 1.0 + error * (1.0 + self.inbreeding[source]) / sources[source].samples);
            let haplotypes = spread[0] + spread[1];
            let weight = |source: usize| {
                let own =
                    if source == a { spread[0] } else { 0.0 } + if source == b { spread[1] } else { 0.0 };
                (OWN_WEIGHT * own + (1.0 - OWN_WEIGHT) * haplotypes / sources.len() as f32)
                    * per_haplotype(source)
            };
            let terms: Vec<_> =
                (0..sources.len()).map(|source| (weight(source), &sources[source].covariance)).collect();
            let mean = (sources[a].mean + sources[b].mean) * 0.5;
            Regression::new(Width::widest(), mean, self.regularised(&terms, haplotypes))
        };
        self.pairs.iter().map(of_pair).collect()
    }

    /// Windows × states: the log densities of a batch. Where both chromosomes have one source, a sample's
    /// covariance is `scale` times that of an outbred one.
    pub fn log_densities(
        &self,
        gaussians: &[Regression],
        [dosages, filled]: [&Block; 2],
        scale: &Lanes,
        offsets: &[f32],
        windows: &[Range<usize>],
    ) -> Vec<Lanes> {
        let mut densities = vec![Lanes::default(); windows.len() * self.pairs.len()];
        for (state, &[a, b]) in self.pairs.iter().enumerate() {
            let scale = if a == b { *scale } else { Lanes::splat(1.0) };
            let column = log_densities(
                Width::widest(),
                &gaussians[state],
                dosages,
                filled,
                &scale,
                offsets[state],
                windows,
            );
            densities[state..]
                .iter_mut()
                .step_by(self.pairs.len())
                .zip(column)
                .for_each(|(to, from)| *to = from);
        }
        densities
    }

    /// For each batch of `targets`, windows × states: the likelihoods in a segment.
    pub fn likelihoods(
        &self,
        segment: &Segment,
        targets: &Panel,
        scales: &[Lanes],
        calibration: &Calibration,
    ) -> Vec<Vec<Lanes>> {
        let calls = SegmentCalls::read(targets, segment);
        let size = segment.blocks.iter().map(Vec::len).sum::<usize>() * self.pairs.len();
        let mut batches: Vec<Vec<Lanes>> = scales.iter().map(|_| Vec::with_capacity(size)).collect();
        for (index, (block, windows)) in self.blocks(segment).zip(&segment.blocks).enumerate() {
            let gaussians = self.gaussians(&block, &self.members);
            for ((dosages, scale), out) in calls.dosages(index).zip(scales).zip(&mut batches) {
                let imputer = || block.imputer.get_or_init(|| self.imputer(&block.filled));
                let filled = if calls.is_complete { &dosages } else { &imputer().fill(&dosages) };
                out.extend(self.log_densities(
                    &gaussians,
                    [&dosages, filled],
                    scale,
                    &calibration.offsets,
                    windows,
                ));
            }
        }
        for batch in &mut batches {
            to_likelihoods(Width::widest(), batch, self.pairs.len(), calibration.weight);
        }
        batches
    }
}

fn moments_of(sources: &[Vec<Block>], members: &[Vec<Lanes>]) -> Vec<Moments> {
    let of_source = |(blocks, members): (&Vec<Block>, &Vec<Lanes>)| {
        let (mean, covariance) = moments(Width::widest(), blocks, members);
        Moments { mean, covariance, samples: members.iter().map(|lanes| lanes.sum()).sum() }
    };
    sources.iter().zip(members).map(of_source).collect()
}
