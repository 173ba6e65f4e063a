//! Distances and clusterings among the genes, or the samples, of a table.

mod average;
mod heatmap;
mod kmeans;
mod matrix;
mod mean_profile;
mod metric;
mod modules;
mod neighbours;
mod order;
mod outliers;
mod profile_metric;
mod rank;
mod rank_panels;
mod sample_order;
mod shortlist;
mod shuffle;
mod som;
#[cfg(test)]
mod tests;

pub use heatmap::{Clustered, HeatmapLinkage, HeatmapParams, Values};
pub use metric::Metric;
pub use modules::{ModuleRules, Modules};
use ndarray::{Array2, ArrayView2};
pub use outliers::Isolation;
use profile_metric::ProfileMetric;
use rayon::prelude::*;
pub use sample_order::sample_order;
pub use som::{Map, MapShape};

use super::agglomerate::{self, Linkage, triangle::WORKING_SHARE};
use crate::{
    Error, Memory, Progress, Result,
    data::{Dendrogram, Distances, Features, gather},
};

/// Up to this many rows, average linkage is as quick with the whole matrix.
const MAX_ROWS_BY_MATRIX: usize = 2000;

/// How the distance between two clusters of profiles is measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProfileLinkage {
    /// From the distances between their members.
    Pairwise(Linkage),
    /// By the metric itself, between their mean profiles (Eisen et al. 1998).
    MeanProfile,
}

/// Profiles have real centres, so a request for centroids gets those, not their estimate from a matrix.
impl From<Linkage> for ProfileLinkage {
    fn from(linkage: Linkage) -> Self {
        if linkage == Linkage::Centroid { Self::MeanProfile } else { Self::Pairwise(linkage) }
    }
}

/// Rows of numbers to be compared, with a weight for each position and NaN where a cell is missing.
///
/// ```
/// use popscape::{Memory, Silent, method::{profiles::{Metric, Profiles}, tree::Linkage}};
///
/// let rows = ndarray::array![[1.0, 2.0, 3.0], [3.0, 2.0, 1.0], [10.0, f64::NAN, 30.0]];
/// let profiles = Profiles::new(["a", "b", "c"].map(String::from).to_vec(), rows.view(), None);
/// let tree = profiles.dendrogram(Metric::Pearson, Linkage::Centroid, Memory::UNLIMITED, &Silent)?;
/// assert_eq!((tree.merges[0].left, tree.merges[0].right), (0, 2));
/// # Ok::<(), popscape::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Profiles {
    names: Vec<String>,
    values: Array2<f64>,
    weights: Vec<f64>,
}

impl Profiles {
    /// Named rows, with a weight for each column or none.
    pub fn new(names: Vec<String>, rows: ArrayView2<f64>, weights: Option<&[f64]>) -> Self {
        let weights = weights.map_or_else(|| vec![1.0; rows.ncols()], <[f64]>::to_vec);
        assert_eq!(rows.dim(), (names.len(), weights.len()));
        let values = gather(rows, &Vec::from_iter(0..rows.nrows()), &Vec::from_iter(0..rows.ncols()));
        Self { names, values, weights }
    }

    /// A table's genes, with each sample weighted by its `EWEIGHT`.
    pub fn of_genes(table: &Features) -> Self {
        Self::new(table.genes.clone(), table.values.t(), table.sample_weights.as_deref())
    }

    /// A table's samples, with each gene weighted by its `GWEIGHT`.
    pub fn of_samples(table: &Features) -> Self {
        Self::new(table.samples.clone(), table.values.view(), table.gene_weights.as_deref())
    }

    /// The name of each profile.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Profiles × positions.
    pub fn values(&self) -> ArrayView2<'_, f64> {
        self.values.view()
    }

    /// The weight of each position.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Clusters the profiles. Neither [`ProfileLinkage::MeanProfile`] nor the average linkage
    /// of complete rows by correlation needs memory for a distance matrix.
    pub fn dendrogram(
        &self,
        metric: Metric,
        linkage: impl Into<ProfileLinkage>,
        memory: Memory,
        progress: &dyn Progress,
    ) -> Result<Dendrogram> {
        self.link(metric, linkage.into(), memory, progress).map(|(tree, _)| tree)
    }

    /// The dendrogram, with the distances if it took them all.
    fn link(
        &self,
        metric: Metric,
        linkage: ProfileLinkage,
        memory: Memory,
        progress: &dyn Progress,
    ) -> Result<(Dendrogram, Option<Distances>)> {
        if self.len() < 2 {
            return Err(Error::Unsuitable("a tree needs at least two rows".into()));
        }
        let ProfileLinkage::Pairwise(linkage) = linkage else {
            self.check_magnitude(metric)?;
            return Ok((mean_profile::mean_profile_linkage(self, metric, progress), None));
        };
        let by_mean_rows =
            linkage == Linkage::Average && !metric.is_absolute() && self.len() > MAX_ROWS_BY_MATRIX;
        if let Some(units) = by_mean_rows.then(|| self.unit_rows(metric)).flatten() {
            return Ok((average::average_linkage(units, progress), None));
        }
        let bytes = self.matrix_bytes() as f64 * (1.0 + WORKING_SHARE);
        memory.require(bytes as u64, self.matrix_description())?;
        let distances = self.distances(metric, memory, progress)?;
        Ok((agglomerate::linkage(&distances, linkage, progress)?, Some(distances)))
    }

    /// Refuses values whose summed differences could overflow, and so pass for undefined distances.
    fn check_magnitude(&self, metric: Metric) -> Result<()> {
        let widest = 2.0 * self.values.iter().fold(0.0, |largest: f64, x| largest.max(x.abs()));
        let term = if metric == Metric::CityBlock { widest } else { widest * widest };
        if metric.is_correlation() || term * self.weights.iter().sum::<f64>() <= f32::MAX.into() {
            return Ok(());
        }
        Err(Error::Data("the distances are too great; look for huge values in the input".into()))
    }

    fn len(&self) -> usize {
        self.names.len()
    }

    fn row(&self, index: usize) -> &[f64] {
        self.values.row(index).to_slice().expect("rows are contiguous")
    }

    fn has_gaps(&self) -> bool {
        let has_gap = |index| self.row(index).iter().fold(false, |any, x| any | x.is_nan());
        (0..self.len()).into_par_iter().any(has_gap)
    }

    fn prepare(&self, metric: Metric) -> ProfileMetric<'_> {
        ProfileMetric::new(
            metric,
            &self.weights,
            (0..self.len()).map(|index| self.row(index).into()).collect(),
        )
    }
}
