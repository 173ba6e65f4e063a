//! How well each cluster is found again in a part of the samples (Hennig 2007).

use rayon::prelude::*;

use super::{
    Analysis, ClusterParams, CrossTable, Method, Points,
    partition::Clusterer,
    some_rows,
    summary::{most_probable, rows_of},
};
use crate::{Progress, Silent, data::stats::mean};

/// Each cluster's mean Jaccard index with its best match, over fresh fits to 80% of the samples.
///
/// `parts` says which part of a divided component each cluster is. Like the other axes, a
/// component's own PCs are held fixed.
pub(super) fn stability(
    analysis: &Analysis,
    points: &Points,
    parts: &[Option<usize>],
    resamples: usize,
    seed: u64,
    progress: &dyn Progress,
) -> Vec<f64> {
    progress.start(resamples as u64);
    let resample = |number: usize| jaccards(analysis, points, parts, seed.wrapping_add(1 + number as u64));
    let all = (0..resamples).into_par_iter().with_max_len(1).map(resample).inspect(|_| progress.advance(1));
    let all: Vec<Vec<Option<f64>>> = all.collect();
    (0..parts.len()).map(|cluster| mean(all.iter().filter_map(|jaccards| jaccards[cluster]))).collect()
}

fn jaccards(analysis: &Analysis, points: &Points, parts: &[Option<usize>], seed: u64) -> Vec<Option<f64>> {
    let (n, settled) = (points.samples.len(), &analysis.settled);
    // DBSCAN's radius holds only at the density that it was chosen for.
    let most = if settled.method == Method::Dbscan { n } else { settled.search_samples };
    let rows = some_rows(n, (n * 4).div_ceil(5).min(most), seed);
    let values = rows_of(points.values.view(), &rows);
    let params = match settled.method {
        Method::Gmm => ClusterParams { restarts: 1, max_iterations: 5, ..settled.clone() },
        _ => settled.clone(),
    };
    let found =
        Clusterer::new(&params, values.view(), seed).and_then(|clusterer| clusterer.run(None, &Silent));
    // A resample that cannot be clustered has found none of the clusters.
    let Ok(found) = found else { return vec![Some(0.0); parts.len()] };
    let most_parts = parts.iter().flatten().max().map_or(1, |last| last + 1);
    let pairs = rows.iter().zip(most_probable(found.memberships.view())).map(|(&row, label)| {
        let cluster = analysis.clustering.labels[row];
        (cluster, label * most_parts + parts[cluster].unwrap_or(0))
    });
    CrossTable::new((parts.len(), found.mixture.k() * most_parts), pairs).best_jaccards()
}
