//! DBSCAN (Ester et al. 1996), through linfa.

use linfa::traits::Transformer;
use linfa_clustering::Dbscan;
use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

use super::{neighbours::nearest, params::MAX_CLUSTERS};
use crate::{
    Error, Result,
    kernel::{
        Width,
        cluster::{Tiles, reassign},
    },
};

/// The knee of the sorted distances to the `min_points`-th point (Schubert et al. 2017): where they
/// fall farthest below the line from the least to the greatest. At most a fifth lie beyond it,
/// lest a cluster that is only sparser than another become noise.
pub(super) fn radius(points: ArrayView2<f64>, min_points: usize) -> f64 {
    let distances = nearest(points, min_points - 1).into_iter().filter_map(|found| found.last().copied());
    let mut distances: Vec<f64> = distances.map(|neighbour| neighbour.squared_distance.sqrt()).collect();
    distances.sort_by(f64::total_cmp);
    let slope = (distances[distances.len() - 1] - distances[0]) / distances.len() as f64;
    let below = |&rank: &usize| slope * rank as f64 - distances[rank];
    let knee =
        (distances.len() * 4 / 5..distances.len()).max_by(|a, b| below(a).total_cmp(&below(b))).unwrap_or(0);
    // Distances that never rise far above the knee show no noise to leave out.
    let farthest = distances[distances.len() - 1];
    let radius = if farthest < 1.25 * distances[knee] { farthest } else { distances[knee] };
    // Just beyond that neighbour, and above 0 where points coincide.
    (radius * (1.0 + 1e-9)).max(1e-150)
}

/// Each point's cluster, and whether it is noise. Noise takes the cluster of the nearest other point.
pub(super) fn labels(
    points: ArrayView2<f64>,
    radius: f64,
    min_points: usize,
) -> Result<(Vec<usize>, Vec<bool>)> {
    let found = Dbscan::params(min_points).tolerance(radius).transform(&points.as_standard_layout());
    let found = found.map_err(|error| Error::Usage(error.to_string()))?;
    let (clustered, noise): (Vec<usize>, Vec<usize>) =
        (0..found.len()).partition(|&row| found[row].is_some());
    let problem = match found.iter().flatten().max() {
        None => Some("no cluster; raise --eps or lower --min-points"),
        Some(&last) => (last >= MAX_CLUSTERS).then_some("over 1,000 clusters; raise --eps or --min-points"),
    };
    if let Some(problem) = problem {
        return Err(Error::Unsuitable(format!("with a radius of {radius:.3e}, DBSCAN found {problem}")));
    }
    let anchors: Vec<f64> = points.select(Axis(0), &clustered).iter().copied().collect();
    let nearest_anchors = |rows: &[usize]| {
        let mut nearest = vec![0; rows.len()];
        reassign(Width::widest(), &Tiles::of_rows(points, rows), &anchors, &mut nearest, &mut Vec::new());
        nearest
    };
    let mut labels: Vec<usize> = found.iter().map(|label| label.unwrap_or(0)).collect();
    for (&row, anchor) in
        noise.iter().zip(noise.par_chunks(64).flat_map_iter(nearest_anchors).collect::<Vec<u32>>())
    {
        labels[row] = labels[clustered[anchor as usize]];
    }
    Ok((labels, found.iter().map(Option::is_none).collect()))
}
