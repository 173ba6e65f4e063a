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

    /// The ratio of sums of each column of blocks × statistics.
    pub(super) fn of_ratios(
        numerators: ArrayView2<f32>,
        denominators: ArrayView2<f32>,
        blocks: &[Range<usize>],
    ) -> Vec<Self> {
        let sizes: Vec<f64> = blocks.iter().map(|block| block.len() as f64).collect();
        let known = |x: f64| if x.is_finite() { x } else { f64::NAN };
        let ratios = jackknife(Width::widest(), numerators, denominators, &sizes).into_iter();
        ratios.map(|[value, se]| Self { value: known(value), se: known(se) }).collect()
    }

    /// How many standard errors it lies from 0; NaN if all blocks agree exactly.
    pub fn z(self) -> f64 {
        if self.se > 0.0 { self.value / self.se } else { f64::NAN }
    }

    /// The ends of its 95% interval.
    pub fn interval(self) -> [f64; 2] {
        [-1.96, 1.96].map(|z| self.value + z * self.se)
    }
}
