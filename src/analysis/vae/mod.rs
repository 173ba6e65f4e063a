//! The variational autoencoder, and drawing new samples from it.

mod figures;
mod generate;
mod model;
mod notes;
mod train;

use std::path::PathBuf;

use clap::Args;
use serde::{Deserialize, Serialize};

use self::generate::Generate;
pub use self::train::TrainVae;
use super::{
    input::InputOptions,
    pca::{Axes, PcaOptions},
    recipe::{Analysis, Command, Ending, InRun, ModelPart, Recipe, RunPart, Source},
};
use crate::{
    Result,
    data::Embedding,
    method::embed::vae::GenerateParams,
    pipeline::{Output, Plan, StageId, StageKind, Taken, View},
    read,
    report::{Drawn, layout::cloud::Cloud},
};

pub const ANALYSIS: Analysis = Analysis {
    stages: &[StageKind::of::<TrainVae>(), StageKind::of::<Generate>()],
    commands: &[Command::of::<VaeCommand>(), Command::of::<GenerateCommand>()],
    in_run: RunPart::of::<TrainVae>(),
    placer: model::placer,
    columns: &[("vae", &["vae#"])],
    ..Analysis::NONE
};

/// Samples at their latent means.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LatentSpace(pub Embedding);

impl Taken for LatentSpace {
    const NOUN: &str = "a latent space";
}

impl Output for LatentSpace {
    fn views() -> Vec<View> {
        vec![
            View::new(|result: &Self| &result.0),
            View::new::<Self, dyn Drawn>(|result| result),
            View::new::<Self, dyn ModelPart>(|result| result),
        ]
    }
}

impl Drawn for LatentSpace {
    fn samples(&self) -> &[String] {
        &self.0.samples
    }

    fn cloud<'a>(&'a self, stage: &'a str) -> Option<Cloud<'a>> {
        Some(Cloud::new(stage, &self.0))
    }
}

impl TrainVae {
    /// Adds a VAE of the matrix that the PCA was fitted on.
    pub fn add_to(&self, plan: &mut Plan, axes: &Axes) -> StageId {
        plan.add("vae", self.clone(), [axes.matrix, axes.pca].into_iter().chain(axes.kinship))
    }
}

impl InRun for TrainVae {
    fn add_to_run(&self, plan: &mut Plan, _: &Source) -> Result<()> {
        if let Some(axes) = Axes::in_plan(plan) {
            self.add_to(plan, &axes);
        }
        Ok(())
    }
}

#[derive(Args, Clone, Debug)]
pub struct VaeCommand {
    #[command(flatten)]
    vae: TrainVae,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    pca: PcaOptions,
}

impl Recipe for VaeCommand {
    const NAME: &str = "vae";
    const ABOUT: &str = "Place samples in the latent space of a variational autoencoder";
    const ENDING: Ending = Ending::Model;

    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let source = self.input.add_to(plan)?;
        let axes = self.pca.add_to(plan, &source)?;
        self.vae.add_to(plan, &axes);
        Ok(())
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Generation")]
pub struct GenerateCommand {
    /// The model.safetensors of a `vae` or `run` command, or its folder
    #[arg(long, value_name = "FILE")]
    model: PathBuf,
    #[command(flatten)]
    params: GenerateParams,
}

impl Recipe for GenerateCommand {
    const NAME: &str = "generate";
    const ABOUT: &str = "Draw new genotypes or profiles from a saved model";
    const ENDING: Ending = Ending::Nothing;

    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let model = read::model::locate(&self.model);
        plan.add("generated", Generate { model, params: self.params.clone() }, []);
        Ok(())
    }
}
