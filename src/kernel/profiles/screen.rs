//! Finding the few large dot products among many.
//!
//! A general matrix product would pack both sides at every call, and write out results that are
//! nearly all thrown away. Here one side stays packed, and a block is tested while it is at hand.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use crate::kernel::{Width, vectorised};

/// The rows of a block.
pub const ROWS: usize = 8;
/// The columns of a block.
pub const COLUMNS: usize = 48;

/// The values of `COLUMNS` vectors at one position.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Columns(pub [f32; COLUMNS]);

/// The dot products of `ROWS` vectors with `COLUMNS` others.
#[derive(Clone, Debug)]
pub struct Block(pub [Columns; ROWS]);

impl Default for Block {
    fn default() -> Self {
        Self([Columns([0.0; COLUMNS]); ROWS])
    }
}

/// Fills a block in pieces of `$rows` rows and `$vectors` vectors, which stay in registers.
macro_rules! multiply {
    ($block:ident, $left:ident, $right:ident, $rows:literal, $vectors:literal, $lanes:literal, $splat:expr, $load:expr, $fused:expr, $store:expr) => {
        for (rows, out) in $left.as_chunks::<$rows>().0.iter().zip($block.0.as_chunks_mut::<$rows>().0) {
            let rows: [&[f32]; $rows] = std::array::from_fn(|row| &rows[row][..$right.len()]);
            for first in (0..COLUMNS).step_by($vectors * $lanes) {
                let mut sums = [[$splat(0.0); $vectors]; $rows];
                for (at, columns) in $right.iter().enumerate() {
                    let columns = columns.0[first..][..$vectors * $lanes].as_chunks::<$lanes>().0;
                    let y: [_; $vectors] = std::array::from_fn(|vector| $load(columns[vector]));
                    for row in 0..$rows {
                        // SAFETY: each row was cut to the length of `$right`.
                        let x = $splat(unsafe { *rows[row].get_unchecked(at) });
                        for vector in 0..$vectors {
                            sums[row][vector] = $fused(x, y[vector], sums[row][vector]);
                        }
                    }
                }
                for row in 0..$rows {
                    for vector in 0..$vectors {
                        out[row].0[first + vector * $lanes..][..$lanes]
                            .copy_from_slice(&$store(sums[row][vector]));
                    }
                }
            }
        }
    };
}

vectorised!(avx512: fn multiply_avx512(block: &mut Block, rows: &[&[f32]; ROWS], panel: &[Columns]) {
    // SAFETY: the array and the vector have one size, and any bits are valid in both.
    let load = |values: [f32; 16]| unsafe { std::mem::transmute::<[f32; 16], __m512>(values) };
    let store = |vector: __m512| unsafe { std::mem::transmute::<__m512, [f32; 16]>(vector) };
    multiply!(block, rows, panel, 8, 3, 16, _mm512_set1_ps, load, _mm512_fmadd_ps, store);
});

vectorised!(avx2: fn multiply_avx2(block: &mut Block, rows: &[&[f32]; ROWS], panel: &[Columns]) {
    // SAFETY: the array and the vector have one size, and any bits are valid in both.
    let load = |values: [f32; 8]| unsafe { std::mem::transmute::<[f32; 8], __m256>(values) };
    let store = |vector: __m256| unsafe { std::mem::transmute::<__m256, [f32; 8]>(vector) };
    multiply!(block, rows, panel, 4, 2, 8, _mm256_set1_ps, load, _mm256_fmadd_ps, store);
});

fn multiply_plain(block: &mut Block, rows: &[&[f32]; ROWS], panel: &[Columns]) {
    use std::convert::identity;
    let add_product = |x: f32, y: [f32; 4], sum: [f32; 4]| [0, 1, 2, 3].map(|lane| sum[lane] + x * y[lane]);
    let splat = |x: f32| [x; 4];
    multiply!(
        block,
        rows,
        panel,
        4,
        2,
        4,
        splat,
        identity,
        |x: [f32; 4], y, sum| add_product(x[0], y, sum),
        identity
    );
}

impl Block {
    /// Takes the products of `rows`, each at least as long as `panel`, with the panel's vectors.
    pub fn multiply(&mut self, width: Width, rows: &[&[f32]; ROWS], panel: &[Columns]) {
        // SAFETY: `usable` returns only a width whose instructions the machine has.
        match width.usable() {
            #[cfg(target_arch = "x86_64")]
            Width::Avx512 => unsafe { multiply_avx512(self, rows, panel) },
            #[cfg(target_arch = "x86_64")]
            Width::Avx2 => unsafe { multiply_avx2(self, rows, panel) },
            _ => multiply_plain(self, rows, panel),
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
        std::hint::black_box(sums).into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 16, ..ProptestConfig::default() })]

        #[test]
        fn every_width_agrees_with_a_plain_loop(values in vec(-9..9_i8, 150), length in 0..40_usize) {
            let values: Vec<f32> = values.into_iter().map(f32::from).collect();
            let vector = |index: usize| &values[index..][..length];
            let product = |a, b| vector(a).iter().zip(vector(b)).map(|(a, b)| a * b).sum::<f32>();
            let panel: Vec<Columns> = (0..length).map(|at| Columns(from_fn(|column| vector(50 + column)[at]))).collect();
            let (row_floors, column_floors) = (from_fn(|row| 9.0 * values[row]), Columns(from_fn(|at| values[at])));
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
