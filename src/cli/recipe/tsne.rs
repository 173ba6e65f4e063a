//! The `tsne` command.

use clap::Args;

use super::{
    Recipe, cluster::On, input::InputOptions, pca::PcaOptions, report::FigureOptions, vae::VaeOptions,
};
use crate::{
    Result,
    pipeline::{Plan, stages::tsne::Tsne},
};

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "t-SNE")]
pub struct TsneCommand {
    /// What is mapped
    #[arg(id = "tsne-on", long = "tsne-on", value_name = "WHAT", default_value = "pca")]
    on: On,
    #[command(flatten)]
    stage: Tsne,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    pca: PcaOptions,
    #[command(flatten)]
    vae: VaeOptions,
    #[command(flatten)]
    figures: FigureOptions,
}

impl Recipe for TsneCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let source = self.input.add_to(plan)?;
        let (points, _) = self.on.add_to(plan, &source, &self.pca, &self.vae)?;
        plan.add("tsne", self.stage.clone(), [points]);
        self.figures.add_to(plan);
        Ok(())
    }
}
