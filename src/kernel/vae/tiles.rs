//! From stored calls to tiles, and sums along a tile's rows.

use super::LANES;
use crate::kernel::simd::{Vector, unless_missing, vectorised};

/// The variants of one sample that a `u32` holds.
pub const CALLS_PER_WORD: usize = 16;

vectorised! {
    /// Moves one variant's 2-bit calls to position `slot` of each sample's word. The word of sample
    /// `s` is at `s % 4 * row.len() + s / 4`.
    pub fn pack_words(row: &[u8], slot: usize, words: &mut [u32]) {
        for (quarter, words) in words.chunks_exact_mut(row.len()).enumerate() {
            for (word, &byte) in words.iter_mut().zip(row) {
                *word |= (u32::from(byte) >> (2 * quarter) & 3) << (2 * slot);
            }
        }
    }

    /// Fills up to 16 rows of a tile with dosages, from one word a sample.
    pub fn unpack_words(words: &[u32], rows: &mut [f32]) {
        let vectors = words.len() / LANES;
        let rows = rows.as_chunks_mut::<LANES>().0;
        for (vector, mut words) in words.as_chunks::<LANES>().0.iter().copied().enumerate() {
            for cells in rows[vector..].iter_mut().step_by(vectors) {
                // The codes 0, 2 and 3 are the dosages 2, 1 and 0; the code 1 gets all the bits of NaN.
                *cells = Vector::from_fn(|lane| {
                    let code = (words[lane] & 3) as i32;
                    f32::from_bits(((3 - code).min(2) as f32).to_bits() | u32::from(code == 1).wrapping_neg())
                }).0;
                words.iter_mut().for_each(|word| *word >>= 2);
            }
        }
    }

    /// Takes each row's centre from it and scales it. Missing values become 0.
    pub fn standardise(tile: &mut [f32], centres: &[f32], scale: f32) {
        for (row, &centre) in tile.chunks_exact_mut(tile.len() / centres.len()).zip(centres) {
            row.iter_mut().for_each(|cell| *cell = unless_missing(*cell, (*cell - centre) * scale));
        }
    }

    /// The sum of each row.
    pub fn row_sums(tile: &[f32], sums: &mut [f32]) {
        for (row, sum) in tile.chunks_exact(tile.len() / sums.len()).zip(sums) {
            let mut lanes = Vector::default();
            for &cells in row.as_chunks::<LANES>().0 {
                lanes = lanes + Vector(cells);
            }
            *sum = lanes.sum();
        }
    }

    /// Adds the number of values present, their sum and their sum of squares to each row's moments.
    pub fn add_moments(tile: &[f32], moments: &mut [[f64; 3]]) {
        for (row, moments) in tile.chunks_exact(tile.len() / moments.len()).zip(moments) {
            let [mut count, mut sum, mut squares] = [Vector([0.0; LANES]); 3];
            for &cells in row.as_chunks::<LANES>().0 {
                let present = Vector(cells).map(|cell| unless_missing(cell, 1.0));
                let values = Vector(cells).map(|cell| unless_missing(cell, cell));
                (count, sum, squares) = (count + present, sum + values, squares + values.squared());
            }
            for (moment, lanes) in moments.iter_mut().zip([count, sum, squares]) {
                *moment += f64::from(lanes.sum());
            }
        }
    }
}
