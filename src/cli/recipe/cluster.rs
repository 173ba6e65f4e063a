//! The `cluster` command, and the clusters of `run`.

use clap::{Args, ValueEnum};

use super::{
    Recipe,
    input::{InputOptions, Source},
    model,
    pca::{Axes, PcaOptions},
    report::FigureOptions,
    vae::VaeOptions,
};
use crate::{
    Error, Result,
    pipeline::{Plan, StageId, stages::cluster::Cluster},
    read::format::Format,
};

/// The resamples on which `run` measures stability.
const RESAMPLES: usize = 10;

/// Where the samples' coordinates come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum On {
    /// The principal components
    Pca,
    /// The latent space of the VAE
    Vae,
    /// The table itself, or the dosages
    Input,
}

impl On {
    /// Adds what leads up to the coordinates. Returns their stage, and the matrix behind any PCs.
    pub fn add_to(
        self,
        plan: &mut Plan,
        source: &Source,
        pca: &PcaOptions,
        vae: &VaeOptions,
    ) -> Result<(StageId, Option<StageId>)> {
        if self == Self::Input {
            if !matches!(source.format, Format::Genotypes | Format::Table) {
                return Err(Error::Data("this needs genotypes or a table; try `popscape tree`".into()));
            }
            return Ok((source.data, None));
        }
        let axes = pca.add_to(plan, source)?;
        Ok((if self == Self::Vae { vae.add_to(plan, &axes)? } else { axes.pca }, Some(axes.matrix)))
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Clusters")]
pub struct ClusterOptions {
    /// What is clustered
    #[arg(id = "cluster-on", long = "cluster-on", value_name = "WHAT", default_value = "pca")]
    on: On,
    #[command(flatten)]
    stage: Cluster,
}

impl ClusterOptions {
    /// Adds the clusters of `run`.
    pub fn add_to(
        &self,
        plan: &mut Plan,
        source: &Source,
        axes: &Axes,
        vae: Option<StageId>,
    ) -> Result<StageId> {
        let mut stage = self.stage.clone();
        stage.params.stability.get_or_insert(RESAMPLES);
        let from = match self.on {
            On::Pca => (axes.pca, Some(axes.matrix)),
            On::Vae => {
                (vae.ok_or_else(|| Error::Usage("--cluster-on vae needs the VAE".into()))?, Some(axes.matrix))
            }
            On::Input => (source.data, None),
        };
        Ok(add(plan, source, stage, from))
    }
}

fn add(
    plan: &mut Plan,
    source: &Source,
    stage: Cluster,
    (points, matrix): (StageId, Option<StageId>),
) -> StageId {
    let genotypes = matrix.filter(|_| source.format == Format::Genotypes);
    plan.add("clusters", stage, [points].into_iter().chain(genotypes).chain(source.sheet))
}

#[derive(Args, Clone, Debug)]
pub struct ClusterCommand {
    #[command(flatten)]
    cluster: ClusterOptions,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    pca: PcaOptions,
    #[command(flatten)]
    vae: VaeOptions,
    #[command(flatten)]
    figures: FigureOptions,
}

impl Recipe for ClusterCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let source = self.input.add_to(plan)?;
        let from = self.cluster.on.add_to(plan, &source, &self.pca, &self.vae)?;
        add(plan, &source, self.cluster.stage.clone(), from);
        model::add_saving(plan);
        self.figures.add_to(plan);
        Ok(())
    }
}
