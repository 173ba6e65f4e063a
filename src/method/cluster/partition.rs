//! One run of the chosen method: the candidates that it compared, and the one that it chose.

use ndarray::{Array2, ArrayView2, CowArray, Ix2};
use rayon::prelude::*;

use super::{
    ClusterParams, Covariance, KRange, Method, Mixture, dbscan,
    elbow::WcssByK,
    kmeans::{self, KMeans},
    mixture::{Fit, Search},
    params::MAX_CLUSTERS,
    points::distinct,
    silhouette::{self, SilhouetteSample},
    some_rows,
    summary::{certain, members, rows_of, wcss},
};
use crate::{Error, Progress, Result, data::wording::count, kernel::cluster::Tiles};

/// One division of the samples that was considered.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// The number of clusters.
    pub k: usize,
    /// A mixture's covariance.
    pub covariance: Option<Covariance>,
    /// A mixture's log-likelihood; NaN for other methods, as are `bic` and `icl`.
    pub log_likelihood: f64,
    /// -2 log-likelihood + parameters × ln n. Lower is better.
    pub bic: f64,
    /// BIC - 2 Σ ln(highest membership).
    pub icl: f64,
    /// The within-cluster sum of squares.
    pub wcss: f64,
    /// The mean silhouette; NaN for one cluster.
    pub silhouette: f64,
    /// Whether it was the one chosen.
    pub chosen: bool,
}

impl Candidate {
    fn new(k: usize, chosen: bool) -> Self {
        let [log_likelihood, bic, icl, wcss, silhouette] = [f64::NAN; 5];
        Self { k, covariance: None, log_likelihood, bic, icl, wcss, silhouette, chosen }
    }
}

/// The chosen components, in no particular order.
pub(super) struct Partition {
    pub mixture: Mixture,
    pub memberships: Array2<f64>,
    /// The points that DBSCAN left out.
    pub noise: Option<Vec<bool>>,
    pub converged: bool,
    /// The parameters with every choice filled in, which would find these clusters with no search.
    pub settled: ClusterParams,
    /// The divisions that were compared, still without sums of squares and silhouettes.
    pub tried: Vec<(Candidate, Tried)>,
}

/// What labels the samples of a candidate.
pub(super) enum Tried {
    Mixture(Mixture),
    Labels(Vec<usize>),
}

/// The chosen method, set up for some points.
pub(super) struct Clusterer<'a> {
    pub params: &'a ClusterParams,
    pub points: ArrayView2<'a, f64>,
    /// The rows on which K is chosen.
    sample: CowArray<'a, f64, Ix2>,
    range: Option<KRange>,
    distinct: usize,
    seed: u64,
}

impl<'a> Clusterer<'a> {
    pub fn new(params: &'a ClusterParams, points: ArrayView2<'a, f64>, seed: u64) -> Result<Self> {
        let enough = params.k.map_or(MAX_CLUSTERS, |range| range.most + 2);
        let mut different = distinct(points, enough);
        if let Some(KRange { least, .. }) = params.k.filter(|range| range.least > different) {
            let (all, different) = (count(points.nrows(), "sample"), count(different, "different point"));
            return Err(Error::Unsuitable(format!(
                "{least} clusters cannot be made of {all} at {different}; lower -k"
            )));
        }
        let range = params.k.map(|range| KRange { most: range.most.min(different), ..range });
        let wanted = params.search_samples.max(range.map_or(0, |range| 50 * range.most));
        let mut sample = CowArray::from(points);
        if points.nrows() > wanted {
            let fewer = rows_of(points, &some_rows(points.nrows(), wanted, seed));
            let kept = distinct(fewer.view(), enough);
            if range.is_none_or(|range| kept >= range.most) {
                (sample, different) = (fewer.into(), kept);
            }
        }
        Ok(Self { params, points, sample, range, distinct: different, seed })
    }

    /// The points that the candidates describe: all of them, unless K is searched without limit.
    pub fn compared(&self) -> ArrayView2<'_, f64> {
        let whole = self.range.is_some() || self.params.method == Method::Dbscan;
        if whole { self.points.view() } else { self.sample.view() }
    }

    pub fn silhouette_sample(&self, points: ArrayView2<f64>) -> SilhouetteSample {
        SilhouetteSample::new(points, some_rows(points.nrows(), silhouette::MAX_SAMPLES, self.seed))
    }
    /// `min_size` is the fewest points that a mixture's component should have.
    pub fn run(&self, min_size: usize, progress: &dyn Progress) -> Result<Partition> {
        match self.params.method {
            Method::Gmm => Ok(self.mixture(min_size, progress)),
            Method::Kmeans => Ok(self.kmeans(progress)),
            Method::Dbscan => self.dbscan(),
        }
    }

    /// Measures the candidates of a run. `sampled` is a silhouette sample of [`Self::compared`].
    pub fn describe(&self, tried: Vec<(Candidate, Tried)>, sampled: &SilhouetteSample) -> Vec<Candidate> {
        let tiles = Tiles::new(self.compared());
        let describe = |(candidate, tried): (Candidate, Tried)| {
            let labels = match tried {
                Tried::Mixture(mixture) => mixture.labels(&tiles),
                Tried::Labels(labels) => labels,
            };
            let silhouette = sampled.by_labels(&labels, candidate.k).mean();
            Candidate { wcss: wcss(self.compared(), &labels, candidate.k), silhouette, ..candidate }
        };
        tried.into_par_iter().map(describe).collect()
    }

    fn mixture(&self, min_size: usize, progress: &dyn Progress) -> Partition {
        let search = Search {
            params: self.params,
            range: self.range,
            distinct: self.distinct,
            min_size,
            seed: self.seed,
        };
        let fits = search.run(self.points, self.sample.view(), progress);
        let best = Fit::best(&fits, self.params.criterion).expect("one fit at least");
        let candidate = |fit: &Fit| {
            let &Fit { ref mixture, covariance, log_likelihood, bic, icl, .. } = fit;
            let plain = Candidate::new(mixture.k(), std::ptr::eq(fit, best));
            (
                Candidate { covariance: Some(covariance), log_likelihood, bic, icl, ..plain },
                Tried::Mixture(mixture.clone()),
            )
        };
        let tried = fits.iter().filter(|fit| fit.sound || self.range.is_some()).map(candidate).collect();
        let on_sample = self.compared().nrows() < self.points.nrows();
        let best = if on_sample { search.extended(best.clone(), self.points) } else { best.clone() };
        let (k, tails) = (Some(KRange::only(best.mixture.k())), Some(self.params.tails()));
        let settled = ClusterParams { k, covariance: Some(best.covariance), tails, ..self.params.clone() };
        let Fit { mixture, converged, .. } = best;
        let memberships = mixture.responsibilities(self.points);
        Partition { mixture, memberships, noise: None, converged, settled, tried }
    }

    fn kmeans(&self, progress: &dyn Progress) -> Partition {
        let (compared, &ClusterParams { restarts, max_iterations, .. }) = (self.compared(), self.params);
        let tiles = Tiles::new(compared);
        // Beyond two samples a cluster, the sum of squares falls only for want of samples.
        let open = KRange { least: 1, most: self.distinct.min(tiles.points() / 2 + 1) };
        let KRange { least, most } = self.range.unwrap_or(open);
        let total = wcss(compared, &vec![0; tiles.points()], 1);
        let mut curve =
            WcssByK { total, min_k: least, sums: Vec::new(), axes: tiles.axes(), points: tiles.points() };
        let mut fits: Vec<KMeans> = Vec::new();
        progress.start(self.range.map_or(0, |_| (most + 1 - least) as u64));
        while least + fits.len() <= most && (self.range.is_some() || curve.is_open()) {
            let next = least + fits.len();
            let last = if self.range.is_some() { most } else { most.min(next + 3) };
            let batch = (next..last + 1).into_par_iter().with_max_len(1);
            let fit = |k| kmeans::best(&tiles, k, restarts, max_iterations, self.seed);
            fits.par_extend(batch.map(fit).inspect(|_| progress.advance(1)));
            curve.sums = fits.iter().map(|fit| fit.wcss).collect();
        }
        let k = curve.elbow();
        let candidate =
            |(fit, own): (&KMeans, usize)| (Candidate::new(own, own == k), Tried::Labels(fit.labels()));
        let tried = fits.iter().zip(least..).map(candidate).collect();
        let mut best = fits.swap_remove(k - least);
        if tiles.points() < self.points.nrows() {
            let all = Tiles::new(self.points);
            best = KMeans::at(best.centres, all.points()).iterated(&all, max_iterations, 0.0);
        }
        let settled = ClusterParams { k: Some(KRange::only(k)), ..self.params.clone() };
        Partition { converged: best.converged, ..self.of_labels(&best.labels(), settled, tried) }
    }

    fn dbscan(&self) -> Result<Partition> {
        let radius = self.params.eps.unwrap_or_else(|| dbscan::radius(self.points, self.params.min_points));
        let (labels, noise) = dbscan::labels(self.points, radius, self.params.min_points)?;
        let k = labels.iter().max().map_or(1, |last| last + 1);
        let tried = vec![(Candidate::new(k, true), Tried::Labels(labels.clone()))];
        let settled = ClusterParams { eps: Some(radius), ..self.params.clone() };
        Ok(Partition { noise: Some(noise), ..self.of_labels(&labels, settled, tried) })
    }

    /// Clusters with sharp borders, each described by a Gaussian.
    fn of_labels(
        &self,
        labels: &[usize],
        settled: ClusterParams,
        tried: Vec<(Candidate, Tried)>,
    ) -> Partition {
        let k = labels.iter().max().map_or(1, |last| last + 1);
        let covariance = if self.points.ncols() <= 64 { Covariance::Full } else { Covariance::Diagonal };
        let mixture = Mixture::of_groups(self.points, &members(labels, k), covariance);
        let memberships = certain(labels, k);
        Partition { mixture, memberships, noise: None, converged: true, settled, tried }
    }
}
