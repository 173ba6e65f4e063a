//! Setting one variant against a window of others, eight at a time.
//!
//! A vector holds the same 64 samples of eight variants, so each counter belongs to one pair, and a
//! few samples fill it as well as many do.

use std::ops::Range;

use super::linkage::{BitRow, squared_correlation};
use crate::kernel::simd::{Bits, Simd, Vector, Words, vectorised};

const PANEL: usize = 8;

type Sums = Vector<f64, PANEL>;

/// Variants in numbered slots. An empty slot is linked to nothing.
#[derive(Debug, Default)]
pub struct BitWindow {
    /// The words of one variant.
    words: usize,
    /// For each panel and word: homozygous, and homozygous for REF.
    calls: Vec<[Bits; 2]>,
    called: Vec<Bits>,
    /// For each panel: each variant's homozygous calls, and those for REF.
    counts: Vec<[Bits; 2]>,
    /// For each panel, a bit for each variant that has missing calls.
    incomplete: Vec<u8>,
}

impl BitWindow {
    /// Puts a variant in `slot`, which is at most one past the last.
    pub fn set(&mut self, slot: usize, row: &BitRow) {
        self.words = (row.samples as usize).div_ceil(64);
        if slot / PANEL == self.counts.len() {
            self.counts.push(Default::default());
            self.incomplete.push(0);
            self.calls.resize(self.counts.len() * self.words, Default::default());
            self.called.resize(self.calls.len(), Bits::default());
        }
        let counts = [row.counts[0] as u64, row.counts[1] as u64];
        self.fill(slot, counts, !row.is_complete(), |_, word| row.word(word));
    }

    /// Empties a slot.
    pub fn clear(&mut self, slot: usize) {
        self.fill(slot, [0; 2], false, |_, _| [0; 3]);
    }

    /// Copies one slot to another.
    pub fn copy(&mut self, from: usize, to: usize) {
        let (panel, lane) = (from / PANEL, from % PANEL);
        let counts = [0, 1].map(|plane| self.counts[panel][plane].0[lane]);
        self.fill(to, counts, self.incomplete[panel] >> lane & 1 == 1, |window, word| {
            let at = panel * window.words + word;
            [window.calls[at][0].0[lane], window.calls[at][1].0[lane], window.called[at].0[lane]]
        });
    }

    #[inline(always)]
    fn fill(
        &mut self,
        slot: usize,
        counts: [u64; 2],
        is_incomplete: bool,
        planes: impl Fn(&Self, usize) -> [u64; 3],
    ) {
        let (panel, lane) = (slot / PANEL, slot % PANEL);
        [self.counts[panel][0].0[lane], self.counts[panel][1].0[lane]] = counts;
        self.incomplete[panel] = self.incomplete[panel] & !(1 << lane) | u8::from(is_incomplete) << lane;
        for word in 0..self.words {
            let (planes, at) = (planes(self, word), panel * self.words + word);
            [self.calls[at][0].0[lane], self.calls[at][1].0[lane], self.called[at].0[lane]] = planes;
        }
    }
}

/// Counts as floats. They go into the low bits of 2⁵², since AVX2 cannot convert 64-bit integers.
#[inline(always)]
fn floats(counts: Bits) -> Sums {
    const SHIFT: f64 = (1_u64 << 52) as f64;
    Sums::from_fn(
        #[inline(always)]
        |lane| f64::from_bits(counts.0[lane] | SHIFT.to_bits()),
    ) - SHIFT
}

/// The covariance of `row` with each variant of a panel, and the product of their variances, as in
/// `CorrelationSums::r2`.
#[inline(always)]
fn covariances<S: Simd, const MISSING: bool>(
    simd: S,
    window: &BitWindow,
    panel: usize,
    row: &BitRow,
) -> [Sums; 2] {
    let first = panel * window.words;
    let [mut both, mut opposite, mut samples] = [simd.splat_word(0); 3];
    let (mut ours, mut theirs) = ([both; 2], [both; 2]);
    for word in 0..window.words {
        let calls = &window.calls[first + word];
        let [homozygous, reference, own_called] = row.word(word);
        let own = [simd.splat_word(homozygous), simd.splat_word(reference)];
        let calls = [simd.words(&calls[0]), simd.words(&calls[1])];
        both = both.add_count(own[0].and(calls[0]));
        opposite = opposite.add_count(own[0].and(calls[0]).where_unequal(own[1], calls[1]));
        if MISSING {
            let (own_called, called) =
                (simd.splat_word(own_called), simd.words(&window.called[first + word]));
            samples = samples.add_count(own_called.and(called));
            for plane in 0..2 {
                ours[plane] = ours[plane].add_count(own[plane].and(called));
                theirs[plane] = theirs[plane].add_count(calls[plane].and(own_called));
            }
        }
    }
    let [samples, xx, x_reference, yy, y_reference] = if MISSING {
        [
            floats(samples.store()),
            floats(ours[0].store()),
            floats(ours[1].store()),
            floats(theirs[0].store()),
            floats(theirs[1].store()),
        ]
    } else {
        let own = |count: i64| Sums::splat(count as f64);
        [
            own(row.samples),
            own(row.counts[0]),
            own(row.counts[1]),
            floats(window.counts[panel][0]),
            floats(window.counts[panel][1]),
        ]
    };
    let (x, y, products) = (
        xx - x_reference * 2.0,
        yy - y_reference * 2.0,
        floats(both.store()) - floats(opposite.store()) * 2.0,
    );
    [samples * products - x * y, (samples * xx - x * x) * (samples * yy - y * y)]
}

vectorised! {
    /// The last of `slots` whose r² with `row` is over `limit`.
    pub fn last_linked<S: Simd>(simd: S, window: &BitWindow, slots: Range<usize>, row: &BitRow, limit: f64) -> Option<usize> {
        // A panel is first tested without a division, and so with room for rounding.
        let nearly = limit * (1.0 - 1e-9);
        for panel in (slots.start / PANEL..slots.end.div_ceil(PANEL)).rev() {
            let [covariances, variances] = match row.is_complete() && window.incomplete[panel] == 0 {
                true => covariances::<S, false>(simd, window, panel, row),
                false => covariances::<S, true>(simd, window, panel, row),
            };
            if (variances * nearly).any_below(&covariances.squared()) {
                let is_linked = |slot: &usize| squared_correlation(covariances.0[slot % PANEL], variances.0[slot % PANEL]) > limit;
                let linked = (slots.start.max(PANEL * panel)..slots.end.min(PANEL * (panel + 1))).rfind(is_linked);
                if linked.is_some() {
                    return linked;
                }
            }
        }
        None
    }
}
