//! The chain of local ancestry: a state is the pair of sources of a sample's two chromosomes.

use super::{
    LANES, Lanes,
    hmm::{Chain, forward, forward_backward},
};
use crate::kernel::simd::{exp, keep_in_lanes, vectorised};

/// The least probability of a new draw between two windows, even where the map has no distance.
const MIN_REDRAW: f32 = 1e-5;
/// The most that one window counts against a state, as a log-likelihood. The Gaussians' tails are too thin.
const MAX_EVIDENCE: f32 = 15.0;

/// The states for this many sources, in order.
pub fn pairs(sources: usize) -> Vec<[usize; 2]> {
    (0..sources).flat_map(|first| (first..sources).map(move |second| [first, second])).collect()
}

/// A batch of samples along the windows of a genome.
///
/// A chromosome draws its source anew, from the sample's shares, once a Morgan for each generation since
/// admixture. The two chromosomes do so apart, or as one to the extent that the sample is inbred.
pub struct Mosaic<'a> {
    pub pairs: &'a [[usize; 2]],
    /// How far each window lies from the one before; infinite at the start of a contig.
    pub morgans: &'a [f32],
    /// For each window, the likelihood of each state.
    pub likelihoods: &'a [&'a [Lanes]],
    /// One for each source.
    pub shares: Vec<Lanes>,
    pub generations: Lanes,
    pub inbreeding: Lanes,
}

impl Chain for Mosaic<'_> {
    #[inline(always)]
    fn states(&self) -> usize {
        self.pairs.len()
    }

    #[inline(always)]
    fn steps(&self) -> usize {
        self.morgans.len()
    }

    #[inline(always)]
    fn transitions(&self, step: usize, out: &mut [Lanes]) {
        let (one, n) = (Lanes::splat(1.0), self.pairs.len());
        let redraw = (one - (self.generations * -self.morgans[step]).map(exp)).max(Lanes::splat(MIN_REDRAW));
        let (stay, outbred) = (one - redraw, one - self.inbreeding);
        for (to, &[c, d]) in self.pairs.iter().enumerate() {
            let (draw_c, draw_d) = (redraw * self.shares[c], redraw * self.shares[d]);
            let (keep_c, keep_d) = (draw_c + stay, draw_d + stay);
            for (from, &[a, b]) in self.pairs.iter().enumerate() {
                keep_in_lanes();
                let [a_to_c, b_to_c] =
                    [if a == c { &keep_c } else { &draw_c }, if b == c { &keep_c } else { &draw_c }];
                let [a_to_d, b_to_d] =
                    [if a == d { &keep_d } else { &draw_d }, if b == d { &keep_d } else { &draw_d }];
                let (apart, mut together) = match c == d {
                    true => (*a_to_c * *b_to_d, draw_c),
                    false => (*a_to_c * *b_to_d + *a_to_d * *b_to_c, Lanes::default()),
                };
                if from == to {
                    together = together + stay;
                }
                out[from * n + to] = outbred * apart + self.inbreeding * together;
            }
        }
    }

    #[inline(always)]
    fn emissions(&self, step: usize, out: &mut [Lanes]) {
        out.copy_from_slice(self.likelihoods[step]);
    }
}

vectorised! {
    /// Each sample's log-likelihood.
    pub fn log_likelihoods(mosaic: &Mosaic) -> [f64; LANES] {
        forward(mosaic, |_| {})
    }

    /// Windows × states: the probability of each pair of sources. Then each sample's log-likelihood.
    pub fn pair_posteriors(mosaic: &Mosaic) -> (Vec<Lanes>, [f64; LANES]) {
        forward_backward(mosaic)
    }

    /// Turns windows × states of log densities, times `weight`, into likelihoods whose greatest is one.
    pub fn to_likelihoods(values: &mut [Lanes], states: usize, weight: f32) {
        for window in values.chunks_mut(states) {
            let mut greatest = window[0];
            for value in &*window {
                keep_in_lanes();
                greatest = greatest.max(*value);
            }
            for value in window {
                keep_in_lanes();
                *value = ((*value - greatest) * weight).max(Lanes::splat(-MAX_EVIDENCE)).map(exp);
            }
        }
    }
}
