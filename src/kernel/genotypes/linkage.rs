//! The sums behind the correlation of two variants.

use super::{LOW, MISSING, planes};
use crate::kernel::simd::{Bits, Simd, Width, Words, vectorised};

/// Sums over the samples called at both of two variants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CorrelationSums {
    pub(super) samples: i64,
    pub(super) sums: [i64; 2],
    pub(super) squares: [i64; 2],
    pub(super) products: i64,
}

impl CorrelationSums {
    /// The squared correlation; 0 if either variant is constant.
    #[inline]
    pub fn r2(&self) -> f64 {
        let centred =
            |products: i64, a: i64, b: i64| self.samples as f64 * products as f64 - a as f64 * b as f64;
        let ([x, y], [xx, yy]) = (self.sums, self.squares);
        squared_correlation(centred(self.products, x, y), centred(xx, x, x) * centred(yy, y, y))
    }
}

#[inline(always)]
pub(super) fn squared_correlation(covariance: f64, variances: f64) -> f64 {
    if variances > 0.0 { (covariance * covariance / variances).min(1.0) } else { 0.0 }
}

/// A packed row as bit planes, with each call taken as its dosage less one.
#[derive(Clone, Debug, Default)]
pub struct BitRow {
    /// Homozygous, and homozygous for REF.
    calls: Vec<[Bits; 2]>,
    called: Vec<Bits>,
    pub(super) samples: i64,
    /// The bits set in each of the three planes.
    pub(super) counts: [i64; 3],
}

impl BitRow {
    #[inline(always)]
    pub(super) fn is_complete(&self) -> bool {
        self.counts[2] == self.samples
    }

    /// The three planes of 64 samples.
    #[inline(always)]
    pub(super) fn word(&self, word: usize) -> [u64; 3] {
        let ([homozygous, reference], lane) = (&self.calls[word / 8], word % 8);
        [homozygous.0[lane], reference.0[lane], self.called[word / 8].0[lane]]
    }
}

/// The totals of two counters, found with one pass across the words.
#[inline(always)]
fn totals<W: Words>(first: W, second: W) -> [i64; 2] {
    let (first, second, mut both) = (first.store().0, second.store().0, 0);
    for word in 0..8 {
        both += first[word] + (second[word] << 32);
    }
    [both as u32 as i64, (both >> 32) as i64]
}

vectorised! {
    /// The sums of two rows of as many samples.
    pub fn bit_moments<S: Simd>(simd: S, a: &BitRow, b: &BitRow) -> CorrelationSums {
        let (mut both, mut opposite) = (simd.splat_word(0), simd.splat_word(0));
        for (a, b) in a.calls.iter().zip(&b.calls) {
            let homozygous = simd.words(&a[0]).and(simd.words(&b[0]));
            both = both.add_count(homozygous);
            opposite = opposite.add_count(homozygous.where_unequal(simd.words(&a[1]), simd.words(&b[1])));
        }
        let [both, opposite] = totals(both, opposite);
        let ([xx, x_reference], [yy, y_reference]) = (where_called(simd, a, b), where_called(simd, b, a));
        let mut samples = a.counts[2].min(b.counts[2]);
        if a.counts[2].max(b.counts[2]) < a.samples {
            let mut called = simd.splat_word(0);
            for (a, b) in a.called.iter().zip(&b.called) {
                called = called.add_count(simd.words(a).and(simd.words(b)));
            }
            samples = totals(called, simd.splat_word(0))[0];
        }
        let sums = [xx - 2 * x_reference, yy - 2 * y_reference];
        CorrelationSums { samples, sums, squares: [xx, yy], products: both - 2 * opposite }
    }
}

/// The homozygous calls of `row`, and those for REF, in the samples that `other` has called.
#[inline(always)]
fn where_called<S: Simd>(simd: S, row: &BitRow, other: &BitRow) -> [i64; 2] {
    if other.is_complete() {
        return [row.counts[0], row.counts[1]];
    }
    let (mut homozygous, mut reference) = (simd.splat_word(0), simd.splat_word(0));
    for (calls, called) in row.calls.iter().zip(&other.called) {
        homozygous = homozygous.add_count(simd.words(&calls[0]).and(simd.words(called)));
        reference = reference.add_count(simd.words(&calls[1]).and(simd.words(called)));
    }
    totals(homozygous, reference)
}

vectorised! {
    /// Puts a packed row in the place of the one that `into` holds.
    pub fn load_bits(into: &mut BitRow, row: &[u8], samples: usize) {
        let whole = &row.as_chunks::<128>().0[..samples / 512];
        let (rest, mut last) = (samples % 512, [LOW as u8; 128]);
        last[..rest.div_ceil(4)].copy_from_slice(&row[128 * whole.len()..samples.div_ceil(4)]);
        let unused = u8::MAX << (rest % 4 * 2);
        last[rest / 4] = last[rest / 4] & !unused | LOW as u8 & unused;
        into.calls.resize(samples.div_ceil(512), Default::default());
        into.called.resize(samples.div_ceil(512), Bits::default());
        let mut counts = [[0; 8]; 3];
        for ((bytes, calls), called) in whole.iter().chain([&last]).zip(&mut into.calls).zip(&mut into.called) {
            let words = bytes.as_chunks::<8>().0;
            // The order of the samples does not matter, so two words are simply interleaved.
            for index in 0..8 {
                let (a, b) = (u64::from_le_bytes(words[2 * index]), u64::from_le_bytes(words[2 * index + 1]));
                let planes = planes(a & LOW | (b & LOW) << 1, a >> 1 & LOW | b & !LOW);
                [calls[0].0[index], calls[1].0[index], called.0[index]] = planes;
                for (counts, plane) in counts.iter_mut().zip(planes) {
                    counts[index] += i64::from(plane.count_ones());
                }
            }
        }
        (into.samples, into.counts) = (samples as i64, counts.map(|counts| counts.iter().sum()));
    }

    fn byte_moments(a: &[u8], b: &[u8]) -> CorrelationSums {
        let mut all = [0_i64; 6];
        for (a, b) in a.chunks(1 << 15).zip(b.chunks(1 << 15)) {
            let [mut n, mut x, mut y, mut xx, mut yy, mut xy] = [0_i32; 6];
            for (&a, &b) in a.iter().zip(b) {
                let called = a.max(b) != MISSING;
                let (a, b) = (i32::from(if called { a } else { 0 }), i32::from(if called { b } else { 0 }));
                (n, x, y) = (n + i32::from(called), x + a, y + b);
                (xx, yy, xy) = (xx + a * a, yy + b * b, xy + a * b);
            }
            all.iter_mut().zip([n, x, y, xx, yy, xy]).for_each(|(total, more)| *total += i64::from(more));
        }
        let [samples, x, y, xx, yy, products] = all;
        CorrelationSums { samples, sums: [x, y], squares: [xx, yy], products }
    }

    fn byte_products(a: &[u8], b: &[u8]) -> i64 {
        let mut all = 0;
        for (a, b) in a.chunks(1 << 15).zip(b.chunks(1 << 15)) {
            let mut sum = 0;
            for (&a, &b) in a.iter().zip(b) {
                sum += i32::from(a) * i32::from(b);
            }
            all += i64::from(sum);
        }
        all
    }

    /// Over the places called in both rows of bytes: the sum of the absolute or squared differences,
    /// and the number of places. The rows hold at most 8,192 calls, so that narrow counters serve.
    pub fn byte_differences(a: &[u8], b: &[u8], squared: bool) -> (u32, u32) {
        #[inline(always)]
        fn sum<T>(a: &[u8], b: &[u8], term: impl Fn(u8) -> T) -> (u32, u32)
        where
            T: Copy + Default + Into<u32> + std::ops::AddAssign,
        {
            let (mut totals, mut places) = ([T::default(); 64], [0_u8; 64]);
            let mut add = |a: &[u8], b: &[u8]| {
                for (((&a, &b), total), places) in a.iter().zip(b).zip(&mut totals).zip(&mut places) {
                    let called = a.max(b) != MISSING;
                    *total += term(if called { a.abs_diff(b) } else { 0 });
                    *places += u8::from(called);
                }
            };
            let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<64>(), b.as_chunks::<64>());
            for (a, b) in a.iter().zip(b) {
                add(a, b);
            }
            add(a_rest, b_rest);
            (totals.iter().map(|&total| total.into()).sum(), places.iter().map(|&places| u32::from(places)).sum())
        }
        if squared { sum(a, b, |gap| u32::from(u16::from(gap).pow(2))) } else { sum(a, b, u16::from) }
    }
}

/// A row of bytes with its own sums, which save work where no call is missing.
#[derive(Clone, Copy, Debug)]
pub struct ByteRow<'a> {
    calls: &'a [u8],
    own: CorrelationSums,
}

impl<'a> ByteRow<'a> {
    /// Sums the row.
    pub fn new(width: Width, calls: &'a [u8]) -> Self {
        Self { calls, own: byte_moments(width, calls, calls) }
    }

    /// The sums with another row of as many samples.
    pub fn moments(&self, width: Width, other: &Self) -> CorrelationSums {
        let (a, b) = (self.own, other.own);
        if a.samples.min(b.samples) < self.calls.len() as i64 {
            return byte_moments(width, self.calls, other.calls);
        }
        let products = byte_products(width, self.calls, other.calls);
        let (sums, squares) = ([a.sums[0], b.sums[0]], [a.products, b.products]);
        CorrelationSums { samples: a.samples, sums, squares, products }
    }
}
