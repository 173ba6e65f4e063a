//! Each sample's shares of the sources, and each group's generations since admixture.

use ndarray::{Array2, Axis};
use rayon::prelude::*;

use super::{Members, Tract, decode, markers::Window};
use crate::{
    Progress,
    kernel::{
        Width,
        tracts::{LANES, Lanes, Mosaic, log_likelihoods, pair_posteriors, pairs},
    },
    method::tracts::panel::Panel,
};

const START_GENERATIONS: f64 = 20.0;
const GENERATIONS: [f64; 2] = [1.0, 100_000.0];
const MAX_ROUNDS: usize = 12;
/// The likelihood is probed this far to each side, in the logarithm of the generations.
const PROBE: f64 = 0.2;
/// No round moves them further.
const MAX_MOVE: f64 = 1.0;
/// A fit has converged when no round moves the logarithm of the generations, or a share, by more than these.
const TOLERANCES: [f64; 2] = [0.03, 0.005];
/// No source is ruled out for any sample.
const MIN_SHARE: f64 = 1e-3;
/// An inbred line may still hold two sources here and there.
const MAX_INBREEDING: f32 = 0.99;
/// A group with less of all but one source has too few tracts to date.
const MIN_ADMIXTURE: f64 = 0.02;

/// The hidden Markov model of all the painted samples.
pub(super) struct Mixture<'a> {
    targets: &'a Panel<'a>,
    groups: &'a [Members],
    windows: &'a [Window],
    morgans: Vec<f32>,
    pairs: Vec<[usize; 2]>,
    /// For each batch and window, the likelihood of each state.
    likelihoods: Vec<Vec<&'a [Lanes]>>,
    inbreeding: Vec<Lanes>,
    /// Samples × sources: what a new tract is drawn from.
    priors: Array2<f64>,
    /// For each sample, its group's.
    generations: Vec<f64>,
}

impl<'a> Mixture<'a> {
    /// `segments` holds each segment's likelihoods, by batch.
    pub fn new(
        targets: &'a Panel,
        groups: &'a [Members],
        windows: &'a [Window],
        segments: &'a [Vec<Vec<Lanes>>],
        sources: usize,
        inbreeding: &[f32],
    ) -> Self {
        let (pairs, samples) = (pairs(sources), targets.samples.len());
        let of_batch =
            |batch: usize| segments.iter().flat_map(|segment| segment[batch].chunks(pairs.len())).collect();
        Self {
            targets,
            groups,
            windows,
            morgans: windows.iter().map(|window| window.morgans).collect(),
            likelihoods: (0..targets.batches()).map(of_batch).collect(),
            pairs,
            inbreeding: targets.lanes(0.0, |sample| inbreeding[sample].min(MAX_INBREEDING)),
            priors: Array2::from_elem((samples, sources), 1.0 / sources as f64),
            generations: vec![START_GENERATIONS; samples],
        }
    }

    /// What `of_batch` gives for each lane that holds a sample, with the generations multiplied by `factor`.
    fn each_sample<T: Send, I: IntoIterator<Item = T>>(
        &self,
        factor: f64,
        of_batch: impl Fn(&Mosaic) -> I + Sync,
    ) -> Vec<T> {
        let generations = self.targets.lanes(1.0, |sample| (self.generations[sample] * factor) as f32);
        let even = 1.0 / self.priors.ncols() as f32;
        let shares: Vec<Vec<Lanes>> = self
            .priors
            .columns()
            .into_iter()
            .map(|shares| self.targets.lanes(even, |sample| shares[sample] as f32))
            .collect();
        let run = |batch: usize| {
            of_batch(&Mosaic {
                pairs: &self.pairs,
                morgans: &self.morgans,
                likelihoods: &self.likelihoods[batch],
                shares: shares.iter().map(|shares| shares[batch]).collect(),
                generations: generations[batch],
                inbreeding: self.inbreeding[batch],
            })
        };
        let mut results: Vec<T> = (0..self.targets.batches()).into_par_iter().flat_map_iter(run).collect();
        results.truncate(self.targets.samples.len());
        results
    }

    /// Samples × sources: the posterior shares. Then each sample's log-likelihood.
    fn posterior_shares(&self) -> (Array2<f64>, Vec<f64>) {
        let of_batch = |mosaic: &Mosaic| {
            let (posteriors, likelihoods) = pair_posteriors(Width::widest(), mosaic);
            let shares = decode::shares(&posteriors, self.windows, &self.pairs);
            (0..LANES).map(move |lane| (shares.column(lane).to_vec(), likelihoods[lane]))
        };
        let (shares, likelihoods): (Vec<Vec<f64>>, _) = self.each_sample(1.0, of_batch).into_iter().unzip();
        (Array2::from_shape_fn(self.priors.dim(), |(sample, source)| shares[sample][source]), likelihoods)
    }

    /// Alternates the two estimates, and returns the samples' shares and the groups' generations.
    pub fn fit(&mut self, given: Option<f64>, progress: &dyn Progress) -> (Array2<f64>, Vec<f64>) {
        self.generations.fill(given.unwrap_or(START_GENERATIONS));
        progress.start(MAX_ROUNDS as u64);
        let (mut shares, mut likelihoods) = self.posterior_shares();
        for _ in 0..MAX_ROUNDS {
            let moved = if given.is_none() { self.update_generations(&likelihoods, &shares) } else { 0.0 };
            self.update_priors(&shares);
            let before = shares;
            (shares, likelihoods) = self.posterior_shares();
            progress.advance(1);
            if moved < TOLERANCES[0] && (&shares - before).iter().all(|change| change.abs() < TOLERANCES[1]) {
                break;
            }
        }
        let generations = |group: &Members| match given.is_some() || is_admixed(group, &shares) {
            true => self.generations[group.samples[0]],
            false => f64::NAN,
        };
        let generations = self.groups.iter().map(generations).collect();
        (shares, generations)
    }

    /// Moves each group's generations to the top of a parabola through three of its log-likelihoods.
    /// Returns the largest move.
    fn update_generations(&mut self, likelihoods: &[f64], shares: &Array2<f64>) -> f64 {
        let [fewer, more] = [-PROBE, PROBE]
            .map(|by| self.each_sample(by.exp(), |mosaic| log_likelihoods(Width::widest(), mosaic)));
        let mut largest = 0.0_f64;
        for group in self.groups.iter().filter(|group| is_admixed(group, shares)) {
            let [low, middle, high] = [&fewer[..], likelihoods, &more]
                .map(|all| group.samples.iter().map(|&sample| all[sample]).sum::<f64>());
            let bend = (2.0 * middle - low - high).max(f64::EPSILON);
            let step = (PROBE * (high - low) / (2.0 * bend)).clamp(-MAX_MOVE, MAX_MOVE);
            let old = self.generations[group.samples[0]];
            let new = (old * step.exp()).clamp(GENERATIONS[0], GENERATIONS[1]);
            group.samples.iter().for_each(|&sample| self.generations[sample] = new);
            largest = largest.max((new / old).ln().abs());
        }
        largest
    }

    /// Sets each sample's prior to its shares, drawn towards its group's as far as the chance of having
    /// few tracts explains their spread (James and Stein 1961).
    fn update_priors(&mut self, shares: &Array2<f64>) {
        let contigs = self.morgans.iter().filter(|morgans| morgans.is_infinite()).count() as f64;
        let morgans: f64 =
            self.morgans.iter().filter(|morgans| morgans.is_finite()).map(|&m| f64::from(m)).sum();
        for group in self.groups {
            let own = shares.select(Axis(0), &group.samples);
            let centre = own.sum_axis(Axis(0)) / own.nrows() as f64;
            // Two chromosomes give twice the tracts, but their lengths vary, which halves their worth.
            let tracts = 2.0 * contigs + self.generations[group.samples[0]] * morgans;
            let by_chance = own.iter().map(|share| share * (1.0 - share)).sum::<f64>() / (tracts - 1.0);
            let spread = (&own - &centre).iter().map(|deviation| deviation * deviation).sum::<f64>();
            let kept = (1.0 - by_chance / spread.max(f64::MIN_POSITIVE)).max(0.0);
            for (&sample, own) in group.samples.iter().zip(own.rows()) {
                let prior = (&own * kept + &centre * (1.0 - kept)).mapv(|share| share.max(MIN_SHARE));
                self.priors.row_mut(sample).assign(&(&prior / prior.sum()));
            }
        }
    }

    /// Each sample's tracts.
    pub fn tracts(&self) -> Vec<Vec<Tract>> {
        self.each_sample(1.0, |mosaic| {
            decode::tracts(&pair_posteriors(Width::widest(), mosaic).0, self.windows, &self.pairs)
        })
    }
}

/// Whether a group's samples, on average, owe enough to sources other than their main one.
fn is_admixed(group: &Members, shares: &Array2<f64>) -> bool {
    let others = |&sample: &usize| 1.0 - shares.row(sample).fold(0.0, |main: f64, &share| main.max(share));
    group.samples.iter().map(others).sum::<f64>() >= MIN_ADMIXTURE * group.samples.len() as f64
}
