//! Bootstrap support (Felsenstein 1985).

use std::{
    collections::HashMap,
    ops::Range,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::DistanceSource;
use crate::{Error, Progress, Result, data::Tree};

/// A branch shorter than this share of its tree's longest comes from a tie or from rounding.
const NEGLIGIBLE: f64 = 1e-6;

/// The length up to which a branch counts as zero.
pub(super) fn negligible_length(tree: &Tree) -> f64 {
    NEGLIGIBLE * tree.nodes.iter().fold(0.0, |longest, node| node.length.abs().max(longest))
}

/// How replicates are drawn and compared.
pub(super) struct Bootstrap {
    replicates: usize,
    /// The number of blocks, columns or genes that there are to draw from.
    units: usize,
    /// A random key for each leaf.
    keys: Vec<u128>,
    first_seed: u64,
    /// Whether a branch is a clade, or only a split of the leaves into two sides.
    clades: bool,
    /// How many replicates may be held at once.
    at_once: usize,
    /// How many are made ready together.
    batch: usize,
}

impl Bootstrap {
    /// Replicates of `source`, for a method that holds `matrices` times the size of the distances.
    pub fn new(source: &DistanceSource, replicates: usize, matrices: f64, clades: bool, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self {
            replicates,
            units: source.units(),
            keys: source.names.iter().map(|_| random.r#gen()).collect(),
            first_seed: random.r#gen(),
            clades,
            at_once: source.fit_in_memory(matrices),
            batch: source.replicates_together(),
        }
    }

    /// Gives each inner branch the share of replicates that have it. `prepare` takes a batch of
    /// replicates, and gives what builds each. Returns the number of replicates in which some distance
    /// was undefined; they are left out.
    pub fn add_support<B: Fn(usize) -> Result<Tree> + Sync>(
        &self,
        tree: &mut Tree,
        prepare: impl Fn(Range<usize>) -> B,
        progress: &dyn Progress,
    ) -> Result<usize> {
        let branches = self.branches(tree);
        let inner = tree.names.len()..tree.root();
        let counts: HashMap<u128, AtomicUsize> =
            branches[inner.clone()].iter().map(|&branch| (branch, AtomicUsize::new(0))).collect();
        let failed = AtomicUsize::new(0);

        progress.start(self.replicates as u64);
        for start in (0..self.replicates).step_by(self.batch) {
            let end = self.replicates.min(start.saturating_add(self.batch));
            let (next, build) = (AtomicUsize::new(start), prepare(start..end));
            (0..self.at_once.clamp(1, rayon::current_num_threads())).into_par_iter().try_for_each(|_| {
                let claim = || Some(next.fetch_add(1, Relaxed)).filter(|&index| index < end);
                for index in std::iter::from_fn(claim) {
                    match build(index) {
                        Ok(replicate) => self.count(&replicate, &counts),
                        Err(Error::Data(_) | Error::Unsuitable(_)) => drop(failed.fetch_add(1, Relaxed)),
                        Err(error) => return Err(error),
                    }
                    progress.advance(1);
                }
                Ok(())
            })?;
        }

        let (failed, sizes) = (failed.into_inner(), tree.fold_up(|_| 1, |a, b| a + b));
        // Every tree has the split that parts one leaf from the rest.
        let is_informative = |&node: &usize| self.clades || sizes[node] + 1 < self.keys.len();
        for node in inner.filter(is_informative).filter(|_| failed < self.replicates) {
            let found = counts[&branches[node]].load(Relaxed);
            tree.nodes[node].support = Some(found as f64 / (self.replicates - failed) as f64);
        }
        Ok(failed)
    }

    /// The units of one replicate, in order.
    pub fn draw(&self, replicate: usize) -> Vec<usize> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.first_seed.wrapping_add(replicate as u64));
        let mut times = vec![0; self.units];
        (0..self.units).for_each(|_| times[random.gen_range(0..self.units)] += 1);
        times.into_iter().enumerate().flat_map(|(unit, times)| std::iter::repeat_n(unit, times)).collect()
    }

    /// Names the branch above each node by the XOR of its leaves' random keys.
    fn branches(&self, tree: &Tree) -> Vec<u128> {
        let below = tree.fold_up(|leaf| self.keys[leaf], |a, b| a ^ b);
        let all = below[tree.root()];
        below.into_iter().map(|key| if self.clades { key } else { key.min(key ^ all) }).collect()
    }

    /// A branch of no length is not counted: otherwise the rule for ties would give full support to an
    /// arbitrary order among equal samples.
    fn count(&self, replicate: &Tree, counts: &HashMap<u128, AtomicUsize>) {
        let negligible = negligible_length(replicate);
        let branches = self.branches(replicate).into_iter().zip(&replicate.nodes);
        let mut found: Vec<u128> =
            branches.filter(|(_, node)| node.length.abs() > negligible).map(|(branch, _)| branch).collect();
        // The two branches at a root are one split.
        found.sort_unstable();
        found.dedup();
        for count in found.iter().filter_map(|branch| counts.get(branch)) {
            count.fetch_add(1, Relaxed);
        }
    }
}
