//! From stored calls to tiles, and sums along a tile's rows.

use super::{LANES, math::total};
use crate::kernel::vectorised;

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
        for (slot, row) in rows.chunks_exact_mut(words.len()).enumerate() {
            let (low, high) = (1 << (2 * slot), 2 << (2 * slot));
            for (cells, words) in row.as_chunks_mut::<LANES>().0.iter_mut().zip(words.as_chunks::<LANES>().0) {
                let words = *words;
                for lane in 0..LANES {
                    let even = if words[lane] & high == 0 { 2.0 } else { 1.0 };
                    let odd = if words[lane] & high == 0 { f32::NAN } else { 0.0 };
                    cells[lane] = if words[lane] & low == 0 { even } else { odd };
                }
            }
        }
    }

    /// Takes each row's centre from it and scales it. Missing values become 0.
    pub fn standardise(tile: &mut [f32], centres: &[f32], scale: f32) {
        for (row, &centre) in tile.chunks_exact_mut(tile.len() / centres.len()).zip(centres) {
            for cells in row.as_chunks_mut::<LANES>().0 {
                for cell in cells {
                    *cell = if cell.is_nan() { 0.0 } else { (*cell - centre) * scale };
                }
            }
        }
    }

    /// The sum of each row.
    pub fn row_sums(tile: &[f32], sums: &mut [f32]) {
        for (row, sum) in tile.chunks_exact(tile.len() / sums.len()).zip(sums) {
            let mut lanes = [0.0; LANES];
            for cells in row.as_chunks::<LANES>().0 {
                for lane in 0..LANES {
                    lanes[lane] += cells[lane];
                }
            }
            *sum = total(lanes);
        }
    }

    /// Adds the number of values present, their sum and their sum of squares to each row's moments.
    pub fn add_moments(tile: &[f32], moments: &mut [[f64; 3]]) {
        for (row, moments) in tile.chunks_exact(tile.len() / moments.len()).zip(moments) {
            let [mut count, mut sum, mut squares] = [[0.0; LANES]; 3];
            for cells in row.as_chunks::<LANES>().0 {
                for lane in 0..LANES {
                    let missing = cells[lane].is_nan();
                    let value = if missing { 0.0 } else { cells[lane] };
                    count[lane] += if missing { 0.0 } else { 1.0 };
                    sum[lane] += value;
                    squares[lane] += value * value;
                }
            }
            for (moment, lanes) in moments.iter_mut().zip([count, sum, squares]) {
                *moment += f64::from(total(lanes));
            }
        }
    }
}
