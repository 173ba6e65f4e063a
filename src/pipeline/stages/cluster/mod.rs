//! The stage that clusters samples.

mod groups;
mod notes;
mod tables;

use serde::{Deserialize, Serialize};

use crate::{
    Result,
    data::{Embedding, Features, Genotypes, Sheet, wording::count},
    method::cluster::{ClusterParams, Points},
    params::default_from_flags,
    pipeline::{Context, Inputs, Kind, Slot, Stage, StageKind, Value},
    write::tsv,
};

pub(super) const KINDS: &[StageKind] = &[StageKind::of::<Cluster>()];

/// Clusters the samples of an embedding or a table. Genotypes that come after an embedding are
/// searched for populations within each cluster; a sheet is only compared with the result.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Cluster {
    /// The method's parameters
    #[command(flatten)]
    pub params: ClusterParams,
}
default_from_flags!(Cluster);

impl Stage for Cluster {
    const KIND: &str = "cluster";
    const ABOUT: &str = "Cluster the samples, and choose the number of clusters";
    const INPUTS: &[Slot] = &[
        Slot::one(&[Kind::Pca, Kind::Vae, Kind::Tsne, Kind::Features, Kind::Genotypes]),
        Slot::optional(&[Kind::Genotypes]),
        Slot::optional(&[Kind::Sheet]),
    ];
    const OUTPUT: Kind = Kind::Clustering;

    fn check(&self) -> Result<()> {
        self.params.check()
    }

    fn run(&self, inputs: &Inputs, context: &mut Context) -> Result<Value> {
        let points = points(inputs, self.params.axes, context)?;
        let genotypes = inputs.find::<Genotypes>().filter(|_| points.space.is_some());
        let analysis =
            self.params.cluster(&points, genotypes, context.seed, context.memory, context.progress)?;
        let clustering = &analysis.clustering;
        context.file("tsv", |out| tsv::write(out, &tables::memberships(clustering)))?;
        context.table("selection", tables::selection(&analysis.candidates))?;
        context.table("summary", tables::summary(&analysis))?;
        context.sample_columns(tables::sample_columns(clustering));
        notes::tell(&analysis, &points, &self.params, context);
        if let Some(sheet) = inputs.find::<Sheet>() {
            groups::compare(sheet, &analysis, context)?;
        }
        let mut clustering = analysis.clustering;
        if let Some(table) = inputs.find::<Features>() {
            clustering.model.merge(&table.model);
            clustering.model.put_names("cluster.genes", &table.genes);
        }
        Ok(clustering.into())
    }
}

/// The points that a stage was given: `axes` of an embedding, or else a whole table or genotypes.
pub(super) fn points(inputs: &Inputs, axes: Option<usize>, context: &mut Context) -> Result<Points> {
    let points = match (inputs.find::<Embedding>(), inputs.find::<Features>()) {
        (Some(embedding), _) => Points::of_embedding(embedding, axes)?,
        (None, Some(table)) => Points::of_table(table)?,
        (None, None) => Points::of_genotypes(inputs.get(), context.memory)?,
    };
    if points.filled > 0 {
        context.warning(format!(
            "The mean over all samples stands in for {}, which draws incomplete samples towards the middle.",
            count(points.filled, "missing value")
        ));
    }
    Ok(points)
}
