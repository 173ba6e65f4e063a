use std::ops::Range;

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use crate::kernel::{Width, stats::jackknife};

/// A statistic and its standard error. Either is NaN if the data do not give it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Estimate {
    /// The statistic.
    pub value: f64,
    /// Its standard error, by the block jackknife.
    pub se: f64,
}

impl Estimate {
    /// No estimate.
    pub const UNKNOWN: Self = Self { value: f64::NAN, se: f64::NAN };

    /// How many standard errors it lies from 0; NaN if all blocks agree exactly.
    pub fn z(self) -> f64 {
        if self.se > 0.0 { self.value / self.se } else { f64::NAN }
    }

    /// The ends of its 95% interval.
    pub fn interval(self) -> [f64; 2] {
        [-1.96, 1.96].map(|z| self.value + z * self.se)
    }
}

/// Blocks of variants, each of which is left out in turn.
pub(super) struct Jackknife {
    pub blocks: Vec<Range<usize>>,
    weights: Vec<f64>,
}

impl Jackknife {
    /// Weights by variants (Busing et al. 1999) take a block's variance to grow only as fast as its
    /// size. With linkage it grows faster, and they then give errors that are too small.
    pub fn new(blocks: Vec<Range<usize>>, is_weighted: bool) -> Self {
        let weights = blocks.iter().map(|block| if is_weighted { block.len() as f64 } else { 1.0 }).collect();
        Self { blocks, weights }
    }

    /// The ratio of sums of each column of blocks × statistics.
    pub fn ratios(&self, numerators: ArrayView2<f32>, denominators: ArrayView2<f32>) -> Vec<Estimate> {
        let known = |x: f64| if x.is_finite() { x } else { f64::NAN };
        let ratios = jackknife(Width::widest(), numerators, denominators, &self.weights).into_iter();
        ratios.map(|[value, se]| Estimate { value: known(value), se: known(se) }).collect()
    }
}
