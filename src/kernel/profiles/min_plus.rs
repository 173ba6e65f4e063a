//! The matrix product in which sums stand for products, and minima for sums.

use ndarray::{ArrayView2, ArrayViewMut2};

use crate::kernel::simd::{smaller, vectorised};

vectorised! {
    /// Lowers `out[i][j]` to the least `a[i][k] + b[k][j]`. The rows of `out` and `b` are contiguous.
    pub fn min_plus(out: ArrayViewMut2<f32>, a: ArrayView2<f32>, b: ArrayView2<f32>) {
        let mut out = out;
        let row = |k: usize| b.row(k.min(b.nrows() - 1)).to_slice().expect("rows are contiguous");
        // Four rows of `b` at a time, so that a row of `out` is stored a quarter as often.
        for k in (0..b.nrows()).step_by(4) {
            let [b0, b1, b2, b3] = [row(k), row(k + 1), row(k + 2), row(k + 3)];
            for (out, a) in out.rows_mut().into_iter().zip(a.rows()) {
                let [a0, a1, a2, a3] = [k, k + 1, k + 2, k + 3].map(|k| a[k.min(b.nrows() - 1)]);
                let out = out.into_slice().expect("rows are contiguous");
                for ((((out, b0), b1), b2), b3) in out.iter_mut().zip(b0).zip(b1).zip(b2).zip(b3) {
                    *out = smaller(*out, smaller(smaller(a0 + b0, a1 + b1), smaller(a2 + b2, a3 + b3)));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::kernel::Width;

    #[test]
    fn every_width_agrees_with_a_plain_loop() {
        for (inner, columns) in [(1, 1), (3, 70), (4, 16), (9, 33)] {
            let a = Array2::from_shape_fn((3, inner), |(i, k)| ((i * 7 + k * 5) % 11) as f32);
            let b = Array2::from_shape_fn((inner, columns), |(k, j)| ((k * 3 + j * j) % 13) as f32);
            let least = |(i, j)| (0..inner).map(|k| a[[i, k]] + b[[k, j]]).fold(9.0, f32::min);
            for width in Width::available() {
                let mut out = Array2::from_elem((3, columns), 9.0);
                min_plus(width, out.view_mut(), a.view(), b.view());
                assert_eq!(out, Array2::from_shape_fn((3, columns), least));
            }
        }
    }
}
