use crate::{
    data::{Clustering, Table},
    method::cluster::{Analysis, Candidate, Covariance},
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
    let freedoms = analysis.model.mixture.components.iter().map(|component| component.freedom);
    Table::default()
        .counts("cluster", 1..=*k)
        .counts("samples", sizes)
        .counts("outliers", far)
        .numbers("coarse_cluster", coarse)
        .numbers("silhouette", analysis.silhouettes.iter().copied())
        .numbers("stability", analysis.stability.clone().unwrap_or_else(|| vec![f64::NAN; *k]))
        .numbers("degrees_of_freedom", freedoms.map(|freedom| freedom.unwrap_or(f64::NAN)))
        .text("local", &analysis.local)
}
