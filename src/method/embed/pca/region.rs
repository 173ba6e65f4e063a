//! Axes that rest on one stretch of genome, as an inversion or a sweep makes them.

use std::fmt;

use ndarray::ArrayView1;

use crate::data::Variants;

/// Below this many variants, a handful may carry an axis by chance.
const FEWEST_VARIANTS: usize = 500;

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

/// The region that carries at least half of an axis's `signal`, which is the share of its squared
/// loadings that is not noise spread over all variants.
pub(super) fn find(variants: &Variants, loadings: ArrayView1<f64>, signal: f64) -> Option<Region> {
    let even = 1.0 / variants.len() as f64;
    // Kadane's scan for the run that most exceeds three times its even share.
    let (mut best, mut best_sum) = (0..0, 0.0);
    let (mut start, mut sum, mut contig) = (0, 0.0, 0);
    for (index, loading) in loadings.iter().enumerate() {
        if std::mem::replace(&mut contig, variants.get(index).contig) != contig || sum <= 0.0 {
            (start, sum) = (index, 0.0);
        }
        sum += loading * loading - 3.0 * even;
        if sum > best_sum {
            (best, best_sum) = (start..index + 1, sum);
        }
    }
    let excess = best_sum + 2.0 * even * best.len() as f64;
    (variants.len() >= FEWEST_VARIANTS && excess >= (signal / 2.0).max(0.1)).then(|| {
        let (first, last) = (variants.get(best.start), variants.get(best.end - 1));
        Region {
            contig: variants.contigs[first.contig as usize].clone(),
            span: (first.position, last.position),
            share: excess + even * best.len() as f64,
        }
    })
}
