//! Each sample's sequencing depth or overall brightness, relative to the others.

use ndarray::{ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

use crate::data::stats::{mean, median, quantile, ranks};

/// So many genes without a zero give a precise median, however sparse the others are.
const ENOUGH_COMPLETE: usize = 1000;
const MIN_DISPERSION: f64 = 0.01;

/// Size factors, and the profile against which a new sample's is found.
#[derive(Clone, Debug)]
pub struct Depths {
    /// One a sample.
    pub factors: Vec<f64>,
    /// The logarithm of each gene's typical value at a factor of 1; minus infinity if it is not used.
    pub reference: Vec<f64>,
    /// Each gene's weight, where the factors are weighted totals rather than medians.
    pub weights: Option<Vec<f64>>,
    /// How many genes have a positive value in every sample.
    complete: usize,
}

impl Depths {
    /// The median ratio to each gene's geometric mean (Anders and Huber 2010), over the genes that have
    /// no zero. If there are next to none, it is taken over the positive values of all.
    pub fn median_ratios(counts: ArrayView2<f64>) -> Self {
        let (samples, genes) = counts.dim();
        let mut totals = vec![(0.0, 0, 0); genes];
        totals.par_chunks_mut(512).zip(counts.axis_chunks_iter(Axis(1), 512)).for_each(|(totals, band)| {
            for row in band.rows() {
                for ((sum, positive, present), &count) in totals.iter_mut().zip(row) {
                    *present += usize::from(!count.is_nan());
                    if count > 0.0 {
                        *sum += count.ln();
                        *positive += 1;
                    }
                }
            }
        });
        let complete = totals.iter().filter(|&&(_, positive, _)| positive == samples).count();
        let from_positive_counts = complete <= (genes / 100).min(9);
        let needed = if from_positive_counts { 1 } else { samples };
        let log_mean = |&(sum, positive, present): &(f64, usize, usize)| {
            if positive >= needed { sum / present as f64 } else { f64::NEG_INFINITY }
        };
        let reference: Vec<f64> = totals.iter().map(log_mean).collect();
        let factors = size_factors(counts, &reference, None);
        let depths = Self { factors, reference, weights: None, complete };
        if from_positive_counts { depths.centred() } else { depths }
    }

    /// Median ratios, unless the counts are so sparse that few genes are free of zeros. A median of
    /// those few is too rough: its error moves all of a sample's genes alike, and so makes a PC.
    pub fn of_counts(counts: ArrayView2<f64>) -> Self {
        let by_medians = Self::median_ratios(counts);
        let seen = counts.fold_axis(Axis(0), false, |&seen, &count| seen || count > 0.0);
        if by_medians.complete >= ENOUGH_COMPLETE.min(seen.iter().filter(|&&seen| seen).count() / 2) {
            return by_medians;
        }
        let by_totals = Self { factors: library_sizes(counts), ..by_medians };
        by_totals.reweighted(counts).reweighted(counts).centred()
    }

    /// One step toward the negative binomial's estimate of the factors: a sample's total over the
    /// genes', in which a gene of mean m and dispersion d weighs 1 / (1 + m d). So the genes that
    /// differ between samples count for little.
    fn reweighted(self, counts: ArrayView2<f64>) -> Self {
        let mut sums = vec![[0.0; 5]; counts.ncols()];
        sums.par_chunks_mut(512).zip(counts.axis_chunks_iter(Axis(1), 512)).for_each(|(sums, band)| {
            for (row, &factor) in band.rows().into_iter().zip(&self.factors) {
                for (sums, &x) in sums.iter_mut().zip(row).filter(|(_, x)| !x.is_nan()) {
                    let terms = [x, x * x, x * factor, factor, factor * factor];
                    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
                }
            }
        });
        let moments = |&[x, xx, xf, f, ff]: &[f64; 5]| {
            let mean = x / f;
            (mean, (xx - 2.0 * mean * xf - x) / (mean * mean * ff) + 1.0)
        };
        let (means, dispersions): (Vec<f64>, Vec<f64>) = sums.iter().map(moments).unzip();
        // A gene's own estimate may be low by chance, which must not give it all the weight.
        let usual = median(dispersions.iter().copied()).max(MIN_DISPERSION);
        let weights: Vec<f64> =
            means.iter().zip(dispersions).map(|(mean, own)| (1.0 + mean * own.max(usual)).recip()).collect();
        let reference: Vec<f64> = means.iter().map(|mean| mean.max(0.0).ln()).collect();
        let factors = size_factors(counts, &reference, Some(&weights));
        Self { factors, reference, weights: Some(weights), ..self }
    }

    /// The same factors, with a geometric mean of 1.
    fn centred(self) -> Self {
        let typical = geometric_mean(&self.factors);
        let factors = self.factors.iter().map(|factor| factor / typical).collect();
        self.with_factors(factors)
    }

    /// The share of the genes' variance, in logarithms, that the factors would take out.
    pub fn share_of_variance(&self, counts: ArrayView2<f64>) -> f64 {
        let variance = |values: ArrayView1<f64>| {
            let logs = || values.iter().filter(|&&x| x > 0.0).map(|x| x.ln());
            let centre = mean(logs());
            mean(logs().map(|x| (x - centre).powi(2)))
        };
        variance(ArrayView1::from(&self.factors)) / mean(counts.columns().into_iter().map(variance))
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

/// Each sample's median ratio to a reference or, given `weights`, the ratio of their weighted totals.
/// It is NaN for a sample that has none of the reference's genes.
pub fn size_factors(counts: ArrayView2<f64>, reference: &[f64], weights: Option<&[f64]>) -> Vec<f64> {
    let means: Vec<f64> = reference.iter().map(|log_mean| log_mean.exp()).collect();
    let factor = |sample: ArrayView1<f64>| {
        let used = (0..reference.len()).filter(|&gene| reference[gene].is_finite());
        let Some(weights) = weights else {
            let positive = used.filter(|&gene| sample[gene] > 0.0);
            return median(positive.map(|gene| sample[gene].ln() - reference[gene])).exp();
        };
        let present = used.filter(|&gene| !sample[gene].is_nan());
        let (own, typical) = present.fold((0.0, 0.0), |(own, typical), gene| {
            (own + weights[gene] * sample[gene], typical + weights[gene] * means[gene])
        });
        own / typical
    };
    counts.outer_iter().into_par_iter().map(factor).collect()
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
        for depths in [Depths::median_ratios, Depths::of_counts].map(|fit| fit(counts.view())) {
            assert!(depths.complete == 0 && depths.factors.is_sorted());
            assert!((depths.factors.iter().product::<f64>() - 1.0).abs() < 1e-12);
            let again = size_factors(counts.view(), &depths.reference, depths.weights.as_deref());
            assert!((again[2] - depths.factors[2]).abs() < 1e-12);
        }
    }
}
