//! Cutting a tree of genes into modules, with no fixed height.
//!
//! A branch can be a module if its genes correlate more than the best of so many genes would by
//! chance. From the leaves up, a branch takes the place of the modules in it if it adds genes that
//! fit, or if the modules on its two sides have the same profile. Last, `shuffle` checks each module.

use ndarray::{Array1, Array2};
use rayon::prelude::*;

use super::{Metric, Profiles, metric::standardised, order::spans, shuffle::beat_shuffling};
use crate::data::{Dendrogram, labels::largest_first, pick};

/// Modules whose mean profiles correlate this well are one.
const SAME_PROFILE: f64 = 0.8;

/// What a module must be.
#[derive(Clone, Copy, Debug)]
pub struct ModuleRules {
    /// The fewest genes in one.
    pub min_size: usize,
    /// Whether those that heavy-tailed noise could give are left out.
    pub checked: bool,
    /// The degrees of freedom that went with batches. Genes correlate more by chance without them.
    pub removed_freedom: usize,
}

/// Groups of genes that move together.
#[derive(Clone, Debug, PartialEq)]
pub struct Modules {
    /// Each gene's module, from 1 and largest first.
    pub labels: Vec<Option<usize>>,
    /// The number of genes in each.
    pub sizes: Vec<usize>,
    /// Modules × samples: the mean of the genes' z-scores.
    pub profiles: Array2<f64>,
    /// Each gene's correlation with its module's profile; NaN for a gene in none.
    pub correlations: Vec<f64>,
    /// How many more were left out because noise could give them.
    pub rejected: usize,
}

/// The sums that decide whether the genes under a node make a module.
struct Subtree {
    size: usize,
    /// The sum of its genes' unit vectors, and of their squared lengths.
    sum: Array1<f64>,
    squares: f64,
    /// Its modules' nodes, the sum of their genes' vectors, and the score of the last.
    modules: Vec<usize>,
    module_sum: Array1<f64>,
    score: f64,
}

impl Profiles {
    /// The modules in a tree of genes. Whatever metric built it, genes are
    /// judged by Pearson's correlation; for an absolute metric, with either sign.
    pub fn modules(&self, tree: &Dendrogram, metric: Metric, rules: ModuleRules) -> Modules {
        let ModuleRules { min_size, checked, removed_freedom } = rules;
        let items = self.len();
        let chance = Chance {
            genes: items as f64,
            freedom: self.weights.iter().filter(|&&w| w > 0.0).count().saturating_sub(2 + removed_freedom)
                as f64,
        };
        let mut branches: Vec<Option<Subtree>> = Vec::with_capacity(items);
        for (index, merge) in tree.merges.iter().enumerate() {
            let [left, mut right] = [merge.left, merge.right].map(|node| match node.checked_sub(items) {
                None => Subtree::leaf(self.unit(node)),
                Some(merge) => branches[merge].take().expect("a cluster merges once"),
            });
            if metric.is_absolute() && left.sum.dot(&right.sum) < 0.0 {
                (right.sum, right.module_sum) = (-right.sum, -right.module_sum);
            }
            branches.push(Some(left.join(right, items + index, min_size, &chance)));
        }
        let nodes = branches.pop().flatten().map_or_else(Vec::new, |root| root.modules);
        let mut members = members(tree, nodes);
        let found = members.len();
        if checked && found > 0 {
            let mut units = Array2::zeros(self.values.dim());
            units.outer_iter_mut().into_par_iter().enumerate().for_each(|(gene, mut unit)| {
                unit.zip_mut_with(&self.unit(gene), |to, &x| *to = x as f32);
            });
            let mut verdicts = beat_shuffling(units.view(), &members, metric.is_absolute()).into_iter();
            members.retain(|_| verdicts.next() == Some(true));
        }
        Modules { rejected: found - members.len(), ..self.describe(members, metric) }
    }

    /// A gene's z-scores, scaled to length 1, with 0 where a cell is missing.
    fn z_scores(&self, gene: usize) -> Array1<f64> {
        standardised(self.row(gene), &self.weights, true).map(|z| if z.is_nan() { 0.0 } else { z }).collect()
    }

    /// A vector whose dot products are weighted correlations.
    fn unit(&self, gene: usize) -> Array1<f64> {
        self.z_scores(gene).iter().zip(&self.weights).map(|(z, weight)| z * weight.sqrt()).collect()
    }

    fn describe(&self, members: Vec<Vec<usize>>, metric: Metric) -> Modules {
        let mut modules = Modules {
            labels: vec![None; self.len()],
            sizes: members.iter().map(Vec::len).collect(),
            profiles: Array2::zeros((members.len(), self.weights.len())),
            correlations: vec![f64::NAN; self.len()],
            rejected: 0,
        };
        let weights = Array1::from(self.weights.clone());
        let z_scale = (weights.sum() * (1.0 - 1.0 / weights.len() as f64)).sqrt();
        for ((genes, mut profile), number) in members.iter().zip(modules.profiles.rows_mut()).zip(1..) {
            for &gene in genes {
                let z = self.z_scores(gene);
                let sign = if metric.is_absolute() && profile.dot(&z) < 0.0 { -1.0 } else { 1.0 };
                profile.scaled_add(sign * z_scale / genes.len() as f64, &z);
            }
            let weighted = &profile * &weights;
            for &gene in genes {
                modules.labels[gene] = Some(number);
                modules.correlations[gene] =
                    weighted.dot(&self.z_scores(gene)) / weighted.dot(&profile).sqrt();
            }
        }
        modules
    }
}

/// The leaves under each of `nodes`, largest first.
fn members(tree: &Dendrogram, nodes: Vec<usize>) -> Vec<Vec<usize>> {
    let (spans, leaves) = spans(tree);
    let members: Vec<Vec<usize>> = nodes.iter().map(|&node| leaves[spans[node].clone()].to_vec()).collect();
    pick(&members, &largest_first(&members))
}

impl Subtree {
    fn leaf(unit: Array1<f64>) -> Self {
        let (squares, module_sum) = (unit.dot(&unit), Array1::zeros(unit.len()));
        Self { size: 1, sum: unit, squares, modules: Vec::new(), module_sum, score: 0.0 }
    }

    fn join(mut self, mut other: Self, node: usize, min_size: usize, chance: &Chance) -> Self {
        let (size, squares, sum) =
            (self.size + other.size, self.squares + other.squares, self.sum + other.sum);
        let correlation = (sum.dot(&sum) - squares) / (size * (size - 1)) as f64;
        let score = chance.score(size as f64, correlation).filter(|_| size >= min_size);
        let (a, b) = (&self.module_sum, &other.module_sum);
        let replaces = |&score: &f64| match (self.modules.len(), other.modules.len()) {
            (0, 0) | (0, 1) | (1, 0) => score > self.score + other.score,
            (0, _) | (_, 0) => false,
            _ => a.dot(b) >= SAME_PROFILE * (a.dot(a) * b.dot(b)).sqrt(),
        };
        if let Some(score) = score.filter(replaces) {
            return Self { size, squares, modules: vec![node], module_sum: sum.clone(), sum, score };
        }
        self.modules.append(&mut other.modules);
        let (module_sum, score) = (self.module_sum + other.module_sum, self.score + other.score);
        Self { size, squares, sum, modules: self.modules, module_sum, score }
    }
}

/// The null model: how well the best few of many independent genes correlate by chance.
struct Chance {
    genes: f64,
    freedom: f64,
}

impl Chance {
    /// How far `size` genes with this mean correlation exceed chance, summed over the genes. `None`
    /// unless the likelihood ratio of equally correlated to independent normal genes is greater
    /// than the number of ways to choose them, which is at most (e genes / size)^size.
    fn score(&self, size: f64, correlation: f64) -> Option<f64> {
        let choice = 1.0 + (self.genes / size).ln();
        let r = correlation.clamp(0.0, 1.0 - 1e-12);
        let evidence = -self.freedom / 2.0 * (((size - 1.0) * r).ln_1p() + (size - 1.0) * (-r).ln_1p());
        (evidence > size * choice).then(|| size * (r + (-2.0 * choice / self.freedom).exp_m1()))
    }
}
