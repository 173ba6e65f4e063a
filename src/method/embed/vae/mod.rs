//! Variational autoencoders of genotypes or of a table.
//!
//! `model` has the loss and its gradient, and `train` the loop that lowers it. `compact` and `full`
//! put the architectures together from `network`, `input`, `output` and `stress`. `assess` measures
//! a model on held-out samples, `privacy` and `saved` keep it, and `generate` draws from it.

mod assess;
mod axes;
mod compact;
mod full;
mod generate;
mod input;
mod likelihood;
mod model;
mod network;
mod observed;
mod output;
mod params;
mod prior;
mod privacy;
mod saved;
mod split;
mod stress;
mod train;

use std::borrow::Cow::Borrowed;

use ndarray::Array2;
use rand::SeedableRng;

use self::{assess::Candidate, network::Random, prior::Prior, split::Split};
pub use self::{
    assess::{Assessment, Verdict},
    generate::{Drawn, GenerateParams, Generated},
    likelihood::Likelihood,
    params::{Architecture, Size, VaeParams},
    privacy::Safeguard,
    saved::Encoder,
    train::Epoch,
};
use crate::{
    Error, Memory, Progress, Result,
    data::{Archive, Embedding, Features, Genotypes, Kinship, Space},
};

/// The latent space.
pub const SPACE: Space = Space {
    id: Borrowed("Vae"),
    title: Borrowed("Latent space"),
    column: Borrowed("vae"),
    label: Borrowed("Latent axis "),
    axis: Some(Borrowed("latent dimension")),
    flag: Some(Borrowed("--latent-dim")),
};

/// The data that an autoencoder reproduces.
#[derive(Clone, Copy, Debug)]
pub enum Matrix<'a> {
    /// Genotypes, with the kinship that their PCA was given.
    Genotypes(&'a Genotypes, Option<&'a Kinship>),
    /// A table. Its counts are modelled if it has them, and otherwise its values.
    Table(&'a Features),
}

impl<'a> Matrix<'a> {
    /// The samples.
    pub fn samples(self) -> &'a [String] {
        match self {
            Self::Genotypes(genotypes, _) => genotypes.samples(),
            Self::Table(table) => &table.samples,
        }
    }

    /// The number of variants or genes.
    pub fn features(self) -> usize {
        match self {
            Self::Genotypes(genotypes, _) => genotypes.variants().len(),
            Self::Table(table) => table.genes.len(),
        }
    }
}

/// An autoencoder to be trained.
///
/// ```
/// use ndarray::Array2;
/// use popscape::method::embed::{pca::PcaParams, vae::{Job, Matrix, VaeParams}};
/// use popscape::{Memory, Silent, data::Features};
///
/// // Forty samples in two groups, which differ at every other gene.
/// let value = |(sample, gene): (usize, usize)| (3 * (sample % 2) * (gene % 2)) as f64 + ((sample * sample * 50 + gene).pow(2) as f64).sin();
/// let names = |count: usize| (0..count).map(|name| name.to_string()).collect();
/// let table = Features::new(names(40), names(50), Array2::from_shape_fn((40, 50), value));
/// let (seed, memory, progress) = (1, Memory::UNLIMITED, &Silent);
/// let pca = PcaParams::default().fit_table(&table, seed, memory, progress)?.embedding;
///
/// let (params, matrix) = (&VaeParams::default(), Matrix::Table(&table));
/// let vae = Job { params, matrix, pca: Some(&pca), held_out: None, seed, memory, progress }.run()?;
/// assert!(vae.assessment.gain > 0.0);
/// # Ok::<(), popscape::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The parameters.
    pub params: &'a VaeParams,
    /// The data.
    pub matrix: Matrix<'a>,
    /// The PCA of the same matrix, which the compact architecture needs.
    pub pca: Option<&'a Embedding>,
    /// The samples to hold out, in place of a random share.
    pub held_out: Option<&'a [usize]>,
    /// The seed of the split, the first weights, the batches and the draws.
    pub seed: u64,
    /// The memory limit.
    pub memory: Memory,
    /// Counts epochs.
    pub progress: &'a dyn Progress,
}

/// A trained autoencoder.
#[derive(Clone, Debug)]
pub struct Vae {
    /// Each sample's latent mean, with the saved model. No axis is informative if no structure was found.
    pub embedding: Embedding,
    /// Samples × axes: the posterior standard deviations; NaN without sampling.
    pub sds: Array2<f64>,
    /// Whether each sample was held out.
    pub held_out: Vec<bool>,
    /// How the data were modelled.
    pub likelihood: Likelihood,
    /// The network that was kept.
    pub size: Size,
    /// How many PCs the encoder reads, if it reads PCs.
    pub pcs: Option<usize>,
    /// The losses on the data, by epoch.
    pub history: Vec<Epoch>,
    /// The epoch, from 1, whose weights were kept.
    pub kept_epoch: usize,
    /// How it does on the held-out samples.
    pub assessment: Assessment,
    /// What that shows.
    pub verdict: Verdict,
    /// What was done to the saved model for the samples' privacy.
    pub safeguard: Option<Safeguard>,
    /// Each network that was tried, and how it did.
    pub tried: Vec<(Size, Assessment)>,
}

impl Job<'_> {
    /// Trains the model.
    pub fn run(&self) -> Result<Vae> {
        self.params.check()?;
        let samples = self.matrix.samples();
        if self.pca.is_some_and(|pca| pca.space != super::pca::SPACE || pca.samples != samples) {
            return Err(Error::Usage("the VAE's PCs must be those of its own samples".into()));
        }
        if matches!(self.matrix, Matrix::Genotypes(_, Some(kinship)) if kinship.samples != samples) {
            return Err(Error::Usage("the VAE's kinship and genotypes are of different samples".into()));
        }
        let mut random = Random::seed_from_u64(self.seed);
        let fitted = match (self.pca, self.matrix) {
            (Some(pca), _) => pca.fitted.clone(),
            (None, Matrix::Genotypes(_, Some(kinship))) => {
                (0..samples.len()).filter(|&sample| kinship.unrelated[sample]).collect()
            }
            (None, _) => (0..samples.len()).collect(),
        };
        let split = Split::new(&fitted, self.params.train_prop, self.held_out, &mut random)?;
        let Candidate { size, mut encoder, mut decoder, posterior, trained, assessment, tried } =
            match self.params.architecture {
                Architecture::Compact => compact::fit(self, &split, &random)?,
                Architecture::Popvae | Architecture::Autoencoder => full::fit(self, &split, &random)?,
            };

        let mut sds = posterior.sds().mapv(f64::from);
        if self.params.architecture == Architecture::Autoencoder {
            sds.fill(f64::NAN);
        }
        let mut held_out = vec![false; samples.len()];
        split.held_out.iter().for_each(|&sample| held_out[sample] = true);
        let (likelihood, pcs) =
            (decoder.likelihood, encoder.projection().is_none().then(|| encoder.inputs()));
        let coordinates = posterior.means.mapv(f64::from);
        let prior = Prior::fit(coordinates.view(), sds.view());
        let safeguard = match self.matrix {
            Matrix::Genotypes(..) => {
                privacy::guard(&mut encoder, &mut decoder, &prior, &split, self.pca.map(|pca| &pca.model))?
            }
            Matrix::Table(_) => None,
        };
        let mut model = Archive::default();
        if safeguard != Some(Safeguard::Unsaved) {
            prior.save(&mut model);
            encoder.save(&mut model);
            decoder.save(&mut model);
        }
        let latent = self.params.latent_dim;
        let real_pcs = self.pca.and_then(|pca| pca.informative);
        let verdict = assessment.verdict(real_pcs);
        let informative = match verdict {
            Verdict::Structure => Some(latent),
            Verdict::NoStructure => Some(0),
            Verdict::TooFew | Verdict::Unconfirmed => real_pcs.map(|real| real.min(1) * latent),
        };
        let embedding = Embedding {
            space: SPACE,
            samples: samples.to_vec(),
            coordinates,
            shown: latent,
            informative,
            fitted,
            regional: Vec::new(),
            regional_features: Vec::new(),
            variance_fractions: Vec::new(),
            model,
        };
        let (history, kept_epoch) = (trained.history, trained.kept + 1);
        Ok(Vae {
            embedding,
            sds,
            held_out,
            likelihood,
            size,
            pcs,
            history,
            kept_epoch,
            assessment,
            verdict,
            safeguard,
            tried,
        })
    }

    /// Checks that there is room for a copy of `samples` samples, and for `units` weights a feature.
    fn require_memory(&self, samples: usize, units: usize) -> Result<()> {
        let data = match self.matrix {
            Matrix::Genotypes(genotypes, _) => {
                let resident = if genotypes.is_mapped() { 0 } else { genotypes.bytes() };
                resident + genotypes.bytes() / genotypes.samples().len() as u64 * samples as u64
            }
            Matrix::Table(table) => 24 * table.values.len() as u64,
        };
        let hidden = self.params.sizes().iter().map(|size| 2 * size.depth * size.width.pow(2)).max();
        let weights = self.matrix.features() * (units + 8) + hidden.unwrap_or_default();
        // Each weight has Adam's two moments and a kept copy.
        self.memory.require(data + 16 * weights as u64, "the VAE")
    }
}

#[cfg(test)]
mod tests;
