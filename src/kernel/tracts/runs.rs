//! The chain of runs of homozygosity: state 1 is inside a run, and state 0 outside.

use std::ops::Range;

use super::{
    LANES, Lanes,
    hmm::{Chain, viterbi},
    look_up,
};
use crate::kernel::simd::vectorised;

/// What the chain knows of one variant.
#[derive(Clone, Copy, Debug)]
pub struct RunSite {
    /// For each packed code, how many times likelier the call is inside a run than outside.
    pub ratios: [f32; 4],
    /// The probability that a run begins between the variant before and this one.
    pub enter: f32,
    /// The probability that one ends there.
    pub leave: f32,
}

/// A batch of samples along a stretch of the genome.
pub struct RunChain<'a> {
    pub sites: &'a [RunSite],
    /// The packed calls at each site.
    pub calls: &'a [u64],
}

impl Chain for RunChain<'_> {
    #[inline(always)]
    fn states(&self) -> usize {
        2
    }

    #[inline(always)]
    fn steps(&self) -> usize {
        self.sites.len()
    }

    #[inline(always)]
    fn transitions(&self, step: usize, out: &mut [Lanes]) {
        let RunSite { enter, leave, .. } = self.sites[step];
        (out[0], out[1]) = (Lanes::splat(1.0 - enter), Lanes::splat(enter));
        (out[2], out[3]) = (Lanes::splat(leave), Lanes::splat(1.0 - leave));
    }

    #[inline(always)]
    fn emissions(&self, step: usize, out: &mut [Lanes]) {
        (out[0], out[1]) = (Lanes::splat(1.0), look_up(self.calls[step], self.sites[step].ratios));
    }
}

vectorised! {
    /// The lane and the sites of each run on the likeliest paths.
    pub fn find_runs(chain: &RunChain) -> Vec<(usize, Range<usize>)> {
        const OUTSIDE: [u8; LANES] = [0; LANES];
        let mut path = viterbi(chain);
        path.push(OUTSIDE);
        let (mut runs, mut starts, mut before) = (Vec::new(), [0; LANES], &OUTSIDE);
        for (site, states) in path.iter().enumerate() {
            if states != before {
                for lane in (0..LANES).filter(|&lane| states[lane] != before[lane]) {
                    match states[lane] {
                        0 => runs.push((lane, starts[lane]..site)),
                        _ => starts[lane] = site,
                    }
                }
            }
            before = states;
        }
        runs
    }
}
