//! What the distance and tree stages take.

use crate::{
    Error, Result,
    data::{Clustering, Groups, Leaves, Sheet, wording::count},
    method::tree::Input,
    pipeline::{Context, Inputs, Kind, Slot},
};

/// The data, then what gives groups.
pub const SLOTS: &[Slot] = &[
    Slot::one(&[
        Kind::Distances,
        Kind::Genotypes,
        Kind::Features,
        Kind::Alignment,
        Kind::Pca,
        Kind::Vae,
        Kind::Tsne,
    ]),
    Slot::optional(&[Kind::Sheet]),
    Slot::optional(&[Kind::Clustering]),
];

/// The data, with genotypes in `blocks` blocks.
pub fn data(inputs: &Inputs, of: Leaves, blocks: usize) -> Result<Input<'_>> {
    if of == Leaves::Genes {
        return inputs
            .find()
            .map(Input::Genes)
            .ok_or_else(|| Error::Usage("--of genes needs a table".into()));
    }
    let input = (inputs.find().map(Input::Distances))
        .or_else(|| inputs.find().map(|genotypes| Input::Genotypes(genotypes, blocks)))
        .or_else(|| inputs.find().map(Input::Samples))
        .or_else(|| inputs.find().map(Input::Alignment));
    Ok(input.unwrap_or_else(|| Input::Embedding(inputs.get())))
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
pub fn groups(inputs: &Inputs, fewest: usize, context: &mut Context) -> Result<Groups> {
    let samples = inputs.samples();
    let of_sheet = inputs.find::<Sheet>().and_then(|sheet| sheet.groups(samples));
    let of_clusters = inputs.find().map(|clustering| {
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
            "Distances between groups leave out {} with no group.",
            count(ungrouped, "sample")
        ));
    }
    Ok(groups)
}

/// Lets `run` go on without a matrix that is too large for its memory.
pub fn skip_if_too_large(error: Error) -> Error {
    if matches!(error, Error::TooLarge { .. }) { Error::Unsuitable(error.to_string()) } else { error }
}
