//! How well each cluster is found again in a part of the samples (Hennig 2007).

use rayon::prelude::*;

use super::{
    Analysis, ClusterParams, CrossTable, Method, Points,
    division::{Division, PAIR},
    some_rows,
    summary::rows_of,
};
use crate::{Progress, Silent, data::stats::mean};

/// Each cluster's mean Jaccard index with its best match, over fresh fits to 80% of the samples.
pub(super) fn stability(
    analysis: &Analysis,
    points: &Points,
    resamples: usize,
    seed: u64,
    progress: &dyn Progress,
) -> Vec<f64> {
    progress.start(resamples as u64);
    let resample = |number: usize| jaccards(analysis, points, seed.wrapping_add(1 + number as u64));
    let all = (0..resamples).into_par_iter().with_max_len(1).map(resample).inspect(|_| progress.advance(1));
    let all: Vec<Vec<Option<f64>>> = all.collect();
    let clusters = 0..analysis.clustering.k;
    clusters.map(|cluster| mean(all.iter().filter_map(|jaccards| jaccards[cluster]))).collect()
}

fn jaccards(analysis: &Analysis, points: &Points, seed: u64) -> Vec<Option<f64>> {
    let (n, k, settled) = (points.samples.len(), analysis.clustering.k, &analysis.settled);
    // DBSCAN's radius holds only at the density that it was chosen for.
    let most = if settled.method == Method::Dbscan { n } else { settled.search_samples };
    let rows = some_rows(n, (n * 4).div_ceil(5).min(most), seed);
    let values = rows_of(points.values.view(), &rows);
    let params = match settled.method {
        Method::Gmm => ClusterParams { restarts: 1, max_iterations: 5, ..settled.clone() },
        _ => settled.clone(),
    };
    // A resample that cannot be clustered has found none of the clusters.
    let Ok(mut found) = Division::new(&params, values.view(), PAIR, seed, &Silent) else {
        return vec![Some(0.0); k];
    }; // Like the other axes, a component's own PCs are held fixed.
    let parts: Vec<usize> = analysis.parts.iter().map(|part| part.unwrap_or(0)).collect();
    let most_parts = parts.iter().max().map_or(1, |last| last + 1);
    if k < analysis.model.mixture.k() {
        found.clusters = found.borders.joined(1.0, parts.iter().filter(|&&part| part == 0).count());
    }
    let clusters = rows.iter().map(|&row| analysis.clustering.labels[row]);
    let pairs =
        clusters.zip(found.labels()).map(|(cluster, label)| (cluster, label * most_parts + parts[cluster]));
    CrossTable::new((k, found.k() * most_parts), pairs).best_jaccards()
}
