//! Populations within a cluster. The PCs of all samples are spent on the large differences, so two
//! close populations can overlap on every one of them and still fall apart on their own first PC.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut1, Axis, s};
use rayon::prelude::*;

use super::border::Border;
use crate::{
    data::{Genotypes, pick},
    kernel::linalg::{add_product, product},
    method::kmeans::best_split,
};

/// A smaller cluster cannot show a gap, and a larger one has weighed enough on the PCs of all.
const SIZES: Range<usize> = 20..1001;
/// The most calls read for one cluster. Power grows with their number, as does the cost.
const MAX_CALLS: usize = 10_000_000;
/// A first PC that follows a clustered axis this closely shows nothing that the mixture did not see.
const MAX_CORRELATION: f64 = 0.9;
/// Standard errors by which each end of the genome must confirm the axis that the other gives.
const CONFIRMATION: f64 = 4.0;

/// Some samples × the populations found among them: the probability of membership. One column if
/// they are all one. `points` has every sample on the axes that were clustered.
pub(super) fn populations(genotypes: &Genotypes, points: ArrayView2<f64>, samples: &[usize]) -> Array2<f64> {
    let division = SIZES.contains(&samples.len()).then(|| division(genotypes, points, samples)).flatten();
    let Some(upper) = division else { return Array2::ones((samples.len(), 1)) };
    let side = |is_upper: bool| {
        let rows: Vec<usize> = (0..samples.len()).filter(|&row| (upper[row] > 0.5) == is_upper).collect();
        let within = populations(genotypes, points, &pick(samples, &rows));
        let shares = within.sum_axis(Axis(0)) / rows.len() as f64;
        let mut memberships = Array2::from_shape_fn((samples.len(), shares.len()), |(_, part)| shares[part]);
        rows.iter().zip(within.rows()).for_each(|(&row, within)| memberships.row_mut(row).assign(&within));
        memberships * upper.mapv(|p| if is_upper { p } else { 1.0 - p }).insert_axis(Axis(1))
    };
    let (lower, upper) = rayon::join(|| side(false), || side(true));
    ndarray::concatenate![Axis(1), lower, upper]
}

/// The first two fifths of the variants, a fifth that keeps linkage from spanning them, and the rest.
fn parts_of_genome(genotypes: &Genotypes, samples: usize) -> [Vec<usize>; 3] {
    let all = genotypes.variants().len();
    let step = (all * samples).div_ceil(MAX_CALLS).max(1);
    [(0, 2), (2, 3), (3, 5)].map(|(from, to)| (all * from / 5..all * to / 5).step_by(step).collect())
}

/// Each sample's probability of lying on the upper side of a gap in the first PC, if there is one.
fn division(genotypes: &Genotypes, points: ArrayView2<f64>, samples: &[usize]) -> Option<Array1<f64>> {
    let parts = parts_of_genome(genotypes, samples.len());
    let sums: Vec<_> = parts.par_iter().map(|part| products(genotypes, samples, part)).collect();
    let axis = Relationships::new(&(&sums[0] + &sums[1] + &sums[2]))?.first_axis();
    let is_followed = |clustered: ArrayView1<f64>| {
        let offsets = &clustered - clustered.sum() / samples.len() as f64;
        offsets.dot(&axis).abs() > MAX_CORRELATION * offsets.dot(&offsets).sqrt()
    };
    if points.select(Axis(0), samples).columns().into_iter().any(is_followed) {
        return None;
    }
    let upper = sides(axis.view())?;
    // An inversion or a long haplotype divides samples just as sharply, but in one place only.
    let (first, last) = (Relationships::new(&sums[0])?, Relationships::new(&sums[2])?);
    let confirms = |one: &Relationships, other: &Relationships| {
        let own = other.first_axis();
        one.support(&own) > CONFIRMATION && own.dot(&axis).abs() > 0.5
    };
    (confirms(&first, &last) && confirms(&last, &first)).then_some(upper)
}

/// Z Z' over some variants, standardised by these samples' own allele frequencies.
fn products(genotypes: &Genotypes, samples: &[usize], variants: &[usize]) -> Array2<f32> {
    const BLOCK: usize = 256;
    let mut sums = Array2::zeros((samples.len(), samples.len()));
    let mut block = Array2::zeros((BLOCK, samples.len()));
    for variants in variants.chunks(BLOCK) {
        for (mut dosages, &variant) in block.rows_mut().into_iter().zip(variants) {
            let (coding, calls) = (genotypes.coding(), genotypes.row(variant));
            let cells = dosages.as_slice_mut().expect("rows are contiguous");
            cells.iter_mut().zip(samples).for_each(|(cell, &sample)| *cell = coding.dosage(calls, sample));
            standardise(dosages);
        }
        genotypes.done_with(variants[0]..variants[variants.len() - 1] + 1);
        let block = block.slice(s![..variants.len(), ..]);
        add_product(sums.view_mut(), block.t(), block);
    }
    sums
}

/// A missing call becomes 0. The 0.02 keeps the few carriers of a rare allele from looking related.
fn standardise(mut dosages: ArrayViewMut1<f32>) {
    let mut total = dosages.sum();
    let mut called = dosages.len();
    if total.is_nan() {
        (total, called) =
            dosages.iter().filter(|x| !x.is_nan()).fold((0.0, 0), |(sum, n), x| (sum + x, n + 1));
    }
    let mean = total / called.max(1) as f32;
    let scale = (mean * (1.0 - mean / 2.0) + 0.02).sqrt().recip();
    dosages.mapv_inplace(|x| if x.is_nan() { 0.0 } else { (x - mean) * scale });
}

/// Cuts a line where two means fit it best, and gives the posterior of two Gaussians of one variance.
fn sides(positions: ArrayView1<f64>) -> Option<Array1<f64>> {
    let mut sorted = positions.to_vec();
    sorted.sort_by(f64::total_cmp);
    let (cut, _) = best_split(&sorted, 3)?;
    let (n, below, sum) = (sorted.len() as f64, cut as f64, sorted[..cut].iter().sum::<f64>());
    let means = [sum / below, (positions.sum() - sum) / (n - below)];
    let between = (means[1] - means[0]).powi(2) * below * (n - below) / n;
    let variance = (positions.var(0.0) - between / n).max(1e-12);
    let log_odds = |x: f64| {
        ((n - below) / below).ln() + (means[1] - means[0]) * (x - (means[0] + means[1]) / 2.0) / variance
    };
    let line = ndarray::aview1(&sorted).insert_axis(Axis(1));
    let has_gap = Border::between(line.split_at(Axis(0), cut).into()).gap >= 1.0;
    has_gap.then(|| positions.mapv(|x| 1.0 / (1.0 + (-log_odds(x)).exp())))
}

/// The products of different samples' genotypes, centred and in units of their spread.
struct Relationships(Array2<f32>);

impl Relationships {
    /// `None` if the samples are all alike.
    fn new(products: &Array2<f32>) -> Option<Self> {
        // Centring that leaves out the diagonal (Székely and Rizzo 2014), which tells only of each
        // sample's heterozygosity and missing calls.
        let n = products.nrows() as f32;
        let rows = (products.sum_axis(Axis(1)) - products.diag()) / (n - 2.0);
        let overall = rows.sum() / (n - 1.0);
        let centred = |(a, b)| if a == b { 0.0 } else { products[[a, b]] - rows[a] - rows[b] + overall };
        let centred = Array2::from_shape_fn(products.dim(), centred);
        // A few close relatives would otherwise take the first axis.
        let limit = 4.0 * centred.abs().mean()?;
        let clipped = centred.clamp(-limit, limit);
        let spread = clipped.pow2().mean()?.sqrt();
        (spread > 1e-4 * products.diag().mean()?).then(|| Self(clipped / spread))
    }

    /// The leading eigenvector, by power iteration from the longest column. Noise has eigenvalues
    /// within ±2√n, so the shift keeps negative ones from competing. An axis that has not settled in
    /// these steps lies within the noise.
    fn first_axis(&self) -> Array1<f64> {
        let shift = (self.0.nrows() as f32).sqrt();
        let longest = self.0.rows().into_iter().max_by(|a, b| a.dot(a).total_cmp(&b.dot(b)));
        let mut axis = longest.expect("there are samples").to_owned().insert_axis(Axis(1));
        for _ in 0..100 {
            axis = product(self.0.view(), axis.view()) + axis * shift;
            axis /= axis.pow2().sum().sqrt();
        }
        axis.iter().copied().map(f64::from).collect()
    }

    /// Standard normal for a unit vector that has nothing to do with these variants.
    fn support(&self, axis: &Array1<f64>) -> f64 {
        axis.dot(&self.0.mapv(f64::from).dot(axis)) / std::f64::consts::SQRT_2
    }
}
