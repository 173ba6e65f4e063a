//! How far each sample's dosages vary about what its population leads one to expect.
//!
//! Unrelated samples of one population differ by the sum of their variances. For an outbred sample
//! the variance is its heterozygosity, which is what KING assumes. An inbred line or a pseudo-haploid
//! has far more variance than that, and a hybrid or a mixed tube has less. So the variance is measured,
//! from the sample's distance to its nearest unrelated neighbours.

use rayon::prelude::*;

use super::counts::{SampleCalls, spaced};
use crate::{
    Memory, Result,
    data::{
        Genotypes, RelatedPair,
        stats::{median, quantile},
        wording::count,
    },
    kernel::genotypes::PANEL,
};

/// Neighbours are sought in this many panels of samples.
const REFERENCE_PANELS: usize = 32;
/// A sample has a tenth of the reference as neighbours, and no fewer than this. A group of inbred
/// lines that holds half of them is its own background: a population, and not a family.
const MIN_NEIGHBOURS: usize = 8;
/// Closer than this share of a sample's upper quartile of distances, another is the same genome.
const SAME_GENOME: f64 = 0.05;
/// Where this many samples all look related to one, they are its population.
const MIN_POPULATION: usize = 20;
/// A relative is about as heterozygous as the sample. One that is this many times less so is none.
const MORE_HETEROZYGOUS: f64 = 1.25;
/// A small population also has fewer heterozygotes than its distance to others predicts, by about Fst.
/// Samples are taken for inbred only if their coefficients, and the typical one, are past this.
pub(super) const MAX_DRIFT: f64 = 0.6;
/// Among outbred samples, one must be past this instead.
const FULLY_INBRED: f64 = 0.95;

/// What was measured of one sample.
#[derive(Clone, Copy, Debug)]
pub struct SampleVariance {
    /// The inbreeding coefficient, against its neighbours; NaN if it has too few.
    pub inbreeding: f64,
    /// Whether it looks like several individuals in one tube.
    pub is_mixed: bool,
    /// Its variance over that of an outbred diploid with the same allele frequencies; NaN likewise.
    pub(super) noise: f64,
    pub(super) heterozygosity: f64,
    /// What to add to its heterozygosity to get the variance that kinship is measured against.
    pub(super) excess: f64,
}

const UNKNOWN: SampleVariance = SampleVariance {
    inbreeding: f64::NAN,
    is_mixed: false,
    heterozygosity: 0.0,
    noise: f64::NAN,
    excess: 0.0,
};

/// A sample's nearest unrelated neighbours, and its median distance to them.
struct Neighbours {
    samples: Vec<usize>,
    distance: f64,
}

/// How far a variance that is measured on so many variants may stray by chance or mild structure.
pub(super) fn tolerance(variants: usize) -> f64 {
    0.1 + 3.0 / (variants as f64).sqrt()
}

/// Measures every sample on up to `variants` variants.
pub(super) fn measure(genotypes: &Genotypes, variants: usize, memory: Memory) -> Result<Vec<SampleVariance>> {
    let (samples, variants) = (genotypes.samples().len(), spaced(genotypes.variants().len(), variants));
    let job = format!("finding relatives among {}", count(samples, "sample"));
    memory.require(SampleCalls::bytes(genotypes, variants.len()), job)?;
    if variants.len() < 2 {
        return Ok(vec![UNKNOWN; samples]);
    }
    let half = |first: usize| variants.iter().copied().skip(first).step_by(2).collect::<Vec<_>>();
    let halves = [0, 1].map(|first| SampleCalls::new(genotypes, &half(first)));
    let heterozygosity = heterozygosities(&halves, samples);
    let neighbours = neighbours(&halves, &heterozygosity);
    let tolerance = tolerance(variants.len());

    let shortfall = |sample: usize| {
        let Some(own) = &neighbours[sample] else { return f64::NAN };
        (own.distance - 2.0 * heterozygosity[sample]) / (own.distance + 2.0 * heterozygosity[sample])
    };
    let inbred = if median((0..samples).map(shortfall)) > MAX_DRIFT { MAX_DRIFT } else { FULLY_INBRED };

    let describe = |sample: usize| {
        let Some(own) = &neighbours[sample] else { return UNKNOWN };
        let theirs =
            median(own.samples.iter().filter_map(|&other| Some(neighbours[other].as_ref()?.distance / 2.0)));
        if theirs.is_nan() {
            return UNKNOWN;
        }
        let their_heterozygosity = median(own.samples.iter().map(|&other| heterozygosity[other]));
        let (heterozygosity, ploidy) = (heterozygosity[sample], halves[0].ploidy(sample));
        let variance = (own.distance - theirs).max(theirs / 10.0);
        // A hybrid is more heterozygous than its neighbours, but no further from them for that.
        let outbred = variance.min(theirs + (variance - heterozygosity).max(0.0));
        let excess = if shortfall(sample) > inbred {
            variance - heterozygosity
        } else if outbred < (1.0 - tolerance) * heterozygosity {
            outbred - heterozygosity
        } else {
            0.0
        };
        // Whatever the ploidy and the inbreeding, this is 4p(1 - p).
        let whole = variance + (ploidy - 1.0) * heterozygosity;
        SampleVariance {
            inbreeding: (variance - heterozygosity) / whole,
            // No one individual, hybrid or not, is nearer to strangers than its heterozygosity allows.
            is_mixed: heterozygosity > MORE_HETEROZYGOUS * their_heterozygosity
                && variance < (1.0 - 2.0 * tolerance) * heterozygosity,
            heterozygosity,
            noise: 2.0 * variance / whole,
            excess,
        }
    };
    let mut all: Vec<SampleVariance> = (0..samples).into_par_iter().map(describe).collect();
    let lowest = median(all.iter().map(|sample| sample.inbreeding)) - usual_spread(&all);
    all.iter_mut().for_each(|sample| sample.is_mixed &= sample.inbreeding < lowest);
    Ok(all)
}

/// How far from the median an ordinary sample's inbreeding coefficient may lie. With linkage that is
/// further than the number of variants predicts. It is judged on the tighter side of the median, since
/// the other may hold a second kind of sample.
pub(super) fn usual_spread(samples: &[SampleVariance]) -> f64 {
    /// Four standard deviations of a normal distribution.
    const QUARTILES: f64 = 6.0;
    let [lower, middle, upper] =
        [0.25, 0.5, 0.75].map(|share| quantile(samples.iter().map(|sample| sample.inbreeding), share));
    QUARTILES * (middle - lower).min(upper - middle)
}

fn heterozygosities(halves: &[SampleCalls; 2], samples: usize) -> Vec<f64> {
    let of_panel = |panel: usize| {
        let [a, b] = halves.each_ref().map(|half| half.compare([panel, panel]));
        let own = (0..PANEL.min(samples - PANEL * panel)).map(|sample| sample * (PANEL + 1));
        own.map(move |own| {
            (a[own].heterozygous[0] + b[own].heterozygous[0]) / (a[own].called + b[own].called)
        })
    };
    (0..samples.div_ceil(PANEL)).into_par_iter().flat_map_iter(of_panel).collect()
}

fn neighbours(halves: &[SampleCalls; 2], heterozygosity: &[f64]) -> Vec<Option<Neighbours>> {
    let samples = heterozygosity.len();
    let reference = spaced(samples.div_ceil(PANEL), REFERENCE_PANELS);
    let of_panel = |panel: usize| {
        let rows = 0..PANEL.min(samples - PANEL * panel);
        let mut distances: Vec<_> = rows.map(|_| Vec::with_capacity(PANEL * reference.len())).collect();
        for &column in &reference {
            let tiles = halves.each_ref().map(|half| half.compare([panel, column]));
            for (row, distances) in distances.iter_mut().enumerate() {
                for other in (PANEL * column..samples.min(PANEL * (column + 1)))
                    .filter(|&other| other != PANEL * panel + row)
                {
                    let pair = tiles.each_ref().map(|tile| &tile[PANEL * row + other % PANEL]);
                    if pair.iter().all(|half| half.called > 0.0) {
                        distances.push((other, pair.map(|half| half.squares / half.called)));
                    }
                }
            }
        }
        let samples = distances.into_iter().zip(PANEL * panel..);
        samples.map(|(distances, sample)| nearest(sample, &distances, heterozygosity))
    };
    (0..samples.div_ceil(PANEL)).into_par_iter().flat_map_iter(of_panel).collect()
}

/// `distances` has the mean squared difference from each other sample, on each half of the variants.
/// Neighbours are chosen on one half and measured on the other, since the nearest are partly so by chance.
fn nearest(sample: usize, distances: &[(usize, [f64; 2])], heterozygosity: &[f64]) -> Option<Neighbours> {
    let own = heterozygosity[sample];
    let mut found = Neighbours { samples: Vec::new(), distance: 0.0 };
    for half in [0, 1] {
        let same = SAME_GENOME
            * quantile(
                distances.iter().step_by(distances.len().div_ceil(64).max(1)).map(|(_, both)| both[half]),
                0.75,
            );
        let others = distances.iter().filter(|(_, both)| both[half] > same);
        let is_unrelated = |&&(other, both): &&(usize, [f64; 2])| {
            let king = 0.5 - both[half] / (4.0 * own.min(heterozygosity[other]));
            king < RelatedPair::SECOND_DEGREE || own > MORE_HETEROZYGOUS * heterozygosity[other]
        };
        let mut chosen: Vec<_> = others.clone().filter(is_unrelated).collect();
        if chosen.len() < 3 {
            chosen = Some(Vec::from_iter(others)).filter(|others| others.len() >= MIN_POPULATION)?;
        }
        let wanted = (distances.len() / 10).max(MIN_NEIGHBOURS).min(chosen.len());
        chosen.select_nth_unstable_by(wanted - 1, |a, b| a.1[half].total_cmp(&b.1[half]));
        found.samples.extend(chosen[..wanted].iter().map(|(other, _)| other));
        found.distance += median(chosen[..wanted].iter().map(|(_, both)| both[1 - half])) / 2.0;
    }
    Some(found)
}
