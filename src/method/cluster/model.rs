//! Fitted clusters: what assigns new points and draws them, and its form in a model file.

use ndarray::{Array1, Array2, Array3, ArrayView2, Axis};
use rand::{Rng, distributions::WeightedIndex};
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use super::{
    Component, Mixture, Spread,
    summary::{certain, members, most_probable, summed},
    task_rng,
};
use crate::{
    Error, Result,
    data::Archive,
    kernel::{
        Width,
        cluster::{Tiles, reassign},
    },
};

/// Clusters on the axes of an embedding or the columns of a table.
#[derive(Clone, Debug)]
pub struct ClusterModel {
    /// The id of the space that was clustered; `None` for a table as it is.
    pub space: Option<String>,
    /// The components, in the order of their clusters.
    pub mixture: Mixture,
    /// The cluster that each component is part of.
    pub clusters: Vec<usize>,
    /// The column of the embedding or table that each axis of the mixture is, rising.
    pub columns: Vec<usize>,
    /// Whether a point belongs wholly to the nearest mean, as in k-means.
    pub(super) nearest_mean: bool,
    /// How many samples were clustered.
    pub(super) samples: usize,
}

/// Where points fall among the clusters.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    /// Each point's cluster, from 0.
    pub labels: Vec<usize>,
    /// Points × clusters: the probability of membership.
    pub memberships: Array2<f64>,
    /// Whether each point lies far from every cluster.
    pub outliers: Vec<bool>,
}

#[derive(Serialize, Deserialize)]
struct Settings {
    space: Option<String>,
    columns: Vec<usize>,
    nearest_mean: bool,
    samples: usize,
    freedoms: Vec<Option<f64>>,
    /// Absent if each component is a cluster.
    clusters: Option<Vec<usize>>,
}

impl ClusterModel {
    /// The number of clusters.
    pub fn k(&self) -> usize {
        self.clusters.last().map_or(0, |last| last + 1)
    }

    /// The components of a cluster.
    pub fn components(&self, cluster: usize) -> &[Component] {
        let start = |cluster: usize| self.clusters.partition_point(|&other| other < cluster);
        &self.mixture.components[start(cluster)..start(cluster + 1)]
    }

    /// One density for each cluster, with its components' mean and variances, and if `whole` their covariances.
    pub(super) fn outlines(&self, whole: bool) -> impl Iterator<Item = Component> {
        let parts = (0..self.k()).map(|cluster| self.components(cluster).iter().cloned());
        parts.filter_map(move |parts| parts.reduce(|all, part| all.merged(&part, whole)))
    }

    /// How many leading columns of the embedding or table it reads.
    pub fn axes(&self) -> usize {
        self.columns.last().map_or(0, |last| last + 1)
    }

    /// Assigns each row on its own. A missing cell takes the mean of the samples that were clustered.
    pub fn assign(&self, points: ArrayView2<f64>) -> Result<Assignment> {
        if points.ncols() < self.axes() {
            let (needed, given) = (self.axes(), points.ncols());
            return Err(Error::Data(format!(
                "the clusters lie on {needed} axes and the points have {given}"
            )));
        }
        let mean = |axis: usize| self.mixture.components.iter().map(|c| c.weight * c.mean[axis]).sum::<f64>();
        let cell = |(row, axis): (usize, usize)| match points[[row, self.columns[axis]]] {
            x if x.is_nan() => mean(axis),
            x => x.clamp(-1e100, 1e100),
        };
        Ok(self.assign_tiles(&Tiles::new(
            Array2::from_shape_fn((points.nrows(), self.columns.len()), cell).view(),
        )))
    }

    pub(super) fn assign_tiles(&self, tiles: &Tiles) -> Assignment {
        let (responsibilities, distances) = self.mixture.posterior(tiles);
        let mut memberships = summed(responsibilities.view(), &self.clusters);
        if self.nearest_mean {
            let means: Vec<f64> = self.means().iter().copied().collect();
            let mut nearest = vec![0; tiles.points()];
            reassign(Width::widest(), tiles, &means, &mut nearest, &mut Vec::new());
            memberships =
                certain(&nearest.into_iter().map(|label| label as usize).collect::<Vec<_>>(), self.k());
        }
        let limit = self.outlier_limit();
        let outliers = distances.iter().map(|&distance| distance > limit).collect();
        Assignment { labels: most_probable(memberships.view()), memberships, outliers }
    }

    /// The squared Mahalanobis distance that any sample would pass in one Gaussian data set of a hundred.
    /// A component's spread is itself estimated, and its tails may be heavy, so the distance follows F, not χ².
    fn outlier_limit(&self) -> f64 {
        let (samples, axes) = (self.samples.clamp(2, 1 << 30) as f64, self.columns.len() as f64);
        let tails: f64 =
            self.mixture.components.iter().filter_map(|part| Some(part.weight / part.freedom?)).sum();
        let freedom = (self.mixture.k() as f64 / samples).max(tails).recip().clamp(2.0, 1000.0);
        axes * FisherSnedecor::new(axes, freedom).expect("an axis").inverse_cdf(1.0 - 0.01 / samples)
    }

    /// Draws `n` points from a cluster, counted from 0, with [`Self::axes`] columns. Any column that
    /// was not clustered is 0.
    pub fn sample(&self, cluster: usize, n: usize, seed: u64) -> Result<Array2<f64>> {
        let absent =
            || Error::Usage(format!("there is no cluster {}: the model has {}", cluster + 1, self.k()));
        let components = self.components(cluster.min(self.k()));
        let shares = WeightedIndex::new(components.iter().map(|part| part.weight)).map_err(|_| absent())?;
        let mut choices = task_rng(seed, [cluster, 1]);
        let sources: Vec<usize> = (0..n).map(|_| choices.sample(&shares)).collect();
        let (mut drawn, mut rng) = (Array2::zeros((n, self.columns.len())), task_rng(seed, [cluster, 0]));
        for (component, rows) in components.iter().zip(members(&sources, components.len())) {
            let points = component.sample(rows.len(), &mut rng);
            rows.into_iter().zip(points.rows()).for_each(|(row, point)| drawn.row_mut(row).assign(&point));
        }
        let mut points = Array2::zeros((n, self.axes()));
        self.columns
            .iter()
            .zip(drawn.columns())
            .for_each(|(&column, drawn)| points.column_mut(column).assign(&drawn));
        Ok(points)
    }

    /// Clusters × clustered axes.
    pub fn means(&self) -> Array2<f64> {
        let outlines: Vec<Component> = self.outlines(false).collect();
        Array2::from_shape_fn((self.k(), self.columns.len()), |(k, axis)| outlines[k].mean[axis])
    }

    /// The model as `cluster.*` entries.
    pub fn to_archive(&self) -> Archive {
        let (components, axes) = (&self.mixture.components, self.columns.len());
        let settings = Settings {
            space: self.space.clone(),
            columns: self.columns.clone(),
            nearest_mean: self.nearest_mean,
            samples: self.samples,
            freedoms: components.iter().map(|component| component.freedom).collect(),
            clusters: Some(self.clusters.clone()),
        };
        let rows = if matches!(components[0].spread, Spread::Full(_)) { axes } else { 1 };
        let spreads =
            Array3::from_shape_fn((components.len(), rows, axes), |(k, row, axis)| {
                match &components[k].spread {
                    Spread::Diagonal(variances) => variances[axis],
                    Spread::Full(matrix) => matrix[[row, axis]],
                }
            });
        let mut archive = Archive::default();
        archive.put_setting("cluster.model", &settings);
        archive.put(
            "cluster.weights",
            components.iter().map(|component| component.weight).collect::<Array1<_>>(),
        );
        archive.put(
            "cluster.means",
            Array2::from_shape_fn((components.len(), axes), |(k, axis)| components[k].mean[axis]),
        );
        archive.put("cluster.covariances", spreads);
        archive
    }

    /// Reads what [`Self::to_archive`] wrote; `None` if the model has no clusters.
    pub fn from_archive(archive: &Archive) -> Result<Option<Self>> {
        if !archive.has("cluster.model") {
            return Ok(None);
        }
        let Settings { space, columns, nearest_mean, samples, freedoms, clusters } =
            archive.setting("cluster.model")?;
        let weights: Vec<f64> = archive.list("cluster.weights")?;
        let means: Array2<f64> = archive.get("cluster.means")?;
        let spreads: Array3<f64> = archive.get("cluster.covariances")?;
        let ((k, rows, axes), damaged) = (spreads.dim(), || Archive::damaged("cluster.model"));
        let agree = k > 0 && axes > 0 && (rows == 1 || rows == axes) && means.dim() == (k, axes);
        let rising = columns.is_sorted_by(|a, b| a < b) && columns.last() < Some(&(1 << 24));
        let clusters = clusters.unwrap_or_else(|| (0..k).collect());
        let counted = clusters.len() == k
            && clusters.first() == Some(&0)
            && clusters.is_sorted_by(|a, b| a <= b && b - a <= 1);
        if !(agree && rising && counted && columns.len() == axes && weights.len() == k && freedoms.len() == k)
        {
            return Err(damaged());
        }
        let component = |k: usize| {
            let matrix = spreads.index_axis(Axis(0), k);
            let spread = match rows {
                1 => Spread::Diagonal(matrix.row(0).to_owned()),
                _ => Spread::Full(matrix.to_owned()),
            };
            let scales = spread.variances().into_iter().chain([weights[k]]).chain(freedoms[k]);
            let sound = scales.into_iter().all(|x| x > 0.0 && x.is_finite())
                && means.row(k).iter().chain(&matrix).all(|x| x.is_finite());
            sound.then(|| Component {
                weight: weights[k],
                mean: means.row(k).to_owned(),
                spread,
                freedom: freedoms[k],
            })
        };
        let components = (0..k).map(component).collect::<Option<_>>().ok_or_else(damaged)?;
        Ok(Some(Self { space, mixture: Mixture { components }, clusters, columns, nearest_mean, samples }))
    }
}
