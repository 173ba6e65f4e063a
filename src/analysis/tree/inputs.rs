//! What the distance and tree stages take.

use crate::{
    Error, Result,
    data::{
        Alignment, Clustering, Distances, Embedding, Features, Genotypes, Groups, Leaves, Sheet,
        wording::count,
    },
    method::tree::Input,
    pipeline::{Context, one_of},
};

one_of! {
    /// What distances can be had from.
    pub enum Measured { Distances(Distances), Genotypes(Genotypes), Table(Features), Alignment(Alignment), Embedding(Embedding) }
}

/// The data, then what gives groups.
pub type Compared<'a> = (Measured<'a>, Option<&'a Sheet>, Option<&'a Clustering>);

impl<'a> Measured<'a> {
    /// The data, with genotypes in `blocks` blocks.
    pub fn input(self, of: Leaves, blocks: usize) -> Result<Input<'a>> {
        Ok(match self {
            Self::Table(table) if of == Leaves::Genes => Input::Genes(table),
            _ if of == Leaves::Genes => return Err(Error::Usage("--of genes needs a table".into())),
            Self::Embedding(embedding) if embedding.shown == 0 => {
                return Err(Error::Unsuitable(
                    "the samples lie on no axes, so they have no distances".into(),
                ));
            }
            Self::Table(table) => Input::Samples(table),
            Self::Distances(distances) => Input::Distances(distances),
            Self::Genotypes(genotypes) => Input::Genotypes(genotypes, blocks),
            Self::Alignment(alignment) => Input::Alignment(alignment),
            Self::Embedding(embedding) => Input::Embedding(embedding),
        })
    }

    pub fn samples(self) -> &'a [String] {
        match self {
            Self::Table(table) => &table.samples,
            Self::Distances(distances) => &distances.names,
            Self::Genotypes(genotypes) => genotypes.samples(),
            Self::Alignment(alignment) => &alignment.names,
            Self::Embedding(embedding) => &embedding.samples,
        }
    }
}

/// The name of a cluster, counted from 0, as a leaf.
pub fn cluster_name(cluster: usize) -> String {
    format!("cluster{}", cluster + 1)
}

/// The cluster of each of `samples`.
pub fn cluster_labels(clustering: &Clustering, samples: &[String]) -> Vec<Option<usize>> {
    let labels: std::collections::HashMap<_, _> = clustering.samples.iter().zip(&clustering.labels).collect();
    samples.iter().map(|sample| labels.get(sample).map(|&&label| label)).collect()
}

/// The sheet's groups if there are at least `fewest`, or else the clusters.
pub fn groups((data, sheet, clustering): Compared, fewest: usize, context: &mut Context) -> Result<Groups> {
    let samples = data.samples();
    let of_sheet = sheet.and_then(|sheet| sheet.groups(samples));
    let of_clusters = clustering.map(|clustering| {
        let names: Vec<_> =
            cluster_labels(clustering, samples).into_iter().map(|label| label.map(cluster_name)).collect();
        Groups::from_cells(&names.iter().map(Option::as_deref).collect::<Vec<_>>())
    });
    let size = |groups: &Option<Groups>| groups.as_ref().map_or(0, |groups| groups.names.len());
    let (in_sheet, clusters) = (size(&of_sheet), size(&of_clusters));
    let Some(groups) =
        [of_sheet, of_clusters].into_iter().flatten().find(|groups| groups.names.len() >= fewest)
    else {
        let found = if in_sheet >= clusters { count(in_sheet, "group") } else { count(clusters, "cluster") };
        return Err(Error::Unsuitable(format!(
            "it takes {fewest} groups, and the samples fall into {found}; name groups with --samples and --group-by"
        )));
    };
    if in_sheet < fewest {
        context.decision(format!("The {clusters} clusters serve as the groups to compare."), "--samples");
    }
    let ungrouped = groups.labels.iter().filter(|label| label.is_none()).count();
    if ungrouped > 0 {
        context.warning(format!(
            "Comparisons of groups leave out {} with no group.",
            count(ungrouped, "sample")
        ));
    }
    Ok(groups)
}

/// Lets `run` go on without a matrix that is too large for its memory.
pub fn skip_if_too_large(error: Error) -> Error {
    if matches!(error, Error::TooLarge { .. }) { Error::Unsuitable(error.to_string()) } else { error }
}
