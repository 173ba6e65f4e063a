//! New genotypes or profiles from a saved model.

use ndarray::{Array2, ArrayView1, Axis, s};
use rand::{Rng, SeedableRng};
use rand_distr::{Gamma, Poisson, StandardNormal};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Encoder, Likelihood, network::Random, prior::Prior, saved::Decoder};
use crate::{
    Error, Memory, Result,
    data::{Archive, Coding, Features, Genotypes, wording},
    kernel::linalg::product,
    method::{
        cluster::ClusterModel,
        embed::pca::{self, PcaModel},
    },
    params::{default_from_flags, require},
};

/// The variants or genes that share a task and a stream of random numbers.
const BAND: usize = 32;
const MAX_SAMPLES: usize = 10_000_000;

/// What to draw from a saved model.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Generation")]
pub struct GenerateParams {
    /// How many samples to draw
    #[arg(short, long, value_name = "N", default_value_t = 100)]
    pub number: usize,
    /// Draw from this component of the model's mixture, numbered as in clusters.tsv [default: from the prior]
    #[arg(long, alias = "component", value_name = "K")]
    pub cluster: Option<usize>,
}
default_from_flags!(GenerateParams);

/// The data of new samples.
#[derive(Clone, Debug)]
pub enum Drawn {
    /// Diploid calls at the model's variants.
    Genotypes(Box<Genotypes>),
    /// Counts at a size factor of 1, or values on the scale that the model was fitted on.
    Table(Box<Features>),
}

/// New samples.
#[derive(Clone, Debug)]
pub struct Generated {
    /// Samples × axes: the points that were decoded.
    pub latent: Array2<f64>,
    /// What they gave.
    pub drawn: Drawn,
}

impl GenerateParams {
    /// Checks the parameters' ranges.
    pub fn check(&self) -> Result<()> {
        let rule = format!("from 1 to {}", wording::thousands(MAX_SAMPLES));
        require((1..=MAX_SAMPLES).contains(&self.number), "--number", &rule)?;
        require(self.cluster != Some(0), "--cluster", "at least 1")
    }

    /// Draws latent points, and for each the data that the model's decoder expects there.
    pub fn generate(&self, model: &Archive, seed: u64, memory: Memory) -> Result<Generated> {
        self.check()?;
        let decoder = Decoder::from_archive(model)?;
        let features = decoder.bias.len();
        let cells = if decoder.likelihood == Likelihood::Binomial { features / 2 } else { 16 * features };
        let layers: usize = decoder.stack.layers.iter().map(|layer| 4 * layer.bias.values.len()).sum();
        let job = format!("drawing {}", wording::count(self.number, "sample"));
        memory.require(self.number as u64 * (cells + 3 * layers) as u64, job)?;

        let mut random = Random::seed_from_u64(seed);
        let latent = match self.cluster {
            None => Prior::from_archive(model)?.draw(self.number, &mut random)?,
            Some(cluster) => self.draw_from_cluster(model, cluster, &mut random)?,
        };
        if latent.ncols() != decoder.latent_dim() {
            return Err(Archive::damaged("vae.prior"));
        }
        let units = decoder.stack.forward(latent.mapv(|x| x as f32)).output().t().to_owned();
        let draws = Draws { decoder: &decoder, units, seed: random.r#gen() };
        let samples = (1..=self.number).map(|sample| format!("generated{sample}")).collect();
        let drawn = match decoder.likelihood {
            Likelihood::Binomial => Drawn::Genotypes(draws.genotypes(model, samples)?.into()),
            _ => Drawn::Table(draws.table(model, samples)?.into()),
        };
        Ok(Generated { latent, drawn })
    }

    fn draw_from_cluster(&self, model: &Archive, cluster: usize, random: &mut Random) -> Result<Array2<f64>> {
        let refuse = |why: &str| Err(Error::Data(format!("--cluster {cluster} cannot be drawn from: {why}")));
        let Some(clusters) = ClusterModel::from_archive(model)? else {
            return refuse("this model has no clusters; fit one with `popscape run`");
        };
        if cluster > clusters.k() {
            return refuse(&format!("the model has {}", wording::count(clusters.k(), "cluster")));
        }
        let points = clusters.sample(cluster - 1, self.number, random.r#gen())?;
        match (clusters.space.as_deref(), Encoder::from_archive(model)?) {
            (Some(space), _) if space == super::SPACE.id => Ok(points),
            (Some(space), Some(encoder)) if space == pca::SPACE.id && encoder.projection().is_none() => {
                // PCs that were not clustered on stay at their mean.
                let mut pcs = Array2::zeros((self.number, points.ncols().max(encoder.inputs())));
                pcs.slice_mut(s![.., ..points.ncols()]).assign(&points);
                let posterior = encoder.posterior(pcs.view())?;
                Ok((posterior.noise(random) + posterior.means).mapv(f64::from))
            }
            _ => refuse("the VAE does not read the axes that were clustered; fit with --cluster-on vae"),
        }
    }
}

struct Draws<'a> {
    decoder: &'a Decoder,
    /// Units × samples.
    units: Array2<f32>,
    seed: u64,
}

impl Draws<'_> {
    /// Joins what `draw(feature, predictors, random, out)` appends for each feature.
    fn by_feature<T: Send>(
        &self,
        draw: impl Fn(usize, ArrayView1<f64>, &mut Random, &mut Vec<T>) + Sync,
    ) -> Vec<T> {
        let bands: Vec<_> = self.decoder.weights.axis_chunks_iter(Axis(0), BAND).collect();
        let of_band = |(band, weights)| {
            let (mut random, mut out) =
                (Random::seed_from_u64(self.seed.wrapping_add(band as u64)), Vec::new());
            for (feature, row) in (band * BAND..).zip(product(weights, self.units.view()).rows()) {
                let predictors = row.mapv(|x| f64::from(x) + self.decoder.bias[feature]);
                draw(feature, predictors.view(), &mut random, &mut out);
            }
            out
        };
        bands.into_par_iter().enumerate().flat_map_iter(of_band).collect()
    }

    fn genotypes(&self, model: &Archive, samples: Vec<String>) -> Result<Genotypes> {
        let variants = PcaModel::variants(model, self.decoder.bias.len())?;
        let rows = self.by_feature(|_, logits, random, out: &mut Vec<u8>| {
            for four in logits.axis_chunks_iter(Axis(0), 4) {
                let code = |(slot, logit): (usize, &f64)| {
                    let p = 1.0 / (1.0 + (-logit).exp());
                    let dosage = (0..2).filter(|_| random.r#gen::<f64>() < p).count();
                    [0b11u8, 0b10, 0b00][dosage] << (2 * slot)
                };
                out.push(four.iter().enumerate().map(code).sum());
            }
        });
        Ok(Genotypes::new(samples, variants, Coding::Packed, rows))
    }

    fn table(&self, model: &Archive, samples: Vec<String>) -> Result<Features> {
        let genes = PcaModel::genes(model, self.decoder.bias.len())?;
        let values = self.by_feature(|gene, predictors, random, out| {
            let spread = self.decoder.spread[gene].exp();
            out.extend(predictors.iter().map(|&predictor| match self.decoder.likelihood {
                Likelihood::NegativeBinomial => count(predictor.exp(), spread, random),
                _ => predictor + spread.sqrt() * random.sample::<f64, _>(StandardNormal),
            }));
        });
        let values = Array2::from_shape_vec((genes.len(), samples.len()), values);
        Ok(Features::new(samples, genes, values.map_err(|_| Archive::damaged("vae.output"))?.reversed_axes()))
    }
}

/// A negative binomial count, as a Poisson count whose rate is gamma distributed.
fn count(mean: f64, dispersion: f64, random: &mut Random) -> f64 {
    let rate = Gamma::new(1.0 / dispersion, mean * dispersion).map_or(mean, |gamma| random.sample(gamma));
    Poisson::new(rate.clamp(1e-12, 1e12)).map_or(0.0, |poisson| random.sample(poisson))
}
