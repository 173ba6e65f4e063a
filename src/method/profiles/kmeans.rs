//! k-means and k-medians under any metric and with missing cells, as in Cluster 3.0.

use std::cmp::Reverse;

use ndarray::{Array2, ArrayView2, Axis};
use rand::{Rng, SeedableRng, distributions::WeightedIndex};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::{Metric, Profiles, ruler::ProfileMetric};
use crate::{Error, Progress, Result, data::stats::median, method::prepare::table::Centre};

/// Means need not lower a distance such as Spearman's, so a run may never settle.
const MAX_ROUNDS: usize = 100;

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
        if !(1..=self.len()).contains(&k) {
            return Err(Error::Data(format!(
                "k-means cannot make {k} groups of {} rows; ask for fewer",
                self.len()
            )));
        }
        let ruler = self.ruler(if metric == Metric::Euclidean { Metric::MeanSquared } else { metric });
        progress.start(runs as u64);
        let mut seeds = Xoshiro256PlusPlus::seed_from_u64(seed);
        let seeds: Vec<u64> = (0..runs.max(1)).map(|_| seeds.r#gen()).collect();
        let run = |seed: u64| {
            let start = self.spread_starts(&ruler, k, &mut Xoshiro256PlusPlus::seed_from_u64(seed));
            let outcome = self.settle(&ruler, start, centre);
            progress.advance(1);
            outcome
        };
        let best =
            seeds.into_par_iter().map(run).min_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
        Ok(largest_first(best.map_or_else(Vec::new, |(_, labels)| labels), k))
    }

    /// `k` profiles, each drawn in proportion to its distance from those before (k-means++).
    pub(super) fn spread_starts(&self, ruler: &ProfileMetric, k: usize, rng: &mut impl Rng) -> Array2<f64> {
        let mut chosen = vec![rng.gen_range(0..self.len())];
        let mut gaps = vec![f32::INFINITY; self.len()];
        while chosen.len() < k {
            let distances = ruler.all(self.row(chosen[chosen.len() - 1]));
            gaps.iter_mut().zip(distances).for_each(|(gap, distance)| *gap = gap.min(distance));
            let odds = WeightedIndex::new(
                gaps.iter().map(|&gap| if gap.is_finite() { f64::from(gap) } else { 0.0 }),
            );
            chosen.push(match odds {
                Ok(odds) => rng.sample(odds),
                Err(_) => rng.gen_range(0..self.len()),
            });
        }
        self.values.select(Axis(0), &chosen)
    }

    fn settle(&self, ruler: &ProfileMetric, mut centres: Array2<f64>, centre: Centre) -> (f64, Vec<usize>) {
        let (k, mut last) = (centres.nrows(), (0.0, Vec::new()));
        for _ in 0..MAX_ROUNDS {
            let (mut labels, distances) = nearest(ruler, centres.view());
            fill_empty(&mut labels, &distances, k);
            let has_settled = labels == last.1;
            last = (distances.iter().filter(|d| d.is_finite()).map(|&d| f64::from(d)).sum(), labels);
            if has_settled {
                break;
            }
            centres = match centre {
                Centre::Mean => {
                    let [sums, counts] = self.sums(&last.1, k);
                    sums / counts
                }
                Centre::Median => self.medians(&last.1, k),
            };
        }
        last
    }

    /// Groups × positions: the sum of the values that are present, and their number.
    pub(super) fn sums(&self, labels: &[usize], k: usize) -> [Array2<f64>; 2] {
        let [mut sums, mut counts] = [(); 2].map(|()| Array2::zeros((k, self.weights.len())));
        for (row, &label) in self.values.rows().into_iter().zip(labels) {
            sums.row_mut(label).zip_mut_with(&row, |sum, x| *sum += if x.is_nan() { 0.0 } else { *x });
            counts.row_mut(label).zip_mut_with(&row, |count, x| *count += f64::from(u8::from(!x.is_nan())));
        }
        [sums, counts]
    }

    fn medians(&self, labels: &[usize], k: usize) -> Array2<f64> {
        let mut members = vec![Vec::new(); k];
        labels.iter().enumerate().for_each(|(row, &label)| members[label].push(row));
        let middle =
            |(label, at): (usize, usize)| median(members[label].iter().map(|&row| self.values[[row, at]]));
        Array2::from_shape_fn((k, self.weights.len()), middle)
    }
}

/// Each profile's nearest centre, and its distance from it.
pub(super) fn nearest(ruler: &ProfileMetric, centres: ArrayView2<f64>) -> (Vec<usize>, Vec<f32>) {
    let (mut labels, mut least) = (vec![0; ruler.len()], vec![f32::INFINITY; ruler.len()]);
    for (index, centre) in centres.rows().into_iter().enumerate() {
        for ((label, least), distance) in labels.iter_mut().zip(&mut least).zip(ruler.all(&centre.to_vec())) {
            if distance < *least {
                (*label, *least) = (index, distance);
            }
        }
    }
    (labels, least)
}

fn sizes(labels: &[usize], k: usize) -> Vec<usize> {
    let mut sizes = vec![0; k];
    labels.iter().for_each(|&label| sizes[label] += 1);
    sizes
}

/// Gives each empty group the worst-fitting profile that another can spare.
fn fill_empty(labels: &mut [usize], distances: &[f32], k: usize) {
    let mut sizes = sizes(labels, k);
    while let Some(empty) = sizes.iter().position(|&size| size == 0) {
        let spare = (0..labels.len()).filter(|&row| sizes[labels[row]] > 1);
        let row =
            spare.max_by(|&a, &b| distances[a].total_cmp(&distances[b])).expect("k is at most the rows");
        sizes[labels[row]] -= 1;
        (labels[row], sizes[empty]) = (empty, 1);
    }
}

fn largest_first(labels: Vec<usize>, k: usize) -> Vec<usize> {
    let sizes = sizes(&labels, k);
    let mut order: Vec<usize> = (0..k).collect();
    order.sort_by_cached_key(|&group| {
        (Reverse(sizes[group]), labels.iter().position(|&label| label == group))
    });
    let mut numbers = vec![0; k];
    order.iter().enumerate().for_each(|(number, &group)| numbers[group] = number);
    labels.into_iter().map(|label| numbers[label]).collect()
}
