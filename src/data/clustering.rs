use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{Archive, Space};

/// Samples divided into clusters, numbered from 0 here and from 1 in every output, largest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clustering {
    /// The samples.
    pub samples: Vec<String>,
    /// The number of clusters.
    pub k: usize,
    /// Each sample's cluster.
    pub labels: Vec<usize>,
    /// Samples × clusters: the probability of membership.
    pub memberships: Array2<f64>,
    /// Whether each sample lies far from every cluster. An outlier keeps its nearest one.
    pub outliers: Vec<bool>,
    /// For each cluster, the coarser group that it merges into, where the data have such a level.
    pub coarse: Option<Vec<usize>>,
    /// The embedding whose leading axes were clustered; `None` for a table as it is.
    pub space: Option<Space>,
    /// Each cluster's Gaussian on those axes; empty for methods that fit none.
    pub gaussians: Vec<Gaussian>,
    /// What assigns new samples.
    pub model: Archive,
}

/// The mean and covariance of one cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gaussian {
    /// The mean on each axis.
    pub mean: Vec<f64>,
    /// Axes × axes.
    pub covariance: Array2<f64>,
}
