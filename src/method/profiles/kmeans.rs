//! k-means and k-medians under any metric and with missing cells, as in Cluster 3.0.

use ndarray::{Array2, ArrayView2, Axis};
use rand::{Rng, SeedableRng, distributions::WeightedIndex};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::{Metric, Profiles, profile_metric::ProfileMetric};
use crate::{
    Error, Progress, Result,
    data::{
        labels::{group_sums, members, renumbered},
        stats::median,
    },
    method::{kmeans::Lloyd, prepare::table::Centre},
};

/// Means need not lower a distance such as Spearman's, so a run may never converge.
const MAX_ITERATIONS: usize = 100;

impl Profiles {
    /// Each profile's group, from 0 and largest first, in the best of `runs` runs: the one with the
    /// least total distance to the groups' centres. No group is empty.
    pub fn k_means(
        &self,
        k: usize,
        metric: Metric,
        centre: Centre,
        runs: usize,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Vec<usize>> {
        let rows = self.len();
        if !(1..=rows).contains(&k) {
            return Err(Error::Data(format!("k-means cannot make {k} groups of {rows} rows; ask for fewer")));
        }
        let prepared = self.prepare(if metric == Metric::Euclidean { Metric::MeanSquared } else { metric });
        progress.start(runs as u64);
        let mut seeds = Xoshiro256PlusPlus::seed_from_u64(seed);
        let seeds: Vec<u64> = (0..runs.max(1)).map(|_| seeds.r#gen()).collect();
        let run = |seed: u64| {
            let centres = self.plus_plus(&prepared, k, &mut Xoshiro256PlusPlus::seed_from_u64(seed));
            let (labels, previous, distances, sizes) = Default::default();
            let mut run = Run {
                profiles: self,
                prepared: &prepared,
                centre,
                centres,
                labels,
                previous,
                distances,
                sizes,
            };
            run.iterate(MAX_ITERATIONS);
            progress.advance(1);
            (run.distances.iter().filter(|d| d.is_finite()).map(|&d| f64::from(d)).sum::<f64>(), run.labels)
        };
        let best =
            seeds.into_par_iter().map(run).min_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
        Ok(renumbered(&best.map_or_else(Vec::new, |(_, labels)| labels), k))
    }

    /// `k` profiles, each drawn in proportion to its distance from those before (k-means++).
    pub(super) fn plus_plus(&self, prepared: &ProfileMetric, k: usize, rng: &mut impl Rng) -> Array2<f64> {
        let mut chosen = vec![rng.gen_range(0..self.len())];
        let mut gaps = vec![f32::INFINITY; self.len()];
        while chosen.len() < k {
            let distances = prepared.all(self.row(chosen[chosen.len() - 1]));
            gaps.iter_mut().zip(distances).for_each(|(gap, distance)| *gap = gap.min(distance));
            let weights = gaps.iter().map(|&gap| if gap.is_finite() { f64::from(gap) } else { 0.0 });
            let drawn = WeightedIndex::new(weights).map(|weights| rng.sample(weights));
            chosen.push(drawn.unwrap_or_else(|_| rng.gen_range(0..self.len())));
        }
        self.values.select(Axis(0), &chosen)
    }
}

/// One run, from one set of starting centres.
struct Run<'a> {
    profiles: &'a Profiles,
    prepared: &'a ProfileMetric<'a>,
    centre: Centre,
    centres: Array2<f64>,
    labels: Vec<usize>,
    /// The labels of the step before.
    previous: Vec<usize>,
    distances: Vec<f32>,
    sizes: Vec<f64>,
}

impl Lloyd for Run<'_> {
    fn assign(&mut self) {
        self.previous = std::mem::take(&mut self.labels);
        (self.labels, self.distances) = nearest(self.prepared, self.centres.view());
        self.sizes = vec![0.0; self.centres.nrows()];
        self.labels.iter().for_each(|&label| self.sizes[label] += 1.0);
    }

    fn sizes(&self) -> &[f64] {
        &self.sizes
    }

    fn assignments(&self) -> impl Iterator<Item = (usize, f64)> {
        self.labels.iter().zip(&self.distances).map(|(&label, &distance)| (label, distance.into()))
    }

    fn move_point(&mut self, point: usize, to: usize) {
        self.sizes[std::mem::replace(&mut self.labels[point], to)] -= 1.0;
        self.sizes[to] += 1.0;
    }

    fn update_centres(&mut self) -> bool {
        let (values, k) = (self.profiles.values(), self.centres.nrows());
        self.centres = match self.centre {
            _ if self.labels == self.previous => return true,
            Centre::Mean => {
                let [sums, counts] = group_sums(values, &self.labels, k);
                sums / counts
            }
            Centre::Median => {
                let members = members(&self.labels, k);
                let middle =
                    |(group, at): (usize, usize)| median(members[group].iter().map(|&row| values[[row, at]]));
                Array2::from_shape_fn(self.centres.dim(), middle)
            }
        };
        false
    }
}

/// Each profile's nearest centre, and its distance from it.
pub(super) fn nearest(prepared: &ProfileMetric, centres: ArrayView2<f64>) -> (Vec<usize>, Vec<f32>) {
    let (mut labels, mut least) = (vec![0; prepared.len()], vec![f32::INFINITY; prepared.len()]);
    for (index, centre) in centres.rows().into_iter().enumerate() {
        for ((label, least), distance) in
            labels.iter_mut().zip(&mut least).zip(prepared.all(&centre.to_vec()))
        {
            if distance < *least {
                (*label, *least) = (index, distance);
            }
        }
    }
    (labels, least)
}
