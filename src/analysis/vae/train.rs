use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{LatentSpace, figures, notes};
use crate::{
    Result, Runtime,
    analysis::{genotypes::listed, pca::Pcs, recipe::Matrix},
    data::{Kinship, Table},
    method::embed::vae::{self, Epoch, Job, Vae, VaeParams},
    params::default_from_flags,
    pipeline::{Context, Sources, Stage},
};

/// Trains an autoencoder, and places the samples in its latent space.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "VAE")]
pub struct TrainVae {
    /// The method's parameters
    #[command(flatten)]
    #[serde(flatten)]
    pub params: VaeParams,
    /// Hold out the samples named in this file, one a line, in place of a random share
    #[arg(long, value_name = "FILE", conflicts_with = "train_prop")]
    pub held_out: Option<PathBuf>,
}
default_from_flags!(TrainVae);

impl Stage for TrainVae {
    const KIND: &str = "vae";
    const ABOUT: &str = "Place the samples in the latent space of a variational autoencoder";
    type Inputs<'a> = (Matrix<'a>, Option<&'a Pcs>, Option<&'a Kinship>);
    type Output = LatentSpace;

    fn check(&self) -> Result<()> {
        self.params.check()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.held_out.iter().cloned().collect()
    }

    fn check_sources(sources: &Sources) -> std::result::Result<(), String> {
        sources.share::<Matrix>(0..2)
    }

    fn run(&self, (matrix, pcs, kinship): Self::Inputs<'_>, context: &mut Context) -> Result<LatentSpace> {
        let matrix = match matrix {
            Matrix::Genotypes(genotypes) => vae::Matrix::Genotypes(genotypes, kinship),
            Matrix::Table(table) => vae::Matrix::Table(table),
        };
        let listed = self
            .held_out
            .as_ref()
            .map(|path| listed(path, "--held-out", matrix.samples(), context))
            .transpose()?;
        let listed =
            listed.map(|listed| (0..listed.len()).filter(|&sample| listed[sample]).collect::<Vec<_>>());
        let Runtime { seed, memory, progress } = context.runtime;
        let (params, pca, held_out) = (&self.params, pcs.map(|pcs| &pcs.0), listed.as_deref());
        let vae = Job { params, matrix, pca, held_out, seed, memory, progress }.run()?;

        context.table("", &posteriors(&vae))?;
        context.sample_columns(vae.embedding.table());
        context.table("history", &history(&vae.history))?;
        context.table("fit", &fit(&vae))?;
        context.chart(|stage| figures::curves(stage, &vae.history));
        notes::tell(&vae, params, matrix, context);
        Ok(LatentSpace(vae.embedding))
    }
}

fn posteriors(vae: &Vae) -> Table {
    Table::of_samples(&vae.embedding.samples)
        .matrix(vae.embedding.coordinates.view(), |axis| format!("mean{}", axis + 1))
        .matrix(vae.sds.view(), |axis| format!("sd{}", axis + 1))
        .text(
            "set",
            vae.held_out.iter().enumerate().map(|(sample, &held_out)| {
                match vae.embedding.fitted.binary_search(&sample) {
                    _ if held_out => "held_out",
                    Ok(_) => "training",
                    Err(_) => "placed",
                }
            }),
        )
}

fn history(epochs: &[Epoch]) -> Table {
    Table::default()
        .counts("epoch", 1..=epochs.len())
        .numbers("training_loss", epochs.iter().map(|epoch| epoch.training_loss))
        .numbers("held_out_loss", epochs.iter().map(|epoch| epoch.held_out_loss))
        .numbers("held_out_kl", epochs.iter().map(|epoch| epoch.held_out_kl))
}

/// One row for each network that was trained.
fn fit(vae: &Vae) -> Table {
    let tried = || vae.tried.iter();
    Table::default()
        .counts("depth", tried().map(|(size, _)| size.depth))
        .counts("width", tried().map(|(size, _)| size.width))
        .numbers("held_out_loss", tried().map(|(_, fit)| fit.loss))
        .numbers("gain", tried().map(|(_, fit)| fit.gain))
        .numbers("standard_error", tried().map(|(_, fit)| fit.standard_error))
        .numbers("popvae_loss", tried().map(|(_, fit)| fit.popvae_loss.unwrap_or(f64::NAN)))
        .text("chosen", tried().map(|&(size, _)| if size == vae.size { "yes" } else { "no" }))
}
