//! The estimator that every statistic of groups rests on: a frequency, and its sampling variance.

use crate::kernel::simd::{Vector, Width, keep_in_lanes, vectorised};

const LANES: usize = 16;

/// One number for each of some variants.
pub(super) type Lanes = Vector<f32, LANES>;

/// A group's independent draws at one variant. A draw is an ALT share: that of a sample, or the 0 or
/// 1 of an allele.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub draws: f32,
    pub sum: f32,
    pub squares: f32,
}

impl Tally {
    /// The ALT frequency; NaN without a draw.
    #[inline(always)]
    pub fn frequency(self) -> f32 {
        self.sum / self.draws
    }

    /// The sum of the squared deviations from the frequency.
    #[inline(always)]
    fn scatter(self) -> f32 {
        self.squares - self.sum * self.frequency()
    }

    /// The variance of the frequency from sample to sample; NaN with under two draws.
    #[inline(always)]
    pub(super) fn variance(self) -> f32 {
        self.scatter() / (self.draws * (self.draws - 1.0))
    }

    /// The chance that alleles from two different draws differ; NaN with under two draws.
    #[inline(always)]
    pub fn diversity(self) -> f32 {
        2.0 * (self.frequency() * (1.0 - self.frequency()) + self.variance())
    }
}

/// What follows from a group's tallies at some variants.
#[derive(Clone, Copy, Default)]
pub(super) struct Frequencies {
    pub p: Lanes,
    pub variance: Lanes,
    pub draws: Lanes,
    pub scatter: Lanes,
}

/// The allele frequencies of some groups at a batch of variants.
#[derive(Default)]
pub struct FrequencyBatch {
    /// The fields of each [`Tally`], group by group.
    tallies: Vec<[Lanes; 3]>,
    frequencies: Vec<Frequencies>,
    vectors_per_group: usize,
}

impl FrequencyBatch {
    /// The most variants in a batch, so that a few hundred groups stay in the cache.
    pub const MAX_VARIANTS: usize = 256;

    /// Empties it, and makes room.
    pub fn reset(&mut self, groups: usize, variants: usize) {
        self.vectors_per_group = variants.div_ceil(LANES);
        self.tallies.clear();
        self.tallies.resize(groups * self.vectors_per_group, Default::default());
        self.frequencies.resize(self.tallies.len(), Frequencies::default());
    }

    #[inline]
    pub fn set(&mut self, group: usize, variant: usize, tally: Tally) {
        let [draws, sum, squares] = &mut self.tallies[group * self.vectors_per_group + variant / LANES];
        let lane = variant % LANES;
        (draws.0[lane], sum.0[lane], squares.0[lane]) = (tally.draws, tally.sum, tally.squares);
    }

    /// Turns the tallies that were set into frequencies. The others count as missing.
    pub fn estimate(&mut self, width: Width) {
        estimate(width, &self.tallies, &mut self.frequencies);
    }

    #[inline(always)]
    pub(super) fn of_group(&self, group: u32) -> &[Frequencies] {
        &self.frequencies[group as usize * self.vectors_per_group..][..self.vectors_per_group]
    }
}

vectorised! {
    fn estimate(tallies: &[[Lanes; 3]], out: &mut [Frequencies]) {
        for ([draws, sum, squares], out) in tallies.iter().zip(out) {
            keep_in_lanes();
            for lane in 0..LANES {
                let tally = Tally { draws: draws.0[lane], sum: sum.0[lane], squares: squares.0[lane] };
                (out.p.0[lane], out.variance.0[lane]) = (tally.frequency(), tally.variance());
                (out.draws.0[lane], out.scatter.0[lane]) = (tally.draws, tally.scatter());
            }
        }
    }
}
