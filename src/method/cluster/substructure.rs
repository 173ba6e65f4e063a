//! Populations within a cluster. The PCs of all samples are spent on the large differences, so two
//! close populations can overlap on every one of them and still fall apart on their own first PC.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView1, Axis};
use rayon::prelude::*;

use super::gaps::Valley;
use crate::{
    Memory, Result, Silent,
    data::{Genotypes, Room},
    kernel::linalg::symmetric_eigen,
    method::pairs::{self, Metric},
};

/// A smaller cluster cannot show a gap, and a larger one has weighed enough on the PCs of all.
const SIZES: Range<usize> = 20..1001;
/// Standard errors by which samples must thin out between the two sides.
const GAP: f64 = 2.5;
/// Standard errors by which each end of the genome must confirm the axis that the other gives.
const CONFIRMATION: f64 = 4.0;

/// Some samples × the populations found among them: the probability of membership. One column if
/// they are all one.
pub(super) fn populations(genotypes: &Genotypes, samples: &[usize]) -> Result<Array2<f64>> {
    let whole = Array2::ones((samples.len(), 1));
    if !SIZES.contains(&samples.len()) {
        return Ok(whole);
    }
    let own = genotypes.select_samples(samples, Room::unlimited())?;
    let Some(upper) = division(&own)? else { return Ok(whole) };
    let sides = [false, true].into_par_iter().map(|is_upper| {
        let side: Vec<usize> = (0..samples.len()).filter(|&row| (upper[row] > 0.5) == is_upper).collect();
        let within = populations(&own, &side)?;
        let shares = within.sum_axis(Axis(0)) / side.len() as f64;
        let mut memberships = Array2::from_shape_fn((samples.len(), shares.len()), |(_, part)| shares[part]);
        side.iter().zip(within.rows()).for_each(|(&row, within)| memberships.row_mut(row).assign(&within));
        Ok(memberships * upper.mapv(|p| if is_upper { p } else { 1.0 - p }).insert_axis(Axis(1)))
    });
    let sides: Vec<Array2<f64>> = sides.collect::<Result<_>>()?;
    Ok(ndarray::concatenate![Axis(1), sides[0], sides[1]])
}

/// Each sample's probability of lying on the upper side of a gap in the first PC, if there is one.
fn division(genotypes: &Genotypes) -> Result<Option<Array1<f64>>> {
    let variants = genotypes.variants().len();
    let Some(all) = Relationships::of(genotypes, 0..variants) else { return Ok(None) };
    let axis = all.first_axis()?;
    let Some(upper) = sides(axis.view()) else { return Ok(None) };
    // An inversion or a long haplotype divides samples just as sharply, but in one place only.
    let ends = [0..variants * 2 / 5, variants * 3 / 5..variants].map(|end| Relationships::of(genotypes, end));
    let [Some(first), Some(last)] = ends else { return Ok(None) };
    let confirms = |one: &Relationships, other: &Relationships| -> Result<bool> {
        let own = other.first_axis()?;
        Ok(one.support(own.view()) > CONFIRMATION && own.dot(&axis).abs() > 0.5)
    };
    Ok((confirms(&first, &last)? && confirms(&last, &first)?).then_some(upper))
}

/// Cuts a line where two means fit it best, and gives the posterior of two Gaussians of one variance.
fn sides(positions: ArrayView1<f64>) -> Option<Array1<f64>> {
    let mut sorted = positions.to_vec();
    sorted.sort_by(f64::total_cmp);
    let (n, total) = (sorted.len() as f64, positions.sum());
    let cuts = sorted[..sorted.len() - 1].iter().scan((0.0, 0.0), |(below, sum), x| {
        (*below, *sum) = (*below + 1.0, *sum + x);
        let means = [*sum / *below, (total - *sum) / (n - *below)];
        Some(((means[1] - means[0]).powi(2) * *below * (n - *below) / n, *below, means))
    });
    let (between, below, means) = cuts.max_by(|a, b| a.0.total_cmp(&b.0))?;
    let variance = (positions.var(0.0) - between / n).max(1e-12);
    let log_odds = |x: f64| {
        ((n - below) / below).ln() + (means[1] - means[0]) * (x - (means[0] + means[1]) / 2.0) / variance
    };
    let has_gap = Valley::between(means, sorted.into_iter()).significance() >= GAP;
    has_gap.then(|| positions.mapv(|x| 1.0 / (1.0 + (-log_odds(x)).exp())))
}

/// The centred products of different samples' genotypes, in units of their spread.
struct Relationships(Array2<f64>);

impl Relationships {
    /// `None` if the samples are all alike there, or some pair shares no call.
    fn of(genotypes: &Genotypes, variants: Range<usize>) -> Option<Self> {
        let part = genotypes.select_variants(&variants.collect::<Vec<_>>());
        let distances = pairs::distances(&part, Metric::Euclidean, Memory::UNLIMITED, &Silent).ok()?;
        let n = distances.names.len();
        let squares = Array2::from_shape_fn((n, n), |(a, b)| f64::from(distances.get(a, b)).powi(2));
        // Centring that leaves out the diagonal (Székely and Rizzo 2014), which holds only each
        // sample's heterozygosity and missingness.
        let rows = squares.sum_axis(Axis(1)) / (n - 2) as f64;
        let overall = rows.sum() / (n - 1) as f64;
        let centred = |(a, b)| if a == b { 0.0 } else { rows[a] + rows[b] - overall - squares[[a, b]] };
        let products = Array2::from_shape_fn((n, n), centred);
        // A few close relatives would otherwise take the first axis.
        let limit = 4.0 * products.abs().mean()?;
        let clipped = products.clamp(-limit, limit);
        let spread = clipped.std(0.0);
        (spread > 1e-9 * overall).then(|| Self(clipped / spread))
    }

    fn first_axis(&self) -> Result<Array1<f64>> {
        Ok(symmetric_eigen(self.0.view())?.1.column(0).to_owned())
    }

    /// Standard normal for a unit vector that has nothing to do with these variants.
    fn support(&self, axis: ArrayView1<f64>) -> f64 {
        axis.dot(&self.0.dot(&axis)) / std::f64::consts::SQRT_2
    }
}
