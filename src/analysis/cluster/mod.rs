//! Clusters of samples.

mod figures;
mod groups;
mod model;
mod notes;
mod stage;
mod tables;

use clap::{Args, ValueEnum};

pub use self::stage::{Cluster, Coordinates};
use super::{
    input::InputOptions,
    pca::{Axes, PcaOptions},
    recipe::{Analysis, Command, Ending, InRun, ModelPart, Recipe, RunPart, Source},
    vae::{LatentSpace, TrainVae},
};
use crate::{
    Error, Result,
    data::{Clustering, Figure},
    pipeline::{Output, Plan, StageId, StageKind, Taken, View},
    read::format::Format,
    report::{Drawn, Headline, Study},
};

pub const ANALYSIS: Analysis = Analysis {
    stages: &[StageKind::of::<Cluster>()],
    commands: &[Command::of::<ClusterCommand>()],
    in_run: RunPart::of::<ClusterOptions>(),
    placer: model::placer,
    columns: &[("clusters", &["cluster", "cluster_probability", "coarse_cluster"])],
    ..Analysis::NONE
};

impl Taken for Clustering {
    const NOUN: &str = "clusters";
}

impl Output for Clustering {
    fn views() -> Vec<View> {
        vec![View::new::<Self, dyn Drawn>(|result| result), View::new::<Self, dyn ModelPart>(|result| result)]
    }
}

impl Drawn for Clustering {
    fn samples(&self) -> &[String] {
        &self.samples
    }

    fn headlines(&self) -> Vec<Headline> {
        vec![Headline::found(self.k, "cluster", "")]
    }

    fn charts(&self, stage: &str, study: &Study) -> Vec<Figure> {
        [figures::against_groups(study, stage, self), figures::membership(study, stage, self)]
            .into_iter()
            .flatten()
            .collect()
    }
}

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
        vae: &TrainVae,
    ) -> Result<(StageId, Option<StageId>)> {
        if self == Self::Input {
            if !source.is_matrix() {
                return Err(Error::Data("this needs genotypes or a table; try `popscape tree`".into()));
            }
            return Ok((source.data, None));
        }
        let axes = pca.add_to(plan, source)?;
        Ok((if self == Self::Vae { vae.add_to(plan, &axes) } else { axes.pca }, Some(axes.matrix)))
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

impl InRun for ClusterOptions {
    fn add_to_run(&self, plan: &mut Plan, source: &Source) -> Result<()> {
        let Some(axes) = Axes::in_plan(plan) else { return Ok(()) };
        let vae = plan.giving::<LatentSpace>().next();
        let mut stage = self.stage.clone();
        stage.params.stability.get_or_insert(RESAMPLES);
        let from = match self.on {
            On::Pca => (axes.pca, Some(axes.matrix)),
            On::Vae => {
                (vae.ok_or_else(|| Error::Usage("--cluster-on vae needs the VAE".into()))?, Some(axes.matrix))
            }
            On::Input => (source.data, None),
        };
        add(plan, source, stage, from);
        Ok(())
    }
}

fn add(plan: &mut Plan, source: &Source, stage: Cluster, (points, matrix): (StageId, Option<StageId>)) {
    let genotypes = matrix.filter(|_| source.format == Format::Genotypes);
    plan.add("clusters", stage, [points].into_iter().chain(genotypes).chain(source.sheet));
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
    vae: TrainVae,
}

impl Recipe for ClusterCommand {
    const NAME: &str = "cluster";
    const ABOUT: &str = "Cluster samples by Gaussian mixture, k-means or DBSCAN";
    const ENDING: Ending = Ending::Model;

    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let source = self.input.add_to(plan)?;
        let from = self.cluster.on.add_to(plan, &source, &self.pca, &self.vae)?;
        add(plan, &source, self.cluster.stage.clone(), from);
        Ok(())
    }
}
