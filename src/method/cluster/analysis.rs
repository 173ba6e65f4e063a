//! From points to described clusters.

use ndarray::s;

use super::{
    Candidate, ClusterModel, ClusterParams, Component, KRange, Level, Method, Mixture, Points,
    division::Division,
    partition::{Clusterer, Partition},
    stability::stability,
    summary::{members, most_probable, summed},
};
use crate::{
    Error, Memory, Progress, Result,
    data::{Clustering, Gaussian, Genotypes, SpillPolicy, labels::largest_first, pick},
    kernel::cluster::Tiles,
};

/// A whole covariance matrix is fitted or reported on at most this many axes.
const MAX_MATRIX_AXES: usize = 500;

/// Clusters, how they were chosen and how far to trust them.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// The clusters.
    pub clustering: Clustering,
    /// What assigns new points.
    pub model: ClusterModel,
    /// The parameters with every choice filled in. Its `k` counts components, before any was divided.
    pub settled: ClusterParams,
    /// The divisions that were considered.
    pub candidates: Vec<Candidate>,
    /// The number of samples on which they were compared.
    pub compared: usize,
    /// Whether the chosen fit converged within the iteration limit.
    pub converged: bool,
    /// The coarser levels at which the clusters form groups, from the coarsest.
    pub levels: Vec<Level>,
    /// For a cluster that was told from others only on the PCs of their own genotypes, which of them it is.
    pub parts: Vec<Option<usize>>,
    /// Each cluster's mean silhouette.
    pub silhouettes: Vec<f64>,
    /// Each cluster's mean Jaccard index under resampling, if that was asked for.
    pub stability: Option<Vec<f64>>,
    /// The pairs of clusters that no gap separates.
    pub touching: Vec<[usize; 2]>,
    /// Whether the clusters run into one another with no gap anywhere.
    pub is_continuum: bool,
}

impl ClusterParams {
    /// Clusters `points`. With the `genotypes` of the same samples, and K left open, a mixture's clusters
    /// are also searched for populations within them.
    pub fn cluster(
        &self,
        points: &Points,
        genotypes: Option<&Genotypes>,
        seed: u64,
        memory: Memory,
        progress: &dyn Progress,
    ) -> Result<Analysis> {
        self.check()?;
        self.check_size(points, memory)?;
        let is_searched = self.k.is_none() && self.min_clusters().is_some() && points.informative != Some(0);
        let genotypes = genotypes.filter(|all| is_searched && all.samples() == points.samples);
        if points.fitted.len() < points.samples.len() {
            let fitted = |all: &Genotypes| all.select_samples(&points.fitted, SpillPolicy::unlimited());
            let genotypes = genotypes.filter(|all| !all.is_streamed()).map(fitted).transpose()?;
            let analysis = self.cluster(&points.fitted_only(), genotypes.as_ref(), seed, memory, progress)?;
            return Ok(analysis.with_placed(points));
        }
        let is_open = self.k.is_none() && self.method != Method::Dbscan;
        let k = if is_open && points.informative == Some(0) { Some(KRange::only(1)) } else { self.k };
        let params = Self { k, ..self.clone() };
        let mut division = Division::best(&params, points, seed, progress)?;
        let points = &points.leading(division.axes);
        let parts = match genotypes {
            Some(genotypes) => division.divide(points.values.view(), genotypes),
            None => vec![None; division.k()],
        };
        let mut analysis =
            describe(division, &parts, points, &Clusterer::new(&params, points.values.view(), seed)?);
        if let Some(resamples) =
            self.stability.filter(|&resamples| resamples > 0 && analysis.clustering.k > 1)
        {
            analysis.stability = Some(stability(&analysis, points, resamples, seed, progress));
        }
        Ok(analysis)
    }

    fn check_size(&self, points: &Points, memory: Memory) -> Result<()> {
        let (n, axes) = points.values.dim();
        let matrix = self.covariance.filter(|covariance| covariance.has_products());
        if let Some(covariance) = matrix.filter(|_| axes > n.min(MAX_MATRIX_AXES)) {
            return Err(Error::Unsuitable(format!(
                "a {} covariance needs as many samples as axes, and {MAX_MATRIX_AXES} axes at most; here {n} \
                 samples lie on {axes}. Cluster the PCs, or use --covariance diagonal",
                covariance.name()
            )));
        }
        let k = self.k.map_or(30, |range| range.most).min(n);
        let spreads = k * k.max(16) * axes * if matrix.is_some() { axes } else { 1 };
        memory.require(8 * (n * (4 * axes + 3 * k) + spreads) as u64, "clustering")
    }
}

impl Analysis {
    /// Assigns the points that the clusters were not fitted on.
    fn with_placed(mut self, points: &Points) -> Self {
        let axes = self.model.columns.len();
        let mut all = self.model.assign_tiles(&Tiles::new(points.values.slice(s![.., ..axes])));
        let clustering = &mut self.clustering;
        for (row, &sample) in points.fitted.iter().enumerate() {
            all.memberships.row_mut(sample).assign(&clustering.memberships.row(row));
            (all.labels[sample], all.outliers[sample]) = (clustering.labels[row], clustering.outliers[row]);
        }
        (clustering.labels, clustering.memberships, clustering.outliers) =
            (all.labels, all.memberships, all.outliers);
        clustering.samples.clone_from(&points.samples);
        self
    }
}

fn describe(division: Division, parts: &[Option<usize>], points: &Points, clusterer: &Clusterer) -> Analysis {
    let (k, values) = (division.k(), points.values.view());
    let Division { partition, borders, clusters, .. } = division;
    let Partition { mixture, memberships, noise, converged, settled, tried } = partition;

    // Clusters are numbered from the largest, and the components are put in their order.
    let order = largest_first(&members(&most_probable(summed(memberships.view(), &clusters).view()), k));
    let number = |cluster: &usize| order.iter().position(|other| other == cluster).expect("a cluster");
    let clusters: Vec<usize> = clusters.iter().map(number).collect();
    let memberships = summed(memberships.view(), &clusters);
    let components = members(&clusters, k).concat();
    let model = ClusterModel {
        space: points.space.as_ref().map(|space| space.id.to_string()),
        mixture: Mixture { components: pick(&mixture.components, &components) },
        clusters: pick(&clusters, &components),
        columns: points.columns.clone(),
        nearest_mean: settled.method == Method::Kmeans,
        samples: values.nrows(),
    };

    let compared = clusterer.compared().nrows();
    let sampled = clusterer.silhouette_sample(clusterer.compared());
    let candidates = clusterer.describe(tried, &sampled);
    let sampled = if compared == values.nrows() { sampled } else { clusterer.silhouette_sample(values) };
    let labels = most_probable(memberships.view());
    let distances = sampled.by_labels(&labels, k);
    let (silhouettes, silhouette) = (distances.by_cluster(), distances.mean());
    let touching = borders.among(&clusters).filter(|(_, border)| border.gap < 1.0);
    let touching = touching.map(|(pair, _)| pair).collect();
    let is_continuum = k > 1 && parts.iter().all(Option::is_none) && !borders.joined(1.0, 1).contains(&1);
    let sizes: Vec<usize> = members(&labels, k).iter().map(Vec::len).collect();
    let levels = if is_continuum { Vec::new() } else { distances.levels(model.means(), &sizes) };
    let clearer = levels.iter().filter(|level| level.silhouette > silhouette);
    let clustering = Clustering {
        samples: points.samples.clone(),
        k,
        labels,
        memberships,
        outliers: noise.unwrap_or_else(|| model.assign_tiles(&Tiles::new(values)).outliers),
        coarse: clearer
            .max_by(|a, b| a.silhouette.total_cmp(&b.silhouette))
            .map(|level| level.groups.clone()),
        space: points.space.clone(),
        gaussians: if settled.method == Method::Gmm { gaussians(&model, points) } else { Vec::new() },
        model: model.to_archive(),
    };
    Analysis {
        clustering,
        model,
        settled,
        candidates,
        compared,
        converged,
        levels,
        parts: pick(parts, &order),
        silhouettes,
        stability: None,
        touching,
        is_continuum,
    }
}

/// The clusters on the leading axes, as far as none of those was left out.
fn gaussians(model: &ClusterModel, points: &Points) -> Vec<Gaussian> {
    let axes = points.columns.iter().enumerate().take_while(|(axis, column)| axis == *column).count();
    if axes == 0 || points.columns.len() > MAX_MATRIX_AXES {
        return Vec::new();
    }
    let gaussian = |component: Component| Gaussian {
        mean: component.mean.slice(s![..axes]).to_vec(),
        covariance: component.spread.matrix().slice_move(s![..axes, ..axes]),
    };
    model.outlines(true).map(gaussian).collect()
}
