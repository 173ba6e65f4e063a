//! The `vae` and `generate` commands.

use std::path::PathBuf;

use clap::Args;

use super::{
    Recipe,
    input::InputOptions,
    model,
    pca::{Axes, PcaOptions},
    report::FigureOptions,
};
use crate::{
    Result,
    method::embed::vae::GenerateParams,
    pipeline::{
        Plan, StageId,
        stages::vae::{Generate, TrainVae},
    },
};

#[derive(Args, Clone, Debug)]
pub struct VaeOptions {
    #[command(flatten)]
    vae: TrainVae,
}

impl VaeOptions {
    /// Adds a VAE of the matrix that the PCA was fitted on.
    pub fn add_to(&self, plan: &mut Plan, axes: &Axes) -> Result<StageId> {
        Ok(plan.add("vae", self.vae.clone(), [axes.matrix, axes.pca].into_iter().chain(axes.kinship)))
    }
}

#[derive(Args, Clone, Debug)]
pub struct VaeCommand {
    #[command(flatten)]
    vae: VaeOptions,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    pca: PcaOptions,
    #[command(flatten)]
    figures: FigureOptions,
}

impl Recipe for VaeCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let source = self.input.add_to(plan)?;
        let axes = self.pca.add_to(plan, &source)?;
        self.vae.add_to(plan, &axes)?;
        model::add_saving(plan);
        self.figures.add_to(plan);
        Ok(())
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Generation")]
pub struct GenerateCommand {
    /// The model.safetensors of a `vae` or `run` command
    #[arg(long, value_name = "FILE")]
    model: PathBuf,
    #[command(flatten)]
    params: GenerateParams,
}

impl Recipe for GenerateCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        plan.add("generated", Generate { model: self.model.clone(), params: self.params.clone() }, []);
        Ok(())
    }
}
