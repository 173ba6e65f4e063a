//! The trend of the negative binomial dispersion with the mean, as Love, Huber and Anders (2014)
//! estimate it without regard to the design.

use ndarray::{ArrayView1, ArrayView2};
use rayon::prelude::*;
use statrs::function::gamma::digamma;

use crate::data::stats::{ascending, mean};

/// The trend is fitted on this many genes, spread evenly by rank over those with a mean above 5.
const MAX_GENES: usize = 1000;
/// A gene whose estimate is no more than this looks Poisson, and says nothing of the trend.
const MIN_DISPERSION: f64 = 1e-6;

/// Dispersion = `asymptote` + `extra_poisson` / mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trend {
    pub asymptote: f64,
    pub extra_poisson: f64,
}

impl Trend {
    /// The trend of samples × genes. Where no falling curve fits, it is flat.
    pub fn fit(counts: ArrayView2<f64>, factors: &[f64]) -> Self {
        let normalised_mean =
            |gene: ArrayView1<f64>| mean(gene.iter().zip(factors).map(|(count, factor)| count / factor));
        let means: Vec<f64> = counts.t().outer_iter().into_par_iter().map(normalised_mean).collect();
        let mut genes = ascending(&means);
        let floor = if means.iter().filter(|&&mean| mean > 5.0).count() >= MAX_GENES { 5.0 } else { 0.0 };
        genes.retain(|&gene| means[gene] > floor);
        if genes.len() > MAX_GENES {
            let stride = (genes.len() - 1) as f64 / (MAX_GENES - 1) as f64;
            genes = (0..MAX_GENES).map(|step| genes[(step as f64 * stride).round() as usize]).collect();
        }
        let estimate = |&gene: &usize| (means[gene], dispersion(counts.column(gene), means[gene], factors));
        let points: Vec<(f64, f64)> =
            genes.par_iter().map(estimate).filter(|point| point.1 > MIN_DISPERSION).collect();
        Self::through(&points).unwrap_or_else(|| Self {
            asymptote: mean(points.iter().map(|point| point.1)).max(1e-3),
            extra_poisson: 0.0,
        })
    }

    fn at(self, mean: f64) -> f64 {
        self.asymptote + self.extra_poisson / mean
    }

    /// A gamma regression with the identity link, repeated without the genes far from the last curve.
    fn through(points: &[(f64, f64)]) -> Option<Self> {
        let mut trend = Self { asymptote: 0.1, extra_poisson: 1.0 };
        for _ in 0..11 {
            let is_near =
                |(mean, dispersion): &(f64, f64)| (1e-4..15.0).contains(&(dispersion / trend.at(*mean)));
            let near: Vec<(f64, f64)> = points.iter().copied().filter(is_near).collect();
            let next = (0..25).try_fold(trend, |trend, _| trend.reweighted(&near))?;
            let ratios = [next.asymptote / trend.asymptote, next.extra_poisson / trend.extra_poisson];
            let change = ratios[0].ln().hypot(ratios[1].ln());
            trend = next;
            if change < 1e-3 {
                break;
            }
        }
        (points.len() >= 10 && trend.extra_poisson > 0.0).then_some(trend)
    }

    /// One step of iteratively reweighted least squares.
    fn reweighted(self, points: &[(f64, f64)]) -> Option<Self> {
        let mut sums = [0.0; 5];
        for &(mean, y) in points {
            let (x, weight) = (mean.recip(), self.at(mean).powi(-2));
            sums.iter_mut().zip([1.0, x, x * x, y, x * y]).for_each(|(sum, term)| *sum += weight * term);
        }
        let [w, x, xx, y, xy] = sums;
        let slope = (w * xy - x * y) / (w * xx - x * x);
        let next = Self { asymptote: (y - slope * x) / w, extra_poisson: slope };
        (next.asymptote > 0.0 && slope.is_finite()).then_some(next)
    }
}

/// One gene's dispersion: where the slope of the likelihood, adjusted after Cox and Reid, is zero.
fn dispersion(counts: ArrayView1<f64>, mean: f64, factors: &[f64]) -> f64 {
    let present = counts.iter().zip(factors).filter(|(count, _)| !count.is_nan());
    if looks_poisson(present.clone().map(|(&count, &factor)| (count, factor)), mean) {
        return 0.0;
    }
    let cells: Vec<(f64, f64)> = present.map(|(&count, factor)| (count, (mean * factor).max(0.5))).collect();
    let slope = |log_dispersion: f64| {
        let alpha = log_dispersion.exp();
        let (size, at_zero) = (alpha.recip(), digamma(alpha.recip()));
        let (mut likelihood, mut information, mut loss) = (0.0, 0.0, 0.0);
        for &(count, mu) in &cells {
            let weight = mu / (1.0 + alpha * mu);
            likelihood +=
                size * (at_zero - digamma(count + size) + (alpha * mu).ln_1p()) + (count - mu) * weight / mu;
            information += weight;
            loss += alpha * weight * weight;
        }
        likelihood + 0.5 * loss / information
    };
    let (mut low, mut high) = (1e-5_f64.ln(), (cells.len().max(10) as f64).ln());
    if slope(low) <= 0.0 {
        return 0.0;
    }
    for _ in 0..18 {
        let middle = (low + high) / 2.0;
        if slope(middle) > 0.0 { low = middle } else { high = middle }
    }
    ((low + high) / 2.0).exp()
}

/// Whether counts and their size factors vary no more than Poisson counts do, by either of the moment
/// estimates from which DESeq2 starts. Its search does not leave zero then.
fn looks_poisson(cells: impl Iterator<Item = (f64, f64)>, mean: f64) -> bool {
    let (mut samples, mut inverse_factors, mut squares) = (0.0, 0.0, 0.0);
    for (count, factor) in cells {
        samples += 1.0;
        inverse_factors += factor.recip();
        squares += (count / factor - mean).powi(2);
    }
    squares <= mean * f64::max(samples, inverse_factors * (1.0 - 1.0 / samples))
}
