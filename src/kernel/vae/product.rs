//! Small matrix products that fetch from memory what the next tile will need.
//!
//! A full-width network's weights and Adam's moments far outgrow the cache, and with small batches
//! reading them takes as long as the arithmetic. Asking for them a little at a time during a product
//! lets the two overlap, which a library's product cannot do. Other widths and shapes go to faer.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use ndarray::{ArrayView2, ArrayViewMut2};

use super::Accum;
use crate::kernel::{linalg, simd};

/// `out = a b` or `out += a b`, while each of `ahead`, all of one length, is brought into the cache.
pub fn multiply<const AHEAD: usize>(
    width: simd::Width,
    out: ArrayViewMut2<f32>,
    mode: Accum,
    a: ArrayView2<f32>,
    b: ArrayView2<f32>,
    ahead: [&[f32]; AHEAD],
) {
    #[cfg(target_arch = "x86_64")]
    if let simd::Instructions::Avx512(token) = width.instructions()
        && out.is_standard_layout()
        && b.is_standard_layout()
        && !out.is_empty()
    {
        return match b.ncols() {
            columns if columns % 64 == 0 => avx512::<4, 4, AHEAD>(token, out, mode, a, b, ahead),
            17.. => avx512::<8, 2, AHEAD>(token, out, mode, a, b, ahead),
            _ => avx512::<8, 1, AHEAD>(token, out, mode, a, b, ahead),
        };
    }
    let _ = (width, ahead);
    linalg::multiply(out, mode, a, b);
}

simd::with_instructions! {
    /// Keeps `ROWS` × `VECTORS` vectors of the result in registers at a time.
    #[expect(clippy::needless_range_loop, reason = "constant indexes keep the sums in registers")]
    fn avx512<const ROWS: usize, const VECTORS: usize, const AHEAD: usize>(
        token: Avx512,
        out: ArrayViewMut2<f32>,
        mode: Accum,
        a: ArrayView2<f32>,
        b: ArrayView2<f32>,
        ahead: [&[f32]; AHEAD],
    ) {
        use super::LANES;
        let ((rows, depth), columns) = (a.dim(), b.ncols());
        assert_eq!((out.dim(), depth), ((rows, columns), b.nrows()));
        let (row_stride, depth_stride) = (a.strides()[0], a.strides()[1]);
        let out = out.into_slice().expect("rows are contiguous").as_mut_ptr();
        let b = b.to_slice().expect("rows are contiguous").as_ptr();
        let (wanted, mut fetched) = (ahead.first().map_or(0, |cells| cells.len()), 0);
        for column in (0..columns).step_by(VECTORS * LANES) {
            let mut masks = [0u16; VECTORS];
            for (vector, mask) in masks.iter_mut().enumerate() {
                *mask = ((1u32 << columns.saturating_sub(column + vector * LANES).min(LANES)) - 1) as u16;
            }
            for first in (0..rows).step_by(ROWS) {
                // Rows past the end repeat the last one, and are not stored.
                let mut starts = [a.as_ptr(); ROWS];
                for (row, start) in starts.iter_mut().enumerate() {
                    *start = start.wrapping_offset((first + row).min(rows - 1) as isize * row_stride);
                }
                // SAFETY: an element of `a`, since `k` is below `depth`.
                let left = |row: usize, k: usize| unsafe { *starts[row].offset(k as isize * depth_stride) };
                let sums = simd::product_block::<_, ROWS, VECTORS>(token, depth, left, |k, right| {
                    if fetched < wanted {
                        for cells in ahead {
                            simd::prefetch(cells, fetched);
                        }
                        fetched += LANES;
                    }
                    for vector in 0..VECTORS {
                        let from = b.wrapping_add(k * columns + column + vector * LANES);
                        // SAFETY: the mask leaves out what lies past the row's end.
                        right[vector] = token.wrap(unsafe { _mm512_maskz_loadu_ps(masks[vector], from) });
                    }
                });
                for row in 0..ROWS {
                    for vector in 0..VECTORS {
                        let mask = if first + row < rows { masks[vector] } else { 0 };
                        let to = out.wrapping_add((first + row) * columns + column + vector * LANES);
                        // SAFETY: the mask leaves out what lies outside `out`.
                        unsafe {
                            let before = if mode == Accum::Add { _mm512_maskz_loadu_ps(mask, to) } else { _mm512_setzero_ps() };
                            _mm512_mask_storeu_ps(to, mask, _mm512_add_ps(before, token.register(sums[row][vector])));
                        }
                    }
                }
            }
        }
    }
}
