use std::{borrow::Cow, collections::HashSet};

use serde::{Deserialize, Serialize};

use super::{figures, groups, model, notes, tables};
use crate::{
    Result, Runtime,
    data::{Clustering, Embedding, Features, Genotypes, Sheet, wording::count},
    method::cluster::{ClusterParams, Points},
    params::default_from_flags,
    pipeline::{Context, Stage, one_of},
};

one_of! {
    /// What gives each sample a point.
    pub enum Coordinates { Embedding(Embedding), Table(Features), Genotypes(Genotypes) }
}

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
    type Inputs<'a> = (Coordinates<'a>, Option<&'a Genotypes>, Option<&'a Sheet>);
    type Output = Clustering;

    fn check(&self) -> Result<()> {
        self.params.check()
    }

    fn run(
        &self,
        (coordinates, genotypes, sheet): Self::Inputs<'_>,
        context: &mut Context,
    ) -> Result<Clustering> {
        let points = coordinates.points(self.params.axes, context)?;
        // The loci behind an axis that is left out must not divide the clusters either.
        let genotypes = match (coordinates, genotypes) {
            (Coordinates::Embedding(embedding), Some(genotypes)) => {
                let regional: HashSet<&usize> = embedding.regional_features.iter().collect();
                let others = (0..genotypes.variants().len()).filter(|variant| !regional.contains(variant));
                Some(if regional.is_empty() {
                    Cow::Borrowed(genotypes)
                } else {
                    Cow::Owned(genotypes.select_variants(&others.collect::<Vec<_>>()))
                })
            }
            _ => None,
        };
        let Runtime { seed, memory, progress } = context.runtime;
        let analysis = self.params.cluster(&points, genotypes.as_deref(), seed, memory, progress)?;
        let clustering = &analysis.clustering;
        context.table("", &tables::memberships(clustering))?;
        context.table("selection", &tables::selection(&analysis.candidates))?;
        context.table("summary", &tables::summary(&analysis))?;
        context.table("levels", &tables::levels(&analysis))?;
        if let Coordinates::Embedding(embedding) = coordinates {
            context.table("axes", &tables::axes(embedding, &analysis.model))?;
        }
        context.chart(|stage| figures::selection(stage, &analysis.candidates));
        context.sample_columns(tables::sample_columns(clustering));
        notes::tell(&analysis, &points, &self.params, context);
        if let Some(sheet) = sheet {
            groups::compare(sheet, &analysis, context)?;
        }
        let mut clustering = analysis.clustering;
        if let Coordinates::Table(table) = coordinates {
            model::add_table(&mut clustering.model, table);
        }
        Ok(clustering)
    }
}

impl Coordinates<'_> {
    /// So many `axes` of an embedding, or else the whole table or genotypes.
    pub fn points(self, axes: Option<usize>, context: &mut Context) -> Result<Points> {
        let points = match self {
            Self::Embedding(embedding) => Points::of_embedding(embedding, axes)?,
            Self::Table(table) => Points::of_table(table)?,
            Self::Genotypes(genotypes) => Points::of_genotypes(genotypes, context.runtime.memory)?,
        };
        if points.filled > 0 {
            context.warning(format!(
            "The mean over all samples stands in for {}, which draws incomplete samples towards the middle.",
            count(points.filled, "missing value")
        ));
        }
        Ok(points)
    }
}
