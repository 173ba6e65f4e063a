//! The forward, backward and Viterbi algorithms (Rabiner 1989), for a batch of samples at once.
//!
//! Probabilities are scaled as they go, so none underflows and only the likelihood needs a logarithm.
//! All is inlined into the vectorised functions of each model.

use super::{LANES, Lanes};
use crate::kernel::simd::{Vector, keep_in_lanes, ln};

/// No state falls below this share, which keeps products clear of the slow subnormal numbers.
const MIN_SHARE: f32 = 1e-15;

/// The steps between two scalings in Viterbi's algorithm, where a division would take most of the time.
const VITERBI_SCALING: usize = 4;

/// A state for each sample of a batch.
pub type States = [u8; LANES];

/// A hidden Markov model, with its observations.
pub trait Chain {
    /// The number of hidden states, 256 at most.
    fn states(&self) -> usize;
    fn steps(&self) -> usize;
    /// Sets `out[from * states + to]` to the probability of that move into `step`.
    /// Before step 0, all states are equally likely.
    fn transitions(&self, step: usize, out: &mut [Lanes]);
    /// Sets `out[state]` to the likelihood of what is seen at `step`, scaled so that the greatest is near one.
    fn emissions(&self, step: usize, out: &mut [Lanes]);
}

/// Scales `values` to a sum of one, and returns the sum that they had.
#[inline(always)]
fn normalise(values: &mut [Lanes]) -> Lanes {
    let mut total = values[0];
    for value in &values[1..] {
        keep_in_lanes();
        total = total + *value;
    }
    let scale = Lanes::splat(1.0) / total;
    for value in values {
        keep_in_lanes();
        *value = (*value * scale).max(Lanes::splat(MIN_SHARE));
    }
    total
}

/// The log-likelihood. `visit` is given each step's probabilities of the states, given the steps up to it.
#[inline(always)]
pub fn forward(chain: &impl Chain, mut visit: impl FnMut(&[Lanes])) -> [f64; LANES] {
    let n = chain.states();
    let (mut moves, mut next) = (vec![Lanes::default(); n * n], vec![Lanes::default(); n]);
    let mut alpha = vec![Lanes::splat(1.0 / n as f32); n];
    let mut log_likelihood = Vector::<f64, LANES>::default();
    for step in 0..chain.steps() {
        chain.transitions(step, &mut moves);
        chain.emissions(step, &mut next);
        for to in 0..n {
            let mut arriving = Lanes::default();
            for from in 0..n {
                keep_in_lanes();
                arriving = arriving + alpha[from] * moves[from * n + to];
            }
            next[to] = next[to] * arriving;
        }
        let gain = normalise(&mut next).map(ln);
        log_likelihood = log_likelihood + Vector::from_fn(|lane| f64::from(gain.0[lane]));
        std::mem::swap(&mut alpha, &mut next);
        visit(&alpha);
    }
    log_likelihood.0
}

/// Steps × states: the probability of each state, given all the steps. Then the log-likelihood.
#[inline(always)]
pub fn forward_backward(chain: &impl Chain) -> (Vec<Lanes>, [f64; LANES]) {
    let n = chain.states();
    let mut posteriors = Vec::with_capacity(chain.steps() * n);
    let log_likelihood = forward(chain, |alpha| posteriors.extend_from_slice(alpha));
    let (mut moves, mut ahead) = (vec![Lanes::default(); n * n], vec![Lanes::default(); n]);
    let mut beta = vec![Lanes::splat(1.0); n];
    for step in (0..chain.steps()).rev() {
        chain.transitions(step, &mut moves);
        chain.emissions(step, &mut ahead);
        let posterior = &mut posteriors[step * n..][..n];
        for state in 0..n {
            keep_in_lanes();
            posterior[state] = posterior[state] * beta[state];
            ahead[state] = ahead[state] * beta[state];
        }
        normalise(posterior);
        for from in 0..n {
            let mut leaving = Lanes::default();
            for to in 0..n {
                keep_in_lanes();
                leaving = leaving + moves[from * n + to] * ahead[to];
            }
            beta[from] = leaving;
        }
        normalise(&mut beta);
    }
    (posteriors, log_likelihood)
}

/// The likeliest sequence of states.
#[inline(always)]
pub fn viterbi(chain: &impl Chain) -> Vec<States> {
    let n = chain.states();
    let (mut moves, mut next) = (vec![Lanes::default(); n * n], vec![Lanes::default(); n]);
    let mut best = vec![Lanes::splat(1.0); n];
    let mut origins = vec![[0; LANES]; chain.steps() * n];
    for step in 0..chain.steps() {
        chain.transitions(step, &mut moves);
        chain.emissions(step, &mut next);
        for to in 0..n {
            let (mut highest, mut origin) = (best[0] * moves[to], [0; LANES]);
            for from in 1..n {
                keep_higher(&mut highest, &mut origin, best[from] * moves[from * n + to], from);
            }
            (next[to], origins[step * n + to]) = (next[to] * highest, origin);
        }
        if step % VITERBI_SCALING == 0 {
            normalise(&mut next);
        }
        std::mem::swap(&mut best, &mut next);
    }
    let (mut highest, mut states) = (best[0], [0; LANES]);
    for (state, &value) in best.iter().enumerate() {
        keep_higher(&mut highest, &mut states, value, state);
    }
    let mut path = vec![[0; LANES]; chain.steps()];
    for step in (0..chain.steps()).rev() {
        path[step] = states;
        states = origins[step * n];
        for state in 1..n {
            let (now, origin) = (path[step], origins[step * n + state]);
            for lane in 0..LANES {
                states[lane] = if now[lane] == state as u8 { origin[lane] } else { states[lane] };
            }
        }
    }
    path
}

/// Takes `value` and `state` in the lanes where `value` is the higher.
#[inline(always)]
fn keep_higher(highest: &mut Lanes, states: &mut States, value: Lanes, state: usize) {
    for (lane, kept) in states.iter_mut().enumerate() {
        *kept = if value.0[lane] > highest.0[lane] { state as u8 } else { *kept };
    }
    *highest = highest.max(value);
}
