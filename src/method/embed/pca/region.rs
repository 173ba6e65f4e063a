//! Axes that rest on one stretch of genome, as an inversion or a sweep makes them.

use std::{fmt, ops::Range};

use ndarray::{ArrayView1, s};

use crate::data::Variants;

/// Below this many variants, a handful may carry an axis by chance.
const MIN_VARIANTS: usize = 500;

/// The stretch of one contig that carries most of an axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    /// The contig.
    pub contig: String,
    /// The positions of its first and last variant.
    pub span: (u64, u64),
    /// Its share of the axis's squared loadings.
    pub share: f64,
}

impl fmt::Display for Region {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}-{}", self.contig, self.span.0, self.span.1)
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

    /// The region that carries at least half of an axis's `signal`, which is the share of its
    /// squared loadings that is not noise spread over all variants.
    pub fn region(&self, loadings: ArrayView1<f64>, signal: f64) -> Option<Region> {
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
        (self.variants.len() >= MIN_VARIANTS && excess >= (signal / 2.0).max(0.1)).then(|| {
            let (first, last) = (self.variants.get(best.start), self.variants.get(best.end - 1));
            Region {
                contig: self.variants.contigs[first.contig as usize].clone(),
                span: (first.position, last.position),
                share: excess + even * best.len() as f64,
            }
        })
    }
}
