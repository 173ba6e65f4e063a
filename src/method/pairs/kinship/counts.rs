//! What two samples have in common, at any ploidy.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::{
    data::{Coding, Genotypes},
    kernel::{
        Width,
        genotypes::{Overlap, OverlapTile, PANEL, Panels, byte_differences, compare_panels},
    },
};

/// The byte of a dosage of 1.
const UNIT: f64 = Coding::BYTE_SCALE as f64 / 2.0;
/// The most bytes that [`byte_differences`] takes at once.
const BYTE_RUN: usize = 8192;

/// Sums over the variants that are called in both samples of a pair.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PairCounts {
    pub called: f64,
    /// Of the squared differences of their dosages.
    pub squares: f64,
    /// Each one's heterozygous calls: the variance of its dosages, if it is outbred.
    pub heterozygous: [f64; 2],
    /// The variants with no allele in common; NaN unless the calls are diploid.
    pub opposite: f64,
}

impl From<Overlap> for PairCounts {
    fn from(overlap: Overlap) -> Self {
        Self {
            called: overlap.called.into(),
            squares: f64::from(overlap.adjacent()) + 4.0 * f64::from(overlap.opposite),
            heterozygous: overlap.homozygous.map(|homozygous| f64::from(overlap.called - homozygous)),
            opposite: overlap.opposite.into(),
        }
    }
}

impl PairCounts {
    /// The smaller of the two samples' variances, each of which is `excess` a call above its heterozygosity.
    pub fn variance(&self, excess: [f64; 2]) -> f64 {
        let [a, b] = [0, 1].map(|side| self.heterozygous[side] + excess[side] * self.called);
        a.min(b)
    }

    /// KING-robust kinship if `excess` is 0. NaN if a sample has no variance.
    pub fn kinship(&self, excess: [f64; 2]) -> f64 {
        let variance = self.variance(excess);
        if variance > 0.0 { 0.5 - self.squares / (4.0 * variance) } else { f64::NAN }
    }
}

/// The calls of all samples at some variants, with each sample's calls together.
pub(super) enum SampleCalls {
    Packed(Panels),
    Bytes(Vec<ByteCalls>),
}

pub(super) struct ByteCalls {
    calls: Vec<u8>,
    ploidy: f64,
    /// The mean of g(2 - g) / (ploidy - 1), which for a diploid is its share of heterozygous calls.
    heterozygosity: f64,
}

impl ByteCalls {
    fn new(calls: Vec<u8>) -> Self {
        let called = || calls.iter().filter(|&&call| call != Coding::BYTE_MISSING);
        let ploidy = f64::from(Coding::ploidy(calls.iter().copied()));
        let mixed = called().map(|&call| f64::from(call) / UNIT).map(|dosage| dosage * (2.0 - dosage));
        let heterozygosity = mixed.sum::<f64>() / called().count().max(1) as f64 / (ploidy - 1.0);
        Self { calls, ploidy, heterozygosity }
    }

    fn compare(&self, other: &Self) -> PairCounts {
        let (mut squares, mut called) = (0.0, 0.0);
        for (a, b) in self.calls.chunks(BYTE_RUN).zip(other.calls.chunks(BYTE_RUN)) {
            let (sum, count) = byte_differences(Width::widest(), a, b, true);
            (squares, called) = (squares + f64::from(sum) / (UNIT * UNIT), called + f64::from(count));
        }
        let heterozygous = [self, other].map(|sample| sample.heterozygosity * called);
        PairCounts { called, squares, heterozygous, opposite: f64::NAN }
    }
}

impl SampleCalls {
    /// There must be some `variants`.
    pub fn new(genotypes: &Genotypes, variants: &[usize]) -> Self {
        match genotypes.coding() {
            Coding::Packed => Self::Packed(panels_of(genotypes, variants)),
            Coding::Bytes => {
                let rows = rows_of(genotypes, variants);
                let calls = |sample: usize| ByteCalls::new(rows.iter().map(|row| row[sample]).collect());
                Self::Bytes(
                    (0..genotypes.samples().len()).into_par_iter().with_min_len(64).map(calls).collect(),
                )
            }
        }
    }

    /// The bytes that so many variants take.
    pub fn bytes(genotypes: &Genotypes, variants: usize) -> u64 {
        let samples = genotypes.samples().len();
        match genotypes.coding() {
            Coding::Packed => Panels::bytes(samples, variants),
            Coding::Bytes => (samples * variants) as u64,
        }
    }

    pub fn ploidy(&self, sample: usize) -> f64 {
        match self {
            Self::Packed(_) => 2.0,
            Self::Bytes(samples) => samples[sample].ploidy,
        }
    }

    /// Each sample of one panel against each of another, at `PANEL * row + column`.
    pub fn compare(&self, panels: [usize; 2]) -> [PairCounts; PANEL * PANEL] {
        match self {
            Self::Packed(all) => {
                let mut tile = OverlapTile::default();
                compare_panels(Width::widest(), all, panels, &mut tile);
                std::array::from_fn(|place| tile.get(place).into())
            }
            Self::Bytes(samples) => std::array::from_fn(|place| {
                let [a, b] = [PANEL * panels[0] + place / PANEL, PANEL * panels[1] + place % PANEL];
                samples.get(a).zip(samples.get(b)).map(|(a, b)| a.compare(b)).unwrap_or_default()
            }),
        }
    }
}

/// Scattered rows of a streamed file are copied, since each brings its neighbours into memory.
fn rows_of<'a>(genotypes: &'a Genotypes, variants: &[usize]) -> Vec<Cow<'a, [u8]>> {
    let row = |&variant: &usize| {
        let row = genotypes.row(variant);
        let row = if genotypes.is_streamed() { Cow::Owned(row.to_vec()) } else { Cow::Borrowed(row) };
        genotypes.done_with(variant..variant + 1);
        row
    };
    variants.iter().map(row).collect()
}

pub(super) fn panels_of(genotypes: &Genotypes, variants: &[usize]) -> Panels {
    let (rows, mut panels) = (rows_of(genotypes, variants), Panels::default());
    panels.load(
        Width::widest(),
        &rows.iter().map(Cow::as_ref).collect::<Vec<_>>(),
        genotypes.samples().len(),
    );
    panels
}

/// Up to `wanted` of `count` places, evenly spaced.
pub(super) fn spaced(count: usize, wanted: usize) -> Vec<usize> {
    let taken = wanted.min(count);
    (0..taken).map(|index| index * count / taken).collect()
}
