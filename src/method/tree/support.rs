//! Bootstrap support (Felsenstein 1985).

use std::{
    collections::HashMap,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::{Error, Progress, Result, data::Tree};

/// A branch shorter than this share of its tree's longest comes from a tie or from rounding.
const NEGLIGIBLE: f64 = 1e-6;

/// The length up to which a branch counts as zero.
pub(super) fn negligible_length(tree: &Tree) -> f64 {
    NEGLIGIBLE * tree.nodes.iter().fold(0.0, |longest, node| node.length.abs().max(longest))
}

/// How replicates are drawn and compared.
pub(super) struct Bootstrap {
    pub replicates: usize,
    /// The number of blocks, columns or genes that there are to draw from.
    pub units: usize,
    pub seed: u64,
    /// Whether a branch is a clade, or only a split of the leaves into two sides.
    pub clades: bool,
    /// How many replicates may be held at once.
    pub at_once: usize,
}

impl Bootstrap {
    /// Gives each inner branch the share of replicates that have it. `build` makes a tree from the
    /// units drawn, which are in order. Returns the number of replicates in which some distance was
    /// undefined; they are left out.
    pub fn add_support(
        &self,
        tree: &mut Tree,
        build: impl Fn(&[usize]) -> Result<Tree> + Sync,
        progress: &dyn Progress,
    ) -> Result<usize> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let keys: Vec<u128> = tree.names.iter().map(|_| random.r#gen()).collect();
        let branches = self.branches(tree, &keys);
        let inner = tree.names.len()..tree.root();
        let counts: HashMap<u128, AtomicUsize> =
            branches[inner.clone()].iter().map(|&branch| (branch, AtomicUsize::new(0))).collect();
        let (next, failed) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let first_seed: u64 = random.r#gen();

        progress.start(self.replicates as u64);
        (0..self.at_once.clamp(1, rayon::current_num_threads())).into_par_iter().try_for_each(|_| {
            let claim = || Some(next.fetch_add(1, Relaxed)).filter(|&index| index < self.replicates);
            for index in std::iter::from_fn(claim) {
                match build(&self.draw(first_seed.wrapping_add(index as u64))) {
                    Ok(replicate) => self.count(&replicate, &keys, &counts),
                    Err(Error::Data(_) | Error::Unsuitable(_)) => drop(failed.fetch_add(1, Relaxed)),
                    Err(error) => return Err(error),
                }
                progress.advance(1);
            }
            Ok(())
        })?;

        let (failed, sizes) = (failed.into_inner(), tree.fold_up(|_| 1, |a, b| a + b));
        // Every tree has the split that parts one leaf from the rest.
        let is_informative = |&node: &usize| self.clades || sizes[node] + 1 < keys.len();
        for node in inner.filter(is_informative).filter(|_| failed < self.replicates) {
            let found = counts[&branches[node]].load(Relaxed);
            tree.nodes[node].support = Some(found as f64 / (self.replicates - failed) as f64);
        }
        Ok(failed)
    }

    fn draw(&self, seed: u64) -> Vec<usize> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut times = vec![0; self.units];
        (0..self.units).for_each(|_| times[random.gen_range(0..self.units)] += 1);
        times.into_iter().enumerate().flat_map(|(unit, times)| std::iter::repeat_n(unit, times)).collect()
    }

    /// Names the branch above each node by the XOR of its leaves' random keys.
    fn branches(&self, tree: &Tree, keys: &[u128]) -> Vec<u128> {
        let below = tree.fold_up(|leaf| keys[leaf], |a, b| a ^ b);
        let all = below[tree.root()];
        below.into_iter().map(|key| if self.clades { key } else { key.min(key ^ all) }).collect()
    }

    /// A branch of no length is not counted: otherwise the rule for ties would give full support to an
    /// arbitrary order among equal samples.
    fn count(&self, replicate: &Tree, keys: &[u128], counts: &HashMap<u128, AtomicUsize>) {
        let negligible = negligible_length(replicate);
        let branches = self.branches(replicate, keys).into_iter().zip(&replicate.nodes);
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
