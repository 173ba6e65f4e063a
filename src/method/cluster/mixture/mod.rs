//! Gaussian mixtures, fitted by expectation-maximisation.

mod component;
mod em;
mod moves;
mod prior;
mod search;

use ndarray::{Array1, Array2, ArrayView2};
use rayon::prelude::*;

pub use component::{Component, Spread};
pub(super) use em::{Em, Fit};
pub(super) use prior::Floors;
pub(super) use search::Search;

use super::{Covariance, summary::most_probable};
use crate::kernel::{
    Width,
    cluster::{Density, LANES, Tiles, classify},
};

/// The tiles that one task takes.
const BATCH: usize = 128;

/// A weighted sum of densities.
#[derive(Clone, Debug, PartialEq)]
pub struct Mixture {
    /// The densities, whose weights sum to 1.
    pub components: Vec<Component>,
}

impl Mixture {
    /// The number of components.
    pub fn k(&self) -> usize {
        self.components.len()
    }

    /// Points × components: the probability that each point came from each component.
    pub fn responsibilities(&self, points: ArrayView2<f64>) -> Array2<f64> {
        self.posterior(&Tiles::new(points)).0
    }

    /// The responsibilities, and each point's least squared Mahalanobis distance to a component.
    pub(super) fn posterior(&self, tiles: &Tiles) -> (Array2<f64>, Vec<f64>) {
        let (densities, shape) = (self.densities(), (tiles.points(), self.k()));
        let (mut rows, mut distances) = (vec![0.0; shape.0 * shape.1], vec![0.0; shape.0]);
        let batches =
            rows.par_chunks_mut(BATCH * LANES * shape.1).zip(distances.par_chunks_mut(BATCH * LANES));
        batches.enumerate().for_each(|(batch, (rows, distances))| {
            classify(Width::widest(), tiles, batch * BATCH, &densities, rows, distances);
        });
        (Array2::from_shape_vec(shape, rows).expect("one row a point"), distances)
    }

    /// Each point's most probable component.
    pub(super) fn labels(&self, tiles: &Tiles) -> Vec<usize> {
        most_probable(self.posterior(tiles).0.view())
    }

    /// Equal, narrow components, under which a point belongs wholly to its nearest centre.
    fn pinned_at(centres: ArrayView2<f64>, floors: &Floors) -> Self {
        let spread = Spread::Diagonal(Array1::from_elem(centres.ncols(), floors.mean()));
        let pinned =
            |mean: Array1<f64>| Component { weight: 1.0, mean, spread: spread.clone(), freedom: None };
        Self { components: centres.rows().into_iter().map(|centre| pinned(centre.to_owned())).collect() }
    }

    /// One Gaussian for each group of rows.
    pub(super) fn of_groups(points: ArrayView2<f64>, groups: &[Vec<usize>], covariance: Covariance) -> Self {
        let floors = Floors::of(points);
        let moments = |rows: &Vec<usize>| {
            let start = Self::pinned_at(points.select(ndarray::Axis(0), &rows[..1]).view(), &floors);
            let em = Em::gaussian(Tiles::of_rows(points, rows), covariance, &floors);
            (start.components[0].clone(), em.e_step(&start, false).moments.remove(0))
        };
        let (components, moments): (Vec<_>, Vec<_>) = groups.par_iter().map(moments).unzip();
        Em::gaussian(Tiles::of_rows(points, &[]), covariance, &floors).m_step(&Self { components }, &moments)
    }

    fn densities(&self) -> Vec<Density> {
        self.components.iter().map(Component::density).collect()
    }

    /// The number of free parameters.
    fn parameters(&self, covariance: Covariance) -> usize {
        let (k, d) = (self.k(), self.components[0].mean.len());
        let spreads = match covariance {
            Covariance::Spherical => k,
            Covariance::Diagonal => k * d,
            Covariance::Tied => d * (d + 1) / 2,
            Covariance::Full => k * d * (d + 1) / 2,
        };
        let tails = self.components.iter().filter(|component| component.freedom.is_some()).count();
        k - 1 + k * d + spreads + tails
    }
}
