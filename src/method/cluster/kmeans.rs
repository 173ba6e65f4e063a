//! k-means by Lloyd's algorithm (Lloyd 1982), from greedy k-means++ centres (Arthur and
//! Vassilvitskii 2007).

use ndarray::{Array1, Array2, Axis};
use rand::Rng;
use rayon::prelude::*;

use super::{
    summary::{members, ward_cost},
    task_rng,
};
use crate::{
    kernel::{
        Width,
        cluster::{LANES, Lanes, Tiles, approach, reassign},
    },
    method::kmeans::Lloyd,
};

/// Every start runs until a step gains less than this share of the sum of squares; the best then
/// runs until no point moves.
const TRIAL_TOLERANCE: f64 = 2e-5;
const UNASSIGNED: u32 = u32::MAX;

/// Points divided among centres.
#[derive(Clone, Debug)]
pub(super) struct KMeans {
    /// Clusters × axes: the mean of each cluster.
    pub centres: Array2<f64>,
    /// The within-cluster sum of squares.
    pub wcss: f64,
    pub converged: bool,
    labels: Vec<u32>,
    sums: Array2<f64>,
    sizes: Array1<f64>,
}

/// The best of `restarts` starts, improved by moving centres. There must be `k` different points.
pub(super) fn best(tiles: &Tiles, k: usize, restarts: usize, iterations: usize, seed: u64) -> KMeans {
    let starts = (0..if k == 1 { 1 } else { restarts }).into_par_iter().with_max_len(1);
    let trials = starts.map(|number| (start(tiles, k, iterations, &mut task_rng(seed, [k, number])), number));
    let (mut best, _) =
        trials.min_by(|a, b| a.0.wcss.total_cmp(&b.0.wcss).then(a.1.cmp(&b.1))).expect("one start");
    for round in 0..k {
        let Some(centres) = best.relocated(tiles, &mut task_rng(seed, [k, restarts + round])) else { break };
        let trial = KMeans::at(centres, tiles.points()).iterated(tiles, iterations, TRIAL_TOLERANCE);
        if trial.wcss >= best.wcss * (1.0 - TRIAL_TOLERANCE) {
            break;
        }
        best = trial;
    }
    best.iterated(tiles, iterations, 0.0)
}

/// One start, roughly converged.
pub(super) fn start(tiles: &Tiles, k: usize, iterations: usize, rng: &mut impl Rng) -> KMeans {
    KMeans::at(plus_plus(tiles, k, rng), tiles.points()).iterated(tiles, iterations, TRIAL_TOLERANCE)
}

/// Each new centre is the best of a few points drawn in proportion to their squared distance from
/// the centres so far.
fn plus_plus(tiles: &Tiles, k: usize, rng: &mut impl Rng) -> Array2<f64> {
    let mut distances = vec![Lanes::splat(f64::MAX); tiles.count()];
    let (mut trial, mut kept) = (distances.clone(), distances.clone());
    let mut centres = Array2::zeros((k, tiles.axes()));
    for (number, mut centre) in centres.rows_mut().into_iter().enumerate() {
        let candidates = match number {
            0 => vec![rng.gen_range(0..tiles.points())],
            _ => draw(&distances, 2 + (k as f64).ln() as usize, rng),
        };
        let mut least = f64::INFINITY;
        for candidate in candidates {
            let point: Vec<f64> = tiles.point(candidate).collect();
            let total = approach(Width::widest(), tiles, &point, &distances, &mut trial);
            if total < least {
                least = total;
                centre.assign(&Array1::from(point));
                std::mem::swap(&mut trial, &mut kept);
            }
        }
        std::mem::swap(&mut distances, &mut kept);
    }
    centres
}

/// Draws points in proportion to `weights`: first a tile, then a lane.
fn draw(weights: &[Lanes], count: usize, rng: &mut impl Rng) -> Vec<usize> {
    use rand::distributions::WeightedIndex;
    let total = |lanes: &Lanes| ndarray::aview1(&lanes.0).sum();
    let Ok(tiles) = WeightedIndex::new(weights.iter().map(total)) else { return vec![0] };
    let mut point = || {
        let tile = rng.sample(&tiles);
        tile * LANES + WeightedIndex::new(weights[tile].0).map_or(0, |lanes| rng.sample(lanes))
    };
    (0..count).map(|_| point()).collect()
}

impl KMeans {
    pub fn at(centres: Array2<f64>, points: usize) -> Self {
        Self {
            wcss: f64::INFINITY,
            converged: false,
            labels: vec![UNASSIGNED; points],
            sums: Array2::zeros(centres.dim()),
            sizes: Array1::zeros(centres.nrows()),
            centres,
        }
    }

    pub fn labels(&self) -> Vec<usize> {
        self.labels.iter().map(|&label| label as usize).collect()
    }

    /// Lloyd's steps, until no point moves or a step gains no more than `tolerance` of the sum of
    /// squares. Every true step lowers that sum, so this also ends a cycle caused by rounding.
    pub fn iterated(mut self, tiles: &Tiles, iterations: usize, tolerance: f64) -> Self {
        Run { fit: &mut self, tiles, tolerance, moved: Vec::new() }.iterate(iterations);
        self
    }

    /// The centres after the move that Lloyd's steps cannot make: two clusters merge so that a third
    /// can be cut in two. It takes the move with the greatest expected fall in the sum of squares.
    fn relocated(&self, tiles: &Tiles, rng: &mut impl Rng) -> Option<Array2<f64>> {
        let k = Some(self.sizes.len()).filter(|&k| k > 2)?;
        let cut = |group: &Vec<usize>| {
            let halves = (group.len() > 1).then(|| start(&tiles.select(group), 2, 30, rng))?;
            Some((halves.merge_cost(0, 1), halves.centres))
        };
        let cuts: Vec<_> = members(&self.labels(), k).iter().map(cut).collect();
        let mut ranked: Vec<_> =
            (0..k).zip(&cuts).filter_map(|(cluster, cut)| Some((cluster, cut.as_ref()?))).collect();
        ranked.sort_by(|a, b| b.1.0.total_cmp(&a.1.0));
        let moves = (0..k).flat_map(|b| (0..b).map(move |a| (a, b))).filter_map(|(a, b)| {
            let &(cut, (gain, halves)) = ranked.iter().find(|(cut, _)| ![a, b].contains(cut))?;
            Some((gain - self.merge_cost(a, b), [a, b, cut], halves))
        });
        let (_, [a, b, cut], halves) = moves.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let mut centres = self.centres.clone();
        let merged = (&self.sums.row(a) + &self.sums.row(b)) / (self.sizes[a] + self.sizes[b]);
        centres.row_mut(a).assign(&merged);
        centres.row_mut(b).assign(&halves.row(0));
        centres.row_mut(cut).assign(&halves.row(1));
        Some(centres)
    }

    fn merge_cost(&self, a: usize, b: usize) -> f64 {
        ward_cost([a, b].map(|cluster| (self.centres.row(cluster), self.sizes[cluster])))
    }

    /// Only the points that move touch the sums, and late in a run they are few.
    fn transfer(&mut self, tiles: &Tiles, point: usize, from: u32, to: u32) {
        let sums = self.sums.as_slice_mut().expect("sums are in standard layout");
        for (label, sign) in [(from, -1.0), (to, 1.0)] {
            if label != UNASSIGNED {
                let sums = &mut sums[label as usize * tiles.axes()..];
                sums.iter_mut().zip(tiles.point(point)).for_each(|(sum, x)| *sum += sign * x);
                self.sizes[label as usize] += sign;
            }
        }
    }
}

/// A fit while Lloyd's steps improve it.
struct Run<'a> {
    fit: &'a mut KMeans,
    tiles: &'a Tiles,
    tolerance: f64,
    /// Scratch space: a point, its old cluster and its new one.
    moved: Vec<(usize, u32, u32)>,
}

impl Lloyd for Run<'_> {
    fn assign(&mut self) {
        let Self { fit, tiles, tolerance, moved } = self;
        let centres = fit.centres.as_slice().expect("centres are in standard layout");
        let wcss = reassign(Width::widest(), tiles, centres, &mut fit.labels, moved);
        fit.converged = moved.is_empty() || wcss >= fit.wcss * (1.0 - *tolerance);
        fit.wcss = wcss;
        moved.drain(..).for_each(|(point, from, to)| fit.transfer(tiles, point, from, to));
    }

    fn sizes(&self) -> &[f64] {
        self.fit.sizes.as_slice().expect("sizes are contiguous")
    }

    fn assignments(&self) -> impl Iterator<Item = (usize, f64)> {
        self.fit.labels().into_iter().enumerate().map(|(point, label)| {
            let pairs = self.tiles.point(point).zip(self.fit.centres.row(label));
            (label, pairs.map(|(x, centre)| (x - centre).powi(2)).sum())
        })
    }

    fn move_point(&mut self, point: usize, to: usize) {
        let from = std::mem::replace(&mut self.fit.labels[point], to as u32);
        self.fit.transfer(self.tiles, point, from, to as u32);
    }

    fn update_centres(&mut self) -> bool {
        self.fit.centres = &self.fit.sums / &self.fit.sizes.view().insert_axis(Axis(1));
        self.fit.converged
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_centre_that_attracts_nothing_takes_the_farthest_point() {
        let tiles = Tiles::new(array![[0.0], [1.0], [10.0]].view());
        let fit = KMeans::at(array![[0.0], [99.0]], 3).iterated(&tiles, 10, 0.0);
        assert_eq!((fit.labels(), fit.wcss, fit.converged), (vec![0, 0, 1], 0.5, true));
    }
}
