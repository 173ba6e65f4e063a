//! Each sample's sequencing depth or overall brightness, relative to the others.

use ndarray::{ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

use crate::data::stats::{mean, median, quantile, ranks};

/// Size factors, and the profile against which a new sample's is found.
#[derive(Clone, Debug)]
pub struct Depths {
    /// One a sample.
    pub factors: Vec<f64>,
    /// The logarithm of each gene's typical value at a factor of 1; minus infinity if it is not used.
    pub reference: Vec<f64>,
    /// Whether too few genes were free of zeros, so that the positive counts of all were used.
    pub from_positive_counts: bool,
}

impl Depths {
    /// The median ratio to each gene's geometric mean (Anders and Huber 2010).
    pub fn median_ratios(counts: ArrayView2<f64>) -> Self {
        let (samples, genes) = counts.dim();
        let (mut sums, mut positive) = (vec![0.0; genes], vec![0; genes]);
        let bands = sums.par_chunks_mut(512).zip(positive.par_chunks_mut(512));
        bands.zip(counts.axis_chunks_iter(Axis(1), 512)).for_each(|((sums, positive), band)| {
            for row in band.rows() {
                for (gene, count) in row.iter().enumerate().filter(|&(_, &count)| count > 0.0) {
                    sums[gene] += count.ln();
                    positive[gene] += 1;
                }
            }
        });
        let complete = positive.iter().filter(|&&positive| positive == samples).count();
        let from_positive_counts = complete <= (genes / 100).min(9);
        let needed = if from_positive_counts { 1 } else { samples };
        let log_mean = |(sum, &positive): (&f64, &usize)| {
            if positive >= needed { sum / samples as f64 } else { f64::NEG_INFINITY }
        };
        let reference: Vec<f64> = sums.iter().zip(&positive).map(log_mean).collect();
        let factors = counts.outer_iter().into_par_iter().map(|sample| size_factor(sample, &reference));
        let depths = Self { factors: factors.collect(), reference, from_positive_counts };
        if !from_positive_counts {
            return depths;
        }
        let typical = geometric_mean(&depths.factors);
        let factors = depths.factors.iter().map(|factor| factor / typical).collect();
        depths.with_factors(factors)
    }

    /// Other factors, with the reference moved so that new samples come out on their scale.
    pub fn with_factors(mut self, factors: Vec<f64>) -> Self {
        let shift = (geometric_mean(&self.factors) / geometric_mean(&factors)).ln();
        self.reference.iter_mut().for_each(|log_mean| *log_mean += shift);
        Self { factors, ..self }
    }
}

fn geometric_mean(values: &[f64]) -> f64 {
    mean(values.iter().map(|x| x.ln())).exp()
}

/// One sample's median ratio to a reference; NaN if it has none of the reference's genes.
pub fn size_factor(sample: ArrayView1<f64>, reference: &[f64]) -> f64 {
    let usable =
        sample.iter().zip(reference).filter(|&(&count, log_mean)| count > 0.0 && log_mean.is_finite());
    median(usable.map(|(count, log_mean)| count.ln() - log_mean)).exp()
}

/// Each sample's total.
pub fn library_sizes(counts: ArrayView2<f64>) -> Vec<f64> {
    counts.outer_iter().into_par_iter().map(|sample| sample.iter().filter(|x| !x.is_nan()).sum()).collect()
}

/// The trimmed mean of M-values (Robinson and Oshlack 2010), with edgeR's default trims.
pub fn tmm_factors(counts: ArrayView2<f64>, libraries: &[f64]) -> Vec<f64> {
    let reference = tmm_reference(counts, libraries);
    let samples = counts.outer_iter().into_par_iter().zip(libraries);
    let factors: Vec<f64> = samples
        .map(|(sample, &size)| trimmed_mean([sample, counts.row(reference)], [size, libraries[reference]]))
        .collect();
    let typical = geometric_mean(&factors);
    factors.iter().map(|factor| factor / typical).collect()
}

/// The sample whose upper quartile is nearest the mean one; in sparse data, the best covered.
fn tmm_reference(counts: ArrayView2<f64>, libraries: &[f64]) -> usize {
    let seen = counts.fold_axis(Axis(0), false, |&seen, &count| seen || count > 0.0);
    let quartile = |(sample, size): (ArrayView1<f64>, &f64)| {
        quantile(sample.iter().zip(&seen).filter(|&(_, &seen)| seen).map(|(&count, _)| count), 0.75) / size
    };
    let quartiles: Vec<f64> = counts.outer_iter().into_par_iter().zip(libraries).map(quartile).collect();
    let (is_sparse, typical) = (median(quartiles.iter().copied()) == 0.0, mean(quartiles.iter().copied()));
    let unfitness = |sample: usize| {
        if is_sparse {
            -counts.row(sample).fold(0.0, |sum, count| sum + count.max(0.0).sqrt())
        } else {
            (quartiles[sample] - typical).abs()
        }
    };
    let scored = (0..libraries.len()).map(|sample| (unfitness(sample), sample));
    scored.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, sample)| sample)
}

fn trimmed_mean([sample, reference]: [ArrayView1<f64>; 2], [size, reference_size]: [f64; 2]) -> f64 {
    let (mut ratios, mut abundances, mut variances) = (Vec::new(), Vec::new(), Vec::new());
    for (&x, &y) in sample.iter().zip(reference).filter(|&(&x, &y)| x > 0.0 && y > 0.0) {
        let (p, q) = (x / size, y / reference_size);
        ratios.push((p / q).log2());
        abundances.push((p.log2() + q.log2()) / 2.0);
        variances.push((1.0 - p) / x + (1.0 - q) / y);
    }
    let genes = ratios.len() as f64;
    let survives = |rank: f64, trim: f64| {
        ((genes * trim).floor() + 1.0..=genes - (genes * trim).floor()).contains(&rank)
    };
    let (by_ratio, by_abundance) = (ranks(&ratios), ranks(&abundances));
    let kept =
        (0..ratios.len()).filter(|&gene| survives(by_ratio[gene], 0.3) && survives(by_abundance[gene], 0.05));
    let (sum, weight) = kept.fold((0.0, 0.0), |(sum, weight), gene| {
        (sum + ratios[gene] / variances[gene], weight + 1.0 / variances[gene])
    });
    if (sum / weight).is_finite() { (sum / weight).exp2() } else { 1.0 }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_zero_in_every_gene_still_gives_size_factors() {
        let counts = array![[0.0, 10.0, 10.0], [20.0, 0.0, 20.0], [40.0, 40.0, 0.0]];
        let depths = Depths::median_ratios(counts.view());
        assert!(depths.from_positive_counts && depths.factors.is_sorted());
        assert!((depths.factors.iter().product::<f64>() - 1.0).abs() < 1e-12);
        assert!((size_factor(counts.row(2), &depths.reference) - depths.factors[2]).abs() < 1e-12);
    }
}
