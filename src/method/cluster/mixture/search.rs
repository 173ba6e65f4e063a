//! The search over the number of components and the kind of covariance.

use ndarray::ArrayView2;
use rayon::prelude::*;

use super::{Em, Fit, Floors, moves::Splits};
use crate::{
    Progress,
    kernel::cluster::{LANES, Tiles, spatial_order},
    method::cluster::{ClusterParams, Covariance, Criterion, KRange, Tails},
};

/// How many more components are tried after the best so far.
fn patience(best: usize) -> usize {
    4 + best / 8
}

/// What to search.
pub(crate) struct Search<'a> {
    pub params: &'a ClusterParams,
    /// `None` goes on until the fit stops improving.
    pub range: Option<KRange>,
    /// The number of different points, or any number that K will not reach.
    pub distinct: usize,
    /// The fewest points that a component should have.
    pub min_size: usize,
    pub seed: u64,
}

/// The best mixtures of one kind with 1, 2, 3, ... components.
struct FitsByK<'a> {
    em: Em<'a>,
    fits: Vec<Fit>,
    splits: Splits,
}

impl<'a> FitsByK<'a> {
    fn best(&self, criterion: Criterion) -> &Fit {
        Fit::best(&self.fits, criterion).expect("a ladder begins with one component")
    }

    fn climb(&mut self, seed: u64) {
        let k = self.fits.len();
        let grown = self.em.grown(&self.fits[k - 1].mixture, &mut self.splits, seed);
        self.fits.extend(grown.or_else(|| self.em.restarted(k + 1, 1, seed)));
    }

    /// Keeps `fit` if it is the best of its size.
    fn offer(&mut self, fit: Option<Fit>) {
        let Some(fit) = fit else { return };
        let held = &mut self.fits[fit.mixture.k() - 1];
        if (!fit.sound, fit.bic) < (!held.sound, held.bic) {
            *held = fit;
        }
    }

    /// Comes down again by merges, which undo the early splits that were poor.
    fn descend(&mut self, lowest: usize, tries: usize) {
        for k in (lowest.max(2)..self.fits.len()).rev() {
            self.offer(self.em.shrunk(&self.fits[k].mixture, tries));
        }
    }
    /// Whether it is still improving, and at a pace that could overtake `leader` by twice its size.
    fn is_promising(&self, leader: &Fit, criterion: Criterion) -> bool {
        let (k, own) = (self.fits.len(), self.best(criterion));
        let within = |fit: &Fit| k < fit.mixture.k() + patience(fit.mixture.k());
        let pace = (self.fits[k.saturating_sub(4)].score(criterion) - own.score(criterion)) / 3.0;
        within(own) && (within(leader) || pace * k as f64 > own.score(criterion) - leader.score(criterion))
    }
}

impl Search<'_> {
    /// The best fit found for each K and covariance. The search itself sees only `sample`, some rows
    /// of `points`; a given range of K is then fitted to all.
    pub fn run(&self, points: ArrayView2<f64>, sample: ArrayView2<f64>, progress: &dyn Progress) -> Vec<Fit> {
        let (floors, tiles) = (Floors::of(points), local_tiles(sample));
        let ladder = |covariance| {
            let em = self.em(tiles.clone(), covariance, &floors);
            FitsByK { fits: vec![em.single()], em, splits: Splits::default() }
        };
        let mut ladders: Vec<FitsByK> =
            self.params.covariances(points.dim()).into_iter().map(ladder).collect();
        self.climb(&mut ladders, progress);
        ladders.par_iter_mut().for_each(|ladder| self.improve(ladder));
        self.share_leader(&mut ladders);
        let all = (self.range.is_some() && sample.nrows() < points.nrows()).then(|| local_tiles(points));
        let finish = |FitsByK { em, fits, .. }: FitsByK| {
            let em = all.clone().map(|all| self.em(all, em.covariance, &floors)).unwrap_or(em);
            let best = Fit::best(&fits, self.params.criterion).map(|fit| fit.mixture.k());
            let finished = |fit: Fit| match self.range {
                Some(range) => range.contains(fit.mixture.k()).then(|| self.converged(&em, fit)),
                None => Some(if best == Some(fit.mixture.k()) { self.converged(&em, fit) } else { fit }),
            };
            fits.into_par_iter().with_max_len(1).filter_map(finished).collect::<Vec<_>>()
        };
        ladders.into_par_iter().flat_map_iter(finish).collect()
    }
    /// A fit to a sample, carried over to all the points.
    pub fn extended(&self, fit: Fit, points: ArrayView2<f64>) -> Fit {
        self.converged(&self.em(local_tiles(points), fit.covariance, &Floors::of(points)), fit)
    }

    fn em<'a>(&self, tiles: Tiles, covariance: Covariance, floors: &'a Floors) -> Em<'a> {
        let heavy_tails = self.params.tails() == Tails::Adaptive;
        Em { heavy_tails, min_size: self.min_size, ..Em::gaussian(tiles, covariance, floors) }
    }

    /// Steps are cheap on few points, which therefore get a finer tolerance.
    fn converged(&self, em: &Em, fit: Fit) -> Fit {
        em.run(fit.mixture, self.params.max_iterations, (em.tiles.points() as f64 * 1e-9).min(1e-5))
    }

    fn leader<'a>(&self, ladders: &'a [FitsByK]) -> &'a Fit {
        let fits = ladders.iter().flat_map(|ladder| &ladder.fits);
        let allowed = fits.filter(|fit| self.range.is_none_or(|range| range.contains(fit.mixture.k())));
        Fit::best(allowed, self.params.criterion).expect("every ladder reaches the range")
    }

    fn climb(&self, ladders: &mut [FitsByK], progress: &dyn Progress) {
        let most = self.distinct.min(ladders[0].em.tiles.points() / self.min_size);
        let top = self.range.map_or(most, |range| (range.most + 2).min(most).max(range.most));
        progress.start(self.range.map_or(0, |_| top as u64 - 1));
        for k in 1..top {
            let leader = self.range.is_none().then(|| self.leader(ladders).clone());
            let goes_on = |ladder: &&mut FitsByK| {
                ladder.fits.len() == k
                    && leader.as_ref().is_none_or(|leader| ladder.is_promising(leader, self.params.criterion))
            };
            let climbers: Vec<&mut FitsByK> = ladders.iter_mut().filter(goes_on).collect();
            if climbers.is_empty() {
                break;
            }
            climbers.into_par_iter().for_each(|ladder| ladder.climb(self.seed));
            progress.advance(1);
        }
    }

    /// Merges and random restarts, at the sizes that could be chosen.
    fn improve(&self, ladder: &mut FitsByK) {
        let best_k = |ladder: &FitsByK| ladder.best(self.params.criterion).mixture.k();
        match self.range {
            None => ladder.descend(best_k(ladder).saturating_sub(3), 3),
            Some(range) => ladder.descend(range.least, 10),
        }
        let range = self.range.unwrap_or(KRange::only(best_k(ladder)));
        for k in range.least.max(2)..=range.most {
            if k > range.least {
                let regrown = ladder.em.grown(&ladder.fits[k - 2].mixture, &mut ladder.splits, self.seed);
                ladder.offer(regrown);
            }
            ladder.offer(ladder.em.restarted(k, self.params.restarts, self.seed));
        }
    }

    /// Starts each kind of covariance from the best mixture of any.
    fn share_leader(&self, ladders: &mut [FitsByK]) {
        let leader = self.leader(ladders).mixture.clone();
        ladders.par_iter_mut().filter(|ladder| ladder.fits.len() >= leader.k()).for_each(|ladder| {
            ladder.offer(ladder.em.best_of(rayon::iter::once(leader.clone())));
        });
    }
}

/// Tiles of neighbours, most of which concern few components.
fn local_tiles(points: ArrayView2<f64>) -> Tiles {
    Tiles::of_rows(points, &spatial_order(points, LANES))
}
