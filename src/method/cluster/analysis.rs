//! From points to described clusters.

use ndarray::{Array2, s};

use super::{
    Candidate, ClusterModel, ClusterParams, Component, KRange, Method, Mixture, Points,
    gaps::{is_continuum, touching},
    partition::{Clusterer, Partition},
    review::{divide, join},
    silhouette::SilhouetteSample,
    stability::stability,
    summary::{members, most_probable},
};
use crate::{
    Error, Memory, Progress, Result,
    data::{Clustering, Gaussian, Genotypes, SpillPolicy, pick},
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
    /// The parameters with every choice filled in. Its `k` counts components after any were joined,
    /// and before any was divided.
    pub settled: ClusterParams,
    /// The divisions that were considered.
    pub candidates: Vec<Candidate>,
    /// The number of samples on which they were compared.
    pub compared: usize,
    /// Whether the chosen fit converged within the iteration limit.
    pub converged: bool,
    /// For each cluster, whether it was told from another only on the PCs of their own genotypes.
    pub local: Vec<bool>,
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
    /// Clusters `points`. With the `genotypes` of the same samples, and K left open, each component
    /// of a mixture is also searched for populations within it.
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
        if points.fitted.len() < points.samples.len() {
            let genotypes = genotypes.filter(|all| all.samples() == points.samples && !all.is_streamed());
            let genotypes = genotypes
                .map(|all| all.select_samples(&points.fitted, SpillPolicy::unlimited()))
                .transpose()?;
            return Ok(self
                .cluster(&points.fitted_only(), genotypes.as_ref(), seed, memory, progress)?
                .with_placed(points));
        }
        let is_open = self.k.is_none() && self.method != Method::Dbscan;
        let k = if is_open && points.informative == Some(0) { Some(KRange::only(1)) } else { self.k };
        let params = Self { k, ..self.clone() };
        let clusterer = Clusterer::new(&params, points.values.view(), seed)?;
        let sampled = clusterer.silhouette_sample(clusterer.compared());
        let mut partition = clusterer.run(Some(&sampled), progress)?;

        let (n, axes) = points.values.dim();
        let searches = k.is_none() && self.method == Method::Gmm;
        // Every axis adds to the price of a component, and a few samples cannot pay for many.
        if searches && partition.mixture.k() == 1 && points.informative.is_some() && axes > 1 && n < 10 * axes
        {
            return self.cluster(&points.leading(axes / 2), genotypes, seed, memory, progress);
        }
        let parts = match genotypes
            .filter(|all| searches && !self.no_substructure && all.samples() == points.samples)
        {
            Some(genotypes) => {
                join(&mut partition, points, genotypes);
                divide(&mut partition, points, genotypes)
            }
            None => vec![None; partition.mixture.k()],
        };
        let parts = pick(&parts, &by_size(&mut partition));
        let compared = clusterer.compared().nrows();
        let sampled = if compared == n { sampled } else { clusterer.silhouette_sample(points.values.view()) };
        let mut analysis = describe(partition, points, &sampled, &parts, compared);
        if let Some(resamples) = self.stability.filter(|&resamples| resamples > 0 && parts.len() > 1) {
            analysis.stability = Some(stability(&analysis, points, &parts, resamples, seed, progress));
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

fn describe(
    partition: Partition,
    points: &Points,
    sampled: &SilhouetteSample,
    parts: &[Option<usize>],
    compared: usize,
) -> Analysis {
    let Partition { mixture, memberships, noise, converged, settled, candidates } = partition;
    let (k, labels, values) = (mixture.k(), most_probable(memberships.view()), points.values.view());
    let (groups, distances) = (members(&labels, k), sampled.by_labels(&labels, k));
    let silhouettes = distances.by_cluster();
    // DBSCAN's clusters end at gaps, though not ones that a line between their means need cross.
    let touching = if settled.method == Method::Dbscan { Vec::new() } else { touching(values, &groups) };
    let is_continuum = is_continuum(&touching, k);
    let sizes: Vec<usize> = groups.iter().map(Vec::len).collect();
    let model = ClusterModel {
        space: points.space.as_ref().map(|space| space.id.to_string()),
        mixture,
        columns: points.columns.clone(),
        nearest_mean: settled.method == Method::Kmeans,
        samples: labels.len(),
    };
    let clustering = Clustering {
        samples: points.samples.clone(),
        k,
        labels,
        memberships,
        outliers: noise.unwrap_or_else(|| model.assign_tiles(&Tiles::new(values)).outliers),
        coarse: if is_continuum { None } else { distances.coarse_level(model.means(), &sizes) },
        space: points.space.clone(),
        gaussians: if settled.method == Method::Gmm { gaussians(&model.mixture, points) } else { Vec::new() },
        model: model.to_archive(),
    };
    let local = parts.iter().map(Option::is_some).collect();
    Analysis {
        clustering,
        model,
        settled,
        candidates,
        compared,
        converged,
        local,
        silhouettes,
        stability: None,
        touching,
        is_continuum,
    }
}

/// Puts the largest cluster first, and returns the old number of each.
fn by_size(Partition { mixture, memberships, .. }: &mut Partition) -> Vec<usize> {
    let groups = members(&most_probable(memberships.view()), mixture.k());
    let order = crate::data::labels::largest_first(&groups);
    mixture.components = pick(&mixture.components, &order);
    *memberships = Array2::from_shape_fn(memberships.dim(), |(sample, k)| memberships[[sample, order[k]]]);
    order
}

/// The components on the leading axes, as far as none of those was left out.
fn gaussians(mixture: &Mixture, points: &Points) -> Vec<Gaussian> {
    let axes = points.columns.iter().enumerate().take_while(|(axis, column)| axis == *column).count();
    if axes == 0 || points.columns.len() > MAX_MATRIX_AXES {
        return Vec::new();
    }
    let gaussian = |component: &Component| Gaussian {
        mean: component.mean.slice(s![..axes]).to_vec(),
        covariance: component.spread.matrix().slice_move(s![..axes, ..axes]),
    };
    mixture.components.iter().map(gaussian).collect()
}
