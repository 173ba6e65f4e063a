//! The triples worth testing where groups are too many to test all.
//!
//! Without missing calls, f3 and f4 are sums and differences of the pairs' f2. That is close enough
//! to choose by; the chosen are then measured on their own variants.

use ndarray::{Array2, Axis};
use rayon::prelude::*;

use crate::kernel::{Width, profiles::min_plus};

/// The triples that each group puts on a shortlist, at most.
const PER_GROUP: usize = 10;

/// Up to `count` of `items`, those with the lowest finite `score`.
fn lowest(items: impl Iterator<Item = usize>, count: usize, score: impl Fn(usize) -> f32) -> Vec<usize> {
    let mut scored: Vec<(f32, usize)> =
        items.map(|item| (score(item), item)).filter(|(score, _)| score.is_finite()).collect();
    if scored.len() > count {
        scored.select_nth_unstable_by(count, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    }
    scored.into_iter().take(count).map(|(_, item)| item).collect()
}

/// Each once and in order, with the last two of a triple in order.
fn tidied(triples: impl ParallelIterator<Item = [usize; 3]>) -> Vec<[usize; 3]> {
    let mut triples: Vec<_> = triples.map(|[c, a, b]| [c, a.min(b), a.max(b)]).collect();
    triples.sort_unstable();
    triples.dedup();
    triples
}

/// Each target with the sources that give it the lowest f3: (f2(c, a) + f2(c, b) − f2(a, b)) / 2.
pub(super) fn mixtures(f2: &Array2<f32>) -> Vec<[usize; 3]> {
    const BAND: usize = 32;
    let groups = f2.nrows();
    let [plus, minus] =
        [1.0, -1.0].map(|sign| f2.mapv(|f2| if f2.is_nan() { f32::INFINITY } else { sign * f2 }));
    // For each target and first source, what the best second source adds.
    let mut best = Array2::from_elem(f2.dim(), f32::INFINITY);
    (best.axis_chunks_iter_mut(Axis(0), BAND).into_par_iter().zip(plus.axis_chunks_iter(Axis(0), BAND)))
        .for_each(|(best, plus)| min_plus(Width::widest(), best, plus, minus.view()));
    let of_target = |c: usize| {
        let second = |a: usize| lowest(0..groups, 1, |b| plus[[c, b]] + minus[[a, b]]).pop();
        let firsts = lowest(0..groups, PER_GROUP, |a| plus[[c, a]] + best[[c, a]]);
        firsts.into_iter().filter_map(|a| Some([c, a, second(a)?])).collect::<Vec<_>>()
    };
    tidied((0..groups).into_par_iter().flat_map_iter(of_target))
}

/// Whether `a` and `b` have more `shared` drift with each other than either has with `c`.
pub(super) fn are_sisters(shared: impl Fn(usize, usize) -> f32, [c, a, b]: [usize; 3]) -> bool {
    shared(a, b) >= shared(a, c) && shared(a, b) >= shared(b, c)
}

/// Each group and each of its closest relatives, after the third group that most tells the two apart.
pub(super) fn asymmetries(groups: &[usize], shared: impl Fn(usize, usize) -> f32 + Sync) -> Vec<[usize; 3]> {
    let of_group = |&a: &usize| {
        let third = |b: usize| {
            let outside = groups.iter().copied().filter(|&c| are_sisters(&shared, [c, a, b]));
            lowest(outside, 1, |c| -(shared(a, c) - shared(b, c)).abs()).pop()
        };
        let closest = lowest(groups.iter().copied(), PER_GROUP, |b| -shared(a, b));
        closest.into_iter().filter_map(|b| Some([third(b)?, a, b])).collect::<Vec<_>>()
    };
    tidied(groups.par_iter().flat_map_iter(of_group))
}
