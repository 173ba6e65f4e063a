//! Starts for EM. Random ones seldom find twenty populations at once, so the search also splits a
//! component of the mixture below and merges two of the mixture above (Ueda et al. 2000).

use std::collections::BTreeMap;

use ndarray::{Array1, Array2, Axis, stack};
use rand::Rng;
use rayon::prelude::*;

use super::{Component, Em, Fit, Mixture};
use crate::method::cluster::{Criterion, kmeans, summary::members, task_rng};

/// The EM steps that every start gets before the best goes on alone (Biernacki et al. 2003).
const TRIAL_STEPS: usize = 6;
/// While mixtures are only being compared, EM stops at these limits.
const ROUGH_STEPS: usize = 60;
const ROUGH_TOLERANCE: f64 = 5e-4;

/// The best two components for some points, and how much they lower BIC.
#[derive(Clone)]
struct Split {
    halves: Mixture,
    gain: f64,
    sound: bool,
}

/// The splits found so far, by their points: most components outlast a step of the search.
#[derive(Default)]
pub(super) struct Splits(BTreeMap<Vec<usize>, Option<Split>>);

impl Em<'_> {
    /// The best of `starts` after a trial of each, roughly converged.
    pub(super) fn best_of(&self, starts: impl IndexedParallelIterator<Item = Mixture>) -> Option<Fit> {
        let trials: Vec<Fit> = starts.map(|start| self.run(start, TRIAL_STEPS, ROUGH_TOLERANCE)).collect();
        let best = Fit::best(trials, Criterion::Bic)?;
        Some(if best.converged { best } else { self.run(best.mixture, ROUGH_STEPS, ROUGH_TOLERANCE) })
    }

    /// One component.
    pub(super) fn single(&self) -> Fit {
        let first = self.tiles.point(0).collect::<Array1<f64>>().insert_axis(Axis(0));
        self.run(self.start_at(first.view()), ROUGH_STEPS, ROUGH_TOLERANCE)
    }

    /// The best of `starts` random starts: k-means++ centres, every other set improved by k-means.
    pub(super) fn restarted(&self, k: usize, starts: usize, seed: u64) -> Option<Fit> {
        let start = |start: usize| {
            self.start_at(self.random_centres(k, start, &mut task_rng(seed, [k, start])).view())
        };
        self.best_of((0..starts).into_par_iter().map(start))
    }

    fn random_centres(&self, k: usize, start: usize, rng: &mut impl Rng) -> Array2<f64> {
        kmeans::start(&self.tiles, k, if start.is_multiple_of(2) { 10 } else { 1 }, rng).centres
    }

    /// `mixture` with one more component, from the split that promises most.
    pub(super) fn grown(&self, mixture: &Mixture, known: &mut Splits, seed: u64) -> Option<Fit> {
        let groups = members(&mixture.labels(&self.tiles), mixture.k());
        let find =
            |group: &Vec<usize>| known.0.get(group).cloned().unwrap_or_else(|| self.split(group, seed));
        let splits: Vec<Option<Split>> = groups.par_iter().map(find).collect();
        let found = splits.iter().enumerate().filter_map(|(parent, split)| Some((parent, split.as_ref()?)));
        let best = found.min_by(|(_, a), (_, b)| b.sound.cmp(&a.sound).then(b.gain.total_cmp(&a.gain)));
        let start = best.map(|(parent, split)| {
            let mut components = mixture.components.clone();
            let weight = components.remove(parent).weight;
            let halves = split.halves.components.iter().cloned();
            components.extend(halves.map(|half| Component { weight: half.weight * weight, ..half }));
            Mixture { components }
        });
        known.0 = groups.into_iter().zip(splits).collect();
        self.best_of(rayon::iter::once(start?))
    }

    /// Tries cuts across the two widest axes, and random ones.
    fn split(&self, group: &[usize], seed: u64) -> Option<Split> {
        if group.len() < 2 {
            return None;
        }
        let local = Em { tiles: self.tiles.select(group), ..*self };
        let whole = local.single();
        let Component { mean, spread, .. } = &whole.mixture.components[0];
        let mut axes: Vec<(f64, usize)> = spread.variances().into_iter().zip(0..).collect();
        axes.sort_by(|a, b| b.0.total_cmp(&a.0));
        let across = axes.iter().take(2).map(|&(variance, axis)| {
            let mut centres = stack![Axis(0), *mean, *mean];
            centres[[0, axis]] -= variance.sqrt();
            centres[[1, axis]] += variance.sqrt();
            centres
        });
        let mut rng = task_rng(seed, [group[0], group.len()]);
        let cuts: Vec<_> =
            across.chain((0..2).map(|start| local.random_centres(2, start, &mut rng))).collect();
        let fit = local.best_of(cuts.par_iter().map(|centres| local.start_at(centres.view())))?;
        Some(Split { gain: whole.bic - fit.bic, sound: fit.sound, halves: fit.mixture })
    }

    /// `mixture` with one component fewer, from the best of the `tries` cheapest merges.
    pub(super) fn shrunk(&self, mixture: &Mixture, tries: usize) -> Option<Fit> {
        let all = &mixture.components;
        let pairs = (0..all.len()).flat_map(|a| (0..a).map(move |b| (a, b))); // Pairs are many, so they are ranked as if diagonal.
        let alone: Vec<f64> = all.iter().map(code_length).collect();
        let loss = |a: usize, b: usize| code_length(&all[a].merged(&all[b], false)) - alone[a] - alone[b];
        let mut merges: Vec<_> = pairs.map(|(a, b)| (loss(a, b), a, b)).collect();
        merges.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.best_of(merges.par_iter().take(tries).map(|&(_, a, b)| {
            let mut components = all.clone();
            components[b] = all[a].merged(&all[b], false);
            components.remove(a);
            Mixture { components }
        }))
    }
}

/// A diagonal component's part of the negative log-likelihood a point, less a constant.
fn code_length(component: &Component) -> f64 {
    component.weight * (component.spread.variances().ln().sum() / 2.0 - component.weight.ln())
}
