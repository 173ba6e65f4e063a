//! The choice of the axes, and with them of the clusters.
//!
//! Axes that part no groups blur those that do: a few samples cannot pay for a component on many,
//! and relatives or outliers fill the gaps. So a mixture is fitted on each of several numbers of
//! leading axes, its components are joined where no gap separates them, and the finest result wins.

use std::iter::successors;

use ndarray::{ArrayView2, Axis, s};
use rayon::prelude::*;

use super::{
    ClusterParams, Covariance, Method, Mixture, Points,
    join::Borders,
    partition::{Clusterer, Partition},
    substructure::populations,
    summary::{members, most_probable, rows_of},
};
use crate::{Progress, Result, Silent, data::Genotypes};

/// Of many borders, one may pass by chance. So samples are divided at all only if some division
/// holds with more than the usual evidence: by this share, times the log of the number of borders.
const PER_LOG_BORDER: f64 = 0.04;
/// The fewest samples in a component. A mixture that may have pairs spends components on chance
/// ones, so it is one further candidate, on all the axes, in studies small enough to have two replicates.
const MIN_SIZE: usize = 3;
pub(super) const PAIR: usize = 2;
const MAX_SAMPLES_FOR_PAIRS: usize = 200;
/// Divisions whose entropies differ by less than this are as fine as each other.
const SAME_ENTROPY: f64 = 0.02;

/// Components on some leading axes, and the clusters that they make up.
pub(super) struct Division {
    pub axes: usize,
    pub partition: Partition,
    pub borders: Borders,
    /// Each component's cluster.
    pub clusters: Vec<usize>,
    /// Each sample's likeliest component.
    labels: Vec<usize>,
}

impl Division {
    /// The best supported division of `points`.
    pub fn best(params: &ClusterParams, points: &Points, seed: u64, progress: &dyn Progress) -> Result<Self> {
        let (samples, all) = points.values.dim();
        let whole = Self::new(params, points.values.view(), MIN_SIZE, seed, progress)?;
        // Few axes seldom part more than twice as many groups, so they cannot beat a fine division.
        let worth_trying =
            |&axes: &usize| whole.support() < 1.0 || whole.entropy() < (2.0 * axes as f64 + 2.0).ln();
        let fewer = fewer_axes(params, points).into_iter().filter(worth_trying);
        let mut others: Vec<(usize, usize)> = fewer.map(|axes| (axes, MIN_SIZE)).collect();
        if params.method == Method::Gmm && samples <= MAX_SAMPLES_FOR_PAIRS {
            others.push((all, PAIR));
        }
        // Fewer axes can hold fewer different points than the K that was asked for.
        let fit = |(axes, min_size)| {
            let found =
                Self::new(params, points.values.slice(s![.., ..axes]), min_size, seed, &Silent).ok()?;
            (min_size != PAIR || members(&found.labels(), found.k()).iter().any(|rows| rows.len() == PAIR))
                .then_some(found)
        };
        let mut divisions: Vec<Self> = others.into_par_iter().with_max_len(1).filter_map(fit).collect();
        divisions.push(whole);
        divisions.sort_by_key(|division| division.axes);

        let borders: usize = divisions.iter().map(|division| division.borders.count()).sum();
        let enough = 1.0 + PER_LOG_BORDER * (borders.max(1) as f64).ln();
        let is_clear = |division: &Self| division.borders.joined(enough, 1).contains(&1);
        if params.min_clusters() == Some(1) && !divisions.iter().any(is_clear) {
            let mut whole = divisions.pop().expect("all the axes were tried");
            whole.clusters.fill(0);
            return Ok(whole);
        }
        Ok(divisions.swap_remove(finest(&divisions)))
    }

    /// The division on all the axes of `points`.
    pub fn new(
        params: &ClusterParams,
        points: ArrayView2<f64>,
        min_size: usize,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let partition = Clusterer::new(params, points.view(), seed)?.run(min_size, progress)?;
        let (components, labels) = (partition.mixture.k(), most_probable(partition.memberships.view()));
        let borders = match params.method {
            // DBSCAN's clusters end at gaps, though not ones that a line between their means need cross.
            Method::Dbscan => Borders::all_gaps(components),
            _ => Borders::new(points, &labels, &partition.mixture.components),
        };
        let mut division = Self { axes: points.ncols(), partition, borders, clusters: Vec::new(), labels };
        // Where a range of K ran out, a component may hold several groups, and so show no gap.
        let ran_out = params.k.is_some_and(|range| range.most == components);
        let min_clusters = params.min_clusters().filter(|_| !ran_out).unwrap_or(components);
        division.clusters = division.borders.joined(1.0, min_clusters);
        Ok(division)
    }

    /// Divides each cluster of one component that holds several populations, as the PCs of its own
    /// `genotypes` show. Returns which part of such a component each cluster is.
    pub fn divide(&mut self, points: ArrayView2<f64>, genotypes: &Genotypes) -> Vec<Option<usize>> {
        let groups = members(&self.labels, self.clusters.len());
        let is_alone =
            |&one: &usize| self.clusters.iter().filter(|&&other| other == self.clusters[one]).count() == 1;
        let alone: Vec<usize> = (0..groups.len()).filter(is_alone).collect();
        let found: Vec<_> = alone
            .par_iter()
            .with_max_len(1)
            .map(|&one| (one, populations(genotypes, points, &groups[one])))
            .collect();
        let mut parts = vec![None; self.k()];
        let Partition { mixture, memberships, settled, .. } = &mut self.partition;
        for (whole, within) in found.into_iter().filter(|(_, within)| within.ncols() > 1) {
            let rows = members(&most_probable(within.view()), within.ncols());
            let covariance = settled.covariance.unwrap_or(Covariance::Diagonal);
            let gaussians = Mixture::of_groups(rows_of(points, &groups[whole]).view(), &rows, covariance);
            // Samples of other components have no place on this one's own PCs.
            let mut shares = gaussians.responsibilities(points);
            groups[whole]
                .iter()
                .zip(within.rows())
                .for_each(|(&sample, row)| shares.row_mut(sample).assign(&row));
            shares *= &memberships.column(whole).insert_axis(Axis(1));
            let weight = mixture.components[whole].weight;
            // The first part takes the whole's place, so that the borders keep their numbers.
            for (part, mut component) in gaussians.components.into_iter().enumerate() {
                component.weight *= weight;
                if part == 0 {
                    (mixture.components[whole], parts[self.clusters[whole]]) = (component, Some(0));
                    memberships.column_mut(whole).assign(&shares.column(0));
                } else {
                    mixture.components.push(component);
                    memberships.push_column(shares.column(part)).expect("one share a sample");
                    self.clusters.push(parts.len());
                    parts.push(Some(part));
                }
            }
        }
        parts
    }

    pub fn k(&self) -> usize {
        self.clusters.iter().max().map_or(1, |last| last + 1)
    }

    /// Each sample's cluster.
    pub fn labels(&self) -> Vec<usize> {
        self.labels.iter().map(|&component| self.clusters[component]).collect()
    }

    /// The evidence for the weakest border, up to what is enough.
    fn support(&self) -> f64 {
        let borders = self.borders.among(&self.clusters);
        borders.map(|(_, border)| border.gap.max(border.step.abs())).fold(1.0, f64::min)
    }

    /// Of the clusters' sizes: unlike K, it hardly counts a few outliers that are set apart.
    fn entropy(&self) -> f64 {
        let share = |rows: Vec<usize>| rows.len() as f64 / self.labels.len() as f64;
        let shares = members(&self.labels(), self.k()).into_iter().map(share);
        shares.filter(|&share| share > 0.0).map(|share| -share * share.ln()).sum()
    }
}

/// 1, 2, 3, 4, 6, 8, 12, ... axes, short of all. None if the user chose the axes, or they have no order.
fn fewer_axes(params: &ClusterParams, points: &Points) -> Vec<usize> {
    if params.method != Method::Gmm || points.space.is_none() || params.axes.is_some() {
        return Vec::new();
    }
    // K means can differ along K - 1 axes.
    let least = params.k.map_or(1, |range| range.least - 1);
    let counts = successors(Some(1_usize), |&axes| Some(axes + (1 << axes.ilog2().saturating_sub(1))));
    counts.take_while(|&axes| axes < points.values.ncols()).filter(|&axes| axes >= least).collect()
}

/// Of the best supported divisions, the finest; of equals, the last, which has the most axes.
fn finest(divisions: &[Division]) -> usize {
    let scores: Vec<(f64, f64)> = divisions.iter().map(|one| (one.support(), one.entropy())).collect();
    let order = |a: &usize, b: &usize| {
        scores[*a].0.total_cmp(&scores[*b].0).then(scores[*a].1.total_cmp(&scores[*b].1))
    };
    let best = (0..divisions.len()).max_by(order).expect("all the axes were tried");
    let is_as_good = |&other: &usize| {
        scores[other].0 == scores[best].0
            && scores[other].1 > scores[best].1 - SAME_ENTROPY
            && divisions[other].k() >= divisions[best].k()
    };
    (0..divisions.len()).rfind(is_as_good).unwrap_or(best)
}
