//! Finding the few large dot products among many.
//!
//! A general matrix product would pack both sides at every call, and write out results that are
//! nearly all thrown away. Here one side stays packed, and a block is tested while it is in the cache.

use crate::kernel::simd::{Floats, Simd, Vector, Width, product_block, vectorised};

/// The rows of a block.
pub const ROWS: usize = 8;
/// The columns of a block.
pub const COLUMNS: usize = 48;

/// The values of `COLUMNS` vectors at one position.
pub type Columns = Vector<f32, COLUMNS>;

/// The dot products of `ROWS` vectors with `COLUMNS` others.
#[derive(Clone, Debug, Default)]
pub struct Block(pub [Columns; ROWS]);

impl Block {
    /// Takes the products of `rows`, each at least as long as `panel`, with the panel's vectors.
    pub fn multiply(&mut self, width: Width, rows: &[&[f32]; ROWS], panel: &[Columns]) {
        multiply(width, self, rows, panel);
    }
}

vectorised! {
    fn multiply<S: Simd>(simd: S, block: &mut Block, rows: &[&[f32]; ROWS], panel: &[Columns]) {
        match S::WIDTH {
            Width::Avx512 => multiply_in_pieces::<S, 8, 3>(simd, block, rows, panel),
            _ => multiply_in_pieces::<S, 4, 2>(simd, block, rows, panel),
        }
    }
}

/// Fills a block in pieces of `HEIGHT` rows by `VECTORS` registers.
#[inline(always)]
fn multiply_in_pieces<S: Simd, const HEIGHT: usize, const VECTORS: usize>(
    simd: S,
    block: &mut Block,
    rows: &[&[f32]; ROWS],
    panel: &[Columns],
) {
    for (rows, out) in rows.as_chunks::<HEIGHT>().0.iter().zip(block.0.as_chunks_mut::<HEIGHT>().0) {
        assert!(rows.iter().all(|row| row.len() >= panel.len()));
        // SAFETY: `at` is below the panel's length, and no row is shorter.
        let left = |row: usize, at: usize| unsafe { *rows[row].get_unchecked(at) };
        for piece in 0..COLUMNS / (VECTORS * S::FLOATS) {
            let start = |vector: usize| (piece * VECTORS + vector) * S::FLOATS;
            let sums = product_block::<S, HEIGHT, VECTORS>(
                simd,
                panel.len(),
                left,
                #[inline(always)]
                |at, right| {
                    for (vector, right) in right.iter_mut().enumerate() {
                        *right = simd.floats(&panel[at].0[start(vector)..]);
                    }
                },
            );
            for (sums, out) in sums.iter().zip(&mut *out) {
                for (vector, sum) in sums.iter().enumerate() {
                    sum.store(&mut out.0[start(vector)..]);
                }
            }
        }
    }
}

vectorised! {
    /// For each row, a bit for each product that reaches the row's floor or its column's.
    pub fn reaching(block: &Block, rows: &[f32; ROWS], columns: &Columns) -> [u64; ROWS] {
        let mut hits = [0; ROWS];
        for ((hits, products), &floor) in hits.iter_mut().zip(&block.0).zip(rows) {
            for (column, (&product, &own)) in products.0.iter().zip(&columns.0).enumerate() {
                *hits |= u64::from((product >= floor) | (product >= own)) << column;
            }
        }
        hits
    }

    /// The dot product of two rows of one length.
    pub fn dot(a: &[f32], b: &[f32]) -> f32 {
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
        let mut sums = [0.0; 16];
        for (a, b) in a.iter().zip(b) {
            for lane in 0..16 {
                sums[lane] += a[lane] * b[lane];
            }
        }
        let whole: f32 = std::hint::black_box(sums).iter().sum();
        a_rest.iter().zip(b_rest).fold(whole, |sum, (a, b)| sum + a * b)
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use proptest::{collection::vec, prelude::*};

    use super::*;

    proptest! {
        #![proptest_config(crate::kernel::tree::seeded(16))]

        #[test]
        fn every_width_agrees_with_a_plain_loop(values in vec(-9..9_i8, 150), length in 0..40_usize) {
            let values: Vec<f32> = values.into_iter().map(f32::from).collect();
            let vector = |index: usize| &values[index..][..length];
            let product = |a, b| vector(a).iter().zip(vector(b)).map(|(a, b)| a * b).sum::<f32>();
            let panel: Vec<Columns> = (0..length).map(|at| Columns::from_fn(|column| vector(50 + column)[at])).collect();
            let (row_floors, column_floors) = (from_fn(|row| 9.0 * values[row]), Columns::from_fn(|at| values[at]));
            for width in Width::available() {
                let mut block = Block::default();
                block.multiply(width, &from_fn(vector), &panel);
                let hits = reaching(width, &block, &row_floors, &column_floors);
                for (row, column) in (0..ROWS).flat_map(|row| (0..COLUMNS).map(move |column| (row, column))) {
                    let expected = product(row, 50 + column);
                    prop_assert_eq!([block.0[row].0[column], dot(width, vector(row), vector(50 + column))], [expected; 2]);
                    prop_assert_eq!(hits[row] >> column & 1 == 1, expected >= row_floors[row].min(column_floors.0[column]));
                }
            }
        }
    }
}
