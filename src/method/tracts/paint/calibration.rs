//! How far the Gaussians can be trusted, learnt from references that they were not fitted on.
//!
//! Linkage beyond a block's context and the references' own noise make the densities too sure, and favour
//! some states. A multinomial logistic regression of the true state on them finds one weight for the
//! evidence, and an offset for each state, that make the probabilities honest (Platt 1999).

use ndarray::{Array1, Array2, Axis, s};
use rayon::prelude::*;

use super::{
    gaussians::{ReferenceBlock, References},
    markers::{Markers, SEGMENT, Segment},
};
use crate::{
    Error, Result,
    kernel::{
        linalg::solve_positive,
        tracts::{Block, LANES, Lanes, SPAN},
    },
    method::tracts::panel::Panel,
};

/// Sources are refused if it takes more centimorgans to tell them apart. Few tracts are so long after the
/// first generations.
const MAX_RESOLUTION: f64 = 30.0;
/// The least and the most tests. In a small genome, a segment is tested again with other references.
const TESTS: [usize; 2] = [72, 256];
/// The test samples of each state in a segment, and the most references of a source that are held out.
const TRIALS: usize = 8;
/// The mean and spread of the prior on the weight. It decides where no test sample is ever mistaken.
const WEIGHT_PRIOR: [f64; 2] = [0.5, 0.5];
/// The spread of the prior on a segment's offset.
const OFFSET_SPREAD: f64 = 5.0;
const NEWTON_STEPS: usize = 30;
/// The log-odds at which two states count as told apart: 20 to 1.
const TOLD_APART: f64 = 3.0;

pub(super) struct Calibration {
    /// What the log densities are multiplied by.
    pub weight: f32,
    /// For each state, what a call first adds to them.
    pub offsets: Vec<f32>,
    /// The centimorgans in which the two closest sources are told apart on one chromosome.
    pub resolution: f64,
}

/// A test sample in one segment.
struct Trial {
    state: usize,
    /// The log density of each state.
    densities: Array1<f64>,
    variants: usize,
}

impl Calibration {
    /// Refuses sources that cannot be told apart.
    pub fn fit(references: &References, markers: &Markers, names: &[String]) -> Result<Self> {
        let (segments, tests) = (&markers.segments, markers.segments.len().clamp(TESTS[0], TESTS[1]));
        let of_turn = |turn: usize| test(references, &segments[turn * segments.len() / tests], turn);
        let trials: Vec<Trial> = (0..tests).into_par_iter().flat_map_iter(of_turn).collect();

        let fitted = regress(&trials, references.pairs.len());
        let weight = fitted[0].clamp(0.01, 1.0);
        let density = markers.count() as f64 / markers.centimorgans;
        let different = references.pairs.iter().filter(|[a, b]| a != b);
        let lengths = different.map(|&pair| {
            (TOLD_APART / (weight * evidence(&trials, &references.pairs, pair) * density), pair)
        });
        let (resolution, [a, b]) = lengths.max_by(|x, y| x.0.total_cmp(&y.0)).expect("there are two sources");
        if resolution > MAX_RESOLUTION {
            let needed = if resolution < markers.centimorgans {
                format!("{resolution:.0} cM")
            } else {
                "the whole genome or more".into()
            };
            return Err(Error::Unsuitable(format!(
                "{} and {} are too close to tell apart with {density:.1} usable variants a centimorgan: on references \
                 that were held out it takes {needed}, and tracts need {MAX_RESOLUTION} cM at most; take fewer \
                 sources, or add variants or references",
                names[a], names[b]
            )));
        }
        // The references that were held out are now put back, which lessens the noise that the offsets undo.
        let kept = |panel: &Panel| 1.0 - held_out(panel) as f64 / panel.samples.len() as f64;
        let scale =
            references.panels.iter().map(kept).fold(1.0, f64::min) / fitted[0].max(weight) / SEGMENT as f64;
        let offsets = fitted.iter().skip(1).map(|offset| (offset * scale) as f32).collect();
        Ok(Self { weight: weight as f32, offsets, resolution })
    }
}

/// How many of a source's references are held out at a time.
fn held_out(source: &Panel) -> usize {
    (source.samples.len() / 10).clamp(2, TRIALS)
}

/// Scores [`TRIALS`] samples of each state, made from references that the Gaussians leave out.
/// Each `turn` holds out others.
fn test(references: &References, segment: &Segment, turn: usize) -> Vec<Trial> {
    let mut tested = Vec::new();
    let mut members = Vec::new();
    for panel in &references.panels {
        let count = held_out(panel);
        let held: Vec<usize> = (0..count).map(|index| (turn * count + index) % panel.samples.len()).collect();
        members.push(panel.lanes(0.0, |sample| f32::from(!held.contains(&sample))));
        tested.push(held);
    }
    let states = references.pairs.len();
    let new_trial =
        |index| Trial { state: index / TRIALS, densities: Array1::zeros(states), variants: segment.len() };
    let mut trials: Vec<Trial> = (0..states * TRIALS).map(new_trial).collect();
    for (block, windows) in references.blocks(segment).zip(&segment.blocks) {
        let gaussians = references.gaussians(&block, &members);
        let whole = windows[0].start..windows[windows.len() - 1].end;
        for batch in trials.chunks_mut(LANES) {
            let (mut dosages, mut scale) = ([Lanes::default(); SPAN], Lanes::splat(1.0));
            for (lane, trial) in batch.iter().enumerate() {
                let [a, b] = references.pairs[trial.state];
                scale.0[lane] += if a == b { references.inbreeding[a] } else { 0.0 };
                for (source, index, weight) in parents([a, b], &references.inbreeding) {
                    let sample = tested[source][(lane + index) % tested[source].len()];
                    add_sample(&mut dosages, lane, &block, source, sample, weight);
                }
            }
            let (offsets, whole) = (vec![0.0; states], std::slice::from_ref(&whole));
            let densities = references.log_densities(&gaussians, [&dosages; 2], &scale, &offsets, whole);
            for (lane, trial) in batch.iter_mut().enumerate() {
                trial
                    .densities
                    .iter_mut()
                    .zip(&densities)
                    .for_each(|(sum, more)| *sum += f64::from(more.0[lane]));
            }
        }
    }
    trials
}

/// What a test sample is made of: sources, which of their held-out references, and weights.
///
/// Unphased references cannot be crossed. But two of a source, with weights that sum to a half, can be given
/// the mean and the covariance of one of its haplotypes, and the Gaussians see no more than those.
fn parents([a, b]: [usize; 2], inbreeding: &[f32]) -> Vec<(usize, usize, f32)> {
    if a == b {
        return vec![(a, 0, 1.0)];
    }
    let haplotype = |source: usize| {
        let first = 0.25 + (0.25 / (1.0 + inbreeding[source]) - 0.0625).sqrt();
        [(source, 0, first), (source, 1, 0.5 - first)]
    };
    [haplotype(a), haplotype(b)].concat()
}

fn add_sample(
    to: &mut Block,
    lane: usize,
    block: &ReferenceBlock,
    source: usize,
    sample: usize,
    weight: f32,
) {
    for (to, from) in to.iter_mut().zip(&block.filled[source][sample / LANES]) {
        to.0[lane] += weight * from.0[sample % LANES];
    }
}

/// The log density that a variant adds, on average, for one chromosome's true source against the other.
/// That is a quarter of what it adds for both chromosomes together.
fn evidence(trials: &[Trial], pairs: &[[usize; 2]], sources: [usize; 2]) -> f64 {
    let [a, b] = sources.map(|source| pairs.partition_point(|&pair| pair < [source; 2]));
    let (mut sum, mut variants) = (0.0, 0);
    for trial in trials.iter().filter(|trial| [a, b].contains(&trial.state)) {
        sum += trial.densities[trial.state] - trial.densities[a + b - trial.state];
        variants += trial.variants;
    }
    (sum / variants as f64 / 4.0).max(0.0)
}

/// The weight, then each state's offset for a whole segment, by Newton's method.
fn regress(trials: &[Trial], states: usize) -> Array1<f64> {
    let mut prior_mean = Array1::zeros(states + 1);
    let mut prior_precision = Array1::from_elem(states + 1, OFFSET_SPREAD.powi(-2));
    (prior_mean[0], prior_precision[0]) = (WEIGHT_PRIOR[0], WEIGHT_PRIOR[1].powi(-2));
    // From zero, where the curvature is greatest, the steps do not overshoot.
    let mut fitted = Array1::<f64>::zeros(states + 1);
    for _ in 0..NEWTON_STEPS {
        let mut gradient = (&prior_mean - &fitted) * &prior_precision;
        let mut information = Array2::from_diag(&prior_precision);
        for trial in trials {
            let size = trial.variants as f64 / SEGMENT as f64;
            let densities = &trial.densities - trial.densities[trial.state];
            let mut chances = &densities * fitted[0] + &fitted.slice(s![1..]) * size;
            let greatest = chances.fold(f64::MIN, |a, &b| a.max(b));
            chances.mapv_inplace(|score| (score - greatest).exp());
            chances /= chances.sum();
            // The gradient is the true state's features less their mean, and the information their covariance.
            let expected = chances.dot(&densities);
            gradient[0] -= expected;
            gradient[1 + trial.state] += size;
            for (state, &chance) in chances.iter().enumerate() {
                let deviation = densities[state] - expected;
                gradient[1 + state] -= size * chance;
                information[[0, 0]] += chance * deviation * deviation;
                information[[1 + state, 0]] += size * chance * deviation;
                information[[1 + state, 1 + state]] += size * size * chance;
                information.slice_mut(s![1 + state, 1..]).scaled_add(-size * size * chance, &chances);
            }
        }
        // Only the lower triangle is read.
        let Some(step) = solve_positive(information.view(), gradient.view().insert_axis(Axis(1))) else {
            break;
        };
        fitted += &step.column(0);
        if step.iter().all(|change| change.abs() < 1e-3) {
            break;
        }
    }
    fitted
}
