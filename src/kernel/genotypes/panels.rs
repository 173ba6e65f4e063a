//! Comparing all pairs of samples by popcount.
//!
//! A word holds one sample's bits for 64 variants, and a vector that word for eight samples. One
//! sample's word is set against a vector, so each counter belongs to one pair and needs no reduction.

use rayon::prelude::*;

use super::{LOW, planes};
use crate::kernel::simd::{Bits, Simd, Vector, Width, Words, vectorised};

/// The samples in a panel.
pub const PANEL: usize = 8;
/// The samples in 64 bytes of a row, which are transposed together.
const STRIP: usize = 256;

/// Counts over the variants called in both of two samples, from which IBS and kinship follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overlap {
    /// The variants.
    pub called: u32,
    /// Those where each sample is homozygous.
    pub homozygous: [u32; 2],
    /// Those where both are.
    pub both: u32,
    /// Those where they share no allele: IBS0.
    pub opposite: u32,
}

impl Overlap {
    /// Adds the counts of other variants.
    #[inline(always)]
    pub fn add(&mut self, other: Self) {
        self.called += other.called;
        self.homozygous =
            [self.homozygous[0] + other.homozygous[0], self.homozygous[1] + other.homozygous[1]];
        self.both += other.both;
        self.opposite += other.opposite;
    }

    /// The variants where the dosages differ by one.
    #[inline(always)]
    pub fn adjacent(self) -> u32 {
        self.homozygous[0] + self.homozygous[1] - 2 * self.both
    }
}

/// The overlaps of each sample of one panel with each of another.
#[derive(Clone, Debug, Default)]
pub struct OverlapTile([Vector<u32, { PANEL * PANEL }>; 5]);

impl OverlapTile {
    /// The overlap at `PANEL * row + column`.
    #[inline(always)]
    pub fn get(&self, pair: usize) -> Overlap {
        let [Vector(both), Vector(opposite), Vector(called), Vector(first), Vector(second)] = &self.0;
        let homozygous = [first[pair], second[pair]];
        Overlap { called: called[pair], homozygous, both: both[pair], opposite: opposite[pair] }
    }

    /// Adds the counts of other variants.
    pub fn add(&mut self, other: &Self) {
        for (Vector(totals), Vector(more)) in self.0.iter_mut().zip(&other.0) {
            totals.iter_mut().zip(more).for_each(|(total, &more)| *total = total.wrapping_add(more));
        }
    }

    /// Adds to the counts of one pair, which may wrap around.
    #[inline(always)]
    pub fn add_at(&mut self, pair: usize, Overlap { called, homozygous, both, opposite }: Overlap) {
        for (counter, more) in self.0.iter_mut().zip([both, opposite, called, homozygous[0], homozygous[1]]) {
            counter.0[pair] = counter.0[pair].wrapping_add(more);
        }
    }

    /// Adds one to a pair's [`Overlap::both`].
    #[inline(always)]
    pub fn count_both(&mut self, pair: usize) {
        self.0[0].0[pair] += 1;
    }
}

/// The calls of all samples at some variants, transposed so that the calls of one sample are adjacent.
#[derive(Debug, Default)]
pub struct Panels {
    variants: usize,
    /// For each panel and word: homozygous, and homozygous for REF.
    calls: Vec<[Bits; 2]>,
    called: Vec<Bits>,
    /// For each panel with no missing call, each sample's homozygous calls.
    complete: Vec<Option<[u32; PANEL]>>,
}

impl Panels {
    /// The bytes that panels of this size take.
    pub fn bytes(samples: usize, variants: usize) -> u64 {
        (samples.next_multiple_of(STRIP) * variants.div_ceil(64) * 24) as u64
    }

    /// Takes these packed rows, of which there must be some, in place of those held so far.
    pub fn load(&mut self, width: Width, rows: &[&[u8]], samples: usize) {
        let (words, panels) = (rows.len().div_ceil(64), samples.div_ceil(PANEL));
        self.variants = rows.len();
        self.calls.resize(panels * words, Default::default());
        self.called.resize(panels * words, Bits::default());
        self.complete.resize(panels, None);
        let size = STRIP / PANEL * words;
        let strips = (self.calls.par_chunks_mut(size), self.called.par_chunks_mut(size));
        let strips = (strips.0, strips.1, self.complete.par_chunks_mut(STRIP / PANEL)).into_par_iter();
        strips.enumerate().for_each(|(strip, (calls, called, complete))| {
            load_strip(width, rows, strip, calls, called);
            for ((calls, called), complete) in calls.chunks(words).zip(called.chunks(words)).zip(complete) {
                *complete = homozygous_if_complete(width, calls, called, rows.len());
            }
        });
    }

    /// The variants held.
    pub fn variants(&self) -> usize {
        self.variants
    }

    #[inline(always)]
    fn panel(&self, panel: usize) -> (&[[Bits; 2]], &[Bits]) {
        let words = self.variants.div_ceil(64);
        (&self.calls[panel * words..][..words], &self.called[panel * words..][..words])
    }
}

vectorised! {
    /// Compares two panels. The counts of samples past the last mean nothing.
    pub fn compare_panels<S: Simd>(simd: S, all: &Panels, panels: [usize; 2], tile: &mut OverlapTile) {
        match S::WIDTH {
            Width::Avx512 => compare::<S, 8, 4>(simd, all, panels, tile),
            Width::Avx2 => compare::<S, 2, 1>(simd, all, panels, tile),
            _ => compare::<S, 1, 1>(simd, all, panels, tile),
        }
    }
}

/// The constants are the rows whose counters fit in registers, without and with missing calls.
#[inline(always)]
fn compare<S: Simd, const ROWS: usize, const ROWS_MISSING: usize>(
    simd: S,
    all: &Panels,
    panels: [usize; 2],
    tile: &mut OverlapTile,
) {
    let (Some(rows), Some(columns)) = (all.complete[panels[0]], all.complete[panels[1]]) else {
        return count::<S, ROWS_MISSING, 5>(simd, all, panels, tile);
    };
    count::<S, ROWS, 2>(simd, all, panels, tile);
    let [_, _, Vector(called), Vector(first), Vector(second)] = &mut tile.0;
    called.fill(all.variants as u32);
    for (row, homozygous) in rows.into_iter().enumerate() {
        first.as_chunks_mut().0[row] = [homozygous; PANEL];
        second.as_chunks_mut().0[row] = columns;
    }
}

/// Fills the first `COUNTS` counters of a tile.
#[inline(always)]
fn count<S: Simd, const ROWS: usize, const COUNTS: usize>(
    simd: S,
    all: &Panels,
    panels: [usize; 2],
    tile: &mut OverlapTile,
) {
    let ((rows, rows_called), (columns, columns_called)) = (all.panel(panels[0]), all.panel(panels[1]));
    for first in (0..PANEL).step_by(ROWS) {
        let mut sums = [[simd.splat_word(0); 5]; ROWS];
        for ((rows, columns), called) in rows.iter().zip(columns).zip(rows_called.iter().zip(columns_called))
        {
            let (homozygous, reference) = (simd.words(&columns[0]), simd.words(&columns[1]));
            for (row, sums) in sums.iter_mut().enumerate() {
                let row = (first + row) % PANEL;
                let own = simd.splat_word(rows[0].0[row]);
                let both = own.and(homozygous);
                sums[0] = sums[0].add_count(both);
                sums[1] = sums[1].add_count(both.where_unequal(simd.splat_word(rows[1].0[row]), reference));
                if COUNTS > 2 {
                    let (own_called, called) = (simd.splat_word(called.0.0[row]), simd.words(called.1));
                    sums[2] = sums[2].add_count(own_called.and(called));
                    sums[3] = sums[3].add_count(own.and(called));
                    sums[4] = sums[4].add_count(own_called.and(homozygous));
                }
            }
        }
        for (row, sums) in sums.iter().enumerate() {
            for (counter, sum) in tile.0[..COUNTS].iter_mut().zip(sums) {
                let sum = sum.store().0;
                counter.0.as_chunks_mut::<PANEL>().0[first + row] =
                    std::array::from_fn(|column| sum[column] as u32);
            }
        }
    }
}

/// Swaps the off-diagonal quarters of each square of side `2 * SIDE`, in eight bit matrices at once.
#[inline(always)]
fn swap_quarters<const SIDE: usize>(matrix: &mut [Bits; 64]) {
    let mask = u64::MAX / ((1 << SIDE) + 1);
    for square in matrix.chunks_exact_mut(2 * SIDE) {
        let (upper, lower) = square.split_at_mut(SIDE);
        for (upper, lower) in upper.iter_mut().zip(lower) {
            let (a, b) = (upper.0, lower.0);
            upper.0 = std::array::from_fn(|i| a[i] & mask | (b[i] & mask) << SIDE);
            lower.0 = std::array::from_fn(|i| a[i] >> SIDE & mask | b[i] & !mask);
        }
    }
}

vectorised! {
    fn load_strip(rows: &[&[u8]], strip: usize, calls: &mut [[Bits; 2]], called: &mut [Bits]) {
        let words = rows.len().div_ceil(64);
        let mut matrix = [Bits::default(); 64];
        for (word, rows) in rows.chunks(64).enumerate() {
            matrix[rows.len()..].fill(Bits::splat(LOW));
            for (lane, row) in matrix.iter_mut().zip(rows) {
                *lane = Bits::of_row(row, strip);
            }
            swap_quarters::<32>(&mut matrix);
            swap_quarters::<16>(&mut matrix);
            swap_quarters::<8>(&mut matrix);
            swap_quarters::<4>(&mut matrix);
            swap_quarters::<2>(&mut matrix);
            swap_quarters::<1>(&mut matrix);
            for panel in 0..(calls.len() / words).min(STRIP / PANEL) {
                let (calls, called) = (&mut calls[panel * words + word], &mut called[panel * words + word]);
                for sample in 0..PANEL {
                    let bit = 2 * (panel % 4 * PANEL + sample);
                    [calls[0].0[sample], calls[1].0[sample], called.0[sample]] =
                        planes(matrix[bit].0[panel / 4], matrix[bit + 1].0[panel / 4]);
                }
            }
        }
    }

    fn homozygous_if_complete(calls: &[[Bits; 2]], called: &[Bits], variants: usize) -> Option<[u32; PANEL]> {
        let (mut homozygous, mut present) = (Bits::default(), Bits::default());
        for (calls, &called) in calls.iter().zip(called) {
            (homozygous, present) = (homozygous.add_count(calls[0]), present.add_count(called));
        }
        (present.0 == [variants as u64; PANEL]).then(|| homozygous.0.map(|count| count as u32))
    }

    /// Compares two samples.
    pub fn compare_pair(all: &Panels, samples: [usize; 2]) -> Overlap {
        let [(a, a_called), (b, b_called)] = samples.map(|sample| all.panel(sample / PANEL));
        let [i, j] = samples.map(|sample| sample % PANEL);
        let mut overlap = Overlap::default();
        for ((a, b), (a_called, b_called)) in a.iter().zip(b).zip(a_called.iter().zip(b_called)) {
            let (both, called) = (a[0].0[i] & b[0].0[j], a_called.0[i] & b_called.0[j]);
            overlap.add(Overlap {
                called: called.count_ones(),
                homozygous: [(a[0].0[i] & called).count_ones(), (b[0].0[j] & called).count_ones()],
                both: both.count_ones(),
                opposite: (both & (a[1].0[i] ^ b[1].0[j])).count_ones(),
            });
        }
        overlap
    }

    /// Whether any pair's kinship is above `cutoff - slack / √h`. Of the two samples, h is the smaller
    /// sum of its heterozygous calls and its `excess` for each call, which is given pair by pair.
    pub fn any_related(tile: &OverlapTile, excess: [&[f32; PANEL * PANEL]; 2], cutoff: f32, slack: f32) -> bool {
        let (mut related, [of_first, of_second]) = (0, excess);
        for pair in 0..PANEL * PANEL {
            let overlap = tile.get(pair);
            let called = overlap.called as i32 as f32;
            let first = (overlap.called - overlap.homozygous[0]) as i32 as f32 + of_first[pair] * called;
            let second = (overlap.called - overlap.homozygous[1]) as i32 as f32 + of_second[pair] * called;
            let heterozygous = if first < second { first } else { second };
            // How far the kinship is under the cutoff, times the heterozygous calls.
            let under = 0.25 * (overlap.adjacent() + 4 * overlap.opposite) as i32 as f32 - (0.5 - cutoff) * heterozygous;
            related += u32::from(under * under.abs() < slack * slack * heterozygous);
        }
        related > 0
    }
}
