//! Rank correlations over the positions that two profiles share. Each profile is sorted once.

use super::metric::correlation;
use crate::{
    data::stats::ascending,
    kernel::profiles::{PairBits, RankTerm},
};

/// Stands for the level of a missing value.
const MISSING: u32 = u32::MAX;

/// The words that hold a bit for each pair of so many positions.
pub fn pair_words(positions: usize) -> usize {
    (positions * positions.saturating_sub(1) / 2).div_ceil(64)
}

/// A profile in order of value.
#[derive(Clone, Debug, Default)]
pub struct Sorted {
    /// The positions that have a value, from the least to the greatest.
    order: Vec<u32>,
    /// For each position, how many different values lie below its own.
    levels: Vec<u32>,
}

impl Sorted {
    pub fn new(values: &[f64]) -> Self {
        let order = ascending(values);
        let mut levels = vec![MISSING; values.len()];
        for (tied, level) in order.chunk_by(|&a, &b| values[a] == values[b]).zip(0..) {
            tied.iter().for_each(|&position| levels[position] = level);
        }
        Self { order: order.into_iter().map(|position| position as u32).collect(), levels }
    }

    /// Each run of equal values, from the least on, as its positions that `other` has too.
    fn runs<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = impl Iterator<Item = usize> + Clone> {
        let runs = self.order.chunk_by(|&a, &b| self.levels[a as usize] == self.levels[b as usize]);
        runs.map(|run| run.iter().map(|&at| at as usize).filter(|&at| other.levels[at] != MISSING))
    }

    /// Ranks among the positions shared with `other`, each position counting as its weight.
    /// Returns the weight of the pairs that are not tied.
    pub fn rank(&self, other: &Self, weights: &[f64], ranks: &mut [f64]) -> f64 {
        let (mut below, mut untied) = (0.0, 0.0);
        for run in self.runs(other) {
            let weight: f64 = run.clone().map(|at| weights[at]).sum();
            run.for_each(|at| ranks[at] = below + weight / 2.0);
            untied += below * weight;
            below += weight;
        }
        untied
    }

    /// For each position that has a value and a weight, the weight below it less that above; else NaN.
    pub fn centred_ranks(&self, weights: &[f64]) -> Vec<f32> {
        let mut ranks = vec![f64::NAN; weights.len()];
        self.rank(self, weights, &mut ranks);
        let all: f64 = self.order.iter().map(|&at| weights[at as usize]).sum();
        ranks
            .iter()
            .zip(weights)
            .map(|(rank, &w)| if w > 0.0 { (2.0 * rank - all) as f32 } else { f32::NAN })
            .collect()
    }

    /// The positions that have a value, in its order, and those that have none.
    pub fn terms(&self, weights: &[f64]) -> [Vec<RankTerm>; 2] {
        let term =
            |position: usize, is_tied| RankTerm { position, weight: weights[position] as f32, is_tied };
        let level = |place: usize| self.order.get(place).map(|&at| self.levels[at as usize]);
        let present = self
            .order
            .iter()
            .enumerate()
            .map(|(place, &at)| term(at as usize, level(place) == level(place + 1)));
        let gaps = (0..weights.len()).filter(|&at| self.levels[at] == MISSING);
        [present.collect(), gaps.map(|at| term(at, false)).collect()]
    }

    /// How the values compare in every pair of positions.
    pub fn pairs(&self) -> Vec<PairBits<u64>> {
        let mut words = vec![PairBits::default(); pair_words(self.levels.len())];
        let mut pair = 0;
        for (place, &a) in self.levels.iter().enumerate() {
            for &b in &self.levels[..place] {
                let (word, present) = (&mut words[pair / 64], a != MISSING && b != MISSING);
                word.present |= u64::from(present) << (pair % 64);
                word.untied |= u64::from(present && a != b) << (pair % 64);
                word.falling |= u64::from(a > b) << (pair % 64);
                pair += 1;
            }
        }
        words
    }

    /// Spearman's correlation. `scratch` holds twice the positions, and two more.
    pub fn spearman(&self, other: &Self, weights: &[f64], scratch: &mut [f64]) -> f64 {
        let (x, y) = scratch.split_at_mut(weights.len());
        self.rank(other, weights, x);
        other.rank(self, weights, y);
        let present = self.order.iter().map(|&at| at as usize);
        let both = present.filter(|&at| other.levels[at] != MISSING && weights[at] > 0.0);
        correlation(both.map(|at| [weights[at], x[at], y[at]]), true)
    }

    /// Kendall's tau-b, in which a pair of positions weighs the product of their weights. Going up
    /// through this profile, a Fenwick tree holds the weight met so far at each level of the other.
    pub fn kendall(&self, other: &Self, weights: &[f64], scratch: &mut [f64]) -> f64 {
        let untied = self.rank(other, weights, scratch) * other.rank(self, weights, scratch);
        let (tree, at_level) = scratch.split_at_mut(weights.len() + 1);
        tree.fill(0.0);
        at_level.fill(0.0);
        let (mut met, mut excess) = (0.0, 0.0);
        for run in self.runs(other) {
            for at in run.clone() {
                let level = other.levels[at] as usize;
                let (mut node, mut below) = (level, 0.0);
                while node > 0 {
                    below += tree[node];
                    node &= node - 1;
                }
                excess += weights[at] * (2.0 * below + at_level[level] - met);
            }
            for at in run {
                let mut node = other.levels[at] as usize + 1;
                at_level[node - 1] += weights[at];
                met += weights[at];
                while node < tree.len() {
                    tree[node] += weights[at];
                    node += node & node.wrapping_neg();
                }
            }
        }
        if untied > 0.0 { excess / untied.sqrt() } else { 0.0 }
    }
}
