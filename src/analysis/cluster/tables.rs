use ndarray::Axis;

use crate::{
    data::{Clustering, Embedding, Table},
    method::cluster::{Analysis, Candidate, ClusterModel, Covariance},
};

fn probabilities(clustering: &Clustering) -> impl Iterator<Item = f64> {
    clustering.labels.iter().enumerate().map(|(sample, &label)| clustering.memberships[[sample, label]])
}

fn labelled(clustering: &Clustering) -> Table {
    Table::of_samples(&clustering.samples).counts("cluster", clustering.labels.iter().map(|label| label + 1))
}

/// `clusters.tsv`.
pub(super) fn memberships(clustering: &Clustering) -> Table {
    labelled(clustering)
        .numbers("probability", probabilities(clustering))
        .text("outlier", &clustering.outliers)
        .matrix(clustering.memberships.view(), |cluster| format!("p{}", cluster + 1))
}

/// The stage's part of `samples.tsv`.
pub(super) fn sample_columns(clustering: &Clustering) -> Table {
    let table = labelled(clustering).numbers("cluster_probability", probabilities(clustering));
    match &clustering.coarse {
        Some(coarse) => {
            table.counts("coarse_cluster", clustering.labels.iter().map(|&label| coarse[label] + 1))
        }
        None => table,
    }
}

/// `clusters.levels.tsv`: each sample's group at each level, down to its cluster.
pub(super) fn levels(Analysis { clustering, levels, .. }: &Analysis) -> Table {
    let labels = || clustering.labels.iter();
    let coarser = levels.iter().fold(Table::of_samples(&clustering.samples), |table, level| {
        table.counts(format!("k{}", level.k()), labels().map(|&label| level.groups[label] + 1))
    });
    coarser.counts(format!("k{}", clustering.k), labels().map(|label| label + 1))
}

/// `clusters.axes.tsv`: the coordinates that were clustered, which may go beyond those that are drawn.
pub(super) fn axes(embedding: &Embedding, model: &ClusterModel) -> Table {
    let clustered = embedding.coordinates.select(Axis(1), &model.columns);
    Table::of_samples(&embedding.samples)
        .matrix(clustered.view(), |axis| embedding.space.axis_name(model.columns[axis]))
}

/// `clusters.selection.tsv`.
pub(super) fn selection(candidates: &[Candidate]) -> Table {
    let column = |of: fn(&Candidate) -> f64| candidates.iter().map(of);
    Table::default()
        .counts("k", candidates.iter().map(|candidate| candidate.k))
        .optional_text(
            "covariance",
            candidates.iter().map(|candidate| candidate.covariance.map(Covariance::name)),
        )
        .numbers("log_likelihood", column(|candidate| candidate.log_likelihood))
        .numbers("bic", column(|candidate| candidate.bic))
        .numbers("icl", column(|candidate| candidate.icl))
        .numbers("wcss", column(|candidate| candidate.wcss))
        .numbers("silhouette", column(|candidate| candidate.silhouette))
        .text("chosen", candidates.iter().map(|candidate| candidate.chosen))
}

/// `clusters.summary.tsv`: one row a cluster.
pub(super) fn summary(analysis: &Analysis) -> Table {
    let Clustering { k, labels, outliers, coarse, .. } = &analysis.clustering;
    let (mut sizes, mut far) = (vec![0; *k], vec![0; *k]);
    for (&label, &outlier) in labels.iter().zip(outliers) {
        sizes[label] += 1;
        far[label] += usize::from(outlier);
    }
    let coarse =
        (0..*k).map(|cluster| coarse.as_ref().map_or(f64::NAN, |coarse| coarse[cluster] as f64 + 1.0));
    let components = || (0..*k).map(|cluster| analysis.model.components(cluster));
    let freedoms = components().map(|parts| parts.iter().filter_map(|part| part.freedom).reduce(f64::min));
    Table::default()
        .counts("cluster", 1..=*k)
        .counts("samples", sizes)
        .counts("outliers", far)
        .numbers("coarse_cluster", coarse)
        .numbers("silhouette", analysis.silhouettes.iter().copied())
        .numbers("stability", analysis.stability.clone().unwrap_or_else(|| vec![f64::NAN; *k]))
        .numbers("degrees_of_freedom", freedoms.map(|freedom| freedom.unwrap_or(f64::NAN)))
        .text("local", analysis.parts.iter().map(Option::is_some))
        .counts("components", components().map(<[_]>::len))
}
