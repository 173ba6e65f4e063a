//! A cutoff that allows for the noise of few or linked variants.

use super::{super::sweep::Compared, king};
use crate::{
    Result, Silent,
    data::{Distances, Genotypes, RelatedPair, SpillPolicy, stats::median},
    kernel::genotypes::Overlap,
};

/// The samples on whose pairs the noise is measured, taken in runs since that is quicker.
const RUNS: usize = 16;
const RUN: usize = 6;
/// The stretches of genome that are dealt alternately to two halves.
const STRETCHES: usize = 8;
/// The median of |x| for a standard normal x.
const MEDIAN_DEVIATION: f64 = 0.6745;

#[derive(Clone, Copy, Debug)]
pub(super) struct Cutoff {
    /// No pair's cutoff is lower.
    pub lowest: f64,
    pub typical: f64,
    /// The highest kinship that chance gives, times the root of a pair's heterozygous calls.
    chance: f64,
}

impl Cutoff {
    pub fn fixed(kinship: f64) -> Self {
        Self { lowest: kinship, typical: kinship, chance: f64::NEG_INFINITY }
    }

    /// Measures the noise as the disagreement between two halves of the genome. Structure and true
    /// kinship are the same in both, and cancel.
    pub fn above_noise(genotypes: &Genotypes) -> Result<Self> {
        let (samples, variants) = (genotypes.samples().len(), genotypes.variants().len());
        let chosen: Vec<usize> = match samples > RUNS * RUN {
            true => (0..RUNS * RUN).map(|index| index / RUN * samples / RUNS + index % RUN).collect(),
            false => (0..samples).collect(),
        };
        let few = genotypes.select_samples(&chosen, SpillPolicy::unlimited())?;
        let half = |half: usize| {
            let members: Vec<usize> =
                (0..variants).filter(|variant| variant * STRETCHES / variants % 2 == half).collect();
            let bands = Compared::rows(&few.select_variants(&members), 0..chosen.len(), &Silent);
            bands.iter().flat_map(Compared::pairs).map(|(_, overlap)| overlap).collect::<Vec<_>>()
        };
        let (first, second) = rayon::join(|| half(0), || half(1));
        let measure = |(&a, &b): (&Overlap, &Overlap)| {
            let root = f64::from(a.fewer_heterozygous() + b.fewer_heterozygous()).sqrt();
            // Inbred or distant pairs lie far under zero, where the noise grows with the distance.
            let gap = (king(a) - king(b)).abs() / 2.0 / (1.0 - king(a) - king(b)).max(1.0);
            gap.is_finite().then_some((gap * root, root))
        };
        let (gaps, roots): (Vec<f64>, Vec<f64>) = first.iter().zip(&second).filter_map(measure).unzip();
        let mut cutoff = Self::fixed(RelatedPair::SECOND_DEGREE);
        if !gaps.is_empty() {
            // The largest of N normal values is near √(2 ln N); ten times N makes passing it rare.
            let extreme = (2.0 * (10.0 * Distances::pairs(samples) as f64).ln()).sqrt();
            cutoff.chance = extreme * median(gaps) / MEDIAN_DEVIATION;
            cutoff.typical = cutoff.at(median(roots));
        }
        Ok(cutoff)
    }

    /// However noisy, duplicates are found.
    fn at(self, root: f64) -> f64 {
        (self.chance / root).min(RelatedPair::DUPLICATE).max(self.lowest)
    }

    /// The pair, if it is related.
    pub fn judge(self, [later, earlier]: [usize; 2], overlap: Overlap) -> Option<RelatedPair> {
        let kinship = king(overlap);
        (kinship > self.lowest && kinship > self.at(f64::from(overlap.fewer_heterozygous()).sqrt())).then(
            || RelatedPair {
                samples: [earlier, later],
                kinship,
                ibs0: f64::from(overlap.opposite) / f64::from(overlap.called),
                variants: overlap.called as usize,
            },
        )
    }
}
