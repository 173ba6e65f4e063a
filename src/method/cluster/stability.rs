//! How well each cluster is found again in a part of the samples (Hennig 2007).

use ndarray::ArrayView2;
use rayon::prelude::*;

use super::{
    ClusterParams, CrossTable, Method,
    partition::Job,
    some_rows,
    summary::{most_probable, rows_of},
};
use crate::{Progress, Silent};

/// Clusters and the parameters that found them.
pub(super) struct Resampling<'a> {
    pub settled: &'a ClusterParams,
    pub points: ArrayView2<'a, f64>,
    pub labels: &'a [usize],
    /// Each sample's part of its component, as the component's own PCs divide it. Like the other
    /// axes, those are held fixed.
    pub parts: &'a [usize],
    pub k: usize,
}

impl Resampling<'_> {
    /// Each cluster's mean Jaccard index with its best match, over fresh fits to 80% of the samples.
    pub fn stability(&self, resamples: usize, seed: u64, progress: &dyn Progress) -> Vec<f64> {
        progress.start(resamples as u64);
        let resample = |number: usize| self.jaccards(seed.wrapping_add(1 + number as u64));
        let all =
            (0..resamples).into_par_iter().with_max_len(1).map(resample).inspect(|_| progress.advance(1));
        let all: Vec<Vec<Option<f64>>> = all.collect();
        let mean = |cluster: usize| {
            let seen = all.iter().filter_map(|jaccards| jaccards[cluster]);
            seen.clone().sum::<f64>() / seen.count() as f64
        };
        (0..self.k).map(mean).collect()
    }

    fn jaccards(&self, seed: u64) -> Vec<Option<f64>> {
        let (n, is_mixture) = (self.points.nrows(), self.settled.method == Method::Gmm);
        // DBSCAN's radius holds only at the density that it was chosen for.
        let most = if self.settled.method == Method::Dbscan { n } else { self.settled.search_samples };
        let rows = some_rows(n, (n * 4).div_ceil(5).min(most), seed);
        let points = rows_of(self.points, &rows);
        let restarts = if is_mixture { 1 } else { self.settled.restarts };
        let params = ClusterParams { restarts, ..self.settled.clone() };
        let found = Job::new(&params, points.view(), seed).and_then(|job| job.run(None, &Silent));
        // A resample that cannot be clustered has found none of the clusters.
        let Ok(found) = found else { return vec![Some(0.0); self.k] };
        let parts = self.parts.iter().max().map_or(1, |last| last + 1);
        let labels = most_probable(found.memberships.view());
        let pairs =
            rows.iter().zip(labels).map(|(&row, label)| (self.labels[row], label * parts + self.parts[row]));
        CrossTable::new((self.k, found.mixture.k() * parts), pairs).best_jaccards()
    }
}
