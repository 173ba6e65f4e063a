//! What each statistic sums over variants, for a list of pairs, triples or quartets of groups.
//!
//! A frequency or variance that is not known is NaN, so a statistic's first term is NaN at just the
//! variants that it must leave out.

use super::frequencies::{Frequencies, FrequencyBatch, Lanes};
use crate::kernel::simd::{Width, keep_in_lanes, unless_missing, vectorised};

/// Adds a batch of variants to the `K` sums of each set of `N` groups. The sums lie term by term.
pub type Terms<const N: usize, const K: usize> = fn(Width, &FrequencyBatch, &[[u32; N]], [&mut [f32]; K]);

const ONE: Lanes = Lanes::splat(1.0);

#[inline(always)]
fn add_terms<const N: usize, const K: usize>(
    batch: &FrequencyBatch,
    sets: &[[u32; N]],
    sums: [&mut [f32]; K],
    terms: impl Fn([&Frequencies; N]) -> [Lanes; K],
) {
    for (index, set) in sets.iter().enumerate() {
        let mut rows = [batch.of_group(0); N];
        for member in 0..N {
            rows[member] = batch.of_group(set[member]);
        }
        let mut lanes = [Lanes::default(); K];
        for (vector, first) in rows[0].iter().enumerate() {
            keep_in_lanes();
            let mut groups = [first; N];
            for member in 1..N {
                groups[member] = &rows[member][vector];
            }
            let terms = terms(groups);
            for term in 0..K {
                lanes[term] = lanes[term] + terms[0].zip(terms[term], unless_missing);
            }
        }
        for term in 0..K {
            sums[term][index] += lanes[term].sum();
        }
    }
}

/// The chance that an allele of one group differs from an allele of another.
#[inline(always)]
fn differing(a: &Frequencies, b: &Frequencies) -> Lanes {
    a.p * (ONE - b.p) + b.p * (ONE - a.p)
}

vectorised! {
    /// f2, the denominator of Hudson's Fst, and the number of variants.
    pub fn hudson(batch: &FrequencyBatch, pairs: &[[u32; 2]], sums: [&mut [f32]; 3]) {
        add_terms(batch, pairs, sums, #[inline(always)] |[a, b]| {
            [(a.p - b.p).squared() - a.variance - b.variance, differing(a, b), ONE]
        });
    }

    /// The chance that two alleles are alike: across the groups, within the first and within the second.
    pub fn nei(batch: &FrequencyBatch, pairs: &[[u32; 2]], sums: [&mut [f32]; 3]) {
        add_terms(batch, pairs, sums, #[inline(always)] |[a, b]| {
            [ONE - differing(a, b), ONE - differing(a, a), ONE - differing(b, b)]
        });
    }

    /// Weir and Cockerham's variance between two groups, and their total variance. The draws are samples.
    pub fn weir_cockerham(batch: &FrequencyBatch, pairs: &[[u32; 2]], sums: [&mut [f32]; 2]) {
        add_terms(batch, pairs, sums, #[inline(always)] |[a, b]| {
            let (samples, scatter, product) = (a.draws + b.draws, a.scatter + b.scatter, a.draws * b.draws);
            // One division serves for the three that the formula has.
            let inverse = ONE / (samples * (samples - 2.0) * product);
            let between_samples = scatter * inverse * samples * product;
            let alleles = a.draws * a.p * (ONE - a.p) + b.draws * b.p * (ONE - b.p);
            let within_samples = (alleles - scatter) * inverse * (samples - 2.0) * product;
            let between_groups = ((a.p - b.p).squared() - scatter * inverse * samples.squared()) * 0.5;
            [between_groups, between_groups + between_samples + within_samples]
        });
    }

    /// f3 of a target and two sources, and the number of variants.
    pub fn f3(batch: &FrequencyBatch, triples: &[[u32; 3]], sums: [&mut [f32]; 2]) {
        add_terms(batch, triples, sums, #[inline(always)] |[target, a, b]| {
            [(target.p - a.p) * (target.p - b.p) - target.variance, ONE]
        });
    }

    /// ABBA less BABA, which is f4; their sum; and the number of variants.
    pub fn abba_baba(batch: &FrequencyBatch, quartets: &[[u32; 4]], sums: [&mut [f32]; 3]) {
        add_terms(batch, quartets, sums, #[inline(always)] |[p1, p2, p3, outgroup]| {
            [(p2.p - p1.p) * (p3.p - outgroup.p), differing(p1, p2) * differing(p3, outgroup), ONE]
        });
    }
}
