use clap::Args;

use super::{
    Recipe, cluster::ClusterOptions, input::InputOptions, model, pca::PcaOptions, report::FigureOptions,
    table::HeatmapOptions, tree::TreeOptions, vae::VaeOptions,
};
use crate::{Result, pipeline::Plan, read::format::Format};

#[derive(Args, Clone, Debug)]
pub struct RunCommand {
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    pca: PcaOptions,
    #[command(flatten)]
    vae: VaeOptions,
    #[command(flatten)]
    cluster: ClusterOptions,
    #[command(flatten)]
    tree: TreeOptions,
    #[command(flatten)]
    heatmap: HeatmapOptions,
    #[command(flatten)]
    figures: FigureOptions,
}

impl Recipe for RunCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        plan.skip_unsuitable = true;
        let source = self.input.add_to(plan)?;
        let mut clusters = None;
        let mut matrix = source.data;
        if matches!(source.format, Format::Genotypes | Format::Table) {
            let axes = self.pca.add_to(plan, &source)?;
            let vae = self.vae.add_to(plan, &axes)?;
            clusters = Some(self.cluster.add_to(plan, &source, &axes, Some(vae))?);
            matrix = axes.matrix;
            model::add_saving(plan);
        }
        self.tree.add_to_run(plan, &source, matrix, clusters)?;
        if source.format == Format::Table {
            self.heatmap.add_to_run(plan, &source)?;
        }
        self.figures.add_with_report(plan);
        Ok(())
    }
}
