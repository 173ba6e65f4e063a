//! Calls copied into the cache a panel at a time, with those that a pass leaves out made missing.

use super::LANES;
use crate::kernel::{
    Coding,
    simd::{Vector, padded, prefetch},
};

/// The samples in a panel: a cache line of packed calls.
pub const PANEL_SAMPLES: usize = 256;
/// The packed calls in a word.
pub(super) const WORD: usize = 16;
const ALL_MISSING: u32 = 0x5555_5555;
/// One call in so many is held out.
const FOLDS: usize = 8;

/// Which calls a pass reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subset {
    All,
    Training,
    HeldOut,
}

impl Subset {
    /// Its share of the calls.
    pub fn share(self) -> f64 {
        [FOLDS, FOLDS - 1, 1][self as usize] as f64 / FOLDS as f64
    }
}

/// The first of the two samples that are held out in a word of a variant. It is scrambled, so that
/// no order of the samples has a whole population held out at once.
#[inline(always)]
fn first_held_out(variant: usize, word: usize) -> u32 {
    let mixed = (variant as u32).wrapping_mul(0x9e37_79b9) ^ (word as u32).wrapping_mul(0x85eb_ca6b);
    (mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35) >> (32 - FOLDS.ilog2())
}

/// The samples whose calls at a variant are held out.
pub fn held_out_samples(variant: usize, samples: usize) -> impl Iterator<Item = usize> {
    let in_fold = move |fold: usize| fold * FOLDS + first_held_out(variant, fold * FOLDS / WORD) as usize;
    (0..samples.div_ceil(FOLDS)).map(in_fold).filter(move |&sample| sample < samples)
}

/// The calls of up to [`LANES`] variants.
#[derive(Clone, Copy)]
pub struct CallRows<'a> {
    pub coding: Coding,
    pub samples: usize,
    pub subset: Subset,
    /// The index of the first of `rows` among all variants.
    pub first_variant: usize,
    pub rows: &'a [&'a [u8]],
}

pub(super) type PackedPanel = [[u32; PANEL_SAMPLES / WORD]; LANES];
pub(super) type BytePanel = [[u8; PANEL_SAMPLES]; LANES];

impl CallRows<'_> {
    /// Both bits of each call from `first_sample` on that is left out of a row, or lies past its end.
    #[inline(always)]
    fn left_out(&self, row: usize, first_sample: usize) -> [u32; PANEL_SAMPLES / WORD] {
        let (variant, remaining) = (self.first_variant + row, (self.samples - first_sample) as i32);
        let (folded, inverted) = match self.subset {
            Subset::All => (0, 0),
            Subset::Training => (0x0003_0003_u32, 0),
            Subset::HeldOut => (0x0003_0003, u32::MAX),
        };
        Vector::from_fn(|word| {
            let past_the_end = u32::MAX.unbounded_shl(2 * (remaining - (word * WORD) as i32).max(0) as u32);
            folded << (2 * first_held_out(variant, first_sample / WORD + word)) ^ inverted | past_the_end
        })
        .0
    }

    #[inline(always)]
    pub(super) fn load_packed(&self, first_sample: usize, panel: &mut PackedPanel) {
        for (index, row) in self.rows.iter().enumerate() {
            prefetch(row, first_sample / 4 + 127);
            let words: [u32; 16] = bytemuck::cast(padded::<64>(row, first_sample / 4));
            let gone = self.left_out(index, first_sample);
            panel[index] = Vector::from_fn(|i| u32::from_le(words[i]) & !gone[i] | ALL_MISSING & gone[i]).0;
        }
        panel[self.rows.len()..].fill([ALL_MISSING; 16]);
    }

    #[inline(always)]
    pub(super) fn load_bytes(&self, first_sample: usize, panel: &mut BytePanel) {
        for (index, row) in self.rows.iter().enumerate() {
            panel[index] = padded(row, first_sample);
            let gone = self.left_out(index, first_sample);
            for (calls, gone) in panel[index].as_chunks_mut::<WORD>().0.iter_mut().zip(gone) {
                for (place, call) in calls.iter_mut().enumerate() {
                    *call |= if gone >> (2 * place) & 1 == 1 { Coding::BYTE_MISSING } else { 0 };
                }
            }
        }
        panel[self.rows.len()..].fill([Coding::BYTE_MISSING; PANEL_SAMPLES]);
    }
}
