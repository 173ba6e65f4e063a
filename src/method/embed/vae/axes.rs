//! The PCs that a compact model reads, and how far each can be trusted.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::Matrix;
use crate::{
    Error, Memory, Progress, Result,
    data::{Embedding, Features, Kinship, pick, stats::mean},
    kernel::linalg::{product, solve_positive},
    method::embed::pca::{PcaModel, PcaParams},
};

/// How many PCs are read where it is not known how many are real.
const UNTESTED: usize = 16;
const MIN_RELIABILITY: f64 = 0.02;
const REGIONAL_RELIABILITY: f64 = 1e-5;

pub(super) struct Axes {
    /// Each PC's mean.
    pub centres: Array1<f64>,
    /// Each PC's standard deviation.
    pub sds: Array1<f64>,
    /// The share of each PC's loadings that is signal.
    pub reliabilities: Array1<f64>,
    /// About how precisely one sample's data fix its standardised score on each PC.
    pub precisions: Array1<f64>,
}

impl Axes {
    /// How many PCs a network reads: twice the real ones and two more. Those just below the test's
    /// reach still tell close populations apart, and their low reliability keeps their noise small.
    pub fn for_network(pca: &Embedding) -> usize {
        pca.informative.map_or(UNTESTED, |real| 2 * real + 2).min(pca.fitted.len() / 4)
    }

    /// How many PCs it takes to have `latent` that rest on no one region.
    pub fn for_linear(pca: &Embedding, latent: usize) -> usize {
        (0..).filter(|pc| !pca.regional.contains(pc)).nth(latent - 1).map_or(latent, |last| last + 1)
    }

    /// The `wanted` leading PCs, or as many as there are.
    pub fn leading(wanted: usize, pca: &Embedding, matrix: Matrix, training: usize) -> Self {
        let (samples, features) = (pca.fitted.len(), matrix.features());
        let fractions = &pca.variance_fractions;
        let most = if fractions.len() == features { features } else { (fractions.len() - 1).max(1) };
        let count = wanted.min(most).min(training - 2);

        // The optimal shrinker of Gavish and Donoho (2017), with the next PC as the noise's upper edge.
        let upper = fractions.get(count).copied().unwrap_or(0.0);
        let shape = (samples.min(features) as f64 / samples.max(features) as f64).sqrt();
        let lower = upper * ((1.0 - shape) / (1.0 + shape)).powi(2);
        let fractions = Array1::from(fractions[..count].to_vec());
        let reliability = |x: f64| (((x - upper) * (x - lower)).sqrt() / x).max(MIN_RELIABILITY);
        let mut reliabilities = fractions.mapv(reliability);
        // An inversion would split every population in three.
        for pc in pca.regional.iter().copied().filter(|&pc| pc < count) {
            reliabilities[pc] = REGIONAL_RELIABILITY;
        }
        let noise = (1.0 - fractions.sum()).max(0.05) / features as f64;
        let scores = pca.coordinates.slice(s![.., ..count]).select(Axis(0), &pca.fitted);
        Self {
            centres: scores.sum_axis(Axis(0)) / samples as f64,
            sds: scores.std_axis(Axis(0), 0.0),
            precisions: &fractions * &reliabilities / noise,
            reliabilities,
        }
    }

    pub fn len(&self) -> usize {
        self.sds.len()
    }

    /// What the encoder multiplies each standardised PC by: 1 for the most reliable, less for others.
    /// The latent means start at the first `latent`, which therefore have their [`lengths`](Self::lengths).
    pub fn gains(&self, latent: usize) -> Array1<f64> {
        let mut gains =
            (&self.reliabilities / self.reliabilities.fold(0.0, |most, share| share.max(most))).sqrt();
        let leading = s![..latent.min(self.len())];
        gains.slice_mut(leading).assign(&self.lengths(latent).slice(leading));
        gains
    }

    /// What each standardised PC is multiplied by for distances: its own spread or, where the PCs must
    /// compete for fewer axes, that of its signal. The `latent` widest have a mean variance of 1, as the
    /// prior's axes do.
    pub fn lengths(&self, latent: usize) -> Array1<f64> {
        let mut variances = self.sds.pow2();
        if self.len() > latent {
            variances *= &self.reliabilities;
        }
        let mut widest = variances.to_vec();
        widest.sort_by(|a, b| b.total_cmp(a));
        (variances / mean(widest.into_iter().take(latent))).sqrt()
    }

    /// The standardised scores of `samples`.
    pub fn scores(&self, pca: &Embedding, samples: &[usize]) -> Array2<f64> {
        (pca.coordinates.slice(s![.., ..self.len()]).select(Axis(0), samples) - &self.centres) / &self.sds
    }
}

/// Stands in for the `scores` of the `training` samples, with nothing of the other samples in them.
///
/// A PC fitted on everyone draws a sample's chance look-alikes towards it, and a decoder trained on
/// those would predict a held-out sample better than a new one. So the PCA is fitted again on the
/// training samples alone, and its axes are turned to match.
pub(super) fn without_held_out(
    scores: ArrayView2<f64>,
    matrix: Matrix,
    pca: &Embedding,
    training: &[usize],
    (seed, memory, progress): (u64, Memory, &dyn Progress),
) -> Result<Array2<f64>> {
    let params = PcaParams { components: scores.ncols(), untested: true, ..PcaParams::default() };
    let refitted = match matrix {
        Matrix::Genotypes(genotypes, kinship) => {
            let mut unrelated = vec![false; genotypes.samples().len()];
            training.iter().for_each(|&sample| unrelated[sample] = true);
            let kinship = Kinship::fitting(kinship, genotypes.samples(), unrelated);
            let refitted = params.fit_genotypes(genotypes, Some(&kinship), seed, memory, progress)?;
            refitted.embedding.coordinates.select(Axis(0), training)
        }
        Matrix::Table(table) => {
            let scales = PcaModel::from_archive(&pca.model)?.scaling.scales;
            let values = table.values.select(Axis(0), training) * scales;
            let table = Features::new(pick(&table.samples, training), table.genes.clone(), values);
            params.fit_table(&table, seed, memory, progress)?.embedding.coordinates
        }
    };
    let mut design = Array2::ones((training.len(), refitted.ncols() + 1));
    design.slice_mut(s![.., 1..]).assign(&(&refitted / refitted.pow2().sum_axis(Axis(0)).sqrt()));
    let turn = solve_positive(product(design.t(), design.view()).view(), product(design.t(), scores).view());
    let turn =
        turn.ok_or_else(|| Error::Unsuitable("the training samples are too alike for a VAE".into()))?;
    Ok(product(design.view(), turn.view()))
}
