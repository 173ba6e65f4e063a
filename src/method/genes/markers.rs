//! The genes that set each group of samples apart from all the others.
//!
//! Only effect sizes are given. Clusters are found from the same genes, so a p-value would be invalid.

use std::sync::OnceLock;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

use crate::data::{
    labels::{group_sums, members},
    stats::{ascending, ranks},
};

/// A gene that tells a group from the rest less well than this is no marker of it.
const MIN_AUC: f64 = 0.6;

/// A gene that is higher in one group.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marker {
    /// The gene's index.
    pub gene: usize,
    /// Its mean in the group less its mean in the other samples: a log fold change, for logarithms.
    pub difference: f64,
    /// The chance that a sample of the group has more of it than one of the others, ties counting half.
    pub auc: f64,
}

impl Marker {
    /// How good a marker it is. That takes both a large change and a consistent one.
    pub fn score(&self) -> f64 {
        self.difference * (2.0 * self.auc - 1.0)
    }
}

/// Up to `count` markers for each of `k` groups, best first. `values` is samples × genes. A sample
/// without a label is passed over, and so is a gene that lacks half of a group or half of the rest.
pub fn markers(
    values: ArrayView2<f64>,
    labels: &[Option<usize>],
    k: usize,
    count: usize,
) -> Vec<Vec<Marker>> {
    let differences = differences(values, labels, k);
    // Ranking a gene is the costly part. It serves every group, and most genes never need it.
    let aucs: Vec<OnceLock<Vec<f64>>> = vec![OnceLock::new(); values.ncols()];
    let of_group = |(group, differences): (usize, ArrayView1<f64>)| {
        let mut best: Vec<Marker> = Vec::new();
        for gene in ascending(&differences.mapv(|x| if x > 0.0 { -x } else { f64::NAN }).to_vec()) {
            // A score is at most the difference, so no later gene can be better.
            if best.len() == count && best.last().is_none_or(|last| differences[gene] <= last.score()) {
                break;
            }
            let auc = aucs[gene].get_or_init(|| areas_under_curve(values.column(gene), labels, k))[group];
            let marker = Marker { gene, difference: differences[gene], auc };
            if auc >= MIN_AUC {
                best.insert(best.partition_point(|other| other.score() >= marker.score()), marker);
                best.truncate(count);
            }
        }
        best
    };
    differences.outer_iter().into_par_iter().enumerate().map(of_group).collect()
}

/// Groups × genes: the mean in the group less that in the others, or NaN if too much is missing.
fn differences(values: ArrayView2<f64>, labels: &[Option<usize>], k: usize) -> Array2<f64> {
    const BAND: usize = 512;
    let sizes: Vec<f64> = members(labels, k).iter().map(|members| members.len() as f64).collect();
    let labelled: f64 = sizes.iter().sum();
    let mut differences = Array2::zeros((k, values.ncols()));
    let bands = differences.axis_chunks_iter_mut(Axis(1), BAND).into_par_iter();
    bands.zip(values.axis_chunks_iter(Axis(1), BAND)).for_each(|(mut differences, band)| {
        let [sums, counts] = group_sums(band, labels, k);
        let [all_sums, all_counts] = [&sums, &counts].map(|by_group| by_group.sum_axis(Axis(0)));
        for ((group, gene), difference) in differences.indexed_iter_mut() {
            let (sum, inside) = (sums[[group, gene]], counts[[group, gene]]);
            let outside = all_counts[gene] - inside;
            let is_measured = 2.0 * inside >= sizes[group] && 2.0 * outside >= labelled - sizes[group];
            *difference =
                if is_measured { sum / inside - (all_sums[gene] - sum) / outside } else { f64::NAN };
        }
    });
    differences
}

/// For each group against the rest, Mann and Whitney's U over its greatest possible value.
fn areas_under_curve(gene: ArrayView1<f64>, labels: &[Option<usize>], k: usize) -> Vec<f64> {
    let labelled = gene.iter().zip(labels).filter_map(|(&x, &label)| Some((x, label?)));
    let (values, groups): (Vec<f64>, Vec<usize>) = labelled.filter(|(x, _)| !x.is_nan()).unzip();
    let mut totals = vec![(0.0, 0.0); k];
    for (rank, &group) in ranks(&values).into_iter().zip(&groups) {
        totals[group] = (totals[group].0 + rank, totals[group].1 + 1.0);
    }
    let all = values.len() as f64;
    totals.iter().map(|(sum, size)| (sum - size * (size + 1.0) / 2.0) / (size * (all - size))).collect()
}
