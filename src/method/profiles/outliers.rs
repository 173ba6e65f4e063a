//! Samples that are unlike all the others.

use rayon::prelude::*;

use super::{Metric, Profiles, profile_metric::ProfileMetric};
use crate::data::stats::median;

/// Neighbours are sought among at most this many profiles, evenly spread.
const MAX_CANDIDATES: usize = 1000;
/// An outlier's distance is this many robust standard deviations above the median, in logarithms,
const MIN_DEVIATIONS: f64 = 4.0;
/// and at least this many times the median.
const MIN_FOLD: f64 = 1.5;

/// How far each profile is from its neighbours.
#[derive(Clone, Debug, PartialEq)]
pub struct Isolation {
    /// The distance to the nearest, over the median of those distances.
    pub ratios: Vec<f64>,
    /// Whether it is an outlier.
    pub outlying: Vec<bool>,
}

impl Profiles {
    /// Judges each profile by its Euclidean distance to its nearest neighbour, so that groups, however
    /// far apart, are not outliers. `None` for fewer than five, or if most have an exact copy.
    pub fn isolation(&self) -> Option<Isolation> {
        let step = self.len().div_ceil(MAX_CANDIDATES).max(1);
        let candidates = (0..self.len()).step_by(step).map(|index| self.row(index).into());
        let prepared = ProfileMetric::new(Metric::Euclidean, &self.weights, candidates.collect());
        let nearest = |index: usize| {
            let others = prepared
                .all(self.row(index))
                .into_iter()
                .enumerate()
                .filter(|(slot, _)| slot * step != index);
            f64::from(others.map(|(_, distance)| distance).fold(f32::NAN, f32::min))
        };
        let distances: Vec<f64> = (0..self.len()).into_par_iter().map(nearest).collect();
        let usual = median(distances.iter().copied());
        let ratios: Vec<f64> = distances.iter().map(|distance| distance / usual).collect();
        let spread = 1.4826 * median(ratios.iter().map(|ratio| ratio.ln().abs()));
        let limit = (MIN_DEVIATIONS * spread).exp().max(MIN_FOLD);
        let outlying = ratios.iter().map(|&ratio| ratio > limit).collect();
        (self.len() >= 5 && usual > 0.0).then_some(Isolation { ratios, outlying })
    }
}
