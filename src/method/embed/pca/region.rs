//! Axes that rest on a few loci, as an inversion, a sweep or a sex chromosome makes them.

use std::{fmt, ops::Range};

use ndarray::{ArrayView1, s};

use crate::data::{Variants, wording::count};

/// Below this many variants, a handful may carry an axis by chance.
const MIN_VARIANTS: usize = 500;

/// Scattered loci are few if they are this share of the variants.
const FEW: f64 = 0.05;
/// The share of an axis that so many variants carry when its loadings are normal.
const USUAL_SHARE_OF_FEW: f64 = 0.279;
/// Loci that divide the samples by sex or karyotype are common. A small, distant population also
/// rests on few loci, its private alleles, but those are rarer than this.
const MIN_MINOR_FREQUENCY: f64 = 0.1;

/// The loci that carry most of an axis.
#[derive(Clone, Debug, PartialEq)]
pub enum Region {
    /// A stretch of one contig, with the positions of its first and last variant.
    Stretch(String, [u64; 2]),
    /// So many variants that are not side by side, or whose places are not known.
    Scattered(usize),
}

impl fmt::Display for Region {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stretch(contig, [first, last]) => write!(formatter, "{contig}:{first}-{last}"),
            Self::Scattered(variants) => formatter.write_str(&count(*variants, "variant")),
        }
    }
}

/// Variants, as runs that each lie on one contig.
pub(super) struct Genome<'a> {
    variants: &'a Variants,
    runs: Vec<Range<usize>>,
}

impl<'a> Genome<'a> {
    pub fn of(variants: &'a Variants) -> Self {
        let contigs: Vec<u32> = variants.iter().map(|variant| variant.contig).collect();
        let lengths = contigs.chunk_by(|a, b| a == b).map(<[_]>::len);
        let runs = lengths.scan(0, |start, length| Some(std::mem::replace(start, *start + length)..*start));
        Self { variants, runs: runs.collect() }
    }

    /// Whether the contigs are so few that linkage may join neighbouring stretches.
    pub fn has_few_contigs(&self) -> bool {
        self.runs.len() <= 11
    }

    /// The loci that carry most of an axis's `signal`, which is the share of its squared loadings that
    /// is not noise spread over all variants. `dosages` are the variants' means.
    pub fn region(&self, loadings: ArrayView1<f64>, dosages: ArrayView1<f64>, signal: f64) -> Option<Region> {
        let region = || self.stretch(loadings, signal).or_else(|| scattered(loadings, dosages, signal));
        (self.variants.len() >= MIN_VARIANTS).then(region)?
    }

    fn stretch(&self, loadings: ArrayView1<f64>, signal: f64) -> Option<Region> {
        let even = 1.0 / self.variants.len() as f64;
        // Kadane's scan for the stretch that most exceeds three times its even share.
        let (mut best, mut best_sum) = (0..0, 0.0);
        for run in &self.runs {
            let (mut start, mut sum) = (run.start, 0.0);
            for (end, loading) in (run.start + 1..).zip(loadings.slice(s![run.clone()])) {
                sum += loading * loading - 3.0 * even;
                if sum > best_sum {
                    (best, best_sum) = (start..end, sum);
                }
                (start, sum) = std::hint::select_unpredictable(sum > 0.0, (start, sum), (end, 0.0));
            }
        }
        let excess = best_sum + 2.0 * even * best.len() as f64;
        (excess >= (signal / 2.0).max(0.1)).then(|| {
            let (first, last) = (self.variants.get(best.start), self.variants.get(best.end - 1));
            Region::Stretch(
                self.variants.contigs[first.contig as usize].clone(),
                [first.position, last.position],
            )
        })
    }
}

/// The few variants that load most.
pub(super) fn leading(loadings: ArrayView1<f64>) -> Vec<usize> {
    let (mut order, few) = (Vec::from_iter(0..loadings.len()), (FEW * loadings.len() as f64) as usize);
    order.select_nth_unstable_by(few, |&a, &b| loadings[b].abs().total_cmp(&loadings[a].abs()));
    order.truncate(few);
    order
}

/// The variants that load most, if they carry two thirds of the signal beyond their usual share.
fn scattered(loadings: ArrayView1<f64>, dosages: ArrayView1<f64>, signal: f64) -> Option<Region> {
    let describe =
        |variant: usize| (loadings[variant].powi(2), dosages[variant].min(2.0 - dosages[variant]) / 2.0);
    let top: Vec<(f64, f64)> = leading(loadings).into_iter().map(describe).collect();
    let share: f64 = top.iter().map(|(square, _)| square).sum();
    let frequency = top.iter().map(|(square, frequency)| square * frequency).sum::<f64>() / share;
    let excess = (share - USUAL_SHARE_OF_FEW) / (1.0 - USUAL_SHARE_OF_FEW);
    // The number of equal variants that would carry it as these do.
    let effective = share * share / top.iter().map(|(square, _)| square * square).sum::<f64>();
    (excess >= (signal * 2.0 / 3.0).max(0.25) && frequency >= MIN_MINOR_FREQUENCY)
        .then(|| Region::Scattered(effective.round() as usize))
}
