//! A cutoff that allows for the noise of few or linked variants.

use super::{
    super::sweep::Band,
    counts::{PairCounts, SampleCalls},
};
use crate::{
    Result,
    data::{Distances, Genotypes, RelatedPair, SpillPolicy, stats::median},
};

/// The samples on whose pairs the noise is measured, taken in runs since that is quicker.
const RUNS: usize = 16;
const RUN: usize = 6;
/// The stretches of genome that are dealt alternately to two halves.
const STRETCHES: usize = 8;
/// The median of |x| for a standard normal x.
const MEDIAN_DEVIATION: f64 = 0.6745;

#[derive(Clone, Copy, Debug)]
pub(super) struct Cutoff<'a> {
    /// No pair's cutoff is lower.
    pub lowest: f64,
    pub typical: f64,
    /// The highest kinship that chance gives, times the root of a pair's variance.
    chance: f64,
    /// Each sample's variance less its heterozygosity.
    pub excess: &'a [f64],
}

impl<'a> Cutoff<'a> {
    pub fn fixed(kinship: f64, excess: &'a [f64]) -> Self {
        Self { lowest: kinship, typical: kinship, chance: f64::NEG_INFINITY, excess }
    }

    /// Measures the noise as the disagreement between two halves of the genome. Structure and true
    /// kinship are the same in both, and cancel.
    pub fn above_noise(genotypes: &Genotypes, excess: &'a [f64]) -> Result<Self> {
        let (samples, variants) = (genotypes.samples().len(), genotypes.variants().len());
        let mut cutoff = Self::fixed(RelatedPair::SECOND_DEGREE, excess);
        if variants < STRETCHES {
            return Ok(Self { typical: 0.5, ..cutoff });
        }
        let chosen: Vec<usize> = match samples > RUNS * RUN {
            true => (0..RUNS * RUN).map(|index| index / RUN * samples / RUNS + index % RUN).collect(),
            false => (0..samples).collect(),
        };
        let few = genotypes.select_samples(&chosen, SpillPolicy::unlimited())?;
        let half = |half: usize| {
            let members: Vec<usize> =
                (0..variants).filter(|variant| variant * STRETCHES / variants % 2 == half).collect();
            let (calls, band) = (SampleCalls::new(&few, &members), Band(0..chosen.len()));
            let mut found = Vec::new();
            for at in band.tiles() {
                let tile = calls.compare(at);
                found.extend(band.pairs(at).map(|(pair, place)| {
                    let excess = pair.map(|sample| excess[chosen[sample]]);
                    (tile[place].kinship(excess), tile[place].variance(excess))
                }));
            }
            found
        };
        let (first, second) = rayon::join(|| half(0), || half(1));
        let measure = |((a, a_variance), (b, b_variance)): ((f64, f64), (f64, f64))| {
            let root = (a_variance + b_variance).sqrt();
            // The noise grows with the distance, which is 1 - 2 x kinship in these units. Duplicates have none.
            let gap = (a - b).abs() / 2.0 / (1.0 - a - b);
            gap.is_finite().then_some((gap * root, root))
        };
        let (gaps, roots): (Vec<f64>, Vec<f64>) = first.into_iter().zip(second).filter_map(measure).unzip();
        if !gaps.is_empty() {
            // The largest of N normal values is near √(2 ln N); ten times N makes passing it rare.
            let extreme = (2.0 * (10.0 * Distances::pairs(samples) as f64).ln()).sqrt();
            cutoff.chance = extreme * median(gaps) / MEDIAN_DEVIATION;
            cutoff.typical = cutoff.at(median(roots));
        }
        Ok(cutoff)
    }

    fn at(self, root: f64) -> f64 {
        (self.chance / root).max(self.lowest)
    }

    /// The pair, if it is related.
    pub fn judge(self, pair @ [later, earlier]: [usize; 2], counts: PairCounts) -> Option<RelatedPair> {
        let excess = pair.map(|sample| self.excess[sample]);
        let kinship = counts.kinship(excess);
        (kinship > self.lowest && kinship > self.at(counts.variance(excess).sqrt())).then(|| RelatedPair {
            samples: [earlier, later],
            kinship,
            king: if counts.opposite.is_nan() { f64::NAN } else { counts.kinship([0.0; 2]) },
            ibs0: counts.opposite / counts.called,
            variants: counts.called as usize,
        })
    }
}
