//! Expectation-maximisation (Dempster, Laird and Rubin 1977), with the weights of Peel and McLachlan
//! (2000) for components that have heavy tails.

use ndarray::{Array1, ArrayView2};
use rayon::prelude::*;

use super::{
    BATCH, Component, Floors, Mixture,
    component::log_normaliser,
    prior::{Scatter, spreads},
};
use crate::{
    kernel::{
        Width,
        cluster::{Moments, Sums, TAIL_FREEDOMS, Tiles, Wanted, accumulate},
    },
    method::cluster::{Covariance, Criterion},
};

/// Points and the kind of mixture that is fitted to them.
pub(crate) struct Em<'a> {
    pub tiles: Tiles,
    pub covariance: Covariance,
    pub floors: &'a Floors,
    /// Whether a component may become a Student's t.
    pub heavy_tails: bool,
    /// BIC's penalty for each parameter: the log of the number of all points.
    pub penalty: f64,
    /// A component of fewer points than this is a few outliers.
    pub min_size: usize,
}

/// A mixture and how well it fits.
#[derive(Clone, Debug)]
pub(crate) struct Fit {
    pub mixture: Mixture,
    pub covariance: Covariance,
    pub log_likelihood: f64,
    pub bic: f64,
    pub icl: f64,
    /// Whether every component has enough points.
    pub sound: bool,
    pub converged: bool,
}

impl Fit {
    /// Lower is better.
    pub fn score(&self, criterion: Criterion) -> f64 {
        match criterion {
            Criterion::Bic => self.bic,
            Criterion::Icl => self.icl,
        }
    }

    /// The sound fit with the lowest score, or failing that any; the first on a tie.
    pub fn best<F: std::borrow::Borrow<Self>>(
        fits: impl IntoIterator<Item = F>,
        criterion: Criterion,
    ) -> Option<F> {
        fits.into_iter().min_by(|a, b| {
            let (a, b) = (a.borrow(), b.borrow());
            b.sound.cmp(&a.sound).then(a.score(criterion).total_cmp(&b.score(criterion)))
        })
    }
}

impl<'a> Em<'a> {
    pub fn gaussian(tiles: Tiles, covariance: Covariance, floors: &'a Floors) -> Self {
        let penalty = (tiles.points() as f64).ln();
        Self { tiles, covariance, floors, heavy_tails: false, penalty, min_size: 1 }
    }

    /// The E-step: the responsibilities, folded straight into the sums that the M-step needs.
    pub(super) fn e_step(&self, mixture: &Mixture, tails: bool) -> Sums {
        let (densities, count) = (mixture.densities(), self.tiles.count());
        let wanted = Wanted { products: self.covariance.has_products(), tails };
        let batch = |start: usize| {
            accumulate(Width::widest(), &self.tiles, start..count.min(start + BATCH), &densities, wanted)
        };
        let batches: Vec<Sums> = (0..count).into_par_iter().step_by(BATCH).map(batch).collect();
        batches.into_iter().reduce(Sums::merged).expect("there is a point")
    }

    /// The M-step: each component's weight, mean and covariance from its weighted points.
    pub(super) fn m_step(&self, old: &Mixture, moments: &[Moments]) -> Mixture {
        let total: f64 = moments.iter().map(|moments| moments.count).sum();
        let shift = |moments: &Moments| Array1::from(moments.first.clone()) / moments.weight.max(1e-12);
        let shifts: Vec<Array1<f64>> = moments.iter().map(shift).collect();
        let scatter = |(moments, shift)| Scatter::new(moments, shift, self.covariance.has_products());
        let scatters: Vec<Scatter> = moments.iter().zip(&shifts).map(scatter).collect();
        let spreads = spreads(&scatters, self.covariance, self.floors);
        let components = spreads.into_iter().zip(shifts).enumerate().map(|(k, (spread, shift))| Component {
            weight: moments[k].count.max(1e-12) / total,
            mean: shift + &old.components[k].mean,
            spread,
            freedom: old.components[k].freedom,
        });
        Mixture { components: components.collect() }
    }

    /// The degrees of freedom that fit a component best, if a t beats the Gaussian after BIC's penalty.
    fn freedom(&self, moments: &Moments) -> Option<f64> {
        let axes = self.tiles.axes();
        let gaussian = moments.count * log_normaliser(None, axes) - moments.distance / 2.0;
        let heavy = TAIL_FREEDOMS.into_iter().zip(moments.tails).map(|(freedom, tail)| {
            let fall = (freedom + axes as f64) * tail + self.penalty;
            (moments.count * log_normaliser(Some(freedom), axes) - fall / 2.0, freedom)
        });
        heavy.filter(|fit| fit.0 > gaussian).max_by(|a, b| a.0.total_cmp(&b.0)).map(|fit| fit.1)
    }

    /// The mixture whose components are the points nearest to each of `centres`.
    pub(super) fn start_at(&self, centres: ArrayView2<f64>) -> Mixture {
        let pinned = Mixture::pinned_at(centres, self.floors);
        self.m_step(&pinned, &self.e_step(&pinned, false).moments)
    }

    /// Iterates until a step changes the log-likelihood by less than `tolerance` a point.
    pub(super) fn run(&self, mut mixture: Mixture, iterations: usize, tolerance: f64) -> Fit {
        // Degrees of freedom cost five logarithms a point and change slowly, so refit them less often.
        let tails_due = |iteration: usize| self.heavy_tails && iteration.is_multiple_of(3);
        let mut sums = self.e_step(&mixture, tails_due(0));
        for iteration in 0..iterations {
            mixture = self.m_step(&mixture, &sums.moments);
            if tails_due(iteration) {
                for (component, moments) in mixture.components.iter_mut().zip(&sums.moments) {
                    component.freedom = self.freedom(moments);
                }
            }
            let before = std::mem::replace(&mut sums, self.e_step(&mixture, tails_due(iteration + 1)));
            if (sums.log_likelihood - before.log_likelihood).abs() < tolerance * self.tiles.points() as f64 {
                return self.assess(mixture, &sums, true);
            }
        }
        self.assess(mixture, &sums, false)
    }

    fn assess(&self, mixture: Mixture, sums: &Sums, converged: bool) -> Fit {
        let bic = -2.0 * sums.log_likelihood + mixture.parameters(self.covariance) as f64 * self.penalty;
        let enough = |moments: &Moments| moments.count > self.min_size as f64 - 0.5;
        Fit {
            sound: mixture.k() == 1 || sums.moments.iter().all(enough),
            mixture,
            covariance: self.covariance,
            log_likelihood: sums.log_likelihood,
            bic,
            icl: bic + 2.0 * sums.doubt,
            converged,
        }
    }
}
