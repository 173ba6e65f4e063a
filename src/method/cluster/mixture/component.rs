use std::f64::consts::{PI, TAU};

use ndarray::{Array1, Array2, Axis};
use rand::Rng;
use rand_distr::{ChiSquared, StandardNormal};
use statrs::function::gamma::ln_gamma;

use crate::kernel::{cluster::Density, linalg};

/// A covariance matrix.
#[derive(Clone, Debug, PartialEq)]
pub enum Spread {
    /// The variance on each axis.
    Diagonal(Array1<f64>),
    /// Axes × axes.
    Full(Array2<f64>),
}

impl Spread {
    /// The variance on each axis.
    pub fn variances(&self) -> Array1<f64> {
        match self {
            Self::Diagonal(variances) => variances.clone(),
            Self::Full(matrix) => matrix.diag().to_owned(),
        }
    }

    /// The whole matrix.
    pub fn matrix(&self) -> Array2<f64> {
        match self {
            Self::Diagonal(variances) => Array2::from_diag(variances),
            Self::Full(matrix) => matrix.clone(),
        }
    }

    /// The lower Cholesky factor, unless the matrix is diagonal or singular.
    pub(crate) fn factor(&self) -> Option<Array2<f64>> {
        match self {
            Self::Diagonal(_) => None,
            Self::Full(matrix) => linalg::cholesky(matrix.view()),
        }
    }
}

/// One density of a mixture.
#[derive(Clone, Debug, PartialEq)]
pub struct Component {
    /// Its share of the points.
    pub weight: f64,
    /// Its mean.
    pub mean: Array1<f64>,
    /// Its covariance; with heavy tails, its scale matrix.
    pub spread: Spread,
    /// The degrees of freedom, if it is a Student's t rather than a Gaussian.
    pub freedom: Option<f64>,
}

/// The log density at the mean, on `axes` axes of unit scale.
pub(super) fn log_normaliser(freedom: Option<f64>, axes: usize) -> f64 {
    let half = axes as f64 / 2.0;
    freedom.map_or(-half * TAU.ln(), |freedom| {
        ln_gamma(freedom / 2.0 + half) - ln_gamma(freedom / 2.0) - half * (freedom * PI).ln()
    })
}

impl Component {
    pub(super) fn density(&self) -> Density {
        let (scales, factor) = match self.spread.factor() {
            Some(factor) => {
                let below = (0..factor.nrows()).flat_map(|row| (0..row).map(move |column| (row, column)));
                (factor.diag().to_owned(), below.map(|index| factor[index]).collect())
            }
            None => (self.spread.variances().mapv_into(f64::sqrt), Vec::new()),
        };
        let log_volume: f64 = scales.iter().map(|scale| scale.ln()).sum();
        Density {
            mean: self.mean.to_vec(),
            inverse_scales: scales.iter().map(|scale| scale.recip()).collect(),
            factor,
            log_peak: self.weight.ln() + log_normaliser(self.freedom, scales.len()) - log_volume,
            freedom: self.freedom,
        }
    }

    /// The Gaussian with the mean and variances of both, and if `whole` their covariances too.
    pub(crate) fn merged(&self, other: &Self, whole: bool) -> Self {
        let weight = self.weight + other.weight;
        let (p, q, gap) = (self.weight / weight, other.weight / weight, &self.mean - &other.mean);
        let spread = if whole {
            let between = &gap.view().insert_axis(Axis(1)) * &gap;
            Spread::Full(self.spread.matrix() * p + other.spread.matrix() * q + between * (p * q))
        } else {
            Spread::Diagonal(
                self.spread.variances() * p + other.spread.variances() * q + gap.pow2() * (p * q),
            )
        };
        Self { weight, mean: &self.mean * p + &other.mean * q, spread, freedom: None }
    }

    /// Draws `n` points, one a row.
    pub fn sample(&self, n: usize, rng: &mut impl Rng) -> Array2<f64> {
        let mut normal =
            Array2::<f64>::from_shape_simple_fn((n, self.mean.len()), || rng.sample(StandardNormal));
        if let Some(freedom) = self.freedom
            && let Ok(chi_squared) = ChiSquared::new(freedom)
        {
            for mut row in normal.rows_mut() {
                row *= (freedom / rng.sample(chi_squared)).sqrt();
            }
        }
        let offsets = match self.spread.factor() {
            Some(factor) => linalg::product(normal.view(), factor.t()),
            None => normal * self.spread.variances().sqrt(),
        };
        offsets + &self.mean
    }
}
