//! Whether lists of genes hold more of a gene set than chance would give them.

use std::collections::HashMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use statrs::function::factorial::ln_binomial;

use crate::data::stats::ascending;

/// A set is tested if it has this many of the genes that could be in a list.
const MIN_SET: usize = 2;
/// A list is named after a set only below this false discovery rate.
const MAX_FDR: f64 = 0.05;
/// A test with a higher p-value is counted in the false discovery rates, but not reported.
const MAX_REPORTED: f64 = 0.05;

/// Named sets of a table's genes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GeneSets {
    /// The sets' names.
    pub names: Vec<String>,
    /// For each gene that is in a set, by id, the indexes of its sets. None stands twice.
    pub of_gene: Vec<(String, Vec<u32>)>,
}

/// A list that holds many genes of a set.
#[derive(Clone, Debug, PartialEq)]
pub struct Enriched {
    /// The list's index.
    pub list: usize,
    /// The set's index.
    pub set: usize,
    /// The genes in both, in the list's order.
    pub genes: Vec<usize>,
    /// How many chance would give.
    pub expected: f64,
    /// From the hypergeometric distribution.
    pub p_value: f64,
    /// Benjamini and Hochberg's false discovery rate, over every list and set.
    pub fdr: f64,
}

impl GeneSets {
    /// Tests each of `lists`, which index the `tested` genes, against each set. Only those genes count
    /// toward a set's size. The result is by list, and then best first.
    pub fn enrichment(&self, tested: &[String], lists: &[Vec<usize>]) -> Vec<Enriched> {
        let known: HashMap<&String, &[u32]> = self.of_gene.iter().map(|(id, sets)| (id, &sets[..])).collect();
        let sets_of: Vec<&[u32]> =
            tested.iter().map(|id| known.get(id).copied().unwrap_or_default()).collect();
        let mut sizes = vec![0; self.names.len()];
        sets_of.iter().copied().flatten().for_each(|&set| sizes[set as usize] += 1);

        let test = |(list, genes): (usize, &Vec<usize>)| {
            let mut shared = vec![Vec::new(); sizes.len()];
            for &gene in genes {
                sets_of[gene].iter().for_each(|&set| shared[set as usize].push(gene));
            }
            let tests = shared.into_iter().zip(&sizes).enumerate().filter(|(_, (_, size))| **size >= MIN_SET);
            let outcome = |(set, (shared, &size)): (usize, (Vec<usize>, &usize))| Enriched {
                list,
                set,
                expected: (genes.len() * size) as f64 / tested.len() as f64,
                p_value: at_least(shared.len(), genes.len(), size, tested.len()),
                fdr: 1.0,
                genes: shared,
            };
            // A p-value of 1 cannot lower any other test's false discovery rate.
            tests.map(outcome).filter(|test| test.p_value < 1.0).collect::<Vec<_>>()
        };
        let mut found: Vec<Enriched> = lists.par_iter().enumerate().flat_map_iter(test).collect();
        let filled = lists.iter().filter(|list| !list.is_empty()).count();
        adjust(&mut found, filled * sizes.iter().filter(|&&size| size >= MIN_SET).count());
        found.retain(|test| test.p_value <= MAX_REPORTED && test.genes.len() >= MIN_SET);
        found.sort_by(|a, b| {
            a.list.cmp(&b.list).then(a.p_value.total_cmp(&b.p_value)).then(b.genes.len().cmp(&a.genes.len()))
        });
        found
    }
}

/// The set that a list can be named after, among what [`GeneSets::enrichment`] gave.
pub fn best_set(found: &[Enriched], list: usize) -> Option<&Enriched> {
    found
        .get(found.partition_point(|test| test.list < list))
        .filter(|test| test.list == list && test.fdr < MAX_FDR)
}

/// The chance that `drawn` of `all` genes hold `overlap` or more of a set of `size`.
fn at_least(overlap: usize, drawn: usize, size: usize, all: usize) -> f64 {
    if overlap <= (drawn + size).saturating_sub(all) {
        return 1.0;
    }
    let ways = |of: usize, chosen: usize| ln_binomial(of as u64, chosen as u64);
    let mut term = (ways(size, overlap) + ways(all - size, drawn - overlap) - ways(all, drawn)).exp();
    if term < f64::MIN_POSITIVE {
        // Too far out in one tail or the other to add up.
        return if overlap * all < drawn * size { 1.0 } else { 0.0 };
    }
    let mut sum = term;
    for hits in overlap..drawn.min(size) {
        term *=
            ((size - hits) * (drawn - hits)) as f64 / ((hits + 1) * (all + hits + 1 - size - drawn)) as f64;
        sum += term;
        if term < sum * f64::EPSILON {
            break;
        }
    }
    sum.min(1.0)
}

/// Sets the false discovery rates of some of `tests` tests. The others have p-values of 1.
fn adjust(found: &mut [Enriched], tests: usize) {
    let order = ascending(&Vec::from_iter(found.iter().map(|test| test.p_value)));
    let mut least = 1.0;
    for (place, &index) in order.iter().enumerate().rev() {
        least = f64::min(least, found[index].p_value * tests as f64 / (place + 1) as f64);
        found[index].fdr = least;
    }
}
